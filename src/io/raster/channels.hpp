// Choosing the one channel of an image that holds heights or weights.
#pragma once

#include "io/raster/stored.hpp"

namespace strew::raster {

/// The image with its palette, or its transparent colour, turned into plain channels.
StoredImage direct_colour(StoredImage image);

/// The channel of that name or number. In a grey image, "r", "g" and "b" are all the grey.
SharedRaster named_channel(const StoredImage& image, const std::string& name);

/// The channels that are not alpha.
std::vector<SharedRaster> colours_of(const StoredImage& image);

/// Whether any two of `channels` differ anywhere by more than `tolerance`.
bool differ(const std::vector<SharedRaster>& channels, float tolerance = 0);

/// Heights in metres from the colours of a map tile. A transparent pixel is a hole.
SharedRaster decode_heights(const StoredImage& image, HeightEncoding encoding);

/// `values`, taken from `image`, with holes where the file or `storage` says so.
SharedRaster with_no_data(SharedRaster values, const StoredImage& image,
                          const RasterStorage& storage);

}  // namespace strew::raster
