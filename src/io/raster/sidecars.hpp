// Small files that describe the raster beside them.
#pragma once

#include "io/raster/stored.hpp"

namespace strew::raster {

/// Unreal's "NAME.json" gives a raw file's size and depth, where `storage` does not.
void read_unreal_sidecar(const std::filesystem::path& raster, RasterStorage& storage,
                         std::vector<std::filesystem::path>& files);

/// "NAME.prj" gives the units of the image's grid.
void read_projection_sidecar(const std::filesystem::path& raster, StoredImage& image);

struct GaeaDefinition {
  MapPoint sample_spacing;
  double height = 0;
};

/// The "*definition*.json" that Gaea writes for Unreal, if one of the image's size is beside it.
std::optional<GaeaDefinition> read_gaea_sidecar(StoredImage& image, Warnings& warnings);

}  // namespace strew::raster
