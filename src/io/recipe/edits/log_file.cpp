// The log as a file: loading it with the files that it names, and changing it under a lock.

#include <fmt/format.h>
#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <system_error>
#include "base/hash.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "io/file/durable.hpp"
#include "io/recipe/edits/focus.hpp"
#include "io/recipe/edits/format.hpp"
#include "io/recipe/reading.hpp"
#include "io/text/text.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

// What EditLog::was_emptied is in a file. It tells a log that undo emptied from one that was lost.
constexpr std::string_view kEmptiedLine = "// Every edit so far was undone.";

bool is_conflict_marker(std::string_view line) {
  return line.starts_with("<<<<<<<") || line.starts_with("=======") ||
         line.starts_with(">>>>>>>") || line.starts_with("|||||||");
}

// Whether it is ASCII that decoding would leave as it is. A long log then needs no copy.
bool is_plain_text(std::string_view text) {
  std::uint64_t bits = 0;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, &text[at], sizeof word);
    bits |= word;
  }
  for (const char letter : text.substr(at)) {
    bits |= static_cast<unsigned char>(letter);
  }
  return (bits & 0x8080808080808080U) == 0 && text.ends_with('\n') &&
         text.find('\r') == text.npos && text.find('\0') == text.npos;
}

// A settlement knows a line of version 1 by its text.
void identify(Edit& edit, std::string_view line) {
  edit.id = edit.id != 0 ? edit.id : hash_text(0, trimmed(line)) | 1U;
}

constexpr std::size_t kLinesAhead = 4096;

// Reads short lines on every thread. Any that is faulty or needs a stamp's file gives nothing, and
// is read again in its turn, so that errors and warnings come in the log's order.
std::vector<std::optional<Edit>> read_ahead(std::span<const std::string_view> lines,
                                            const JsonSource& first) {
  constexpr std::size_t kLinesInAJob = 256;
  constexpr std::size_t kShortLine = 4096;
  const StampLoader refuse = [](Mask&, const std::string& place) {
    throw Error(ErrorKind::input, place, "its stamp is not loaded yet", "");
  };
  std::vector<std::optional<Edit>> edits(lines.size());
  parallel_for(lines.size() / kLinesInAJob, [&](std::size_t job) {
    JsonSource source = first;
    for (std::size_t i = job * kLinesInAJob; i < (job + 1) * kLinesInAJob; ++i) {
      source.first_line = first.first_line + static_cast<std::uint32_t>(i);
      try {
        if (lines[i].size() <= kShortLine && holds_edit(lines[i])) {
          identify(edits[i].emplace(read_edit(parse_json(lines[i], source), refuse)), lines[i]);
        }
      } catch (const Error&) {
        edits[i].reset();
      }
    }
  });
  return edits;
}

class LogLoader {
 public:
  LogLoader(const Recipe& recipe, const fs::path& folder, const LoadOptions& options,
            Warnings& warnings)
      : recipe_(recipe), folder_(folder), options_(options), warnings_(warnings) {}

  EditLog load(const fs::path& path, RecordFilter* filter) {
    const FileBytes file = read_file(path);
    check_text_size(path_text(path), file.bytes.size(), kMostLogBytes);
    const bool plain = is_plain_text(text_of(file.bytes));
    const std::string decoded = plain ? "" : decode_text(file.bytes, path_text(path));
    const std::string_view text = plain ? text_of(file.bytes) : decoded;
    JsonSource source{.file = path_text(path), .first_line = 0, .most_bytes = kMostLogBytes};
    const StampLoader stamps = [&](Mask& stamp, const std::string& place) {
      load_stamp(stamp, place);
    };
    EditLog log(source.file);
    log.was_emptied = text.find(kEmptiedLine) != std::string::npos;
    const std::vector<std::string_view> lines = split_lines(text);
    std::vector<std::optional<Edit>> ahead;
    for (const std::string_view& line : lines) {
      const std::size_t index = source.first_line++;
      if (index % kLinesAhead == 0) {
        ahead = read_ahead({&line, std::min(kLinesAhead, lines.size() - index)}, source);
      }
      if (!holds_edit(line)) {
        continue;
      }
      check_cancelled();
      std::optional<Edit>& edit = ahead[index % kLinesAhead];
      if (!edit) {
        const bool unended = line.data() + line.size() == text.data() + text.size();
        edit = line.size() < kLongLine ? std::nullopt : read_long_lock(line, source, filter);
        if (!edit) {
          edit = read_edit(parse_line(line, source, unended), stamps);
        }
        identify(*edit, line);
      }
      load_lost_models(*edit);
      edit->line = source.first_line;
      try {
        log.push_back(std::move(*edit));
      } catch (const Error& error) {
        throw Error(ErrorKind::input, error.message());
      }
    }
    return log;
  }

