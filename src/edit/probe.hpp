// Runs a layer's steps on rows that are not its pattern's: instances placed by hand, and the
// samples of a density map. No row is dropped.
#pragma once

#include <cstdint>

#include "place/layer_plan.hpp"

namespace strew {

/// Leaves `count` rows of rank 0 and factor 1, to be named and placed by set_row.
void start_rows(Candidates& rows, std::size_t count);

/// `x` and `z` are world units, inside the work's box.
void set_row(const Work& work, std::size_t row, std::int64_t x, std::int64_t z, std::uint64_t id);

/// Fills the heights and gradients.
void sample_ground(const Work& work);

/// Gives the rows all that the layer would, but for avoiding anything. If `assets` is not null,
/// each row takes that asset instead of the one that it draws.
void pose_rows(Work& work, const std::uint32_t* assets);

}  // namespace strew
