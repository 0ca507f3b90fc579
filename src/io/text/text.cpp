#include "io/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/from_chars.hpp"

namespace strew {
namespace {

constexpr char32_t kReplacement = 0xFFFD;
constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

bool is_character(char32_t code) { return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF); }

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (unsigned i = trailing; i-- > 0;) {
    text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
  }
}

// The bytes in the character that starts `text`, or 0 if it is not UTF-8.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return 1;
  }
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) {
    return 0;
  }
  char32_t code = lead & (0x7FU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto next = static_cast<unsigned char>(letter);
    if ((next & 0xC0U) != 0x80) {
      return 0;
    }
    code = (code << 6U) | (next & 0x3FU);
  }
  const char32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  return code >= least && is_character(code) ? length : 0;
}

// Keeps UTF-8 characters, and replaces any other byte by the character that `mend` gives for it.
std::string mend_utf8(std::string_view text, char32_t (*mend)(unsigned char)) {
  std::string mended;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = character_length(text.substr(at));
    if (length == 0) {
      mended += text.substr(copied, at - copied);
      append_utf8(mended, mend(static_cast<unsigned char>(text[at])));
      copied = ++at;
    }
    at += length;
  }
  mended += text.substr(copied);
  return mended;
}

char32_t from_windows_1252(unsigned char byte) {
  constexpr std::u16string_view kFrom0x80 =
      u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(kFrom0x80.size() == 32);
  return byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte;
}

struct WideEncoding {
  std::size_t width;
  bool big_endian;

  [[nodiscard]] char32_t unit_at(Bytes bytes, std::size_t at) const {
    char32_t unit = 0;
    for (std::size_t i = 0; i < width; ++i) {
      unit = (unit << 8U) | bytes[at + (big_endian ? i : width - 1 - i)];
    }
    return unit;
  }
};

// Our formats all start with an ASCII character, so zero bytes give the encoding away.
std::optional<WideEncoding> wide_encoding(Bytes bytes) {
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    const char32_t first = bytes.size() < encoding.width ? 0 : encoding.unit_at(bytes, 0);
    if (first == kByteOrderMark || (first > 0 && first < 0x80)) {
      return encoding;
    }
  }
  return std::nullopt;
}

std::string from_wide(Bytes bytes, WideEncoding encoding) {
  std::string text;
  std::size_t at = 0;
  for (; at + encoding.width <= bytes.size(); at += encoding.width) {
    char32_t code = encoding.unit_at(bytes, at);
    if (encoding.width == 2 && code >> 10U == 0xD800 >> 10U && at + 4 <= bytes.size() &&
        encoding.unit_at(bytes, at + 2) >> 10U == 0xDC00 >> 10U) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (encoding.unit_at(bytes, at) & 0x3FFU);
    }
    append_utf8(text, is_character(code) ? code : kReplacement);
  }
  if (at < bytes.size()) {
    append_utf8(text, kReplacement);
  }
  return text;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') {
      text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
  }
  text.resize(kept);
}

template <class Number>
std::optional<Number> parse_all(std::string_view text) {
  Number value{};
  const auto [end, failure] = number_from_chars(text.data(), text.data() + text.size(), value);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

}  // namespace

std::string decode_text(Bytes bytes) {
  const std::optional<WideEncoding> wide = wide_encoding(bytes);
  std::string text = wide ? from_wide(bytes, *wide) : mend_utf8(text_of(bytes), from_windows_1252);
  std::size_t marks = 0;
  while (std::string_view(text).substr(marks).starts_with(kUtf8Mark)) {
    marks += kUtf8Mark.size();
  }
  text.erase(0, marks);
  if (text.ends_with('\x1A')) {  // The end-of-file mark that "copy" leaves on Windows.
    text.pop_back();
  }
  unify_line_ends(text);
  return text;
}

void check_text_size(const std::string& file, std::uint64_t size, std::uint64_t most_bytes,
                     ErrorKind kind) {
  if (size > most_bytes) {
    throw Error(kind, file, fmt::format("its {} bytes pass the limit of {}", size, most_bytes),
                "check that it is the right file, or split it");
  }
}

std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const FileBytes file = read_file(path);
  check_text_size(path_text(path), file.bytes.size(), most_bytes);
  return decode_text(file.bytes);
}

std::string valid_utf8(std::string_view text) {
  return mend_utf8(text, [](unsigned char) { return kReplacement; });
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\n\r\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lowered;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return lines;
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  const std::optional<double> number = parse_all<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  return parse_all<std::uint64_t>(trimmed(text));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 48;
  return "\"" + valid_utf8(text.substr(0, kLongest)) + (text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace strew
