// A grid over the rows of one box, for finding those near a point.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pattern/candidates.hpp"

namespace strew {

class RowIndex {
 public:
  /// The points lie in their box. Lasts until they change.
  void build(const Points& points);

  /// Calls `visit(row, squared_metres)` for every row within `radius` metres of the world position
  /// (x, z), in units, and for some beyond it.
  template <class Visit>
  void for_each_near(std::int64_t x, std::int64_t z, double radius, const Visit& visit) const {
    const auto reach = static_cast<std::int64_t>(radius * kUnitsPerMetre) + 1;
    x -= box_.x0;
    z -= box_.z0;
    const std::int64_t first_column = std::max<std::int64_t>((x - reach) >> shift_, 0);
    const std::int64_t end_column = std::min(((x + reach) >> shift_) + 1, columns_);
    const std::int64_t end_row = std::min(((z + reach) >> shift_) + 1, rows_);
    if (first_column >= end_column) {
      return;
    }
    for (auto row = std::max<std::int64_t>((z - reach) >> shift_, 0); row < end_row; ++row) {
      const std::uint32_t* starts = &starts_[row * columns_];
      for (std::uint32_t i = starts[first_column], end = starts[end_column]; i < end; ++i) {
        const Item& item = items_[i];
        const double dx = metres(item.x - x);
        const double dz = metres(item.z - z);
        visit(std::size_t{item.row}, dx * dx + dz * dz);
      }
    }
  }

 private:
  struct Item {
    std::int32_t x, z;
    std::uint32_t row;
  };

  Box box_;
  int shift_ = 0;
  std::int64_t columns_ = 0, rows_ = 0;
  Buffer<std::uint32_t> starts_;  // Of each cell's items.
  Buffer<Item> items_;
};

}  // namespace strew
