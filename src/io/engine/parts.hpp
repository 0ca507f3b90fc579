// What the USD and Godot writers share: models and ground as meshes of one plain material each,
// and numbers and names as text.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/gltf/writing.hpp"
#include "strew/io.hpp"

namespace strew::engine {

inline constexpr std::string_view kTint = "tint";
inline constexpr std::string_view kPhase = "phase";

using gltf::PbrMaterial;
using gltf::Texture;
using gltf::TextureHost;

struct Part {
  Primitive primitive;  ///< It has triangles and normals.
  PbrMaterial pbr;
  std::vector<float> uv;  ///< What the maps are read by, with v downward. Empty, or two a vertex.
  bool unlit = false;
};

using Parts = std::vector<Part>;

/// A coarser mesh.
struct Level {
  const Model* model = nullptr;
  double distance = 0;
};

/// COLOR_0 at a vertex, or white.
std::array<float, 4> color_at(const VertexAttribute* colors, std::size_t vertex);

/// Throws for a malformed model, which messages call `name`, or a texture that `host` cannot read.
Parts parts_of(const Model& model, const std::string& name, const TextureHost& host);

/// Of the finest level. An asset that has no model is drawn as its bounds.
Parts parts_of(const AssetInfo& asset, const TextureHost& host);

/// The collision shape as triangles; null if the layout has none, or the asset is not solid. A host
/// that can takes AssetInfo::colliders in its place, where there are any.
const Model* collision_shape(const AssetInfo& asset);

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
void for_each_ground(const WriteOptions& options, const Region& region, const TextureHost& host,
                     const std::function<void(const GroundMesh&)>& visit);

/// Adds the shortest text that gives the same float, or the nearest finite one.
void put(std::string& out, float number);

/// Adds numbers with ", " between them.
void put(std::string& out, std::span<const float> numbers);

/// The same, as text of its own.
std::string listed(std::span<const float> numbers);
std::string listed(const Vec3& vector);

/// In double quotes, as valid UTF-8. `control` is the start of an escape, which two hexadecimal
/// digits end. Neither host's strings can hold a zero, so that becomes U+FFFD.
std::string quoted(std::string_view text, std::string_view control);

/// Makes users' names into identifiers that differ from each other.
class Identifiers {
 public:
  enum class Letters { ascii, unicode };

  explicit Identifiers(Letters letters, std::set<std::string> reserved = {})
      : letters_(letters), taken_(std::move(reserved)) {}

  std::string add(std::string_view name);

 private:
  Letters letters_;
  std::set<std::string> taken_;
};

}  // namespace strew::engine
