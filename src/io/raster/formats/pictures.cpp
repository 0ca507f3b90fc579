// Picture formats.
#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStringAttribute.h>
#include <ImfXdr.h>
#include <fmt/format.h>
#include <png.h>
#include <stb_image.h>

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <exception>
#include <numeric>

#include "base/parallel.hpp"
#include "io/raster/decoded.hpp"
#include "io/raster/encoders.hpp"
#include "io/raster/stored.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
// PNG, in and out, through libpng.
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
  layout.data = decoded(file, place, stride * layout.rows, [&](std::uint8_t* pixels) {
    int passes = 0;
    call([&] {
      png_set_packing(png.codec);
      passes = png_set_interlace_handling(png.codec);
    });
    for (; passes > 0; --passes) {
      for (int row = 0; row < layout.rows; ++row) {
        check_cancelled();
        call([&] { png_read_row(png.codec, pixels + row * stride, nullptr); });
      }
    }
    call([&] { png_read_end(png.codec, nullptr); });
  });
  StoredImage image = image_of(layout, place, "PNG");
  read_palette_and_transparency(png, image);
  return image;
}

void encode_png(const ImageRows& image, const ImageOptions& options, OutputFile& output) {
  constexpr std::size_t kBytesInAWrite = std::size_t{1} << 20U;
  constexpr std::array kColourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const bool deep = options.sample_type == SampleType::u16;
  const double full_scale = deep ? 65535 : 255;
  std::vector<std::uint8_t> row(std::size_t{deep ? 2U : 1U} * image.columns * image.channels);
  std::vector<std::uint8_t> file;
  std::string key = "Software";
  std::string software = options.software;
  Png png(true);
  const auto append = [](png_structp codec, png_bytep from, std::size_t count) {
    auto& bytes = *static_cast<std::vector<std::uint8_t>*>(png_get_io_ptr(codec));
    bytes.insert(bytes.end(), from, from + count);
  };
  png_set_write_fn(png.codec, &file, append, [](png_structp) {});
  const auto call = [&](const auto& calls) {
    if (png.succeeds(calls)) {
      return;
    }
    // libpng has no error codes, and both of its messages for this end alike.
    if (std::string_view(png.complaint.data()).ends_with(" memory")) {
      throw std::bad_alloc();
    }
    throw Error(ErrorKind::output, "PNG", fmt::format("libpng says '{}'", png.complaint.data()),
                "write a smaller picture");
  };
  call([&] {
    png_set_IHDR(png.codec, png.info, image.columns, image.rows, deep ? 16 : 8,
                 kColourTypes.at(image.channels - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    png_set_gAMA_fixed(png.codec, png.info, options.srgb ? 45455 : PNG_FP_1);
    if (options.srgb) {
      png_set_sRGB(png.codec, png.info, PNG_sRGB_INTENT_PERCEPTUAL);
    }
    png_text tag{
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = key.data(), .text = software.data()};
    png_set_text(png.codec, png.info, &tag, software.empty() ? 0 : 1);
    png_set_filter(png.codec, 0, PNG_FILTER_UP);  // It suits smooth data, and costs little.
    png_set_compression_level(png.codec, 4);
    png_write_info(png.codec, png.info);
  });
  for (int number = 0; number < image.rows; ++number) {
    const float* from = image.row(number);
    for (auto to = row.begin(); to != row.end(); ++from) {
      const double value = *from > 0 ? std::min(*from, 1.0F) : 0.0;  // NaN too becomes 0.
      const int level = (static_cast<int>(2 * value * full_scale) + 1) / 2;
      if (deep) {
        *to++ = static_cast<std::uint8_t>(level >> 8);
      }
      *to++ = static_cast<std::uint8_t>(level);
    }
    call([&] { png_write_row(png.codec, row.data()); });
    if (file.size() >= kBytesInAWrite) {
      output.write(file);
      file.clear();
    }
  }
  call([&] { png_write_end(png.codec, nullptr); });
  output.write(file);
}

// JPEG, BMP and TGA through stb_image, with the checks that it lacks, and Photoshop's flattened
// picture. stb_image refuses the grey PSDs that heightmaps are, and alters the colours of a splat
// map wherever its fourth weight is partial.
namespace {

// The unsigned number that the first `count` bytes at `bytes` spell, the highest first.
std::uint32_t big_endian(const std::uint8_t* bytes, int count) {
  std::uint32_t value = 0;
  for (int index = 0; index < count; ++index) {
    value = value << 8 | bytes[index];
  }
  return value;
}

// stb_image takes zeros for whatever a file lacks, so this notes when it wants more than there is.
struct Source {
  Bytes rest;
  const char* look_ahead = nullptr;  // Its own buffer, which it fills first and need not use up.
  bool ran_out = false;

  static int read(void* self, char* to, int wanted) {
    Source& source = *static_cast<Source*>(self);
    source.look_ahead = source.look_ahead != nullptr ? source.look_ahead : to;
    const int count = static_cast<int>(std::min<std::size_t>(wanted, source.rest.size()));
    source.ran_out |= count < (to == source.look_ahead ? 1 : wanted);
    std::copy_n(source.rest.begin(), count, to);
    source.rest = source.rest.subspan(count);
    return count;
  }

  static void skip(void* self, int count) {
    Source& source = *static_cast<Source*>(self);
    source.ran_out |= static_cast<std::size_t>(count) > source.rest.size();
    source.rest = source.rest.subspan(std::min<std::size_t>(count, source.rest.size()));
  }

  static int at_end(void* self) { return static_cast<Source*>(self)->rest.empty() ? 1 : 0; }
};

// `densest` is the most pixels that one byte of the format can stand for.
StoredImage read_with_stb(const FileBytes& file, const std::string& place,
                          const std::string& format, std::uint64_t densest) {
  const stbi_io_callbacks callbacks{Source::read, Source::skip, Source::at_end};
  const auto refuse = [&] {
    return Error(ErrorKind::input, place,
                 fmt::format("it is damaged, or a kind of {} that cannot be read", format),
                 "export it again, as a PNG if you can");
  };
  SampleLayout layout;
  Source header{file.bytes};
  if (stbi_info_from_callbacks(&callbacks, &header, &layout.columns, &layout.rows,
                               &layout.channels) == 0) {
    throw refuse();
  }
  const std::int64_t rows = std::abs(std::int64_t{layout.rows});  // Negative in a top-down BMP.
  check_size(place, layout.columns, rows);
  if (static_cast<std::uint64_t>(layout.columns * rows) > densest * file.bytes.size()) {
    throw_truncated(place);
  }

  Source source{file.bytes};
  const std::shared_ptr<stbi_uc> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &layout.columns, &layout.rows, &layout.channels,
                               0),
      stbi_image_free);
  if (source.ran_out) {
    throw_truncated(place);
  }
  if (!pixels) {
    throw refuse();
  }
  const std::size_t size = static_cast<std::size_t>(layout.columns) * layout.rows * layout.channels;
  layout.data = {{pixels.get(), size}, pixels};
  return image_of(layout, place, format);
}

// stb_image before 2.28 writes past a Huffman table that claims over 256 codes.
void check_huffman_tables(Bytes tables, const std::string& place) {
  constexpr std::size_t kHeader = 17;
  while (!tables.empty()) {
    const std::size_t codes =
        tables.size() < kHeader ? 0 : std::accumulate(&tables[1], tables.data() + kHeader, 0);
    if (codes > 256 || kHeader + codes > tables.size()) {
      throw_damaged(place, "a Huffman table is too long");
    }
    tables = tables.subspan(kHeader + codes);
  }
}

// Walks the markers to the one that ends the picture.
void check_segments(Bytes bytes, const std::string& place) {
  constexpr int kTables = 0xC4;
  constexpr int kScan = 0xDA;
  constexpr int kEnd = 0xD9;
  bool scanned = false;
  for (std::size_t at = 2; at + 1 < bytes.size(); ++at) {
    const int marker = bytes[at] == 0xFF ? bytes[at + 1] : 0;
    if (marker == kEnd && scanned) {
      return;
    }
    if (marker == 0 || marker == 0xFF || (marker >= 0xD0 && marker < kEnd)) {
      continue;  // Coded data, padding, or a marker with no segment.
    }
    const std::size_t length = at + 4 <= bytes.size() ? big_endian(&bytes[at + 2], 2) : 0;
    if (length < 2 || at + 2 + length > bytes.size()) {
      break;
    }
    if (marker == kTables) {
      check_huffman_tables(bytes.subspan(at + 4, length - 2), place);
    }
    scanned |= marker == kScan;
    at += 1 + length;
  }
  throw_truncated(place);
}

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

StoredImage read_jpeg(const FileBytes& file, const std::string& place) {
  check_segments(file.bytes, place);
  return read_with_stb(file, place, "JPEG", 1024);
}

StoredImage read_bmp(const FileBytes& file, const std::string& place) {
  return read_with_stb(file, place, "BMP", 8);
}

StoredImage read_tga(const FileBytes& file, const std::string& place) {
  // TGA has no signature. This keeps stb_image from trying its other formats on the bytes.
  if (file.bytes.size() < 18 || file.bytes[1] > 1) {
    throw_damaged(place, "it does not start as a TGA does");
  }
  return read_with_stb(file, place, "TGA", 64);
}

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
  StoredImage image = image_of(layout, place, "PSD");
  image.has_alpha = false;  // Its further channels are saved selections.
  return image;
}

