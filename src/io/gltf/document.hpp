// A glTF file in memory, as tinygltf reads it, and the arrays that its accessors hold.
#pragma once

#include <tiny_gltf.h>
#include <nlohmann/json.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/gltf/plants.hpp"
#include "io/gltf/writing.hpp"
#include "io/text/json.hpp"
#include "math/transform.hpp"
#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/io.hpp"
#include "strew/model.hpp"

namespace strew::gltf {

inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr const char* kKhronosMeshopt = "KHR_meshopt_compression";

/// The key of a node's `extras` that holds Model::lod_error.
inline constexpr const char* kLodErrorExtras = "strew_lod_error";

/// Every index in it names something, and every accessor lies inside its view.
struct Document {
  std::string name;  ///< Stands for the file in messages.
  /// What Strew reads. The bytes of its buffers and images have moved to `views`.
  tinygltf::Model model;
  /// What Strew passes on: the JSON as written. tinygltf cannot give that back, since it drops
  /// nulls, empty arrays and the extensions of accessors, and wraps integers at 32 bits.
  Json json;
  std::vector<FileBytes> views;  ///< By buffer view, with meshopt's compression undone.

  /// Throws an input error at a place in the file, such as "nodes[3]", or at none.
  [[noreturn]] void fail(const std::string& place, const std::string& problem,
                         const std::string& fix = "export the file again") const;
  /// These two find the place of an item of `model`.
  [[nodiscard]] std::string place_of(const tinygltf::Node& node) const;
  [[nodiscard]] std::string place_of(const tinygltf::Primitive& primitive) const;

  /// An image's file, byte for byte; nothing if `index` is -1 or the file could not be found.
  [[nodiscard]] std::optional<FileBytes> image(int index) const;

  /// Adds to a top-level array of `json` alone, and returns the index there.
  int add(const char* array, Json item);
  int add_view(FileBytes bytes, Target target = Target::other, std::size_t stride = 0);
  /// Copies `bytes`, which must not be empty, to a view of their own, and returns the accessor: a
  /// new one, or `replaced`, which keeps its name and extras. Vertices are padded to 4 bytes.
  int add_accessor(Bytes bytes, const Format& format, Target target, int replaced = -1);

  /// Writes `json` as a .glb, or a .gltf with one .bin beside it that holds all views and images.
  void save(const std::filesystem::path& path) const;
};

/// Reads a .gltf or .glb, told by content. Compressed meshes are decoded, and images move into
/// buffer views; one that cannot be found keeps its `uri`.
Document read_document(const std::filesystem::path& path, bool allow_outside_files = false);

/// Only the `json`, unchecked: a look at a file that loads none of its data.
Document peek_document(const std::filesystem::path& path);

/// Throws unless `json` is glTF 2 that needs no unknown extension, and each value that Strew
/// reads is of its type. Drops nulls, and turns whole numbers such as 3.0 into integers.
void check_schema(Document& document);

/// The extension by which a file's views are to be decoded. Where Khronos's is optional the plain
/// fallback serves, since an older meshoptimizer lacks its codec.
const char* meshopt_extension(const Json& json);

/// Replaces the views and accessors that meshopt or Draco has compressed by their plain data.
void decompress(Document& document);

/// Whether a member of a material, at any depth, is a textureInfo.
bool is_texture_info(std::string_view key, const Json& member);

/// The member at a path of keys; null where there is none, or no object to hold one.
inline const Json& lookup(const Json& json) { return json; }
const Json& lookup(const Json& json, const char* key, auto... rest) {
  static const Json absent;
  const auto found = json.find(key);
  return lookup(found == json.end() ? absent : *found, rest...);
}

/// The same within an extension.
inline const tinygltf::Value& lookup(const tinygltf::Value& value) { return value; }
const tinygltf::Value& lookup(const tinygltf::ExtensionMap& members, const char* key, auto... rest);
const tinygltf::Value& lookup(const tinygltf::Value& value, const char* key, auto... rest) {
  return lookup(value.Get<tinygltf::Value::Object>(), key, rest...);
}
const tinygltf::Value& lookup(const tinygltf::ExtensionMap& members, const char* key,
                              auto... rest) {
  static const tinygltf::Value absent;
  const auto found = members.find(key);
  return lookup(found == members.end() ? absent : found->second, rest...);
}

inline double number_or(const tinygltf::Value& value, double fallback) {
  return value.IsNumber() ? value.GetNumberAsDouble() : fallback;
}

inline int index_or(const tinygltf::Value& value, int fallback = -1) {
  return value.IsInt() ? value.Get<int>() : fallback;
}

/// An object of integers, such as accessors by attribute.
std::map<std::string, int> indices_in(const tinygltf::Value& object);

// Accessors, by their index. tinygltf describes them, and leaves reading and checking to us.

Format format_of(const Document& document, int accessor);

/// Throws unless every accessor lies inside its view, and those that go together are of one length.
void check_accessors(const Document& document);

/// Every component in turn, whether interleaved, sparse, normalised or quantised. Throws unless
/// an element has `components` of them; 0 takes any number. Floats may be infinite or NaN.
std::vector<float> read_floats(const Document& document, int accessor, int components = 0);

/// The same for positions and normals.
std::vector<Vec3> read_vectors(const Document& document, int accessor);

/// The same for unsigned integers, such as indices.
std::vector<std::uint32_t> read_integers(const Document& document, int accessor, int components);

/// Three indices a triangle, each below the count of POSITION, whether the primitive is a list, a
/// strip or a fan, with indices or without. Empty for points and lines, and without positions.
std::vector<std::uint32_t> read_triangles(const Document& document,
                                          const tinygltf::Primitive& primitive);

}  // namespace strew::gltf

