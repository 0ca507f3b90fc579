#include "scene/edit_plan.hpp"

#include <algorithm>
#include <utility>

#include "edit/layer_edits.hpp"
#include "scene/arrangement_plan.hpp"
#include "scene/edit_index.hpp"

namespace strew {

EditPlanner::EditPlanner(const LayerDraft& draft, bool active)
    : draft_(draft),
      active_(active),
      edits_(active ? edits_of(draft.scene, draft.index) : std::make_shared<const LayerEdits>()) {}

void EditPlanner::widen_footprints() const {
  LayerPlan& plan = draft_.plan;
  struct {
    double footprint = 0, crown = 0;
  } drawn, edited;
  for (std::size_t i = 0; i < plan.assets.size(); ++i) {
    const PoseStyle& style = plan.styles[i];
    const double own_scale = std::max(style.scale_x.max, style.scale_z.max);
    drawn.footprint = std::max(drawn.footprint, style.largest_footprint());
    drawn.crown = std::max(drawn.crown, plan.assets[i].radius * own_scale);
    const auto allow = [&](std::size_t asset, double scale) {
      edited.footprint = std::max(edited.footprint, plan.styles[asset].footprint * scale);
      edited.crown = std::max(edited.crown, plan.assets[asset].radius * scale);
    };
    const double scale = std::max(own_scale, edits_->largest_scale);
    allow(i, scale);
    allow(edits_->assets.empty() ? i : edits_->assets[i].value_or(i), scale);
    if (i < edits_->pinned->largest_scales.size()) {
      allow(i, edits_->pinned->largest_scales[i] / plan.largest_size);
    }
  }
  // Fields bound a layer's crowns by how far its footprints have grown, so the two grow together.
  const double growth = edited.crown > drawn.crown ? edited.crown / drawn.crown : 1;
  plan.largest_footprint =
      std::max({plan.largest_footprint * growth, edited.footprint * plan.largest_size,
                edits_->pinned->largest_footprint});
  plan.largest_size *= growth;
}

SharedStep EditPlanner::restyled(PosePart part, SharedStep plain) const {
  return edits_->posing.empty() ? plain : make_restyled_step(part, std::move(plain), edits_);
}

void EditPlanner::add_coverage(const std::vector<SharedStep>& sizing) const {
  const double base = active_ ? draft_.layer.coverage.value_or(1) : 1;
  if (base != 1 || !edits_->thinning.empty()) {
    draft_.add(make_coverage_rule(base, edits_, sizing));
  }
}

void EditPlanner::add_asset_changes() const { draft_.add(make_asset_change_rule(edits_)); }

void EditPlanner::add_hand_edits() const {
  const Layer& layer = draft_.layer;
  LayerPlan& plan = draft_.plan;
  Room room{.spacing = layer.spacing.value_or(0), .drift = 1.5 * layer.grid_size.value_or(0)};
  std::vector<LockedNeighbour> neighbours;
  for (std::size_t i = 0; active_ && i < draft_.scene.recipe.layers.size(); ++i) {
    const std::map<std::string, double>& avoided = draft_.scene.recipe.layers[i].avoid;
    const auto gap = avoided.find(layer.name);
    if (gap != avoided.end() && i == draft_.index) {
      room.gap = gap->second;
    } else if (gap != avoided.end() && !edits_of(draft_.scene, i)->pinned->zones.empty()) {
      neighbours.push_back({edits_of(draft_.scene, i), gap->second});
    }
  }
  for (const std::size_t rival : rivals_of(draft_.scene.recipe, draft_.index)) {
    SharedLayerEdits theirs = edits_of(draft_.scene, rival);
    if (active_ && !theirs->pinned->instances.entries().empty()) {
      room.rivals.push_back(std::move(theirs));
    }
  }
  SharedStep pinned = make_pinned_step(edits_);
  if (pinned && plan.density == 0) {
    plan.density = 0x1p-60F;  // Keys are ranks over the density.
    draft_.add(make_no_density_rule(layer.count ? "count" : "density"));
  }
  draft_.add(make_lock_rule(edits_));
  draft_.add(make_room_rule(plan, edits_, room, std::move(neighbours)));
  draft_.add(std::move(pinned));
}

}  // namespace strew
