// How a recipe's keys are described. Validation, parsing, the canonical writer, the JSON Schema and
// the reference page all walk these descriptions, so a new key is one member and one line:
//
//   visit("tilt", style.tilt, {"A random extra lean of up to this.", "`0`", between(0, 180)});
//
// A member may be a bool, a number, a string, an enum with a names_of overload, a tuple of numbers
// (see components_of), a Scale, a Collision, a struct with describe and topic_of overloads, or a
// std::optional, std::vector or std::map of those. To flatten a struct into its owner, call its
// describe.
#pragma once

#include <array>
#include <concepts>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/lists.hpp"
#include "strew/geometry.hpp"

namespace strew {

inline constexpr double kFarthestPosition = 1e8;  ///< Metres from zero on the map.
inline constexpr double kFarthestHeight = 1e5;    ///< Metres from zero.

/// What each number in a value may be. All must be finite.
struct Limits {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool above_least = false;  ///< `least` itself is refused.
  bool or_zero = false;      ///< Zero is allowed too.

  [[nodiscard]] bool allow(double number) const;
  /// Such as "from 0 to 90"; empty if any number will do.
  [[nodiscard]] std::string text() const;
};

constexpr Limits between(double least, double most) { return {least, most}; }
constexpr Limits within(double distance) { return {-distance, distance}; }
constexpr Limits positive(double most) { return {0, most, true}; }
constexpr Limits zero_or(double least, double most) { return {least, most, false, true}; }

/// Ways of writing a value beyond those that its type has.
enum class Spelling {
  plain,
  path,        ///< A file, with slashes or backslashes.
  seed,        ///< A number or text.
  one_for_all  ///< One number can stand for every number of a tuple.
};

struct Key {
  std::string_view doc;       ///< One line of Markdown.
  std::string_view fallback;  ///< The default: JSON in backticks, or words. Empty if there is none.
  Limits limits;
  Spelling spelling = Spelling::plain;
  bool required = false;                      ///< A file must give it.
  bool shorthand = false;                     ///< Its value alone can stand for the whole object.
  std::span<const std::string_view> choices;  ///< The only texts that a string may hold.
  std::size_t most_items = 0;                 ///< Of a list or a map; 0 for any number.
  bool several = false;  ///< A string may be written as a list, and then holds an item a line.
};

/// A struct's place in the schema and the reference page.
struct Topic {
  std::string_view name;  ///< One lower-case word.
  std::string_view doc;
};

/// T is Type, const or not, so that one description serves both reading and writing.
template <class T, class Type>
concept Is = std::same_as<std::remove_const_t<T>, Type>;

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
inline constexpr bool kIsList = false;
template <class T>
inline constexpr bool kIsList<std::vector<T>> = true;

template <class T>
inline constexpr bool kIsMap = false;
template <class T>
inline constexpr bool kIsMap<std::map<std::string, T>> = true;

/// A tuple's numbers, and what the docs call them.
template <class Number, std::size_t Size>
struct Components {
  std::array<Number*, Size> numbers;
  std::string_view names;
};

template <class Number, class... Others>
Components<Number, 1 + sizeof...(Others)> components(std::string_view names, Number& first,
                                                     Others&... others) {
  return {{&first, &others...}, names};
}

auto components_of(Is<Range> auto& range) { return components("[min, max]", range.min, range.max); }
auto components_of(Is<MapPoint> auto& point) { return components("[x, z]", point.x, point.z); }
auto components_of(Is<Point> auto& point) {
  return components("[x, y, z]", point.x, point.y, point.z);
}
auto components_of(Is<Region> auto& box) {
  return components("[x0, z0, x1, z1]", box.x0, box.z0, box.x1, box.z1);
}
auto components_of(Is<std::array<int, 2>> auto& size) {
  return components("[columns, rows]", size[0], size[1]);
}

template <class T>
concept Tuple = requires(T& value) {
  components_of(value);
};

/// Whether one number can stand for the whole of a tuple.
template <Tuple T>
constexpr bool takes_one_number(const Key& key) {
  return Is<T, Range> || key.spelling == Spelling::one_for_all;
}

/// The texts that an enum or a string may be; empty for a string that may be anything.
template <class T>
std::vector<std::string> choices_of(const Key& key) {
  if constexpr (std::is_enum_v<T>) {
    const auto names = names_of(T{});
    return {names.begin(), names.end()};
  } else {
    return {key.choices.begin(), key.choices.end()};
  }
}

/// The keys of a map, in order.
template <class T>
std::vector<std::string> names_in(const std::map<std::string, T>& map) {
  return list_from<std::string>(map, [&](const auto& entry) { return entry.first; });
}

/// "layers[1]" and "density" give "layers[1].density".
std::string join_keys(std::string_view path, std::string_view key);

/// "layers" and 1 give "layers[1]".
std::string join_keys(std::string_view path, std::size_t index);

}  // namespace strew
