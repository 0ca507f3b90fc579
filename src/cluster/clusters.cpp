#include "cluster/clusters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>

#include "base/simd.hpp"
#include "math/portable_math.hpp"

#ifndef STREW_CLUSTER_TYPES
#define STREW_CLUSTER_TYPES
namespace strew {

// A square is 16 by 16 bins for each asset, in Morton order, so that every half, quarter and so on
// of it is a run of bins.
constexpr int kSideBits = 4;
constexpr std::uint32_t kBins = 1U << (2 * kSideBits);

// x, y and z, in the rows' own units.
using Units = std::array<std::int64_t, 3>;

// The box around some origins.
struct Extent {
  Units low, high;
};

// The extremes of some instances' poses, from which their meshes' reach follows.
struct Extremes {
  float scale_across = 0, scale_up = 0;
  float tipping = 0;  // (1 - the cosine of the tilt) / 2.
};

// Clusters read rows out of order, so each row's numbers are first put side by side, where one load
// fetches four.
struct PoseTable {
  Buffer<std::int32_t> places;  // x, y, z and the key.
  Buffer<float> rotations;
  Buffer<float> scales;  // x, y, z and the tipping.
};

}  // namespace strew
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/clusters.cpp"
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
  assert(std::has_single_bit(side) && side >= 1U << kSideBits);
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

// A row's four numbers are one vector, except on the scalar target.
constexpr hn::CappedTag<std::int32_t, 4> kRowI32;
constexpr hn::CappedTag<float, 4> kRowF32;
constexpr std::size_t kRowLanes = hn::MaxLanes(kRowI32);

void fill_poses(const Candidates& rows, const std::uint32_t* keys, PoseTable& table) {
  const std::size_t count = rows.count();
  std::int32_t* places = table.places.reserve(4 * count);
  float* rotations = table.rotations.reserve(4 * count);
  float* scales = table.scales.reserve(4 * count);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 x = load(&rows.rotation_x[i]);
    const F32 z = load(&rows.rotation_z[i]);
    hn::StoreInterleaved4(x, load(&rows.rotation_y[i]), z, load(&rows.rotation_w[i]), kF32,
                          rotations + 4 * i);
    hn::StoreInterleaved4(load(&rows.scale_x[i]), load(&rows.scale_y[i]), load(&rows.scale_z[i]),
                          x * x + z * z, kF32, scales + 4 * i);
    hn::StoreInterleaved4(load(&rows.x[i]), load(&rows.y[i]), load(&rows.z[i]),
                          as_signed(load(keys + i)), kI32, places + 4 * i);
  }
}

Extent measure_places(const PoseTable& table, std::span<const std::uint32_t> group) {
  assert(!group.empty());
  std::array<std::int32_t, 4> least{};
  std::array<std::int32_t, 4> most{};
  for (std::size_t lane = 0; lane < 4; lane += kRowLanes) {
    const std::int32_t* places = &table.places[lane];
    auto low = hn::LoadU(kRowI32, places + 4 * std::size_t{group[0]});
    auto high = low;
    for (const std::size_t row : group) {
      const auto place = hn::LoadU(kRowI32, places + 4 * row);
      low = hn::Min(low, place);
      high = hn::Max(high, place);
    }
    hn::StoreU(low, kRowI32, &least[lane]);
    hn::StoreU(high, kRowI32, &most[lane]);
  }
  return {{least[0], least[1], least[2]}, {most[0], most[1], most[2]}};
}

void copy_places(const PoseTable& table, std::span<const std::uint32_t> group, const Units& origin,
                 Vec3* positions, float* keys) {
  constexpr auto kStep = static_cast<float>(kPositionStep);
  const std::array steps{kStep, kStep, kStep, 1.0F / kKeySteps};
  const std::array zero{static_cast<std::int32_t>(origin[0]), static_cast<std::int32_t>(origin[1]),
                        static_cast<std::int32_t>(origin[2]), 0};
  const std::int32_t* places = table.places.data();
  for (const std::size_t row : group) {
    std::array<float, 4> place{};
    for (std::size_t lane = 0; lane < 4; lane += kRowLanes) {
      const auto units =
          hn::LoadU(kRowI32, places + 4 * row + lane) - hn::LoadU(kRowI32, &zero[lane]);
      hn::StoreU(hn::ConvertTo(kRowF32, units) * hn::LoadU(kRowF32, &steps[lane]), kRowF32,
                 &place[lane]);
    }
    *positions++ = {place[0], place[1], place[2]};
    *keys++ = place[3];
  }
}

