#include "io/gltf/transform.hpp"

#include <algorithm>
#include <cmath>

namespace strew::gltf {
namespace {

Point plus(const Point& a, const Point& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Point times(const Point& a, double s) { return {a.x * s, a.y * s, a.z * s}; }

Point combine(const std::array<Point, 3>& axes, const Point& v) {
  return plus(plus(times(axes[0], v.x), times(axes[1], v.y)), times(axes[2], v.z));
}

std::array<double, 4> unit_quaternion(const std::array<double, 4>& q) {
  const double length = std::sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  return length > 0 ? std::array{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
                    : Pose().rotation;
}

// Each row is the quaternion times one of its own components; the largest is the most accurate.
std::array<double, 4> rotation_of(const Point& x, const Point& y, const Point& z) {
  const std::array<std::array<double, 4>, 4> rows{
      {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
       {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
       {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
       {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
  std::size_t best = 3;
  for (std::size_t i = 0; i < 3; ++i) {
    best = rows[i][i] > rows[best][best] ? i : best;
  }
  return unit_quaternion(rows[best]);
}

}  // namespace

Point Transform::point(const Point& p) const { return plus(direction(p), origin); }

Point Transform::direction(const Point& d) const { return combine(axes, d); }

Point Transform::normal(const Point& n) const {
  const Point turned =
      combine({cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])}, n);
  return times(turned, determinant() < 0 ? -1 : 1);
}

double Transform::determinant() const { return dot(axes[0], cross(axes[1], axes[2])); }

Transform operator*(const Transform& outer, const Transform& inner) {
  return {{outer.direction(inner.axes[0]), outer.direction(inner.axes[1]),
           outer.direction(inner.axes[2])},
          outer.point(inner.origin)};
}

Transform transform_of(const Pose& pose) {
  const auto [x, y, z, w] = unit_quaternion(pose.rotation);
  const Point to_x{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)};
  const Point to_y{2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)};
  const Point to_z{2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)};
  return {{times(to_x, pose.scale[0]), times(to_y, pose.scale[1]), times(to_z, pose.scale[2])},
          {pose.translation[0], pose.translation[1], pose.translation[2]}};
}

Pose pose_of(const Transform& transform) {
  const double mirror = transform.determinant() < 0 ? -1 : 1;
  const auto& [x, y, z] = transform.axes;
  return {{transform.origin.x, transform.origin.y, transform.origin.z},
          rotation_of(unit(times(x, mirror), {1, 0, 0}), unit(y, {0, 1, 0}), unit(z, {0, 0, 1})),
          {mirror * std::sqrt(dot(x, x)), std::sqrt(dot(y, y)), std::sqrt(dot(z, z))}};
}

bool is_sheared(const Transform& transform) {
  const auto cosine = [&](std::size_t a, std::size_t b) {
    return std::abs(dot(unit(transform.axes[a], {}), unit(transform.axes[b], {})));
  };
  return std::max({cosine(0, 1), cosine(1, 2), cosine(2, 0)}) > 1e-3;
}

void accumulate(Transform& sum, const Transform& term, double weight) {
  for (std::size_t i = 0; i < 3; ++i) {
    sum.axes[i] = plus(sum.axes[i], times(term.axes[i], weight));
  }
  sum.origin = plus(sum.origin, times(term.origin, weight));
}

Point unit(const Point& v, const Point& fallback) {
  const double length = std::sqrt(dot(v, v));
  return length > 0 && std::isfinite(length) ? Point{v.x / length, v.y / length, v.z / length}
                                             : fallback;
}

Vec3 corner(const Bounds& box, unsigned index) {
  return {(index & 1U) != 0 ? box.max.x : box.min.x, (index & 2U) != 0 ? box.max.y : box.min.y,
          (index & 4U) != 0 ? box.max.z : box.min.z};
}

Bounds merged(const Bounds& a, const Bounds& b) {
  return {{std::min(a.min.x, b.min.x), std::min(a.min.y, b.min.y), std::min(a.min.z, b.min.z)},
          {std::max(a.max.x, b.max.x), std::max(a.max.y, b.max.y), std::max(a.max.z, b.max.z)}};
}

}  // namespace strew::gltf
