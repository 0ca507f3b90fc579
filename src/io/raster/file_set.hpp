// Outputs that belong together, such as a texture and the file that says where it lies.
#pragma once

#include <filesystem>
#include <list>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew {

/// No earlier file is replaced until all the new ones are written, so a full disk cannot leave a
/// mix of the two. Without commit(), nothing is replaced. Throws ErrorKind::output.
class FileSet {
 public:
  FileSet() = default;
  FileSet(FileSet&&) = delete;
  ~FileSet();

  void add_text(const std::filesystem::path& path, std::string_view text);
  /// As write_image.
  void add_image(const std::filesystem::path& path, const Image& image,
                 const ImageOptions& options = {});
  /// Gives the files their names, one after another.
  void commit();

 private:
  void add(const std::filesystem::path& path, Bytes bytes);

  std::list<OutputFile> open_;
  /// Each with the name that it will take.
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> hidden_;
};

}  // namespace strew
