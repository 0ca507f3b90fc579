// The rules for layers whose instances have rectangular bases. All need the rows' rotations.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

/// Tips each instance onto the plane that best fits the ground under its base, keeping the way that
/// its length points, and sinks it until no part of the base is above the ground. It takes the
/// place of the sink rule. `step` is about how far apart, in metres, the ground is probed.
SharedStep make_rest_rule(const LayerPlan& layer, double max_uneven, double step);

/// Applies a rule about footprints to discs that cover each base, and takes the worst.
SharedStep make_lengthwise_rule(const LayerPlan& layer, SharedStep rule);

/// As make_avoid_rule, where either layer rests.
SharedStep make_outline_avoid_rule(const LayerPlan& layer,
                                   const std::shared_ptr<const LayerPlan>& other, double gap);

/// As make_self_avoid_rule. `turning` are the steps that take a candidate as far as its rotation.
SharedStep make_outline_self_avoid_rule(const LayerPlan& layer, std::vector<SharedStep> turning,
                                        double gap);

}  // namespace strew
