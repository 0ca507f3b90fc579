// The parts of a recipe that say how an engine draws instances. See docs/runtime.md.
#pragma once

#include <string>

#include "strew/model.hpp"

namespace strew {

/// A coarser mesh for an asset. It takes the asset's `unit_scale`, `rebase` shift and wind.
struct Lod {
  std::string mesh;     ///< A file or "builtin:NAME"; the asset's own when empty.
  std::string node;     ///< Takes one node of the file, without its horizontal offset.
  SharedModel model;    ///< Filled by strew::io or by the caller; built-ins need none.
  double distance = 0;  ///< From the camera, at which it takes over.
};

}  // namespace strew
