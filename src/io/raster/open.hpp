// From a path to a stored image: telling the format, reading sidecars and joining tiles.
#pragma once

#include "io/raster/stored.hpp"

namespace strew::raster {

/// Decodes bytes whose format is told by content, or else by `extension`.
StoredImage decode(const FileBytes& file, const std::string& place, std::string_view extension,
                   const RasterStorage& storage, Warnings& warnings);

/// One file, with its sidecars.
StoredImage open_file(const std::filesystem::path& path, RasterStorage storage, Warnings& warnings);

/// One file, or the set of tiles that it belongs to.
StoredImage open_raster(const std::filesystem::path& path, const RasterStorage& storage,
                        Warnings& warnings);

/// The files of that set, or else `path` alone.
std::vector<std::filesystem::path> tiles_of(const std::filesystem::path& path,
                                            const RasterStorage& storage);

/// The files of the folder that holds `path`, in order. Empty if it cannot be listed.
std::vector<std::filesystem::path> files_beside(const std::filesystem::path& path);

struct GaeaDefinition {
  MapPoint sample_spacing;
  double height = 0;
};

/// The "*definition*.json" that Gaea writes for Unreal, if one of the image's size is beside it.
std::optional<GaeaDefinition> read_gaea_sidecar(const StoredImage& image, Warnings& warnings);

}  // namespace strew::raster

namespace strew {

/// The file at `path` and those that would be read with it: its other tiles, and its sidecars.
/// It decodes no raster.
std::vector<std::filesystem::path> raster_files(const std::filesystem::path& path,
                                                const RasterStorage& storage);

}  // namespace strew
