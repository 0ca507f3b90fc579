// Changes a log under a lock, and leaves its other lines as they were saved.

#include <algorithm>
#include <optional>
#include <system_error>

#include "io/edits/format.hpp"
#include "recipe/validate.hpp"
#include "strew/io/edits.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The file's own bytes if lines of UTF-8 can join them; otherwise its text as UTF-8.
std::string appendable_text(const fs::path& path) {
  const FileBytes file = read_file(path);
  check_text_size(path_text(path), file.bytes.size(), kMostLogBytes);
  const std::string_view raw = text_of(file.bytes);
  const bool has_lines = raw.find('\n') != raw.npos || raw.find('\r') == raw.npos;
  return has_lines && raw.find('\0') == raw.npos && valid_utf8(raw) == raw
             ? std::string(raw)
             : decode_text(file.bytes);
}

// The last line that holds an edit, with its end; empty if there is none.
std::string_view last_edit_in(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  while (!text.empty()) {
    const std::size_t start = text.substr(0, text.size() - 1).rfind('\n') + 1;
    if (holds_edit(text.substr(start))) {
      return text.substr(start);
    }
    text = text.substr(0, start);
  }
  return {};
}

}  // namespace

struct EditLogFile::State {
  fs::path path;
  bool named = false;
  std::vector<Asset> written_assets;
  std::optional<FileLock> lock;
  std::string text;

  // Baking wind into a model uses up its unit_scale and rebase, which a log must still give.
  void restore_written(Records& records) const {
    for (Asset& asset : records.assets) {
      for (const Asset& written : written_assets) {
        if (asset.wind && written.wind && written.mesh == asset.mesh &&
            asset_name(written) == asset_name(asset)) {
          asset.unit_scale = written.unit_scale;
          asset.rebase = written.rebase;
        }
      }
    }
  }

  void require_lock() const {
    if (!lock) {
      throw Error(ErrorKind::usage, path_text(path), "this EditLogFile has made its one change",
                  "make another for each edit");
    }
  }

  // The lock is on the file that is replaced, so it holds for one change alone.
  void save(const std::string& changed) {
    check_text_size(path_text(path), changed.size(), kMostLogBytes, ErrorKind::output);
    if (!changed.empty() || !remove_unnamed()) {
      write_file(path, bytes_of(changed));
    }
    lock.reset();
  }

  // A log that the recipe does not name is there only while it holds something.
  [[nodiscard]] bool remove_unnamed() const {
    std::error_code ignored;
    return !named && !fs::is_symlink(path, ignored) && fs::remove(path, ignored);
  }
};

EditLogFile::EditLogFile(const Recipe& recipe, const fs::path& folder)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.path = edit_log_path(recipe, folder);
  state.named = !recipe.edits.empty();
  if (state.path.empty()) {
    throw Error(ErrorKind::usage, recipe.origin.file, "the recipe has no file and names no log",
                R"(add "edits": "FILE.jsonl")");
  }
  require_named_log(recipe, state.path);
  for (const Layer& layer : recipe.layers) {
    state.written_assets.insert(state.written_assets.end(), layer.assets.begin(),
                                layer.assets.end());
  }
  state.lock.emplace(state.path);
  state.text = appendable_text(state.path);
}

EditLogFile::~EditLogFile() {
  if (state_->lock && state_->text.empty()) {
    static_cast<void>(state_->remove_unnamed());
  }
}

std::size_t EditLogFile::last_line() const {
  const std::string_view text = state_->text;
  const std::string_view line = last_edit_in(text);
  return line.empty() ? 0 : std::count(text.data(), line.data(), '\n') + 1;
}

void EditLogFile::append(const Edit& edit) {
  state_->require_lock();
  Edit written = edit;
  if (auto* records = std::get_if<Records>(&written.action)) {
    state_->restore_written(*records);
  } else if (auto* lock = std::get_if<Lock>(&written.action)) {
    for (Records& layer : lock->layers) {
      state_->restore_written(layer);
    }
  }
  const std::string& text = state_->text;
  const std::string end = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  const bool ended = text.empty() || text.back() == '\n' || text == kByteOrderMark;
  state_->save(text + (ended ? "" : end) + edit_json(written) + end);
}

void EditLogFile::remove_last() {
  state_->require_lock();
  const std::string_view line = last_edit_in(state_->text);
  if (line.empty()) {
    throw Error(ErrorKind::usage, path_text(state_->path), "there is no edit to undo", "");
  }
  std::string shorter = state_->text;
  state_->save(shorter.erase(line.data() - state_->text.data(), line.size()));
}

}  // namespace strew
