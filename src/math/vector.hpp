// Arithmetic on the plain vectors of strew/geometry.hpp.
//
// These few sums are written out because nearly every file needs them, and Eigen takes seconds to
// parse and adds three terms right to left, which would change the bits of stored results.
// Rotations and transforms are Eigen's: see math/transform.hpp.
#pragma once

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

}  // namespace strew
