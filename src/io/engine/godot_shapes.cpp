#include "io/engine/godot_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "base/lists.hpp"
#include "io/engine/godot_resources.hpp"
#include "math/vector.hpp"

namespace strew::godot {
namespace {

// Vertices that fill a lattice of squares, seen from above.
struct Lattice {
  Vec3 corner;
  float spacing = 0;
  int columns = 0, rows = 0;
  std::vector<std::array<int, 2>> places;  // Each vertex's column and row.
};

std::optional<Lattice> lattice_of(const Primitive& mesh) {
  constexpr float kSlack = 0.001F;  // Metres.
  std::set<float> xs;
  for (const Vec3& point : mesh.positions) {
    xs.insert(point.x);
  }
  if (xs.size() < 2 || mesh.positions.size() % xs.size() != 0) {
    return std::nullopt;
  }
  const Bounds box = bounds_of(Model{{{.positions = mesh.positions}}});
  Lattice lattice{box.min, (box.max.x - box.min.x) / static_cast<float>(xs.size() - 1),
                  static_cast<int>(xs.size()), static_cast<int>(mesh.positions.size() / xs.size())};
  for (const Vec3& point : mesh.positions) {
    const Vec3 offset = point - box.min;
    const float column = std::round(offset.x / lattice.spacing);
    const float row = std::round(offset.z / lattice.spacing);
    if (row >= static_cast<float>(lattice.rows) ||
        std::abs(offset.x - column * lattice.spacing) > kSlack ||
        std::abs(offset.z - row * lattice.spacing) > kSlack) {
      return std::nullopt;
    }
    lattice.places.push_back({static_cast<int>(column), static_cast<int>(row)});
  }
  return lattice;
}

// A height map is ready at once, where triangles need a tree. It has square quads, all cut from
// (1, 0) to (0, 1), so ground that is cut the other way takes one with a quarter turn.
std::optional<Shape> height_map_shape(const Primitive& mesh) {
  const std::optional<Lattice> lattice = lattice_of(mesh);
  if (!lattice ||
      std::ssize(mesh.indices) != std::int64_t{6} * (lattice->columns - 1) * (lattice->rows - 1)) {
    return std::nullopt;
  }
  std::set<int> diagonals;
  for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
    const auto& from = lattice->places[mesh.indices[i]];
    const auto& to = lattice->places[mesh.indices[i - i % 3 + (i + 1) % 3]];
    diagonals.insert((to[0] - from[0]) * (to[1] - from[1]));
  }
  const bool turned = diagonals.contains(1);
  if (turned && diagonals.contains(-1)) {
    return std::nullopt;
  }
  const int width = turned ? lattice->rows : lattice->columns;
  const int depth = turned ? lattice->columns : lattice->rows;
  const float s = lattice->spacing;
  std::vector<float> heights(mesh.positions.size());
  for (std::size_t i = 0; i < heights.size(); ++i) {
    const auto [column, row] = lattice->places[i];
    heights[turned ? (depth - 1 - column) * width + row : row * width + column] =
        mesh.positions[i].y / s;
  }
  const float x = lattice->corner.x + s * static_cast<float>(lattice->columns - 1) / 2;
  const float z = lattice->corner.z + s * static_cast<float>(lattice->rows - 1) / 2;
  return Shape{
      "HeightMapShape3D",
      {{"map_width", integer(width)}, {"map_depth", integer(depth)}, {"map_data", packed(heights)}},
      turned ? Rows{0, 0, -s, x, 0, s, 0, 0, s, 0, 0, z}
             : Rows{s, 0, 0, x, 0, s, 0, 0, 0, 0, s, z}};
}

// A surface may be stretched, and a shape's pose may not.
engine::Parts turned_and_scaled(const engine::GroundMesh& ground) {
  const auto axis = [&](std::size_t i) {
    return to_vec3({ground.matrix[4 * i], ground.matrix[4 * i + 1], ground.matrix[4 * i + 2]});
  };
  engine::Parts parts = ground.parts;
  for (engine::Part& part : parts) {
    for (Vec3& point : part.primitive.positions) {
      point = axis(0) * point.x + axis(1) * point.y + axis(2) * point.z;
    }
  }
  return parts;
}

}  // namespace

Shape triangle_shape(const engine::Parts& parts) {
  std::vector<Vec3> corners;
  for (const engine::Part& part : parts) {
    if (engine::is_solid(part, parts)) {
      for (const std::uint32_t index : clockwise_indices(part.primitive)) {
        corners.push_back(part.primitive.positions[index]);
      }
    }
  }
  return {"ConcavePolygonShape3D",
          {{"data", packed(corners)}, {"backface_collision", boolean(true)}}};
}

Shape collider_shape(const Collider& collider, const Vec3& scale) {
  const auto scaled = [&](const Vec3& p) {
    return Vec3{p.x * scale.x, p.y * scale.y, p.z * scale.z};
  };
  if (collider.shape == CollisionShape::hull) {
    return {"ConvexPolygonShape3D", {{"points", packed(list_from<Vec3>(collider.points, scaled))}}};
  }
  const Vec3 axis = scaled(collider.to - collider.from);
  const Vec3 middle = scaled(collider.from) + axis * 0.5F;
  const float radius = collider.radius * std::max(scale.x, scale.z);
  const Vec3 y = length(axis) > 0 ? normalized(axis) : kUp;
  const Vec3 x = normalized(cross(y, std::abs(y.z) < 0.9F ? Vec3{0, 0, 1} : Vec3{1, 0, 0}));
  const Vec3 z = cross(x, y);
  const bool is_capsule = collider.shape == CollisionShape::capsule;
  return {
      is_capsule ? "CapsuleShape3D" : "CylinderShape3D",
      {{"radius", real(radius)}, {"height", real(length(axis) + (is_capsule ? 2 * radius : 0))}},
      {x.x, y.x, z.x, middle.x, x.y, y.y, z.y, middle.y, x.z, y.z, z.z, middle.z}};
}

Shape ground_shape(const engine::GroundMesh& ground) {
  std::optional<Shape> map = ground.name == kTerrainSurface
                                 ? height_map_shape(ground.parts.front().primitive)
                                 : std::nullopt;
  Shape shape = map ? std::move(*map) : triangle_shape(turned_and_scaled(ground));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    shape.pose[4 * axis + 3] += static_cast<float>(ground.matrix[12 + axis]);
  }
  return shape;
}

}  // namespace strew::godot
