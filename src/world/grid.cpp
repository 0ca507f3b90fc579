#include "world/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace strew::world {
namespace {

// Visits a square of `side` cells quarter by quarter, within `wanted`.
void walk(std::int64_t x, std::int64_t z, std::int64_t side, const Box& wanted,
          std::vector<GridCell>& cells) {
  if (!wanted.contains(x, z)) {
    return;
  }
  if (side == 1) {
    cells.push_back({x, z});
    return;
  }
  const std::int64_t half = side / 2;
  for (const std::int64_t quarter : {0, 1, 2, 3}) {
    walk(x + quarter % 2 * half, z + quarter / 2 * half, half, wanted, cells);
  }
}

}  // namespace

std::vector<GridCell> cells_over(const Region& extent, int cell_size) {
  const Box area = Box::of(extent);
  const std::int64_t side = std::int64_t{cell_size} << kUnitBits;
  const Box numbers{floor_div(area.x0, side), floor_div(area.z0, side), ceil_div(area.x1, side),
                    ceil_div(area.z1, side)};
  const std::int64_t columns = numbers.x1 - numbers.x0;
  const std::int64_t rows = numbers.z1 - numbers.z0;
  if (static_cast<double>(columns) * static_cast<double>(rows) > kMostCells) {
    throw Error(ErrorKind::usage, "--cell",
                fmt::format("cells of {} m cut this terrain {} by {}, past the limit of {} cells",
                            cell_size, columns, rows, kMostCells),
                "choose larger cells");
  }
  std::vector<GridCell> cells;
  const auto longer = static_cast<std::uint64_t>(std::max(columns, rows));
  walk(numbers.x0, numbers.z0, static_cast<std::int64_t>(std::bit_ceil(longer)), numbers, cells);
  for (GridCell& cell : cells) {
    cell.box =
        area.cut_to({cell.x * side, cell.z * side, (cell.x + 1) * side, (cell.z + 1) * side});
  }
  return cells;
}

}  // namespace strew::world
