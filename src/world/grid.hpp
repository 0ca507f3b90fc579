// The cells that cover a terrain, and each shard's share of them.
#pragma once

#include <vector>

#include "core/box.hpp"
#include "strew/world.hpp"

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

/// Keeps the order. A share depends on the cells alone, so no edit moves a cell to another shard.
std::vector<GridCell> share_of(const std::vector<GridCell>& cells, const Shard& shard);

}  // namespace strew::world
