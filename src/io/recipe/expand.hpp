// Turns a recipe's templates and biomes into plain layers.
#pragma once

#include <filesystem>

#include "io/text/json.hpp"
#include "strew/recipe.hpp"

namespace strew {

/// The keys of a recipe or a biome as they are written, unchecked. Defined in parse.cpp.
Recipe read_keys(const JsonValue& json, const std::string& file);

/// `recipe` is what read_keys made of `json`, whose paths are relative to `folder`. It is left with
/// no `templates`, `inherit` or `biomes`, and its origin tells where each key came from.
void expand_recipe(Recipe& recipe, const JsonValue& json, const std::filesystem::path& folder);

/// One Asset, Scale or Band as a recipe has it, which is how the edit log has it too.
template <class T>
T read_setting(const JsonValue& json);
template <class T>
std::string setting_json(const T& value);

}  // namespace strew
