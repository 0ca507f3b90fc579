// Files with no header. Their length gives the readings that fit, and the samples judge between
// those: real ground is smooth, and any wrong reading of it is rough.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/raster/stored.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

constexpr int kMostAspect = 16;  // Of a shape that is suggested.

struct Reading {
  SampleLayout layout;
  double roughness = 0;
};

// The mean step between neighbours over the range of values, from a few runs of samples: near 0
// for terrain and masks, and about 1/3 for noise.
double roughness_of(const SampleLayout& layout) {
  constexpr int kProbes = 8;
  const SharedRaster raster = image_of(layout, "", "").channels[0].values;
  const int run = std::min(layout.columns, 512);
  double steps = 0;
  double pairs = 0;
  double absurd = 0;
  Range range{HUGE_VAL, -HUGE_VAL};
  for (int probe = 0; probe < kProbes && run > 1 && layout.rows > 1; ++probe) {
    const std::vector<float> values =
        read_window(*raster, {(layout.columns - run) * (3 * probe % kProbes) / (kProbes - 1),
                              (layout.rows - 1) * (2 * probe + 1) / (2 * kProbes), run, 2});
    for (int at = 0; at + 1 < run; ++at) {
      const double value = values[at];
      const double step = std::abs(values[at + 1] - value) + std::abs(values[at + run] - value);
      if (is_float(layout.type) && value != 0 &&
          (std::abs(value) < 1e-20 || std::abs(value) > 1e7)) {
        ++absurd;
      } else if (!std::isnan(step) && (!is_float(layout.type) || step < 1e8)) {
        steps += step / 2;
        ++pairs;
        range = {std::min(range.min, value), std::max(range.max, value)};
      }
    }
  }
  // Ground is never 1e-20 m or 1e7 m high, but floats made of the wrong bytes often are.
  const double share_absurd = absurd / std::max(absurd + pairs, 1.0);
  return share_absurd + (range.max > range.min ? steps / pairs / (range.max - range.min) : 0);
}

std::vector<SampleType> types_to_try(const RasterStorage& storage) {
  if (storage.sample_type) {
    return {*storage.sample_type};
  }
  return {SampleType::u16, SampleType::f32, SampleType::u8};
}

// Every reading whose shape `wanted` accepts, the smoothest first.
template <class Wanted>
std::vector<Reading> readings_of(const FileBytes& file, const RasterStorage& storage,
                                 const Wanted& wanted) {
  std::vector<Reading> readings;
  for (const SampleType type : types_to_try(storage)) {
    const auto count = static_cast<std::int64_t>(file.bytes.size() / size_of(type));
    const std::int64_t widest = file.bytes.size() % size_of(type) == 0 ? count : 0;
    // No shape within kMostAspect is wider than this, but a stated one may be.
    const auto likely = static_cast<std::int64_t>(std::sqrt(1.0 * kMostAspect * count)) + 1;
    const std::int64_t first = storage.resolution ? (*storage.resolution)[0] : 1;
    const std::int64_t last = std::min({storage.resolution ? first : likely, widest, kMostSide});
    for (std::int64_t columns = first; columns <= last; ++columns) {
      const std::int64_t rows = count / columns;
      if (rows * columns == count && rows <= kMostSide && wanted(columns, rows)) {
        const SampleLayout layout{.data = file,
                                  .columns = static_cast<int>(columns),
                                  .rows = static_cast<int>(rows),
                                  .type = type,
                                  .order = storage.byte_order.value_or(ByteOrder::little)};
        readings.push_back({layout, roughness_of(layout)});
      }
    }
  }
  std::stable_sort(readings.begin(), readings.end(),
                   [](const Reading& a, const Reading& b) { return a.roughness < b.roughness; });
  return readings;
}

std::string shape_text(const SampleLayout& layout) {
  return fmt::format("{} by {} {}", layout.columns, layout.rows, name_of(layout.type));
}

std::string resolution_text(const SampleLayout& layout) {
  return fmt::format("\"resolution\": [{}, {}]", layout.columns, layout.rows);
}

[[noreturn]] void throw_no_square(const FileBytes& file, const std::string& place,
                                  const RasterStorage& storage) {
  const std::vector<Reading> readings = readings_of(file, storage, [](auto columns, auto rows) {
    return std::max(columns, rows) <= kMostAspect * std::min(columns, rows);
  });
  std::string problem = fmt::format("its {} bytes make no square of samples", file.bytes.size());
  for (std::size_t index = 0; index < std::min<std::size_t>(readings.size(), 4); ++index) {
    problem += (index == 0 ? ", but would make " : " or ") + shape_text(readings[index].layout);
  }
  throw Error(ErrorKind::input, place, problem,
              fmt::format("add {}, or copy the file again if it was cut short",
                          readings.empty() ? "\"resolution\": [columns, rows]"
                                           : resolution_text(readings[0].layout) +
                                                 ", which looks the most like ground"));
}