 private:
  static JsonValue parse_line(std::string_view line, const JsonSource& source, bool unended) {
    if (is_conflict_marker(line)) {
      throw Error(ErrorKind::input, fmt::format("{}:{}", source.file, source.first_line),
                  "this is a merge-conflict marker",
                  "delete the marker lines, and keep the edits of both sides");
    }
    try {
      return parse_json(line, source);
    } catch (const Error& error) {
      const Message& message = error.message();
      throw Error(
          ErrorKind::input, message.place,
          (unended ? "the last line is cut short or damaged: " : "the line is damaged: ") +
              message.problem,
          unended ? "`strew undo` removes it" : "mend it, or delete it: a line is one edit");
    }
  }

  void load_stamp(Mask& stamp, const std::string& place) {
    SharedRaster& weights = stamps_[{stamp.file.path, stamp.file.channel}];
    if (!weights) {
      try {
        load_mask(stamp, folder_, warnings_);
      } catch (const Error& error) {
        const auto& [file, problem, fix] = error.message();
        throw Error(error.kind(), place + ": " + file, problem, fix);
      }
      weights = stamp.weights;
    }
    stamp.weights = weights;
  }

  void load_lost_models(Edit& edit) {
    for (Records& records : records_in(edit)) {
      for (Asset& asset : records.assets) {
        // A record's scale is for the model as it was read then: as it is, unless it says more.
        if (!asset.mesh.starts_with(kBuiltinPrefix)) {
          asset.unit_scale = asset.unit_scale.value_or(1);
          asset.up = asset.up.value_or(UpAxis::y);
        }
        load_if_lost(records.layer, asset);
      }
    }
    if (auto* change = std::get_if<AssetChange>(&edit.action); change && change->replacement) {
      Asset asset = *change->replacement;
      load_if_lost(change->layer, asset);
      change->replacement = std::make_shared<const Asset>(std::move(asset));
    }
  }

  // A model that cannot be loaded is no error here: the Scene warns of it, if anything needs it.
  void load_if_lost(const EditedLayer& layer, Asset& asset) {
    const auto same = [name = asset_name(asset)](const Asset& own) {
      return asset_name(own) == name || own.seed == name;
    };
    const std::optional<std::size_t> named = find_layer(recipe_, layer.name);
    const auto own = named ? recipe_.layers.begin() + static_cast<std::ptrdiff_t>(*named)
                           : std::ranges::find(recipe_.layers, layer.name, &Layer::seed);
    if (own != recipe_.layers.end() && std::ranges::any_of(own->assets, same)) {
      return;
    }
    // It gets the levels that its layer asks for, though the log does not say so.
    const Style logged = asset.style;
    if (own != recipe_.layers.end() && own->style.lods == LodSource::automatic) {
      asset.style.lods = logged.lods ? logged.lods : own->style.lods;
      asset.style.impostor = logged.impostor ? logged.impostor : own->style.impostor;
      asset.style.impostor_size =
          logged.impostor_size ? logged.impostor_size : own->style.impostor_size;
    }
    const std::string key = setting_json(asset);
    const auto [known, fresh] = assets_.try_emplace(key, asset);
    if (fresh) {
      try {
        known->second.variants = false;  // An edit's asset is one model, whatever its file holds.
        load_asset(known->second, recipe_, folder_, options_, warnings_);
        known->second.variants = asset.variants;
      } catch (const Error&) {
        known->second = asset;
      }
    }
    asset = known->second;
    asset.style = logged;
  }

  const Recipe& recipe_;
  const fs::path& folder_;
  const LoadOptions& options_;
  Warnings& warnings_;
  std::map<std::pair<std::string, std::string>, SharedRaster> stamps_;  // By file and channel.
  std::map<std::string, Asset> assets_;                                 // By their settings.
};

constexpr std::string_view kLogEnding = ".edits.jsonl";

