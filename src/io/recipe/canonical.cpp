// From a Recipe to its canonical JSON, by the descriptions of its keys.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/recipe/expand.hpp"
#include "recipe/recipe_keys.hpp"
#include "strew/io.hpp"

namespace strew {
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

}  // namespace strew
