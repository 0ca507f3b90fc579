// From a file's place on a map, or an engine's settings, to metres.
#pragma once

#include "io/raster/adaptors.hpp"
#include "io/raster/stored.hpp"

namespace strew::raster {

/// For any unit but degrees.
double metres_in(Unit unit);

/// The flips that put north at the top and east on the right.
Flips flips_to_north(const StoredImage& image);

/// Where the image lies once it is flipped.
std::optional<Georeference> georeference_of(const StoredImage& image, Flips flips);

/// Metres between samples, where the image or the settings tell.
std::optional<MapPoint> spacing_of(const StoredImage& image, const HeightmapFile& file,
                                   Warnings& warnings);

/// The unit of the stored heights, after the image's scale and offset.
Unit height_units_of(const StoredImage& image, const HeightmapFile& file, Warnings& warnings);

/// Fills in what `terrain` leaves unset from the preset of its file, if it has one.
void apply_preset(Terrain& terrain, const StoredImage& image);

/// The flips that put `image` right: its own, those that `storage` asks for, and the preset's.
Flips flips_for(const StoredImage& image, const RasterStorage& storage,
                const HeightmapFile& terrain);

}  // namespace strew::raster