// Whether some other recipe in its folder has the log's name, or mentions it.
bool has_a_reader(const fs::path& log, const std::vector<fs::path>& files, const Recipe& recipe) {
  const std::string name = path_text(log.filename());
  const fs::path own = resolve_path({}, recipe.origin.file).filename();
  return std::ranges::any_of(files, [&](const fs::path& file) {
    const fs::path ending = file.extension();
    std::error_code ignored;
    return file.filename() != own &&
           (ending == ".json" || ending == ".jsonc" || ending == own.extension()) &&
           (default_edit_log(file) == name ||
            (fs::file_size(file, ignored) <= kMostTextBytes &&
             text_of(read_file(file).bytes).find(name) != std::string_view::npos));
  });
}

// A recipe that was renamed or given another log would otherwise lose its edits in silence.
void refuse_logs_left_behind(const Recipe& recipe, const fs::path& folder, const fs::path& own) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, ignored), end; entry != end;
       entry.increment(ignored)) {
    if (entry->is_regular_file(ignored)) {
      files.push_back(folder / entry->path().filename());
    }
  }
  std::sort(files.begin(), files.end());
  for (const fs::path& log : files) {
    const std::string name = path_text(log.filename());
    // A recipe with no log at all may have lost an "edits" key, which can give any name.
    const std::string_view ending =
        fs::exists(own, ignored) && fs::file_size(own, ignored) > 0 ? kLogEnding : ".jsonl";
    if ((recipe.edits.empty() ? !name.ends_with(ending) : name != recipe.origin.default_edits) ||
        fs::equivalent(log, own, ignored) || has_a_reader(log, files, recipe)) {
      continue;
    }
    const FileBytes file = read_file(log);
    const auto is_named = [&](const std::string& layer) {
      return text_of(file.bytes).find(json_string(layer)) != std::string_view::npos;
    };
    const bool is_log = name.ends_with(kLogEnding) || (is_named("op") && is_named("version"));
    if (is_log && std::ranges::any_of(recipe.layers, [&](const Layer& layer) {
          return is_named(layer.name) || is_named(layer.seed.value_or(layer.name));
        })) {
      throw Error(
          ErrorKind::input, path_text(log),
          fmt::format("no recipe reads this log any more, and it has edits for layers of {}",
                      recipe.origin.file),
          fmt::format("carry them over with {}, or set the log aside with {}",
                      command_for(recipe, "settle", {"--carry-log", path_text(log)}),
                      command_for(recipe, "settle", {"--drop-log", path_text(log)})));
    }
  }
}

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The file's own bytes if lines of UTF-8 can join them; otherwise its text as UTF-8.
std::string appendable_text(const fs::path& path) {
  const FileBytes file = read_file(path);
  check_text_size(path_text(path), file.bytes.size(), kMostLogBytes);
  const std::string_view raw = text_of(file.bytes);
  const bool has_lines = raw.find('\n') != raw.npos || raw.find('\r') == raw.npos;
  return has_lines && raw.find('\0') == raw.npos && valid_utf8(raw) == raw
             ? std::string(raw)
             : decode_text(file.bytes, path_text(path));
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

bool holds_edit(std::string_view line) {
  line = trimmed(line);
  return !line.empty() && !line.starts_with("//") && line != "\x1A";
}

fs::path edit_log_path(const Recipe& recipe, const fs::path& folder) {
  const std::string& name = recipe.edits.empty() ? recipe.origin.default_edits : recipe.edits;
  return name.empty() ? fs::path() : resolve_path(folder, name);
}

void require_named_log(const Recipe& recipe, const fs::path& path) {
  std::error_code ignored;
  if (!recipe.edits.empty() && !fs::exists(path, ignored)) {
    throw Error(ErrorKind::input, place_of(recipe, "edits"),
                fmt::format("the edit log {} is missing", path_text(path)),
                "put it back, or make an empty file of that name to start without its edits");
  }
}

void load_edits(Recipe& recipe, const fs::path& folder, const LoadOptions& options,
                Warnings& warnings) {
  load_filtered_edits(recipe, folder, options, nullptr, warnings);
}

void load_filtered_edits(Recipe& recipe, const fs::path& folder, const LoadOptions& options,
                         RecordFilter* filter, Warnings& warnings) {
  const fs::path path = edit_log_path(recipe, folder);
  if (recipe.edit_log || path.empty()) {
    return;
  }
  if (!recipe.origin.default_edits.empty()) {
    refuse_logs_left_behind(recipe, folder, path);
  }
  require_named_log(recipe, path);
  if (is_taken(path)) {
    recipe.edit_log = std::make_shared<const EditLog>(
        LogLoader(recipe, folder, options, warnings).load(path, filter));
  }
}

void load_asset(Asset& asset, const Recipe& recipe, const fs::path& folder,
                const LoadOptions& options, Warnings& warnings) {
  Recipe alone{.terrain = recipe.terrain,
               .layers = {Layer{.name = "asset", .assets = {asset}, .density = 0}}};
  try {
    load_recipe_files(alone, folder, options, warnings);
  } catch (const Error& error) {
    throw Error(error.kind(), asset.mesh, error.message().problem, error.message().fix);
  }
  const std::vector<Asset>& plants = alone.layers[0].assets;
  if (plants.size() > 1) {
    throw Error(
        ErrorKind::usage, asset.mesh,
        fmt::format("it holds {} plants, and one is needed", plants.size()),
        fmt::format(
            R"(add {{"mesh": {}, "node": {}, "weight": 0}} to the layer's assets, and give that name; )"
            "`strew inspect` lists the others",
            json_string(asset.mesh), json_string(plants.back().name)));
  }
  asset = plants[0];
}

std::vector<fs::path> edit_files(const Recipe& recipe, const fs::path& folder) {
  std::set<std::string> named;
  std::set<std::string> meshes;
  const auto add_asset = [&](const Asset& asset) {
    if (asset.model && !asset.mesh.empty() && !asset.mesh.starts_with(kBuiltinPrefix)) {
      meshes.insert(asset.mesh);
    }
  };

  for (std::size_t i = 0; recipe.edit_log && i < recipe.edit_log->size(); ++i) {
    const auto& action = (*recipe.edit_log)[i]->action;
    if (const auto* stroke = std::get_if<Stroke>(&action); stroke && stroke->brush.stamp) {
      named.insert(stroke->brush.stamp->mask.file.path);
    } else if (const auto* change = std::get_if<AssetChange>(&action);
               change && change->replacement) {
      add_asset(*change->replacement);
    }
    for (const Records& records : records_in(*(*recipe.edit_log)[i])) {
      std::for_each(records.assets.begin(), records.assets.end(), add_asset);
    }
  }
  named.insert(recipe.edits.empty() ? recipe.origin.default_edits : recipe.edits);
  named.erase("");
  auto files = list_from<fs::path>(
      named, [&](const std::string& name) { return resolve_path(folder, name); });
  for (const std::string& mesh : meshes) {
    extend(files, model_files(resolve_path(folder, mesh)));
  }
  return files;
}

struct EditLogFile::State {
  fs::path path;
  bool made = false;  // The lock made the file.

  std::optional<FileLock> lock;

  void require_lock() const {
    if (!lock) {
      throw Error(ErrorKind::usage, path_text(path), "this EditLogFile has made its one change",
                  "make another for each edit");
    }
  }

  // The lock is on the file that is replaced, so it holds for one change alone.
  void save(const std::string& changed) {
    check_text_size(path_text(path), changed.size(), kMostLogBytes, ErrorKind::output);
    write_durably(path, {bytes_of(changed)});
    lock.reset();
  }

  // The same for an edit that follows a plain log, which passes through no copy. False for any
  // other.
  bool save_after(const Edit& edit) {
    require_lock();
    FileBytes earlier = read_file(path);
    if (!earlier.bytes.empty() && !is_plain_text(text_of(earlier.bytes))) {
      return false;
    }
    std::string lines = edit_json(edit);
    lines += '\n';
    check_text_size(path_text(path), earlier.bytes.size() + lines.size(), kMostLogBytes,
                    ErrorKind::output);
    // Windows cannot replace a file that is still mapped.
    write_durably(path, {earlier.bytes, bytes_of(lines)}, [&] { earlier = {}; });
    lock.reset();
    return true;
  }
};

EditLogFile::EditLogFile(const Recipe& recipe, const fs::path& folder)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.path = edit_log_path(recipe, folder);

  if (state.path.empty()) {
    throw Error(ErrorKind::usage, recipe.origin.file, "the recipe has no file and names no log",
                R"(add "edits": "FILE.jsonl")");
  }
  require_named_log(recipe, state.path);
  state.made = !is_taken(state.path);

  state.lock.emplace(state.path);
}

