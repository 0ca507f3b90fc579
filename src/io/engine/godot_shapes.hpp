// What things collide with, as Godot's shapes.
#pragma once

#include <string>

#include "io/engine/godot_binary.hpp"
#include "io/engine/parts.hpp"

namespace strew::godot {

struct Shape {
  std::string type;
  Properties properties;
  Rows pose{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};  ///< Its scale is uniform, as physics needs.
};

/// The triangles of the solid parts.
Shape triangle_shape(const engine::Parts& parts);

/// A convex piece, stretched by `scale`. A round one stays round, at the greater of its widths.
Shape collider_shape(const Collider& collider, const Vec3& scale);

/// The same triangles as are drawn, posed in the world.
Shape ground_shape(const engine::GroundMesh& ground);

}  // namespace strew::godot
