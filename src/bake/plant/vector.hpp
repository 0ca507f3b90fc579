// Measures of points that the baker of plants shares.
#pragma once

#include <algorithm>

#include "math/vector.hpp"

namespace strew::bake::plant {

using namespace vectors;

constexpr Vec3 level(Vec3 a) { return {a.x, 0, a.z}; }
inline float distance(Vec3 a, Vec3 b) { return length(a - b); }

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

}  // namespace strew::bake::plant
