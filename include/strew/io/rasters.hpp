// Heightmaps, masks and pictures in files. docs/terrain.md lists the formats and the limits.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/error.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// Reads `terrain.file`, whose paths are relative to `folder`, into `terrain.heights`. Fills in
/// whatever is unset that the file, a sidecar or a preset knows: spacing, height range,
/// triangulation, georeference, and the origin if it is zero. Where the right reading would be a
/// guess, it throws a usage error that names the key which settles it.
void load_terrain(Terrain& terrain, const std::filesystem::path& folder, Warnings& warnings);

/// Reads `mask.file` into `mask.weights`, for a loaded `terrain`. A map is resampled to where it
/// lies on it, and a picture turns with its preset. Throws as load_terrain does.
void load_mask(Mask& mask, const Terrain& terrain, const std::filesystem::path& folder,
               Warnings& warnings);

/// For a picture that belongs to no terrain, such as a brush's stamp. It only warns of doubts.
void load_mask(Mask& mask, const std::filesystem::path& folder, Warnings& warnings);

struct RasterChannel {
  std::string name;
  std::optional<Range> range;  ///< As stored, without holes; absent if there is nothing else.
};

struct RasterInfo {
  std::string format;  ///< Such as "PNG" or "GeoTIFF".
  int columns = 0, rows = 0;
  SampleType sample_type = SampleType::u8;
  std::vector<RasterChannel> channels;
  bool has_palette = false;  ///< The one channel holds indices.
  /// The range of the values that a terrain would take from it: as stored, without holes.
  std::optional<Range> range;
  std::uint64_t holes = 0;  ///< Samples.
  double full_scale = 1;    ///< See Raster::Traits.
  /// The heights in metres at a stored 0 and at full scale. Absent if a recipe has to say.
  std::optional<Range> height_range;
  std::optional<Range> heights;            ///< `range` in metres, where both are known.
  std::optional<MapPoint> sample_spacing;  ///< Metres.
  std::optional<Georeference> georeference;
  /// The encoding that its colours seem to have, if none was given.
  std::optional<HeightEncoding> likely_encoding;
  std::string crs_name;                ///< Short, where the georeference has WKT.
  std::vector<std::string> decisions;  ///< What was worked out: units, scale, overlap.
};

/// Reads every sample of a heightmap or a mask. Warns of whatever looks wrong in it.
RasterInfo inspect_raster(const HeightmapFile& file, const std::filesystem::path& folder,
                          Warnings& warnings);

/// Whether its extension, or else its first bytes, are those of a raster format.
bool is_raster_file(const std::filesystem::path& path);

/// As recipes spell it: "u16".
std::string_view name_of(SampleType type);

/// A picture as stored, with no gamma applied. A palette is expanded.
Image read_image(const std::filesystem::path& path);

struct ImageOptions {
  /// u8 or u16 for PNG; f16 or f32 for EXR. When absent, u8 and f32. Integers are clamped and
  /// rounded; a value that a half can hold keeps its exact bits.
  std::optional<SampleType> sample_type;
  /// Marks a PNG as colour in sRGB, and not as linear data. It changes no value.
  bool srgb = false;
};

/// Writes a PNG or an EXR, by the extension.
void write_image(const std::filesystem::path& path, const Image& image,
                 const ImageOptions& options = {});

}  // namespace strew
