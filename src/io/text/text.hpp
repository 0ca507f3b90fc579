// Text as people save it. Every text format is read through here.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/files.hpp"
#include "strew/error.hpp"

namespace strew {

inline constexpr std::uint64_t kMostTextBytes = std::uint64_t{64} << 20U;

/// UTF-8 with no byte order mark, in which every line ends in "\n" alone. Takes UTF-8, UTF-16 and
/// UTF-32 with or without a mark; anything else is read as Windows-1252.
std::string decode_text(Bytes bytes);

/// Throws an error of `kind` about `file` if `size` is more than `most_bytes`.
void check_text_size(const std::string& file, std::uint64_t size, std::uint64_t most_bytes,
                     ErrorKind kind = ErrorKind::input);

/// A whole file through decode_text. One that is missing or too large is an input error.
std::string read_text_file(const std::filesystem::path& path,
                           std::uint64_t most_bytes = kMostTextBytes);

/// `text` with U+FFFD for each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view text);

/// Without the white space at either end.
std::string_view trimmed(std::string_view text);

/// With A to Z lowered, in any locale.
std::string lower_case(std::string_view text);

/// The lines of decoded text, without their ends. A last line break starts no further line.
std::vector<std::string_view> split_lines(std::string_view text);

/// A finite decimal number with a full stop for its point, in any locale. It may have a plus sign
/// and white space around it.
std::optional<double> parse_number(std::string_view text);

/// Decimal digits alone, with any white space around them.
std::optional<std::uint64_t> parse_whole(std::string_view text);

/// The start of a user's text in quotes, short enough for a message.
std::string excerpt(std::string_view text);

}  // namespace strew
