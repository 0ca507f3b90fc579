// Models and ground as an engine's scene holds them: meshes of one plain material each.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/files.hpp"
#include "strew/io/layouts.hpp"

namespace strew::engine {

inline constexpr std::string_view kTint = "tint";
inline constexpr std::string_view kPhase = "phase";

enum class Wrap { repeat, clamp, mirror };

struct Texture {
  FileBytes image;
  std::array<Wrap, 2> wrap{};  ///< Along u and v.
};

/// glTF's core material.
struct Look {
  Material material;
  float metallic = 0;
  float normal_scale = 1;
  std::array<float, 3> emission{};  ///< Linear.
  std::optional<Texture> color_map, normal_map, emission_map;
  std::optional<Texture> occlusion_map;    ///< In red.
  std::optional<Texture> surface_map;      ///< Roughness in green, and metallic in blue.
  std::vector<std::string_view> left_out;  ///< The maps that have another mapping than the first.
};

struct Part {
  Primitive primitive;  ///< It has triangles and normals.
  Look look;
  std::vector<float> uv;  ///< What the maps are read by, with v downward. Empty, or two a vertex.
};

using Parts = std::vector<Part>;

/// A coarser mesh.
struct Level {
  const Model* model = nullptr;
  double distance = 0;
};

/// Null if the primitive has none of that name.
const VertexAttribute* find_attribute(const Primitive& primitive, std::string_view name);

/// COLOR_0 at a vertex, or white.
std::array<float, 4> color_at(const VertexAttribute* colors, std::size_t vertex);

/// Throws for a malformed model, which messages call `name`.
Parts parts_of(const Model& model, const std::string& name);

/// Of the finest level. An asset that has no model is drawn as its bounds.
Parts parts_of(const AssetInfo& asset);

/// Those of an asset's LODs that have triangles.
std::vector<Level> levels_of(const AssetInfo& asset);

/// Equal for assets of one LayoutInfo, or of its copies, whose meshes and collision are the same.
std::string mesh_key(const AssetInfo& asset);

/// The parts that collide: the opaque ones, so that leaves do not, or all if none is opaque.
bool is_solid(const Part& part, const Parts& all);

/// One for each material that loses a map. An asset that has an `own` name draws no model.
Warnings left_out_maps(const LayoutInfo& info, const WriteOptions& options,
                       std::string EngineAssets::*own);

struct GroundMesh {
  std::string name;
  Parts parts;
  std::array<double, 16> matrix;  ///< To the world, column after column.
};

/// Gives the terrain over `region`, a piece at a time, and then the surfaces.
void for_each_ground(const WriteOptions& options, const Region& region,
                     const std::function<void(const GroundMesh&)>& visit);

}  // namespace strew::engine
