// Fields that never change, drawn a row at a time over the whole terrain.

#include "bake/trails/permanent.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <tuple>

#include "bake/trails/track.hpp"
#include "base/names.hpp"
#include "base/parallel.hpp"

namespace strew::bake {
namespace {

constexpr int kMostChosenTexels = 4097;

int samples_across(double metres, double spacing) {
  return std::max(1, static_cast<int>(std::lround(metres / spacing))) + 1;
}

// Samples over a terrain, at least 2 by 2, with the first and last on its edges.
struct TerrainGrid {
  TerrainGrid(const Region& terrain, double wanted_spacing)
      : extent(terrain),
        columns(samples_across(terrain.x1 - terrain.x0, wanted_spacing)),
        rows(samples_across(terrain.z1 - terrain.z0, wanted_spacing)),
        spacing{(terrain.x1 - terrain.x0) / (columns - 1), (terrain.z1 - terrain.z0) / (rows - 1)} {
  }

  [[nodiscard]] double x(int column) const { return extent.x0 + column * spacing.x; }
  [[nodiscard]] double z(int row) const { return extent.z0 + row * spacing.z; }

  Region extent;
  int columns = 0, rows = 0;
  MapPoint spacing;
};

PrevailingWind checked(PrevailingWind wind) {
  check_within("strength", wind.strength, 0, 1);
  check_within("steer", wind.steer, 0, 100);
  check_within("smoothing", wind.smoothing, 0, 1e6);
  const double speed = length(wind.direction);
  if (!(speed > 0) || std::isinf(speed)) {
    throw Error(ErrorKind::usage, "wind", "it blows nowhere",
                "give a direction, such as 1,0 for toward +X");
  }
  wind.direction = {wind.direction.x / speed, wind.direction.z / speed};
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

class SteeredWind {
 public:
  // Slopes are measured no more finely than `field` can show.
  SteeredWind(const Scene& scene, const PrevailingWind& wind, const TerrainGrid& field)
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

  [[nodiscard]] MapPoint gradient_at(MapPoint point) const {
    const double across = (point.x - grid_.extent.x0) / grid_.spacing.x;
    const double down = (point.z - grid_.extent.z0) / grid_.spacing.z;
    const int column = std::clamp(static_cast<int>(across), 0, grid_.columns - 2);
    const int row = std::clamp(static_cast<int>(down), 0, grid_.rows - 2);
    const auto mixed = [](MapPoint a, MapPoint b, double share) { return a + (b - a) * share; };
    const MapPoint* upper = &gradients_[static_cast<std::size_t>(row) * grid_.columns + column];
    const MapPoint* lower = upper + grid_.columns;
    return mixed(mixed(upper[0], upper[1], across - column),
                 mixed(lower[0], lower[1], across - column), down - row);
  }

  // A slope takes away a share of the wind's part along its fall line, which turns the wind toward
  // the contours: half on a slope of 1 in 2, at a `steer` of 1.
  [[nodiscard]] BrushTexel at(MapPoint point) const {
    const MapPoint gradient = gradient_at(point);
    const MapPoint way = wind_.direction;
    const double climb = dot(way, gradient);
    const double grip = 4 * wind_.steer;
    const double taken = grip * climb / (1 + grip * dot(gradient, gradient));
    const MapPoint steered = way - gradient * taken;
    const double exposure = wind_.steer * climb;
    const double speed = std::min(wind_.strength * (1 + exposure / (1 + std::abs(exposure))), 1.0);
    const double scale = speed / std::max(length(steered), 1e-12);
    return {static_cast<float>(steered.x * scale), static_cast<float>(steered.z * scale), 1};
  }

 private:
  PrevailingWind wind_;  // With a direction of length 1.
  TerrainGrid grid_;
  std::vector<MapPoint> gradients_;
};

// An instance's clearing.
struct Disc {
  double z = 0, x = 0, footprint = 0, reach = 0;
};

void check_features(const Scene& scene, const PermanentField& wanted) {
  for (const Clearing& clearing : wanted.clearings) {
    check_within("reach", clearing.reach, 0.001, 1e4);
    index_of_layer(scene.info().layers, clearing.layer, "away_from");
  }
  for (const PressedPath& path : wanted.paths) {
    check_within("width", path.width, 0.001, 1e4);
    check_within("spread", path.spread, -90, 90);
    for (const MapPoint& point : path.points) {
      check_within("path", point.x, -kFarthest, kFarthest);
      check_within("path", point.z, -kFarthest, kFarthest);
    }
    if (std::adjacent_find(path.points.begin(), path.points.end(), std::not_equal_to<>()) ==
        path.points.end()) {
      throw Error(ErrorKind::usage, "path", "it goes nowhere", "give two or more different points");
    }
  }
}

TerrainGrid choose_grid(const Scene& scene, const PermanentField& wanted, Warnings& warnings) {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const Clearing& clearing : wanted.clearings) {
    narrowest = std::min(narrowest, 2 * clearing.reach);
  }
  for (const PressedPath& path : wanted.paths) {
    narrowest = std::min(narrowest, path.width);
  }
  const Region extent = extent_of(scene.recipe());
  const double longer_side = std::max(extent.x1 - extent.x0, extent.z1 - extent.z0);
  const Terrain& terrain = scene.recipe().terrain;
  const MapPoint quad = terrain.heights ? frame_of(terrain).spacing : MapPoint{1, 1};
  double spacing =
      std::max(std::min({narrowest / 6, quad.x, quad.z}), longer_side / (kMostChosenTexels - 1));
  if (wanted.resolution) {
    check_within("resolution", *wanted.resolution, 2, kMostTexels);
    spacing = longer_side / (*wanted.resolution - 1);
  }
  if (narrowest < 2 * spacing) {
    warnings.push_back(
        {"resolution",
         fmt::format("texels {:.3g} m apart cannot show a feature {:g} m wide", spacing, narrowest),
         "raise the resolution, or widen the feature"});
  }
  return {extent, spacing};
}

// Sorted, so that the sums over them do not depend on how the instances were batched.
std::vector<Disc> gather_discs(const Scene& scene, const std::vector<Clearing>& clearings,
                               const Control& control, Warnings& warnings) {
  std::vector<Disc> discs;
  for (const Clearing& clearing : clearings) {
    const std::vector<LayerInfo>& layers = scene.info().layers;
    const LayerInfo& layer = layers[index_of_layer(layers, clearing.layer, "away_from")];
    const auto add = [&](const Instances& batch) {
      for (const Cluster& cluster : batch.clusters) {
        for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
          const Point position = world_position(batch, cluster, i);
          const double scale = std::max(batch.scales[i].x, batch.scales[i].z);
          discs.push_back({position.z, position.x, layer.assets[cluster.asset].footprint * scale,
                           clearing.reach});
        }
      }
    };
    const Report report = scatter(scene, add, {.layers = {clearing.layer}, .control = control});
    warnings.insert(warnings.end(), report.warnings.begin(), report.warnings.end());
  }
  std::sort(discs.begin(), discs.end(), [](const Disc& a, const Disc& b) {
    return std::tie(a.z, a.x, a.footprint, a.reach) < std::tie(b.z, b.x, b.footprint, b.reach);
  });
  return discs;
}

// Draws the features that cross one row of the field, each kind over the last.
class RowPainter {
 public:
  RowPainter(const TerrainGrid& grid, const Falloff& falloff, int row, Image& line)
      : grid_(grid), falloff_(falloff), z_(grid.z(row)), values_(line.values.data()) {}

