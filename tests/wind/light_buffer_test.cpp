#include "bake/plant/light_buffer.hpp"

#include <gtest/gtest.h>

#include "impostor/shapes.hpp"

namespace strew::test {
namespace {

// Moller and Trumbore's test, in doubles.
bool ray_meets(const topology::Corners& corners, Point from, Point toward) {
  const Point ab = to_point(corners[1]) - to_point(corners[0]);
  const Point ac = to_point(corners[2]) - to_point(corners[0]);
  const Point start = from - to_point(corners[0]);
  const double scale = 1 / dot(ab, cross(toward, ac));
  const double s = dot(start, cross(toward, ac)) * scale;
  const double t = dot(toward, cross(start, ab)) * scale;
  return s >= 0 && t >= 0 && s + t <= 1 && dot(ac, cross(start, ab)) * scale > 0;
}

TEST(LightBuffer, AgreesWithARayToEveryFace) {
  Dice dice(3);
  for (const float size : {0.1F, 0.4F, 3.0F}) {
    const topology::WeldedMesh surface = topology::weld_model(leaf_cloud(300, size));
    std::vector<bool> cards(surface.faces.size(), true);
    std::fill_n(cards.begin(), 100, false);
    bake::plant::LightBuffer buffer(surface, cards);
    for (int round = 0; round < 4; ++round) {
      const Vec3 toward =
          normalized(to_vec3({dice.between(-1, 1), dice.between(-1, 1), dice.between(-1, 1)}));
      std::vector<float> lights(surface.points.size(), 1);
      buffer.shade(toward, lights);
      for (topology::Index point = 0; point < lights.size(); ++point) {
        float light = 1;
        for (std::size_t i = 0; i < cards.size(); ++i) {
          if (std::ranges::count(surface.faces[i], point) == 0 &&
              ray_meets(topology::corners_of(surface.points, surface.faces[i]),
                        to_point(surface.points[point]), to_point(toward))) {
            light *= cards[i] ? 0.5F : 0;
          }
        }
        ASSERT_EQ(lights[point], light < 1.0F / 16 ? 0 : light) << size << " " << point;
      }
    }
  }
}

}  // namespace
}  // namespace strew::test
