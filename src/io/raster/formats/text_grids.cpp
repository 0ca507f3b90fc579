// Formats made of words: ESRI's ASCII grid and world file, and Netpbm's PGM, PPM and PFM.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "io/raster/stored.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

// Splits text at white space.
class Words {
 public:
  // From `comment`, if it is not 0, the rest of a line is skipped.
  explicit Words(std::string_view text, char comment = 0) : text_(text), comment_(comment) {}

  // Empty at the end.
  std::string_view next() {
    while (at_ < text_.size() && parts_words(text_[at_])) {
      at_ =
          is_space(text_[at_]) ? at_ + 1 : std::min(text_.find_first_of("\r\n", at_), text_.size());
    }
    const std::size_t start = at_;
    while (at_ < text_.size() && !parts_words(text_[at_])) {
      ++at_;
    }
    return text_.substr(start, at_ - start);
  }

  // All that follows the last word.
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  // Of the last word, from 1.
  [[nodiscard]] std::size_t line() const {
    return 1 + std::count(text_.begin(), text_.begin() + at_, '\n');
  }

 private:
  // Control characters count, such as the one with which old programs end a file.
  static bool is_space(char letter) { return letter > 0 && letter <= ' '; }
  [[nodiscard]] bool parts_words(char letter) const {
    return is_space(letter) || (letter == comment_ && letter != 0);
  }

  std::string_view text_;
  char comment_;
  std::size_t at_ = 0;
};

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

Georeference grid_of(const Header& header, int rows, const std::string& place) {
  const double width = positive(header, header.contains("dx") ? "dx" : "cellsize", place);
  const double height = positive(header, header.contains("dy") ? "dy" : "cellsize", place);
  return {.east = first_centre(header, "x", width),
          .north = first_centre(header, "y", height) + (rows - 1) * height,
          .east_step = width,
          .north_step = -height};
}

double next_number(Words& words, const std::string& place) {
  const std::string_view word = words.next();
  if (word.empty()) {
    throw_truncated(place);
  }
  const std::optional<double> number = parse_number(word);
  if (!number) {
    throw_damaged(place, fmt::format("line {} has something that is not a number", words.line()));
  }
  return *number;
}

int next_whole(Words& words, int least, int most, const std::string& place) {
  const double number = next_number(words, place);
  if (number < least || number > most || number != std::floor(number)) {
    throw_damaged(place, fmt::format("{}, on line {}, is not a whole number from {} to {}", number,
                                     words.line(), least, most));
  }
  return static_cast<int>(number);
}

// Reads the size and the scale, which follow the word `magic`.
SampleLayout read_header(std::string_view magic, Words& words, const std::string& place) {
  if (magic.size() != 2 || magic[0] != 'P' ||
      std::string_view("2356fF").find(magic[1]) == std::string_view::npos) {
    throw_damaged(place, "it does not start as a PGM, a PPM or a PFM does");
  }
  SampleLayout layout{.order = ByteOrder::big};
  layout.channels = magic == "P3" || magic == "P6" || magic == "PF" ? 3 : 1;
  layout.columns = next_whole(words, 1, std::numeric_limits<int>::max(), place);
  layout.rows = next_whole(words, 1, std::numeric_limits<int>::max(), place);
  check_size(place, layout.columns, layout.rows);
  if (magic == "Pf" || magic == "PF") {
    layout.type = SampleType::f32;
    layout.order = next_number(words, place) < 0 ? ByteOrder::little : ByteOrder::big;
  } else {
    layout.full_scale = static_cast<float>(next_whole(words, 1, 65535, place));
    layout.type = layout.full_scale > 255 ? SampleType::u16 : SampleType::u8;
  }
  return layout;
}

std::uint64_t count_of(const SampleLayout& layout) {
  return static_cast<std::uint64_t>(layout.columns) * layout.rows * layout.channels;
}

std::string format_of(const SampleLayout& layout) {
  if (layout.type == SampleType::f32) {
    return "PFM";
  }
  return layout.channels == 1 ? "PGM" : "PPM";
}

StoredImage read_plain(std::string_view text, const std::string& place) {
  Words words(text, '#');
  SampleLayout layout = read_header(words.next(), words, place);
  if (count_of(layout) > words.rest().size() / 2) {
    throw_truncated(place);
  }
  const Buffer samples(place, count_of(layout) * size_of(layout.type));
  std::uint8_t* to = samples.data;
  for (std::uint64_t index = 0; index < count_of(layout); ++index) {
    const int value = next_whole(words, 0, static_cast<int>(layout.full_scale), place);
    if (layout.type == SampleType::u16) {
      *to++ = static_cast<std::uint8_t>(value >> 8);
    }
    *to++ = static_cast<std::uint8_t>(value);
  }
  layout.data = samples.held;
  return image_of(layout, place, format_of(layout));
}

}  // namespace

Reader reader_by_first_word(Bytes bytes) {
  const std::string word =
      lower_case(Words(without_byte_order_mark(text_of(bytes)).substr(0, 256), '#').next());
  if (word == "p2" || word == "p3" || word == "p5" || word == "p6" || word == "pf") {
    return read_netpbm;
  }
  return word == "ncols" || word == "nrows" ? read_ascii_grid : nullptr;
}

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

Georeference read_world_file(const std::string& text, const std::string& place) {
  Words words(text);
  Georeference grid;
  for (double* term : {&grid.east_step, &grid.north_per_column, &grid.east_per_row,
                       &grid.north_step, &grid.east, &grid.north}) {
    *term = value_of(words.next(), words, place);
  }
  if (!spans_ground(grid)) {
    throw_damaged(place, "its cells have no size");
  }
  return grid;
}

StoredImage read_netpbm(const FileBytes& file, const std::string& place) {
  Words words(text_of(file.bytes), '#');
  const std::string_view magic = words.next();
  if (magic != "P5" && magic != "P6" && magic != "Pf" && magic != "PF") {
    const std::string text = decode_text(file.bytes, place);
    const std::string_view plain = Words(text, '#').next();
    return read_plain(plain == "P2" || plain == "P3" ? std::string_view(text) : "", place);
  }
  SampleLayout layout = read_header(magic, words, place);
  const std::uint64_t size = count_of(layout) * size_of(layout.type);
  // One character ends the header, unless a Windows program wrote two.
  const std::size_t gap =
      words.rest().starts_with("\r\n") && words.rest().size() > size + 1 ? 2 : 1;
  if (words.rest().size() < gap + size) {
    throw_truncated(place);
  }
  layout.data = {bytes_of(words.rest().substr(gap)), file.owner};
  StoredImage image = image_of(layout, place, format_of(layout));
  image.mapped = true;
  for (Channel& channel : image.channels) {  // A PFM starts with its bottom row.
    channel.values = flipped(channel.values, {.rows = layout.type == SampleType::f32});
  }
  return image;
}

}  // namespace strew::raster
