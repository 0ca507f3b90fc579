// Pictures in memory, such as the textures of a model.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew {

/// read_image for bytes, whose format is told by content. Errors name `place`.
Image decode_image(Bytes bytes, const std::string& place);

/// The bytes that write_image would write to `path`.
std::vector<std::uint8_t> encode_image(const std::filesystem::path& path, const Image& image,
                                       const ImageOptions& options);

// Outputs that belong together, such as a texture and the file that says where it lies.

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
