#include "io/recipe/canonical.hpp"

#include <algorithm>

#include "io/text/json_writer.hpp"
#include "recipe/recipe_keys.hpp"
#include "strew/io/recipes.hpp"

namespace strew {
namespace {

template <class T>
std::string to_json(const T& value, const Key& key);

std::string object_json(const KeyTexts& members) {
  std::string json;
  for (const auto& [name, text] : members) {
    json.append(json.empty() ? "" : ", ").append(json_string(name)).append(": ").append(text);
  }
  return "{" + json + "}";
}

template <class Items, class ToText>
std::string list_json(const Items& items, const ToText& to_text) {
  std::string json;
  for (const auto& item : items) {
    json.append(json.empty() ? "" : ", ").append(to_text(item));
  }
  return "[" + json + "]";
}

template <class T>
KeyTexts all_keys(const T& value, bool with_required) {
  KeyTexts members;
  const auto add = [&](std::string_view name, const auto& member, const Key& key) {
    if (with_required || !key.required) {
      members.emplace_back(name, to_json(member, key));
    }
  };
  describe(add, value);
  return members;
}

template <class T>
KeyTexts changed_keys(const T& value) {
  static const KeyTexts unset = all_keys(T{}, false);
  KeyTexts members = all_keys(value, true);
  std::erase_if(members, [](const auto& member) {
    return std::find(unset.begin(), unset.end(), member) != unset.end();
  });
  return members;
}

std::string text_json(std::string text, const Key& key) {
  if (key.spelling == Spelling::path) {
    std::replace(text.begin(), text.end(), '\\', '/');
  }
  return json_string(text);
}

template <class T>
std::string to_json(const T& value, const Key& key) {
  if constexpr (kIsOptional<T>) {
    return value ? to_json(*value, key) : "null";
  } else if constexpr (kIsList<T>) {
    return list_json(value, [&](const auto& item) { return to_json(item, key); });
  } else if constexpr (kIsMap<T>) {
    KeyTexts members;
    for (const auto& [name, item] : value) {
      members.emplace_back(name, to_json(item, key));
    }
    return object_json(members);
  } else if constexpr (Tuple<T>) {
    return list_json(components_of(value).numbers,
                     [&](const auto* number) { return to_json(*number, key); });
  } else if constexpr (std::is_enum_v<T>) {
    return json_string(names_of(value).at(static_cast<std::size_t>(value)));
  } else if constexpr (Is<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return json_number(value == 0 ? T{0} : value);  // Zero has one spelling.
  } else if constexpr (Is<T, std::string>) {
    return text_json(value, key);
  } else if constexpr (Is<T, Scale>) {
    return value.uniform ? to_json(value.x, key) : object_json(changed_keys(value));
  } else {
    return object_json(changed_keys(value));
  }
}

}  // namespace

KeyTexts keys_set_in(const Terrain& terrain) { return changed_keys(terrain); }

std::string recipe_json(const Recipe& recipe) { return to_json(recipe, {}); }
std::string recipe_json(const Terrain& terrain) { return to_json(terrain, {}); }
std::string recipe_json(const Mask& mask) { return to_json(mask, {}); }
std::string recipe_json(const Shape& shape) { return to_json(shape, {}); }
std::string recipe_json(const Layer& layer) { return to_json(layer, {}); }

}  // namespace strew
