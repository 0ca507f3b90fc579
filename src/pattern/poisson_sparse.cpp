// A round on a lattice whose cells are wider than the spacing, so that a dart can only meet those
// of the eight cells around it.

#include <algorithm>

#include "base/simd.hpp"
#include "pattern/poisson.hpp"

#ifndef STREW_PATTERN_SPARSE_TYPES
#define STREW_PATTERN_SPARSE_TYPES
namespace strew::poisson {

// The darts of one round, row after row, in steps from the box's corner.
struct SparseDarts {
  Lattice lattice;
  std::int32_t side = 0, first_x = 0, first_z = 0;
  Buffer<std::int32_t> x, z, priority;
  Buffer<std::int32_t> corners;  // For each earlier point, the first cell within its reach.
};

}  // namespace strew::poisson
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pattern/poisson_sparse.cpp"
#include <hwy/foreach_target.h>

#include "pattern/lattice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

using poisson::Job;
using poisson::kDead;
using poisson::SparseDarts;

// The high half of `bits` picks a fine cell, and the low half a step within it.
HWY_INLINE I32 offset_in_cell(U32 bits, int level, U32 fine_cell) {
  const U32 whole = hn::ShiftRightSame(hn::ShiftRight<16>(bits), 16 - level);
  return as_signed(whole * fine_cell + hn::ShiftRight<16>((bits & u32(0xFFFF)) * fine_cell));
}

void throw_darts(const Job& job, int level, SparseDarts& darts) {
  const U32 fine_cell = u32(job.cell);
  const int columns = darts.lattice.columns;
  for (int row = 0; row < darts.lattice.rows; ++row) {
    const LatticeRow cells(darts.lattice, row);
    const I32 row_z = i32(darts.first_z + row * darts.side);
    for (int column = 0; column < columns; column += kLanes) {
      const std::size_t at = static_cast<std::size_t>(row) * columns + column;
      const U32 x_bits = cells.first_bits(column);
      const U32 z_bits = cells.second_bits(column);
      const I32 cell_x = i32(darts.first_x) + count_from(column) * i32(darts.side);
      store(cell_x + offset_in_cell(x_bits, level, fine_cell), &darts.x[at]);
      store(row_z + offset_in_cell(z_bits, level, fine_cell), &darts.z[at]);
      store(priority_of(mix(x_bits + z_bits)), &darts.priority[at]);
    }
  }
}

template <class Tag, class V>
HWY_INLINE auto are_near(Tag tag, V dx, V dz, std::int32_t spacing) {
  const V x = hn::Min(hn::Abs(dx), hn::Set(tag, spacing));
  const V z = hn::Min(hn::Abs(dz), hn::Set(tag, spacing));
  return x * x + z * z < hn::Set(tag, spacing * spacing);
}

// Earlier points are a third as many as the darts, so each looks for the darts that it stops, in
// kSpan cells by kSpan.
template <int kSpan>
void stop_darts_near(const Candidates& points, std::int32_t spacing, SparseDarts& darts) {
  constexpr hn::CappedTag<std::int32_t, 4> kFew;
  const int columns = darts.lattice.columns;
  const int rows = darts.lattice.rows;
  const double per_step = 1.0 / darts.side;
  const double before_x = darts.first_x + spacing - 0.5;
  const double before_z = darts.first_z + spacing - 0.5;
  const std::size_t count = points.count();
  const std::int32_t* point_x = points.x.data();
  const std::int32_t* point_z = points.z.data();
  // A loop of its own, which compilers vectorise.
  std::int32_t* corners = darts.corners.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto column = static_cast<int>((point_x[i] - before_x) * per_step);
    const auto row = static_cast<int>((point_z[i] - before_z) * per_step);
    corners[i] = std::min(std::max(row, 0), rows - kSpan) * columns +
                 std::min(std::max(column, 0), columns - kSpan);
  }
  const std::int32_t* dart_x = darts.x.data();
  const std::int32_t* dart_z = darts.z.data();
  std::int32_t* priority = darts.priority.data();
  for (std::size_t i = 0; i < count; ++i) {
    const auto x = hn::Set(kFew, point_x[i]);
    const auto z = hn::Set(kFew, point_z[i]);
    std::size_t first = corners[i];
    for (int row = 0; row < kSpan; ++row, first += columns) {
      for (std::size_t column = 0; column < kSpan; column += hn::MaxLanes(kFew)) {
        const std::size_t at = first + column;
        const auto near = are_near(kFew, hn::LoadU(kFew, dart_x + at) - x,
                                   hn::LoadU(kFew, dart_z + at) - z, spacing);
        // With no load, which would wait on the last point's overlapping store.
        hn::BlendedStore(hn::Set(kFew, kDead), near, kFew, priority + at);
      }
    }
  }
}

