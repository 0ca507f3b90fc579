// The fix for a misspelt name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace strew {

/// 'did you mean "density"?' if one of `known` is close to `name`; otherwise it lists them.
std::string suggest_name(std::string_view name, const std::vector<std::string>& known);

}  // namespace strew
