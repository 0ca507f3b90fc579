// TIFF and BigTIFF through libtiff. A file of several pictures gives its first.

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "io/raster/adaptors.hpp"
#include "io/raster/formats/formats.hpp"
#include "io/raster/formats/geotiff.hpp"

namespace strew::raster {
namespace {

// A TIFF in memory. libtiff's complaints are kept here, and not printed.
class Tiff {
 public:
  Tiff(Bytes bytes, const std::string& place) : bytes_(bytes), place_(place) {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, tmsize_t{1} << 30);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, this);
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
        [](thandle_t) { return 0; },
        [](thandle_t self) -> toff_t { return static_cast<Tiff*>(self)->bytes_.size(); }, nullptr,
        nullptr, options));
    TIFFOpenOptionsFree(options);
    check(tiff_ != nullptr);
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  /// libtiff passes over a tag that lies past the end, which could lose the scale or the holes.
  void check(bool fine) const {
    if (ran_out_) {
      throw_truncated(place_);
    }
    if (!fine) {
      throw_damaged(place_, fmt::format("libtiff says '{}'", complaint_.data()));
    }
  }

  template <class Value>
  [[nodiscard]] Value field(std::uint32_t tag, Value fallback) const {
    Value value = fallback;
    TIFFGetField(get(), tag, &value);
    return value;
  }

  /// A tag that libtiff may not know, in which case it comes with a count.
  template <class Value>
  [[nodiscard]] std::vector<Value> list(std::uint32_t tag, TIFFDataType type) const {
    const TIFFField* known = TIFFFindField(get(), tag, type);
    const Value* values = nullptr;
    std::uint32_t count = 0;
    if (known == nullptr) {
      return {};
    }
    if (TIFFFieldPassCount(known) == 0) {
      if (type == TIFF_ASCII && TIFFGetField(get(), tag, &values) != 0) {
        count = std::strlen(reinterpret_cast<const char*>(values));
      }
    } else if (TIFFFieldReadCount(known) == TIFF_VARIABLE2) {
      TIFFGetField(get(), tag, &count, &values);
    } else {
      std::uint16_t short_count = 0;
      TIFFGetField(get(), tag, &short_count, &values);
      count = short_count;
    }
    return values != nullptr ? std::vector<Value>(values, values + count) : std::vector<Value>();
  }

  [[nodiscard]] std::string text(std::uint32_t tag) const {
    const std::vector<char> letters = list<char>(tag, TIFF_ASCII);
    return {letters.begin(), std::find(letters.begin(), letters.end(), '\0')};
  }

 private:
  static tmsize_t read(thandle_t self, void* to, tmsize_t wanted) {
    Tiff& tiff = *static_cast<Tiff*>(self);
    const Bytes rest = tiff.bytes_.subspan(std::min<toff_t>(tiff.at_, tiff.bytes_.size()));
    const auto count = static_cast<tmsize_t>(std::min<std::size_t>(wanted, rest.size()));
    std::copy_n(rest.begin(), count, static_cast<std::uint8_t*>(to));
    tiff.at_ += count;
    tiff.ran_out_ |= count < wanted;
    return count;
  }

  static toff_t seek(thandle_t self, toff_t offset, int whence) {
    Tiff& tiff = *static_cast<Tiff*>(self);
    const toff_t from = whence == SEEK_END ? tiff.bytes_.size() : tiff.at_;
    return tiff.at_ = whence == SEEK_SET ? offset : from + offset;
  }

  static int on_error(TIFF*, void* self, const char*, const char* format, va_list arguments) {
    auto& complaint = static_cast<Tiff*>(self)->complaint_;
    std::vsnprintf(complaint.data(), complaint.size(), format, arguments);
    return 1;
  }

  static int on_warning(TIFF*, void*, const char*, const char*, va_list) { return 1; }

  Bytes bytes_;
  const std::string& place_;
  toff_t at_ = 0;
  bool ran_out_ = false;
  std::array<char, 200> complaint_{};
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

