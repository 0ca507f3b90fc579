// The gaps of base_gap.cpp for the common case, a vector at a time: bases on triangles that reach
// less than half a quad, so that the nine samples around the nearest one hold all of their ground.
#pragma once

#include <array>
#include <cstdint>

#include "strew/terrain.hpp"

namespace strew {

struct SmallBases {
  static constexpr std::size_t kMost = 128;
  using Floats = std::array<float, kMost>;

  std::size_t count = 0;
  std::array<Floats, 9> stored{};  ///< Row after row; none is a hole.
  Floats x{}, z{};                 ///< In quads from the middle sample.
  Floats parity{};                 ///< Of the middle sample's column plus its row.
  std::array<Floats, 3> u{}, v{};  ///< As in Base.
  Floats gaps{};
};

void measure_small_bases(const TerrainFrame& frame, SmallBases& bases);

}  // namespace strew
