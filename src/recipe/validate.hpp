// Checks a recipe, and points at its keys in messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "strew/error.hpp"
#include "strew/recipe.hpp"

namespace strew {

inline constexpr std::string_view kBuiltinPrefix = "builtin:";

/// Throws a usage error at the first key that is past its limits, is at odds with another or names
/// something that does not exist. It needs no raster or model, so it can run before files are read.
void validate_settings(const Recipe& recipe);

/// validate_settings, and that the heights, masks and models are there and the terrain is in
/// bounds. Cycles between layers, and footprints that cannot fit a grid, are left to the Scene.
void validate(const Recipe& recipe);

/// Throws a usage error at `place` if `version` is newer than this library.
void check_recipe_version(std::int64_t version, const std::string& place);

/// "FILE:LINE:COLUMN: layers[1].density". A key that the file does not give has the position of the
/// nearest one around it, and a recipe made in memory has none.
std::string place_of(const Recipe& recipe, std::string_view key_path);

/// Its `name`, else its `node`, else the stem of its `mesh`: "builtin:pine" is "pine".
std::string asset_name(const Asset& asset);

}  // namespace strew
