// Plain values of Strew's space, which is glTF's: right-handed, +Y up, metres.
#pragma once

#include <string>
#include <vector>

namespace strew {

/// World positions are whole multiples of this many metres.
inline constexpr double kPositionStep = 1.0 / 4096;

struct Vec3 {
  float x = 0, y = 0, z = 0;
  friend bool operator==(const Vec3&, const Vec3&) = default;
};

/// A position in the world, where floats are too coarse.
struct Point {
  double x = 0, y = 0, z = 0;
  friend bool operator==(const Point&, const Point&) = default;
};

/// A position or an extent on the map, seen from above.
struct MapPoint {
  double x = 0, z = 0;
  friend bool operator==(const MapPoint&, const MapPoint&) = default;
};

/// A unit quaternion.
struct Quat {
  float x = 0, y = 0, z = 0, w = 1;
  friend bool operator==(const Quat&, const Quat&) = default;
};

/// An axis-aligned box, both ends included.
struct Bounds {
  Vec3 min, max;
  friend bool operator==(const Bounds&, const Bounds&) = default;
};

/// An interval, both ends included.
struct Range {
  double min = 0, max = 0;
  friend bool operator==(const Range&, const Range&) = default;
};

/// A half-open rectangle of the map: [x0, x1) by [z0, z1).
struct Region {
  double x0 = 0, z0 = 0, x1 = 0, z1 = 0;
  friend bool operator==(const Region&, const Region&) = default;
};

// Strew's space, which is glTF's, in the axes and units of each engine. See docs/engines.md.
// Each conversion is the one that the engine's glTF importer gives a mesh.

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
