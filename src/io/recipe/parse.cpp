// From JSON to a Recipe, by the descriptions of its keys.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/hash.hpp"
#include "field/compile.hpp"
#include "io/file/files.hpp"
#include "io/recipe/edits/format.hpp"
#include "io/recipe/reading.hpp"
#include "io/text/json.hpp"
#include "recipe/recipe_keys.hpp"
#include "recipe/validate.hpp"
#include "scene/planner.hpp"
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

void read_scalar(const JsonValue& json, Collision& value, const Key& /*key*/) {
  if (json.is(JsonType::text)) {
    value = static_cast<CollisionShape>(
        kFirstCollisionWord + json.choice({kCollisionWords.begin(), kCollisionWords.end()}));
  } else {
    value = json.boolean();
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
    } else if constexpr (std::is_arithmetic_v<T> || Is<T, std::string> || Is<T, Collision>) {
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
      if constexpr (Is<T, Asset>) {
        if (name == "lods" && given && given->is(JsonType::text)) {
          return read(*given, value.style.lods, key, join_keys(path, name));
        }
      }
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

// From a Recipe to its canonical JSON, by the descriptions of its keys.
namespace {

template <class T>
Json canonical(const T& value, const Key& key);

template <class T>
Json all_keys(const T& value, bool with_required) {
  Json json = Json::object();
  const auto add = [&](std::string_view name, const auto& member, const Key& key) {
    if (with_required || !key.required) {
      json[std::string(name)] = canonical(member, key);
    }
  };
  describe(add, value);
  if constexpr (Is<T, Asset>) {
    if (value.style.lods && value.lods.empty()) {
      json["lods"] = canonical(value.style.lods, {});
    }
  }
  return json;
}

template <class T>
Json changed_keys(const T& value) {
  static const Json unset = all_keys(T{}, false);
  Json json = all_keys(value, true);
  for (auto member = unset.begin(); member != unset.end(); ++member) {
    if (json[member.key()] == *member) {
      json.erase(member.key());
    }
  }
  return json;
}

template <class T>
Json canonical(const T& value, const Key& key) {
  Json json = kIsMap<T> ? Json::object() : Json::array();
  if constexpr (kIsOptional<T>) {
    json = value ? canonical(*value, key) : Json();
  } else if constexpr (kIsList<T>) {
    for (const auto& item : value) {
      json.push_back(canonical(item, key));
    }
    json = Is<T, NodeNames> && json.size() == 1 ? Json(json[0]) : json;
  } else if constexpr (kIsMap<T>) {
    for (const auto& [name, item] : value) {
      json[name] = canonical(item, key);
    }
  } else if constexpr (Tuple<T>) {
    for (const auto* number : components_of(value).numbers) {
      json.push_back(canonical(*number, key));
    }
  } else if constexpr (std::is_enum_v<T>) {
    json = std::string(names_of(value).at(static_cast<std::size_t>(value)));
  } else if constexpr (std::is_arithmetic_v<T>) {
    json = value == T{0} ? T{0} : value;  // Zero has one spelling.
  } else if constexpr (Is<T, std::string>) {
    std::string text = value;
    if (key.spelling == Spelling::path) {
      std::replace(text.begin(), text.end(), '\\', '/');
    }
    json =
        key.several && text.find('\n') != std::string::npos ? Json(split_lines(text)) : Json(text);
  } else if constexpr (Is<T, Collision>) {
    const auto index = static_cast<std::size_t>(value.shape);
    json = index < kFirstCollisionWord ? Json(index > 0)
                                       : Json(kCollisionWords.at(index - kFirstCollisionWord));
  } else if constexpr (Is<T, Avoidance>) {
    json = value.from ? changed_keys(value) : canonical(value.gap, key);
  } else if constexpr (Is<T, Scale>) {
    json = value.uniform ? canonical(value.x, key) : changed_keys(value);
  } else {
    json = changed_keys(value);
  }
  return json;
}

std::string canonical_text(const auto& value) {
  return json_text(canonical(value, {}), JsonSpacing::spaced);
}

}  // namespace

template <class T>
std::string setting_json(const T& value) {
  return json_text(canonical(value, {}));
}

template std::string setting_json(const Asset&);
template std::string setting_json(const Scale&);
template std::string setting_json(const Band&);

std::string recipe_json(const Recipe& recipe) { return canonical_text(recipe); }
std::string recipe_json(const Terrain& terrain) { return canonical_text(terrain); }
std::string recipe_json(const Mask& mask) { return canonical_text(mask); }
std::string recipe_json(const Shape& shape) { return canonical_text(shape); }
std::string recipe_json(const Layer& layer) { return canonical_text(layer); }

namespace {

void compose_keys(auto& by_layer) {
  for (auto& [name, value] : std::exchange(by_layer, {})) {
    by_layer[composed(name)] = std::move(value);
  }
}

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; });
}

