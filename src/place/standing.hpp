// The steps that settle a posed instance's height. Each is null where the layer has no use for it.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

/// Lowers an instance until its base is nowhere above the ground. Rejects one that would sink too
/// far, or whose base overhangs a hole.
SharedStep make_sink_rule(const LayerPlan& layer);

/// Adds `y_offset`, after sinking.
SharedStep make_offset_step(const LayerPlan& layer);

/// The base of an instance with this rotation.
Base base_of(const Quat& rotation, float radius);

}  // namespace strew