  void paint(const SteeredWind& wind) {
    for (int column = 0; column < grid_.columns; ++column) {
      lay(column, wind.at({grid_.x(column), z_}));
    }
  }

  // Where clearings meet, their directions are averaged by opacity.
  void paint(const std::vector<Disc>& discs, double largest_radius) {
    std::vector<BrushTexel> sums(grid_.columns);
    std::vector<float> most_opaque(grid_.columns);
    auto disc = std::partition_point(discs.begin(), discs.end(),
                                     [&](const Disc& one) { return one.z < z_ - largest_radius; });
    for (; disc != discs.end() && disc->z <= z_ + largest_radius; ++disc) {
      const double radius = disc->footprint + disc->reach;
      for (int i = first_from(disc->x - radius), end = first_from(disc->x + radius); i < end; ++i) {
        const MapPoint away{grid_.x(i) - disc->x, z_ - disc->z};
        const double distance = length(away);
        const float opacity = falloff_(static_cast<float>((radius - distance) / disc->reach));
        const double scale = opacity / std::max(distance, 1e-9);
        sums[i].x += static_cast<float>(away.x * scale);
        sums[i].z += static_cast<float>(away.z * scale);
        sums[i].opacity += opacity;
        most_opaque[i] = std::max(most_opaque[i], opacity);
      }
    }
    for (int i = 0; i < grid_.columns; ++i) {
      if (sums[i].opacity > 0) {
        lay(i, {sums[i].x / sums[i].opacity, sums[i].z / sums[i].opacity, most_opaque[i]});
      }
    }
  }

