#include "bake/trails/terrain_grid.hpp"

#include <cmath>
#include <limits>

#include "bake/brush/checks.hpp"

namespace strew::bake {
namespace {

int samples_across(double metres, double spacing) {
  return std::max(1, static_cast<int>(std::lround(metres / spacing))) + 1;
}

PrevailingWind checked(PrevailingWind wind) {
  check_within("strength", wind.strength, 0, 1);
  check_within("steer", wind.steer, 0, 100);
  check_within("smoothing", wind.smoothing, 0, 1e6);
  const MapPoint way = wind.direction;
  const double length = std::sqrt(way.x * way.x + way.z * way.z);
  if (!(length > 0) || std::isinf(length)) {
    throw Error(ErrorKind::usage, "wind", "it blows nowhere",
                "give a direction, such as 1,0 for toward +X");
  }
  wind.direction = {way.x / length, way.z / length};
  return wind;
}

// NaN in a hole.
std::vector<double> heights_on(const Scene& scene, const TerrainGrid& grid) {
  std::vector<double> heights;
  heights.reserve(static_cast<std::size_t>(grid.columns) * grid.rows);
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      // The terrain's far edges are not part of it.
      const auto ground = scene.ground_at({std::min(grid.x(column), grid.extent.x1 - 1e-6),
                                           std::min(grid.z(row), grid.extent.z1 - 1e-6)});
      heights.push_back(ground ? ground->height : std::numeric_limits<double>::quiet_NaN());
    }
  }
  return heights;
}

// Across both neighbours of `*height` where there are two, else toward the one.
double slope_at(const double* height, std::ptrdiff_t stride, int index, int count, double spacing) {
  const bool before = index > 0 && !std::isnan(height[-stride]);
  const bool after = index + 1 < count && !std::isnan(height[stride]);
  const double rise = height[after ? stride : 0] - height[before ? -stride : 0];
  return std::isnan(rise) ? 0 : rise / (before && after ? 2 * spacing : spacing);
}

}  // namespace

TerrainGrid::TerrainGrid(const Region& terrain, double wanted_spacing)
    : extent(terrain),
      columns(samples_across(terrain.x1 - terrain.x0, wanted_spacing)),
      rows(samples_across(terrain.z1 - terrain.z0, wanted_spacing)),
      spacing{(terrain.x1 - terrain.x0) / (columns - 1), (terrain.z1 - terrain.z0) / (rows - 1)} {}

SteeredWind::SteeredWind(const Scene& scene, const PrevailingWind& wind, const TerrainGrid& field)
    : wind_(checked(wind)),
      grid_(field.extent, std::max({0.5 * wind.smoothing, field.spacing.x, field.spacing.z})) {
  const std::vector<double> heights = heights_on(scene, grid_);
  gradients_.reserve(heights.size());
  for (int row = 0; row < grid_.rows; ++row) {
    for (int column = 0; column < grid_.columns; ++column) {
      const double* height = &heights[gradients_.size()];
      gradients_.push_back({slope_at(height, 1, column, grid_.columns, grid_.spacing.x),
                            slope_at(height, grid_.columns, row, grid_.rows, grid_.spacing.z)});
    }
  }
}

MapPoint SteeredWind::gradient_at(MapPoint point) const {
  const double across = (point.x - grid_.extent.x0) / grid_.spacing.x;
  const double down = (point.z - grid_.extent.z0) / grid_.spacing.z;
  const int column = std::clamp(static_cast<int>(across), 0, grid_.columns - 2);
  const int row = std::clamp(static_cast<int>(down), 0, grid_.rows - 2);
  const auto mixed = [](MapPoint a, MapPoint b, double share) {
    return MapPoint{a.x + share * (b.x - a.x), a.z + share * (b.z - a.z)};
  };
  const MapPoint* upper = &gradients_[static_cast<std::size_t>(row) * grid_.columns + column];
  const MapPoint* lower = upper + grid_.columns;
  return mixed(mixed(upper[0], upper[1], across - column),
               mixed(lower[0], lower[1], across - column), down - row);
}

// A slope takes away a share of the wind's part along its fall line, which turns the wind toward
// the contours: half on a slope of 1 in 2, at a `steer` of 1.
BrushTexel SteeredWind::at(MapPoint point) const {
  const MapPoint gradient = gradient_at(point);
  const MapPoint way = wind_.direction;
  const double climb = way.x * gradient.x + way.z * gradient.z;
  const double grip = 4 * wind_.steer;
  const double taken =
      grip * climb / (1 + grip * (gradient.x * gradient.x + gradient.z * gradient.z));
  const MapPoint steered{way.x - taken * gradient.x, way.z - taken * gradient.z};
  const double exposure = wind_.steer * climb;
  const double speed = std::min(wind_.strength * (1 + exposure / (1 + std::abs(exposure))), 1.0);
  const double length = std::sqrt(steered.x * steered.x + steered.z * steered.z);
  const double scale = speed / std::max(length, 1e-12);
  return {static_cast<float>(steered.x * scale), static_cast<float>(steered.z * scale), 1};
}

}  // namespace strew::bake
