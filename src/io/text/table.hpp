// Rows of delimited text, as spreadsheets save them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace strew {

/// Splits decoded text into rows and fields. A field in double quotes may hold anything; any other
/// loses the white space around it.
class TableReader {
 public:
  /// `file` is what messages call the text, which must outlive the reader.
  TableReader(std::string_view text, char delimiter, std::string file);

  /// Moves to the next row that has something in it. False at the end.
  bool next_row();

  /// The fields of the row, up to the last that is not empty.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Empty past the end of the row.
  [[nodiscard]] std::string_view field(std::size_t index) const;
  /// "FILE:LINE" of the row's start.
  [[nodiscard]] std::string place() const;

 private:
  void read_field(std::string& field);
  bool read_quoted(std::string& field);

  std::string_view rest_;
  char delimiter_;
  std::string file_;
  std::vector<std::string> fields_;  // Never shrinks, so that rows reuse its memory.
  std::size_t size_ = 0;
  std::size_t row_line_ = 1, line_ = 1;
};

}  // namespace strew
