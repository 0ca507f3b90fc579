// The unit of work, which is one layer in one box, and how an area is cut into such boxes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "place/layer_plan.hpp"

namespace strew {

class PlacedCache;

/// One thread's memory for placing. Once it is warm, placing allocates nothing.
class Workspace {
 public:
  explicit Workspace(PlacedCache& cache) : cache_(cache) {}

  Candidates& rows() { return rows_; }
  Scratch& scratch() { return scratch_; }
  PlacedCache& cache() { return cache_; }
  /// Work on this one's rows.
  Work work(const LayerPlan& layer, const Box& box) { return {layer, box, rows_, *this, scratch_}; }
  /// Another, for placing a second box while this one is in use.
  Workspace& deeper();

 private:
  Candidates rows_;
  Scratch scratch_;
  PlacedCache& cache_;
  std::unique_ptr<Workspace> deeper_;
};

/// Runs the steps in order, and drops no row. After each it calls `after(index)`, and stops if that
/// returns false.
template <class After>
void run_steps(Work& work, const Steps& steps, const After& after) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    check_cancelled();
    steps[i]->apply(work);
    if (!after(i)) {
      return;
    }
  }
}

inline void run_steps(Work& work, const Steps& steps) {
  run_steps(work, steps, [](std::size_t /*index*/) { return true; });
}

/// Gives the rows their height and gradient, and a factor of 0 where there is no ground.
inline void stand_rows(const Ground& ground, const Box& box, Candidates& rows, Scratch& scratch) {
  ground.sample(rows.points(box),
                {rows.write(rows.y), rows.write(rows.gradient_x), rows.write(rows.gradient_z),
                 rows.factor.data()},
                scratch);
}

/// Gives every row a factor of 1.
inline void reset_factors(Candidates& rows) {
  std::fill_n(rows.write(rows.factor), rows.count(), 1.0F);
}

/// What became of a layer's candidates, with an entry for each step.
struct Tally {
  std::uint64_t candidates = 0;
  std::vector<std::uint64_t> taken;
  /// Roughly how many were never made, because the step's ceiling ruled them out.
  std::vector<double> spared;

  void reset(const LayerPlan& layer);
  void add(const Tally& other);
};

struct PlaceOptions {
  Tally* tally = nullptr;  ///< Added to; it must have been reset for this layer.
  bool use_ceilings = true;
  /// Sees the rows after each step, before those that it rejects are dropped.
  std::function<void(std::size_t step, const Work& work)> observe;
};

/// Leaves in `space.rows()` exactly the instances that the whole layer has in `box`. Time and
/// memory follow the candidates in the box: Squares cuts an area into boxes of a good size.
void place_box(const LayerPlan& layer, const Box& box, Workspace& space,
               const PlaceOptions& options = {});

/// Of all the layer's steps together.
DensityBound density_bound_of(const LayerPlan& layer, const Box& box);

/// The most candidates that a square metre of `box` can have.
double peak_density(const LayerPlan& layer, const DensityBound& bound);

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
