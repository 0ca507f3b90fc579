// How each engine turns a heightmap into ground, in Strew's space.
#pragma once

#include "io/raster/adaptors.hpp"
#include "io/raster/stored.hpp"

namespace strew::raster {

/// Fills in what `terrain` leaves unset from the preset of its file, if it has one.
void apply_preset(Terrain& terrain, const StoredImage& image);

/// The flips that put `image` right: its own, those that `storage` asks for, and the preset's.
Flips flips_for(const StoredImage& image, const RasterStorage& storage,
                const HeightmapFile& terrain);

}  // namespace strew::raster
