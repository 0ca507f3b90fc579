#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "io/layout/csv.hpp"
#include "io/text/text.hpp"

namespace strew {
namespace {

// The apostrophe that defuses a formula is itself defused, so that the reader can always drop one.
bool needs_apostrophe(std::string_view text) {
  return trimmed(text).substr(0, 1).find_first_of("=+-@'") == 0;
}

// The byte that a "\x0a" at the start of `text` stands for.
std::optional<char> escaped_byte(std::string_view text) {
  unsigned code = 0;
  if (text.size() < 4 || !text.starts_with("\\x") ||
      std::from_chars(&text[2], &text[2] + 2, code, 16).ptr != &text[2] + 2 || code > 0x7F) {
    return std::nullopt;
  }
  return static_cast<char>(code);
}

// Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
bool starts_formula_cell(std::string_view text) {
  return text.starts_with(';') && trimmed(text.substr(1)).substr(0, 1).find_first_of("=+-@\"") == 0;
}

}  // namespace

std::string csv_field(std::string_view name) {
  const std::string text = valid_utf8(name);
  std::string field = needs_apostrophe(text) ? "'" : "";
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    const auto code = static_cast<unsigned char>(rest.front());
    if (code < 0x20 || code == 0x7F || escaped_byte(rest) || starts_formula_cell(rest)) {
      field += fmt::format("\\x{:02x}", code);
    } else {
      field.append(code == '"' ? 2 : 1, rest.front());
    }
  }
  const bool plain = field.find_first_of(",;\"") == std::string::npos && trimmed(field) == field;
  return plain ? field : '"' + field + '"';
}

std::string name_from_csv(std::string_view content) {
  std::string name;
  while (!content.empty()) {
    const std::optional<char> byte = escaped_byte(content);
    name += byte.value_or(content.front());
    content.remove_prefix(byte ? 4 : 1);
  }
  return name.starts_with('\'') && needs_apostrophe(name.substr(1)) ? name.substr(1) : name;
}

}  // namespace strew
