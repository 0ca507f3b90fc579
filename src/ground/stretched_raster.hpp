// An image stretched over the terrain and read bilinearly.
#pragma once

#include <optional>

#include "ground/sample_grid.hpp"

namespace strew {

class StretchedRaster {
 public:
  /// The first and last samples lie on the edges of `extent`. Holes read as `hole_value`.
  StretchedRaster(const SharedRaster& raster, const Region& extent, float hole_value = 0);

  /// Values as shares of full scale. The points lie in their box; `out` is a Buffer's data.
  void sample(const Points& points, float* out, Scratch& scratch) const;

  /// The least and the most that `sample` can give in `box`, to within rounding. Nothing if that
  /// would mean reading more than `budget` samples.
  [[nodiscard]] std::optional<Range> range_in(const Box& box, double budget,
                                              Scratch& scratch) const;

 private:
  SampleGrid grid_;
  float stored_hole_;
};

}  // namespace strew
