// Where a layer's edits join its plan. The planner calls these in the order of their declaration.
#pragma once

#include "edit/layer_edits.hpp"
#include "scene/planner.hpp"

namespace strew {

class EditPlanner {
 public:
  /// Unless `active`, it leaves the layer as if it had no edits and a coverage of 1.
  EditPlanner(const LayerDraft& draft, bool active);

  /// Widens the plan's largest footprint to hold those that edits make.
  void widen_footprints() const;
  /// Whether strokes change footprints, which a grid's cells then no longer keep apart.
  [[nodiscard]] bool rescales() const { return edits_->largest_scale > 0; }

  /// The step to use in the place of `plain`. Either may be null.
  [[nodiscard]] SharedStep restyled(PosePart part, SharedStep plain) const;

  void add_coverage(const std::vector<SharedStep>& sizing) const;
  void add_asset_changes() const;
  /// After every other step, and once the density is known.
  void add_hand_edits() const;

 private:
  const LayerDraft& draft_;
  bool active_;
  SharedLayerEdits edits_;
};

}  // namespace strew
