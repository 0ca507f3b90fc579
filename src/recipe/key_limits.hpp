// Holds each key to the limits in its description.
#pragma once

#include <string>
#include <string_view>

#include "strew/recipe.hpp"

namespace strew {

/// Throws a usage error at the first value that its description does not allow.
void check_key_limits(const Recipe& recipe);

/// Throws a usage error at one of the recipe's keys.
[[noreturn]] void refuse_key(const Recipe& recipe, std::string_view key_path, std::string problem,
                             std::string fix);

}  // namespace strew
