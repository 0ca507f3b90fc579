#include "place/row_index.hpp"

#include <numeric>

namespace strew {

void RowIndex::build(const Points& points) {
  box_ = points.box;
  // The smallest cells of which there are no more than points.
  for (shift_ = 0;; ++shift_) {
    columns_ = ((box_.x1 - box_.x0 - 1) >> shift_) + 1;
    rows_ = ((box_.z1 - box_.z0 - 1) >> shift_) + 1;
    if (static_cast<std::size_t>(columns_ * rows_) <= points.count + 1) {
      break;
    }
  }
  const auto cell_of = [&, shift = shift_, columns = columns_](std::size_t i) {
    return (points.z[i] >> shift) * columns + (points.x[i] >> shift);
  };
  // Counts go two places on, so that filling leaves each cell's start in its own place.
  const auto size = static_cast<std::size_t>(columns_ * rows_) + 2;
  std::uint32_t* starts = starts_.reserve(size);
  std::fill_n(starts, size, 0);
  for (std::size_t i = 0; i < points.count; ++i) {
    ++starts[cell_of(i) + 2];
  }
  std::partial_sum(starts, starts + size, starts);
  Item* items = items_.reserve(points.count);
  for (std::size_t i = 0; i < points.count; ++i) {
    items[starts[cell_of(i) + 1]++] = {points.x[i], points.z[i], static_cast<std::uint32_t>(i)};
  }
}

}  // namespace strew
