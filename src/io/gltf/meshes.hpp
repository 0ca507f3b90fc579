// Models on their way into a new file, apart from any instance of them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "io/gltf/file_writer.hpp"
#include "strew/model.hpp"

namespace strew::gltf {

bool has_triangles(const Model& model);

/// Writes a model that has triangles, with its materials and textures, and returns the index of its
/// mesh. An equal model that was written before is used again, under its own name.
std::size_t write_mesh(FileWriter& file, const Model& model, const std::string& name);

/// Writes a primitive's arrays, and returns its JSON.
std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material);

/// About how much JSON write_mesh makes; rarely less.
double json_guess(const Model& model);

}  // namespace strew::gltf
