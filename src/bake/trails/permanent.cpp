// Fields that never change, drawn a row at a time over the whole terrain.

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "bake/brush/checks.hpp"
#include "bake/trails/terrain_grid.hpp"
#include "recipe/layer_names.hpp"

namespace strew::bake {
namespace {

constexpr int kMostChosenTexels = 4097;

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
    const LayerInfo& layer =
        *std::find_if(scene.info().layers.begin(), scene.info().layers.end(),
                      [&](const LayerInfo& one) { return one.name == clearing.layer; });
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
  RowPainter(const TerrainGrid& grid, const Falloff& falloff, int row, Image& image)
      : grid_(grid),
        falloff_(falloff),
        z_(grid.z(row)),
        values_(&image.values[std::size_t{4} * row * grid.columns]) {}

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
        const double distance = std::sqrt(away.x * away.x + away.z * away.z);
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

  // For now, each texel's opacity is its depth within the path.
  void press(const PressedPath& path, MapPoint from, MapPoint to,
             std::vector<BrushTexel>& nearest) const {
    const double radius = 0.5 * path.width;
    if (from == to || z_ < std::min(from.z, to.z) - radius ||
        z_ > std::max(from.z, to.z) + radius) {
      return;
    }
    nearest.resize(grid_.columns);
    const MapPoint way{to.x - from.x, to.z - from.z};
    const double length = std::sqrt(way.x * way.x + way.z * way.z);
    const MapPoint forward{way.x / length, way.z / length};
    const int end = first_from(std::max(from.x, to.x) + radius);
    for (int i = first_from(std::min(from.x, to.x) - radius); i < end; ++i) {
      const MapPoint offset{grid_.x(i) - from.x, z_ - from.z};
      const double along = offset.x * forward.x + offset.z * forward.z;
      const double left = offset.x * forward.z - offset.z * forward.x;
      const double past = along - std::clamp(along, 0.0, length);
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

DirectionField bake_direction(const Scene& scene, const PermanentField& wanted, Warnings& warnings,
                              const Control& control) {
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
  DirectionField field{
      rest_image(grid.columns, grid.rows),
      {extent.x0 - rim.x, extent.z0 - rim.z, extent.x1 + rim.x, extent.z1 + rim.z}};
  std::vector<bool> painted(wanted.paths.size());
  for (int row = 0; row < grid.rows; ++row) {
    if (control.progress && !control.progress(1.0 * row / grid.rows)) {
      throw Error(ErrorKind::cancelled, "", "cancelled", "");
    }
    RowPainter painter(grid, falloff, row, field.image);
    if (wind) {
      painter.paint(*wind);
    }
    painter.paint(discs, largest_radius);
    for (std::size_t i = 0; i < wanted.paths.size(); ++i) {
      painted[i] = painter.paint(wanted.paths[i]) || painted[i];
    }
  }
  for (std::size_t i = 0; i < painted.size(); ++i) {
    if (!painted[i]) {
      warnings.push_back({fmt::format("path {}", i + 1), "it covers no texel of the field",
                          fmt::format("keep it on the terrain, from {:g},{:g} to {:g},{:g}",
                                      extent.x0, extent.z0, extent.x1, extent.z1)});
    }
  }
  return field;
}

}  // namespace strew::bake
