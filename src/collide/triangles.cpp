// Colliders as triangles, for hosts that lack their kind and for looking at.

#include <cmath>

#include "collide/collide.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::collide {

Primitive triangles_of(const Collider& collider) {
  Primitive mesh{.node = "collider"};
  if (collider.shape == CollisionShape::hull) {
    mesh.positions = collider.points;
    mesh.indices = collider.triangles;
    return mesh;
  }
  constexpr std::uint32_t kSides = 12;
  const Vec3 axis = normalized(collider.to - collider.from);
  const Vec3 u = normalized(cross(axis, std::abs(axis.x) < 0.9F ? Vec3{1, 0, 0} : Vec3{0, 0, 1}));
  const Vec3 v = cross(axis, u);
  const auto on_circle = [&](const Vec3& first, const Vec3& second, double degrees) {
    return first * static_cast<float>(portable::cos_degrees(degrees)) +
           second * static_cast<float>(portable::sin_degrees(degrees));
  };
  const auto add_ring = [&](const Vec3& centre, double latitude) {
    for (std::uint32_t side = 0; side < kSides; ++side) {
      const Vec3 outward = on_circle(u, v, 360.0 * side / kSides);
      mesh.positions.push_back(centre + on_circle(outward, axis, latitude) * collider.radius);
    }
  };
  const bool capsule = collider.shape == CollisionShape::capsule;
  for (int latitude = capsule ? -60 : 0; latitude <= 0; latitude += 30) {
    add_ring(collider.from, latitude);
  }
  for (int latitude = collider.from == collider.to ? 30 : 0; latitude <= (capsule ? 60 : 0);
       latitude += 30) {
    add_ring(collider.to, latitude);
  }
  const auto bottom = static_cast<std::uint32_t>(mesh.positions.size());
  const Vec3 cap = axis * (capsule ? collider.radius : 0);
  mesh.positions.insert(mesh.positions.end(), {collider.from - cap, collider.to + cap});
  for (std::uint32_t at = 0; at < bottom; ++at) {
    const std::uint32_t next = at - at % kSides + (at + 1) % kSides;
    if (at < kSides) {
      mesh.indices.insert(mesh.indices.end(), {bottom, next, at});
    }
    if (at + kSides < bottom) {
      mesh.indices.insert(mesh.indices.end(),
                          {at, next, next + kSides, at, next + kSides, at + kSides});
    } else {
      mesh.indices.insert(mesh.indices.end(), {at, next, bottom + 1});
    }
  }
  return mesh;
}

}  // namespace strew::collide
