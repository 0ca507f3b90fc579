// A grown forest, which its layers share. It is grown a square at a time, as they ask for it.
#pragma once

#include <functional>
#include <memory>

#include "grow/forest.hpp"
#include "place/place.hpp"

namespace strew::grow {

/// Threads share one. What it has cached never affects a result.
class Stand {
 public:
  explicit Stand(Forest forest);

  [[nodiscard]] const Forest& forest() const { return *forest_; }

  /// All that its trees depend on, and from how far.
  [[nodiscard]] StepInputs inputs() const;

  /// Any two come in the same order, whatever the area. The rows of `space` are left alone.
  void for_each_tree(const Box& area, Workspace& space,
                     const std::function<void(const Tree&)>& visit) const;

  /// At a position in world units, before any edit.
  [[nodiscard]] Shade shade_at(std::int64_t x, std::int64_t z, Workspace& space) const;

 private:
  std::shared_ptr<const Forest> forest_;
  std::shared_ptr<const LayerPlan> trees_;  // A layer of every species, which no recipe names.
  std::int64_t side_;                       // Of its squares, in units.
  // Its own, so that what one run or one edit has grown serves the next.
  mutable PlacedCache cache_;
};

}  // namespace strew::grow