EditLogFile::~EditLogFile() {
  if (std::error_code ignored;
      state_->lock && state_->made && fs::is_empty(state_->path, ignored)) {
    fs::remove(state_->path, ignored);
  }
}

std::size_t EditLogFile::last_line() const {
  const std::string text = appendable_text(state_->path);
  const std::string_view line = last_edit_in(text);
  return line.empty() ? 0 : std::count(text.data(), line.data(), '\n') + 1;
}

void EditLogFile::append(const Edit& edit) {
  if (!state_->save_after(edit)) {
    replace_last(0, {edit});
  }
}

void EditLogFile::remove_last() { replace_last(1, {}); }

void EditLogFile::replace_last(std::size_t count, const std::vector<Edit>& edits) {
  state_->require_lock();
  if (count == 0 && edits.size() == 1 && state_->save_after(edits[0])) {
    return;
  }
  std::string text = appendable_text(state_->path);
  const std::string end = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  for (; count > 0; --count) {
    const std::string_view line = last_edit_in(text);
    if (line.empty()) {
      throw Error(ErrorKind::usage, path_text(state_->path), "there is no edit to undo", "");
    }
    const auto start = static_cast<std::size_t>(line.data() - text.data());
    text.erase(start, line.size());
    if (edits.empty() && last_edit_in(text).empty() &&
        text.find(kEmptiedLine) == std::string::npos) {
      text.insert(start, std::string(kEmptiedLine) + end);
    }
  }
  for (const Edit& edit : edits) {
    const bool ended = text.empty() || text.back() == '\n' || text == kByteOrderMark;
    text.append(ended ? "" : end).append(edit_json(edit)).append(end);
  }
  state_->save(text);
}

