// A layer of prefabs is two layers. The first places groups, each on the rectangle that holds its
// members, and is not written. The second has the members of the first's instances.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "strew/geometry.hpp"

namespace strew {

struct LayerPlan;
class Workspace;

struct PrefabMember {
  std::uint64_t key = 0;  ///< Tells it from the others of its prefab, whatever their order.
  std::string asset;      ///< In the layer of members.
  Point at;               ///< From the group's origin, which is on its floor.
  double yaw = 0;
  Vec3 scale{1, 1, 1};
  std::optional<std::size_t> carrier;  ///< An earlier member, on which it rests.
  double chance = 1, jitter = 0;
  Range turn;
};

struct Prefabs {
  std::string groups;                                        ///< The first layer's name.
  std::map<std::string, std::vector<PrefabMember>> members;  ///< By the name of its asset.
};

/// From the seed of the layer of members, and the fingerprint of the groups'.
inline std::uint64_t members_seed(std::uint64_t seed, std::uint64_t fingerprint) {
  return hash_combine(seed, fingerprint);
}

/// What a member's id and random numbers are made from.
inline std::uint64_t member_key(std::uint64_t seed, std::uint64_t group,
                                const PrefabMember& member) {
  return hash_combine(hash_combine(seed, group), member.key);
}

/// By id, the member on which each rests in its prefab, for the groups that have any of `ids`.
/// Empty unless the layer is one of members.
std::map<std::uint64_t, std::uint64_t> carriers_of(const LayerPlan& layer,
                                                   std::vector<std::uint64_t> ids,
                                                   Workspace& space);

}  // namespace strew
