#include "strew/runtime.hpp"

#include <algorithm>
#include <cmath>

#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "strew/error.hpp"

namespace strew {
namespace {

Point unit(const Point& a) { return a * (1 / length(a)); }

// A cluster's bounds, relative to the eye.
struct Block {
  Point low, high;
};

Block block_of(const Cluster& cluster, const Point& eye) {
  const Point origin = cluster.origin - eye;
  const auto& [min, max] = cluster.bounds;
  return {origin + to_point(min), origin + to_point(max)};
}

double distance_to(const Block& block) {
  const auto gap = [](double low, double high) { return std::max({low, -high, 0.0}); };
  const Point nearest{gap(block.low.x, block.high.x), gap(block.low.y, block.high.y),
                      gap(block.low.z, block.high.z)};
  return length(nearest);
}

bool hides(const HalfSpace& side, const Block& block) {
  const Point deepest{side.normal.x > 0 ? block.high.x : block.low.x,
                      side.normal.y > 0 ? block.high.y : block.low.y,
                      side.normal.z > 0 ? block.high.z : block.low.z};
  return dot(side.normal, deepest) + side.offset < 0;
}

void require(bool holds, const char* problem, const char* fix) {
  if (!holds) {
    throw Error(ErrorKind::usage, "camera", problem, fix);
  }
}

}  // namespace

View view_of(const Camera& camera) {
  const Point forward = unit(camera.forward);
  const Point right = unit(cross(forward, camera.up));
  require(std::isfinite(dot(right, right)), "its forward and up are parallel, or have no length",
          "to look straight down, give an up such as (0, 0, -1)");
  require(camera.field_of_view > 0 && camera.field_of_view < 180 && camera.aspect > 0,
          "its picture has no area",
          "give a field of view between 0 and 180 degrees, and an aspect above 0");
  require(camera.depth.min < camera.depth.max, "its far plane is not beyond its near one",
          "give the depth as near, far");
  const Point up = cross(right, forward);
  const double half = camera.field_of_view / 2;
  const double slope = portable::sin_degrees(half) / portable::cos_degrees(half);
  const auto side = [&](const Point& inward, double spread) {
    return HalfSpace{unit(inward + forward * spread)};
  };
  return {camera.position,
          {side(right, slope * camera.aspect), side(right * -1, slope * camera.aspect),
           side(up, slope), side(up * -1, slope), HalfSpace{forward, -camera.depth.min},
           HalfSpace{forward * -1, camera.depth.max}}};
}

void visible_clusters(const LayoutInfo& info, const Instances& instances, const View& view,
                      std::vector<VisibleCluster>& visible, double quality) {
  visible.clear();
  for (std::size_t index = 0; index < instances.clusters.size(); ++index) {
    const Cluster& cluster = instances.clusters[index];
    const Block block = block_of(cluster, view.eye);
    if (std::any_of(view.sides.begin(), view.sides.end(),
                    [&](const HalfSpace& side) { return hides(side, block); })) {
      continue;
    }
    const AssetInfo& asset = info.layers.at(cluster.layer).assets.at(cluster.asset);
    const double distance = distance_to(block);
    if (fade_at(asset, distance) == 0) {
      continue;
    }
    if (const std::size_t count = count_at_quality(info, instances, cluster, quality); count > 0) {
      visible.push_back({index, count, lod_at(asset, distance), distance});
    }
  }
}

std::size_t count_at_quality(const LayoutInfo& info, const Instances& instances,
                             const Cluster& cluster, double quality) {
  if (quality >= 1 || info.layers.at(cluster.layer).gameplay) {
    return cluster.count;
  }
  const float* keys = instances.keys.data() + cluster.first;
  return static_cast<std::size_t>(std::lower_bound(keys, keys + cluster.count, quality) - keys);
}

std::size_t lod_at(const AssetInfo& asset, double distance) {
  const auto reached = [&](const LodInfo& lod) { return lod.distance <= distance; };
  return static_cast<std::size_t>(std::count_if(asset.lods.begin(), asset.lods.end(), reached));
}

float fade_at(const AssetInfo& asset, double distance) {
  if (asset.cull && distance >= asset.cull->max) {
    return 0;
  }
  if (!asset.cull || distance <= asset.cull->min) {
    return 1;
  }
  return static_cast<float>((asset.cull->max - distance) / (asset.cull->max - asset.cull->min));
}

}  // namespace strew
