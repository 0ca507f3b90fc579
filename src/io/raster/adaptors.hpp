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

struct Flips {
  bool columns = false, rows = false;
};

SharedRaster flipped(const SharedRaster& source, Flips flips);

/// `tiles`, row after row and `across` to a row, as one raster. Neighbours repeat `overlap`
/// samples. The tiles of a row are equally tall, and those of a column equally wide.
SharedRaster mosaic(const std::vector<SharedRaster>& tiles, int across, int overlap);

/// A weighted mean over `radius` samples each way, which moves no value by more than `limit`.
/// Planes stay as they are, even beside edges and holes.
SharedRaster smoothed(const SharedRaster& source, int radius, float limit);

/// `heights` with a hole at each sample that a NaN of `cuts`, stretched over it, is nearest to.
SharedRaster with_holes(const SharedRaster& heights, const SharedRaster& cuts);

}  // namespace strew::raster
