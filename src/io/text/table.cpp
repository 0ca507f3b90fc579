#include "io/text/table.hpp"

#include <algorithm>
#include <utility>

#include "io/text/text.hpp"

namespace strew {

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
  std::size_t length = 0;
  while (length < rest_.size() && rest_[length] != delimiter_ && rest_[length] != '\n') {
    ++length;
  }
  field.plain = rest_.substr(0, length);
  rest_.remove_prefix(length);
  // Few fields have white space to lose, and a table may have millions.
  if (length > 0 && (field.plain.front() <= ' ' || field.plain.back() <= ' ')) {
    field.plain = trimmed(field.plain);
  }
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
