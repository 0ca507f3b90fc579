// The instances that one glTF node draws.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/gltf/transform.hpp"
#include "io/gltf/value.hpp"
#include "strew/layout.hpp"

namespace strew::gltf {

struct Drawn {
  std::vector<Pose> poses;                     ///< In the world.
  std::vector<std::uint64_t> ids;              ///< Empty if the node has none.
  std::vector<std::vector<float>> attributes;  ///< Each is empty if the node lacks it.
  bool sheared = false;                        ///< Some pose is only the nearest that there is.
};

/// Whether an instance attribute, given as its accessor's index, holds our ids.
bool holds_ids(const Value& index, std::string_view name);

/// For an instanced or a plain node. `names` are what the file calls the attributes in `infos`.
Drawn read_drawn(const Value& node, const Transform& world, const std::vector<AttributeInfo>& infos,
                 const std::vector<std::string>& names);

}  // namespace strew::gltf
