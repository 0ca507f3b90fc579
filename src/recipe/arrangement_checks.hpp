// The checks on `along`, `around`, `clumps`, `compete` and `rest` that involve several keys.
#pragma once

#include "strew/recipe.hpp"

namespace strew {

/// Throws a usage error at the first fault. The layers' names are known to be unique.
void check_arrangements(const Recipe& recipe);

}  // namespace strew
