// The descriptions of a recipe's keys as plain data, for the schema and the reference page.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "recipe/describe.hpp"

namespace strew {

/// One way to write a value.
struct Form {
  enum class Kind { boolean, number, whole, text, tuple, list, map, object };

  Kind kind = Kind::boolean;
  Limits limits;                     ///< Of numbers, wholes and tuples.
  std::vector<std::string> choices;  ///< Of text.
  std::string_view name;             ///< What a tuple's numbers are called, or an object's topic.
  std::size_t size = 0;              ///< A tuple's length, or the most items of a list or a map.
  std::vector<Form> items;           ///< The forms of each item of a tuple, a list or a map.
};

struct CatalogueKey {
  std::string_view name;
  Key key;
  std::vector<Form> forms;
};

struct CatalogueTopic {
  Topic topic;
  std::vector<CatalogueKey> keys;
};

/// Every struct, the recipe first and the others as they are first used.
std::vector<CatalogueTopic> recipe_catalogue();

}  // namespace strew
