// Signs that a file's samples are not what a recipe takes them for. None of these reads the whole
// of a large mapped file.
#pragma once

#include "io/raster/stored.hpp"

namespace strew::raster {

struct Survey {
  std::optional<Range> range;  ///< Absent if there is nothing but holes.
  std::uint64_t holes = 0;
};

/// Reads every sample.
Survey survey(const Raster& raster);

/// The encoding that the colours of `image` seem to have.
std::optional<HeightEncoding> likely_encoding(const StoredImage& image);

/// Warns of voids that nothing marks as holes, in `heights` taken from `image`.
void check_voids(const Raster& heights, const StoredImage& image, Warnings& warnings);

/// Warns if `heights`, which are to be taken as metres, look like shares of a range.
void check_normalised(const Raster& heights, const StoredImage& image, Warnings& warnings);

/// Warns if heights have so few levels that gentle ground becomes stairs.
void check_terraces(const Raster& heights, double metres_per_value, MapPoint spacing,
                    const StoredImage& image, Warnings& warnings);

/// Warns if `values` do not look like weights from 0 to full scale.
void check_weights(const Raster& values, const StoredImage& image, Warnings& warnings);

}  // namespace strew::raster
