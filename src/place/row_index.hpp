// A grid over the rows of one box, for finding those near a point.
#pragma once

#include <hwy/base.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "pattern/candidates.hpp"
#include "place/step.hpp"

namespace strew {

class RowIndex {
 public:
  /// The points lie in their box. Lasts until they change. A cell holds about
  /// `in_a_cell` of them, or up to four times as many.
  void build(const Points& points, std::size_t in_a_cell = 1);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Forgets the rows for which `stays(row)` is false. The others keep their numbers.
  template <class Stays>
  void keep_if(const Stays& stays) {
    std::int32_t* x = kept_x_.reserve(size_);
    std::int32_t* z = kept_z_.reserve(size_);
    std::uint32_t* rows = kept_row_.reserve(size_);
    std::size_t count = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      x[count] = x_[i];
      z[count] = z_[i];
      rows[count] = row_[i];
      count += stays(std::size_t{row_[i]}) ? 1 : 0;
    }
    if (count < size_) {
      build({box_, x, z, count}, in_a_cell_);
      std::transform(&row_[0], &row_[count], &row_[0], [&](std::uint32_t i) { return rows[i]; });
    }
  }

  /// Calls `visit(first, end)` for runs of items that hold every row within `reach` of the world
  /// position (x, z), all in units.
  template <class Visit>
  HWY_INLINE void for_each_run(std::int64_t x, std::int64_t z, std::int64_t reach,
                               const Visit& visit) const {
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
      visit(starts[first_column], starts[end_column]);
    }
  }

  /// Each item's row. A vector can be read past the last, and holds rows too.
  [[nodiscard]] const std::uint32_t* item_rows() const { return row_.data(); }
  [[nodiscard]] const std::int32_t* item_x() const { return x_.data(); }
  [[nodiscard]] const std::int32_t* item_z() const { return z_.data(); }

  /// Calls `visit(row, squared_metres)` for every row within `radius` metres of the world position
  /// (x, z), in units, and for some beyond it.
  template <class Visit>
  void for_each_near(std::int64_t x, std::int64_t z, double radius, const Visit& visit) const {
    const auto reach = static_cast<std::int64_t>(radius * kUnitsPerMetre) + 1;
    for_each_run(x, z, reach, [&](std::uint32_t first, std::uint32_t end) {
      for (std::uint32_t i = first; i < end; ++i) {
        const double dx = metres(x_[i] - (x - box_.x0));
        const double dz = metres(z_[i] - (z - box_.z0));
        visit(std::size_t{row_[i]}, dx * dx + dz * dz);
      }
    });
  }

  /// Whether `test(row, squared_metres)` holds for one of those. It looks within `nearby` metres
  /// first, and then in wider circles, so it ends early where many would pass.
  template <class Test>
  bool any_near(std::int64_t x, std::int64_t z, double nearby, double radius,
                const Test& test) const {
    bool found = false;
    for (double tried = std::min(nearby, radius);; tried = std::min(2 * tried, radius)) {
      for_each_near(x, z, tried,
                    [&](std::size_t row, double squared) { found = found || test(row, squared); });
      if (found || tried >= radius) {
        return found;
      }
    }
  }

  /// How many for_each_near would visit.
  [[nodiscard]] std::size_t count_near(std::int64_t x, std::int64_t z, double radius) const {
    std::size_t count = 0;
    for_each_run(x, z, static_cast<std::int64_t>(radius * kUnitsPerMetre) + 1,
                 [&](std::uint32_t first, std::uint32_t end) { count += end - first; });
    return count;
  }

 private:
  Box box_;
  std::size_t size_ = 0, in_a_cell_ = 1;
  int shift_ = 0;
  std::int64_t columns_ = 0, rows_ = 0;
  Buffer<std::uint32_t> starts_;  // Of each cell's items.
  Buffer<std::int32_t> x_, z_, kept_x_, kept_z_;
  Buffer<std::uint32_t> row_, kept_row_;
};

// The rows of a box, ready to be tested against many discs.

/// In metres; 0 if there are no rows.
float largest_footprint_of(const Candidates& rows);

/// A disc that footprints must keep off.
struct Obstacle {
  std::int64_t x, y, z;  ///< World units.
  double radius;         ///< Metres.
};

class Footprints {
 public:
  /// The work has rows. If `in_space`, distances count height too.
  Footprints(Work& work, bool in_space);

  /// In metres.
  [[nodiscard]] double largest() const { return largest_; }
  [[nodiscard]] RowIndex& index() const { return index_; }

  /// Rejects the rows that overlap the disc, by the next flush at the latest.
  void clear(const Obstacle& disc) {
    discs_[waiting_++] = disc;
    if (waiting_ == discs_.size()) {
      flush();
    }
  }
  void flush();

 private:
  Work& work_;
  bool in_space_;
  RowIndex& index_;
  double largest_ = 0;
  std::array<Obstacle, 128> discs_{};
  std::size_t waiting_ = 0;
};

}  // namespace strew
