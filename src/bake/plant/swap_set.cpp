#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "math/bounds.hpp"
#include "math/rtree.hpp"
#include "math/vector.hpp"
#include "strew/bake.hpp"

namespace strew::bake {
namespace {

void check_finite(const Point& position, const char* what) {
  if (!std::isfinite(position.x + position.y + position.z)) {
    throw Error(ErrorKind::usage, "swap set", std::string(what) + " is not finite", "");
  }
}

// Box::of clamps what is beyond any world.
Box box_around(const Point& centre, double radius) {
  return Box::of(grown({centre.x, centre.z, centre.x, centre.z}, radius)).grown(1);
}

double distance_to_nearest(const Point& p, std::span<const Point> actors) {
  double least = std::numeric_limits<double>::infinity();
  for (const Point& actor : actors) {
    least = std::min(least, length(actor - p));
  }
  return least;
}

}  // namespace

struct SwapSet::Tree : BoxTree<std::size_t> {
  using BoxTree::BoxTree;
};

SwapSet::SwapSet(std::vector<Point> positions, const SwapOptions& options)
    : options_(options), positions_(std::move(positions)) {
  std::vector<std::size_t> all(positions_.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  build_tree(all);
}

SwapSet::SwapSet(const Instances& instances, const SwapOptions& options,
                 const std::function<bool(const Cluster&)>& wanted)
    : options_(options), positions_(instances.positions.size()) {
  std::vector<std::size_t> chosen;
  for (const Cluster& cluster : instances.clusters) {
    const std::size_t count = !wanted || wanted(cluster) ? cluster.count : 0;
    for (std::size_t i = cluster.first; i < cluster.first + count; ++i) {
      positions_[i] = world_position(instances, cluster, i);
      chosen.push_back(i);
    }
  }
  build_tree(chosen);
}

void SwapSet::build_tree(const std::vector<std::size_t>& indices) {
  if (!(options_.radius > 0 && options_.hysteresis >= 0) ||
      !std::isfinite(options_.radius + options_.hysteresis)) {
    throw Error(ErrorKind::usage, "swap set", "its radius or its hysteresis is out of range",
                "give a radius above 0 and a hysteresis of 0 or more");
  }
  std::vector<Tree::Entry> entries;
  entries.reserve(indices.size());
  for (const std::size_t index : indices) {
    check_finite(positions_[index], "an instance's position");
    entries.push_back({{box_around(positions_[index], 0)}, index});
  }
  tree_ = std::make_shared<const Tree>(std::move(entries));
}

SwapChanges SwapSet::update(std::span<const Point> actors,
                            const std::function<bool(std::size_t)>& at_rest) {
  const auto is_in = [&](std::size_t index) {
    return std::binary_search(active_.begin(), active_.end(), index);
  };
  std::vector<std::pair<double, std::size_t>> claims;
  for (const Point& actor : actors) {
    check_finite(actor, "an actor's position");
    tree_->for_each(box_around(actor, options_.radius), [&](std::size_t index) {
      const double distance = length(actor - positions_[index]);
      if (distance <= options_.radius && !is_in(index)) {
        claims.emplace_back(distance, index);
      }
    });
  }
  for (const std::size_t index : active_) {
    const double rank = !at_rest || at_rest(index)
                            ? distance_to_nearest(positions_[index], actors) - options_.hysteresis
                            : -std::numeric_limits<double>::infinity();
    if (rank <= options_.radius) {
      claims.emplace_back(rank, index);
    }
  }
  std::sort(claims.begin(), claims.end());

  SwapChanges changes;
  std::set<std::size_t> kept;  // An instance near several actors has several claims.
  for (const auto& [rank, index] : claims) {
    if (kept.size() < options_.budget && kept.insert(index).second && !is_in(index)) {
      changes.in.push_back(index);
    }
  }
  std::set_difference(active_.begin(), active_.end(), kept.begin(), kept.end(),
                      std::back_inserter(changes.out));
  active_.assign(kept.begin(), kept.end());
  return changes;
}

}  // namespace strew::bake
