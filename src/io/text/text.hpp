// Text as people save it. Every text format is read through here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.hpp"
#include "io/file/files.hpp"
#include "strew/error.hpp"

namespace strew {

inline constexpr std::uint64_t kMostTextBytes = std::uint64_t{64} << 20U;
inline constexpr char kEndOfFileMark = '\x1A';  ///< What "copy" leaves on Windows.

/// The text with no byte order mark, and with every line ending in "\n" alone. Throws an error of
/// `kind` about `file` unless it is UTF-8. A piece of a file has its `first_line`.
std::string decode_text(Bytes bytes, const std::string& file, ErrorKind kind = ErrorKind::input,
                        std::size_t first_line = 1);

std::string_view without_byte_order_mark(std::string_view text);

/// Throws an error of `kind` about `file` if `size` is more than `most_bytes`.
void check_text_size(const std::string& file, std::uint64_t size, std::uint64_t most_bytes,
                     ErrorKind kind = ErrorKind::input);

/// A whole file through decode_text. One that cannot be read is an input error, whatever `kind` is.
std::string read_text_file(const std::filesystem::path& path,
                           std::uint64_t most_bytes = kMostTextBytes,
                           ErrorKind kind = ErrorKind::input);

/// `text` with U+FFFD for each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view text);

/// In Unicode's form NFC, in which names that look the same are the same bytes. Text that is not
/// UTF-8 comes back as it is.
std::string composed(std::string_view text);
/// The same in the form NFD.
std::string decomposed(std::string_view text);

/// Without the white space at either end.
std::string_view trimmed(std::string_view text);

/// The lines of decoded text, without their ends. A last line break starts no further line.
std::vector<std::string_view> split_lines(std::string_view text);

/// A finite decimal number with a full stop for its point, in any locale. It may have a plus sign
/// and white space around it.
std::optional<double> parse_number(std::string_view text);

/// Decimal digits alone, with any white space around them.
std::optional<std::uint64_t> parse_whole(std::string_view text);

/// The start of a user's text in quotes, short enough for a message.
std::string excerpt(std::string_view text);

// Rows of delimited text, as spreadsheets save them.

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