void accept_darts(const Job& job, const SparseDarts& darts, int border, Candidates& points) {
  const int columns = darts.lattice.columns;
  const std::array<int, 8> around{-columns - 1, -columns, -columns + 1, -1, 1,
                                  columns - 1,  columns,  columns + 1};
  const std::int32_t spacing = job.spacing;
  std::size_t count = points.count();
  points.resize(count + static_cast<std::size_t>(columns) * darts.lattice.rows);
  for (int row = border; row < darts.lattice.rows - border; ++row) {
    const LatticeRow cells(darts.lattice, row);
    for (int column = border; column < columns - border; column += kLanes) {
      const std::size_t at = static_cast<std::size_t>(row) * columns + column;
      const I32 x = load(&darts.x[at]);
      const I32 z = load(&darts.z[at]);
      const I32 priority = load(&darts.priority[at]);
      I32 best_rival = i32(kDead);
      if (spacing > 0) {
        for (const int to : around) {
          const auto near =
              are_near(kI32, load(&darts.x[at] + to) - x, load(&darts.z[at] + to) - z, spacing);
          best_rival = pick(near, hn::Min(best_rival, load(&darts.priority[at] + to)), best_rival);
        }
      }
      const I32 tag = priority | as_signed(u32(darts.lattice.round << kPriorityBits));
      const auto won = hn::And(hn::And(priority < best_rival, tag < i32(job.end_tag)),
                               count_from(column) < i32(columns - border));
      store_kept(x, won, &points.x[count]);
      store_kept(z, won, &points.z[count]);
      store_kept(as_unsigned(tag), won, &points.noise[count]);
      store_kept(cells.id_low(column), won, &points.id_low[count]);
      store(cells.id_high(), &points.id_high[count]);
      count += hn::CountTrue(kI32, won);
    }
  }
  points.resize(count);
}

void sparse_round(const Job& job, int round, Candidates& points, SparseDarts& darts) {
  const int level = poisson::level_of(round);
  const int border = job.spacing > 0 ? 1 : 0;
  Lattice& lattice = darts.lattice;
  darts.side = job.cell << level;
  Job::cover(job.darts_needed(round).grown(-job.spacing), darts.side, border, lattice);
  lattice.hash(job.seed, round, kSpareLanes);
  darts.first_x = static_cast<std::int32_t>(lattice.first_column * darts.side - job.box.x0);
  darts.first_z = static_cast<std::int32_t>(lattice.first_row * darts.side - job.box.z0);
  for (Buffer<std::int32_t>* column : {&darts.x, &darts.z, &darts.priority}) {
    column->reserve(static_cast<std::size_t>(lattice.columns) * lattice.rows);
  }
  throw_darts(job, level, darts);
  if (job.spacing > 0) {
    const auto stop = darts.side >= 2 * job.spacing ? stop_darts_near<2> : stop_darts_near<3>;
    stop(points, job.spacing, darts);
  }
  accept_darts(job, darts, border, points);
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(sparse_round);

void poisson::run_sparse_round(const Job& job, int round, Candidates& points, Scratch& scratch) {
  if (!job.box.empty()) {
    STREW_DISPATCH(sparse_round)(job, round, points, scratch.get<SparseDarts>());
  }
}

}  // namespace strew
#endif
