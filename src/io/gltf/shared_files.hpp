// Geometry and images that many glTF files refer to, instead of each holding a copy.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "io/gltf/meshes.hpp"

namespace strew::gltf {

/// Each file is named by its content, and is worked out once. Threads can share it.
class SharedFiles {
 public:
  struct Array {
    PrimitiveArray array;
    std::size_t offset = 0;
  };
  /// A model's arrays in one buffer.
  struct Geometry {
    std::string buffer;  ///< As JSON.
    std::vector<std::vector<Array>> primitives;
  };

  /// `folder` is where the files will lie, from the glTF files.
  explicit SharedFiles(std::string folder) : folder_(std::move(folder)) {}

  /// `check` is called for a model that has not been seen before.
  const Geometry& geometry(const SharedModel& model, const std::function<void()>& check);
  /// Returns its URI.
  const std::string& image(const FileBytes& image);

  /// All that were asked for so far, by URI, for the caller to write.
  [[nodiscard]] const std::map<std::string, FileBytes>& files() const { return files_; }

 private:
  std::string add_file(const FileBytes& file, std::string_view extension);

  std::string folder_;
  std::mutex mutex_;
  std::map<SharedModel, Geometry> models_;
  std::map<std::pair<const void*, std::size_t>, std::pair<std::string, FileBytes>> images_;
  std::map<std::string, FileBytes> files_;
};

}  // namespace strew::gltf
