// Places a layer over an area on many threads, square by square, with progress and cancellation.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "place/placed.hpp"
#include "strew/scatter.hpp"

namespace strew {

/// The squares of a run: small enough to be quick, and large enough to cut no cluster short.
Squares squares_to_run(const LayerPlan& layer, const Box& area);

/// Keeps its threads' memory, and what they know of other layers, from one run to the next.
class LayerRunner {
 public:
  explicit LayerRunner(const Control& control);

  /// How many results can be waiting at once.
  [[nodiscard]] std::size_t slots() const;

  /// Progress starts again, and is complete after runs over this many candidates.
  void expect(double candidates);

  /// `digest` sees each placed square in `space.rows()`, on any thread, and keeps what it needs in
  /// the caller's slot. `deliver` is then called for that slot, one at a time in a fixed order.
  Tally run(const LayerPlan& layer, const Box& area, bool use_ceilings,
            const std::function<void(std::size_t slot, const Square&, Workspace& space)>& digest,
            const std::function<void(std::size_t slot)>& deliver);

  /// Throws if the caller's progress callback asks to stop.
  void report_progress(double share) const;

 private:
  const Control& control_;
  std::size_t threads_;
  PlacedCache cache_;
  std::vector<std::unique_ptr<Workspace>> spaces_;
  double expected_ = 0, done_ = 0;
};

/// Throws a usage error at `place` if the control does not allow so many instances.
void refuse_too_many(double instances, const Control& control, const std::string& place);

/// Throws a usage error if a box could not hold all the neighbours within the layer's reach.
void refuse_crowded_avoidance(const LayerPlan& layer);

/// The rule that took the most candidates, if any took one.
const Step* heaviest_rule(const LayerPlan& layer, const Tally& tally);

/// A clause on that rule, such as '"slope" took the most candidates (...)'; empty if none.
std::string heaviest_loss(const LayerPlan& layer, const Tally& tally);

}  // namespace strew
