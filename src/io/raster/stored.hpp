// A raster file as it is stored, before a recipe's settings make heights or weights of it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/file/files.hpp"
#include "io/geo/crs.hpp"
#include "strew/io.hpp"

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

}  // namespace strew::raster
