// Rules that hold a layer's footprints inside or outside shapes. They follow the scale step.
#pragma once

#include "place/layer_plan.hpp"
#include "strew/recipe.hpp"

namespace strew {

/// The rules for a layer's `include` and `exclude`: none, one or two.
std::vector<SharedStep> make_shape_rules(const Recipe& recipe, const Layer& layer,
                                         const LayerPlan& plan);

}  // namespace strew
