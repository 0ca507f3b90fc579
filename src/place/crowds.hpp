// Where a reach holds thousands of instances, the first few settle most rows by rejecting them.
// So the near ones go first, and a settled row meets no more of them.
#pragma once

#include <algorithm>
#include <cmath>

#include "place/place.hpp"
#include "place/row_index.hpp"

namespace strew {

/// Whether a point has so many of the layer's candidates within `reach` metres.
inline bool is_crowded(const LayerPlan& layer, double reach) {
  constexpr double kCrowd = 1024;
  return 4 * reach * reach * peak_density(layer, {}) > kCrowd;
}

/// The first of a series of widening reaches, in metres: it holds a few dozen candidates.
inline double nearby_reach(const LayerPlan& layer) {
  return 4 / std::sqrt(peak_density(layer, {}));
}

/// Drops settled rows from an index, as often as the searches in it pay for that.
template <class IsOpen>
class OpenRows {
 public:
  /// Once `is_open(row)` is false, it stays so.
  OpenRows(RowIndex& index, IsOpen is_open) : index_(index), is_open_(std::move(is_open)) {}

  /// Call it before each search. False promises that there is no open row to find.
  bool any_near(std::int64_t x, std::int64_t z, double radius) {
    if (visits_ > 4 * index_.size() + 1024) {
      drop_settled();
    }
    const std::size_t near = index_.size() == 0 ? 0 : index_.count_near(x, z, radius);
    visits_ += near + 1;
    return near > 0;
  }

  /// Returns whether any is left.
  bool drop_settled() {
    check_cancelled();
    index_.keep_if(is_open_);
    visits_ = 0;
    return index_.size() > 0;
  }

 private:
  RowIndex& index_;
  IsOpen is_open_;
  std::size_t visits_ = 0;
};

/// As for_each_outline over `box` and `reach` metres around it, for the rows in `index`. In a crowd
/// it leaves out instances that have no open row within `radius_of(placed)`.
template <class IsOpen, class RadiusOf, class Visit>
void for_each_unsettling(const std::shared_ptr<const LayerPlan>& layer, const Box& box,
                         double reach, Workspace& space, RowIndex& index, const IsOpen& is_open,
                         const RadiusOf& radius_of, const Visit& visit) {
  if (!is_crowded(*layer, reach)) {
    for_each_outline(layer, box.grown(units_up(reach) + 1), space, visit);
    return;
  }
  OpenRows open(index, is_open);
  Box done;
  for (double margin = nearby_reach(*layer); open.drop_settled(); margin *= 4) {
    const Box area = box.grown(units_up(std::min(margin, reach)) + 1);
    for_each_outline(
        layer, area, space,
        [&](std::int64_t x, std::int64_t z, const Placed& placed, const Outline& outline) {
          if (!done.contains(x, z) && open.any_near(x, z, radius_of(placed))) {
            visit(x, z, placed, outline);
          }
        });
    if (margin >= reach) {
      return;
    }
    done = area;
  }
}

}  // namespace strew
