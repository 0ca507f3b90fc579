// Rules that keep footprints apart. They follow the scale step.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

/// Rejects what would stand within `gap` metres of a footprint of `other`.
SharedStep make_avoid_rule(const LayerPlan& layer, std::shared_ptr<const LayerPlan> other,
                           double gap);

/// Rejects what would stand within `gap` of an earlier-ranked candidate, kept or not, so that no
/// other rule's verdict can spread. `sizing` are the steps that give candidates their footprints.
SharedStep make_self_avoid_rule(const LayerPlan& layer, std::vector<SharedStep> sizing, double gap);

}  // namespace strew
