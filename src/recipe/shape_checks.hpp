// The checks on a shape that involve more than one of its keys.
#pragma once

#include <string>

#include "strew/recipe.hpp"

namespace strew {

/// Throws a usage error if the shape at the key `path`, or any of its parts, is not well formed.
void check_shape(const Recipe& recipe, const std::string& path, const Shape& shape);

}  // namespace strew
