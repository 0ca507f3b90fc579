// nlohmann/json holds and escapes what is written. Its dump() cannot keep a list of numbers on one
// line, and writes 2 as 2.0 and some numbers a digit too long, which would change stored hashes.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/text/json.hpp"

namespace strew {
namespace {

void append_json(std::string& text, const Json& json, JsonSpacing spacing, std::size_t depth) {
  if (json.is_number_float() && std::isfinite(json.get<double>())) {
    text += fmt::format("{}", json.get<double>());
    return;
  }
  if (!json.is_structured()) {
    text += json.is_string() ? json_string(json.get_ref<const std::string&>()) : json.dump();
    return;
  }
  const bool tight = spacing == JsonSpacing::compact;
  const bool numbers = json.is_array() && std::all_of(json.begin(), json.end(),
                                                      [](auto& item) { return item.is_number(); });
  const bool lines = !tight && spacing != JsonSpacing::spaced && !numbers && !json.empty();
  const bool records = spacing == JsonSpacing::records && depth == 1 && json.is_array();
  text += json.is_array() ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += item == json.begin() ? "" : tight || lines ? "," : ", ";
    if (lines) {
      text.append("\n").append(2 * depth + 2, ' ');
    }
    if (json.is_object()) {
      text.append(json_string(item.key())).append(tight ? ":" : ": ");
    }
    append_json(text, *item, records ? JsonSpacing::compact : spacing, depth + 1);
  }
  if (lines) {
    text.append("\n").append(2 * depth, ' ');
  }
  text += json.is_array() ? ']' : '}';
}

}  // namespace

std::string json_text(const Json& json, JsonSpacing spacing) {
  std::string text;
  append_json(text, json, spacing, 0);
  return text;
}

std::string json_string(std::string_view text) {
  std::string json = Json(valid_utf8(text)).dump();
  for (std::size_t at = json.find('<'); at != std::string::npos; at = json.find('<', at)) {
    json.replace(at, 1, "\\u003c");
  }
  return json;
}

double json_float(float value) { return parse_number(fmt::format("{}", value)).value_or(value); }

}  // namespace strew
