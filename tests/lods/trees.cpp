#include "lods/trees.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "math/vector.hpp"

namespace strew::test {

Model leafy_tree(unsigned seed, int leaves) {
  constexpr std::uint32_t kSides = 12;
  Primitive trunk{.material = 0};
  for (std::uint32_t ring = 0; ring <= 16; ++ring) {
    for (std::uint32_t side = 0; side < kSides; ++side) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(side) / kSides;
      const float height = static_cast<float>(ring) / 16;
      const Vec3 out{std::cos(angle), 0, std::sin(angle)};
      trunk.positions.push_back(out * (0.4F - 0.3F * height) +
                                Vec3{height * height, 9 * height, 0});
      trunk.normals.push_back(out);
      const std::uint32_t a = ring * kSides + side;
      const std::uint32_t b = ring * kSides + (side + 1) % kSides;
      if (ring < 16) {
        trunk.indices.insert(trunk.indices.end(), {a, a + kSides, b, b, a + kSides, b + kSides});
      }
    }
  }
  std::mt19937 random(seed);
  const auto in_ball = [&] {
    const auto draw = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
    Vec3 point{1, 1, 1};
    while (length(point) > 1) {
      point = {draw(), draw(), draw()};
    }
    return point;
  };
  Primitive crown{.material = 1, .attributes = {{"TEXCOORD_0", 2}}};
  for (std::uint32_t first = 0; first < 4U * leaves; first += 4) {
    const Vec3 middle = in_ball() * 3 + Vec3{0.5F, 7, 0};
    const Vec3 normal = normalized(in_ball());
    const Vec3 u = normalized(cross(normal, in_ball())) * 0.15F;
    const Vec3 v = cross(normal, u);
    crown.positions.insert(crown.positions.end(),
                           {middle - u - v, middle + u - v, middle + u + v, middle - u + v});
    crown.normals.insert(crown.normals.end(), 4, normal);
    crown.attributes[0].values.insert(crown.attributes[0].values.end(), {0, 0, 1, 0, 1, 1, 0, 1});
    crown.indices.insert(crown.indices.end(),
                         {first, first + 1, first + 2, first, first + 2, first + 3});
  }
  return {{trunk, crown},
          {{.name = "bark", .base_color = {0.2F, 0.1F, 0.05F, 1}},
           {.name = "leaves", .base_color = {0.1F, 0.4F, 0.05F, 1}, .double_sided = true}}};
}

double shadow_area(const Model& model, double azimuth, double elevation) {
  constexpr int kGrid = 256;
  const double a = azimuth * std::numbers::pi / 180;
  const double e = elevation * std::numbers::pi / 180;
  const Point right{std::cos(a), 0, -std::sin(a)};
  const Point up{-std::sin(e) * std::sin(a), std::cos(e), -std::sin(e) * std::cos(a)};
  const Bounds box = bounds_of(model);
  const Point centre = to_point(box.min + box.max) * 0.5;
  const double cell = length(to_point(box.max - box.min)) / (kGrid - 2);
  std::vector<bool> covered(std::size_t{kGrid} * kGrid);
  for (const Primitive& primitive : model.primitives) {
    for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
      std::array<double, 3> x{};
      std::array<double, 3> y{};
      for (std::size_t k = 0; k < 3; ++k) {
        const Point at = to_point(primitive.positions[primitive.indices[i + k]]) - centre;
        x[k] = dot(at, right) / cell + kGrid / 2.0;
        y[k] = dot(at, up) / cell + kGrid / 2.0;
      }
      for (int row = static_cast<int>(std::ranges::min(y)); row <= std::ranges::max(y); ++row) {
        for (int column = static_cast<int>(std::ranges::min(x)); column <= std::ranges::max(x);
             ++column) {
          const auto left_of = [&](int p, int q) {
            return (x[q] - x[p]) * (row - y[p]) > (y[q] - y[p]) * (column - x[p]);
          };
          if (left_of(0, 1) == left_of(1, 2) && left_of(1, 2) == left_of(2, 0)) {
            covered[row * kGrid + column] = true;
          }
        }
      }
    }
  }
  return static_cast<double>(std::count(covered.begin(), covered.end(), true)) * cell * cell;
}

std::size_t triangles_in(const Model& model) {
  std::size_t count = 0;
  for (const Primitive& primitive : model.primitives) {
    count += primitive.indices.size() / 3;
  }
  return count;
}

}  // namespace strew::test
