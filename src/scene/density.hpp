// Settles the one density to which a layer's ranks are compared.
#pragma once

#include "scene/planner.hpp"

namespace strew {

/// Sets the plan's density, and warns where the layer cannot have what it asks for. A `count` is
/// resolved against the steps that the plan has so far, by passes over the whole terrain.
void plan_density(const LayerDraft& draft);

}  // namespace strew
