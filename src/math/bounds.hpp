// Closed intervals, rectangles and boxes: each includes its edges, so it may be a single point.
// The half-open rectangle of whole units is in math/box.hpp.
#pragma once

#include <algorithm>

#include "strew/geometry.hpp"

namespace strew {

/// The lesser or greater of each coordinate, for Vec3 and Point.
template <class Vector>
constexpr Vector min_each(const Vector& a, const Vector& b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}
template <class Vector>
constexpr Vector max_each(const Vector& a, const Vector& b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

/// The smallest that holds both.
constexpr Bounds hull(const Bounds& a, const Bounds& b) {
  return {min_each(a.min, b.min), max_each(a.max, b.max)};
}
constexpr Bounds hull(const Bounds& box, const Vec3& point) {
  return {min_each(box.min, point), max_each(box.max, point)};
}
constexpr Range hull(const Range& a, const Range& b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max)};
}
constexpr Region hull(const Region& a, const Region& b) {
  return {std::min(a.x0, b.x0), std::min(a.z0, b.z0), std::max(a.x1, b.x1), std::max(a.z1, b.z1)};
}

/// Bits 0, 1 and 2 of `index` choose the greater X, Y and Z.
constexpr Vec3 corner(const Bounds& box, unsigned index) {
  return {(index & 1U) != 0 ? box.max.x : box.min.x, (index & 2U) != 0 ? box.max.y : box.min.y,
          (index & 4U) != 0 ? box.max.z : box.min.z};
}

constexpr Region grown(const Region& region, double margin) {
  return {region.x0 - margin, region.z0 - margin, region.x1 + margin, region.z1 + margin};
}

constexpr bool touch(const Region& a, const Region& b) {
  return a.x0 <= b.x1 && b.x0 <= a.x1 && a.z0 <= b.z1 && b.z0 <= a.z1;
}

}  // namespace strew
