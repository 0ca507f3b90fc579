// Ambient occlusion of a plant by itself (Zhukov, Iones and Kronin 1998). All points share their
// rays' directions, so each direction is one parallel light.

#include <optional>

#include "bake/plant/anatomy.hpp"
#include "bake/plant/light_buffer.hpp"
#include "math/portable_math.hpp"

namespace strew::bake::plant {
namespace {

constexpr int kRays = 64;

// Evenly over the sphere, on a Fibonacci lattice (Gonzalez 2010).
std::array<Vec3, kRays> ray_directions() {
  std::array<Vec3, kRays> directions;
  for (int i = 0; i < kRays; ++i) {
    const double y = 1 - (2 * i + 1.0) / kRays;
    const double radius = std::sqrt(1 - y * y);
    const double angle = 137.50776405 * i;
    directions[i] =
        to_vec3({radius * portable::cos_degrees(angle), y, radius * portable::sin_degrees(angle)});
  }
  return directions;
}

// Welding forgets which way faces point, so this goes back to the model.
std::vector<Vec3> point_normals(const Model& model, const WeldedMesh& surface) {
  std::vector<Vec3> normals(surface.points.size());
  for_each_triangle(model, {}, [&](Index p, const Face& face) {
    const Vec3 normal = area_normal(corners_of(model.primitives[p].positions, face));
    for (const Index corner : face) {
      if (const Index point = surface.point_of[p][corner]; point != kNone) {
        normals[point] = normals[point] + normal;
      }
    }
  });
  return normals;
}

// By face.
std::vector<bool> card_faces(const Model& model, const WeldedMesh& surface) {
  std::vector<bool> cards;
  for (const Index primitive : surface.primitive_of) {
    const auto material = static_cast<std::size_t>(model.primitives[primitive].material);
    cards.push_back(material < model.materials.size() &&
                    model.materials[material].alpha_mode != AlphaMode::opaque);
  }
  return cards;
}

}  // namespace

std::vector<float> open_sky(const Model& model, const Anatomy& anatomy) {
  const WeldedMesh& surface = anatomy.surface;
  const std::size_t points = surface.points.size();
  const std::vector<Vec3> normals = point_normals(model, surface);
  struct Sky {
    std::optional<Vec3> facing;  // A sheet is lit from both sides, and a solid from outside alone.
    float seen = 0, total = 0;

    [[nodiscard]] float weight(Vec3 direction) const {
      return facing ? std::max(dot(*facing, direction), 0.0F) : 1;
    }
  };
  std::vector<Sky> skies(points);
  for (std::size_t point = 0; point < points; ++point) {
    const Index island = surface.island_of[point];
    const bool sheet = island == kNone ||
                       (anatomy.wood[point] == 0 && !anatomy.islands[island].blob) ||
                       length(normals[point]) <= 0.1F * surface.point_area[point];
    if (!sheet) {
      skies[point].facing = normalized(normals[point]);
    }
  }
  LightBuffer buffer(surface, card_faces(model, surface));
  std::vector<float> lights(points);
  for (const Vec3 direction : ray_directions()) {
    std::ranges::transform(skies, lights.begin(),
                           [&](const Sky& sky) { return sky.weight(direction) > 0 ? 1.0F : 0.0F; });
    buffer.shade(direction, lights);
    for (std::size_t point = 0; point < points; ++point) {
      const float weight = skies[point].weight(direction);
      skies[point].seen += lights[point] * weight;
      skies[point].total += weight;
    }
  }
  std::vector<float> open(points);
  std::ranges::transform(skies, open.begin(),
                         [](const Sky& sky) { return clamped_ratio(sky.seen, sky.total); });
  return open;
}

}  // namespace strew::bake::plant
