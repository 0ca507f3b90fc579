// PNG, inflated in one call to libdeflate and unfiltered in place, which is faster than libpng.

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "io/raster/formats/formats.hpp"

namespace strew::raster {
namespace {

constexpr int kPaletted = 3;
constexpr std::uint64_t kBestDeflateRatio = 1032;

struct Png {
  int columns = 0, rows = 0, channels = 0, depth = 0, colour_type = 0;
  bool interlaced = false;
  Bytes palette, transparency;
  std::vector<std::uint8_t> stream;

  [[nodiscard]] std::size_t row_bytes(int pixels) const {
    return (static_cast<std::size_t>(pixels) * channels * depth + 7) / 8;
  }
  [[nodiscard]] std::size_t pixel_bytes() const { return row_bytes(1); }
};

void read_header(Bytes data, Png& png, const std::string& place) {
  constexpr std::array<int, 7> kChannels = {1, 0, 3, 1, 2, 0, 4};
  const bool known = data.size() == 13 && data[9] < kChannels.size() && kChannels[data[9]] > 0 &&
                     std::has_single_bit(data[8]) && data[8] <= (data[9] == kPaletted ? 8 : 16) &&
                     (data[8] >= 8 || kChannels[data[9]] == 1) && data[10] == 0 && data[11] == 0 &&
                     data[12] <= 1;
  if (!known) {
    throw_damaged(place, "its header is not one that PNG allows");
  }
  check_size(place, big_endian(data.data(), 4), big_endian(&data[4], 4));
  png.columns = static_cast<int>(big_endian(data.data(), 4));
  png.rows = static_cast<int>(big_endian(&data[4], 4));
  png.depth = data[8];
  png.colour_type = data[9];
  png.channels = kChannels[data[9]];
  png.interlaced = data[12] == 1;
}

Png read_chunks(Bytes bytes, const std::string& place) {
  Png png;
  png.stream.reserve(bytes.size());
  for (std::size_t at = kPngSignature.size();;) {
    if (at + 12 > bytes.size() || big_endian(&bytes[at], 4) > bytes.size() - at - 12) {
      throw_truncated(place);
    }
    const std::string_view kind = text_of(bytes.subspan(at + 4, 4));
    const Bytes data = bytes.subspan(at + 8, big_endian(&bytes[at], 4));
    if (libdeflate_crc32(0, kind.data(), 4 + data.size()) !=
        big_endian(&bytes[at + 8 + data.size()], 4)) {
      throw_damaged(place, fmt::format("the chunk at byte {} fails its checksum", at));
    }
    if (png.channels == 0) {
      read_header(kind == "IHDR" ? data : Bytes(), png, place);
    } else if (kind == "IDAT") {
      png.stream.insert(png.stream.end(), data.begin(), data.end());
    } else if (kind == "PLTE") {
      png.palette = data;
    } else if (kind == "tRNS") {
      png.transparency = data;
    } else if (kind == "IEND") {
      return png;
    } else if ((kind[0] & 0x20) == 0) {  // A capital marks a chunk that may not be skipped.
      throw_damaged(place, fmt::format("the chunk at byte {} has no place in a PNG", at));
    }
    at += 12 + data.size();
  }
}

// The pixels whose rows are filtered together: all of them, unless the file is interlaced.
struct Pass {
  int column = 0, row = 0, column_step = 1, row_step = 1;
  int columns = 0, rows = 0;
};

std::vector<Pass> passes_of(const Png& png) {
  std::vector<Pass> passes(1);
  if (png.interlaced) {
    passes = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
              {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  }
  for (Pass& pass : passes) {
    pass.columns = (png.columns - pass.column + pass.column_step - 1) / pass.column_step;
    pass.rows = pass.columns > 0 ? (png.rows - pass.row + pass.row_step - 1) / pass.row_step : 0;
  }
  return passes;
}

Buffer inflate(const Png& png, const std::vector<Pass>& passes, const std::string& place) {
  std::uint64_t size = 0;
  for (const Pass& pass : passes) {
    size += std::uint64_t{1 + png.row_bytes(pass.columns)} * pass.rows;
  }
  if (size <= kMostDecodedBytes && size > kBestDeflateRatio * png.stream.size()) {
    throw_damaged(place, "it has too little data for its size");
  }
  Buffer rows(place, size);
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) {
    throw std::bad_alloc();
  }
  if (libdeflate_zlib_decompress(inflater.get(), png.stream.data(), png.stream.size(), rows.data,
                                 size, nullptr) != LIBDEFLATE_SUCCESS) {
    throw_damaged(place, "its pixels cannot be decompressed");
  }
  return rows;
}

// Paeth's choice. Terrain would mispredict branches, and compilers make them of comparisons, so
// this uses masks made from sign bits.
int paeth(int left, int above, int corner) {
  const int shortfall = (left - above) & ((left - above) >> 31);
  const int low = above + shortfall;
  const int high = left - shortfall;
  const int pivot = 3 * corner - left - above;
  const int low_or_corner = low + ((corner - low) & ((pivot - high) >> 31));
  return high + ((low_or_corner - high) & ((low - pivot) >> 31));
}

// Keeps the previous pixel in registers, since each byte waits for the one before it.
template <int kPixel, class Predict>
void add_prediction(std::uint8_t* row, const std::uint8_t* above, std::size_t size,
                    const Predict& predict) {
  std::array<int, kPixel> left{};
  std::array<int, kPixel> corner{};
  for (std::size_t at = 0; at < size; at += kPixel) {
    for (int byte = 0; byte < kPixel; ++byte) {
      const int up = above[at + byte];
      left[byte] = (row[at + byte] + predict(left[byte], up, corner[byte])) & 0xFF;
      corner[byte] = up;
      row[at + byte] = static_cast<std::uint8_t>(left[byte]);
    }
  }
}

template <int kPixel>
void unfilter_row(int filter, std::uint8_t* row, const std::uint8_t* above, std::size_t size) {
  if (filter == 1) {
    add_prediction<kPixel>(row, above, size, [](int left, int, int) { return left; });
  } else if (filter == 2) {
    add_prediction<1>(row, above, size, [](int, int up, int) { return up; });
  } else if (filter == 3) {
    add_prediction<kPixel>(row, above, size,
                           [](int left, int up, int) { return (left + up) >> 1; });
  } else if (filter == 4) {
    add_prediction<kPixel>(row, above, size,
                           [](int left, int up, int corner) { return paeth(left, up, corner); });
  }
}

void unfilter(const Png& png, const Pass& pass, std::uint8_t* rows, const std::string& place) {
  constexpr std::array kByPixelSize = {unfilter_row<1>, unfilter_row<2>, unfilter_row<3>,
                                       unfilter_row<4>, unfilter_row<6>, unfilter_row<8>};
  const std::size_t pixel = png.pixel_bytes();
  const auto unfilter_one = kByPixelSize[pixel <= 4 ? pixel - 1 : pixel / 2 + 1];
  const std::size_t size = png.row_bytes(pass.columns);
  const std::vector<std::uint8_t> zeros(size);
  const std::uint8_t* above = zeros.data();
  for (int row = 0; row < pass.rows; ++row, rows += 1 + size) {
    if (rows[0] > 4) {
      throw_damaged(place, "a row has an unknown filter");
    }
    unfilter_one(rows[0], rows + 1, above, size);
    above = rows + 1;
  }
}

// Puts a pass's pixels in their places, each in whole bytes.
void spread(const Png& png, const Pass& pass, const std::uint8_t* rows, std::uint8_t* pixels) {
  const std::size_t pixel = png.pixel_bytes();
  for (int row = 0; row < pass.rows; ++row, rows += 1 + png.row_bytes(pass.columns)) {
    const std::size_t first =
        static_cast<std::size_t>(pass.row + row * pass.row_step) * png.columns;
    for (int column = 0; column < pass.columns; ++column) {
      std::uint8_t* to = pixels + (first + pass.column + column * pass.column_step) * pixel;
      if (png.depth >= 8) {
        std::memcpy(to, rows + 1 + column * pixel, pixel);
      } else {
        const int bit = column * png.depth;
        *to = rows[1 + bit / 8] >> (8 - png.depth - bit % 8) & ((1 << png.depth) - 1);
      }
    }
  }
}

SampleLayout decode_pixels(const Png& png, const std::string& place) {
  SampleLayout layout{.columns = png.columns,
                      .rows = png.rows,
                      .channels = png.channels,
                      .type = png.depth == 16 ? SampleType::u16 : SampleType::u8,
                      .order = ByteOrder::big,
                      .full_scale = static_cast<float>((1 << png.depth) - 1)};
  const std::vector<Pass> passes = passes_of(png);
  const Buffer filtered = inflate(png, passes, place);
  if (!png.interlaced && png.depth >= 8) {
    unfilter(png, passes[0], filtered.data, place);
    layout.data = {filtered.held.bytes.subspan(1), filtered.held.owner};
    layout.row_stride = 1 + png.row_bytes(png.columns);
    return layout;
  }
  const Buffer pixels(place, std::uint64_t{png.pixel_bytes()} * png.columns * png.rows);
  std::uint8_t* rows = filtered.data;
  for (const Pass& pass : passes) {
    unfilter(png, pass, rows, place);
    spread(png, pass, rows, pixels.data);
    rows += (1 + png.row_bytes(pass.columns)) * pass.rows;
  }
  layout.data = pixels.held;
  return layout;
}

}  // namespace

StoredImage read_png(const FileBytes& file, const std::string& place) {
  const Png png = read_chunks(file.bytes, place);
  StoredImage image = image_of(decode_pixels(png, place), place, "PNG");
  if (png.colour_type == kPaletted) {
    if (png.palette.empty() || png.palette.size() % 3 != 0 || png.palette.size() > 3 * 256) {
      throw_damaged(place, "it lacks a whole palette");
    }
    for (std::size_t index = 0; index < png.palette.size() / 3; ++index) {
      const Bytes rgb = png.palette.subspan(3 * index, 3);
      const std::uint8_t alpha = index < png.transparency.size() ? png.transparency[index] : 255;
      image.palette.push_back({rgb[0], rgb[1], rgb[2], alpha});
    }
  } else if (png.channels % 2 == 1 && png.transparency.size() == 2 * image.channels.size()) {
    for (std::size_t at = 0; at < png.transparency.size(); at += 2) {
      image.clear.push_back(static_cast<float>(big_endian(&png.transparency[at], 2)));
    }
  }
  return image;
}

}  // namespace strew::raster
