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

/// Throws a usage error at the first value that its description does not allow.
void check_key_limits(const Recipe& recipe);

/// Throws a usage error at one of the recipe's keys.
[[noreturn]] void refuse_key(const Recipe& recipe, std::string_view key_path, std::string problem,
                             std::string fix);

/// "FILE:LINE:COLUMN: layers[1].density". A key that the file does not give has the position of the
/// nearest one around it, and a recipe made in memory has none.
std::string place_of(const Recipe& recipe, std::string_view key_path);

/// Its `name`, else its `node`, else the stem of its `mesh`: "builtin:pine" is "pine".
std::string asset_name(const Asset& asset);

/// Whether the recipe has heights, or names a file of them.
bool has_heightmap(const Recipe& recipe);

/// The names that a layer grows on, with the default filled in: sorted, and each once.
std::vector<std::string> grown_on(const Recipe& recipe, const Layer& layer);

/// Throws a usage error at `place` unless it names one of the recipe's surfaces, or its terrain.
void check_surface_name(const Recipe& recipe, const std::string& place, const std::string& name);

/// The part of validate_settings that concerns the layers.
void check_layers(const Recipe& recipe);
/// The part of that which concerns one layer's `from`, `canopy` and prefabs.
void check_given(const Recipe& recipe, std::size_t index);

}  // namespace strew
