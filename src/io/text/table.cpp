#include "io/text/table.hpp"

#include <algorithm>
#include <utility>

#include "io/text/text.hpp"

namespace strew {

TableReader::TableReader(std::string_view text, char delimiter, std::string file)
    : rest_(text), delimiter_(delimiter), file_(std::move(file)) {}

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
      fields_.resize(std::max(fields_.size(), index + 1));
      read_field(fields_[index]);
      size_ = fields_[index].empty() ? size_ : index + 1;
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

std::string_view TableReader::field(std::size_t index) const {
  return index < size_ ? std::string_view(fields_[index]) : std::string_view();
}

std::string TableReader::place() const { return file_ + ":" + std::to_string(row_line_); }

void TableReader::read_field(std::string& field) {
  field.clear();
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  if (rest_.starts_with('"') && !read_quoted(field)) {
    throw Error(ErrorKind::input, place(), "a quote is never closed",
                "close it, or restore the file if it was cut short");
  }
  const auto end = std::find_if(rest_.begin(), rest_.end(), [&](char letter) {
    return letter == delimiter_ || letter == '\n';
  });
  const auto length = static_cast<std::size_t>(end - rest_.begin());
  field += trimmed(rest_.substr(0, length));
  rest_.remove_prefix(length);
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

}  // namespace strew
