// A raster file as it is stored, before a recipe's settings make heights or weights of it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/file/files.hpp"
#include "strew/io/rasters.hpp"

namespace strew::raster {

inline constexpr std::int64_t kMostSide = (1 << 18) + 1;
inline constexpr std::int64_t kMostChannels = 256;
/// For a file that has to be decoded into memory. Raw files are only mapped.
inline constexpr std::uint64_t kMostDecodedBytes = std::uint64_t{1} << 33;

/// Where samples lie on a map, in the file's own units.
struct MapGrid {
  Georeference georeference;
  double cell_width = 0, cell_height = 0;  ///< The steps' lengths, even in a rotated grid.
  std::optional<Unit> units;               ///< Absent if the file does not say.
  bool rotated = false;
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
  std::vector<Colour> palette;    ///< If not empty, the one channel holds indices into it.
  std::vector<float> colour_key;  ///< The colour that a PNG declares transparent, by channel.
  std::optional<double> no_data;
  bool mapped = false;        ///< Samples come from the disk as they are read.
  bool is_elevation = false;  ///< Even integers are heights: `offset + scale * value`.
  double scale = 1, offset = 0;
  std::optional<Unit> height_units;
  std::optional<MapGrid> grid;
  int tile_columns = 0;        ///< The width of one file, where there are several.
  std::filesystem::path path;  ///< Empty for bytes in memory.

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

/// An image over `layout`, without a copy. Channels get the names that a picture's would have.
StoredImage image_of(const SampleLayout& layout, std::string place, std::string format);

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
