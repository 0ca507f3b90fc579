// Ambient occlusion of a plant by itself.

#include <numeric>

#include "bake/plant/pieces.hpp"
#include "math/portable_math.hpp"

namespace strew::bake::plant {
namespace {

constexpr int kRays = 64;

// Evenly over the sphere, on a golden spiral.
std::array<Vec3, kRays> ray_directions() {
  std::array<Vec3, kRays> directions;
  for (int i = 0; i < kRays; ++i) {
    const double y = 1 - (2 * i + 1.0) / kRays;
    const double radius = std::sqrt(1 - y * y);
    const double angle = 137.50776405 * i;
    directions[i] = {static_cast<float>(radius * portable::cos_degrees(angle)),
                     static_cast<float>(y),
                     static_cast<float>(radius * portable::sin_degrees(angle))};
  }
  return directions;
}

// Welding forgets which way faces point, so this goes back to the model.
std::vector<Vec3> point_normals(const Model& model, const Surface& surface) {
  std::vector<Vec3> normals(surface.points.size());
  for (std::size_t p = 0; p < model.primitives.size(); ++p) {
    const Primitive& primitive = model.primitives[p];
    for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
      const auto corner = [&](std::size_t k) {
        return primitive.positions[primitive.indices[i + k]];
      };
      const Vec3 normal = cross(corner(1) - corner(0), corner(2) - corner(0));
      for (std::size_t k = 0; k < 3; ++k) {
        if (const Index point = surface.point_of[p][primitive.indices[i + k]]; point != kNone) {
          normals[point] = normals[point] + normal;
        }
      }
    }
  }
  return normals;
}

}  // namespace

void bake_occlusion(const Model& model, const Anatomy& anatomy, Plant& plant) {
  const Surface& surface = anatomy.surface;
  std::vector<Index> all(surface.faces.size());
  std::iota(all.begin(), all.end(), 0);
  const TriangleTree tree(surface.points, surface.faces, all);
  const std::array<Vec3, kRays> directions = ray_directions();
  const std::vector<Vec3> normals = point_normals(model, surface);
  const auto is_card = [&](Index face) {
    const auto material =
        static_cast<std::size_t>(model.primitives[surface.primitive_of[face]].material);
    return material < model.materials.size() &&
           model.materials[material].alpha_mode != AlphaMode::opaque;
  };
  std::vector<float> open(surface.points.size());
  for_each_index(open.size(), [&](Index point) {
    // A sheet is lit from both sides, and a solid from outside alone.
    const Index piece = surface.piece_of[point];
    const bool sheet = piece == kNone ||
                       (anatomy.wood[point] == 0 && !anatomy.pieces[piece].mass) ||
                       length(normals[point]) <= 0.1F * surface.point_area[point];
    float seen = 0;
    float total = 0;
    for (const Vec3 direction : directions) {
      const float weight = sheet ? 1 : dot(unit(normals[point]), direction);
      if (weight <= 0) {
        continue;
      }
      float light = 1;
      tree.each_crossed(surface.points[point], direction, [&](Index face) {
        const Face& corners = surface.faces[face];
        if (std::find(corners.begin(), corners.end(), point) == corners.end()) {
          light = is_card(face) && light > 0.1F ? light / 2 : 0;  // A card is half holes.
        }
        return light > 0;
      });
      seen += light * weight;
      total += weight;
    }
    open[point] = share(seen, total);
  });
  for (std::size_t p = 0; p < plant.vertices.size(); ++p) {
    for (std::size_t i = 0; i < plant.vertices[p].size(); ++i) {
      if (const Index point = surface.point_of[p][i]; point != kNone) {
        plant.vertices[p][i].occlusion = open[point];
      }
    }
  }
}

}  // namespace strew::bake::plant
