// Rules that hold a layer's footprints inside or outside shapes. They follow the scale step.
#pragma once

#include "place/layer_plan.hpp"
#include "strew/recipe.hpp"

namespace strew {

struct ShapeLibrary;

/// The rules for a layer's `include` and `exclude`: none, one or two.
std::vector<SharedStep> make_shape_rules(const ShapeLibrary& shapes, const Layer& layer,
                                         const LayerPlan& plan);

}  // namespace strew
