// From a file's place on a map, or an engine's settings, to metres.
#pragma once

#include "io/raster/adaptors.hpp"
#include "io/raster/stored.hpp"

namespace strew::raster {

/// The flips that put north at the top and east on the right, or that unmirror a rotated grid.
Flips flips_to_north(const StoredImage& image);

/// Where the image lies once it is flipped.
std::optional<Georeference> georeference_of(const StoredImage& image, Flips flips);

/// Metres between samples, where the image or the settings tell.
std::optional<MapPoint> spacing_of(const StoredImage& image, const HeightmapFile& file,
                                   Findings& findings);

/// Metres in a unit of the stored heights, after the image's scale and offset.
double height_unit_of(const StoredImage& image, const HeightmapFile& file, Findings& findings);

/// `values`, which lie on `grid`, resampled so that they can be stretched over `terrain`, which has
/// heights and a georeference. Beyond their edge are holes. Throws if they miss it.
SharedRaster warped_onto(const Terrain& terrain, const SharedRaster& values,
                         const Georeference& grid, const std::string& place);

/// Fills in what `terrain` leaves unset from the preset of its file, if it has one.
void apply_preset(Terrain& terrain, const StoredImage& image);

/// The flips that put `image` right: its own, those that `storage` asks for, and the preset's.
Flips flips_for(const StoredImage& image, const RasterStorage& storage,
                const HeightmapFile& terrain);

}  // namespace strew::raster
