// A quick look at a terrain, from which a starting recipe takes its numbers.
#pragma once

#include <vector>

#include "strew/terrain.hpp"

namespace strew {

/// Quads spread evenly over a terrain, without its holes. Both lists are sorted, and never empty.
struct TerrainSurvey {
  MapPoint size;                  ///< Metres.
  std::vector<double> heights;    ///< World Y.
  std::vector<double> gradients;  ///< Rise over run.

  /// The value that `share` of the ground, from 0 to 1, lies at or below.
  [[nodiscard]] double height_at(double share) const;
  /// The same for the slope, in degrees.
  [[nodiscard]] double slope_at(double share) const;
  [[nodiscard]] double mean_gradient() const;
};

TerrainSurvey survey(const Terrain& terrain);

}  // namespace strew
