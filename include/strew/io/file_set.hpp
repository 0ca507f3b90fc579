// Outputs that belong together, such as a texture and the file that says where it lies.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "strew/io/rasters.hpp"

namespace strew {

/// No earlier file is replaced until all the new ones are written, so a full disk cannot leave a
/// mix of the two. Without commit(), nothing is replaced. Throws ErrorKind::output.
class FileSet {
 public:
  FileSet();
  ~FileSet();

  void add_text(const std::filesystem::path& path, std::string_view text);
  /// As write_image.
  void add_image(const std::filesystem::path& path, const Image& image,
                 const ImageOptions& options = {});
  /// Gives the files their names, one after another.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace strew
