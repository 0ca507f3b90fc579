#include "io/text/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "base/from_chars.hpp"

namespace strew {
namespace {

// The offset of the first byte that is no part of a UTF-8 character; the size if there is none.
std::size_t end_of_utf8(std::string_view text) {
  const Bytes bytes = bytes_of(text);
  std::size_t at = 0;
  for (utf8proc_int32_t character = 0; at < bytes.size();) {
    // ASCII needs no decoding, and is passed over eight bytes at a time.
    if (std::uint64_t word = 0; bytes.size() - at >= sizeof(word)) {
      std::memcpy(&word, bytes.data() + at, sizeof(word));
      if ((word & 0x8080808080808080U) == 0) {
        at += sizeof(word);
        continue;
      }
    }
    const utf8proc_ssize_t length =
        utf8proc_iterate(&bytes[at], std::ssize(bytes.subspan(at)), &character);
    if (length <= 0) {
      break;
    }
    at += static_cast<std::size_t>(length);
  }
  return at;
}

std::string normalised(std::string_view text, utf8proc_option_t form) {
  utf8proc_uint8_t* made = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(bytes_of(text).data(), std::ssize(text), &made,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | form));
  const std::unique_ptr<void, void (*)(void*)> owner(made, std::free);
  return std::string(size < 0 ? text : text_of({made, static_cast<std::size_t>(size)}));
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

std::string decode_text(Bytes bytes, const std::string& file, ErrorKind kind,
                        std::size_t first_line) {
  const std::string_view raw = without_byte_order_mark(text_of(bytes));
  std::string text(raw.substr(0, raw.size() - (raw.ends_with(kEndOfFileMark) ? 1 : 0)));
  unify_line_ends(text);
  const std::size_t zero = text.find('\0');
  if (const std::size_t bad = zero != std::string::npos ? zero : end_of_utf8(text);
      bad < text.size()) {
    const std::string cause = bad == zero ? "it has zero bytes, as UTF-16 and binary files do"
                                          : fmt::format("the byte 0x{:02X} is of another encoding",
                                                        static_cast<unsigned char>(text[bad]));
    throw Error(kind,
                fmt::format("{}:{}", file, std::count(text.data(), &text[bad], '\n') + first_line),
                "it is not UTF-8 text: " + cause, "save it as UTF-8");
  }
  return text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  while (text.starts_with(kMark)) {
    text.remove_prefix(kMark.size());
  }
  return text;
}

void check_text_size(const std::string& file, std::uint64_t size, std::uint64_t most_bytes,
                     ErrorKind kind) {
  if (size > most_bytes) {
    throw Error(kind, file, fmt::format("its {} bytes pass the limit of {}", size, most_bytes),
                "check that it is the right file, or split it");
  }
}

std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes,
                           ErrorKind kind) {
  const FileBytes file = read_file(path);
  check_text_size(path_text(path), file.bytes.size(), most_bytes, kind);
  return decode_text(file.bytes, path_text(path), kind);
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  for (std::size_t end = end_of_utf8(text); end < text.size(); end = end_of_utf8(text)) {
    valid.append(text.substr(0, end)).append("\xEF\xBF\xBD");
    text.remove_prefix(end + 1);
  }
  return valid.append(text);
}

std::string composed(std::string_view text) { return normalised(text, UTF8PROC_COMPOSE); }

std::string decomposed(std::string_view text) { return normalised(text, UTF8PROC_DECOMPOSE); }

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
