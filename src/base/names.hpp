// Finding things by name, and what errors suggest for a name or a version that is not known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/lists.hpp"
#include "strew/error.hpp"

namespace strew {

/// With A to Z lowered, in any locale.
std::string lower_case(std::string_view text);

/// The place of the first item with that name, or the list's size if there is none.
std::size_t index_named(const auto& list, std::string_view name) {
  const auto is_it = [&](const auto& item) { return item.name == name; };
  return std::find_if(list.begin(), list.end(), is_it) - list.begin();
}

/// Null if there is none.
auto* find_named(auto& list, std::string_view name) {
  const std::size_t index = index_named(list, name);
  return index < list.size() ? &list[index] : nullptr;
}

/// 'did you mean "density"?' if one of `known` is close to `name`; otherwise it lists them.
std::string suggest_name(std::string_view name, const std::vector<std::string>& known);

/// `layers` are a recipe's or a layout's. Throws a usage error at `place` if none has the name.
template <class Named>
std::size_t index_of_layer(const std::vector<Named>& layers, const std::string& name,
                           const std::string& place) {
  if (const std::size_t index = index_named(layers, name); index < layers.size()) {
    return index;
  }
  const auto names = list_from<std::string>(layers, [](const Named& layer) { return layer.name; });
  throw Error(ErrorKind::usage, place, "there is no layer \"" + name + "\"",
              suggest_name(name, names));
}

// How every format refuses a file from a later release.

inline constexpr const char* kNewerVersionFix = "use a newer Strew";

/// `kind` is such as "recipe" or "layout".
inline std::string newer_version_problem(const std::string& kind, std::uint64_t version,
                                         std::uint64_t newest) {
  return "this is a version " + std::to_string(version) + " " + kind +
         ", and this Strew reads up to version " + std::to_string(newest);
}

}  // namespace strew
