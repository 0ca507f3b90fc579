// Members of a prefab that were edited or locked together, one on another.
#pragma once

#include "edit/layer_edits.hpp"
#include "edit/probe.hpp"

namespace strew {

/// How far a pinned member can be from those that carry it, in metres. 0 if none is carried.
double pile_reach(const LayerPlan& layer, const PinnedInstances& pinned);

/// If `rider`, which is in `row`, was recorded on another that new ground has since raised or
/// tipped, it gives the row the height and the lean that keep it there.
void keep_on_pile(const Pinned& rider, const PinnedInstances& pinned, const Seating& seating,
                  Work& work, std::size_t row);

}  // namespace strew