Extremes copy_turns_and_sizes(const PoseTable& table, std::span<const std::uint32_t> group,
                              Quat* rotations, Vec3* scales) {
  const float* from_rotations = table.rotations.data();
  const float* from_scales = table.scales.data();
  std::array<float, 4> most{};
  for (const std::size_t row : group) {
    std::memcpy(static_cast<void*>(rotations++), from_rotations + 4 * row, sizeof(Quat));
    std::memcpy(static_cast<void*>(scales++), from_scales + 4 * row, sizeof(Vec3));
    for (std::size_t lane = 0; lane < 4; lane += kRowLanes) {
      hn::StoreU(hn::Max(hn::LoadU(kRowF32, from_scales + 4 * row + lane),
                         hn::LoadU(kRowF32, &most[lane])),
                 kRowF32, &most[lane]);
    }
  }
  return {std::max(most[0], most[2]), most[1], most[3]};
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(bin_rows);
HWY_EXPORT(fill_poses);
HWY_EXPORT(measure_places);
HWY_EXPORT(copy_places);
HWY_EXPORT(copy_turns_and_sizes);

namespace {

struct Groups {
  Buffer<std::uint32_t> order;      // Row numbers, group after group, each in key order.
  std::vector<std::uint32_t> ends;  // Where each group ends in `order`.
  Buffer<std::uint32_t> keys;       // By row, from 0 to kKeySteps - 1.
};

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

// Sorts rows by asset, by world-aligned cell and by key. Each group is in the largest cell that
// should meet its asset's cluster limits, though crowded or steep cells can still pass them.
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

using Rows = std::span<std::uint32_t>;

struct SpareRows : Buffer<std::uint32_t> {};

// Grows the box around origins to hold the meshes, whatever their yaw.
Bounds with_meshes(const Bounds& origins, const AssetPlan& asset, const Extremes& most) {
  const double cosine = 1 - 2 * std::min<double>(most.tipping, 1);
  const double sine = cosine > 0 ? std::sqrt(1 - cosine * cosine) : 1;
  const double radius = asset.drawn.radius * most.scale_across;
  const double top = asset.drawn.top * most.scale_up;
  const double depth = -asset.drawn.bottom * most.scale_up;
  const double overturned = std::max(-cosine, 0.0);
  // The last term covers the rounding of floats, here and in whoever applies the poses.
  const double slack = asset.sway * std::max(most.scale_across, most.scale_up) +
                       1e-5 * (radius + top + depth) + 2 * kPositionStep;
  const auto across = static_cast<float>(radius + std::max(top, depth) * sine + slack);
  const auto up = static_cast<float>(std::max(top, depth * overturned) + radius * sine + slack);
  const auto down = static_cast<float>(std::max(depth, top * overturned) + radius * sine + slack);
  return {{origins.min.x - across, origins.min.y - down, origins.min.z - across},
          {origins.max.x + across, origins.max.y + up, origins.max.z + across}};
}

class ClusterMaker {
 public:
  ClusterMaker(const LayerPlan& layer, std::uint32_t layer_index, const Box& box,
               const Candidates& rows, const Groups& groups, Scratch& scratch, Instances& out)
      : layer_(layer),
        layer_index_(layer_index),
        corner_{box.x0, 0, box.z0},
        rows_(rows),
        axes_{rows.x.data(), rows.y.data(), rows.z.data()},
        groups_(groups),
        table_(scratch.get<PoseTable>()),
        spare_(scratch.get<SpareRows>()),
        out_(out) {
    STREW_DISPATCH(fill_poses)(rows, groups.keys.data(), table_);
  }

  // Makes one cluster of the group, or halves it until its parts meet the limits.
  void add(Rows group) {
    const AssetPlan& asset = layer_.assets[rows_.asset[group[0]]];
    const Extent extent = STREW_DISPATCH(measure_places)(table_, group);
    Units origin{};
    double squared_radius = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      constexpr std::int64_t kMetre = std::int64_t{1} << kUnitBits;
      const std::int64_t twice_middle = 2 * corner_[axis] + extent.low[axis] + extent.high[axis];
      origin[axis] = floor_div(twice_middle + kMetre, 2 * kMetre) * kMetre - corner_[axis];
      const double reach =
          metres(std::max(extent.high[axis] - origin[axis], origin[axis] - extent.low[axis]));
      squared_radius += reach * reach;
    }
    const bool fits = group.size() <= asset.max_instances &&
                      squared_radius <= asset.max_radius * asset.max_radius;
    if (fits || group.size() == 1) {
      emit(group, extent, origin);
    } else {
      halve(group, extent);
      add(group.first(group.size() / 2));
      add(group.subspan(group.size() / 2));
    }
  }

 private:
  // Puts the lower half along the longest axis first, keeping each half in key order.
  void halve(Rows group, const Extent& extent) {
    std::size_t longest = 0;
    for (std::size_t axis = 1; axis < 3; ++axis) {
      if (extent.high[axis] - extent.low[axis] > extent.high[longest] - extent.low[longest]) {
        longest = axis;
      }
    }
    const auto before = [values = axes_[longest]](std::uint32_t a, std::uint32_t b) {
      return std::pair(values[a], a) < std::pair(values[b], b);
    };
    std::uint32_t* spare = spare_.reserve(group.size());
    const std::size_t half = group.size() / 2;
    std::copy(group.begin(), group.end(), spare);
    std::nth_element(spare, spare + half, spare + group.size(), before);
    const std::uint32_t median = spare[half];
    std::partition_copy(group.begin(), group.end(), spare, spare + half,
                        [&](std::uint32_t row) { return before(row, median); });
    std::copy_n(spare, group.size(), group.begin());
  }

  void emit(Rows group, const Extent& extent, const Units& origin) {
    const auto offset = [&](std::int64_t x, std::int64_t y, std::int64_t z) {
      constexpr auto kStep = static_cast<float>(kPositionStep);
      return Vec3{static_cast<float>(x - origin[0]) * kStep,
                  static_cast<float>(y - origin[1]) * kStep,
                  static_cast<float>(z - origin[2]) * kStep};
    };
    const auto first = static_cast<std::size_t>(group.data() - groups_.order.data());
    STREW_DISPATCH(copy_places)(table_, group, origin, &out_.positions[first], &out_.keys[first]);
    const Extremes most = STREW_DISPATCH(copy_turns_and_sizes)(
        table_, group, &out_.rotations[first], &out_.scales[first]);
    const std::uint32_t asset = rows_.asset[group[0]];
    const Bounds origins{offset(extent.low[0], extent.low[1], extent.low[2]),
                         offset(extent.high[0], extent.high[1], extent.high[2])};
    out_.clusters.push_back({.layer = layer_index_,
                             .asset = asset,
                             .first = first,
                             .count = group.size(),
                             .origin = {metres(corner_[0] + origin[0]), metres(origin[1]),
                                        metres(corner_[2] + origin[2])},
                             .bounds = with_meshes(origins, layer_.assets[asset], most)});
  }

  const LayerPlan& layer_;
  std::uint32_t layer_index_;
  Units corner_;
  const Candidates& rows_;
  std::array<const std::int32_t*, 3> axes_;
  const Groups& groups_;
  PoseTable& table_;
  Buffer<std::uint32_t>& spare_;
  Instances& out_;
};

void copy_attributes(const LayerPlan& layer, const LayoutInfo& info, std::uint32_t layer_index,
                     Rows order, Candidates& rows, Instances& out) {
  out.attributes.resize(info.attributes.size());
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    out.attributes[i].assign(order.size() * info.attributes[i].components,
                             info.attributes[i].fallback);
  }
  for (std::size_t i = 0; i < layer.attributes.size(); ++i) {
    const AttributePlan& attribute = layer.attributes[i];
    std::vector<float>& values = out.attributes[info.layers[layer_index].attributes[i]];
    const std::size_t components = attribute.info.components;
    for (std::size_t component = 0; component < components; ++component) {
      const float* column = rows.extra(attribute.first_column + component).data();
      for (std::size_t n = 0; n < order.size(); ++n) {
        values[n * components + component] = column[order[n]];
      }
    }
  }
}

}  // namespace

