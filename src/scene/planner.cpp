#include "scene/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/hash.hpp"
#include "recipe/validate.hpp"
#include "scene/assets.hpp"

namespace strew {

#define STREW_FILTER STREW_PLAN
#define STREW_PLAN(name) void name(LayerDraft&);
#include "place/rules/table.def"
#undef STREW_PLAN

namespace {

void plan_steps(LayerDraft& draft) {
#define STREW_PLAN(name) name(draft);
#include "place/rules/table.def"
#undef STREW_PLAN
#undef STREW_FILTER
}

std::uint64_t with_numbers(std::uint64_t key, std::initializer_list<double> numbers) {
  for (const double number : numbers) {
    key = hash_combine(key, std::bit_cast<std::uint64_t>(number + 0.0));
  }
  return key;
}

double reach_of(const StepInputs& inputs, const Region& extent) {
  double beyond = inputs.whole_terrain ? extent.x1 - extent.x0 + extent.z1 - extent.z0 : 0;
  for (const auto& other : inputs.layers) {
    beyond = std::max(beyond, other->reach);
  }
  return inputs.reach + beyond;
}

// Sets the plan's inputs and reach from what its source and steps declare.
void gather_inputs(const CompiledScene& scene, const Layer& layer, LayerPlan& plan) {
  std::vector<std::string> meshes = grown_on(scene.recipe, layer);
  std::erase(meshes, kTerrainSurface);
  plan.inputs = {plan.source->inputs()};
  for (const SharedStep& step : plan.steps) {
    plan.inputs.push_back(step->traits().inputs);
  }
  for (StepInputs& inputs : plan.inputs) {
    if (inputs.ground) {
      inputs.add({.surfaces = meshes});
    }
    plan.reach = std::max(plan.reach, reach_of(inputs, scene.extent));
  }
}

}  // namespace

std::uint64_t fingerprint_of(const Recipe& recipe, const Layer& layer) {
  std::uint64_t fingerprint =
      with_numbers(pattern_seed_of(recipe.seed, layer),
                   {layer.spacing.value_or(0), layer.grid_size.value_or(0)});
  // Up through the parents. A cycle, which planning refuses, ends with the count.
  const Layer* own = &layer;
  for (std::size_t depth = 0; depth < recipe.layers.size(); ++depth) {
    if (const std::optional<Along>& along = own->arrangement.along) {
      return with_numbers(hash_text(fingerprint, "along"), {along->interval, along->start});
    }
    const std::optional<Around>& around = own->arrangement.around;
    const auto parent =
        std::find_if(recipe.layers.begin(), recipe.layers.end(),
                     [&](const Layer& other) { return around && other.name == around->layer; });
    if (!around || parent == recipe.layers.end()) {
      break;
    }
    own = &*parent;
    fingerprint = with_numbers(hash_combine(fingerprint, pattern_seed_of(recipe.seed, *own)),
                               {around->distance.min, around->distance.max,
                                own->spacing.value_or(0), own->grid_size.value_or(0)});
  }
  return fingerprint;
}

Planner::Planner(CompiledScene& scene, const Control& control)
    : scene_(scene), control_(control), inputs_(scene.inputs()) {
  inputs_.plan_of = [this](const std::string& name, const std::string& place) {
    return plan_of(name, place);
  };
}

void Planner::warn(Message warning) {
  const auto same = [text = warning.text()](const Message& old) { return old.text() == text; };
  if (std::none_of(scene_.warnings.begin(), scene_.warnings.end(), same)) {
    scene_.warnings.push_back(std::move(warning));
  }
}

void Planner::plan_all() {
  scene_.counts.resize(scene_.recipe.layers.size());
  scene_.layers.resize(scene_.recipe.layers.size());
  with_edits_.resize(scene_.layers.size());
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
    with_edits_[layer] = false;
    make_plan(layer);  // Resolves the count.
  }
  with_edits_[layer] = true;
  scene_.layers[layer] = make_plan(layer);
  in_progress_.pop_back();
}

std::shared_ptr<const LayerPlan> Planner::make_plan(std::size_t index) {
  const Layer& layer = scene_.recipe.layers[index];
  auto plan =
      std::make_shared<LayerPlan>(LayerPlan{.name = layer.name,
                                            .seed = seed_of(scene_.recipe.seed, layer),
                                            .fingerprint = fingerprint_of(scene_.recipe, layer),
                                            .ground = scene_.grounds[index],
                                            .covers_whole = layer.surfaces.cover == Cover::whole});
  LayerDraft draft{*this, inputs_, index, layer, *plan};
  plan_assets(scene_, index, *plan);
  plan_steps(draft);
  gather_inputs(scene_, layer, *plan);
  plan_cluster_limits(layer, *plan);
  plan_drawing(draft);
  return plan;
}

}  // namespace strew
