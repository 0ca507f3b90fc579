// What a Scene holds.
#pragma once

#include <memory>
#include <vector>

#include "place/layer_plan.hpp"
#include "strew/scatter.hpp"

namespace strew {

struct CompiledScene {
  Recipe recipe;
  std::shared_ptr<const Ground> ground;
  Region extent;  ///< Of the terrain, over which masks are stretched.
  LayoutInfo info;
  std::vector<std::shared_ptr<const LayerPlan>> layers;  ///< In the recipe's order.
  Warnings warnings;

  /// Throws a usage error at `place` if there is no such layer.
  [[nodiscard]] std::size_t layer_index(const std::string& name, const std::string& place) const;

  /// Where a key of a layer stands in the recipe; the layer itself for no key.
  [[nodiscard]] std::string place_of_layer(std::size_t layer, const std::string& key = "") const;
};

}  // namespace strew
