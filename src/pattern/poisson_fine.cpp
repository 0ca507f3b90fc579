// The fine rounds, on one grid whose cells hold a point as two 16-bit offsets.

#include <algorithm>

#include "core/simd.hpp"
#include "pattern/poisson.hpp"

#ifndef STREW_PATTERN_FINE_TYPES
#define STREW_PATTERN_FINE_TYPES
namespace strew::poisson {

// A point's rivals lie within this many cells.
constexpr int kBorder = 2;
// As offsets, these are out of every dart's reach, yet differences still fit 16 bits.
constexpr std::uint32_t kVacant = 20000U << 16U | 20000U;

struct FineGrid {
  Lattice lattice;
  std::size_t stride = 0;
  Buffer<std::uint32_t> points;  // x in the low half and z in the high, or kVacant.
  Buffer<std::uint32_t> tags;    // 0 unless a fine round filled the cell.
  Buffer<std::uint32_t> darts;
  Buffer<std::int32_t> priority;

  // The twenty cells that can hold a rival: how far on each is, in cells and as packed offsets.
  std::array<std::ptrdiff_t, 20> around{};
  std::array<std::uint32_t, 20> shifts{};
};

// Cells [column, end_column) by [row, end_row) of a FineGrid.
struct Cells {
  int column, row, end_column, end_row;
};

}  // namespace strew::poisson
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pattern/poisson_fine.cpp"
#include <hwy/foreach_target.h>

#include "pattern/lattice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

using poisson::Cells;
using poisson::FineGrid;
using poisson::Job;
using poisson::kDead;
using poisson::kVacant;

