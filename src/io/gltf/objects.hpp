// The nodes of a glTF scene as separate things: instances that were placed by hand, or the members
// of a prefab. Hidden nodes, collision shapes and coarser levels are none.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/layer.hpp"

namespace strew::gltf {

struct SceneObject {
  std::string asset;  ///< The name by which it was known, or else its mesh's.
  std::size_t node = 0;
  Point position;
  Quat rotation;
  Point scale;                                ///< Negative along X if it is mirrored.
  std::map<std::string, std::string> extras;  ///< As text, with the node's "name".
};

struct SceneObjects {
  std::vector<SceneObject> objects;
  std::map<std::string, SharedModel> models;  ///< By `asset`.
};

/// Whether Strew wrote the file as a layout. It reads the JSON alone.
bool is_own_layout(const std::filesystem::path& path);

/// A layer's own assets, by the names that a scene may call them.
struct KnownAssets {
  std::function<bool(const std::string&)> has;
  std::function<const Asset*(const std::string&)> find;  ///< Null where the weights choose.
};

/// A node, empty or not, that is `known` by its own or its mesh's name is one object with all that
/// is under it. Any other node that draws a mesh is one for each time that it does. With nothing
/// known, the file's models are read too. Poses are those that make each model look as its node.
SceneObjects read_objects(const std::filesystem::path& path, bool allow_outside_files,
                          const std::optional<KnownAssets>& known, Warnings& warnings);

struct PrefabPart {
  std::string node, mesh;  ///< Their names.
  std::size_t model = 0;   ///< An index into PrefabFile::models.
  Point at;                ///< Its y is above the floor.
  double yaw = 0;
  Vec3 scale;
  Bounds box;                         ///< Its y is above the floor too.
  std::optional<std::size_t> parent;  ///< The nearest part above it in the hierarchy.
};

struct PrefabFile {
  std::vector<PrefabPart> parts;
  /// In metres, each standing on its origin. Parts share one if they differ by a yaw and a scale.
  std::vector<SharedModel> models;
};

/// `node` takes only what is under the nodes of these names. `fit.origin` is not used.
PrefabFile read_prefab(const std::filesystem::path& path, const NodeNames& node,
                       const ModelFit& fit, bool allow_outside_files, Warnings& warnings);

/// Without the ".001" or " (1)" by which editors tell copies apart.
std::string original_name(const std::string& name);

}  // namespace strew::gltf
