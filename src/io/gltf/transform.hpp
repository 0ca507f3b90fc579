// Affine transforms. The sums are written out, so that their order, and so every bit of a baked
// model, is the same on any machine.
#pragma once

#include <array>

#include "math/vector.hpp"

namespace strew::gltf {

/// Translation, rotation and scale, which glTF applies from last to first.
struct Pose {
  std::array<double, 3> translation{0, 0, 0};
  std::array<double, 4> rotation{0, 0, 0, 1};
  std::array<double, 3> scale{1, 1, 1};
};

struct Transform {
  std::array<Point, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< Where X, Y and Z go.
  Point origin;

  friend bool operator==(const Transform&, const Transform&) = default;

  [[nodiscard]] Point point(const Point& p) const;
  [[nodiscard]] Point direction(const Point& d) const;
  /// Where a surface's normal goes; not of unit length.
  [[nodiscard]] Point normal(const Point& n) const;
  /// Negative if it mirrors.
  [[nodiscard]] double determinant() const;
};

/// `inner` first, then `outer`.
Transform operator*(const Transform& outer, const Transform& inner);

Transform transform_of(const Pose& pose);

/// From 16 numbers, column after column.
template <class T>
Transform transform_of_matrix(const T* m) {
  return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[12], m[13], m[14]}};
}

/// Shear is lost. A mirror becomes a negative scale in X.
Pose pose_of(const Transform& transform);

inline bool is_translation(const Transform& transform) {
  return transform.axes == Transform().axes;
}

/// Whether its axes are plainly not at right angles.
bool is_sheared(const Transform& transform);

/// Adds `weight` times `term` to `sum`.
void accumulate(Transform& sum, const Transform& term, double weight);

/// Of length 1, or `fallback` for a vector with no direction.
Point unit(const Point& v, const Point& fallback);

using strew::to_point;
using strew::to_vec3;

/// Bits 0, 1 and 2 of `index` choose the greater X, Y and Z.
Vec3 corner(const Bounds& box, unsigned index);

/// The box around both.
Bounds merged(const Bounds& a, const Bounds& b);

}  // namespace strew::gltf
