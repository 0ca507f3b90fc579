// From JSON to a Recipe, by the descriptions of its keys.

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "base/hash.hpp"
#include "io/file/foreign_formats.hpp"
#include "io/recipe/expand.hpp"
#include "io/recipe/names.hpp"
#include "io/text/json.hpp"
#include "recipe/recipe_keys.hpp"
#include "recipe/validate.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

constexpr std::string_view kSchemaKey = "$schema";

void read_scalar(const JsonValue& json, bool& value, const Key& /*key*/) { value = json.boolean(); }

void read_scalar(const JsonValue& json, double& value, const Key& /*key*/) {
  value = json.number();
}

void read_scalar(const JsonValue& json, std::int64_t& value, const Key& /*key*/) {
  value = json.integer();
}

void read_scalar(const JsonValue& json, int& value, const Key& /*key*/) {
  if (std::abs(json.integer()) > std::numeric_limits<int>::max()) {
    json.refuse("a smaller whole number");
  }
  value = static_cast<int>(json.integer());
}

void read_scalar(const JsonValue& json, std::uint64_t& value, const Key& key) {
  const bool words =
      key.spelling == Spelling::seed && json.is(JsonType::text) && !parse_whole(json.text());
  value = words ? hash_text(0, json.text()) : json.whole();
}

void read_scalar(const JsonValue& json, std::string& value, const Key& key) {
  if (key.spelling == Spelling::seed && json.is(JsonType::number)) {
    const double number = json.number();
    value = number != std::floor(number) ? fmt::format("{}", number)
            : number < 0                 ? std::to_string(json.integer())
                                         : std::to_string(json.whole());
  } else if (key.several && json.is(JsonType::list)) {
    value.clear();
    for (const JsonValue& item : json.items()) {
      value.append(value.empty() ? "" : "\n").append(item.file_path());
    }
    if (value.empty()) {
      json.refuse("one file or more");
    }
  } else {
    value = key.spelling == Spelling::path   ? json.file_path()
            : key.spelling == Spelling::seed ? with_composed_layers(json.text())
                                             : json.text();
  }
}

template <Tuple T>
void read_tuple(const JsonValue& json, T& value, const Key& key) {
  const auto [numbers, names] = components_of(value);
  std::vector<JsonValue> items;
  if (json.is(JsonType::list)) {
    items = json.items();
  } else if (json.is(JsonType::number) && takes_one_number<T>(key)) {
    items.assign(numbers.size(), json);
  }
  if (items.size() != numbers.size()) {
    json.refuse(fmt::format("{}{}", takes_one_number<T>(key) ? "a number, or " : "", names));
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    read_scalar(items[i], *numbers[i], key);
  }
}

// Fills in what a file leaves out but a struct cannot, since it means something else in memory.
void set_defaults(Layer& layer) { layer.assets = {Asset{.mesh = "builtin:pine"}}; }
void set_defaults(AssetWind& wind) { wind.enabled = true; }
void set_defaults(auto& /*value*/) {}

class RecipeParser {
 public:
  /// `optional_key` may be absent even where a recipe requires it.
  explicit RecipeParser(RecipeOrigin& origin, std::string_view optional_key = {})
      : origin_(origin), optional_key_(optional_key) {}

  template <class T>
  void read(const JsonValue& json, T& value, const Key& key, const std::string& path) {
    if (!path.empty()) {
      origin_.positions.emplace(path, json.position());
    }
    if constexpr (kIsOptional<T>) {
      read(json, value.emplace(), key, path);
    } else if constexpr (kIsList<T>) {
      read_list(json, value, key, path);
    } else if constexpr (kIsMap<T>) {
      for (const JsonValue& member : json.members()) {
        read(member, value[member.key()], key, join_keys(path, member.key()));
      }
    } else if constexpr (Tuple<T>) {
      read_tuple(json, value, key);
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(json.choice(choices_of<T>(key)));
    } else if constexpr (std::is_arithmetic_v<T> || Is<T, std::string>) {
      read_scalar(json, value, key);
    } else if constexpr (Is<T, Scale>) {
      value.uniform = !json.is(JsonType::object);
      value.uniform ? read_tuple(json, value.x, key) : read_struct(json, value, path);
    } else {
      read_struct(json, value, path);
      compose_layer_names(value);
    }
  }

