// Models whose looks can be worked out by hand.
#pragma once

#include <cmath>
#include <numbers>

#include "bake/impostor/rasteriser.hpp"
#include "math/vector.hpp"
#include "support/worlds.hpp"

namespace strew::test {

/// It faces `right` x `up`, which are half of its sides. The top left corner has the UV (0, 0).
inline void add_quad(Primitive& mesh, Vec3 centre, Vec3 right, Vec3 up) {
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  mesh.positions.insert(mesh.positions.end(), {centre - right - up, centre + right - up,
                                               centre + right + up, centre - right + up});
  mesh.attributes.resize(1, {"TEXCOORD_0", 2});
  mesh.attributes[0].values.insert(mesh.attributes[0].values.end(), {0, 1, 1, 1, 1, 0, 0, 0});
  for (const std::uint32_t corner : {0, 1, 2, 0, 2, 3}) {
    mesh.indices.push_back(first + corner);
  }
}

/// Smooth, with more triangles than a picture can tell from a sphere.
inline Model ball(Vec3 centre, float radius, std::array<float, 4> color = {1, 1, 1, 1}) {
  constexpr std::uint32_t kRings = 24;
  constexpr std::uint32_t kAround = 2 * kRings + 1;
  Primitive mesh{.material = 0};
  for (std::uint32_t ring = 0; ring <= kRings; ++ring) {
    for (std::uint32_t step = 0; step < kAround; ++step) {
      const double down = std::numbers::pi * ring / kRings;
      const double turn = std::numbers::pi * (step % (kAround - 1)) / kRings;
      mesh.normals.push_back(to_vec3(
          {std::sin(down) * std::sin(turn), std::cos(down), std::sin(down) * std::cos(turn)}));
      mesh.positions.push_back(centre + mesh.normals.back() * radius);
      if (const std::uint32_t at = ring * kAround + step; ring > 0 && step > 0) {
        mesh.indices.insert(mesh.indices.end(),
                            {at - kAround - 1, at - 1, at, at - kAround - 1, at, at - kAround});
      }
    }
  }
  return {{mesh}, {{.base_color = color}}};
}

/// Cards of the half-side `size` at random in a crown that is 6 m wide and 8 m tall.
inline Model leaf_cloud(int leaves, float size) {
  Dice dice(7);
  const auto in_ball = [&] {
    Point p{1, 1, 1};
    while (length(p) > 1) {
      p = {dice.between(-1, 1), dice.between(-1, 1), dice.between(-1, 1)};
    }
    return to_vec3(p);
  };
  Primitive mesh{.material = 0};
  for (int i = 0; i < leaves; ++i) {
    const Vec3 at = in_ball();
    const Vec3 right = normalized(in_ball());
    const Vec3 up = normalized(cross(right, in_ball()));
    add_quad(mesh, {3 * at.x, 6 + 4 * at.y, 3 * at.z}, right * size, up * size);
  }
  return {{mesh}, {{.base_color = {0.1F, 0.4F, 0.05F, 1}, .double_sided = true}}};
}

}  // namespace strew::test