void EditLogFile::take_in(const fs::path& other) {
  state_->require_lock();
  std::error_code ignored;
  if (fs::equivalent(other, state_->path, ignored)) {
    throw Error(ErrorKind::usage, path_text(other), "the recipe reads this log already",
                "name the one that was left behind");
  }
  std::string text = appendable_text(other);
  for (const std::string_view line : split_lines(without_byte_order_mark(text))) {
    if (holds_edit(line) && line.find("\"op\"") == std::string_view::npos) {
      throw Error(ErrorKind::input, path_text(other),
                  "it is no edit log, or a line of it is damaged",
                  "name a log with one edit on each line");
    }
  }
  text += text.empty() || text.back() == '\n' ? "" : "\n";
  state_->save(text.append(without_byte_order_mark(appendable_text(state_->path))));
  if (!fs::remove(other, ignored)) {
    throw Error(ErrorKind::output, path_text(other),
                "its edits were carried over, but it cannot be removed", "delete it");
  }
}

fs::path drop_log(const fs::path& log) {
  if (!path_text(log).ends_with(".jsonl")) {
    throw Error(ErrorKind::usage, path_text(log), "it is no edit log", "name a .jsonl file");
  }
  std::error_code error;
  fs::path aside = fs::path(log) += ".dropped";
  for (int copy = 2; fs::exists(aside, error); ++copy) {
    aside = fs::path(log) += fmt::format(".dropped{}", copy).c_str();
  }
  fs::rename(log, aside, error);
  if (error) {
    throw Error(ErrorKind::output, path_text(log), "cannot set it aside: " + error.message(),
                "check the path, and that its folder can be written");
  }
  return aside;
}

std::vector<ListedId> parse_ids(std::string_view text, const std::string& name) {
  const std::string decoded = decode_text(bytes_of(text), name, ErrorKind::usage);
  std::vector<ListedId> ids;
  std::size_t number = 0;
  for (std::string_view line : split_lines(decoded)) {
    ++number;
    line = trimmed(line);
    const std::size_t tab = std::min(line.find('\t'), line.size());
    const std::string layer = composed(trimmed(line.substr(tab)));
    for (std::size_t start = 0, end = 0; start < tab; start = end + 1) {
      end = std::min(line.find_first_of(" ,", start), tab);
      const std::string_view word = line.substr(start, end - start);
      if (const std::optional<std::uint64_t> id = parse_whole(word)) {
        ids.push_back({*id, layer});
      } else if (!word.empty()) {
        throw Error(ErrorKind::usage, fmt::format("{}:{}", name, number),
                    excerpt(word) + " is not an id", "give ids as `strew select` prints them");
      }
    }
  }
  return ids;
}

}  // namespace strew
