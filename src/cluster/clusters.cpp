#include "cluster/clusters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cluster/groups.hpp"
#include "cluster/light_maps.hpp"
#include "cluster/pose_table.hpp"
#include "math/standard_arithmetic.hpp"

namespace strew {
namespace {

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
    table_.fill(rows, groups.keys.data());
  }

  // Makes one cluster of the group, or halves it until its parts meet the limits.
  void add(Rows group) {
    const AssetPlan& asset = layer_.assets[rows_.asset[group[0]]];
    const Extent extent = table_.extent_of(group);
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
    const Extremes most = table_.copy(group, origin, first, out_);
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
