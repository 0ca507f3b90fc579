// Plain values of Strew's space, which is glTF's: right-handed, +Y up, metres.
#pragma once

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

}  // namespace strew
