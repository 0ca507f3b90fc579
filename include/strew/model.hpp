// Plant models as plain triangles, whatever file they came from.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/geometry.hpp"

namespace strew {

enum class AlphaMode { opaque, mask, blend };

struct Material {
  std::string name;
  std::array<float, 4> base_color{1, 1, 1, 1};  ///< Linear RGBA.
  float roughness = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
};

/// Per-vertex values under their glTF name, such as "TEXCOORD_0", "COLOR_0" or "TANGENT".
struct VertexAttribute {
  std::string name;
  int components = 0;
  std::vector<float> values;
};

/// Triangles of one material, in the model's space: node transforms are already applied.
struct Primitive {
  std::string node;   ///< The name of the node that held it.
  int material = -1;  ///< An index into Model::materials, or -1 for none.
  std::vector<Vec3> positions;
  std::vector<Vec3> normals;           ///< Empty, or one for each position.
  std::vector<std::uint32_t> indices;  ///< Three a triangle, anticlockwise from the front.
  std::vector<VertexAttribute> attributes;
};

/// The file that a model came from, from which writers copy its textures and whole materials.
class ModelSource;

/// The names of some nodes of a file. One name converts to a list, and an empty one to none.
struct NodeNames : std::vector<std::string> {
  NodeNames() = default;
  NodeNames(std::initializer_list<std::string> names) : vector(names) {}
  NodeNames(const std::string& name) : vector(name.empty() ? 0 : 1, name) {}
  NodeNames(const char* name) : NodeNames(std::string(name)) {}
  friend bool operator==(const NodeNames&, const NodeNames&) = default;
};

/// Something that Strew settled about a model by itself, which `strew inspect` prints.
struct Decision {
  std::string topic;   ///< One word, such as "units".
  std::string choice;  ///< Such as "centimetres".
  std::string reason;
};

/// The axis of a model's file that points to the sky.
enum class UpAxis { y, z, minus_z };

/// From a model's own space to metres, +Y up, standing on the origin.
struct ModelFit {
  double unit_scale = 1;
  UpAxis up = UpAxis::y;
  Point origin;  ///< What becomes the origin: after the turn, in the model's own units.
  friend bool operator==(const ModelFit&, const ModelFit&) = default;
};

struct Model;
using SharedModel = std::shared_ptr<const Model>;

struct Model {
  std::vector<Primitive> primitives;
  std::vector<Material> materials;
  std::shared_ptr<const ModelSource> source;  ///< Null for a model made in memory.
  double sway = 0;  ///< The most that wind moves a vertex, in metres; cluster bounds allow for it.
  std::vector<std::string> wind_attributes;  ///< Those that hold baked wind data.
  /// The first of the four UV sets that hold pivots and anchors, which move with the positions.
  std::optional<int> wind_pivots;
  std::vector<SharedModel> lods;  ///< Coarser levels from the same file, finest first.
  /// Of a level that Strew made: how far its outline strays from the full model's. Otherwise 0.
  double lod_error = 0;
  /// It is crossed cards whose material also holds an impostor's atlas. See docs/far-field.md.
  bool impostor = false;
  SharedModel collision;  ///< A shape that is not drawn; null if the file has none.
  /// Metres in a unit, if the tool that wrote the file is known to leave another unit in it; 0 if
  /// its units are no fixed length.
  std::optional<double> exporter_unit;
  std::optional<ModelFit> fit;  ///< What has been applied; an asset's keys then move it no more.
  std::vector<Decision> decisions;
};

/// What an engine's project already has for an asset. Importers then use that, and the asset's own
/// model is only a stand-in. Empty where there is nothing. See docs/engines.md.
struct EngineAssets {
  std::string unreal;   ///< A static mesh or a foliage type, such as "/Game/Trees/Pine".
  std::string unity;    ///< A prefab or a mesh, such as "Assets/Trees/Pine.prefab".
  std::string godot;    ///< A Mesh or a scene, such as "res://trees/pine.tscn".
  std::string blender;  ///< The name of a collection or an object.
  std::string usd;      ///< A layer to reference, such as "./trees/pine.usd".
  friend bool operator==(const EngineAssets&, const EngineAssets&) = default;
};

/// What a physics engine is given for an asset. See docs/far-field.md.
enum class CollisionShape {
  none,
  automatic,  ///< The file's own if it has one; else what suits a plant, a stone or a prop.
  capsule,
  cylinder,
  hull,
  mesh,  ///< The model's own triangles, without its leaves.
  file   ///< Model::collision.
};

/// One convex piece of a collision shape, in its model's space.
struct Collider {
  CollisionShape shape = CollisionShape::capsule;  ///< A capsule, a cylinder or a hull.
  Vec3 from, to;  ///< The ends of the axis, lower first. A capsule passes them by its radius.
  float radius = 0;
  std::vector<Vec3> points;              ///< A hull's corners.
  std::vector<std::uint32_t> triangles;  ///< Three of those each, anticlockwise from outside.
  friend bool operator==(const Collider&, const Collider&) = default;
};

/// The box around every position; all zero for an empty model.
Bounds bounds_of(const Model& model);

/// A copy scaled by `unit_scale` and, if `rebase`, raised or lowered until its lowest point is at
/// 0.
Model fit_model(Model model, double unit_scale, bool rebase);

/// A low-poly stand-in, in metres and standing on its origin. Throws for an unknown name.
SharedModel builtin_model(std::string_view name);

/// The names that builtin_model takes, without the "builtin:" that a recipe puts before them.
std::vector<std::string> builtin_model_names();

// Models placed in the world, for layers to grow on or keep clear of. See docs/surfaces.md.

/// Stands for the heightmap wherever surfaces are named.
inline constexpr std::string_view kTerrainSurface = "terrain";

struct Surface {
  std::string mesh;   ///< A file relative to the recipe.
  std::string node;   ///< Takes one node of the file, where it stands in its scene.
  SharedModel model;  ///< Filled by strew::io or by the caller.
  Point position;
  Point rotation;        ///< About Z first, then X, then Y.
  Point scale{1, 1, 1};  ///< A negative factor mirrors.
  /// Whether it blocks the layers that do not name it. It must be given if no layer does.
  std::optional<bool> blocks;
};

/// From the model's space to the world's, column after column as in glTF.
std::array<double, 16> matrix_of(const Surface& surface);

}  // namespace strew