  // Each texel follows the nearest stretch of the path. Returns whether any did.
  bool paint(const PressedPath& path) {
    std::vector<BrushTexel> nearest;
    for (std::size_t i = 1; i < path.points.size(); ++i) {
      press(path, path.points[i - 1], path.points[i], nearest);
    }
    bool painted = false;
    for (std::size_t i = 0; i < nearest.size(); ++i) {
      if (nearest[i].opacity > 0) {
        lay(static_cast<int>(i), {nearest[i].x, nearest[i].z, falloff_(nearest[i].opacity)});
        painted = true;
      }
    }
    return painted;
  }

 private:
  [[nodiscard]] int first_from(double x) const {
    return static_cast<int>(
        std::clamp(std::ceil((x - grid_.extent.x0) / grid_.spacing.x), 0.0, 1.0 * grid_.columns));
  }

  // Until `paint` lays it, each texel's opacity holds its depth within the path.
  void press(const PressedPath& path, MapPoint from, MapPoint to,
             std::vector<BrushTexel>& nearest) const {
    const double radius = 0.5 * path.width;
    if (from == to || z_ < std::min(from.z, to.z) - radius ||
        z_ > std::max(from.z, to.z) + radius) {
      return;
    }
    nearest.resize(grid_.columns);
    const MapPoint way = to - from;
    const double span = length(way);
    const MapPoint forward{way.x / span, way.z / span};
    const int end = first_from(std::max(from.x, to.x) + radius);
    for (int i = first_from(std::min(from.x, to.x) - radius); i < end; ++i) {
      const MapPoint offset{grid_.x(i) - from.x, z_ - from.z};
      const double along = dot(offset, forward);
      const double left = offset.x * forward.z - offset.z * forward.x;
      const double past = along - std::clamp(along, 0.0, span);
      const auto depth = static_cast<float>(1 - std::sqrt(past * past + left * left) / radius);
      if (depth > nearest[i].opacity) {
        const MapPoint direction = turned(forward, facing_of(path.spread * left / radius));
        nearest[i] = {static_cast<float>(direction.x), static_cast<float>(direction.z), depth};
      }
    }
  }

  void lay(int column, const BrushTexel& over) {
    float* under = values_ + 4 * column;
    under[0] += over.opacity * (encode_component(over.x) - under[0]);
    under[1] += over.opacity * (encode_component(over.z) - under[1]);
  }

  const TerrainGrid& grid_;
  const Falloff& falloff_;
  double z_;
  float* values_;
};

}  // namespace

void draw_direction(const Scene& scene, const PermanentField& wanted, Warnings& warnings,
                    const Control& control, const std::function<void(const DirectionRows&)>& use) {
  check_features(scene, wanted);
  const Falloff falloff(wanted.hardness);
  const TerrainGrid grid = choose_grid(scene, wanted, warnings);
  std::optional<SteeredWind> wind;
  if (wanted.wind) {
    wind.emplace(scene, *wanted.wind, grid);
  }
  const std::vector<Disc> discs = gather_discs(scene, wanted.clearings, control, warnings);
  double largest_radius = 0;
  for (const Disc& disc : discs) {
    largest_radius = std::max(largest_radius, disc.footprint + disc.reach);
  }

  const Region& extent = grid.extent;
  const MapPoint rim{0.5 * grid.spacing.x, 0.5 * grid.spacing.z};
  std::vector<bool> painted(wanted.paths.size());
  int drawn = 0;
  const auto draw = [&](int row) {
    report_progress(control, 1.0 * drawn++ / grid.rows);
    Image line = rest_image(grid.columns, 1);
    RowPainter painter(grid, falloff, row, line);
    if (wind) {
      painter.paint(*wind);
    }
    painter.paint(discs, largest_radius);
    for (std::size_t i = 0; i < wanted.paths.size(); ++i) {
      painted[i] = painter.paint(wanted.paths[i]) || painted[i];
    }
    return line;
  };
  use({grid.columns,
       grid.rows,
       {extent.x0 - rim.x, extent.z0 - rim.z, extent.x1 + rim.x, extent.z1 + rim.z},
       draw});
  for (std::size_t i = 0; i < painted.size(); ++i) {
    if (!painted[i]) {
      warnings.push_back({fmt::format("path {}", i + 1), "it covers no texel of the field",
                          fmt::format("keep it on the terrain, from {:g},{:g} to {:g},{:g}",
                                      extent.x0, extent.z0, extent.x1, extent.z1)});
    }
  }
}

DirectionField bake_direction(const Scene& scene, const PermanentField& wanted, Warnings& warnings,
                              const Control& control) {
  DirectionField field;
  draw_direction(scene, wanted, warnings, control, [&](const DirectionRows& rows) {
    field = {rest_image(rows.columns, rows.rows), rows.window};
    auto to = field.image.values.begin();
    for (int row = 0; row < rows.rows; ++row) {
      to = std::ranges::copy(rows.draw(row).values, to).out;
    }
  });
  return field;
}

}  // namespace strew::bake
