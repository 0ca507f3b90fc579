// Static R-trees of rectangles on the map, packed bottom up from a list that runs along a
// space-filling curve (Kamel and Faloutsos, "On Packing R-trees", 1993).
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "math/box.hpp"
#include "math/vector.hpp"

namespace strew {

/// The place of (x, z) along the Z-order curve: their bits interleaved, x's lowest.
constexpr std::uint64_t morton_code(std::uint32_t x, std::uint32_t z) {
  const auto spread = [](std::uint64_t bits) {
    bits = (bits | bits << 16U) & 0x0000FFFF0000FFFFU;
    bits = (bits | bits << 8U) & 0x00FF00FF00FF00FFU;
    bits = (bits | bits << 4U) & 0x0F0F0F0F0F0F0F0FU;
    bits = (bits | bits << 2U) & 0x3333333333333333U;
    return (bits | bits << 1U) & 0x5555555555555555U;
  };
  return spread(x) | spread(z) << 1U;
}

/// `Rect` is Box, which is half-open, or Region, which here includes its edges.
template <class Rect>
class RTree {
 public:
  static constexpr std::size_t kFan = 8;

  RTree() = default;

  /// It keeps their order, and is quick where neighbours in the list are near on the map.
  explicit RTree(std::vector<Rect> rects) {
    levels_.push_back(std::move(rects));
    while (levels_.back().size() > 1) {
      std::vector<Rect> above;
      for (std::size_t i = 0; const Rect& rect : levels_.back()) {
        if (i++ % kFan == 0) {
          above.push_back(rect);
        }
        above.back() = hull(above.back(), rect);
      }
      levels_.push_back(std::move(above));
    }
  }

  /// Of all the rectangles, of which there is at least one.
  [[nodiscard]] const Rect& bounds() const { return levels_.back().front(); }

  /// Calls `visit(index)` for each rectangle that touches `area`, in order.
  template <class Visit>
  void for_each_touching(const Rect& area, const Visit& visit) const {
    walk(area, [&](std::size_t level, std::size_t index, const Rect& /*bounds*/) {
      if (level == 0) {
        visit(index);
      }
      return true;
    });
  }

  /// Calls `enter(level, index, bounds)` for nodes that touch `area`, from the root down. It says
  /// whether to go on to that node's children. Level 0 is the rectangles themselves.
  template <class Enter>
  void walk(const Rect& area, const Enter& enter) const {
    if (!levels_.empty()) {
      descend(levels_.size() - 1, 0, area, enter);
    }
  }

 private:
  static bool meet(const Box& a, const Box& b) { return overlap(a, b); }
  static bool meet(const Region& a, const Region& b) { return touch(a, b); }

  template <class Enter>
  void descend(std::size_t level, std::size_t first, const Rect& area, const Enter& enter) const {
    const std::vector<Rect>& nodes = levels_[level];
    for (std::size_t i = first; i < std::min(first + kFan, nodes.size()); ++i) {
      if (meet(nodes[i], area) && enter(level, i, nodes[i]) && level > 0) {
        descend(level - 1, i * kFan, area, enter);
      }
    }
  }

  std::vector<std::vector<Rect>> levels_;  // The root last.
};

using RegionTree = RTree<Region>;

/// The plainest summary of some items.
struct ItemCount {
  std::size_t count = 0;
  void add(const ItemCount& other) { count += other.count; }
};

/// Items in an RTree whose nodes keep a Summary of what is under them, so that summing over a box
/// costs only its outline.
template <class Item, class Summary = ItemCount>
class BoxTree {
 public:
  struct Node {
    Box bounds;
    Summary summary;
  };
  struct Entry : Node {
    Item item;
  };

  BoxTree() = default;

  explicit BoxTree(std::vector<Entry> entries) : summaries_(1) {
    std::vector<Box> boxes;
    entries_.reserve(entries.size());
    for (const auto& [code, index] : along_curve(entries)) {
      boxes.push_back(entries[index].bounds);
      summaries_[0].push_back(entries[index].summary);
      entries_.push_back(std::move(entries[index]));
    }
    tree_ = RTree<Box>(std::move(boxes));
    while (summaries_.back().size() > 1) {
      constexpr std::size_t kFan = RTree<Box>::kFan;
      std::vector<Summary> above((summaries_.back().size() + kFan - 1) / kFan);
      for (std::size_t i = 0; const Summary& summary : summaries_.back()) {
        above[i++ / kFan].add(summary);
      }
      summaries_.push_back(std::move(above));
    }
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// Calls `visit(item)` for each whose bounds overlap the box, in no meaningful order.
  template <class Visit>
  void for_each(const Box& box, const Visit& visit) const {
    tree_.for_each_touching(box, [&](std::size_t index) { visit(entries_[index].item); });
  }

  /// Adds the items inside the box, and those across its edge for which `touches(item)` holds.
  template <class Touches>
  void sum(const Box& box, Summary& total, const Touches& touches) const {
    tree_.walk(box, [&](std::size_t level, std::size_t index, const Box& bounds) {
      const bool inside = bounds.cut_to(box) == bounds;
      if (inside || (level == 0 && touches(entries_[index].item))) {
        total.add(summaries_[level][index]);
      }
      return !inside;
    });
  }

  /// Holds the parts of the items that are in the box.
  [[nodiscard]] Box hull_in(const Box& box) const {
    Box all;
    tree_.walk(box, [&](std::size_t level, std::size_t /*index*/, const Box& bounds) {
      const bool whole = level == 0 || bounds.cut_to(box) == bounds;
      all = whole ? hull(all, bounds.cut_to(box)) : all;
      return !whole;
    });
    return all;
  }

 private:
  static std::vector<std::pair<std::uint64_t, std::size_t>> along_curve(
      const std::vector<Entry>& entries) {
    Box all;
    for (const Entry& entry : entries) {
      all = hull(all, entry.bounds);
    }
    const auto side = static_cast<std::uint64_t>(std::max(all.x1 - all.x0, all.z1 - all.z0));
    const int shift = std::max(64 - std::countl_zero(side) - 16, 0);
    std::vector<std::pair<std::uint64_t, std::size_t>> order;
    order.reserve(entries.size());
    for (const Entry& entry : entries) {
      const Box& box = entry.bounds;
      const auto x = static_cast<std::uint32_t>(((box.x0 + box.x1) / 2 - all.x0) >> shift);
      const auto z = static_cast<std::uint32_t>(((box.z0 + box.z1) / 2 - all.z0) >> shift);
      order.emplace_back(morton_code(x, z), order.size());
    }
    std::sort(order.begin(), order.end());
    return order;
  }

  std::vector<Entry> entries_;
  RTree<Box> tree_;
  std::vector<std::vector<Summary>> summaries_;  // As the tree's levels.
};

}  // namespace strew
