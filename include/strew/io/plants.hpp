// Bakes wind data and rigs into glTF files, and reports what a model costs to draw.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "strew/bake/rig.hpp"
#include "strew/bake/wind.hpp"

namespace strew {

struct PlantFileOptions {
  bake::PlantOptions plant;
  /// The file of the plant's finest level of detail, whose parts and values this one takes.
  std::filesystem::path finest;
  /// Lets the model refer to buffers and textures outside its own folder.
  bool allow_outside_files = false;
};

struct WindFileOptions {
  bake::WindLayout layout;
  /// Keep pivots in the whole model's space, for importers that flatten nodes. Otherwise they are
  /// in the space of the positions beside them.
  bool pivots_in_model_space = false;
  double unit_scale = 1;  ///< For the Pivot Painter textures.
};

/// What was baked. The model has the file's own vertices, in order, in the scene's space.
struct BakedPlant {
  Model model;
  bake::Plant plant;
  bake::Rig rig;                             ///< Empty after bake_wind_file.
  std::vector<std::filesystem::path> files;  ///< That were written: the model first.
};

/// Copies `input` to a .glb or a .gltf with the wind attributes added. Pivot Painter's textures go
/// beside it, as NAME_pivots.exr and NAME_axes.png.
BakedPlant bake_wind_file(const std::filesystem::path& input, const std::filesystem::path& output,
                          const PlantFileOptions& options, const WindFileOptions& wind,
                          Warnings& warnings);

/// Copies `input` with a skin added. Each joint's `extras` hold its body and its spring.
BakedPlant bake_rig_file(const std::filesystem::path& input, const std::filesystem::path& output,
                         const PlantFileOptions& options, const bake::RigOptions& rig,
                         Warnings& warnings);

namespace bake {
/// Side and top views of the parts, their levels and each channel, as sRGB.
Image preview_plant(const Model& model, const Plant& plant, int panel_size = 384);
}  // namespace bake

struct MaterialCost {
  std::string name;
  AlphaMode alpha_mode = AlphaMode::opaque;
  bool double_sided = false;
  std::size_t triangles = 0;
  double area = 0;
  /// Of its area, the share that is drawn and leaves no trace. Absent if it is opaque, or if its
  /// texture cannot be read.
  std::optional<double> transparent_share;
};

struct NodeCost {
  std::string name;
  std::size_t triangles = 0, draw_calls = 0;
};

/// Of the default scene.
struct ModelCost {
  Bounds bounds;
  std::size_t vertices = 0, triangles = 0, draw_calls = 0;
  std::vector<NodeCost> nodes;  ///< Those with a mesh.
  std::vector<MaterialCost> materials;
  std::optional<double> transparent_share;  ///< Over all the masked and blended area.
  bool has_wind = false, skinned = false;
  std::vector<Decision> decisions;  ///< What a recipe with no keys would make of it.
};

ModelCost inspect_model(const std::filesystem::path& path, bool allow_outside_files,
                        Warnings& warnings);

}  // namespace strew
