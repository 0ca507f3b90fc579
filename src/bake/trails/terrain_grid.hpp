// Samples stretched over a terrain, and the wind that its slopes steer.
#pragma once

#include <vector>

#include "bake/brush/sampler.hpp"
#include "strew/bake/trails.hpp"

namespace strew::bake {

/// The first and last samples lie on the extent's edges.
struct TerrainGrid {
  /// At least 2 by 2, with samples as near to `wanted_spacing` apart as fits.
  TerrainGrid(const Region& terrain, double wanted_spacing);

  [[nodiscard]] double x(int column) const { return extent.x0 + column * spacing.x; }
  [[nodiscard]] double z(int row) const { return extent.z0 + row * spacing.z; }

  Region extent;
  int columns = 0, rows = 0;
  MapPoint spacing;
};

class SteeredWind {
 public:
  /// Slopes are measured no more finely than `field` can show.
  SteeredWind(const Scene& scene, const PrevailingWind& wind, const TerrainGrid& field);

  [[nodiscard]] BrushTexel at(MapPoint point) const;

 private:
  [[nodiscard]] MapPoint gradient_at(MapPoint point) const;

  PrevailingWind wind_;  ///< With a direction of length 1.
  TerrainGrid grid_;
  std::vector<MapPoint> gradients_;
};

}  // namespace strew::bake
