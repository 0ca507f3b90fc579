// Chooses the rounds that a box needs, runs them, and ranks their points.

#include "pattern/poisson.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>

#include "base/simd.hpp"

#ifndef STREW_PATTERN_POISSON_TYPES
#define STREW_PATTERN_POISSON_TYPES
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
#define HWY_TARGET_INCLUDE "pattern/poisson.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"
#include "pattern/lattice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Turns tags into ranks, and steps from the corner of `steps` into units from that of `box`.
void rank_points(const float* ranks, const Box& steps, int step_bits, const Box& box,
                 float max_rank, Candidates& points, std::int32_t* flags) {
  constexpr int kWithinBits = kPriorityBits - poisson::kPartBits;
  constexpr std::uint32_t kLastPart = poisson::kRounds * poisson::kParts - 1;
  const I32 last_x = i32(static_cast<std::int32_t>(steps.x1 - steps.x0 - 1));
  const I32 last_z = i32(static_cast<std::int32_t>(steps.z1 - steps.z0 - 1));
  const I32 step = i32(1 << step_bits);
  const I32 shift_x = i32(static_cast<std::int32_t>(steps.x0 * (1 << step_bits) - box.x0));
  const I32 shift_z = i32(static_cast<std::int32_t>(steps.z0 * (1 << step_bits) - box.z0));
  for (std::size_t i = 0; i < points.count(); i += kLanes) {
    const U32 tag = load(&points.noise[i]);
    const I32 part = as_signed(hn::Min(hn::ShiftRight<kWithinBits>(tag), u32(kLastPart)));
    const F32 within = to_float(as_signed(tag & u32((1U << kWithinBits) - 1))) + f32(0.5F);
    const F32 rank =
        lerp(hn::GatherIndex(kF32, ranks, part), hn::GatherIndex(kF32, ranks + 1, part),
             within * f32(1.0F / (1 << kWithinBits)));
    const I32 x = load(&points.x[i]);
    const I32 z = load(&points.z[i]);
    const auto outside = (x | z | (last_x - x) | (last_z - z)) < i32(0);
    store(pick(outside, i32(0), pick(rank <= f32(max_rank), i32(1), i32(0))), flags + i);
    store(rank, &points.rank[i]);
    store(hn::IfThenZeroElse(outside, x) * step + shift_x, &points.x[i]);
    store(hn::IfThenZeroElse(outside, z) * step + shift_z, &points.z[i]);
  }
}

// A round on a lattice whose cells are wider than the spacing, so that a dart can only meet those
// of the eight cells around it.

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

HWY_EXPORT(rank_points);
HWY_EXPORT(sparse_round);

namespace poisson {
namespace {

struct Flags : Buffer<std::int32_t> {};

class PoissonPattern final : public Pattern {
 public:
  PoissonPattern(std::uint64_t seed, double spacing, const AcceptanceTable& table) {
    constexpr std::int32_t kCellWithoutSpacing = 256;
    constexpr double kLargestCell = 4096;
    double steps = spacing * kUnitsPerMetre;
    for (; std::ceil(steps) > kLargestCell * std::numbers::sqrt2; steps /= 2) {
      ++step_bits_;
    }
    shape_.seed = seed;
    shape_.spacing = static_cast<std::int32_t>(std::ceil(steps));
    // Offsets run from 0 to cell - 1, so rounding either way leaves a cell's diagonal under the
    // spacing, and cells two apart on both axes beyond it.
    shape_.cell =
        spacing > 0
            ? static_cast<std::int32_t>(std::floor(shape_.spacing / std::numbers::sqrt2 + 0.5))
            : kCellWithoutSpacing;
    double density = 0;
    for (int round = 0; round < kRounds; ++round) {
      const double side = metres(std::int64_t{shape_.cell} << (step_bits_ + level_of(round)));
      for (int part = 0; part < kParts; ++part) {
        density += table[round][part] / (side * side * kParts * kAllAccepted);
        ranks_[round * kParts + part + 1] = static_cast<float>(density);
      }
    }
  }

  [[nodiscard]] double full_density() const override { return ranks_.back() * (1 + 0x1p-20); }

  void generate(const Box& box, float max_rank, Candidates& out, Scratch& scratch) const override {
    assert(std::max(box.x1 - box.x0, box.z1 - box.z0) <= kLongestBoxSide);
    Job job = shape_;
    const std::int64_t step = std::int64_t{1} << step_bits_;
    job.box = {ceil_div(box.x0, step), ceil_div(box.z0, step), ceil_div(box.x1, step),
               ceil_div(box.z1, step)};
    const auto parts = static_cast<int>(
        std::upper_bound(ranks_.begin(), ranks_.end() - 1, max_rank) - ranks_.begin());
    job.rounds = (parts + kParts - 1) / kParts;
    job.end_tag = parts << (kPriorityBits - kPartBits);
    out.clear();
    out.write(out.noise);
    const int sparse_rounds = job.spacing > 0 ? std::min(job.rounds, kCoarseRounds) : job.rounds;
    for (int round = 0; round < sparse_rounds; ++round) {
      run_sparse_round(job, round, out, scratch);
    }
    if (sparse_rounds < job.rounds) {
      run_fine_rounds(job, out, scratch);
    }
    std::int32_t* flags = scratch.get<Flags>().reserve(out.count());
    STREW_DISPATCH(rank_points)(ranks_.data(), job.box, step_bits_, box, max_rank, out, flags);
    Candidates::forget(out.noise);
    out.keep(flags);
  }

  [[nodiscard]] Home home_of(std::uint64_t id, const Box& extent) const override {
    const auto round = static_cast<int>(round_of(id));
    if (round >= kRounds) {
      return {};
    }
    const std::int64_t side = std::int64_t{shape_.cell} << (step_bits_ + level_of(round));
    return {cell_of(id, static_cast<double>(side), extent),
            ranks_[(round + 1) * kParts] * (1 + 0x1p-20F)};
  }

 private:
  Job shape_;
  int step_bits_ = 0;
  std::array<float, kRounds * kParts + 1> ranks_{};  // The density before each part.
};

}  // namespace

AcceptanceTable full_acceptance() {
  AcceptanceTable table;
  for (auto& round : table) {
    round.fill(kAllAccepted);
  }
  return table;
}

std::unique_ptr<Pattern> make_pattern(std::uint64_t seed, double spacing,
                                      const AcceptanceTable& table) {
  return std::make_unique<PoissonPattern>(seed, spacing, table);
}

}  // namespace poisson

std::unique_ptr<Pattern> make_poisson_pattern(std::uint64_t seed, double spacing) {
  return poisson::make_pattern(
      seed, spacing, spacing > 0 ? poisson::measured_acceptance() : poisson::full_acceptance());
}

void poisson::run_sparse_round(const Job& job, int round, Candidates& points, Scratch& scratch) {
  if (!job.box.empty()) {
    STREW_DISPATCH(sparse_round)(job, round, points, scratch.get<SparseDarts>());
  }
}

}  // namespace strew
#endif
