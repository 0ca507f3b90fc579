// The unit of work: one layer in one box.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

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
  /// Another, for placing a second box while this one is in use.
  Workspace& deeper();

 private:
  Candidates rows_;
  Scratch scratch_;
  PlacedCache& cache_;
  std::unique_ptr<Workspace> deeper_;
};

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

/// The steps' outlooks together.
Outlook outlook_of(const LayerPlan& layer, const Box& box);

/// The most candidates that a square metre of `box` can have.
double peak_density(const LayerPlan& layer, const Outlook& outlook);

}  // namespace strew
