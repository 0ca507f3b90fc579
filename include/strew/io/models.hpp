// Models in and out of glTF files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/model.hpp"

namespace strew {

struct ModelOptions {
  /// Takes only these nodes and their children, without the first's horizontal offset.
  NodeNames node;
  /// Lets the model refer to buffers and textures outside its own folder.
  bool allow_outside_files = false;
  /// For a piece of a level, not a plant: it may have many parts, and a node keeps its offset.
  bool in_place = false;
};

/// Reads the default scene of a .gltf or .glb file, as it stands at rest.
SharedModel load_model(const std::filesystem::path& path, const ModelOptions& options,
                       Warnings& warnings);

/// The file at `path`, and the buffers and textures that it names, whether or not they are there.
std::vector<std::filesystem::path> model_files(const std::filesystem::path& path);

/// Writes a .glb, or a .gltf with a .bin beside it, with the model's materials and textures.
void write_model(const std::filesystem::path& path, const Model& model);

}  // namespace strew
