// Which asset each candidate is.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

/// Gives rows their `noise`, `asset` and `style`. Each asset draws a score from its own name and
/// weight and the best wins, so adding an asset changes only the instances that it wins. A row for
/// which every weight is 0 is rejected.
SharedStep make_asset_step(const LayerPlan& layer);

}  // namespace strew
