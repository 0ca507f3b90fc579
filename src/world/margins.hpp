// A layer that others refer to is placed once for a cell, a little past its edges, and first.
#pragma once

#include <cstdint>
#include <vector>

#include "scene/compiled_scene.hpp"

namespace strew::world {

struct Margin {
  std::size_t layer = 0;   ///< An index into the layers that were asked about.
  std::int64_t units = 0;  ///< How far past a cell others read it; 0 if it is placed no farther.
};

/// For the scene's layers of these numbers, each before those that refer to it.
std::vector<Margin> plan_margins(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                                 int cell_size);

}  // namespace strew::world
