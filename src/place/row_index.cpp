// Whether a row is near a disc cannot be predicted, so nothing branches on it: vectors of floats
// list the pairs that may overlap, and doubles then decide.

#include "place/row_index.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <span>

#include "base/parallel.hpp"
#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "place/row_index.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

constexpr std::size_t kMostPairs = 512;

struct Pairs {
  std::array<std::uint32_t, kMostPairs + kLanes> rows, discs;
};

void reject_overlaps(const Pairs& pairs, std::size_t count, const Obstacle* discs, bool in_space,
                     Work& work) {
  const Candidates& rows = work.rows;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t row = pairs.rows[i];
    const Obstacle& disc = discs[pairs.discs[i]];
    const double dx = metres(work.box.x0 + rows.x[row] - disc.x);
    const double dz = metres(work.box.z0 + rows.z[row] - disc.z);
    const double rise = in_space ? metres(rows.y[row] - disc.y) : 0;
    const double apart = disc.radius + rows.footprint[row];
    const std::array outcomes{rows.factor[row], 0.0F};
    rows.factor[row] = outcomes[dx * dx + dz * dz + rise * rise < apart * apart ? 1 : 0];
  }
}

void clear_discs(std::span<const Obstacle> discs, const RowIndex& index, double largest,
                 bool in_space, Work& work) {
  const Box box = work.box;
  // Covers the rounding of positions to floats.
  const double slack = 2 + static_cast<double>(box.x1 - box.x0 + box.z1 - box.z0) * 0x1p-21;
  const std::int32_t* item_x = index.item_x();
  const std::int32_t* item_z = index.item_z();
  const std::uint32_t* item_rows = index.item_rows();
  Pairs pairs;
  std::size_t count = 0;
  for (std::uint32_t number = 0; number < discs.size(); ++number) {
    const Obstacle& disc = discs[number];
    const double reach = (disc.radius + largest) * (kUnitsPerMetre * (1 + 1e-5)) + slack;
    const F32 squared_reach = f32(static_cast<float>(reach * reach));
    const F32 x = f32(static_cast<float>(disc.x - box.x0));
    const F32 z = f32(static_cast<float>(disc.z - box.z0));
    // The items past a run's end do no harm.
    const auto list = [&](std::size_t item, std::size_t end) HWY_ATTR {
      do {
        const F32 dx = to_float(load(item_x + item)) - x;
        const F32 dz = to_float(load(item_z + item)) - z;
        const auto near = dx * dx + dz * dz < squared_reach;
        store_kept(load(item_rows + item), near, &pairs.rows[count]);
        store(u32(number), &pairs.discs[count]);
        count += hn::CountTrue(kF32, near);
        if (count >= kMostPairs) {
          reject_overlaps(pairs, count, discs.data(), in_space, work);
          count = 0;
        }
        item += kLanes;
      } while (item < end);
    };
    index.for_each_run(disc.x, disc.z, static_cast<std::int64_t>(reach), list);
  }
  reject_overlaps(pairs, count, discs.data(), in_space, work);
}

float largest_footprint(const Candidates& rows) {
  F32 most = f32(0);
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const auto live = hn::FirstN(kF32, std::min(kLanes, rows.count() - i));
    most = hn::Max(most, hn::IfThenElseZero(live, load(&rows.footprint[i])));
  }
  return hn::GetLane(hn::MaxOfLanes(kF32, most));
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(clear_discs);
HWY_EXPORT(largest_footprint);

void RowIndex::build(const Points& points, std::size_t in_a_cell) {
  assert(!points.box.empty() && in_a_cell > 0);
  box_ = points.box;
  size_ = points.count;
  in_a_cell_ = in_a_cell;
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

float largest_footprint_of(const Candidates& rows) {
  assert(rows.count() == 0 || rows.footprint.live());
  return STREW_DISPATCH(largest_footprint)(rows);
}

Footprints::Footprints(Work& work, bool in_space)
    : work_(work),
      in_space_(in_space),
      index_(work.scratch.get<RowIndex>()),
      largest_(largest_footprint_of(work.rows)) {
  index_.build(work.points(), 2);
}

void Footprints::flush() {
  check_cancelled();
  STREW_DISPATCH(clear_discs)({discs_.data(), waiting_}, index_, largest_, in_space_, work_);
  waiting_ = 0;
}

}  // namespace strew
#endif