void make_clusters(const LayerPlan& layer, const LayoutInfo& info, std::uint32_t layer_index,
                   const Square& square, Candidates& rows, Scratch& scratch, Instances& out) {
  const StandardArithmetic arithmetic;
  const std::size_t count = rows.count();
  out.clusters.clear();
  out.positions.resize(count);
  out.rotations.resize(count);
  out.scales.resize(count);
  out.ids.resize(count);
  out.keys.resize(count);
  Rows order;
  if (count > 0) {
    const Groups& groups = sort_into_groups(layer, square, rows, scratch);
    order = {groups.order.data(), count};
    ClusterMaker maker(layer, layer_index, square.box, rows, groups, scratch, out);
    std::uint32_t start = 0;
    for (const std::uint32_t end : groups.ends) {
      maker.add(order.subspan(start, end - start));
      start = end;
    }
    for (std::size_t i = 0; i < count; ++i) {
      out.ids[i] = rows.id(order[i]);
    }
  }
  copy_attributes(layer, info, layer_index, order, rows, out);
  for (const Cluster& cluster : out.clusters) {
    set_lightmap_tiles(info, cluster, out);
  }
}

double estimate_clusters(const LayerPlan& layer, const Square& square) {
  double weights = std::numeric_limits<double>::min();
  for (const AssetPlan& asset : layer.assets) {
    weights += asset.weight;
  }
  double clusters = 0;
  for (const AssetPlan& asset : layer.assets) {
    const double instances = square.candidates * asset.weight / weights;
    const double by_count = 2 * instances / static_cast<double>(asset.max_instances);
    const double by_radius = 1.5 * square.box.area() / (asset.max_radius * asset.max_radius);
    clusters += 1 + std::min(std::max(by_count, by_radius), instances);
  }
  return clusters;
}

}  // namespace strew
#endif
