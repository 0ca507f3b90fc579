// Strew's space, which is glTF's, in the axes and units of each engine. See docs/engines.md.
// Each conversion is the one that the engine's glTF importer gives a mesh.
#pragma once

#include <string>
#include <vector>

#include "strew/geometry.hpp"

namespace strew {

enum class Space {
  gltf,    ///< Strew's own: (x, y, z) in metres, right-handed, +Y up.
  unreal,  ///< (x, z, y) in centimetres, left-handed, +Z up.
  unity,   ///< (-x, y, z) in metres, left-handed, +Y up.
  godot,   ///< As glTF's.
  blender  ///< (x, -z, y) in metres, right-handed, +Z up.
};

/// As the command line spells them, in the order of Space.
std::vector<std::string> space_names();

double units_per_metre(Space space);

/// A position or an offset of Strew's, as `space` has it.
Point position_in(Space space, const Point& position);

/// The inverse of position_in.
Point position_from(Space space, const Point& position);

/// Still with w last, which Blender stores first.
Quat rotation_in(Space space, const Quat& rotation);
Quat rotation_from(Space space, const Quat& rotation);

/// Its own inverse.
Vec3 scale_in(Space space, const Vec3& scale);

/// A rectangle of the map along the two level axes of `space`, with its low corner first. Where Z
/// is up, z0 and z1 hold Y.
Region region_in(Space space, const Region& region);
Region region_from(Space space, const Region& region);

}  // namespace strew
