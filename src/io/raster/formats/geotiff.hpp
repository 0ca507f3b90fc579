// The tags that make a TIFF a map.
#pragma once

#include "io/raster/stored.hpp"

namespace strew::raster {

/// Each is empty where the file lacks it.
struct GeoTags {
  std::vector<double> pixel_scale, tie_points, matrix;
  std::vector<std::uint16_t> keys;
  std::string no_data, metadata;  ///< GDAL's.
};

/// Sets the image's grid, no-data value, scale and units. A tag that makes no sense is passed over.
void apply_geo_tags(const GeoTags& tags, StoredImage& image);

}  // namespace strew::raster
