#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "strew/bake/rig.hpp"

namespace strew::bake {
namespace {

bool is_finite(const Point& p) { return std::isfinite(p.x + p.y + p.z); }

double distance_to_nearest(const Point& p, std::span<const Point> actors) {
  double least = std::numeric_limits<double>::infinity();
  for (const Point& actor : actors) {
    const Point d{actor.x - p.x, actor.y - p.y, actor.z - p.z};
    least = std::min(least, d.x * d.x + d.y * d.y + d.z * d.z);
  }
  return std::sqrt(least);
}

}  // namespace

SwapSet::SwapSet(std::vector<Point> positions, const SwapOptions& options)
    : options_(options), positions_(std::move(positions)) {
  std::vector<std::size_t> all(positions_.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  file_under_cells(all);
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
  file_under_cells(chosen);
}

SwapSet::Cell SwapSet::cell_of(const Point& position) const {
  const auto along = [&](double x) {
    return static_cast<std::int64_t>(std::clamp(std::floor(x / options_.radius), -1e15, 1e15));
  };
  return {along(position.x), along(position.z)};
}

void SwapSet::file_under_cells(const std::vector<std::size_t>& indices) {
  if (!(options_.radius > 0 && options_.hysteresis >= 0) ||
      !std::isfinite(options_.radius + options_.hysteresis)) {
    throw Error(ErrorKind::usage, "swap set", "its radius or its hysteresis is out of range",
                "give a radius above 0 and a hysteresis of 0 or more");
  }
  cells_.reserve(indices.size());
  for (const std::size_t index : indices) {
    if (!is_finite(positions_[index])) {
      throw Error(ErrorKind::usage, "swap set",
                  "the position of instance " + std::to_string(index) + " is not finite", "");
    }
    cells_.emplace_back(cell_of(positions_[index]), index);
  }
  std::sort(cells_.begin(), cells_.end());
}

std::vector<std::pair<double, std::size_t>> SwapSet::within_reach(
    std::span<const Point> actors) const {
  std::vector<std::pair<double, std::size_t>> found;
  for (const Point& actor : actors) {
    if (!is_finite(actor)) {
      throw Error(ErrorKind::usage, "swap set", "an actor's position is not finite", "");
    }
    const Cell centre = cell_of(actor);
    for (std::int64_t x = centre[0] - 1; x <= centre[0] + 1; ++x) {
      const std::pair<Cell, std::size_t> first{{x, centre[1] - 1}, 0};
      for (auto entry = std::lower_bound(cells_.begin(), cells_.end(), first);
           entry != cells_.end() && entry->first <= Cell{x, centre[1] + 1}; ++entry) {
        const double distance = distance_to_nearest(positions_[entry->second], {&actor, 1});
        if (distance <= options_.radius) {
          found.emplace_back(distance, entry->second);
        }
      }
    }
  }
  return found;
}

SwapChanges SwapSet::update(std::span<const Point> actors,
                            const std::function<bool(std::size_t)>& at_rest) {
  const auto is_in = [&](std::size_t index) {
    return std::binary_search(active_.begin(), active_.end(), index);
  };
  std::vector<std::pair<double, std::size_t>> claims = within_reach(actors);
  std::erase_if(claims, [&](const auto& claim) { return is_in(claim.second); });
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