 private:
  // One item needs no brackets.
  template <class Item>
  void read_list(const JsonValue& json, std::vector<Item>& list, const Key& key,
                 const std::string& path) {
    const std::vector<JsonValue> items = json.is(JsonType::list) ? json.items() : std::vector{json};
    if (key.most_items != 0 && items.size() > key.most_items) {
      json.refuse(fmt::format("{} at most", key.most_items));
    }
    list.assign(items.size(), Item{});
    for (std::size_t i = 0; i < items.size(); ++i) {
      read(items[i], list[i], key, join_keys(path, i));
    }
  }

  template <class T>
  void read_struct(const JsonValue& json, T& value, const std::string& path) {
    set_defaults(value);
    if (!json.is(JsonType::object) && read_shorthand(json, value, path)) {
      return;
    }
    std::vector<std::string> known;
    const auto list = [&](std::string_view name, auto&, const Key&) { known.emplace_back(name); };
    describe(list, value);
    if constexpr (Is<T, Recipe>) {
      known.emplace_back(kSchemaKey);
    }
    json.allow_only(known);

    const auto fill = [&](std::string_view name, auto& member, const Key& key) {
      const std::optional<JsonValue> given =
          key.required && name != optional_key_ ? json.at(name) : json.find(name);
      if (given && (key.required || !given->is(JsonType::null))) {
        read(*given, member, key, join_keys(path, name));
      }
    };
    describe(fill, value);
  }

  template <class T>
  bool read_shorthand(const JsonValue& json, T& value, const std::string& path) {
    bool found = false;
    const auto fill = [&](std::string_view name, auto& member, const Key& key) {
      if (key.shorthand && !found) {
        found = true;
        read(json, member, key, join_keys(path, name));
      }
    };
    describe(fill, value);
    return found;
  }

  RecipeOrigin& origin_;
  std::string_view optional_key_;
};

Recipe recipe_from(const JsonValue& json, const std::string& file,
                   const std::filesystem::path& folder) {
  Recipe recipe = read_keys(json, file);
  expand_recipe(recipe, json, folder);
  validate_settings(recipe);
  return recipe;
}

}  // namespace

Recipe read_keys(const JsonValue& json, const std::string& file) {
  // A newer recipe has keys that we do not know, so its version is the first thing to report.
  if (const auto version = json.find("version"); version && version->is(JsonType::number)) {
    check_recipe_version(version->integer(), version->place());
  }
  Recipe recipe;
  recipe.origin.file = file;
  RecipeParser(recipe.origin).read(json, recipe, {}, "");
  recipe.origin.seed = recipe.seed;
  return recipe;
}

template <class T>
T read_setting(const JsonValue& json) {
  RecipeOrigin origin;
  T value;
  RecipeParser(origin, "mesh").read(json, value, {}, "");  // A model from memory has no file.
  return value;
}

template Asset read_setting(const JsonValue&);
template Scale read_setting(const JsonValue&);
template Band read_setting(const JsonValue&);

std::string default_edit_log(const std::filesystem::path& recipe) {
  return path_text(recipe.stem()) + ".edits.jsonl";
}

Recipe read_recipe(const std::filesystem::path& path) {
  refuse_foreign_format(path);
  Recipe recipe =
      recipe_from(read_json(path, ErrorKind::usage), path_text(path), path.parent_path());
  recipe.origin.default_edits = default_edit_log(path);
  return recipe;
}

Recipe parse_recipe(std::string_view text, const std::string& name,
                    const std::filesystem::path& folder) {
  const std::string decoded = decode_text(bytes_of(text), name, ErrorKind::usage);
  return recipe_from(parse_json(decoded, {name, ErrorKind::usage}), name, folder);
}

void set_terrain_key(Terrain& terrain, std::string_view key, std::string_view json,
                     const std::string& place) {
  try {
    Recipe recipe{.terrain = terrain};
    const std::string object = fmt::format("{{{}: {}}}", json_string(key), json);
    RecipeParser(recipe.origin)
        .read(parse_json(object, {place, ErrorKind::usage}), recipe.terrain, {}, "");
    check_key_limits(recipe);
    terrain = recipe.terrain;
  } catch (const Error& error) {
    throw Error(ErrorKind::usage, place, error.message().problem, error.message().fix);
  }
}

}  // namespace strew