SampleType type_of(int format, int bits, const std::string& place) {
  using enum SampleType;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits >= 1 && bits < 16) {
    return bits <= 8 ? u8 : u16;
  }
  std::vector<SampleType> family;
  if (is_unsigned) {
    family = {u16, u32, u64};
  } else if (format == SAMPLEFORMAT_INT) {
    family = {i8, i16, i32, i64};
  } else if (format == SAMPLEFORMAT_IEEEFP) {
    family = {f16, f32, f64};
  }
  for (const SampleType type : family) {
    if (8 * size_of(type) == bits) {
      return type;
    }
  }
  throw Error(ErrorKind::input, place,
              fmt::format("its {}-bit samples, of TIFF format {}, cannot be read", bits, format),
              "export it with 16-bit integers or 32-bit floats");
}

// Widens samples of fewer than 16 bits, which are packed from the highest bit down.
void unpack(const std::uint8_t* from, int bits, std::size_t count, std::uint8_t* to) {
  std::uint32_t held = 0;
  int held_bits = 0;
  for (std::size_t index = 0; index < count; ++index) {
    for (; held_bits < bits; held_bits += 8) {
      held = held << 8 | *from++;
    }
    held_bits -= bits;
    const auto value = static_cast<std::uint16_t>(held >> held_bits & ((1U << bits) - 1));
    if (bits < 8) {
      to[index] = static_cast<std::uint8_t>(value);
    } else {
      std::memcpy(to + 2 * index, &value, 2);
    }
  }
}

// The strips or tiles that a sparse file leaves out, row after row.
struct Gaps {
  int width = 0, height = 0;
  std::vector<bool> absent;
};

Gaps read_blocks(const Tiff& tiff, int bits, SampleLayout& layout, const std::string& place) {
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const auto rows = static_cast<std::uint32_t>(layout.rows);
  const std::uint32_t width = tiled ? tiff.field(TIFFTAG_TILEWIDTH, 0U) : layout.columns;
  const std::uint32_t height = tiled ? tiff.field(TIFFTAG_TILELENGTH, 0U)
                                     : std::min(tiff.field(TIFFTAG_ROWSPERSTRIP, rows), rows);
  check_size(place, width, height);
  const std::size_t together = layout.planar ? 1 : layout.channels;
  const std::size_t pixel = together * size_of(layout.type);
  const std::size_t line = (width * together * bits + 7) / 8;
  const std::uint64_t plane = std::uint64_t{pixel} * layout.columns * rows;
  const Buffer samples(place, plane * (layout.channels / together));
  const Buffer block(place, std::uint64_t{line} * height);
  layout.data = samples.held;

  Gaps gaps{static_cast<int>(width), static_cast<int>(height)};
  std::uint32_t index = 0;
  for (std::uint64_t start = 0; start < samples.held.bytes.size(); start += plane) {
    for (int top = 0; top < layout.rows; top += gaps.height) {
      for (int left = 0; left < layout.columns; left += gaps.width, ++index) {
        const Window part{left, top, std::min(gaps.width, layout.columns - left),
                          std::min(gaps.height, layout.rows - top)};
        int failed = 0;
        gaps.absent.push_back(TIFFGetStrileByteCountWithErr(tiff.get(), index, &failed) == 0 &&
                              TIFFGetStrileOffset(tiff.get(), index) == 0);
        if (gaps.absent.back()) {
          tiff.check(failed == 0);
          continue;
        }
        const auto size = static_cast<tmsize_t>(line * (tiled ? height : part.rows));
        const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        tiff.check(decode(tiff.get(), index, block.data, size) == size);
        for (std::size_t row = 0; row < static_cast<std::size_t>(part.rows); ++row) {
          std::uint8_t* to = samples.data + start + ((top + row) * layout.columns + left) * pixel;
          if (bits % 8 == 0) {
            std::memcpy(to, block.data + row * line, part.columns * pixel);
          } else {
            unpack(block.data + row * line, bits, part.columns * together, to);
          }
        }
      }
    }
  }
  return gaps;
}

