// Vector sums in a fixed order, so that every compiler gives the same bits.
#pragma once

#include <cmath>

#include "strew/geometry.hpp"

namespace strew::vectors {

inline constexpr Vec3 kUp{0, 1, 0};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(Vec3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }

/// Up, for a vector that has no direction.
inline Vec3 unit(Vec3 a) {
  const float size = length(a);
  return size > 0 ? a * (1 / size) : kUp;
}

}  // namespace strew::vectors
