// One reader for each format. Each takes any bytes at all, and gives a whole image or throws
// ErrorKind::input about `place`.
#pragma once

#include "io/raster/stored.hpp"

namespace strew::raster {

using Reader = StoredImage (*)(const FileBytes& file, const std::string& place);

/// The reader of the text format that `bytes` start as, or null.
Reader reader_by_first_word(Bytes bytes);

StoredImage read_png(const FileBytes& file, const std::string& place);
StoredImage read_tiff(const FileBytes& file, const std::string& place);
StoredImage read_exr(const FileBytes& file, const std::string& place);
StoredImage read_psd(const FileBytes& file, const std::string& place);
/// PGM, PPM and PFM.
StoredImage read_netpbm(const FileBytes& file, const std::string& place);
StoredImage read_ascii_grid(const FileBytes& file, const std::string& place);
StoredImage read_jpeg(const FileBytes& file, const std::string& place);
StoredImage read_bmp(const FileBytes& file, const std::string& place);
StoredImage read_tga(const FileBytes& file, const std::string& place);
/// The file's name, at the end of `place`, gives its position.
StoredImage read_hgt(const FileBytes& file, const std::string& place);

/// Infers what `storage` leaves out, and doubts it where the samples speak against it.
StoredImage read_raw(const FileBytes& file, const std::string& place, const RasterStorage& storage,
                     Findings& findings);

/// The six numbers of a ".tfw" or the like.
Georeference read_world_file(const std::string& text, const std::string& place);

/// Adds what GDAL keeps in "NAME.aux.xml", which comes before the file's own word.
void read_aux_xml(Bytes bytes, const std::string& place, StoredImage& image);

/// A TIFF's tags that make it a map. Each is empty where the file lacks it.
struct GeoTags {
  std::vector<double> pixel_scale, tie_points, matrix;
  geo::GeoKeys keys;
  std::string no_data, metadata;  ///< GDAL's.
};

/// Sets the image's grid, no-data value, scale and units. A tag that makes no sense is passed over.
void apply_geo_tags(const GeoTags& tags, StoredImage& image);

/// Whether its numbers are finite, and its cells have an area.
bool spans_ground(const Georeference& grid);

std::vector<std::uint8_t> encode_png(const Image& image, const ImageOptions& options);
std::vector<std::uint8_t> encode_exr(const Image& image, SampleType type);

}  // namespace strew::raster
