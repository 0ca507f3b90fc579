// An immutable index of rectangles, packed along a Z-order curve.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "math/box.hpp"

namespace strew {

/// The plainest summary of some items.
struct ItemCount {
  std::size_t count = 0;
  void add(const ItemCount& other) { count += other.count; }
};

/// Each node keeps a Summary of what is under it, so summing over a box costs only its outline.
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

  explicit BoxTree(std::vector<Entry> entries) {
    entries_.reserve(entries.size());
    for (const auto& [code, index] : along_curve(entries)) {
      entries_.push_back(std::move(entries[index]));
    }
    for (std::size_t below = entries_.size(); below > 1; below = levels_.back().size()) {
      std::vector<Node> level((below + kFan - 1) / kFan);
      for (std::size_t i = 0; i < below; ++i) {
        const Node& child = node(levels_.size(), i);
        level[i / kFan].bounds = hull(level[i / kFan].bounds, child.bounds);
        level[i / kFan].summary.add(child.summary);
      }
      levels_.push_back(std::move(level));
    }
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// Calls `visit(item)` for each whose bounds overlap the box, in no meaningful order.
  template <class Visit>
  void for_each(const Box& box, const Visit& visit) const {
    walk(box, levels_.size(), 0, [&](std::size_t level, std::size_t index) {
      if (level == 0) {
        visit(entries_[index].item);
      }
      return true;
    });
  }

  /// Adds the items inside the box, and those across its edge for which `touches(item)` holds.
  template <class Touches>
  void sum(const Box& box, Summary& total, const Touches& touches) const {
    walk(box, levels_.size(), 0, [&](std::size_t level, std::size_t index) {
      const Node& found = node(level, index);
      const bool inside = found.bounds.cut_to(box) == found.bounds;
      if (inside || (level == 0 && touches(entries_[index].item))) {
        total.add(found.summary);
      }
      return !inside;
    });
  }

  /// Holds the parts of the items that are in the box.
  [[nodiscard]] Box hull_in(const Box& box) const {
    Box all;
    walk(box, levels_.size(), 0, [&](std::size_t level, std::size_t index) {
      const Box& bounds = node(level, index).bounds;
      const bool whole = level == 0 || bounds.cut_to(box) == bounds;
      all = whole ? hull(all, bounds.cut_to(box)) : all;
      return !whole;
    });
    return all;
  }

 private:
  static constexpr std::size_t kFan = 8;

  static std::vector<std::pair<std::uint32_t, std::uint32_t>> along_curve(
      const std::vector<Entry>& entries) {
    Box all;
    for (const Entry& entry : entries) {
      all = hull(all, entry.bounds);
    }
    const auto side = static_cast<std::uint64_t>(std::max(all.x1 - all.x0, all.z1 - all.z0));
    const int shift = std::max(64 - std::countl_zero(side) - 16, 0);
    const auto spread = [shift](std::int64_t offset) {
      auto bits = static_cast<std::uint32_t>(offset >> shift);
      bits = (bits | bits << 8U) & 0x00FF00FFU;
      bits = (bits | bits << 4U) & 0x0F0F0F0FU;
      bits = (bits | bits << 2U) & 0x33333333U;
      return (bits | bits << 1U) & 0x55555555U;
    };
    std::vector<std::pair<std::uint32_t, std::uint32_t>> order(entries.size());
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
      const Box& box = entries[i].bounds;
      order[i] = {
          spread((box.x0 + box.x1) / 2 - all.x0) | spread((box.z0 + box.z1) / 2 - all.z0) << 1U, i};
    }
    std::sort(order.begin(), order.end());
    return order;
  }

  // Level 0 is the entries.
  [[nodiscard]] std::size_t size_of(std::size_t level) const {
    return level == 0 ? entries_.size() : levels_[level - 1].size();
  }
  [[nodiscard]] const Node& node(std::size_t level, std::size_t index) const {
    return level == 0 ? static_cast<const Node&>(entries_[index]) : levels_[level - 1][index];
  }

  // `enter(level, index)` says whether to go on to that node's children.
  template <class Enter>
  void walk(const Box& box, std::size_t level, std::size_t first, const Enter& enter) const {
    for (std::size_t i = first, end = std::min(first + kFan, size_of(level)); i < end; ++i) {
      if (overlap(node(level, i).bounds, box) && enter(level, i) && level > 0) {
        walk(box, level - 1, i * kFan, enter);
      }
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::vector<Node>> levels_;
};

}  // namespace strew
