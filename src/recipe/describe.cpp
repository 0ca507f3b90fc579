#include "recipe/describe.hpp"

#include <fmt/core.h>

#include <cmath>

namespace strew {
namespace {

// "1e8" rather than "100000000" or "1e+08".
std::string limit_text(double limit) {
  const std::string text = fmt::format("{:.6g}", limit);
  const std::size_t e = text.find('e');
  return e == std::string::npos
             ? text
             : text.substr(0, e + 1) + std::to_string(std::stoi(text.substr(e + 1)));
}

}  // namespace

bool Limits::allow(double number) const {
  const bool inside = (above_least ? number > least : number >= least) && number <= most;
  return std::isfinite(number) && (inside || (or_zero && number == 0));
}

std::string Limits::text() const {
  const std::string zero = or_zero ? "0, or " : "";
  const std::string low = limit_text(least);
  const std::string high = limit_text(most);
  if (std::isinf(least)) {
    return std::isinf(most) ? "" : zero + "at most " + high;
  }
  if (std::isinf(most)) {
    return zero + (above_least ? "above " : "at least ") + low;
  }
  if (least == most) {
    return zero + low;
  }
  return zero + (above_least ? "above " + low + " and at most " : "from " + low + " to ") + high;
}

std::string join_keys(std::string_view path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

std::string join_keys(std::string_view path, std::size_t index) {
  return fmt::format("{}[{}]", path, index);
}

}  // namespace strew
