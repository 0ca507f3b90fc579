// Sorts a square's rows by asset, by world-aligned cell and by key.
#pragma once

#include <span>

#include "place/layer_plan.hpp"
#include "place/place.hpp"

namespace strew {

struct Groups {
  Buffer<std::uint32_t> order;      ///< Row numbers, group after group, each in key order.
  std::vector<std::uint32_t> ends;  ///< Where each group ends in `order`.
  Buffer<std::uint32_t> keys;       ///< By row, from 0 to kKeySteps - 1.
};

/// Each group is of one asset, in the largest cell that should meet that asset's cluster limits.
/// Crowded or steep cells can still pass them.
Groups& sort_into_groups(const LayerPlan& layer, const Square& square, const Candidates& rows,
                         Scratch& scratch);

}  // namespace strew