// The squared length of other + shift - own, each a pair of 16-bit numbers.
HWY_INLINE I32 squared_distance(U32 other, U32 shift, U32 own) {
#if HWY_TARGET == HWY_SCALAR
  const std::int32_t x = static_cast<std::int16_t>(other.raw + shift.raw - own.raw);
  const std::int32_t z =
      static_cast<std::int16_t>((other.raw >> 16U) + (shift.raw >> 16U) - (own.raw >> 16U));
  return i32(x * x + z * z);
#else
  constexpr hn::ScalableTag<std::int16_t> kI16;
  const auto apart = hn::BitCast(kI16, shift) - hn::BitCast(kI16, own) + hn::BitCast(kI16, other);
  I32 odd = hn::Zero(kI32);
  const I32 even = hn::ReorderWidenMulAccumulate(kI32, apart, apart, hn::Zero(kI32), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
#endif
}

void throw_fine_darts(const Job& job, const Cells& cells, FineGrid& grid) {
  const U32 side = u32(job.cell);
  const I32 too_near = i32(job.spacing * job.spacing);
  const auto shifts = grid.shifts;
  const auto around = grid.around;
  for (int row = cells.row; row < cells.end_row; ++row) {
    const LatticeRow line(grid.lattice, row);
    const std::uint32_t* points = &grid.points[row * grid.stride];
    std::uint32_t* darts = &grid.darts[row * grid.stride];
    std::int32_t* priority = &grid.priority[row * grid.stride];
    for (int column = cells.column; column < cells.end_column; column += kLanes) {
      const U32 bits = line.first_bits(column);
      const U32 dart = hn::ShiftRight<16>((bits & u32(0xFFFF)) * side) |
                       ((hn::ShiftRight<16>(bits) * side) & u32(0xFFFF0000));
      std::array<I32, 2> nearest{squared_distance(load(points + column), u32(0), dart), too_near};
      HWY_UNROLL(20)
      for (std::size_t n = 0; n < around.size(); ++n) {
        const U32 other = load(points + column + around[n]);
        nearest[n % 2] = hn::Min(nearest[n % 2], squared_distance(other, u32(shifts[n]), dart));
      }
      const auto stopped = hn::Min(nearest[0], nearest[1]) < too_near;
      store(dart, darts + column);
      store(pick(stopped, i32(kDead), priority_of(line.second_bits(column))), priority + column);
    }
  }
}

void accept_fine_darts(const Job& job, const Cells& cells, FineGrid& grid) {
  const I32 too_near = i32(job.spacing * job.spacing);
  const U32 round = u32(grid.lattice.round << kPriorityBits);
  const auto shifts = grid.shifts;
  const auto around = grid.around;
  for (int row = cells.row; row < cells.end_row; ++row) {
    const std::uint32_t* darts = &grid.darts[row * grid.stride];
    const std::int32_t* priority = &grid.priority[row * grid.stride];
    std::uint32_t* points = &grid.points[row * grid.stride];
    std::uint32_t* tags = &grid.tags[row * grid.stride];
    for (int column = cells.column; column < cells.end_column; column += kLanes) {
      const I32 own = load(priority + column);
      if (hn::AllTrue(kI32, own == i32(kDead))) {
        continue;
      }
      const U32 dart = load(darts + column);
      std::array<I32, 2> best_rival{i32(kDead), i32(kDead)};
      HWY_UNROLL(20)
      for (std::size_t n = 0; n < around.size(); ++n) {
        const std::ptrdiff_t at = column + around[n];
        const auto near = squared_distance(load(darts + at), u32(shifts[n]), dart) < too_near;
        I32& best = best_rival[n % 2];
        best = pick(near, hn::Min(best, load(priority + at)), best);
      }
      const auto won = own < hn::Min(best_rival[0], best_rival[1]);
      store(pick(won, dart, load(points + column)), points + column);
      store(pick(won, as_unsigned(own) | round, load(tags + column)), tags + column);
    }
  }
}

void collect_fine_points(const Job& job, const Cells& cells, const FineGrid& grid,
                         Candidates& points) {
  const auto first_x = static_cast<std::int32_t>(grid.lattice.first_column * job.cell - job.box.x0);
  const auto first_z = static_cast<std::int32_t>(grid.lattice.first_row * job.cell - job.box.z0);
  std::size_t count = points.count();
  for (int row = cells.row; row < cells.end_row; ++row) {
    const LatticeRow line(grid.lattice, row);
    points.resize(count + grid.stride);
    for (int column = cells.column; column < cells.end_column; column += kLanes) {
      const U32 tag = load(&grid.tags[row * grid.stride + column]);
      const I32 point = as_signed(load(&grid.points[row * grid.stride + column]));
      const I32 cell = hn::Iota(kI32, column);
      const auto filled = hn::And(as_signed(tag) != i32(0), cell < i32(cells.end_column));
      store_kept(i32(first_x) + cell * i32(job.cell) + (point & i32(0xFFFF)), filled,
                 &points.x[count]);
      store_kept(i32(first_z + row * job.cell) + hn::ShiftRight<16>(point), filled,
                 &points.z[count]);
      store_kept(tag, filled, &points.noise[count]);
      store_kept(line.id_low(column), filled, &points.id_low[count]);
      store_kept(line.id_high(hn::ShiftRight<kPriorityBits>(tag)), filled, &points.id_high[count]);
      count += hn::CountTrue(kI32, filled);
    }
  }
  points.resize(count);
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(throw_fine_darts);
HWY_EXPORT(accept_fine_darts);
HWY_EXPORT(collect_fine_points);

namespace poisson {
namespace {

void clear_grid(const Job& job, FineGrid& grid) {
  Job::cover(job.darts_needed(kCoarseRounds), job.cell, kBorder, grid.lattice);
  grid.stride = grid.lattice.columns + kSpareLanes;
  const std::size_t size = grid.stride * grid.lattice.rows;
  std::fill_n(grid.points.reserve(size), size, kVacant);
  std::fill_n(grid.tags.reserve(size), size, 0);
  std::fill_n(grid.darts.reserve(size), size, 0);
  std::fill_n(grid.priority.reserve(size), size, kDead);

  std::size_t n = 0;
  for (int dz = -kBorder; dz <= kBorder; ++dz) {
    for (int dx = -kBorder; dx <= kBorder; ++dx) {
      const int apart = dx * dx + dz * dz;
      if (apart != 0 && apart != 2 * kBorder * kBorder) {
        grid.around[n] = dz * static_cast<std::ptrdiff_t>(grid.stride) + dx;
        grid.shifts[n++] = static_cast<std::uint32_t>(dz * job.cell) << 16U |
                           static_cast<std::uint16_t>(dx * job.cell);
      }
    }
  }
}

void enter_coarse_points(const Job& job, const Candidates& points, FineGrid& grid) {
  constexpr unsigned kScaleBits = 40;  // Divides exactly for offsets under 2^27.
  const std::uint64_t side = job.cell;
  const std::uint64_t per_step = ((std::uint64_t{1} << kScaleBits) + side - 1) / side;
  const std::int64_t shift_x = job.box.x0 - grid.lattice.first_column * job.cell;
  const std::int64_t shift_z = job.box.z0 - grid.lattice.first_row * job.cell;
  const std::uint64_t width = grid.lattice.columns * side;
  const std::uint64_t depth = grid.lattice.rows * side;
  for (std::size_t i = 0, count = points.count(); i < count; ++i) {
    const auto x = static_cast<std::uint64_t>(points.x[i] + shift_x);
    const auto z = static_cast<std::uint64_t>(points.z[i] + shift_z);
    if (x < width && z < depth) {
      const std::uint64_t column = x * per_step >> kScaleBits;
      const std::uint64_t row = z * per_step >> kScaleBits;
      grid.points[row * grid.stride + column] =
          static_cast<std::uint32_t>((z - row * side) << 16U | (x - column * side));
    }
  }
}

Cells cells_of(const Box& area, const Job& job, const Lattice& lattice) {
  return {static_cast<int>(floor_div(area.x0, job.cell) - lattice.first_column),
          static_cast<int>(floor_div(area.z0, job.cell) - lattice.first_row),
          static_cast<int>(ceil_div(area.x1, job.cell) - lattice.first_column),
          static_cast<int>(ceil_div(area.z1, job.cell) - lattice.first_row)};
}

}  // namespace

void run_fine_rounds(const Job& job, Candidates& points, Scratch& scratch) {
  auto& grid = scratch.get<FineGrid>();
  clear_grid(job, grid);
  enter_coarse_points(job, points, grid);
  for (int round = kCoarseRounds; round < job.rounds; ++round) {
    grid.lattice.hash(job.seed, round, kSpareLanes);
    const Box thrown = job.darts_needed(round);
    STREW_DISPATCH(throw_fine_darts)(job, cells_of(thrown, job, grid.lattice), grid);
    const Box settled = thrown.grown(-job.spacing);
    STREW_DISPATCH(accept_fine_darts)(job, cells_of(settled, job, grid.lattice), grid);
  }
  STREW_DISPATCH(collect_fine_points)(job, cells_of(job.box, job, grid.lattice), grid, points);
}

}  // namespace poisson
}  // namespace strew
#endif