// OpenEXR, in and out. A file of several parts or levels gives its first.
namespace {

class MemoryStream final : public Imf::IStream {
 public:
  explicit MemoryStream(Bytes bytes) : Imf::IStream("EXR"), bytes_(bytes) {}

  bool read(char* to, int count) override {
    if (count < 0 || at_ > bytes_.size() || static_cast<std::size_t>(count) > bytes_.size() - at_) {
      throw Iex::InputExc("It ends early");
    }
    std::copy_n(bytes_.data() + at_, count, to);
    at_ += count;
    return at_ < bytes_.size();
  }
  std::uint64_t tellg() override { return at_; }
  void seekg(std::uint64_t position) override { at_ = position; }

 private:
  Bytes bytes_;
  std::uint64_t at_ = 0;
};

// OpenEXR finishes a file in a destructor, which hides a failure. So one is kept, to be asked for.
class OutputStream final : public Imf::OStream {
 public:
  explicit OutputStream(OutputFile& file) : Imf::OStream("EXR"), file_(file) {}

  void write(const char* bytes, int count) override {
    try {
      if (!failure_) {
        file_.write_at(at_, bytes_of(std::string_view(bytes, count)));
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    at_ += count;
  }
  std::uint64_t tellp() override { return at_; }
  void seekp(std::uint64_t position) override { at_ = position; }

  void check() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  OutputFile& file_;
  std::uint64_t at_ = 0;
  std::exception_ptr failure_;
};

std::uint32_t little_endian(const char* bytes) {
  std::uint32_t value = 0;
  Imf::Xdr::read<Imf::CharPtrIO>(bytes, value);
  return value;
}

// Opening a file allocates by what its header claims, so the claims are checked first. OpenEXR's
// own limit is one setting for the whole process, which a library must leave alone.
void check_header(Bytes bytes, const std::string& place) {
  std::string_view rest = text_of(bytes).substr(std::min<std::size_t>(8, bytes.size()));
  while (!rest.starts_with('\0')) {
    // An attribute is a name, a type, a length and a value.
    const std::size_t name_end = rest.find('\0');
    const std::size_t type_end = name_end < rest.size() ? rest.find('\0', name_end + 1) : name_end;
    if (type_end >= rest.size() || type_end + 5 > rest.size() ||
        little_endian(&rest[type_end + 1]) > rest.size() - type_end - 5) {
      throw_truncated(place);
    }
    const std::string_view name = rest.substr(0, name_end);
    const std::string_view value = rest.substr(type_end + 5, little_endian(&rest[type_end + 1]));
    const auto number = [&](int index) {
      return std::int64_t{static_cast<std::int32_t>(little_endian(&value[4 * index]))};
    };
    if (name == "dataWindow" && value.size() == 16) {
      check_size(place, number(2) - number(0) + 1, number(3) - number(1) + 1);
    } else if (name == "tiles" && value.size() >= 8) {
      check_size(place, number(0), number(1));
    }
    rest.remove_prefix(type_end + 5 + value.size());
  }
}

// Colours first, as in any other picture, and then the rest by name.
std::vector<std::string> channel_names(const Imf::ChannelList& channels) {
  std::vector<std::string> names;
  for (const char* usual : {"R", "G", "B", "Y", "A"}) {
    if (channels.findChannel(usual) != nullptr) {
      names.emplace_back(usual);
    }
  }
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const bool whole = channel.channel().xSampling == 1 && channel.channel().ySampling == 1;
    if (whole && std::find(names.begin(), names.end(), channel.name()) == names.end()) {
      names.emplace_back(channel.name());
    }
  }
  return names;
}

StoredImage read_pixels(const FileBytes& file, Imf::InputFile& input, const std::string& place) {
  const Imath::Box2i box = input.header().dataWindow();
  const Imf::ChannelList& channels = input.header().channels();
  const std::vector<std::string> names = channel_names(channels);
  const bool halves = std::all_of(names.begin(), names.end(), [&](const std::string& name) {
    return channels[name].type == Imf::HALF;
  });
  const SampleLayout shape{.columns = box.max.x - box.min.x + 1,
                           .rows = box.max.y - box.min.y + 1,
                           .channels = static_cast<int>(names.size()),
                           .type = halves ? SampleType::f16 : SampleType::f32,
                           .order = native_order(),
                           .planar = true};
  check_size(place, shape.columns, shape.rows, shape.channels);
  const std::uint64_t plane =
      static_cast<std::uint64_t>(shape.columns) * shape.rows * size_of(shape.type);
  SampleLayout layout = shape;
  layout.data = decoded(file, place, plane * names.size(), [&](std::uint8_t* samples) {
    constexpr int kRowsAtOnce = 256;  // No compression has larger blocks.
    Imf::FrameBuffer frame;
    for (std::size_t index = 0; index < names.size(); ++index) {
      frame.insert(names[index],
                   Imf::Slice::Make(halves ? Imf::HALF : Imf::FLOAT, samples + index * plane, box));
    }
    input.setFrameBuffer(frame);
    for (int row = 0; row < shape.rows; row += kRowsAtOnce) {
      check_cancelled();
      input.readPixels(box.min.y + row, box.min.y + (std::min(row + kRowsAtOnce, shape.rows) - 1));
    }
  });
  StoredImage image = image_of(layout, place, "EXR");
  for (std::size_t index = 0; index < names.size(); ++index) {
    image.channels[index].name = names[index] == "Y" ? "grey" : lower_case(names[index]);
  }
  image.has_alpha = names.size() > 1 && channels.findChannel("A") != nullptr;
  return image;
}

}  // namespace

StoredImage read_exr(const FileBytes& file, const std::string& place) {
  check_header(file.bytes, place);
  try {
    MemoryStream stream(file.bytes);
    Imf::InputFile input(stream, 0);
    return read_pixels(file, input, place);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& failure) {
    throw_damaged(place, fmt::format("OpenEXR says '{}'", failure.what()));
  }
}

void encode_exr(const ImageRows& image, SampleType type, const std::string& software,
                OutputFile& file) {
  const bool as_halves = type == SampleType::f16;
  std::vector<float> floats(static_cast<std::size_t>(image.columns) * image.channels);
  std::vector<Imath::half> halves(floats.size());
  const Imf::PixelType pixel_type = as_halves ? Imf::HALF : Imf::FLOAT;
  const std::size_t step = static_cast<std::size_t>(size_of(type)) * image.channels;
  Imf::Header header(image.columns, image.rows);
  if (!software.empty()) {
    header.insert("software", Imf::StringAttribute(software));
  }
  Imf::FrameBuffer frame;
  for (int channel = 0; channel < image.channels; ++channel) {
    const std::string name(1, (image.channels <= 2 ? "YA" : "RGBA")[channel]);
    void* first = as_halves ? static_cast<void*>(&halves[channel]) : &floats[channel];
    header.channels().insert(name, Imf::Channel(pixel_type));
    frame.insert(name, Imf::Slice(pixel_type, static_cast<char*>(first), step, 0));
  }
  OutputStream stream(file);
  {
    Imf::OutputFile output(stream, header, 0);
    output.setFrameBuffer(frame);
    for (int row = 0; row < image.rows; ++row) {
      const float* values = image.row(row);
      if (as_halves) {
        std::copy_n(values, halves.size(), halves.begin());
      } else {
        std::copy_n(values, floats.size(), floats.begin());
      }
      output.writePixels(1);
      stream.check();
    }
  }
  stream.check();
}

}  // namespace strew::raster
