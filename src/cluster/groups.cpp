#include "cluster/groups.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/simd.hpp"
#include "cluster/clusters.hpp"

#ifndef STREW_CLUSTER_GROUPS_TYPES
#define STREW_CLUSTER_GROUPS_TYPES
namespace strew {

// A square is 16 by 16 bins for each asset, numbered so that every half, quarter and so on of it
// is a run of bins.
constexpr int kSideBits = 4;
constexpr std::uint32_t kBins = 1U << (2 * kSideBits);

}  // namespace strew
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/groups.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Moves bit i of four to place 2i.
HWY_INLINE U32 spread_bits(I32 value) {
  const U32 pairs = (as_unsigned(value) | hn::ShiftLeft<2>(as_unsigned(value))) & u32(0x33);
  return (pairs | hn::ShiftLeft<1>(pairs)) & u32(0x55);
}

void bin_rows(const Square& square, float density, const Candidates& rows, std::uint32_t* bins,
              std::uint32_t* keys) {
  const auto side = static_cast<std::uint64_t>(square.whole.x1 - square.whole.x0);
  const int shift = std::countr_zero(side) - kSideBits;
  const I32 start_x = i32(static_cast<std::int32_t>(square.box.x0 - square.whole.x0));
  const I32 start_z = i32(static_cast<std::int32_t>(square.box.z0 - square.whole.z0));
  const F32 last_key = f32(kKeySteps - 1);
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const U32 x = spread_bits(hn::ShiftRightSame(load(&rows.x[i]) + start_x, shift));
    const U32 z = spread_bits(hn::ShiftRightSame(load(&rows.z[i]) + start_z, shift));
    store(hn::ShiftLeft<2 * kSideBits>(load(&rows.asset[i])) | hn::ShiftLeft<1>(z) | x, bins + i);
    const F32 key = load(&rows.rank[i]) / load(&rows.factor[i]) / f32(density) * f32(kKeySteps);
    store(as_unsigned(hn::ConvertTo(kI32, pick(key < last_key, key, last_key))), keys + i);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(bin_rows);

namespace {

struct GroupScratch {
  Buffer<std::uint32_t> bins, by_low_byte, starts;
  std::vector<std::uint32_t> before_bin, group_of_bin;
};

// Halves a run of bins, first along z and then along x, until each part can be one cluster.
void cut_into_groups(const AssetPlan& asset, std::uint32_t first, std::uint32_t bins, double width,
                     double depth, GroupScratch& scratch, Groups& groups) {
  const std::uint32_t count = scratch.before_bin[first + bins] - scratch.before_bin[first];
  if (count == 0) {
    return;
  }
  const bool fits = count <= asset.max_instances &&
                    std::sqrt(width * width + depth * depth) / 2 <= asset.max_radius;
  if (fits || bins == 1) {
    std::fill_n(&scratch.group_of_bin[first], bins, static_cast<std::uint32_t>(groups.ends.size()));
    groups.ends.push_back(scratch.before_bin[first + bins]);
    return;
  }
  (depth >= width ? depth : width) /= 2;
  cut_into_groups(asset, first, bins / 2, width, depth, scratch, groups);
  cut_into_groups(asset, first + bins / 2, bins / 2, width, depth, scratch, groups);
}

}  // namespace

Groups& sort_into_groups(const LayerPlan& layer, const Square& square, const Candidates& rows,
                         Scratch& scratch) {
  constexpr std::uint32_t kByteValues = 256;
  auto& groups = scratch.get<Groups>();
  auto& own = scratch.get<GroupScratch>();
  const std::size_t count = rows.count();
  std::uint32_t* bins = own.bins.reserve(count);
  std::uint32_t* keys = groups.keys.reserve(count);
  STREW_DISPATCH(bin_rows)(square, layer.density, rows, bins, keys);

  own.before_bin.assign(layer.assets.size() * kBins + 1, 0);
  std::array<std::uint32_t, kByteValues + 1> low_starts{};
  for (std::size_t i = 0; i < count; ++i) {
    ++own.before_bin[bins[i] + 1];
    ++low_starts[keys[i] % kByteValues + 1];
  }
  std::partial_sum(own.before_bin.begin(), own.before_bin.end(), own.before_bin.begin());
  std::partial_sum(low_starts.begin(), low_starts.end(), low_starts.begin());
  own.group_of_bin.resize(own.before_bin.size());
  groups.ends.clear();
  const double side = metres(square.whole.x1 - square.whole.x0);
  for (std::uint32_t asset = 0; asset < layer.assets.size(); ++asset) {
    cut_into_groups(layer.assets[asset], asset * kBins, kBins, side, side, own, groups);
  }

  // A radix sort in two passes: by the key's low byte, then by the group and its high byte.
  const std::size_t buckets = groups.ends.size() * kByteValues + 1;
  std::uint32_t* starts = own.starts.reserve(buckets);
  std::fill_n(starts, buckets, 0);
  std::uint32_t* by_low_byte = own.by_low_byte.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    by_low_byte[low_starts[keys[i] % kByteValues]++] = i;
    bins[i] = own.group_of_bin[bins[i]] * kByteValues + keys[i] / kByteValues;
    ++starts[bins[i] + 1];
  }
  std::partial_sum(starts, starts + buckets, starts);
  std::uint32_t* order = groups.order.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    order[starts[bins[by_low_byte[i]]]++] = by_low_byte[i];
  }
  return groups;
}

}  // namespace strew
#endif
