// The node hierarchy of a glTF document.
#pragma once

#include <optional>
#include <vector>

#include "io/gltf/document.hpp"
#include "io/gltf/transform.hpp"

namespace strew::gltf {

/// A node where it stands. Walks list parents first, each followed by all that is under it.
struct PlacedNode {
  std::size_t node = 0;  ///< An index into "nodes".
  std::optional<std::size_t> mesh;
  Transform world;
  std::size_t end = 0;  ///< The place in the walk after its last descendant.
};

/// Every node of the default scene, or of the file if it has no scene. Throws on a cycle.
std::vector<PlacedNode> scene_nodes(const Document& document);

/// Those of scene_nodes that have a mesh; `end` means nothing here.
std::vector<PlacedNode> mesh_nodes(const Document& document);

/// Every node, whatever scene it is in.
std::vector<PlacedNode> all_nodes(const Document& document);

/// A node's transform within its parent.
Transform local_transform(const Value& node);

/// Its "translation", "rotation" and "scale".
Pose stated_pose(const Value& node);

/// The columns of a node's EXT_mesh_gpu_instancing. Absent ones are filled in.
struct InstanceColumns {
  std::size_t count = 0;
  std::vector<float> translations, rotations, scales;

  [[nodiscard]] Pose pose(std::size_t index) const;
};

/// The accessors by name; absent for a plain node.
Value instance_attributes(const Value& node);

/// How many times a node draws its mesh.
std::uint64_t instance_count(const Value& node);

/// One instance, at rest, for a plain node.
InstanceColumns read_instances(const Value& node);

}  // namespace strew::gltf