// An edit has a "layer", or "layers" that are names or, in a lock, objects with a "layer".
void add_spellings(const JsonValue& value, std::map<std::string, std::string>& typed) {
  if (value.is(JsonType::text) && composed(value.text()) != value.text()) {
    typed.emplace(composed(value.text()), value.text());
  } else if (value.is(JsonType::list)) {
    for (const JsonValue& item : value.items()) {
      add_spellings(item, typed);
    }
  } else if (value.is(JsonType::object)) {
    for (const char* key : {"layer", "layers"}) {
      if (const std::optional<JsonValue> named = value.find(key)) {
        add_spellings(*named, typed);
      }
    }
  }
}

}  // namespace

void compose_layer_names(Layer& layer) {
  layer.name = composed(layer.name);
  layer.inherit = composed(layer.inherit);
  compose_keys(layer.avoid);
  if (std::optional<Around>& around = layer.arrangement.around) {
    around->layer = composed(around->layer);
  }
  if (std::optional<Grow>& grow = layer.arrangement.grow) {
    grow->parents = composed(grow->parents);
  }
}

void compose_layer_names(Biome& biome) { compose_keys(biome.avoid); }

std::string with_composed_layers(const std::string& expression) {
  if (composed(expression) == expression) {
    return expression;
  }
  std::string result;
  std::size_t copied = 0;
  field::Token before;
  field::Token last;
  try {
    for (field::Tokens tokens(expression, ""); tokens.next().kind != field::Token::Kind::end;) {
      const field::Token token = tokens.take();
      if (token.is_name() && (last.is("(") || last.is("=")) &&
          (before.is("nearest") || before.is("cover") || before.is("count") ||
           before.is("layer"))) {
        const std::size_t start = token.text.data() - expression.data();
        result.append(expression, copied, start - copied).append(composed(token.text));
        copied = start + token.text.size();
      }
      before = std::exchange(last, token);
    }
  } catch (const Error&) {
    return expression;  // It is no expression, or its parser will say what is wrong.
  }
  return result.append(expression, copied);
}

void keep_logged_seeds(Recipe& recipe, const std::filesystem::path& log) {
  if (std::all_of(recipe.layers.begin(), recipe.layers.end(),
                  [](const Layer& layer) { return layer.seed || is_ascii(layer.name); })) {
    return;
  }
  std::map<std::string, std::string> typed;
  std::string text;
  try {
    text = read_text_file(log, kMostLogBytes);
    for (const std::string_view line : split_lines(text)) {
      if (holds_edit(line)) {
        add_spellings(parse_json(line, {.most_bytes = kMostLogBytes}), typed);
      }
    }
  } catch (const Error&) {
    return;  // There is no log, or loading it will say what is wrong.
  }
  // A companion's fingerprint holds its parent's seed, so every layer's counts.
  const auto matches = [&] {
    return std::count_if(recipe.layers.begin(), recipe.layers.end(), [&](const Layer& layer) {
      return text.find(std::to_string(fingerprint_of(recipe, layer))) != std::string::npos;
    });
  };
  for (Layer& layer : recipe.layers) {
    if (!layer.seed && !is_ascii(layer.name)) {
      const auto before = matches();
      layer.seed = typed.try_emplace(layer.name, decomposed(layer.name)).first->second;
      if (matches() <= before) {
        layer.seed.reset();
      }
    }
  }
}

}  // namespace strew
