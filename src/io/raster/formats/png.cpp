// PNG, in and out, through libpng.

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <cstdio>

#include "io/raster/formats/formats.hpp"

namespace strew::raster {
namespace {

// One reading or writing. libpng's complaints are kept here, and not printed.
struct Png {
  explicit Png(bool to_write)
      : writing(to_write),
        codec((writing ? png_create_write_struct : png_create_read_struct)(
            PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, const char*) {})),
        info(png_create_info_struct(codec)) {
    if (info == nullptr) {
      throw std::bad_alloc();
    }
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() {
    writing ? png_destroy_write_struct(&codec, &info)
            : png_destroy_read_struct(&codec, &info, nullptr);
  }

  // libpng fails by a long jump, so `calls` may hold nothing that has a destructor.
  template <class Calls>
  bool succeeds(const Calls& calls) {
    if (setjmp(png_jmpbuf(codec)) != 0) {
      return false;
    }
    calls();
    return true;
  }

  static void on_error(png_structp from, const char* message) {
    auto& kept = static_cast<Png*>(png_get_error_ptr(from))->complaint;
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(from, 1);
  }

  std::array<char, 200> complaint{};
  bool writing;
  png_structp codec;
  png_infop info;
};

void read_palette_and_transparency(const Png& png, StoredImage& image) {
  png_bytep alphas = nullptr;
  int alpha_count = 0;
  png_color_16p key = nullptr;
  png_get_tRNS(png.codec, png.info, &alphas, &alpha_count, &key);
  if (png_get_color_type(png.codec, png.info) == PNG_COLOR_TYPE_PALETTE) {
    png_colorp colours = nullptr;
    int count = 0;
    png_get_PLTE(png.codec, png.info, &colours, &count);
    for (int index = 0; index < count; ++index) {
      const std::uint8_t alpha = index < alpha_count ? alphas[index] : 255;
      image.palette.push_back(
          {colours[index].red, colours[index].green, colours[index].blue, alpha});
    }
  } else if (key != nullptr && image.channels.size() == 1) {
    image.colour_key = {1.0F * key->gray};
  } else if (key != nullptr) {
    image.colour_key = {1.0F * key->red, 1.0F * key->green, 1.0F * key->blue};
  }
}

}  // namespace

StoredImage read_png(const FileBytes& file, const std::string& place) {
  Png png(false);
  const auto call = [&](const auto& calls) {
    if (!png.succeeds(calls)) {
      throw_damaged(place, png.complaint.data());
    }
  };
  Bytes rest = file.bytes;
  png_set_read_fn(png.codec, &rest, [](png_structp codec, png_bytep to, std::size_t count) {
    Bytes& left = *static_cast<Bytes*>(png_get_io_ptr(codec));
    if (count > left.size()) {
      png_error(codec, "it ends early");
    }
    std::copy_n(left.begin(), count, to);
    left = left.subspan(count);
  });
  png_set_user_limits(png.codec, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours are checked below.
  png_set_crc_action(png.codec, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  call([&] { png_read_info(png.codec, png.info); });

  const int depth = png_get_bit_depth(png.codec, png.info);
  SampleLayout layout{.columns = static_cast<int>(png_get_image_width(png.codec, png.info)),
                      .rows = static_cast<int>(png_get_image_height(png.codec, png.info)),
                      .channels = png_get_channels(png.codec, png.info),
                      .type = depth == 16 ? SampleType::u16 : SampleType::u8,
                      .order = ByteOrder::big,
                      .full_scale = static_cast<float>((1 << depth) - 1)};
  check_size(place, layout.columns, layout.rows);
  const std::uint64_t stride =
      std::uint64_t{1} * layout.columns * layout.channels * size_of(layout.type);
  const Buffer pixels(place, stride * layout.rows);
  call([&] {
    png_set_packing(png.codec);
    for (int passes = png_set_interlace_handling(png.codec); passes > 0; --passes) {
      for (int row = 0; row < layout.rows; ++row) {
        png_read_row(png.codec, pixels.data + row * stride, nullptr);
      }
    }
    png_read_end(png.codec, nullptr);
  });
  layout.data = pixels.held;
  StoredImage image = image_of(layout, place, "PNG");
  read_palette_and_transparency(png, image);
  return image;
}

std::vector<std::uint8_t> encode_png(const Image& image, const ImageOptions& options) {
  constexpr std::array kColourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const bool deep = options.sample_type == SampleType::u16;
  const double full_scale = deep ? 65535 : 255;
  std::vector<std::uint8_t> row(std::size_t{deep ? 2U : 1U} * image.columns * image.channels);
  std::vector<std::uint8_t> file;
  Png png(true);
  const auto append = [](png_structp codec, png_bytep from, std::size_t count) {
    auto& bytes = *static_cast<std::vector<std::uint8_t>*>(png_get_io_ptr(codec));
    bytes.insert(bytes.end(), from, from + count);
  };
  png_set_write_fn(png.codec, &file, append, [](png_structp) {});
  const bool written = png.succeeds([&] {
    png_set_IHDR(png.codec, png.info, image.columns, image.rows, deep ? 16 : 8,
                 kColourTypes.at(image.channels - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    png_set_gAMA_fixed(png.codec, png.info, options.srgb ? 45455 : PNG_FP_1);
    if (options.srgb) {
      png_set_sRGB(png.codec, png.info, PNG_sRGB_INTENT_PERCEPTUAL);
    }
    png_set_filter(png.codec, 0, PNG_FILTER_UP);  // It suits smooth data, and costs little.
    png_set_compression_level(png.codec, 4);
    png_write_info(png.codec, png.info);
    for (auto from = image.values.begin(); from != image.values.end();) {
      for (auto to = row.begin(); to != row.end(); ++from) {
        const double value = *from > 0 ? std::min(*from, 1.0F) : 0.0;  // NaN too becomes 0.
        const int level = (static_cast<int>(2 * value * full_scale) + 1) / 2;
        if (deep) {
          *to++ = static_cast<std::uint8_t>(level >> 8);
        }
        *to++ = static_cast<std::uint8_t>(level);
      }
      png_write_row(png.codec, row.data());
    }
    png_write_end(png.codec, nullptr);
  });
  if (!written) {
    throw Error(ErrorKind::output, "PNG", fmt::format("libpng says '{}'", png.complaint.data()),
                "write a smaller picture");
  }
  return file;
}

}  // namespace strew::raster
