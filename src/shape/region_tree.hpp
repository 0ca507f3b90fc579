// A packed tree of rectangles, for finding those that touch another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "math/bounds.hpp"

namespace strew {

class RegionTree {
 public:
  RegionTree() = default;

  /// It is quick where neighbours in the list are near each other on the map.
  explicit RegionTree(std::vector<Region> boxes) {
    if (!boxes.empty()) {
      levels_.push_back(std::move(boxes));
    }
    while (!levels_.empty() && levels_.back().size() > 1) {
      std::vector<Region> above;
      for (std::size_t i = 0; i < levels_.back().size(); ++i) {
        const Region& box = levels_.back()[i];
        if (i % kFan == 0) {
          above.push_back(box);
        }
        above.back() = hull(above.back(), box);
      }
      levels_.push_back(std::move(above));
    }
  }

  /// Of all the boxes, of which there is at least one.
  [[nodiscard]] const Region& bounds() const { return levels_.back().front(); }

  /// Calls `visit(index)` for each box that touches `area`, in order.
  template <class Visit>
  void for_each_touching(const Region& area, const Visit& visit) const {
    if (!levels_.empty()) {
      descend(levels_.size() - 1, 0, area, visit);
    }
  }

 private:
  static constexpr std::size_t kFan = 8;

  template <class Visit>
  void descend(std::size_t level, std::size_t first, const Region& area, const Visit& visit) const {
    const std::vector<Region>& boxes = levels_[level];
    for (std::size_t i = first; i < std::min(first + kFan, boxes.size()); ++i) {
      if (!touch(boxes[i], area)) {
        continue;
      }
      level == 0 ? visit(i) : descend(level - 1, i * kFan, area, visit);
    }
  }

  std::vector<std::vector<Region>> levels_;  // The boxes first, the root last.
};

}  // namespace strew
