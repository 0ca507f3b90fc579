// From the meshes of a glTF document to a Model.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "io/gltf/document.hpp"
#include "io/gltf/scene.hpp"
#include "strew/error.hpp"
#include "strew/model.hpp"

namespace strew {

class ModelSource {
 public:
  std::shared_ptr<const gltf::Document> document;
  /// For each of Model::materials, its index in the document. Any later ones were made in memory.
  std::vector<std::size_t> materials;
};

namespace gltf {

/// The part of a glTF material that Material holds.
Material read_material(const Value& material);

/// Gathers triangles, and warns once of each thing that it leaves out.
class ModelBuilder {
 public:
  ModelBuilder(std::shared_ptr<const Document> document, Warnings& warnings);

  /// Adds what the nodes draw at rest, moved by `shift`, and returns where each node's primitives
  /// start, and then their end.
  std::vector<std::size_t> add_nodes(std::span<const PlacedNode> nodes, const Transform& shift);
  /// Adds a mesh in its own space.
  void add_mesh(const Value& mesh);
  /// Starts another model.
  Model take();

 private:
  void add_node(const PlacedNode& placed, const Transform& shift);
  std::optional<Primitive> read_primitive(const Value& primitive, const Value& weights);
  std::vector<Transform> joint_transforms(const Value& skin, const Transform& shift);
  int material_index(const Value& index);
  void warn(const std::string& problem, const std::string& fix);

  ModelSource source_;
  Warnings& warnings_;
  std::set<std::string> warned_;
  std::vector<Transform> node_transforms_;  // By node; filled when a skin needs them.
  Model model_;
};

}  // namespace gltf
}  // namespace strew
