#include "surface/meshes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "math/portable_math.hpp"

namespace strew::test {
namespace {

Point minus(const Point& a, const Point& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
double inner(const Point& a, const Point& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Point outer(const Point& a, const Point& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Point unit(const Point& a) {
  const double size = std::sqrt(inner(a, a));
  return {a.x / size, a.y / size, a.z / size};
}

Surface sheet(int columns, int rows, const std::function<Vec3(int, int)>& vertex) {
  Primitive faces;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      faces.positions.push_back(vertex(column, row));
      const auto first = static_cast<std::uint32_t>(row * columns + column);
      const std::uint32_t below = first + columns;
      if (row + 1 < rows && column + 1 < columns) {
        faces.indices.insert(faces.indices.end(),
                             {first, below + 1, first + 1, first, below, below + 1});
      }
    }
  }
  return surface_of({{faces}});
}

Point placed(const Surface& surface, const Vec3& local) {
  const auto sine = [](double degrees) { return std::sin(degrees * std::numbers::pi / 180); };
  const auto cosine = [](double degrees) { return std::cos(degrees * std::numbers::pi / 180); };
  const auto [x, y, z] = surface.rotation;
  Point p{local.x * surface.scale.x, local.y * surface.scale.y, local.z * surface.scale.z};
  p = {p.x * cosine(z) - p.y * sine(z), p.x * sine(z) + p.y * cosine(z), p.z};
  p = {p.x, p.y * cosine(x) - p.z * sine(x), p.y * sine(x) + p.z * cosine(x)};
  p = {p.x * cosine(y) + p.z * sine(y), p.y, p.z * cosine(y) - p.x * sine(y)};
  return {p.x + surface.position.x, p.y + surface.position.y, p.z + surface.position.z};
}

}  // namespace

Surface surface_of(Model model) {
  return {.model = std::make_shared<const Model>(std::move(model))};
}

Surface block(const Vec3& low, const Vec3& high) {
  Primitive faces;
  for (unsigned i = 0; i < 8; ++i) {
    faces.positions.push_back({(i & 1U) != 0 ? high.x : low.x, (i & 2U) != 0 ? high.y : low.y,
                               (i & 4U) != 0 ? high.z : low.z});
  }
  faces.indices = {2, 6, 7, 2, 7, 3, 0, 1, 5, 0, 5, 4, 0, 2, 3, 0, 3, 1,
                   4, 5, 7, 4, 7, 6, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
  return surface_of({{faces}});
}

Surface ball(float radius, const Point& centre) {
  Surface surface = sheet(17, 9, [&](int column, int row) {
    const double out = radius * portable::sin_degrees(22.5 * row);
    return Vec3{static_cast<float>(out * portable::sin_degrees(22.5 * column)),
                static_cast<float>(radius * portable::cos_degrees(22.5 * row)),
                static_cast<float>(out * portable::cos_degrees(22.5 * column))};
  });
  surface.position = centre;
  return surface;
}

Surface mesh_of(const Terrain& terrain) {
  const TerrainFrame frame = frame_of(terrain);
  Surface surface =
      sheet(terrain.heights->columns(), terrain.heights->rows(), [&](int column, int row) {
        float stored = 0;
        terrain.heights->read({column, row, 1, 1}, &stored);
        return Vec3{static_cast<float>(column * frame.spacing.x),
                    static_cast<float>(stored * frame.height_scale),
                    static_cast<float>(row * frame.spacing.z)};
      });
  surface.position = frame.origin;
  return surface;
}

Recipe random_site(std::uint64_t seed) {
  Dice dice(seed);
  const Point at = seed % 3 == 0 ? Point{5e6, 900, -3e6} : Point{-17, 0, -9};
  const Terrain land = hills(seed, 17, 17, {2.5, 2.5}, at);
  const auto over = [&](double x, double up, double z) {
    return Point{at.x + x, std::floor(ground_height(land, at.x + x, at.z + z) + 0.123) + up,
                 at.z + z};
  };
  Recipe recipe{.seed = seed};
  recipe.surfaces["land"] = mesh_of(land);
  Surface& house = recipe.surfaces["house"] = block({-4, -1, -3}, {4, 4, 3});
  house.position = over(12, 0, 12);
  house.rotation = {dice.between(-15, 15), dice.between(0, 360), dice.between(-15, 15)};
  house.scale = {dice.chance(0.5) ? -1.0 : 1.0, dice.between(0.8, 1.5), 1};
  (recipe.surfaces["bridge"] = block({-15, 0, -2}, {15, 0.5, 2})).position = over(20, 3, 30);
  recipe.surfaces["ball"] = ball(3, over(30, 2.3, 12));
  recipe.masks["m"].weights = make_raster(std::vector<float>(std::size_t{21} * 21, 0.9F), 21, 21);
  recipe.layers = {{.name = "trees",
                    .assets = {spike("pine", 0.5F), spike("birch", 0.3F)},
                    .density = 0.08,
                    .spacing = dice.between(1, 2),
                    .mask = "m",
                    .style = {.scale = Scale{{0.7, 1.5}}, .tilt = 6, .align = dice.between(0, 1)}},
                   {.name = "grass",
                    .assets = {spike("blade", 0.1F, 0.5F)},
                    .density = 0.5,
                    .spacing = 0.6,
                    .avoid = {{"trees", 0.2}, {"moss", 0}}},
                   {.name = "moss",
                    .assets = {spike("cushion", 0.2F, 0.1F)},
                    .density = 1,
                    .spacing = dice.between(0.3, 0.6),
                    .mask = "m",
                    .avoid = {{"moss", 0.05}}}};
  recipe.layers[1].surfaces = {.on = {"land"}, .blocked_by = {{"house", 20}, {"bridge", 2}}};
  recipe.layers[2].surfaces = {.on = {"house", "ball"}, .cover = Cover::whole};
  return recipe;
}

std::vector<Corners> triangles_of(const Recipe& recipe, const std::vector<std::string>& names) {
  std::vector<Corners> all;
  for (const std::string& name : names) {
    const Surface& surface = recipe.surfaces.at(name);
    for (const Primitive& part : surface.model->primitives) {
      for (std::size_t i = 0; i < part.indices.size(); i += 3) {
        Corners& corners = all.emplace_back();
        for (std::size_t k = 0; k < 3; ++k) {
          corners[k] = placed(surface, part.positions[part.indices[i + k]]);
        }
        if (surface.scale.x * surface.scale.y * surface.scale.z < 0) {
          std::swap(corners[0], corners[1]);
        }
      }
    }
  }
  return all;
}

std::optional<double> top_of(const std::vector<Corners>& triangles, double x, double z) {
  std::optional<double> top;
  for (const auto& [a, b, c] : triangles) {
    const double whole = (b.z - c.z) * (a.x - c.x) + (c.x - b.x) * (a.z - c.z);
    const double u = ((b.z - c.z) * (x - c.x) + (c.x - b.x) * (z - c.z)) / whole;
    const double v = ((c.z - a.z) * (x - c.x) + (a.x - c.x) * (z - c.z)) / whole;
    if (u >= -1e-9 && v >= -1e-9 && u + v <= 1 + 1e-9) {
      top = std::max(top.value_or(-1e9), u * a.y + v * b.y + (1 - u - v) * c.y);
    }
  }
  return top;
}

bool stands_square_on(const std::vector<Corners>& triangles, const Item& item) {
  const Point up = unit(minus(place_point(item, {0, 1, 0}), item.position));
  return std::any_of(triangles.begin(), triangles.end(), [&](const Corners& t) {
    const Point normal = unit(outer(minus(t[1], t[0]), minus(t[2], t[0])));
    bool on = distance(normal, up) < 1e-3 &&
              std::abs(inner(normal, minus(item.position, t[0]))) < kPositionStep;
    for (std::size_t i = 0; i < 3 && on; ++i) {
      const Point inward = unit(outer(normal, minus(t[(i + 1) % 3], t[i])));
      on = inner(inward, minus(item.position, t[i])) > -kPositionStep;
    }
    return on;
  });
}

double distance(const Point& a, const Point& b) {
  return std::sqrt(inner(minus(a, b), minus(a, b)));
}

double least_distance_in_space(const Items& items) {
  std::vector<Point> points;
  points.reserve(items.size());
  for (const Item& item : items) {
    points.push_back(item.position);
  }
  std::sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.x < b.x; });
  double least = 1e9;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = i + 1; j < points.size() && points[j].x - points[i].x < least; ++j) {
      if (std::abs(points[j].y - points[i].y) < least) {
        least = std::min(least, distance(points[i], points[j]));
      }
    }
  }
  return least;
}

}  // namespace strew::test
