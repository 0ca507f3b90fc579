// One jittered candidate a cell, with a hashed rank.

#include <algorithm>
#include <cassert>
#include <cmath>

#include "base/simd.hpp"
#include "pattern/pattern.hpp"

#ifndef STREW_PATTERN_GRID_TYPES
#define STREW_PATTERN_GRID_TYPES
namespace strew {

// For each column or row of cells: the first unit that a candidate may take, from the box's
// corner, and how many it may choose from.
struct GridSpans {
  Buffer<std::int32_t> first, width;
};

struct GridScratch {
  Lattice lattice;
  GridSpans columns, rows;
};

}  // namespace strew
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pattern/grid.cpp"
#include <hwy/foreach_target.h>

#include "pattern/lattice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

HWY_INLINE I32 choose_unit(U32 bits, I32 first, I32 width) {
  return first + hn::Min(hn::ConvertTo(kI32, unit(bits) * to_float(width)), width - i32(1));
}

std::size_t fill_grid(const GridScratch& grid, const Box& box, float full_density, float max_rank,
                      Candidates& out) {
  const I32 last_x = i32(static_cast<std::int32_t>(box.x1 - box.x0 - 1));
  const I32 last_z = i32(static_cast<std::int32_t>(box.z1 - box.z0 - 1));
  const F32 rank_step = f32(full_density / (1 << kPriorityBits));
  const int columns = grid.lattice.columns;
  std::size_t count = 0;
  for (int row = 0; row < grid.lattice.rows; ++row) {
    const LatticeRow cells(grid.lattice, row);
    for (int column = 0; column < columns; column += kLanes) {
      const U32 x_bits = cells.first_bits(column);
      const U32 z_bits = cells.second_bits(column);
      const I32 x =
          choose_unit(x_bits, load(&grid.columns.first[column]), load(&grid.columns.width[column]));
      const I32 z = choose_unit(z_bits, i32(grid.rows.first[row]), i32(grid.rows.width[row]));
      const F32 rank = (to_float(priority_of(mix(x_bits + z_bits))) + f32(0.5F)) * rank_step;
      const auto outside = (x | z | (last_x - x) | (last_z - z)) < i32(0);
      const auto kept = hn::And(hn::AndNot(outside, count_from(column) < i32(columns)),
                                hn::RebindMask(kI32, rank <= f32(max_rank)));
      store_kept(x, kept, &out.x[count]);
      store_kept(z, kept, &out.z[count]);
      store_kept(rank, kept, &out.rank[count]);
      store_kept(cells.id_low(column), kept, &out.id_low[count]);
      store(cells.id_high(), &out.id_high[count]);
      count += hn::CountTrue(kI32, kept);
    }
  }
  return count;
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(fill_grid);

namespace {

class GridPattern final : public Pattern {
 public:
  GridPattern(std::uint64_t seed, double size, double spacing, double jitter)
      : seed_(seed),
        size_(size * kUnitsPerMetre),
        inset_(size_ / 2 - jitter * (size_ - spacing * kUnitsPerMetre) / 2),
        full_density_(1 / (size * size)) {
    assert(size > 0);
  }

  [[nodiscard]] double full_density() const override { return full_density_; }

  void generate(const Box& box, float max_rank, Candidates& out, Scratch& scratch) const override {
    auto& grid = scratch.get<GridScratch>();
    Lattice& lattice = grid.lattice;
    lay_out(box.x0, box.x1, lattice.first_column, lattice.columns, grid.columns);
    lay_out(box.z0, box.z1, lattice.first_row, lattice.rows, grid.rows);
    lattice.hash(seed_, 0, kSpareLanes);
    out.clear();
    out.resize(static_cast<std::size_t>(lattice.columns) * lattice.rows);
    out.resize(
        STREW_DISPATCH(fill_grid)(grid, box, static_cast<float>(full_density_), max_rank, out));
  }

  [[nodiscard]] Home home_of(std::uint64_t id, const Box& extent) const override {
    return {round_of(id) == 0 ? cell_of(id, size_, extent) : Box{},
            static_cast<float>(full_density_)};
  }

 private:
  // Cell edges are the exact multiples of the size, so they do not drift far from zero.
  void lay_out(std::int64_t from, std::int64_t to, std::int64_t& first_cell, int& cells,
               GridSpans& spans) const {
    const auto cell_at = [&](std::int64_t unit) {
      return static_cast<std::int64_t>(std::floor(static_cast<double>(unit) / size_));
    };
    first_cell = cell_at(from - 1);
    cells = static_cast<int>(cell_at(to) - first_cell + 1);
    spans.first.reserve(cells);
    spans.width.reserve(cells);
    for (int i = 0; i < cells; ++i) {
      const double low = static_cast<double>(first_cell + i) * size_;
      const double high = static_cast<double>(first_cell + i + 1) * size_;
      double first = std::ceil(low + inset_);
      double last = std::min(std::floor(high - inset_), std::ceil(high) - 1);
      if (last < first) {
        first = last = std::floor((low + high) / 2 + 0.5);
      }
      spans.first[i] = static_cast<std::int32_t>(static_cast<std::int64_t>(first) - from);
      spans.width[i] = static_cast<std::int32_t>(last - first + 1);
    }
  }

  std::uint64_t seed_;
  double size_, inset_;  // In units.
  double full_density_;
};

}  // namespace

std::unique_ptr<Pattern> make_grid_pattern(std::uint64_t seed, double size, double spacing,
                                           double jitter) {
  return std::make_unique<GridPattern>(seed, size, spacing, jitter);
}

}  // namespace strew
#endif
