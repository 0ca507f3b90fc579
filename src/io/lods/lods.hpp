// Makes levels of detail. See docs/far-field.md.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/layer.hpp"
#include "strew/model.hpp"
#include "strew/scatter.hpp"

namespace strew {

struct LodOptions {
  int levels = 5;  ///< The most coarser meshes: 1 to 15.
  /// With one, meshes that would take over later than it does are left out.
  ImpostorKind impostor = ImpostorKind::none;
  std::optional<int> impostor_size;       ///< As Style::impostor_size.
  std::vector<std::string> wood, leaves;  ///< As bake::PlantOptions has them.
  Control control;
};

struct BakedLods {
  std::vector<SharedModel> levels;  ///< Finest first, without the model itself.
  std::string limit;                ///< Why there is no coarser mesh; empty if none was wanted.
  std::string no_impostor;          ///< Why one that was wanted could not be made.
};

/// Each mesh has at most half of the triangles of the one before, the model's materials and vertex
/// attributes, and from any side within a tenth of its cover. The model may get none.
BakedLods bake_lods(const Model& model, const LodOptions& options = {});

struct PlantLods {
  std::string name;
  SharedModel model;
  BakedLods baked;
};

/// Writes each plant of `input` to a .glb or a .gltf as nodes NAME_LOD0, NAME_LOD1 and so on.
std::vector<PlantLods> bake_lods_file(const std::filesystem::path& input,
                                      const std::filesystem::path& output,
                                      const LodOptions& options, bool allow_outside_files,
                                      Warnings& warnings);

}  // namespace strew