// Gaps hold the no-data value if there is one, and otherwise stay zero.
void open_gaps(const Gaps& gaps, bool planar, StoredImage& image) {
  if (!image.no_data || std::count(gaps.absent.begin(), gaps.absent.end(), true) == 0) {
    return;
  }
  Raster::Traits traits = image.traits();
  traits.may_have_holes = true;
  const std::size_t across = (traits.columns + gaps.width - 1) / gaps.width;
  const std::size_t plane = planar ? gaps.absent.size() / image.channels.size() : 0;
  std::size_t first = 0;
  for (Channel& channel : image.channels) {
    channel.values =
        raster_from(traits, [=, stored = channel.values](const Window& window, float* values) {
          stored->read(window, values);
          for (int row = window.row; row < window.row + window.rows; ++row) {
            for (int column = window.column; column < window.column + window.columns;
                 ++column, ++values) {
              if (gaps.absent[first + row / gaps.height * across + column / gaps.width]) {
                *values = kHole;
              }
            }
          }
        });
    first += plane;
  }
}

std::vector<Colour> palette_of(const Tiff& tiff, int bits) {
  std::array<std::uint16_t*, 3> parts{};
  std::vector<Colour> palette;
  if (bits <= 16 &&
      TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &parts[0], &parts[1], &parts[2]) != 0) {
    for (int index = 0; index < 1 << bits; ++index) {
      const auto level = [&](int part) {
        return static_cast<std::uint8_t>(parts[part][index] >> 8);
      };
      palette.push_back({level(0), level(1), level(2), 255});
    }
  }
  return palette;
}

void prepare_decoder(const Tiff& tiff, int photometric, const std::string& place) {
  const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0 ||
      (photometric == PHOTOMETRIC_YCBCR && compression != COMPRESSION_JPEG)) {
    throw Error(ErrorKind::input, place,
                fmt::format("TIFF compression {} with colour model {} cannot be read", compression,
                            photometric),
                "export it as grey or RGB, with Deflate or LZW");
  }
  if (photometric == PHOTOMETRIC_YCBCR) {
    TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
}

}  // namespace

StoredImage read_tiff(const FileBytes& file, const std::string& place) {
  const Tiff tiff(file.bytes, place);
  const std::uint32_t columns = tiff.field(TIFFTAG_IMAGEWIDTH, 0U);
  const std::uint32_t rows = tiff.field(TIFFTAG_IMAGELENGTH, 0U);
  const int channels = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  const int bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const int photometric = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  check_size(place, columns, rows, channels);
  prepare_decoder(tiff, photometric, place);
  SampleLayout layout{
      .columns = static_cast<int>(columns),
      .rows = static_cast<int>(rows),
      .channels = channels,
      .type =
          type_of(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), bits, place),
      .order = native_order(),
      .planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
      .full_scale = bits % 8 == 0 ? 0 : static_cast<float>((1 << bits) - 1)};
  const Gaps gaps = read_blocks(tiff, bits, layout, place);

  StoredImage image = image_of(layout, place, "TIFF");
  if (photometric == PHOTOMETRIC_PALETTE && channels == 1) {
    image.palette = palette_of(tiff, bits);
  }
  apply_geo_tags({.pixel_scale = tiff.list<double>(33550, TIFF_DOUBLE),
                  .tie_points = tiff.list<double>(33922, TIFF_DOUBLE),
                  .matrix = tiff.list<double>(34264, TIFF_DOUBLE),
                  .keys = tiff.list<std::uint16_t>(34735, TIFF_SHORT),
                  .no_data = tiff.text(42113),
                  .metadata = tiff.text(42112)},
                 image);
  open_gaps(gaps, layout.planar, image);
  return image;
}

}  // namespace strew::raster
