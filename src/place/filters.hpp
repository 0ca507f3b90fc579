// The ground step, and the filters that follow it.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

struct Band;

/// Gives rows their height and gradient, and rejects those over holes.
SharedStep make_ground_rule();

/// In degrees. Ends at 0 and 90 are never softened, since no ground lies beyond them.
SharedStep make_slope_rule(const Band& band);
/// Give the `terrain` if it is all that the layer grows on: boxes that lie wholly outside the band
/// then make no candidates.
SharedStep make_height_rule(const Band& band, const Terrain* terrain = nullptr);
SharedStep make_mask_rule(const std::string& name, const Mask& mask, const Region& extent);

}  // namespace strew
