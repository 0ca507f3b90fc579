#include "world/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/hash.hpp"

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

// Each run of `count` neighbours of like area gives one cell to every shard, so all get the same
// mix of forest and desert without anyone knowing where those are. The runs are turned at random,
// or a shard would get every cell along a road.
std::vector<GridCell> share_of(const std::vector<GridCell>& cells, const Shard& shard) {
  std::vector<std::size_t> by_area(cells.size());
  std::iota(by_area.begin(), by_area.end(), 0);
  std::stable_sort(by_area.begin(), by_area.end(), [&](std::size_t a, std::size_t b) {
    return cells[a].box.area() > cells[b].box.area();
  });
  const auto count = static_cast<std::size_t>(shard.count);
  std::vector<std::size_t> chosen;
  for (std::size_t first = 0; first < cells.size(); first += count) {
    const std::size_t place = first + (mix64(first) % count + shard.index) % count;
    if (place < cells.size()) {
      chosen.push_back(by_area[place]);
    }
  }
  std::sort(chosen.begin(), chosen.end());
  std::vector<GridCell> share;
  share.reserve(chosen.size());
  for (const std::size_t index : chosen) {
    share.push_back(cells[index]);
  }
  return share;
}

}  // namespace strew::world
