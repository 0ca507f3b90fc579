// Measures placed models against a plane by clipping each triangle. It shares no code with seating.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "support/worlds.hpp"

namespace strew::test {

/// A square of 40 times `size` that rises along +X.
struct Incline {
  double degrees = 0;
  double size = 1;

  [[nodiscard]] double rise() const { return std::tan(degrees * std::numbers::pi / 180); }
  [[nodiscard]] double height_over(const Point& p) const { return p.y - rise() * p.x; }
  /// With about `count` instances of the asset, and no other keys.
  [[nodiscard]] Recipe recipe(Asset asset, int count = 12) const {
    const auto height = [&](double x, double /*z*/) { return rise() * x; };
    return {
        .terrain = terrain_of(height, 11, 11, {4 * size, 4 * size}),
        .shapes = {{"middle", {.box = Region{8 * size, 8 * size, 32 * size, 32 * size}}}},
        .layers = {
            {.name = "all", .assets = {std::move(asset)}, .count = count, .include = {"middle"}}}};
  }
};

/// The share of the model's area that is under the incline, by more than positions are rounded.
inline double underground_share(const Model& model, const Item& item, const Incline& ground) {
  double all = 0;
  double under = 0;
  for (const Primitive& primitive : model.primitives) {
    for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
      std::array<Point, 3> p;
      std::array<double, 3> h{};
      for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 local = primitive.positions[primitive.indices[i + k]];
        p[k] = place_point(item, {local.x, local.y, local.z});
        h[k] = ground.height_over(p[k]) + 2 * kPositionStep;
      }
      const auto side = [&](int from, int to) {
        return std::hypot(p[from].x - p[to].x, p[from].y - p[to].y, p[from].z - p[to].z);
      };
      const double half = (side(0, 1) + side(1, 2) + side(2, 0)) / 2;
      const double area = std::sqrt(
          std::max(half * (half - side(0, 1)) * (half - side(1, 2)) * (half - side(2, 0)), 0.0));
      std::sort(h.begin(), h.end());
      all += area;
      under += area * (h[2] <= 0   ? 1
                       : h[1] <= 0 ? 1 - h[2] * h[2] / ((h[2] - h[0]) * (h[2] - h[1]))
                       : h[0] < 0  ? h[0] * h[0] / ((h[1] - h[0]) * (h[2] - h[0]))
                                   : 0);
    }
  }
  return under / all;
}

/// The most by which any vertex, but for "leaves", that meets flat ground within `radius` of the
/// model's axis is higher over the incline than it is there; -HUGE_VAL if there is no such vertex.
inline double highest_foot(const Model& model, const Item& item, const Incline& ground,
                           double radius) {
  const Bounds box = bounds_of(model);
  const double level = std::max(box.min.y, 0.0F) + box.max.y / 500;
  double highest = -HUGE_VAL;
  for (const Primitive& primitive : model.primitives) {
    if (primitive.material >= 0 && model.materials[primitive.material].name == "leaves") {
      continue;
    }
    for (const Vec3& v : primitive.positions) {
      if (v.y <= level && std::hypot(v.x, v.z) <= radius) {
        highest = std::max(highest,
                           ground.height_over(place_point(item, {v.x, std::min(v.y, 0.0F), v.z})));
      }
    }
  }
  return highest;
}

}  // namespace strew::test
