#include "strew/geometry.hpp"

namespace strew {

// Signs change by subtracting from 0, which never makes a negative zero.

std::vector<std::string> space_names() { return {"gltf", "unreal", "unity", "godot", "blender"}; }

double units_per_metre(Space space) { return space == Space::unreal ? 100 : 1; }

Point position_in(Space space, const Point& position) {
  const auto [x, y, z] = position;
  switch (space) {
    case Space::unreal:
      return {100 * x, 100 * z, 100 * y};
    case Space::unity:
      return {0 - x, y, z};
    case Space::blender:
      return {x, 0 - z, y};
    default:
      return position;
  }
}

Point position_from(Space space, const Point& position) {
  const auto [x, y, z] = position;
  switch (space) {
    case Space::unreal:
      return {x / 100, z / 100, y / 100};
    case Space::unity:
      return {0 - x, y, z};
    case Space::blender:
      return {x, z, 0 - y};
    default:
      return position;
  }
}

// Mirroring the axes also reverses the sense of a turn.
Quat rotation_in(Space space, const Quat& rotation) {
  const auto [x, y, z, w] = rotation;
  switch (space) {
    case Space::unreal:
      return {0 - x, 0 - z, 0 - y, w};
    case Space::unity:
      return {x, 0 - y, 0 - z, w};
    case Space::blender:
      return {x, 0 - z, y, w};
    default:
      return rotation;
  }
}

Quat rotation_from(Space space, const Quat& rotation) {
  const auto [x, y, z, w] = rotation;
  return space == Space::blender ? Quat{x, z, 0 - y, w} : rotation_in(space, rotation);
}

Vec3 scale_in(Space space, const Vec3& scale) {
  const bool z_is_up = space == Space::unreal || space == Space::blender;
  return z_is_up ? Vec3{scale.x, scale.z, scale.y} : scale;
}

Region region_in(Space space, const Region& region) {
  const auto [x0, z0, x1, z1] = region;
  switch (space) {
    case Space::unreal:
      return {100 * x0, 100 * z0, 100 * x1, 100 * z1};
    case Space::unity:
      return {0 - x1, z0, 0 - x0, z1};
    case Space::blender:
      return {x0, 0 - z1, x1, 0 - z0};
    default:
      return region;
  }
}

Region region_from(Space space, const Region& region) {
  const auto [x0, z0, x1, z1] = region;
  return space == Space::unreal ? Region{x0 / 100, z0 / 100, x1 / 100, z1 / 100}
                                : region_in(space, region);
}

}  // namespace strew
