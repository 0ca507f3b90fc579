// A raster file as it is stored, before a recipe's settings make heights or weights of it.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "io/file/files.hpp"
#include "io/geo/crs.hpp"
#include "strew/io.hpp"
#include "strew/terrain.hpp"

namespace strew::raster {

inline constexpr std::int64_t kMostSide = (1 << 18) + 1;
inline constexpr std::int64_t kMostChannels = 256;
/// For a file that has to be decoded into memory. Raw files are only mapped.
inline constexpr std::uint64_t kMostDecodedBytes = std::uint64_t{1} << 33;

/// What reading a file showed, sorted by what is done about it.
struct Findings {
  Warnings& warnings;  ///< The result is right, and may surprise.
  Warnings doubts;     ///< It would very likely be wrong, so a run stops. Each names its key.
  std::vector<std::string> decisions;  ///< What `inspect` adds.
};

struct Channel {
  std::string name;
  SharedRaster values;
};

using Colour = std::array<std::uint8_t, 4>;

struct StoredImage {
  std::string place;  ///< The file, for messages.
  std::string format;
  SampleType type = SampleType::u8;
  std::vector<Channel> channels;  ///< At least one, all with the same traits.
  std::vector<Colour> palette;    ///< If not empty, the first channel holds indices into it.
  std::vector<float> colour_key;  ///< The colour that a PNG declares transparent, by channel.
  std::optional<double> no_data;
  SharedRaster mask_band;     ///< GDAL's, if there is one: 0 where there is no data.
  bool has_alpha = false;     ///< The channel "a" is opacity, and not just one more band.
  bool min_is_white = false;  ///< It looks like the negative of its values.
  bool mapped = false;        ///< Samples come from the disk as they are read.
  bool is_elevation = false;  ///< Even integers are heights: `offset + scale * value`.
  double scale = 1, offset = 0;
  std::optional<double> height_unit;  ///< Metres.
  std::optional<Georeference> grid;
  geo::Crs crs;
  bool has_control_points = false;     ///< They place it, and not a grid.
  std::optional<Message> broken_seam;  ///< Between two of its tiles.
  int tile_columns = 0;                ///< The width of one file, where there are several.
  std::filesystem::path path;          ///< Empty for bytes in memory.

  [[nodiscard]] const Raster::Traits& traits() const { return channels[0].values->traits(); }
};

/// Samples in memory or in a mapped file, at any alignment.
struct SampleLayout {
  FileBytes data;
  int columns = 0, rows = 0, channels = 1;
  SampleType type = SampleType::u8;
  ByteOrder order = ByteOrder::little;
  std::size_t row_stride = 0;  ///< Bytes; 0 when rows are packed.
  bool planar = false;         ///< One whole channel after another, and not interleaved.
  float full_scale = 0;        ///< 0 for the type's own.
};

/// An image over `layout`, without a copy, or else of the rasters that `make_channel` gives.
/// Channels get the names that a picture's would have.
StoredImage image_of(const SampleLayout& layout, std::string place, std::string format,
                     const std::function<SharedRaster(int channel)>& make_channel = {});

Raster::Traits traits_of(const SampleLayout& layout);

/// Converts `count` samples that lie `step` bytes apart.
using RowLoader = void (*)(const std::uint8_t* from, std::size_t step, int count, float* values);
RowLoader loader_of(const SampleLayout& layout);

int size_of(SampleType type);
bool is_float(SampleType type);
ByteOrder native_order();

/// Throws unless the size is positive and within the limits on sides and channels.
void check_size(const std::string& place, std::int64_t columns, std::int64_t rows,
                std::int64_t channels = 1);

/// Memory for a decoder to fill. It is zeroed lazily, so a header that lies costs little.
struct Buffer {
  /// Throws past kMostDecodedBytes.
  Buffer(const std::string& place, std::uint64_t size);

  std::uint8_t* data = nullptr;
  FileBytes held;
};

[[noreturn]] void throw_damaged(const std::string& place, std::string_view what);
[[noreturn]] void throw_truncated(const std::string& place);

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

// One reader for each format. Each takes any bytes at all, and gives a whole image or throws
// ErrorKind::input about `place`.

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
std::vector<std::uint8_t> encode_exr(const Image& image, SampleType type,
                                     const std::string& software);

// Rasters made of others. Each works a window at a time, so a mapped file is never read whole.

inline constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

inline std::size_t area_of(const Window& window) {
  return static_cast<std::size_t>(window.columns) * window.rows;
}

/// A raster whose Raster::read is `read`.
SharedRaster raster_from(const Raster::Traits& traits,
                         std::function<void(const Window&, float*)> read);

/// `source` with every value, holes too, passed through `change`.
template <class Change>
SharedRaster map_values(const SharedRaster& source, const Raster::Traits& traits, Change change) {
  return raster_from(traits, [=](const Window& window, float* values) {
    source->read(window, values);
    for (float& value : std::span(values, area_of(window))) {
      value = change(value);
    }
  });
}

std::vector<float> read_window(const Raster& raster, const Window& window);
std::vector<float> read_row(const Raster& raster, int row);

/// `source` with holes wherever it holds `no_data`.
SharedRaster without_value(const SharedRaster& source, double no_data);

/// `source` with holes wherever `mask`, which is as large, is 0.
SharedRaster masked(const SharedRaster& source, const SharedRaster& mask);

struct Flips {
  bool columns = false, rows = false;
};

SharedRaster flipped(const SharedRaster& source, Flips flips);

struct Tile {
  SharedRaster values;
  int column = 0, row = 0;  ///< Of its first sample. Neither is negative.
};

/// The tiles as one raster. Gaps are holes. Where they overlap, the last that has data counts.
SharedRaster mosaic(const std::vector<Tile>& tiles);

/// A weighted mean over `radius` samples each way, which moves no value by more than `limit`.
/// Planes stay as they are, even beside edges and holes.
SharedRaster smoothed(const SharedRaster& source, int radius, float limit);

/// `heights` with a hole at each sample that a NaN of `cuts`, stretched over it, is nearest to.
SharedRaster with_holes(const SharedRaster& heights, const SharedRaster& cuts);

}  // namespace strew::raster
