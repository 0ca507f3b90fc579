#include "place/row_index.hpp"

#include <cassert>
#include <numeric>

namespace strew {

void RowIndex::build(const Points& points, std::size_t in_a_cell) {
  assert(!points.box.empty() && in_a_cell > 0);
  box_ = points.box;
  for (shift_ = 0;; ++shift_) {
    columns_ = ((box_.x1 - box_.x0 - 1) >> shift_) + 1;
    rows_ = ((box_.z1 - box_.z0 - 1) >> shift_) + 1;
    if (static_cast<std::size_t>(columns_ * rows_) <= points.count / in_a_cell + 1) {
      break;
    }
  }
  const auto cell_of = [shift = shift_, columns = columns_](std::int32_t x, std::int32_t z) {
    return (z >> shift) * columns + (x >> shift);
  };
  // Counts go two places on, so that filling leaves each cell's start in its own place.
  const auto size = static_cast<std::size_t>(columns_ * rows_) + 2;
  const auto [box, x, z, count] = points;
  std::uint32_t* starts = starts_.reserve(size);
  std::fill_n(starts, size, 0);
  for (std::size_t i = 0; i < count; ++i) {
    ++starts[cell_of(x[i], z[i]) + 2];
  }
  std::partial_sum(starts, starts + size, starts);
  constexpr std::size_t kWidestVector = 16;
  std::int32_t* item_x = x_.reserve(count);
  std::int32_t* item_z = z_.reserve(count);
  std::uint32_t* item_row = row_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t own_x = x[i];
    const std::int32_t own_z = z[i];
    const std::uint32_t item = starts[cell_of(own_x, own_z) + 1]++;
    item_x[item] = own_x;
    item_z[item] = own_z;
    item_row[item] = static_cast<std::uint32_t>(i);
  }
  std::fill_n(item_x + count, kWidestVector, 0);
  std::fill_n(item_z + count, kWidestVector, 0);
  std::fill_n(item_row + count, kWidestVector, 0);
}

}  // namespace strew
