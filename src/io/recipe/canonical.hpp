// The canonical JSON of a recipe's parts, key by key.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "strew/terrain.hpp"

namespace strew {

/// Names, and their values as JSON, in the order of their description.
using KeyTexts = std::vector<std::pair<std::string, std::string>>;

/// The members of recipe_json(terrain).
KeyTexts keys_set_in(const Terrain& terrain);

}  // namespace strew
