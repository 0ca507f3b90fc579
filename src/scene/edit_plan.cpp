// Where a layer's edits join its plan.

#include <algorithm>
#include <cmath>
#include <utility>

#include "edit/layer_edits.hpp"
#include "math/vector.hpp"
#include "place/place.hpp"
#include "recipe/layer_keys.hpp"
#include "scene/edit_index.hpp"
#include "scene/planner.hpp"

namespace strew {

namespace {

SharedLayerEdits edits_in_force(const LayerDraft& draft) {
  return draft.planner.with_edits(draft.index) ? edits_of(draft.planner.scene(), draft.index)
                                               : std::make_shared<const LayerEdits>();
}

// So that the plan's largest footprint holds those that edits make.
void widen_footprints(LayerPlan& plan, const SharedLayerEdits& edits) {
  struct {
    double footprint = 0, crown = 0;
  } drawn, edited;
  for (std::size_t i = 0; i < plan.assets.size(); ++i) {
    const PoseStyle& style = plan.styles[i];
    const double own_scale = std::max(style.scale_x.max, style.scale_z.max);
    drawn.footprint = std::max(drawn.footprint, style.largest_footprint());
    drawn.crown = std::max(drawn.crown, plan.assets[i].crown * own_scale);
    const auto allow = [&](std::size_t asset, double scale) {
      edited.footprint = std::max(edited.footprint, plan.styles[asset].footprint * scale);
      edited.crown = std::max(edited.crown, plan.assets[asset].crown * scale);
    };
    const double scale = std::max(own_scale, edits->largest_scale);
    allow(i, scale);
    allow(edits->assets.empty() ? i : edits->assets[i].value_or(i), scale);
    if (i < edits->pinned->largest_scales.size()) {
      allow(i, edits->pinned->largest_scales[i] / plan.largest_size);
    }
  }
  // Fields bound a layer's crowns by how far its footprints have grown, so the two grow together.
  const double growth = edited.crown > drawn.crown ? edited.crown / drawn.crown : 1;
  plan.largest_footprint =
      std::max({plan.largest_footprint * growth, edited.footprint * plan.largest_size,
                edits->pinned->largest_footprint});
  plan.largest_size *= growth;
}

// An edit takes its candidate out where that stood. This takes those that have moved on since, with
// their row or their group, so that none comes back or stands twice. Null if none has.
SharedStep make_travelled_rule(const LayerPlan& plan, const PinnedInstances& pinned) {
  if (!plan.source->traits().ids_travel) {
    return nullptr;
  }
  PlacedCache cache;
  Workspace space(cache);
  std::vector<std::uint64_t> ids;
  const auto look_for = [&](std::uint64_t id, const MapPoint& at) {
    Work work = space.work(plan, box_at(at));
    plan.source->generate(work, static_cast<float>(plan.source->full_density()));
    for (std::size_t row = 0; row < work.rows.count(); ++row) {
      if (work.rows.id(row) == id) {
        return;
      }
    }
    ids.push_back(id);
  };
  for (const auto& taken : pinned.taken.entries()) {
    look_for(taken.item.id, *taken.item.from);
  }
  for (const auto& entry : pinned.instances.entries()) {
    const InstanceRecord& record = *entry.item.record;
    if (record.name.fingerprint == plan.fingerprint && kind_of(record.name.id) != IdKind::by_hand) {
      look_for(record.name.id, record.name.from.value_or(record.at));
    }
  }
  if (ids.empty()) {
    return nullptr;
  }
  std::ranges::sort(ids);
  return make_step({.stage = Stage::pinned,
                    .kind = Kind::make_room,
                    .name = "hand edits",
                    .reason = "it was edited or locked where it stood before",
                    .inputs = {.digests = ids}},
                   [ids](Work& work) {
                     for (std::size_t row = 0; row < work.rows.count(); ++row) {
                       if (std::ranges::binary_search(ids, work.rows.id(row))) {
                         work.rows.factor[row] = 0;
                       }
                     }
                   });
}

double largest_offset(const Layer& layer) {
  Range all = layer.style.y_offset.value_or(Range{});
  for (const Asset& asset : layer.assets) {
    all = hull(all, asset.style.y_offset.value_or(all));
  }
  return std::max(-all.min, all.max);
}

// Another layer's plan may wait on this one's, so its assets are planned apart.
std::vector<double> crown_radii(const CompiledScene& scene, std::size_t layer) {
  LayerPlan plan;
  plan_assets(scene, layer, plan);
  std::vector<double> radii(plan.assets.size());
  std::transform(plan.assets.begin(), plan.assets.end(), radii.begin(),
                 [](const AssetPlan& asset) { return asset.crown; });
  return radii;
}

}  // namespace

double usual_distance(const Layer& layer, const LayerPlan& plan) {
  const Arrangement& arrangement = layer.arrangement;
  const double density = std::min<double>(plan.density, plan.source->full_density());
  const double distance =
      arrangement.along ? arrangement.along->interval
      : arrangement.around
          ? (arrangement.around->distance.max - arrangement.around->distance.min) / 2
      : density > 1e-9 ? 1 / std::sqrt(density)
                       : 0;
  // Half of the widest, since a recorded clearing may be twice this.
  return std::min(std::max({distance, layer.spacing.value_or(0), kPositionStep}),
                  kWidestClearing / 2);
}

void plan_strokes(LayerDraft& draft) {
  const SharedLayerEdits edits = edits_in_force(draft);
  widen_footprints(draft.plan, edits);
  // A grid's cells keep apart only the footprints that the layer itself gives.
  draft.spaced_by_source = draft.spaced_by_source && edits->largest_scale == 0;
  const double base = draft.planner.with_edits(draft.index) ? draft.layer.coverage.value_or(1) : 1;
  if (base != 1 || !edits->thinning.empty()) {
    draft.add(make_coverage_rule(base, edits, draft.plan.steps_in({Stage::asset})));
  }
  if (!edits->posing.empty()) {
    for (const Stage stage : {Stage::scale, Stage::rotation, Stage::offset}) {
      draft.add(make_restyled_step(stage, draft.take(stage), edits));
    }
  }
}

void plan_hand_edits(LayerDraft& draft) {
  const CompiledScene& scene = draft.planner.scene();
  const bool active = draft.planner.with_edits(draft.index);
  const SharedLayerEdits edits = edits_in_force(draft);
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  draft.add(make_asset_change_rule(draft.scene, plan, edits));
  Room room{.spacing = layer.spacing.value_or(0),
            .off_footprints = !draft.given,
            .drift = 1.5 * layer.grid_size.value_or(0),
            .clearing = usual_distance(layer, plan)};
  std::vector<LockedNeighbour> neighbours;
  Steps crown_rules;
  for (std::size_t i = 0; active && i < scene.recipe.layers.size(); ++i) {
    const Layer& other = scene.recipe.layers[i];
    const auto avoidance = other.avoid.find(layer.name);
    if (avoidance == other.avoid.end()) {
      continue;
    }
    const double gap = avoidance->second.gap;
    const SharedLayerEdits theirs = edits_of(scene, i);
    const bool in_space = plan.covers_whole || other.surfaces.cover == Cover::whole;
    const auto slack = in_space ? std::optional(largest_offset(other)) : std::nullopt;
    const bool counts = i == draft.index || !theirs->pinned->zones.empty();
    if (avoids_crowns(other, layer)) {
      if (counts && !theirs->pinned->instances.entries().empty()) {
        crown_rules.push_back(
            make_crown_room_rule(plan, {other.name, theirs, crown_radii(scene, i), gap, slack}));
      }
    } else if (i == draft.index) {
      room.gap = gap;
    } else if (counts) {
      neighbours.push_back({theirs, gap, slack});
    }
  }
  for (const std::size_t rival : rivals_of(scene.recipe.layers, draft.index)) {
    SharedLayerEdits theirs = edits_of(scene, rival);
    if (active && !theirs->pinned->instances.entries().empty()) {
      room.rivals.push_back(std::move(theirs));
    }
  }
  SharedStep pinned = make_pinned_step(draft.scene, plan, edits);
  if (pinned && plan.density == 0) {
    plan.density = 0x1p-60F;  // Keys are ranks over the density.
    draft.add(make_no_density_rule(layer.count ? "count" : "density"));
  }
  draft.add(make_lock_rule(edits));
  draft.add(make_travelled_rule(plan, *edits->pinned));
  draft.add(make_room_rule(plan, edits, room, std::move(neighbours)));
  for (SharedStep& rule : crown_rules) {
    draft.add(std::move(rule));
  }
  draft.add(std::move(pinned));
}

}  // namespace strew
