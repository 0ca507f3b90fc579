// The capsules, masses, limits and springs of a rig's bones.
#pragma once

#include "strew/bake/rig.hpp"

namespace strew::bake::plant {

/// A small patch of surface.
struct Scrap {
  int bone = 0;  ///< That it lies on, or rides on.
  int part = 0;
  Vec3 at;
  float area = 0;
};

/// The bones have their parents, parts, heads and tails.
void set_physics(std::vector<Bone>& bones, const Plant& plant, std::span<const Scrap> scraps,
                 const RigOptions& options);

}  // namespace strew::bake::plant
