// Small files that describe the raster beside them.
#pragma once

#include "io/raster/stored.hpp"

namespace strew::raster {

/// The files beside `raster` that look like each kind.
std::optional<std::filesystem::path> unreal_sidecar(const std::filesystem::path& raster);
std::optional<std::filesystem::path> projection_sidecar(const std::filesystem::path& raster);
std::vector<std::filesystem::path> gaea_sidecars(const std::filesystem::path& raster);

/// Unreal's "NAME.json" gives a raw file's size and depth, where `storage` does not.
void read_unreal_sidecar(const std::filesystem::path& raster, RasterStorage& storage);

/// "NAME.prj" gives the units of the image's grid.
void read_projection_sidecar(StoredImage& image);

struct GaeaDefinition {
  MapPoint sample_spacing;
  double height = 0;
};

/// The "*definition*.json" that Gaea writes for Unreal, if one of the image's size is beside it.
std::optional<GaeaDefinition> read_gaea_sidecar(const StoredImage& image, Warnings& warnings);

}  // namespace strew::raster
