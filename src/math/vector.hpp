// Arithmetic on the plain vectors of strew/geometry.hpp.
//
// These few sums are written out because nearly every file needs them, and Eigen takes seconds to
// parse and adds three terms right to left, which would change the bits of stored results.
// Rotations and transforms are Eigen's: see math/transform.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "strew/geometry.hpp"

namespace strew {

inline constexpr Vec3 kUp{0, 1, 0};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(Vec3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }

/// Of length 1, or `fallback` for a vector with no direction.
inline Vec3 normalized(Vec3 a, Vec3 fallback = kUp) {
  const float size = length(a);
  return size > 0 ? a * (1 / size) : fallback;
}

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Point operator*(Point a, double k) { return {a.x * k, a.y * k, a.z * k}; }
constexpr double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Point a) { return std::sqrt(dot(a, a)); }

inline Point normalized(Point a, Point fallback = {0, 1, 0}) {
  const double size = length(a);
  return size > 0 && std::isfinite(size) ? Point{a.x / size, a.y / size, a.z / size} : fallback;
}

constexpr MapPoint operator+(MapPoint a, MapPoint b) { return {a.x + b.x, a.z + b.z}; }
constexpr MapPoint operator-(MapPoint a, MapPoint b) { return {a.x - b.x, a.z - b.z}; }
constexpr MapPoint operator*(MapPoint a, double k) { return {a.x * k, a.z * k}; }
constexpr double dot(MapPoint a, MapPoint b) { return a.x * b.x + a.z * b.z; }
inline double length(MapPoint a) { return std::sqrt(dot(a, a)); }

constexpr Point to_point(Vec3 v) { return {v.x, v.y, v.z}; }
constexpr Vec3 to_vec3(Point p) {
  return {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)};
}

/// `point` after a rotation about the origin.
Point rotated(const Quat& rotation, const Point& point);

/// `rotation`, then a turn about a unit `axis` of the world. Exact at multiples of 180 degrees.
Quat turned(const Quat& rotation, const Point& axis, double degrees);

/// An instance's 4 by 4 matrix, column after column.
std::array<double, 16> instance_matrix(const Point& position, const Quat& rotation,
                                       const Vec3& scale);

// Closed intervals, rectangles and boxes: each includes its edges, so it may be a single point.
// The half-open rectangle of whole units is in math/box.hpp.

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
