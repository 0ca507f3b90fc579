// How a region of the world lies on the pixels of a map.
#pragma once

#include <cstddef>

#include "strew/geometry.hpp"
#include "strew/terrain.hpp"

namespace strew::preview {

struct MapFrame {
  Region region;
  Window pixels;  ///< In the whole picture. Everything else here counts from the map's corner.

  [[nodiscard]] std::size_t size() const { return index(0, pixels.rows); }
  [[nodiscard]] std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * pixels.columns + column;
  }
  /// Metres across a pixel.
  [[nodiscard]] MapPoint step() const {
    return {(region.x1 - region.x0) / pixels.columns, (region.z1 - region.z0) / pixels.rows};
  }
  [[nodiscard]] MapPoint centre_of(int column, int row) const {
    return {region.x0 + (column + 0.5) * step().x, region.z0 + (row + 0.5) * step().z};
  }
};

/// The largest of 1, 2, 5, 10, 20 ... (or 0.5, 0.2 ...) that is not over `most`, which is positive.
inline double round_step(double most) {
  double power = 1;
  while (power > most) {
    power /= 10;
  }
  while (power * 10 <= most) {
    power *= 10;
  }
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

}  // namespace strew::preview
