// The fine rounds, on one grid whose cells hold a point as two 16-bit offsets.
//
// Nearly every dart lands too near a point. So one pass over the grid throws the darts of several
// rounds, and lists the few that clear the nearest points so far. Each round then settles its list.

#include <algorithm>
#include <cassert>
#include <span>

#include "base/simd.hpp"
#include "pattern/poisson.hpp"

#ifndef STREW_PATTERN_FINE_TYPES
#define STREW_PATTERN_FINE_TYPES
namespace strew::poisson {

// A point's rivals lie within this many cells.
constexpr int kBorder = 2;
// As offsets, these are out of every dart's reach, yet differences still fit 16 bits.
constexpr std::uint32_t kVacant = 20000U << 16U | 20000U;

// The cells around a dart are read as five rows of this many.
constexpr int kRowCells = 8;
constexpr int kSide = 2 * kBorder + 1;
using Shifts = std::array<std::array<std::uint32_t, kRowCells>, kSide>;

// Cells [column, end_column) by [row, end_row) of a FineGrid.
struct Cells {
  int column, row, end_column, end_row;
};

// The darts of one round that are still in the running, in the order of their cells.
struct DartList {
  Lattice lattice;
  Cells thrown{};
  std::size_t count = 0;
  Buffer<std::uint32_t> cells, offsets, tags;
};

struct FineGrid {
  LatticeWindow lattice;
  std::size_t stride = 0;
  Buffer<std::uint32_t> points;  // x in the low half and z in the high, or kVacant.
  Buffer<std::uint32_t> tags;    // 0 unless a fine round filled the cell.
  // How far on each cell around a dart is, as packed offsets. Cells that do not count are put out
  // of reach: those that pad a row, and in `rival_shifts` the dart's own.
  Shifts shifts{}, rival_shifts{};
  std::array<DartList, kRounds - kCoarseRounds> lists;
  Buffer<std::uint32_t> row_darts, row_guards;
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
using poisson::DartList;
using poisson::FineGrid;
using poisson::Job;
using poisson::kBorder;
using poisson::kSide;
using poisson::kVacant;

// For pairs of 16-bit numbers: a random pair under `side`, sums, and distances.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE U32 scale_pairs(U32 bits, std::uint32_t side) {
  return u32((bits.raw & 0xFFFFU) * side >> 16U | ((bits.raw >> 16U) * side & 0xFFFF0000U));
}
HWY_INLINE U32 add_pairs(U32 a, U32 b) {
  return u32(((a.raw & 0xFFFF0000U) + (b.raw & 0xFFFF0000U)) | ((a.raw + b.raw) & 0xFFFFU));
}
HWY_INLINE I32 squared_distance(U32 a, U32 b) {
  const std::int32_t x = static_cast<std::int16_t>(a.raw - b.raw);
  const std::int32_t z = static_cast<std::int16_t>((a.raw >> 16U) - (b.raw >> 16U));
  return i32(x * x + z * z);
}
#else
HWY_INLINE U32 scale_pairs(U32 bits, std::uint32_t side) {
  constexpr hn::ScalableTag<std::uint16_t> kHalves;
  return hn::BitCast(kU32, hn::MulHigh(hn::BitCast(kHalves, bits),
                                       hn::Set(kHalves, static_cast<std::uint16_t>(side))));
}
template <class V>
HWY_INLINE V add_pairs(V a, V b) {
  constexpr hn::Repartition<std::int16_t, hn::DFromV<V> > kHalves;
  return hn::BitCast(hn::DFromV<V>(), hn::BitCast(kHalves, a) + hn::BitCast(kHalves, b));
}
template <class V>
HWY_INLINE auto squared_distance(V a, V b) {
  constexpr hn::Repartition<std::int16_t, hn::DFromV<V> > kHalves;
  constexpr hn::RebindToSigned<hn::DFromV<V> > kSums;
  const auto apart = hn::BitCast(kHalves, a) - hn::BitCast(kHalves, b);
  auto odd = hn::Zero(kSums);
  const auto even = hn::ReorderWidenMulAccumulate(kSums, apart, apart, hn::Zero(kSums), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}
#endif

// The cells that can hold a point within reach of a dart, as places in five rows of five, by their
// direction from the middle one. Short lists repeat a cell.
constexpr std::size_t kDirections = 8;
constexpr std::array<std::array<int, 3>, kDirections> kAround{{{12, 13, 14},
                                                               {11, 10, 10},
                                                               {7, 2, 2},
                                                               {17, 22, 22},
                                                               {6, 1, 5},
                                                               {8, 3, 9},
                                                               {16, 15, 21},
                                                               {18, 19, 23}}};

// Calls `visit` with a direction and the points of one cell in it, for a vector of cells and from
// their corners. Its third argument is whether that cell is the direction's first.
template <class Visit>
HWY_INLINE void for_each_neighbour(const FineGrid& grid, std::size_t cell, const Visit& visit) {
  const std::size_t stride = grid.stride;
  const std::uint32_t* corner = &grid.points[cell - kBorder * stride - kBorder];
  HWY_UNROLL(8)
  for (std::size_t direction = 0; direction < kDirections; ++direction) {
    HWY_UNROLL(3)
    for (std::size_t n = 0; n < 3; ++n) {
      const int row = kAround[direction][n] / kSide;
      const int column = kAround[direction][n] % kSide;
      if (n == 0 || kAround[direction][n] != kAround[direction][n - 1]) {
        visit(direction,
              add_pairs(load(corner + row * stride + column), u32(grid.shifts[row][column])),
              n == 0);
      }
    }
  }
}

// Adds to `list` the darts of a row whose `clearance`, a squared distance, is enough. Short loops
// let the CPU work on several vectors at once.
template <class Clearance>
HWY_INLINE void list_darts(const Job& job, int row, FineGrid& grid, DartList& list,
                           const Clearance& clearance) {
  assert(job.cell > 0 && job.cell <= 0xFFFF);
  const LatticeRow line(list.lattice, row);
  const int first = list.thrown.column;
  const int count = list.thrown.end_column - first;
  const std::uint32_t side = job.cell;
  std::uint32_t* darts = grid.row_darts.reserve(count);
  for (int i = 0; i < count; i += kLanes) {
    store(scale_pairs(line.first_bits(first + i), side), darts + i);
  }
  std::size_t listed = list.count;
  std::uint32_t* list_cells = list.cells.reserve(listed + count);
  std::uint32_t* offsets = list.offsets.reserve(listed + count);
  std::uint32_t* seeds = list.tags.reserve(listed + count);
  const I32 just_too_near = i32(job.spacing * job.spacing - 1);
  const auto first_cell = static_cast<std::int32_t>(row * grid.stride) + first;
  const I32 end = i32(first_cell + count);
  I32 cell = count_from(first_cell);
  for (int i = 0; i < count; i += kLanes, cell += i32(kLanes)) {
    const U32 dart = load(darts + i);
    const auto live = hn::And(cell<end, clearance(first + i, dart)> just_too_near);
    store_kept(as_unsigned(cell), live, list_cells + listed);
    store_kept(dart, live, offsets + listed);
    store_kept(line.second_seed(first + i), live, seeds + listed);
    listed += hn::CountTrue(kI32, live);
  }
  list.count = listed;
}

// Turns the seeds that list_darts left into tags, and drops the darts that are not wanted.
void tag_darts(const Job& job, DartList& list) {
  const I32 round = as_signed(u32(list.lattice.round << kPriorityBits));
  std::size_t kept = 0;
  for (std::size_t i = 0, count = list.count; i < count; i += kLanes) {
    const I32 tag = priority_of(mix(load(&list.tags[i]))) | round;
    const auto wanted =
        hn::And(hn::FirstN(kI32, std::min(kLanes, count - i)), tag < i32(job.end_tag));
    store_kept(load(&list.cells[i]), wanted, &list.cells[kept]);
    store_kept(load(&list.offsets[i]), wanted, &list.offsets[kept]);
    store_kept(as_unsigned(tag), wanted, &list.tags[kept]);
    kept += hn::CountTrue(kI32, wanted);
  }
  list.count = kept;
}

// Lists exactly the darts of one round that clear the grid's points.
void throw_one_round(const Job& job, FineGrid& grid, DartList& list) {
  for (int row = list.thrown.row; row < list.thrown.end_row; ++row) {
    const std::size_t first = row * grid.stride;
    list_darts(job, row, grid, list, [&](int column, U32 dart) HWY_ATTR {
      std::array<I32, 2> least{i32(INT32_MAX), i32(INT32_MAX)};
      for_each_neighbour(
          grid, first + column, [&](std::size_t direction, U32 point, bool) HWY_ATTR {
            least[direction % 2] = hn::Min(least[direction % 2], squared_distance(point, dart));
          });
      return hn::Min(least[0], least[1]);
    });
  }
  tag_darts(job, list);
}

// Lists the darts of several rounds that clear their cell's guards: the point nearest to its
// middle in each direction. Few darts clear those and not the rest.
void throw_many_rounds(const Job& job, FineGrid& grid, std::span<DartList> lists) {
  const Cells cells = lists[0].thrown;
  const U32 middle = u32(job.cell / 2 * 0x10001);
  const int count = cells.end_column - cells.column;
  std::uint32_t* guards = grid.row_guards.reserve(kDirections * (count + kLanes));
  for (DartList& list : lists) {
    // Each round needs fewer cells than the last, but its vectors must be those of the guards.
    list.thrown.column -= (list.thrown.column - cells.column) % static_cast<int>(kLanes);
  }
  for (int row = cells.row; row < cells.end_row; ++row) {
    for (int i = 0; i < count; i += kLanes) {
      std::array<U32, kDirections> nearest{};
      I32 least = i32(0);
      for_each_neighbour(grid, row * grid.stride + cells.column + i,
                         [&](std::size_t direction, U32 point, bool first) HWY_ATTR {
                           const I32 distance = squared_distance(point, middle);
                           nearest[direction] =
                               first ? point : pick(distance < least, point, nearest[direction]);
                           least = first ? distance : hn::Min(distance, least);
                         });
      for (std::size_t n = 0; n < kDirections; ++n) {
        store(nearest[n], guards + kDirections * i + n * kLanes);
      }
    }
    for (DartList& list : lists) {
      if (row < list.thrown.row || row >= list.thrown.end_row) {
        break;
      }
      list_darts(job, row, grid, list, [&](int column, U32 dart) HWY_ATTR {
        const std::uint32_t* own = guards + kDirections * (column - cells.column);
        const auto to = [&](std::size_t n)
                            HWY_ATTR { return squared_distance(load(own + n * kLanes), dart); };
        return hn::Min(hn::Min(hn::Min(to(0), to(1)), hn::Min(to(2), to(3))),
                       hn::Min(hn::Min(to(4), to(5)), hn::Min(to(6), to(7))));
      });
    }
  }
  for (DartList& list : lists) {
    tag_darts(job, list);
  }
}

// Whether a point is too near a listed dart. With kRivals, only one that it fails to outrank.
template <bool kRivals>
HWY_INLINE bool is_stopped(const FineGrid& grid, const DartList& list, std::size_t index,
                           std::int32_t too_near) {
  constexpr hn::CappedTag<std::uint32_t, poisson::kRowCells> kRow;
  constexpr hn::RebindToSigned<decltype(kRow)> kSigned;
  const poisson::Shifts& shifts = kRivals ? grid.rival_shifts : grid.shifts;
  const std::size_t corner = list.cells[index] - kBorder * grid.stride - kBorder;
  const auto dart = hn::Set(kRow, list.offsets[index]);
  auto stops = hn::Zero(kSigned);  // In its sign bits.
  HWY_UNROLL(5)
  for (int row = 0; row < kSide; ++row) {
    for (std::size_t column = 0; column < kSide; column += hn::MaxLanes(kRow)) {
      const std::size_t at = corner + row * grid.stride + column;
      const auto point =
          add_pairs(hn::LoadU(kRow, &grid.points[at]), hn::LoadU(kRow, &shifts[row][column]));
      auto near = squared_distance(point, dart) - hn::Set(kSigned, too_near);
      if constexpr (kRivals) {
        near &= hn::BitCast(kSigned,
                            hn::LoadU(kRow, &grid.tags[at]) - hn::Set(kRow, list.tags[index] + 1));
      }
      stops |= near;
    }
  }
  return !hn::AllFalse(kSigned, stops < hn::Zero(kSigned));
}

// Drops the listed darts that any point of the grid stops.
void drop_stopped_darts(const Job& job, const FineGrid& grid, DartList& list) {
  const std::int32_t too_near = job.spacing * job.spacing;
  std::size_t live = 0;
  for (std::size_t i = 0, count = list.count; i < count; ++i) {
    const bool stopped = is_stopped<false>(grid, list, i, too_near);
    list.cells[live] = list.cells[i];
    list.offsets[live] = list.offsets[i];
    list.tags[live] = list.tags[i];
    live += stopped ? 0 : 1;
  }
  list.count = live;
}

// Makes points of the listed darts, which clear the grid's, unless a rival outranks them.
void accept_fine_darts(const Job& job, FineGrid& grid, DartList& list) {
  const std::int32_t too_near = job.spacing * job.spacing;
  const std::size_t live = list.count;
  // With all of them in the grid, whatever is near a live dart is another.
  for (std::size_t i = 0; i < live; ++i) {
    grid.points[list.cells[i]] = list.offsets[i];
    grid.tags[list.cells[i]] = list.tags[i];
  }
  std::size_t beaten = 0;
  for (std::size_t i = 0; i < live; ++i) {
    const bool stopped = is_stopped<true>(grid, list, i, too_near);
    list.cells[beaten] = list.cells[i];
    beaten += stopped ? 1 : 0;
  }
  for (std::size_t i = 0; i < beaten; ++i) {
    grid.points[list.cells[i]] = kVacant;
    grid.tags[list.cells[i]] = 0;
  }
}

void collect_fine_points(const Job& job, const Cells& cells, const FineGrid& grid,
                         Candidates& points) {
  const auto first_x = static_cast<std::int32_t>(grid.lattice.first_column * job.cell - job.box.x0);
  const auto first_z = static_cast<std::int32_t>(grid.lattice.first_row * job.cell - job.box.z0);
  std::size_t count = points.count();
  for (int row = cells.row; row < cells.end_row; ++row) {
    const LatticeRow line(grid.lists[0].lattice, row);
    points.resize(count + grid.stride);
    for (int column = cells.column; column < cells.end_column; column += kLanes) {
      const U32 tag = load(&grid.tags[row * grid.stride + column]);
      const I32 point = as_signed(load(&grid.points[row * grid.stride + column]));
      const I32 cell = count_from(column);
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

HWY_EXPORT(throw_one_round);
HWY_EXPORT(throw_many_rounds);
HWY_EXPORT(drop_stopped_darts);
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

  const auto packed = [&](int dx, int dz) {
    return static_cast<std::uint32_t>(dz * job.cell) << 16U |
           static_cast<std::uint16_t>(dx * job.cell);
  };
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kRowCells; ++column) {
      grid.shifts[row][column] = packed(std::min(column, kSide) - kBorder, row - kBorder);
    }
  }
  grid.rival_shifts = grid.shifts;
  grid.rival_shifts[kBorder][kBorder] = packed(kSide - kBorder, 0);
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

Cells cells_of(const Box& area, const Job& job, const LatticeWindow& lattice) {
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
  const auto lists = std::span(grid.lists).first(job.rounds - kCoarseRounds);
  int round = kCoarseRounds;
  for (DartList& list : lists) {
    static_cast<LatticeWindow&>(list.lattice) = grid.lattice;
    list.thrown = cells_of(job.darts_needed(round), job, grid.lattice);
    list.lattice.hash(job.seed, round++, kSpareLanes);
    list.count = 0;
  }
  // The first round fills four fifths of the free ground, so it goes alone.
  STREW_DISPATCH(throw_one_round)(job, grid, lists[0]);
  STREW_DISPATCH(accept_fine_darts)(job, grid, lists[0]);
  if (const auto later = lists.subspan(1); !later.empty()) {
    STREW_DISPATCH(throw_many_rounds)(job, grid, later);
    for (DartList& list : later) {
      STREW_DISPATCH(drop_stopped_darts)(job, grid, list);
      STREW_DISPATCH(accept_fine_darts)(job, grid, list);
    }
  }
  STREW_DISPATCH(collect_fine_points)(job, cells_of(job.box, job, grid.lattice), grid, points);
}

}  // namespace poisson
}  // namespace strew
#endif
