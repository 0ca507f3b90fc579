#include <libdeflate.h>

#include <algorithm>

#include "io/raster/formats/formats.hpp"
#include "io/raster/images.hpp"

namespace strew {
namespace {

using ByteList = std::vector<std::uint8_t>;

void append_number(ByteList& bytes, std::uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    bytes.push_back(static_cast<std::uint8_t>(value >> shift));
  }
}

void append_chunk(ByteList& file, std::string_view kind, Bytes data) {
  append_number(file, static_cast<std::uint32_t>(data.size()));
  const std::size_t start = file.size();
  file.insert(file.end(), kind.begin(), kind.end());
  file.insert(file.end(), data.begin(), data.end());
  append_number(file, libdeflate_crc32(0, &file[start], file.size() - start));
}

// Every row as its difference from the one above, which suits smooth data and costs little.
ByteList filtered_rows(const Image& image, int sample_size) {
  constexpr std::uint8_t kUpFilter = 2;
  const double full_scale = sample_size == 2 ? 65535 : 255;
  const std::size_t samples = static_cast<std::size_t>(image.columns) * image.channels;
  ByteList rows((1 + samples * sample_size) * image.rows);
  std::vector<int> above(samples);
  std::uint8_t* to = rows.data();
  const float* from = image.values.data();
  for (int row = 0; row < image.rows; ++row) {
    *to++ = kUpFilter;
    for (int& last : above) {
      const double value = *from > 0 ? std::min(*from, 1.0F) : 0.0;  // NaN too becomes 0.
      const int level = (static_cast<int>(2 * value * full_scale) + 1) / 2;
      if (sample_size == 2) {
        *to++ = static_cast<std::uint8_t>((level >> 8) - (last >> 8));
      }
      *to++ = static_cast<std::uint8_t>(level - last);
      last = level;
      ++from;
    }
  }
  return rows;
}

ByteList deflated(const ByteList& bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
      libdeflate_alloc_compressor(6), libdeflate_free_compressor);
  if (!deflater) {
    throw std::bad_alloc();
  }
  ByteList stream(libdeflate_zlib_compress_bound(deflater.get(), bytes.size()));
  stream.resize(libdeflate_zlib_compress(deflater.get(), bytes.data(), bytes.size(), stream.data(),
                                         stream.size()));
  return stream;
}

}  // namespace

ByteList encode_png(const Image& image, const ImageOptions& options) {
  const int sample_size = options.sample_type == SampleType::u16 ? 2 : 1;
  constexpr std::array<std::uint8_t, 4> kColourTypes = {0, 4, 2, 6};
  ByteList header;
  append_number(header, image.columns);
  append_number(header, image.rows);
  header.push_back(static_cast<std::uint8_t>(8 * sample_size));
  header.push_back(kColourTypes.at(image.channels - 1));
  header.resize(13);  // The only compression and filter methods, and no interlacing.

  ByteList file(raster::kPngSignature.begin(), raster::kPngSignature.end());
  append_chunk(file, "IHDR", header);
  ByteList gamma;
  append_number(gamma, options.srgb ? 45455 : 100000);
  append_chunk(file, "gAMA", gamma);
  if (options.srgb) {
    append_chunk(file, "sRGB", ByteList{0});
  }
  constexpr std::size_t kMostChunk = std::size_t{1} << 22;
  const ByteList stream = deflated(filtered_rows(image, sample_size));
  for (std::size_t at = 0; at < stream.size(); at += kMostChunk) {
    append_chunk(file, "IDAT", Bytes(stream).subspan(at, std::min(kMostChunk, stream.size() - at)));
  }
  append_chunk(file, "IEND", {});
  return file;
}

}  // namespace strew
