#include "io/recipe/edits/rewrite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/names.hpp"

namespace strew {
namespace {

// Null unless `owner` is an object with that key.
const Json& member_or_null(const Json& owner, const std::string& key) {
  static const Json none;
  return owner.contains(key) ? owner[key] : none;
}

// In a recipe, one item needs no brackets.
const Json& item_or_itself(const Json& list, std::size_t index) {
  return list.is_array() ? list[index] : list;
}

bool holds_text(const Json& json) {
  return json.is_structured() ? std::any_of(json.begin(), json.end(), holds_text)
                              : json.is_string();
}

}  // namespace

const std::vector<std::string>& settable_layer_keys() {
  static const std::vector<std::string> keys{
      "density",   "count", "coverage", "spacing", "grid_size", "jitter",    "slope",
      "height",    "scale", "yaw",      "tilt",    "align",     "align_max", "y_offset",
      "footprint", "cull",  "include",  "exclude", "avoid"};
  return keys;
}

RecipeKeys::RecipeKeys(std::string text, std::string file)
    : text_(std::move(text)), source_{std::move(file), ErrorKind::usage} {
  parse();
}

void RecipeKeys::parse() {
  json_ = parse_json(decode_text(bytes_of(text_), source_.file, source_.kind), source_).json();
}

std::optional<std::size_t> RecipeKeys::layer_index(const std::string& name) const {
  const Json& layers = member_or_null(json_, "layers");
  for (std::size_t i = 0; i < (layers.is_array() ? layers.size() : 1); ++i) {
    const Json& own = member_or_null(item_or_itself(layers, i), "name");
    if (own.is_string() && composed(own.get<std::string>()) == composed(name)) {
      return i;
    }
  }
  return std::nullopt;
}

Json RecipeKeys::value_at(const KeyPath& path) const {
  const Json* value = &json_;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const std::optional<std::size_t> layer =
        i == 1 && path[0] == "layers" ? layer_index(path[1]) : std::nullopt;
    value = layer ? &item_or_itself(*value, *layer) : &member_or_null(*value, path[i]);
  }
  return *value;
}

void RecipeKeys::set(const KeySetting& setting) {
  const KeyPath& path = setting.path;
  const auto refuse = [&](std::string problem, std::string fix) {
    throw Error(ErrorKind::usage, fmt::format("{}: {}", source_.file, fmt::join(path, ".")),
                std::move(problem), std::move(fix));
  };
  std::vector<JsonStep> steps(path.begin(), path.end());
  if (path.size() == 3 && path[0] == "layers") {
    const std::optional<std::size_t> layer = layer_index(path[1]);
    if (!layer) {
      refuse("that layer is not written in this file", "change it in its biome's file");
    }
    if (std::ranges::count(settable_layer_keys(), path[2]) == 0) {
      refuse("that key cannot be set from here", suggest_name(path[2], settable_layer_keys()));
    }
    steps[1] = layer.value_or(0);
  } else if (path.size() < 2 || path.size() > 3 || path[0] != "shapes" || path[1].empty()) {
    refuse("that cannot be set from here", "name a shape, or a key of a shape or of a layer");
  } else if (holds_text(setting.value)) {
    refuse("a shape that is set from here has only numbers", "name files in a text editor");
  } else if (!setting.value.is_null() && member_or_null(json_, "shapes").is_null()) {
    text_ = with_json_value(text_, source_, {"shapes"}, Json::object());
  }
  if (setting.value != value_at(path)) {
    text_ = with_json_changed(text_, source_, steps, setting.value);
  }
  parse();
}

}  // namespace strew
