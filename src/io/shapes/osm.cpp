// What OpenStreetMap's tags mean, and where its exporters put them.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/shapes/shapes.hpp"

namespace strew {
namespace {

void add_members(const JsonValue& object, Properties& properties) {
  for (const JsonValue& member : object.members()) {
    if (member.is(JsonType::text)) {
      properties.emplace(member.key(), member.text());
    } else if (member.is(JsonType::number)) {
      properties.emplace(member.key(), fmt::format("{}", member.number()));
    } else if (member.is(JsonType::boolean)) {
      properties.emplace(member.key(), member.boolean() ? "true" : "false");
    }
  }
}

// GDAL keeps the tags that have no column as "key"=>"value","key"=>"value".
void add_hstore(std::string_view text, Properties& properties) {
  std::vector<std::string> words;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      quoted = !quoted;
      words.resize(words.size() + (quoted ? 1 : 0));
    } else if (quoted) {
      at += text[at] == '\\' && at + 1 < text.size() ? 1 : 0;
      words.back() += text[at];
    }
  }
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    properties.emplace(words[i], words[i + 1]);
  }
}

// Takes a number, with a point or a decimal comma, from the start of `text`.
std::optional<double> take_number(std::string_view& text) {
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.,")));
  text = trimmed(text.substr(digits.size()));
  const std::size_t comma = digits.find(',');
  if (comma != std::string::npos && digits.size() - comma != 4) {  // 1,500 could be either.
    digits[comma] = '.';
  }
  return parse_number(digits);
}

std::optional<double> take_unit(std::string_view& text) {
  constexpr double kFoot = 0.3048;
  constexpr double kInch = 0.0254;
  // A name comes before any that it starts with.
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>(
      {{"metres", 1},    {"meters", 1}, {"metre", 1},  {"meter", 1},      {"mm", 0.001},
       {"m", 1},         {"м", 1},      {"cm", 0.01},  {"km", 1000},      {"feet", kFoot},
       {"foot", kFoot},  {"ft", kFoot}, {"''", kInch}, {"'", kFoot},      {"′", kFoot},
       {"’", kFoot},     {"\"", kInch}, {"″", kInch},  {"inches", kInch}, {"in", kInch},
       {"yd", 3 * kFoot}});
  for (const auto& [name, metres] : kUnits) {
    if (text.starts_with(name)) {
      text = trimmed(text.substr(name.size()));
      return metres;
    }
  }
  return std::nullopt;
}

bool take_any(std::string_view& text, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (text.starts_with(word)) {
      text = trimmed(text.substr(word.size()));
      return true;
    }
  }
  return false;
}

}  // namespace

Properties properties_of(const JsonValue& feature) {
  Properties properties;
  if (const auto own = feature.find("properties"); own && own->is(JsonType::object)) {
    add_members(*own, properties);
    for (const char* key : {"tags", "other_tags", "all_tags"}) {
      const std::optional<JsonValue> tags = own->find(key);
      if (tags && tags->is(JsonType::object)) {
        add_members(*tags, properties);
      } else if (tags && tags->is(JsonType::text)) {
        add_hstore(tags->text(), properties);
      }
    }
  }
  if (const auto id = feature.find("id");
      id && (id->is(JsonType::text) || id->is(JsonType::number))) {
    properties.emplace("id", id->is(JsonType::text) ? id->text() : fmt::format("{}", id->number()));
  }
  return properties;
}

std::optional<double> parse_width(std::string_view text) {
  if (const std::optional<double> metres = parse_number(text)) {
    return metres;
  }
  const std::string lowered = lower_case(text);
  text = trimmed(lowered);
  take_any(text, {"~", "ca.", "approx."});
  double widest = 0;
  double bare = 0;  // The greatest number that still waits for a unit, as 10 does in "10-14 ft".
  do {
    const std::optional<double> number = take_number(text);
    if (!number) {
      return std::nullopt;
    }
    bare = std::max(bare, *number);
    if (const std::optional<double> unit = take_unit(text)) {
      double metres = std::exchange(bare, 0) * *unit;
      if (const std::optional<double> more = take_number(text)) {  // The inches of 12'6".
        const std::optional<double> smaller = take_unit(text);
        if (!smaller) {
          return std::nullopt;
        }
        metres += *more * *smaller;
      }
      widest = std::max(widest, metres);
    }
  } while (take_any(text, {";", "-", "–", "to"}));
  return text.empty() ? std::optional(std::max(widest, bare)) : std::nullopt;
}

// After the "Area" page of OpenStreetMap's wiki.
std::optional<bool> is_closed_line(const Properties& tags) {
  const auto is = [&](std::string_view key, std::initializer_list<std::string_view> values) {
    const auto tag = tags.find(key);
    return tag != tags.end() &&
           std::find(values.begin(), values.end(), tag->second) != values.end();
  };
  const auto has = [&](std::initializer_list<std::string_view> keys) {
    return std::any_of(keys.begin(), keys.end(), [&](std::string_view key) {
      return tags.contains(key) && !is(key, {"", "no"});
    });
  };
  if (is("area", {"no"}) || is("natural", {"tree_row", "cliff", "ridge"})) {
    return true;
  }
  if (has({"area", "area:highway", "landuse", "natural", "building", "leisure", "amenity"}) ||
      is("type", {"multipolygon"}) || is("highway", {"services", "rest_area", "platform"}) ||
      is("railway", {"station", "platform", "turntable", "roundhouse"}) ||
      is("waterway", {"riverbank", "dock", "boatyard", "dam"})) {
    return false;
  }
  return has({"highway", "railway", "waterway", "barrier"}) ? std::optional(true) : std::nullopt;
}

}  // namespace strew
