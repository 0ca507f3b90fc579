#include "io/raster/open.hpp"

#include <fmt/format.h>

#include <system_error>

#include "io/file/files.hpp"
#include "io/raster/encoders.hpp"
#include "io/raster/stored.hpp"
#include "strew/error.hpp"

namespace strew {
namespace {

Image image_from(const raster::StoredImage& stored) {
  const raster::StoredImage direct = raster::direct_colour(stored);
  const Raster::Traits& traits = direct.traits();
  Image image{traits.columns, traits.rows, std::min(static_cast<int>(direct.channels.size()), 4)};
  const std::uint64_t count =
      static_cast<std::uint64_t>(image.columns) * image.rows * image.channels;
  if (count * sizeof(float) > raster::kMostDecodedBytes) {
    throw Error(
        ErrorKind::input, stored.place,
        fmt::format("{} by {} pixels are too many for a picture", image.columns, image.rows),
        "scale it down");
  }
  image.values.resize(count);
  for (int row = 0; row < image.rows; ++row) {
    for (int channel = 0; channel < image.channels; ++channel) {
      std::size_t at = static_cast<std::size_t>(row) * image.columns * image.channels + channel;
      for (const float value : raster::read_row(*direct.channels[channel].values, row)) {
        const float share = value / traits.full_scale;
        image.values[at] = direct.min_is_white && channel == 0 ? 1 - share : share;
        at += image.channels;
      }
    }
  }
  return image;
}

raster::ImageRows rows_of(const fs::path& path, const Image& image) {
  const std::size_t row_size = static_cast<std::size_t>(image.columns) * image.channels;
  if (image.columns < 1 || image.rows < 1 || image.channels < 1 || image.channels > 4 ||
      image.values.size() != row_size * image.rows) {
    throw Error(ErrorKind::usage, path_text(path),
                fmt::format("{} values do not make {} by {} pixels of {} channels",
                            image.values.size(), image.columns, image.rows, image.channels),
                "pass 1 to 4 values for each pixel");
  }
  return {image.columns, image.rows, image.channels,
          [&image, row_size](int row) { return &image.values[row * row_size]; }};
}

// `memory` is as for an OutputFile.
void encode_rows(const fs::path& path, const raster::ImageRows& image, const ImageOptions& options,
                 std::string* memory) {
  const auto refuse = [&](std::string problem, std::string fix) {
    return Error(ErrorKind::usage, path_text(path), std::move(problem), std::move(fix));
  };
  const std::string extension = extension_of(path);
  if (extension != ".png" && extension != ".exr") {
    throw refuse("a picture can be written only as PNG or EXR", "end its name in .png or .exr");
  }
  const bool png = extension == ".png";
  const std::array types = png ? std::array{SampleType::u8, SampleType::u16}
                               : std::array{SampleType::f32, SampleType::f16};
  const SampleType type = options.sample_type.value_or(types[0]);
  if (type != types[0] && type != types[1]) {
    throw refuse(fmt::format("a {} file cannot hold {} samples", extension, name_of(type)),
                 "use .png for u8 and u16, and .exr for f16 and f32");
  }
  OutputFile file(path, memory);
  png ? raster::encode_png(image, options, file)
      : raster::encode_exr(image, type, options.software, file);
  file.commit();
}

}  // namespace

Image decode_image(Bytes bytes, const std::string& place) {
  Warnings unused;  // Only raw files raise any.
  raster::Findings findings{unused};
  return image_from(raster::decode({bytes}, place, "", {}, findings));
}

Image read_image(const std::filesystem::path& path) {
  Warnings unused;
  raster::Findings findings{unused};
  return image_from(raster::open_file(path, {}, findings, raster::Sidecars::none));
}

std::vector<std::uint8_t> encode_image(const std::filesystem::path& path, const Image& image,
                                       const ImageOptions& options) {
  std::string bytes;
  encode_rows(path, rows_of(path, image), options, &bytes);
  return {bytes.begin(), bytes.end()};
}

void raster::write_rows(const std::filesystem::path& path, const ImageRows& image,
                        const ImageOptions& options) {
  encode_rows(path, image, options, nullptr);
}

void write_image(const std::filesystem::path& path, const Image& image,
                 const ImageOptions& options) {
  raster::write_rows(path, rows_of(path, image), options);
}

// A process may hold few files open, so the rest of a long sequence waits under hidden names.
void FileSet::add(const fs::path& path, Bytes bytes) {
  constexpr std::size_t kMostOpen = 64;
  if (open_.size() < kMostOpen) {
    open_.emplace_back(path).write(bytes);
    return;
  }
  const fs::path spare =
      resolve_path(path.parent_path(), fmt::format(".{}.part", path_text(path.filename())));
  write_file(hidden_.emplace_back(spare, path).first, bytes);
}

FileSet::~FileSet() {
  std::error_code ignored;
  for (const auto& [spare, path] : hidden_) {
    fs::remove(spare, ignored);
  }
}

void FileSet::add_text(const fs::path& path, std::string_view text) { add(path, bytes_of(text)); }

void FileSet::add_image(const fs::path& path, const Image& image, const ImageOptions& options) {
  add(path, encode_image(path, image, options));
}

void FileSet::commit() {
  for (; !open_.empty(); open_.pop_front()) {
    open_.front().commit();
  }
  for (const auto& [spare, path] : hidden_) {
    try {
      replace_file(spare, path);
    } catch (const fs::filesystem_error& failure) {
      throw Error(ErrorKind::output, path_text(path),
                  "cannot replace it: " + failure.code().message(), "choose another name");
    }
  }
  hidden_.clear();
}

}  // namespace strew
