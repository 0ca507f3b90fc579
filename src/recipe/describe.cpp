#include "recipe/describe.hpp"

#include <fmt/core.h>

#include <cmath>

namespace strew {

bool Limits::allow(double number) const {
  const bool inside = (above_least ? number > least : number >= least) && number <= most;
  return std::isfinite(number) && (inside || (or_zero && number == 0));
}

std::string Limits::text() const {
  const std::string zero = or_zero ? "0, or " : "";
  if (std::isinf(least)) {
    return std::isinf(most) ? "" : fmt::format("{}at most {}", zero, most);
  }
  if (std::isinf(most)) {
    return fmt::format("{}{} {}", zero, above_least ? "above" : "at least", least);
  }
  return above_least ? fmt::format("{}above {} and at most {}", zero, least, most)
                     : fmt::format("{}from {} to {}", zero, least, most);
}

std::string join_keys(std::string_view path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

std::string join_keys(std::string_view path, std::size_t index) {
  return fmt::format("{}[{}]", path, index);
}

}  // namespace strew
