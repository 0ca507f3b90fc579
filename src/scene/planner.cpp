#include "scene/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/hash.hpp"
#include "place/assets.hpp"
#include "place/avoid.hpp"
#include "place/filters.hpp"
#include "place/motion.hpp"
#include "place/pose.hpp"
#include "place/shape_rules.hpp"
#include "place/sources.hpp"
#include "place/standing.hpp"
#include "scene/arrangement_plan.hpp"
#include "scene/assets.hpp"
#include "scene/density.hpp"
#include "scene/drawing.hpp"
#include "scene/edit_plan.hpp"
#include "scene/field_plan.hpp"
#include "scene/surface_plan.hpp"

namespace strew {
namespace {

std::optional<double> own_gap(const Layer& layer) {
  const auto found = layer.avoid.find(layer.name);
  return found == layer.avoid.end() ? std::nullopt : std::optional(found->second);
}

void plan_identity(const LayerDraft& draft) {
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  plan.name = layer.name;
  plan.seed = seed_of(draft.scene.recipe, layer);
  plan.fingerprint = fingerprint_of(draft.scene.recipe, layer);
}

void plan_source(const LayerDraft& draft, const std::vector<SharedStep>& sizing) {
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  const GridSettings grid{layer.grid_size.value_or(0), layer.spacing.value_or(0),
                          layer.jitter.value_or(1)};
  const std::optional<double> gap = own_gap(layer);
  const std::uint64_t seed = pattern_seed_of(draft.scene.recipe, layer);
  if (layer.arrangement.along || layer.arrangement.around) {
    plan.source = arranged_source(draft);
  } else if (plan.covers_whole) {
    plan.source = plan_cover_source(draft);
  } else if (!layer.grid_size) {
    plan.source = make_pattern_source(make_poisson_pattern(seed, grid.spacing));
  } else if (!gap) {
    plan.source =
        make_pattern_source(make_grid_pattern(seed, grid.size, grid.spacing, grid.jitter));
  } else if (const double needed = 2 * plan.largest_footprint + *gap; needed > grid.size) {
    throw Error(
        ErrorKind::usage, draft.place("grid_size"),
        fmt::format("footprints up to {:.3g} m wide and a gap of {:g} m do not fit in cells "
                    "of {:g} m",
                    2 * plan.largest_footprint, *gap, grid.size),
        fmt::format("raise it to {:g}, or lower the \"scale\" or the \"footprint\"",
                    std::ceil(needed * 100) / 100));
  } else {
    plan.source = make_fitted_grid_source(plan.seed, grid, sizing, *gap);
  }
}

void plan_filters(const LayerDraft& draft) {
  const Layer& layer = draft.layer;
  draft.add(layer.slope ? make_slope_rule(*layer.slope) : nullptr);
  const Terrain& terrain = draft.scene.recipe.terrain;
  const bool on_terrain_alone = terrain.heights && draft.plan.ground == draft.scene.ground;
  draft.add(layer.height ? make_height_rule(*layer.height, on_terrain_alone ? &terrain : nullptr)
                         : nullptr);
  if (!layer.mask.empty()) {
    draft.add(
        make_mask_rule(layer.mask, draft.scene.recipe.masks.at(layer.mask), draft.scene.extent));
  }
  plan_field_rules(draft);
  plan_clump_rule(draft);
}

void plan_avoidance(const LayerDraft& draft, const std::vector<SharedStep>& sizing,
                    const EditPlanner& edits) {
  for (const auto& [name, gap] : draft.layer.avoid) {
    if (name != draft.layer.name) {
      draft.add(avoid_rule_for(draft, name, gap));
    } else if (!draft.layer.grid_size || edits.rescales()) {
      draft.add(make_self_avoid_rule(draft.plan, sizing, gap));
    }
  }
}

void plan_pose(const LayerDraft& draft, const std::vector<SharedStep>& sizing,
               const EditPlanner& edits) {
  const Layer& layer = draft.layer;
  std::vector<SharedStep> turning{plan_landing(draft)};
  turning.insert(turning.end(), sizing.begin(), sizing.end());
  if (layer.direction) {
    draft.add(make_direction_step(*layer.direction, draft.scene.extent));
    turning.push_back(draft.plan.steps.back());
  }
  plan_field_looks(draft);
  draft.add(edits.restyled(PosePart::rotation, make_rotation_step(draft.plan)));
  if (layer.arrangement.rest) {
    turning.push_back(draft.plan.steps.back());
    plan_resting(draft, turning);
  } else {
    draft.add(plan_sinking(draft));
  }
  draft.add(edits.restyled(PosePart::offset, make_offset_step(draft.plan)));
  if (std::any_of(layer.assets.begin(), layer.assets.end(),
                  [](auto& one) { return one.wind.enabled; })) {
    draft.add(make_phase_step(draft.add_attribute({.name = "phase"})));
  }
}

double reach_of(const StepInputs& inputs, const Region& extent) {
  double beyond = inputs.whole_terrain ? extent.x1 - extent.x0 + extent.z1 - extent.z0 : 0;
  for (const auto& other : inputs.layers) {
    beyond = std::max(beyond, other->reach);
  }
  return inputs.reach + beyond;
}

// The order of the steps is the order of this function.
void plan_steps(const LayerDraft& draft, const EditPlanner& edits) {
  LayerPlan& plan = draft.plan;
  std::vector<SharedStep> sizing = plan_field_sizing(draft);
  sizing.insert(sizing.end(), {make_asset_step(plan), make_scale_step(plan)});
  plan_source(draft, sizing);
  edits.widen_footprints();
  draft.add(plan_landing(draft));
  edits.add_coverage(sizing);
  sizing.back() = edits.restyled(PosePart::scale, sizing.back());
  plan_filters(draft);
  plan_surface_filters(draft);
  plan_competition(draft, plan_filters);
  plan.steps.insert(plan.steps.end(), sizing.begin(), sizing.end());
  plan_blockers(draft);
  if (!draft.layer.arrangement.rest) {
    for (SharedStep& rule : make_shape_rules(*draft.scene.shapes, draft.layer, plan)) {
      draft.add(std::move(rule));
    }
    plan_avoidance(draft, sizing, edits);
  }
  edits.add_asset_changes();
  plan_pose(draft, sizing, edits);
  plan_density(draft);
  edits.add_hand_edits();

  // A path's source reaches along all of its line, but reads neither ground nor masks.
  plan.reach =
      draft.layer.arrangement.along ? 0 : reach_of(plan.source->inputs(), draft.scene.extent);
  for (const SharedStep& step : plan.steps) {
    plan.reach = std::max(plan.reach, reach_of(step->traits().inputs, draft.scene.extent));
  }
}

}  // namespace

std::uint64_t fingerprint_of(const Recipe& recipe, const Layer& layer) {
  std::uint64_t fingerprint = pattern_seed_of(recipe, layer);
  for (const double length : {layer.spacing.value_or(0), layer.grid_size.value_or(0)}) {
    fingerprint = hash_combine(fingerprint, std::bit_cast<std::uint64_t>(length + 0.0));
  }
  return with_arrangement(fingerprint, recipe, layer);
}

Planner::Planner(CompiledScene& scene, const Control& control) : scene_(scene), control_(control) {}

void Planner::warn(Message warning) {
  const auto same = [text = warning.text()](const Message& old) { return old.text() == text; };
  if (std::none_of(scene_.warnings.begin(), scene_.warnings.end(), same)) {
    scene_.warnings.push_back(std::move(warning));
  }
}

void Planner::plan_all() {
  scene_.counts.resize(scene_.recipe.layers.size());
  scene_.layers.resize(scene_.recipe.layers.size());
  for (std::size_t layer = 0; layer < scene_.layers.size(); ++layer) {
    plan_layer(layer);
  }
}

std::shared_ptr<const LayerPlan> Planner::plan_of(const std::string& name,
                                                  const std::string& place) {
  const std::size_t layer = scene_.layer_index(name, place);
  auto step = std::find(in_progress_.begin(), in_progress_.end(), layer);
  if (step != in_progress_.end()) {
    std::string cycle;
    for (; step != in_progress_.end(); ++step) {
      cycle += fmt::format("\"{}\" -> ", scene_.recipe.layers[*step].name);
    }
    throw Error(ErrorKind::usage, place,
                fmt::format("layers refer to each other in a cycle: {}\"{}\"", cycle, name),
                "let one of them go first, by removing its reference to the next");
  }
  plan_layer(layer);
  return scene_.layers[layer];
}

void Planner::plan_layer(std::size_t layer) {
  if (scene_.layers[layer]) {
    return;
  }
  in_progress_.push_back(layer);
  const Layer& settings = scene_.recipe.layers[layer];
  if (settings.count && !scene_.counts[layer] && (scene_.recipe.edit_log || settings.coverage)) {
    make_plan(layer, false);  // Resolves the count.
  }
  scene_.layers[layer] = make_plan(layer, true);
  in_progress_.pop_back();
}

std::shared_ptr<const LayerPlan> Planner::make_plan(std::size_t layer, bool with_edits) {
  auto plan = std::make_shared<LayerPlan>();
  const Layer settings =
      with_clump_fields({*this, scene_, layer, scene_.recipe.layers[layer], *plan});
  const LayerDraft draft{*this, scene_, layer, settings, *plan};
  plan->ground = scene_.grounds[layer];
  plan->covers_whole = draft.layer.surfaces.cover == Cover::whole;
  plan_identity(draft);
  plan_assets(scene_, layer, *plan);
  plan_steps(draft, EditPlanner(draft, with_edits));
  plan_cluster_limits(draft.layer, *plan);
  plan_drawing(draft);
  return plan;
}

}  // namespace strew
