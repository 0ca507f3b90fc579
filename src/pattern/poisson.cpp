// Chooses the rounds that a box needs, runs them, and ranks their points.

#include "pattern/poisson.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pattern/poisson.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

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

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(rank_points);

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

}  // namespace strew
#endif
