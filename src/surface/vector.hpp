// Sums on points, written out so that their order is the same everywhere.
#pragma once

#include <array>
#include <cmath>

#include "strew/geometry.hpp"

namespace strew::surface {

inline Point operator+(const Point& a, const Point& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point operator-(const Point& a, const Point& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point operator*(const Point& a, double k) { return {a.x * k, a.y * k, a.z * k}; }
inline double dot(const Point& a, const Point& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(const Point& a) { return std::sqrt(dot(a, a)); }
inline Point cross(const Point& a, const Point& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Point widened(const Vec3& v) { return {v.x, v.y, v.z}; }

/// Anticlockwise from the front.
using Triangle = std::array<Point, 3>;

/// Out of the front, and twice as long as the area.
inline Point normal_of(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }
inline double area_of(const Triangle& t) { return length(normal_of(t)) / 2; }

}  // namespace strew::surface
