// Models on their way into a new file, apart from any instance of them.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/gltf/file_writer.hpp"
#include "strew/model.hpp"

namespace strew::gltf {

/// Throws a usage error if a model that was made in memory is malformed.
void check_model(const Model& model, const std::string& name);

/// Instancing needs a mesh, so an asset that has no model is drawn as its bounds.
Model box_model(const Bounds& box);

bool has_triangles(const Model& model);

/// Writes a model that has triangles, with its materials and textures, and returns the index of its
/// mesh. An equal model that was written before is used again, under its own name.
std::size_t write_mesh(FileWriter& file, const Model& model, const std::string& name);

/// The same, but where the file has shared files the geometry goes to those.
std::size_t write_mesh(FileWriter& file, const SharedModel& model, const std::string& name);

/// Writes a primitive's arrays, and returns its JSON.
std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material);

/// About how much JSON write_mesh makes; rarely less.
double json_guess(const Model& model);

/// One of a primitive's arrays, as a file holds it.
struct PrimitiveArray {
  std::string attribute;  ///< Empty for the indices.
  FileBytes data;         ///< May point into the primitive.
  std::size_t stride = 0;
  std::string members;     ///< Those of its accessor, but for the view.
  std::size_t offset = 0;  ///< In a shared buffer.
};

/// Geometry and images that many glTF files refer to, instead of each holding a copy. Each is
/// worked out once. Threads can share it.
class SharedFiles : public SideFiles {
 public:
  /// A model's arrays in one buffer.
  struct Geometry {
    std::string buffer;  ///< As JSON.
    std::vector<std::vector<PrimitiveArray>> primitives;
  };

  using SideFiles::SideFiles;

  /// Throws for a malformed model, which messages call `name`.
  const Geometry& geometry(const SharedModel& model, const std::string& name);
  /// Returns its URI.
  const std::string& image(const FileBytes& image);

 private:
  std::mutex mutex_;
  std::map<SharedModel, Geometry> models_;
  std::map<std::pair<const void*, std::size_t>, std::pair<std::string, FileBytes>> images_;
};

}  // namespace strew::gltf
