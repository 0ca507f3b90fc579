// PGM and PPM, as text or binary, and PFM.

#include <fmt/core.h>

#include <cmath>

#include "io/raster/adaptors.hpp"
#include "io/raster/formats/formats.hpp"
#include "io/raster/formats/words.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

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
