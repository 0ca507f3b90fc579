// Steps that serve the baker's data: lean and yaw from a direction field, and wind phases.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

struct LayerDirection;

/// Writes `lean`, and `heading` if asked. It follows the asset step.
SharedStep make_direction_step(const LayerDirection& field, const Region& extent);

/// Writes a random number in [0, 1) to an extra column. It follows the asset step.
SharedStep make_phase_step(std::size_t column);

}  // namespace strew
