#include "io/raster/file_set.hpp"

#include <system_error>

#include "io/raster/images.hpp"
#include "strew/error.hpp"

namespace strew {
namespace fs = std::filesystem;

// A process may hold few files open, so the rest of a long sequence waits under hidden names.
void FileSet::add(const fs::path& path, Bytes bytes) {
  constexpr std::size_t kMostOpen = 64;
  if (open_.size() < kMostOpen) {
    open_.emplace_back(path).write(bytes);
    return;
  }
  const fs::path spare =
      resolve_path(path.parent_path(), "." + path_text(path.filename()) + ".part");
  write_file(hidden_.emplace_back(spare, path).first, bytes);
}

FileSet::~FileSet() {
  std::error_code ignored;
  for (const auto& [spare, path] : hidden_) {
    fs::remove(spare, ignored);
  }
}

void FileSet::add_text(const fs::path& path, std::string_view text) { add(path, bytes_of(text)); }

void FileSet::add_image(const fs::path& path, const Image& image, const ImageOptions& options) {
  add(path, encode_image(path, image, options));
}

void FileSet::commit() {
  for (; !open_.empty(); open_.pop_front()) {
    open_.front().commit();
  }
  for (const auto& [spare, path] : hidden_) {
    try {
      replace_file(spare, path);
    } catch (const fs::filesystem_error& failure) {
      throw Error(ErrorKind::output, path_text(path),
                  "cannot replace it: " + failure.code().message(), "choose another name");
    }
  }
  hidden_.clear();
}

}  // namespace strew
