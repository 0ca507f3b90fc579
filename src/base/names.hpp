// Names: their case, and what errors suggest for a name or a version that Strew does not know.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "strew/error.hpp"

namespace strew {

// The fixes that errors suggest for what Strew does not know: a name, a layer or a version.

// The fix for a misspelt name.

/// 'did you mean "density"?' if one of `known` is close to `name`; otherwise it lists them.
std::string suggest_name(std::string_view name, const std::vector<std::string>& known);

// From a layer's name to its place in a list.

/// `layers` are a recipe's or a layout's. Throws a usage error at `place` if none has the name.
template <class Named>
std::size_t index_of_layer(const std::vector<Named>& layers, const std::string& name,
                           const std::string& place) {
  std::vector<std::string> names;
  for (const Named& layer : layers) {
    if (layer.name == name) {
      return names.size();
    }
    names.push_back(layer.name);
  }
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
