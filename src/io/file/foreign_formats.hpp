// Formats that Strew does not read, and how to convert each.
#pragma once

#include <filesystem>
#include <string>

namespace strew {

/// Throws an input error if the extension is that of a raster, shape, model or archive format which
/// Strew does not read. It names the format, and gives the command that converts the file.
void refuse_foreign_format(const std::filesystem::path& path);

/// The ogr2ogr command that writes a file of shapes as GeoJSON, beside it and under a free name.
std::string geojson_command(const std::filesystem::path& path);

}  // namespace strew
