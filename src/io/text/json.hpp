// JSON in and out. It is read as people write it: comments, trailing commas and Windows paths are
// fine, and a repeated key is not. Every error names the file, the line, the column and the keys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "io/text/text.hpp"
#include "strew/error.hpp"

namespace strew {

/// What JSON is built in, to be written. Its users include <nlohmann/json.hpp>.
using Json = nlohmann::ordered_json;

inline constexpr std::size_t kMostJsonDepth = 64;

enum class JsonType : std::uint8_t { null, boolean, number, text, list, object };

struct JsonDocument;

/// One value, which keeps its whole document alive and is cheap to copy.
/// Each reader throws if the value is of another type.
class JsonValue {
 public:
  JsonValue(std::shared_ptr<const JsonDocument> document, std::uint32_t index);

  [[nodiscard]] JsonType type() const;
  [[nodiscard]] bool is(JsonType wanted) const { return type() == wanted; }

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;  ///< Always finite.
  /// Exact; 1e6 and 3.0 count as whole.
  [[nodiscard]] std::int64_t integer() const;
  /// Not negative. Digits in quotes count too, which is how JSON holds ids.
  [[nodiscard]] std::uint64_t whole() const;
  [[nodiscard]] std::string text() const;
  /// Text that names a file, where "maps\terrain.png" holds a backslash and not a tab.
  [[nodiscard]] std::string file_path() const;
  /// The text's index in `choices`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& choices) const;

  [[nodiscard]] std::vector<JsonValue> items() const;
  [[nodiscard]] std::vector<double> numbers(std::size_t fewest, std::size_t most) const;

  /// An object's values in the order of the text; see key().
  [[nodiscard]] std::vector<JsonValue> members() const;
  [[nodiscard]] std::optional<JsonValue> find(std::string_view name) const;
  /// Throws if the object lacks it.
  [[nodiscard]] JsonValue at(std::string_view name) const;
  /// Throws for any other key, suggesting the nearest of `known`.
  void allow_only(const std::vector<std::string>& known) const;

  /// A copy, to be written out again.
  [[nodiscard]] Json json() const;

  /// Its key; empty unless it is in an object.
  [[nodiscard]] std::string key() const;
  /// Such as "layers[1].density"; empty for the whole document.
  [[nodiscard]] std::string key_path() const;
  /// "LINE:COLUMN" of its key if it has one, else of the value. Columns count characters from 1.
  [[nodiscard]] std::string position() const;
  /// "FILE:LINE:COLUMN: KEY_PATH", for a Message.
  [[nodiscard]] std::string place() const;

  /// Bytes of the text. The key, with its quotes, means something only in an object.
  struct Span {
    std::size_t key_start, key_end, start, end;
  };
  [[nodiscard]] Span span() const;

  /// Throws an error at this value, of the document's kind.
  [[noreturn]] void fail(std::string problem, std::string fix) const;
  /// Says what the value is, and that `wanted`, such as "a number", belongs there.
  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  void expect(JsonType wanted, std::string_view name) const;
  [[nodiscard]] std::vector<JsonValue> children() const;

  std::shared_ptr<const JsonDocument> document_;
  std::uint32_t index_;
};

struct JsonSource {
  std::string file;                           ///< What messages call the text.
  ErrorKind kind = ErrorKind::input;          ///< Of every error about it.
  std::uint32_t first_line = 1;               ///< For one line of a JSON Lines file.
  std::uint64_t most_bytes = kMostTextBytes;  ///< Never more than 1 GiB.
};

/// Parses UTF-8, such as decode_text gives.
JsonValue parse_json(std::string_view text, const JsonSource& source);

/// Decodes and parses a file. One that cannot be read is an input error, whatever `kind` is.
JsonValue read_json(const std::filesystem::path& path, ErrorKind kind = ErrorKind::input,
                    std::uint64_t most_bytes = kMostTextBytes);

enum class JsonSpacing {
  compact,
  spaced,    ///< One line, with a space after each comma and colon.
  indented,  ///< A line for each member and item, but one for a whole list of numbers.
  records    ///< As indented, but one compact line for each item of the root's own lists.
};

/// Valid JSON, the same in every locale, with no line break at its end. A number is the shortest
/// that reads back the same, or null if it is not finite. Text is written as by json_string.
std::string json_text(const Json& json, JsonSpacing spacing = JsonSpacing::compact);

/// `text` in quotes. Bytes that are not UTF-8 become U+FFFD, and "<" is escaped, so the result is
/// also safe inside a page's script element.
std::string json_string(std::string_view text);

/// The double that is written with the float's own digits: 0.1, and not 0.10000000149.
double json_float(float value);

/// A key or an index. Index 0 of what is no list is that value itself, as in a recipe.
using JsonStep = std::variant<std::string, std::size_t>;

/// `text`, a file's own bytes, with the value at `path` changed, or added if its object lacks the
/// last key. All else is kept: comments, layout, line ends and a byte order mark.
std::string with_json_value(std::string_view text, const JsonSource& source,
                            const std::vector<JsonStep>& path, const Json& value);

/// The same, but of an old value it rewrites only the numbers, items and members that differ, so
/// the comments and layout inside it are kept too. Null takes the key away.
std::string with_json_changed(std::string_view text, const JsonSource& source,
                              const std::vector<JsonStep>& path, const Json& value);

/// `text` with the last key of `path` renamed. Throws if its object has `key` already.
std::string with_json_key(std::string_view text, const JsonSource& source,
                          const std::vector<JsonStep>& path, std::string_view key);

}  // namespace strew
