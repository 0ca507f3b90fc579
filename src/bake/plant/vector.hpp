// Vector sums in a fixed order, so that every compiler gives the same bits.
#pragma once

#include <algorithm>
#include <cmath>

#include "strew/geometry.hpp"

namespace strew::plant {

inline constexpr Vec3 kUp{0, 1, 0};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(Vec3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
constexpr Vec3 level(Vec3 a) { return {a.x, 0, a.z}; }
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline float distance(Vec3 a, Vec3 b) { return length(a - b); }

/// Up, for a vector that has no direction.
inline Vec3 unit(Vec3 a) {
  const float size = length(a);
  return size > 0 ? a * (1 / size) : kUp;
}

/// `part` over `whole`, held between 0 and 1.
inline float share(float part, float whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0F, 1.0F) : 0;
}

constexpr Bounds including(const Bounds& box, Vec3 p) {
  return {{std::min(box.min.x, p.x), std::min(box.min.y, p.y), std::min(box.min.z, p.z)},
          {std::max(box.max.x, p.x), std::max(box.max.y, p.y), std::max(box.max.z, p.z)}};
}

/// A weighted mean of positions.
class Mean {
 public:
  void add(Vec3 p, double weight = 1) {
    sum_ = {sum_.x + p.x * weight, sum_.y + p.y * weight, sum_.z + p.z * weight};
    weight_ += weight;
  }
  [[nodiscard]] Vec3 value_or(Vec3 fallback) const {
    return weight_ > 0
               ? Vec3{static_cast<float>(sum_.x / weight_), static_cast<float>(sum_.y / weight_),
                      static_cast<float>(sum_.z / weight_)}
               : fallback;
  }
  [[nodiscard]] Vec3 value() const { return value_or({}); }

 private:
  Point sum_;
  double weight_ = 0;
};

}  // namespace strew::plant
