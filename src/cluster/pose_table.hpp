// Copies rows into clusters. That reads them out of order, so each row's numbers are first put
// side by side, where one load fetches four.
#pragma once

#include <array>
#include <span>

#include "pattern/candidates.hpp"
#include "strew/layout.hpp"

namespace strew {

/// x, y and z, in the rows' own units.
using Units = std::array<std::int64_t, 3>;

/// The box around some origins.
struct Extent {
  Units low, high;
};

/// The extremes of some instances' poses, from which their meshes' reach follows.
struct Extremes {
  float scale_across = 0, scale_up = 0;
  float tipping = 0;  ///< (1 - the cosine of the tilt) / 2.
};

/// Four numbers a row in each buffer.
struct PoseTable {
  Buffer<std::int32_t> places;  ///< x, y, z and the key.
  Buffer<float> rotations;
  Buffer<float> scales;  ///< x, y, z and the tipping.

  /// `keys` run from 0 to kKeySteps - 1.
  void fill(const Candidates& rows, const std::uint32_t* keys);

  /// `group` holds row numbers, at least one.
  [[nodiscard]] Extent extent_of(std::span<const std::uint32_t> group) const;

  /// Sets the positions, rotations, scales and keys of `out` from `first` on.
  Extremes copy(std::span<const std::uint32_t> group, const Units& origin, std::size_t first,
                Instances& out) const;
};

}  // namespace strew
