// The node hierarchy of a glTF document, and the models that its nodes draw.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/gltf/document.hpp"
#include "math/transform.hpp"
#include "strew/error.hpp"
#include "strew/io.hpp"
#include "strew/model.hpp"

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

// A file's plants, as a recipe's asset takes them.

/// The keys of an asset that say how its file is read. What is absent is decided from the file.
struct PlantKeys {
  std::optional<bool> variants;
  std::optional<bool> vertex_colors;
};

struct LoadedPlant {
  std::string name;  ///< Its own within the file; empty if it is the only one.
  NodeNames nodes;   ///< As ModelOptions::node, they give this model again.
  SharedModel model;
};

struct LoadedPlants {
  std::vector<LoadedPlant> plants;  ///< At least one.
  /// Why they are very likely wrong as they are, each with the key that settles it.
  std::vector<Message> doubts;
};

LoadedPlants load_plants(const std::filesystem::path& path, const ModelOptions& options,
                         const PlantKeys& keys, Warnings& warnings);

}  // namespace strew::gltf
