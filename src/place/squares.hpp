// Cuts an area into world-aligned squares whose size suits a layer's density there.
#pragma once

#include <array>
#include <optional>

#include "place/layer_plan.hpp"

namespace strew {

struct Square {
  Box whole;              ///< Its side is a power of two, and its corner a multiple of that.
  Box box;                ///< The part that is wanted and has ground.
  double candidates = 0;  ///< In `box`, at most and on average.
};

/// The size at which a box's columns stay in a core's cache, and margins cost little.
inline constexpr double kCandidatesInASquare = 65536;

/// Walks a quadtree, so neighbours come close together, and passes over what must be empty.
/// Which squares there are does not depend on the area. The layer must outlive the walk.
class Squares {
 public:
  Squares(const LayerPlan& layer, const Box& area, double most_candidates = kCandidatesInASquare);

  std::optional<Square> next();

 private:
  static constexpr int kLargestBits = 28;

  const LayerPlan& layer_;
  Box area_;
  double most_candidates_;
  std::int64_t root_x_, root_z_;  // The next of the largest squares.
  std::array<Box, 3 * kLargestBits + 1> pending_;
  std::size_t pending_count_ = 0;
};

/// The candidates of `area` as if no rule took any, found in a few thousand steps at most.
double estimate_candidates(const LayerPlan& layer, const Box& area);

}  // namespace strew
