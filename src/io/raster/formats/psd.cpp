// The flattened picture of a Photoshop document. stb_image would refuse the grey documents that
// heightmaps are, and would alter the colours of a splat map wherever its fourth weight is partial.

#include <cstring>

#include "io/raster/formats/formats.hpp"

namespace strew::raster {
namespace {

class Cursor {
 public:
  Cursor(Bytes bytes, const std::string& place) : rest_(bytes), place_(place) {}

  Bytes take(std::uint64_t count) {
    if (count > rest_.size()) {
      throw_truncated(place_);
    }
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  std::uint32_t number(int size) { return big_endian(take(size).data(), size); }

 private:
  Bytes rest_;
  const std::string& place_;
};

// PackBits: a count, then that many bytes or one byte to repeat.
void unpack_row(Cursor packed, std::span<std::uint8_t> row, const std::string& place) {
  while (!row.empty()) {
    const std::uint32_t code = packed.number(1);
    if (code == 128) {
      continue;
    }
    const std::size_t count = code < 128 ? code + 1 : 257 - code;
    if (count > row.size()) {
      throw_damaged(place, "a row is longer than the picture is wide");
    }
    if (code < 128) {
      std::memcpy(row.data(), packed.take(count).data(), count);
    } else {
      std::memset(row.data(), static_cast<int>(packed.number(1)), count);
    }
    row = row.subspan(count);
  }
}

FileBytes unpack(Cursor& cursor, std::uint64_t rows, std::size_t row_size,
                 const std::string& place) {
  Cursor lengths(cursor.take(2 * rows), place);
  const Buffer samples(place, rows * row_size);
  for (std::uint64_t row = 0; row < rows; ++row) {
    unpack_row({cursor.take(lengths.number(2)), place}, {samples.data + row * row_size, row_size},
               place);
  }
  return samples.held;
}

}  // namespace

StoredImage read_psd(const FileBytes& file, const std::string& place) {
  constexpr std::uint32_t kGrey = 1;
  constexpr std::uint32_t kRgb = 3;
  Cursor cursor(file.bytes, place);
  cursor.take(4);
  const std::uint32_t version = cursor.number(2);
  cursor.take(6);
  const std::uint32_t channels = cursor.number(2);
  const std::uint32_t rows = cursor.number(4);
  const std::uint32_t columns = cursor.number(4);
  const std::uint32_t depth = cursor.number(2);
  const std::uint32_t mode = cursor.number(2);
  check_size(place, columns, rows, channels);
  for (int section = 0; section < 3 && version == 1; ++section) {  // Colours, resources, layers.
    cursor.take(cursor.number(4));
  }
  const std::uint32_t compression = cursor.number(2);
  if (version != 1 || (depth != 8 && depth != 16 && depth != 32) ||
      (mode != kGrey && mode != kRgb) || compression > 1) {
    throw Error(ErrorKind::input, place,
                "it is not a greyscale or RGB document of 8, 16 or 32 bits in the standard format",
                "export it as a PNG");
  }

  SampleLayout layout{.columns = static_cast<int>(columns),
                      .rows = static_cast<int>(rows),
                      .channels = static_cast<int>(channels),
                      .type = depth == 8 ? SampleType::u8 : SampleType::u16,
                      .order = ByteOrder::big,
                      .planar = true};
  layout.type = depth == 32 ? SampleType::f32 : layout.type;
  const std::uint64_t all_rows = std::uint64_t{rows} * channels;
  const std::size_t row_size = std::size_t{columns} * (depth / 8);
  layout.data = compression == 0 ? FileBytes{cursor.take(all_rows * row_size), file.owner}
                                 : unpack(cursor, all_rows, row_size, place);
  return image_of(layout, place, "PSD");
}

}  // namespace strew::raster
