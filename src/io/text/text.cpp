#include "io/text/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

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
  if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; })) {
    return std::string(text);
  }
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

TableReader::TableReader(std::string_view text, char delimiter, std::string file,
                         std::size_t first_line)
    : rest_(text),
      delimiter_(delimiter),
      file_(std::move(file)),
      row_line_(first_line),
      line_(first_line) {}

bool TableReader::next_row() {
  constexpr std::size_t kMostFields = 16384;
  size_ = 0;
  while (size_ == 0 && !rest_.empty()) {
    row_line_ = line_;
    for (std::size_t index = 0;; ++index) {
      if (index == kMostFields) {
        throw Error(ErrorKind::input, place(), "the row has more than 16384 fields",
                    "check that it is the right file");
      }
      if (index == fields_.size()) {
        fields_.emplace_back();
      }
      read_field(fields_[index]);
      size_ = fields_[index].text().empty() ? size_ : index + 1;
      const bool more = rest_.starts_with(delimiter_);
      rest_.remove_prefix(rest_.empty() ? 0 : 1);
      if (!more) {
        break;
      }
    }
    ++line_;
  }
  return size_ > 0;
}

std::string TableReader::place() const { return file_ + ":" + std::to_string(row_line_); }

void TableReader::read_field(Field& field) {
  field.unquoted.clear();
  while (rest_.starts_with(' ')) {
    rest_.remove_prefix(1);
  }
  const bool quoted = rest_.starts_with('"');
  if (quoted && !read_quoted(field.unquoted)) {
    throw Error(ErrorKind::input, place(), "a quote is never closed",
                "close it, or restore the file if it was cut short");
  }
  const auto ends = [delimiter = delimiter_](char one) { return one == delimiter || one == '\n'; };
  const std::string_view plain(rest_.begin(), std::ranges::find_if(rest_, ends));
  rest_.remove_prefix(plain.size());
  // Few fields have white space to lose, and a table may have millions.
  field.plain =
      !plain.empty() && (plain.front() <= ' ' || plain.back() <= ' ') ? trimmed(plain) : plain;
  if (quoted) {
    field.unquoted += std::exchange(field.plain, {});
  }
}

// Two quotes in a row stand for one.
bool TableReader::read_quoted(std::string& field) {
  while (true) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) {
      return false;
    }
    field += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    if (!rest_.starts_with('"')) {
      line_ += static_cast<std::size_t>(std::count(field.begin(), field.end(), '\n'));
      return true;
    }
    field += '"';
  }
}

std::optional<TableReader> find_header(std::string_view text, const std::string& file,
                                       const std::function<bool(const TableReader&)>& is_header) {
  constexpr int kMostTitleRows = 20;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    TableReader table(text, delimiter, file);
    for (int row = 0; row < kMostTitleRows && table.next_row(); ++row) {
      if (is_header(table)) {
        return table;
      }
    }
  }
  return std::nullopt;
}

// From quote to quote, since a line break ends a row everywhere else.
std::size_t whole_rows(std::string_view text, char delimiter) {
  constexpr std::size_t kNone = std::string_view::npos;
  std::size_t whole = 0;
  for (std::size_t at = 0;;) {
    const std::size_t quote = text.find('"', at);
    if (const std::size_t end = text.substr(at, quote - at).rfind('\n'); end != kNone) {
      whole = at + end + 1;
    }
    if (quote == kNone) {
      return whole;
    }
    at = quote + 1;
    const std::size_t before = text.substr(0, quote).find_last_not_of(' ');
    bool open = before == kNone || text[before] == delimiter || text[before] == '\n';
    while (open) {
      const std::size_t close = text.find('"', at);
      if (close == kNone) {
        return whole;
      }
      open = text.substr(close + 1).starts_with('"');
      at = close + (open ? 2 : 1);
    }
  }
}

}  // namespace strew
