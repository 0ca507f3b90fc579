// Rows of delimited text, as spreadsheets save them.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace strew {

/// Splits decoded text into rows and fields. A field in double quotes may hold anything; any other
/// loses the white space around it.
class TableReader {
 public:
  /// `file` is what messages call the text, which must outlive the reader. A piece of a file has
  /// its `first_line`.
  TableReader(std::string_view text, char delimiter, std::string file, std::size_t first_line = 1);

  /// Moves to the next row that has something in it. False at the end.
  bool next_row();

  /// The fields of the row, up to the last that is not empty.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Empty past the end of the row.
  [[nodiscard]] std::string_view field(std::size_t index) const {
    return index < size_ ? fields_[index].text() : std::string_view();
  }
  [[nodiscard]] std::size_t line() const { return row_line_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }
  /// "FILE:LINE" of the row's start.
  [[nodiscard]] std::string place() const;

 private:
  struct Field {
    std::string_view plain;
    std::string unquoted;  // Serves if `plain` is empty.
    [[nodiscard]] std::string_view text() const { return plain.empty() ? unquoted : plain; }
  };

  void read_field(Field& field);
  bool read_quoted(std::string& field);

  std::string_view rest_;
  char delimiter_;
  std::string file_;
  std::vector<Field> fields_;  // Never shrinks, so that rows reuse its memory.
  std::size_t size_ = 0;
  std::size_t row_line_, line_;
};

/// A reader at the row for which `is_header` holds, with the delimiter that makes it so. Rows above
/// it, such as titles, are passed over. Nothing if none of the first rows will do.
std::optional<TableReader> find_header(std::string_view text, const std::string& file,
                                       const std::function<bool(const TableReader&)>& is_header);

/// The length of the rows that end within `text`, which starts a row and may stop anywhere.
std::size_t whole_rows(std::string_view text, char delimiter);

}  // namespace strew
