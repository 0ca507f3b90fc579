// The steps that pose an instance by its style. They follow the asset step, in this order, and
// take the layer's styles as they are when the step is made.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

/// Writes the scale and the footprint, heeding `size`.
SharedStep make_scale_step(const LayerPlan& layer);

/// Writes the rotation: yaw and `heading`, then alignment, then `lean`, then the random tilt.
SharedStep make_rotation_step(const LayerPlan& layer);

}  // namespace strew
