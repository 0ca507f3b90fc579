// The cells that cover a terrain.
#pragma once

#include <vector>

#include "math/box.hpp"
#include "strew/io/worlds.hpp"

namespace strew::world {

inline constexpr int kLargestCell = 1'000'000;
inline constexpr int kMostShards = 100'000;
inline constexpr std::int64_t kMostCells = 1 << 20;

struct GridCell {
  std::int64_t x = 0, z = 0;
  Box box;  ///< Cut to the terrain.
};

/// In Z order, which keeps neighbours close. Throws a usage error if there are too many.
std::vector<GridCell> cells_over(const Region& extent, int cell_size);

}  // namespace strew::world
