// ESRI's ASCII grid: a header of names and numbers, then the values with the north row first.

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <map>

#include "io/raster/adaptors.hpp"
#include "io/raster/formats/formats.hpp"
#include "io/raster/formats/words.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

using Header = std::map<std::string, double, std::less<>>;

// Some programs write the decimal comma of their locale, or a word for a hole.
double value_of(std::string_view word, const Words& words, const std::string& place) {
  if (word.empty()) {
    throw_truncated(place);
  }
  if (const std::optional<double> number = parse_number(word)) {
    return *number;
  }
  std::string mended = lower_case(word);
  std::replace(mended.begin(), mended.end(), ',', '.');
  if (const std::optional<double> number = parse_number(mended)) {
    return *number;
  }
  constexpr std::array<std::string_view, 6> kNothing = {"nan", "-nan", "inf", "-inf", "null", "*"};
  if (std::find(kNothing.begin(), kNothing.end(), mended) == kNothing.end()) {
    throw Error(ErrorKind::input, fmt::format("{}:{}", place, words.line()),
                excerpt(word) + " is not a number", "correct it, or export the grid again");
  }
  return kHole;
}

Header read_header(Words& words, const std::string& place) {
  constexpr std::array<std::string_view, 12> kKeys = {
      "ncols",    "nrows", "xllcorner", "yllcorner",    "xllcenter", "yllcenter",
      "cellsize", "dx",    "dy",        "nodata_value", "nodata",    "nodatavalue"};
  Header header;
  for (;;) {
    const std::string key = lower_case(Words(words).next());
    if (std::find(kKeys.begin(), kKeys.end(), key) == kKeys.end()) {
      return header;
    }
    words.next();
    header[key.starts_with("nodata") ? "nodata" : key] = value_of(words.next(), words, place);
  }
}

double positive(const Header& header, std::string_view key, const std::string& place) {
  const auto found = header.find(key);
  if (found == header.end() || !(found->second > 0 && found->second < 1e15)) {
    throw_damaged(place, fmt::format("its header lacks a usable \"{}\"", key));
  }
  return found->second;
}

// Where the south-west sample lies along `axis`, which is "x" or "y".
double first_centre(const Header& header, const std::string& axis, double cell) {
  if (const auto centre = header.find(axis + "llcenter"); centre != header.end()) {
    return centre->second;
  }
  const auto corner = header.find(axis + "llcorner");
  return (corner == header.end() ? 0 : corner->second) + cell / 2;
}

MapGrid grid_of(const Header& header, int rows, const std::string& place) {
  const double width = positive(header, header.contains("dx") ? "dx" : "cellsize", place);
  const double height = positive(header, header.contains("dy") ? "dy" : "cellsize", place);
  return {{.east = first_centre(header, "x", width),
           .north = first_centre(header, "y", height) + (rows - 1) * height,
           .east_step = width,
           .north_step = -height},
          width,
          height};
}

}  // namespace

StoredImage read_ascii_grid(const FileBytes& file, const std::string& place) {
  const std::string text = decode_text(file.bytes, place);
  Words words(text);
  const Header header = read_header(words, place);
  const auto columns = static_cast<std::int64_t>(positive(header, "ncols", place));
  const auto rows = static_cast<std::int64_t>(positive(header, "nrows", place));
  check_size(place, columns, rows);
  const auto count = static_cast<std::uint64_t>(columns * rows);
  if (count > words.rest().size() / 2) {
    throw_truncated(place);
  }

  const Buffer samples(place, count * sizeof(float));
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto value = static_cast<float>(value_of(words.next(), words, place));
    std::memcpy(samples.data + index * sizeof(float), &value, sizeof(float));
  }
  if (!words.next().empty()) {
    throw Error(ErrorKind::input, fmt::format("{}:{}", place, words.line()),
                fmt::format("there are more values than {} columns by {} rows", columns, rows),
                "correct \"ncols\" and \"nrows\"");
  }

  StoredImage image = image_of({samples.held, static_cast<int>(columns), static_cast<int>(rows), 1,
                                SampleType::f32, native_order()},
                               place, "ESRI ASCII grid");
  image.is_elevation = true;
  image.grid = grid_of(header, static_cast<int>(rows), place);
  if (const auto no_data = header.find("nodata"); no_data != header.end()) {
    image.no_data = no_data->second;
  }
  return image;
}

}  // namespace strew::raster