// The node hierarchy of a glTF document, and the models that its nodes draw.
namespace strew {

class ModelSource {
 public:
  std::shared_ptr<const gltf::Document> document;
  /// For each of Model::materials, its index in the document. Any later ones were made in memory.
  std::vector<int> materials;
};

namespace gltf {

/// A node where it stands. A walk lists parents first, each followed by all that is under it.
struct PlacedNode {
  int index = 0;
  const tinygltf::Node* node = nullptr;
  Transform world = Transform::Identity();
  std::size_t end = 0;                ///< The place in the walk after its last descendant.
  std::optional<std::size_t> parent;  ///< Its place in the walk.
};

using Walk = std::vector<PlacedNode>;

/// Every node of the default scene, or of the file if it has no scene. Throws on a cycle.
Walk scene_nodes(const Document& document);

/// Every node, whatever scene it is in.
Walk all_nodes(const Document& document);

/// One node and all under it, as if it were the child of a node at `parent`.
Walk nodes_from(const Document& document, int root, const Transform& parent);

/// A node's "translation", "rotation" and "scale".
Trs stated_trs(const tinygltf::Node& node);

/// A node's transform within its parent.
Transform local_transform(const tinygltf::Node& node);

/// The accessors of a node's EXT_mesh_gpu_instancing by name; none for a plain node.
std::map<std::string, int> instance_attributes(const tinygltf::Node& node);

/// How many times a node draws its mesh.
std::size_t instance_count(const Document& document, const tinygltf::Node& node);

/// Within the node. A plain node has one instance, at rest.
std::vector<Trs> read_instances(const Document& document, const tinygltf::Node& node);

/// The part of a glTF material that Material holds.
Material read_material(const tinygltf::Material& material);

/// Gathers triangles, and warns once of each thing that it leaves out.
class ModelBuilder {
 public:
  ModelBuilder(std::shared_ptr<const Document> document, Warnings& warnings);

  /// Throws if the nodes draw more than one model may hold.
  void check_size(std::span<const PlacedNode> nodes) const;
  /// Adds what the nodes draw at rest, moved by `shift`. Each has a mesh.
  void add_nodes(std::span<const PlacedNode> nodes, const Transform& shift);
  /// Adds a mesh in its own space.
  void add_mesh(const tinygltf::Mesh& mesh);
  /// Starts another model.
  Model take();
  void warn(const std::string& problem, const std::string& fix);

 private:
  void add_node(const PlacedNode& placed, const Transform& shift);
  std::optional<Primitive> read_primitive(const tinygltf::Primitive& primitive,
                                          const std::vector<double>& weights);
  std::vector<Transform> joint_transforms(int skin, const Transform& shift);
  int material_index(int index);
  void read_baked_wind();

  ModelSource source_;
  const Document& document_;
  Warnings& warnings_;
  std::set<std::string> warned_;
  std::vector<Transform> node_transforms_;  // By node; filled when a skin needs them.
  Model model_;
  Model baked_;  // Has no triangles, but what the file says of its baked wind.
  bool pivots_in_mesh_space_ = false;
};

}  // namespace gltf
}  // namespace strew

// What exporters' conventions say of a file's nodes: which are hidden, which are collision shapes
// or coarser levels of detail, and which belong to one plant. docs/models.md lists the conventions.
namespace strew::gltf {

inline constexpr int kUnnumbered = -1;
inline constexpr int kBillboard = 1'000'000;  ///< After every numbered level.

/// A node that has a mesh.
struct MeshNode {
  PlacedNode placed;
  std::size_t place = 0;    ///< In the walk; that of the finest, for a level of MSFT_lod.
  std::string stem;         ///< Its name in lower case, without what marks its role.
  int level = kUnnumbered;  ///< Of detail, by its own name or an ancestor's.
  bool drawn = true;
  bool solid = false;   ///< Part of the collision shape.
  bool hidden = false;  ///< Neither drawn nor solid.
  Bounds box;           ///< For the caller to measure.
};

using MeshNodes = std::vector<MeshNode>;

/// Such as "oak" for "Oak_LOD1.001" and for "UCX_Oak_01".
std::string stem_of(const std::string& name);

/// Around them all; there is at least one.
Bounds box_of(const MeshNodes& nodes);

/// Those at or under `roots`, which are places in `walk` and count as visible; all for no roots.
MeshNodes mesh_nodes(const Document& document, const Walk& walk,
                     std::span<const std::size_t> roots);

/// A billboard is a level if it stands for the whole plant, and otherwise a part, such as leaves.
/// `nodes` are measured.
void settle_billboards(MeshNodes& nodes);

/// The nodes of each level of detail, finest first. `nodes` are measured, and some are drawn.
std::vector<MeshNodes> levels_of(MeshNodes nodes);

struct FilePlant {
  std::string name;                ///< May be empty.
  std::vector<std::size_t> roots;  ///< Places in the walk; the first is what it stands on.
};

/// How sure it is that a file holds several plants, and not one of several parts.
enum class Several { no, perhaps, yes };

struct FilePlants {
  std::vector<FilePlant> plants;  ///< The best division, whatever the verdict; empty if none.
  Several verdict = Several::no;
  std::string reason;
};

/// `nodes` are measured.
FilePlants find_plants(const Document& document, const Walk& walk, const MeshNodes& nodes);

}  // namespace strew::gltf
