#include "edit/plan_edits.hpp"

#include <algorithm>
#include <utility>

#include "edit/coverage.hpp"
#include "edit/held_steps.hpp"
#include "edit/index.hpp"

namespace strew {

EditPlanner::EditPlanner(const LayerDraft& draft, bool active)
    : draft_(draft),
      active_(active),
      edits_(active ? edits_of(draft.scene, draft.index) : std::make_shared<const LayerEdits>()) {}

void EditPlanner::widen_footprints() const {
  LayerPlan& plan = draft_.plan;
  double drawn = 0;
  double edited = 0;
  for (std::size_t i = 0; i < plan.assets.size(); ++i) {
    const PoseStyle& style = plan.styles[i];
    const std::size_t became = edits_->assets.empty() ? i : edits_->assets[i].value_or(i);
    drawn = std::max(drawn, style.largest_footprint());
    edited = std::max(edited,
                      std::max(style.footprint, plan.styles[became].footprint) *
                          std::max({style.scale_x.max, style.scale_z.max, edits_->largest_scale}));
  }
  // Whatever else enlarges instances enlarges these too.
  if (edited > drawn) {
    plan.largest_footprint = edited * (drawn > 0 ? plan.largest_footprint / drawn : 1);
  }
  plan.largest_footprint = std::max(plan.largest_footprint, edits_->held->largest_footprint);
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
    } else if (gap != avoided.end() && !edits_of(draft_.scene, i)->held->zones.empty()) {
      neighbours.push_back({edits_of(draft_.scene, i), gap->second});
    }
  }
  SharedStep held = make_held_step(edits_);
  if (held && plan.density == 0) {
    plan.density = 0x1p-60F;  // Keys are ranks over the density.
    draft_.add(make_no_density_rule(layer.count ? "count" : "density"));
  }
  draft_.add(make_lock_rule(edits_));
  draft_.add(make_room_rule(plan, edits_, room, std::move(neighbours)));
  draft_.add(std::move(held));
}

}  // namespace strew
