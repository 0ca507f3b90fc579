// The checks on surfaces, and on how layers use them, that need no model.
#pragma once

#include "strew/recipe.hpp"

namespace strew {

/// Whether the recipe has heights, or names a file of them.
bool has_heightmap(const Recipe& recipe);

/// The names that a layer grows on, with the default filled in: sorted, and each once.
std::vector<std::string> grown_on(const Recipe& recipe, const Layer& layer);

/// Throws a usage error at `place` unless it names one of the recipe's surfaces, or its terrain.
void check_surface_name(const Recipe& recipe, const std::string& place, const std::string& name);

void check_surface_settings(const Recipe& recipe);

}  // namespace strew
