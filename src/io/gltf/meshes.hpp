// Models on their way into a new file, apart from any instance of them.
#pragma once

#include <cstddef>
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

/// One of a primitive's arrays, as a file holds it.
struct PrimitiveArray {
  std::string attribute;  ///< Empty for the indices.
  FileBytes data;         ///< May point into the primitive.
  std::size_t stride = 0;
  std::string members;  ///< Those of its accessor, but for the view.

  [[nodiscard]] Target target() const {
    return attribute.empty() ? Target::indices : Target::vertices;
  }
};

/// The attributes and then the indices; none for a primitive that has no triangles.
std::vector<PrimitiveArray> arrays_of(const Primitive& primitive);

/// Writes a primitive's arrays, and returns its JSON.
std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material);

/// About how much JSON write_mesh makes; rarely less.
double json_guess(const Model& model);

}  // namespace strew::gltf
