#include "strew/io/file_set.hpp"

#include <list>
#include <system_error>
#include <utility>
#include <vector>

#include "io/file/files.hpp"
#include "io/raster/images.hpp"
#include "strew/error.hpp"

namespace strew {
namespace fs = std::filesystem;

struct FileSet::State {
  // A process may hold few files open, so the rest of a long sequence waits under hidden names.
  static constexpr std::size_t kMostOpen = 64;
  std::list<OutputFile> open;
  std::vector<std::pair<fs::path, fs::path>> hidden;  // Each with the name that it will take.

  void add(const fs::path& path, Bytes bytes) {
    if (open.size() < kMostOpen) {
      open.emplace_back(path).write(bytes);
      return;
    }
    const fs::path spare =
        resolve_path(path.parent_path(), "." + path_text(path.filename()) + ".part");
    write_file(hidden.emplace_back(spare, path).first, bytes);
  }
};

FileSet::FileSet() : state_(std::make_unique<State>()) {}

FileSet::~FileSet() {
  std::error_code ignored;
  for (const auto& [spare, path] : state_->hidden) {
    fs::remove(spare, ignored);
  }
}

void FileSet::add_text(const fs::path& path, std::string_view text) {
  state_->add(path, bytes_of(text));
}

void FileSet::add_image(const fs::path& path, const Image& image, const ImageOptions& options) {
  state_->add(path, encode_image(path, image, options));
}

void FileSet::commit() {
  for (; !state_->open.empty(); state_->open.pop_front()) {
    state_->open.front().commit();
  }
  for (const auto& [spare, path] : state_->hidden) {
    try {
      replace_file(spare, path);
    } catch (const fs::filesystem_error& failure) {
      throw Error(ErrorKind::output, path_text(path),
                  "cannot replace it: " + failure.code().message(), "choose another name");
    }
  }
  state_->hidden.clear();
}

}  // namespace strew
