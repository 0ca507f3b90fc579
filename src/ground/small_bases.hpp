// The gaps of base_gap.cpp for the common case, a vector at a time: bases on triangles that reach
// less than half a quad, so that the nine samples around the nearest one hold all of their ground.
#pragma once

#include <array>
#include <cstdint>

#include "ground/sample_grid.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// A run of bases. What is computed for one that does not suit is meaningless, and harmless.
struct SmallBases {
  static constexpr std::size_t kMost = 128;
  using Floats = std::array<float, kMost>;
  /// Four floats for each base, since those are copied in one move.
  using Fours = std::array<float, 4 * kMost>;

  std::size_t count = 0;
  std::array<std::int32_t, kMost> column{}, row{};  ///< Of the middle sample; 0 at an edge.
  Floats x{}, z{};                                  ///< In quads from the middle sample.
  std::array<Fours, 3> stored{};  ///< The three rows, none with a hole, and a float to spare.
  Fours u{}, v{};                 ///< As in Base, likewise.
  Floats gaps{};
};

/// Fills `column`, `row`, `x` and `z`, from point `first` on.
void locate_small_bases(const SampleGrid& grid, const Points& points, std::size_t first,
                        SmallBases& bases);
/// Fills `gaps`.
void measure_small_bases(const TerrainFrame& frame, SmallBases& bases);

}  // namespace strew