Reading stated_reading(const FileBytes& file, const std::string& place,
                       const RasterStorage& storage) {
  const std::array<int, 2> size = *storage.resolution;
  check_size(place, size[0], size[1]);
  const std::vector<Reading> readings =
      readings_of(file, storage, [&](auto, auto rows) { return rows == size[1]; });
  if (readings.empty()) {
    const SampleType type = types_to_try(storage)[0];
    throw Error(ErrorKind::input, place,
                fmt::format("it has {} bytes, where {} by {} {} samples take {}", file.bytes.size(),
                            size[0], size[1], name_of(type),
                            std::int64_t{size_of(type)} * size[0] * size[1]),
                "correct \"resolution\" or \"sample_type\", or copy the file again if it was cut "
                "short");
  }
  return readings[0];
}

Reading square_reading(const FileBytes& file, const std::string& place,
                       const RasterStorage& storage, Findings& findings) {
  const std::vector<Reading> squares =
      readings_of(file, storage, [](auto columns, auto rows) { return columns == rows; });
  if (squares.empty()) {
    throw_no_square(file, place, storage);
  }
  const Reading& best = squares[0];
  if (squares.size() > 1) {
    const bool plain = best.roughness < squares[1].roughness / 3;
    (plain ? findings.warnings : findings.doubts)
        .push_back({place,
                    fmt::format("its length fits {} and {}; the first looks more like ground",
                                shape_text(best.layout), shape_text(squares[1].layout)),
                    fmt::format("add \"sample_type\": \"{}\" to confirm it, or the other type",
                                name_of(best.layout.type))});
  }
  const std::vector<Reading> oblongs = readings_of(file, storage, [](auto columns, auto rows) {
    return columns != rows && std::max(columns, rows) <= 4 * std::min(columns, rows);
  });
  if (!oblongs.empty() && oblongs[0].roughness < best.roughness / 3) {
    findings.doubts.push_back(
        {place,
         fmt::format("its length fits {}, and also {}, which looks "
                     "more like ground",
                     shape_text(best.layout), shape_text(oblongs[0].layout)),
         "add " + resolution_text(oblongs[0].layout) + ", or the size that it has"});
  }
  return best;
}

void check_bytes(const Reading& reading, const std::string& place, const RasterStorage& storage,
                 Findings& findings) {
  constexpr double kRough = 0.02;
  SampleLayout other = reading.layout;
  other.order = ByteOrder::big;
  if (!storage.byte_order && reading.roughness > kRough &&
      roughness_of(other) < reading.roughness / 3) {
    findings.doubts.push_back(
        {place, "its samples look like noise, and like ground with their bytes swapped",
         "add \"byte_order\": \"big\", or \"little\" if they are right"});
  }
}

// Degrees from a letter and digits, such as "s03".
std::optional<double> degrees_of(std::string_view text, char positive, char negative) {
  if ((text[0] != positive && text[0] != negative) ||
      text.find_first_not_of("0123456789", 1) != std::string_view::npos) {
    return std::nullopt;
  }
  return parse_number(text.substr(1)).value_or(0) * (text[0] == negative ? -1 : 1);
}

}  // namespace

StoredImage read_raw(const FileBytes& file, const std::string& place, const RasterStorage& storage,
                     Findings& findings) {
  const Reading reading = storage.resolution ? stated_reading(file, place, storage)
                                             : square_reading(file, place, storage, findings);
  check_bytes(reading, place, storage, findings);
  StoredImage image = image_of(reading.layout, place, "raw");
  image.mapped = true;
  return image;
}

StoredImage read_hgt(const FileBytes& file, const std::string& place) {
  // 3 and 1 arc-seconds; far from the equator, some sets have half as many columns.
  constexpr std::array<std::array<int, 2>, 3> kSizes = {{{1201, 1201}, {3601, 3601}, {1801, 3601}}};
  const auto* size = std::find_if(kSizes.begin(), kSizes.end(), [&](const auto& known) {
    return std::size_t{2} * known[0] * known[1] == file.bytes.size();
  });
  if (size == kSizes.end()) {
    throw_damaged(place, fmt::format("{} bytes are not the 1201 or 3601 rows of an SRTM tile",
                                     file.bytes.size()));
  }
  const auto [columns, rows] = *size;
  StoredImage image =
      image_of({file, columns, rows, 1, SampleType::i16, ByteOrder::big}, place, "SRTM");
  image.mapped = true;
  image.is_elevation = true;
  image.no_data = -32768;

  const std::string name = lower_case(place.substr(place.find_last_of('/') + 1));
  for (std::size_t at = 0; at + 7 <= name.size() && !image.grid; ++at) {
    const std::optional<double> south = degrees_of(name.substr(at, 3), 'n', 's');
    const std::optional<double> west = degrees_of(name.substr(at + 3, 4), 'e', 'w');
    if (south && west) {
      image.grid = {"EPSG:4326", *west, *south + 1, 1.0 / (columns - 1), -1.0 / (rows - 1)};
      image.crs = {.definition = "EPSG:4326", .name = "EPSG:4326", .geographic = true, .unit = 1};
    }
  }
  return image;
}

}  // namespace strew::raster
