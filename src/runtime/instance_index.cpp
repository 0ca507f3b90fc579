// A k-d tree for each layer, whose nodes keep the box around their instances (Friedman, Bentley
// and Finkel, "An algorithm for finding best matches in logarithmic expected time", 1977).

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "strew/runtime.hpp"

namespace strew {
namespace {

constexpr std::size_t kLeafSize = 32;

using Position = std::array<double, 3>;

struct Item {
  Position position;
  std::size_t cluster, index;
};

// A node's first child follows it.
struct Node {
  Position low, high;
  std::size_t first, end;  // Its items.
  std::size_t second = 0;  // Its other child; 0 in a leaf.
};

struct Tree {
  std::vector<Item> items;
  std::vector<Node> nodes;
};

void add_node(Tree& tree, std::size_t first, std::size_t end) {
  Item* items = tree.items.data();
  Node node{items[first].position, items[first].position, first, end};
  for (std::size_t i = first; i < end; ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      node.low[axis] = std::min(node.low[axis], items[i].position[axis]);
      node.high[axis] = std::max(node.high[axis], items[i].position[axis]);
    }
  }
  const std::size_t own = tree.nodes.size();
  tree.nodes.push_back(node);
  if (end - first <= kLeafSize) {
    return;
  }
  const Position size{node.high[0] - node.low[0], node.high[1] - node.low[1],
                      node.high[2] - node.low[2]};
  const auto axis =
      static_cast<std::size_t>(std::max_element(size.begin(), size.end()) - size.begin());
  const std::size_t middle = first + (end - first) / 2;
  std::nth_element(items + first, items + middle, items + end, [&](const Item& a, const Item& b) {
    return a.position[axis] < b.position[axis];
  });
  add_node(tree, first, middle);
  tree.nodes[own].second = tree.nodes.size();
  add_node(tree, middle, end);
}

bool nearer(const Neighbour& a, const Neighbour& b) {
  return std::pair(a.distance, a.index) < std::pair(b.distance, b.index);
}

// Gathers the `most` nearest within `radius`. Once it has that many, they form a heap.
struct Search {
  Position centre;
  double radius;
  std::size_t most;
  const QueryOptions& options;
  std::vector<Neighbour>& found;

  [[nodiscard]] double distance_to(const Position& low, const Position& high) const {
    const auto gap = [&](std::size_t axis) {
      return std::max({low[axis] - centre[axis], centre[axis] - high[axis], 0.0});
    };
    const Position gaps{gap(0), options.on_map ? 0 : gap(1), gap(2)};
    return std::sqrt(gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2]);
  }

  void offer(const Neighbour& neighbour) {
    if (found.size() < most) {
      found.push_back(neighbour);
      if (found.size() < most) {
        return;
      }
      std::make_heap(found.begin(), found.end(), nearer);
    } else if (nearer(neighbour, found.front())) {
      std::pop_heap(found.begin(), found.end(), nearer);
      found.back() = neighbour;
      std::push_heap(found.begin(), found.end(), nearer);
    }
    radius = found.front().distance;
  }

  void visit(const Tree& tree, std::size_t index) {
    const Node& node = tree.nodes[index];
    if (node.second == 0) {
      for (std::size_t i = node.first; i < node.end; ++i) {
        const Item& item = tree.items[i];
        if (const double distance = distance_to(item.position, item.position); distance <= radius) {
          offer({item.cluster, item.index, distance});
        }
      }
      return;
    }
    const auto measured = [&](std::size_t child) {
      return std::pair(distance_to(tree.nodes[child].low, tree.nodes[child].high), child);
    };
    const auto first = measured(index + 1);
    const auto second = measured(node.second);
    for (const auto& [distance, child] : {std::min(first, second), std::max(first, second)}) {
      if (distance <= radius) {
        visit(tree, child);
      }
    }
  }

  void run(const std::map<std::size_t, Tree>& by_layer) {
    found.clear();
    for (const auto& [layer, tree] : by_layer) {
      if (most > 0 && options.layer.value_or(layer) == layer) {
        visit(tree, 0);
      }
    }
    std::sort(found.begin(), found.end(), nearer);
  }
};

}  // namespace

struct InstanceIndex::Trees {
  std::map<std::size_t, Tree> by_layer;
};

InstanceIndex::InstanceIndex(const Instances& instances) {
  auto trees = std::make_shared<Trees>();
  for (std::size_t index = 0; index < instances.clusters.size(); ++index) {
    const Cluster& cluster = instances.clusters[index];
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point at = world_position(instances, cluster, i);
      trees->by_layer[cluster.layer].items.push_back({{at.x, at.y, at.z}, index, i});
    }
  }
  for (auto& [layer, tree] : trees->by_layer) {
    add_node(tree, 0, tree.items.size());
  }
  trees_ = std::move(trees);
}

void InstanceIndex::within(const Point& centre, double radius, std::vector<Neighbour>& found,
                           const QueryOptions& options) const {
  constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
  Search{{centre.x, centre.y, centre.z}, radius, kAll, options, found}.run(trees_->by_layer);
}

void InstanceIndex::nearest(const Point& centre, std::size_t count, std::vector<Neighbour>& found,
                            const QueryOptions& options) const {
  constexpr double kAnywhere = std::numeric_limits<double>::infinity();
  Search{{centre.x, centre.y, centre.z}, kAnywhere, count, options, found}.run(trees_->by_layer);
}

}  // namespace strew
