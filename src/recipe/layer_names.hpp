// From a layer's name to its place in a list.
#pragma once

#include <string>
#include <vector>

#include "base/suggest.hpp"
#include "strew/error.hpp"

namespace strew {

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

}  // namespace strew
