// Rasters made of others. Each works a window at a time, so a mapped file is never read whole.
#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "strew/terrain.hpp"

namespace strew::raster {

inline constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

inline std::size_t area_of(const Window& window) {
  return static_cast<std::size_t>(window.columns) * window.rows;
}

/// A raster whose Raster::read is `read`.
SharedRaster raster_from(const Raster::Traits& traits,
                         std::function<void(const Window&, float*)> read);

/// `source` with every value, holes too, passed through `change`.
template <class Change>
SharedRaster map_values(const SharedRaster& source, const Raster::Traits& traits, Change change) {
  return raster_from(traits, [=](const Window& window, float* values) {
    source->read(window, values);
    for (float& value : std::span(values, area_of(window))) {
      value = change(value);
    }
  });
}

std::vector<float> read_window(const Raster& raster, const Window& window);
std::vector<float> read_row(const Raster& raster, int row);

/// `source` with holes wherever it holds `no_data`.
SharedRaster without_value(const SharedRaster& source, double no_data);

/// `source` with holes wherever `mask`, which is as large, is 0.
SharedRaster masked(const SharedRaster& source, const SharedRaster& mask);

struct Flips {
  bool columns = false, rows = false;
};

SharedRaster flipped(const SharedRaster& source, Flips flips);

struct Tile {
  SharedRaster values;
  int column = 0, row = 0;  ///< Of its first sample. Neither is negative.
};

/// The tiles as one raster. Gaps are holes. Where they overlap, the last that has data counts.
SharedRaster mosaic(const std::vector<Tile>& tiles);

/// A weighted mean over `radius` samples each way, which moves no value by more than `limit`.
/// Planes stay as they are, even beside edges and holes.
SharedRaster smoothed(const SharedRaster& source, int radius, float limit);

/// `heights` with a hole at each sample that a NaN of `cuts`, stretched over it, is nearest to.
SharedRaster with_holes(const SharedRaster& heights, const SharedRaster& cuts);

}  // namespace strew::raster
