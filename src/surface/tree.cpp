// Builds the quadtree over a mesh's triangles by sorting their Morton codes, after Lauterbach et
// al., "Fast BVH Construction on GPUs" (2009).
//
// Most models list neighbouring triangles together, so a run of them makes a leaf as it stands and
// only the runs need sorting. The triangles of a run that is scattered are sorted one by one, into
// a branch of their own.

#include <array>
#include <bit>
#include <cassert>
#include <numeric>
#include <span>
#include <utility>

#include "base/pages.hpp"
#include "base/parallel.hpp"
#include "math/rtree.hpp"
#include "strew/scatter.hpp"
#include "surface/mesh.hpp"

namespace strew::surface {
namespace {

constexpr std::uint32_t kRunLength = 8;
constexpr unsigned kKeyBits = 11;  // Along each axis.
constexpr std::uint32_t kSide = 1U << kKeyBits;

// It holds nothing if its box is much wider or larger, on the map, than its triangles' boxes are.
Node run_from(const Triangles& triangles, std::uint32_t first) {
  const std::uint32_t count = std::min(kRunLength, triangles.count - first);
  Bounds all{triangles.vertex(first, 0), triangles.vertex(first, 0)};
  float sides = 0;
  float area = 0;
  for (std::uint32_t i = first; i < first + count; ++i) {
    const Bounds own = triangles.bounds_of(i);
    sides += (own.max.x - own.min.x) + (own.max.z - own.min.z);
    area += (own.max.x - own.min.x) * (own.max.z - own.min.z);
    all = hull(all, own);
    // Giving up early spares a shuffled model most of its waits for memory.
    if (i == first + 1 && (all.max.x - all.min.x) + (all.max.z - all.min.z) > kRunLength * sides) {
      return {all, first, 0, Node::Holds::run};
    }
  }
  const float width = all.max.x - all.min.x;
  const float length = all.max.z - all.min.z;
  const bool compact = width + length <= sides && width * length <= 2 * area;
  return {all, first, static_cast<std::uint16_t>(compact ? count : 0), Node::Holds::run};
}

// Calls `work` with each number below `count`, on several threads if there are many.
template <class Work>
void for_each_below(std::size_t count, std::size_t threads, const Work& work) {
  constexpr std::size_t kInAJob = 16384;
  const Control control{.threads = static_cast<int>(threads)};
  parallel_for((count + kInAJob - 1) / kInAJob, control, [&](std::size_t job, std::size_t) {
    for (std::size_t i = job * kInAJob, end = std::min(i + kInAJob, count); i < end; ++i) {
      work(i);
    }
  });
}

template <class T, class Make>
std::vector<T> each_made(std::size_t count, std::size_t threads, const Make& make) {
  std::vector<T> values = with_room_for<T>(count);
  values.resize(count);
  for_each_below(count, threads, [&](std::size_t i) { values[i] = make(i); });
  return values;
}

// A run or a triangle.
struct Item {
  float x, z;  // Of its centre.
  std::uint32_t number;
  std::uint32_t key = 0;
};

Item item_of(const Bounds& box, std::uint32_t number) {
  return {(box.min.x + box.max.x) / 2, (box.min.z + box.max.z) / 2, number};
}

// By Morton codes within the square around them, so that a quadrant's items come together.
void sort_by_place(std::span<Item> items) {
  float x0 = items[0].x;
  float z0 = items[0].z;
  float x1 = x0;
  float z1 = z0;
  for (const Item& item : items) {
    x0 = std::min(x0, item.x);
    z0 = std::min(z0, item.z);
    x1 = std::max(x1, item.x);
    z1 = std::max(z1, item.z);
  }
  const float cells_a_metre = kSide / std::max({x1 - x0, z1 - z0, float{kPositionStep}});
  const auto cell = [&](float offset) {
    return std::min(static_cast<std::uint32_t>(offset * cells_a_metre), kSide - 1);
  };
  for (Item& item : items) {
    item.key = static_cast<std::uint32_t>(morton_code(cell(item.x - x0), cell(item.z - z0)));
  }
  if (items.size() < kSide / 8) {
    std::stable_sort(items.begin(), items.end(),
                     [](const Item& a, const Item& b) { return a.key < b.key; });
    return;
  }
  const auto sort_by_digit = [](std::span<const Item> from, std::span<Item> to, unsigned shift) {
    std::vector<std::uint32_t> next(kSide);
    for (const Item& item : from) {
      ++next[(item.key >> shift) % kSide];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Item& item : from) {
      to[next[(item.key >> shift) % kSide]++] = item;
    }
  };
  std::vector<Item> halfway = with_room_for<Item>(items.size());
  halfway.resize(items.size());
  sort_by_digit(items, halfway, 0);
  sort_by_digit(halfway, items, kKeyBits);
}

// Adds the nodes under a new one to `nodes`, without boxes. `gather` makes one node of up to `few`
// items.
template <class Gather>
Node branch_of(std::span<Item> items, std::size_t few, const Gather& gather,
               std::vector<Node>& nodes, bool stacked = false) {
  if (items.size() <= few) {
    return gather(items);
  }
  // Items of one cell get finer cells. Those that are at one place even so are shared out evenly.
  if (!stacked && items.front().key == items.back().key) {
    sort_by_place(items);
  }
  const std::uint32_t differing = items.front().key ^ items.back().key;
  const auto shift = static_cast<unsigned>(std::bit_width(differing | 1U) - 1) & ~1U;
  std::array<std::span<Item>, 4> quarters;
  std::uint16_t count = 0;
  for (std::span<Item> left = items; !left.empty(); ++count) {
    const auto in_quarter = [&](const Item& item) {
      return item.key >> shift == left[0].key >> shift;
    };
    const std::size_t size =
        differing == 0 ? std::min(left.size(), (items.size() + 3) / 4)
                       : std::partition_point(left.begin(), left.end(), in_quarter) - left.begin();
    quarters[count] = left.first(size);
    left = left.subspan(size);
  }
  Node node{{}, static_cast<std::uint32_t>(nodes.size()), count};
  nodes.resize(nodes.size() + count);
  for (std::size_t i = 0; i < count; ++i) {
    const Node child = branch_of(quarters[i], few, gather, nodes, differing == 0);
    nodes[node.first + i] = child;
  }
  return node;
}

Node branch_of_runs(const std::vector<Node>& runs, std::span<Item> items, Tree& tree) {
  const auto gather = [&](std::span<const Item> few) {
    const Node node{
        {}, static_cast<std::uint32_t>(tree.nodes.size()), static_cast<std::uint16_t>(few.size())};
    for (const Item& item : few) {
      tree.nodes.push_back(runs[item.number]);
    }
    return node;
  };
  return branch_of(items, 6, gather, tree.nodes);
}

// The strays are the tree's entries, which this sorts.
Node branch_of_strays(const Triangles& triangles, std::size_t threads, Tree& tree) {
  std::vector<std::uint32_t>& entries = tree.entries;
  std::vector<Item> items = each_made<Item>(entries.size(), threads, [&](std::size_t i) {
    return item_of(triangles.bounds_of(entries[i]), entries[i]);
  });
  const auto gather = [&](std::span<const Item> few) {
    return Node{{},
                static_cast<std::uint32_t>(few.data() - items.data()),
                static_cast<std::uint16_t>(few.size()),
                Node::Holds::entries};
  };
  const Node branch = branch_of(items, Node::kMostHeld, gather, tree.nodes);
  for_each_below(items.size(), threads, [&](std::size_t i) { entries[i] = items[i].number; });
  return branch;
}

// Runs have theirs already.
void fit_boxes(const Triangles& triangles, std::size_t threads, Tree& tree) {
  const auto fit = [](Node& node, const auto& bounds_of) {
    Bounds all = bounds_of(node.first);
    for (std::uint32_t i = node.first + 1; i < node.first + node.count; ++i) {
      all = hull(all, bounds_of(i));
    }
    node.bounds = all;
  };
  for_each_below(tree.entries.empty() ? 0 : tree.nodes.size(), threads, [&](std::size_t index) {
    if (tree.nodes[index].holds == Node::Holds::entries) {
      fit(tree.nodes[index], [&](std::uint32_t i) { return triangles.bounds_of(tree.entries[i]); });
    }
  });
  for (auto node = tree.nodes.rbegin(); node != tree.nodes.rend(); ++node) {
    if (!node->leaf()) {
      fit(*node, [&](std::uint32_t i) { return tree.nodes[i].bounds; });
    }
  }
}

}  // namespace

Tree tree_of(const Triangles& triangles, std::size_t threads) {
  assert(triangles.count > 0);
  const std::vector<Node> runs =
      each_made<Node>((triangles.count + kRunLength - 1) / kRunLength, threads, [&](std::size_t i) {
        return run_from(triangles, static_cast<std::uint32_t>(i * kRunLength));
      });
  Tree tree{with_room_for<Node>(2 * runs.size() + 3), {}};
  std::vector<Item> compact = with_room_for<Item>(runs.size());
  for (const Node& run : runs) {
    if (run.count > 0) {
      compact.push_back(item_of(run.bounds, run.first / kRunLength));
      continue;
    }
    for (std::uint32_t i = run.first; i < std::min(run.first + kRunLength, triangles.count); ++i) {
      tree.entries.push_back(i);
    }
  }
  const std::uint16_t branches = compact.empty() || tree.entries.empty() ? 1 : 2;
  tree.nodes.resize(1 + branches);
  tree.nodes[0] = {{}, 1, branches};
  // Building a branch may move the nodes, but the right side of an assignment comes first.
  if (!compact.empty()) {
    tree.nodes[1] = branch_of_runs(runs, compact, tree);
  }
  if (!tree.entries.empty()) {
    tree.nodes[branches] = branch_of_strays(triangles, threads, tree);
  }
  fit_boxes(triangles, threads, tree);
  return tree;
}

}  // namespace strew::surface
