// An instance is excluded where one of its layer's own rules leaves no density at all.

#include <algorithm>

#include "audit/survey.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

// For each member, the first of the layer's `wanted` rules that shuts it out, or null.
template <class Wanted>
std::vector<const Step*> refusals(const Survey& survey, std::size_t layer, const Judged& judged,
                                  Workspace& space, const Wanted& wanted) {
  const LayerPlan& plan = *survey.scene.layers[layer];
  const std::size_t count = judged.on_terrain.size();
  std::vector<const Step*> refused(count);
  Steps steps = plan.steps;
  std::erase_if(steps, [&](const SharedStep& step) { return !wanted(step->traits()); });
  if (steps.empty()) {
    return refused;
  }
  Work work = space.work(plan, judged.box);
  Candidates& rows = work.rows;
  load_rows(survey, judged.on_terrain, work);
  const std::vector<float> grounded(rows.factor.data(), rows.factor.data() + count);
  for (std::size_t i = 0; i < count; ++i) {
    rows.footprint[i] =
        std::max(rows.footprint[i] - static_cast<float>(survey.options.tolerance), 0.0F);
  }
  // Strokes may name assets and surfaces, and a layout tells neither what a replaced asset was
  // nor what a whole cover is on.
  const bool unsure = plan.covers_whole || !edits_of(survey.scene, layer)->assets.empty();
  reset_factors(rows);
  run_steps(work, steps, [&](std::size_t index) {
    const Step::Traits& rule = steps[index]->traits();
    for (std::size_t i = 0; i < count; ++i) {
      const bool excused = rule.paint_can_override()
                               ? rows.least_factor.live() && (unsure || rows.least_factor[i] > 0)
                               : unsure && rule.kind == Kind::coverage;
      if (rows.factor[i] == 0 && refused[i] == nullptr && !excused &&
          (grounded[i] > 0 || rule.tests_shapes())) {
        refused[i] = steps[index].get();
      }
    }
    reset_factors(rows);
    return true;
  });
  return refused;
}

// What is of no layer is shut out of the places that every layer with an `exclude` keeps clear.
std::vector<const Step*> common_refusals(const Survey& survey, const Judged& judged,
                                         Workspace& space) {
  std::vector<const Step*> common;
  for (std::size_t layer = 0; layer < survey.scene.layers.size(); ++layer) {
    if (survey.scene.recipe.layers[layer].exclude.empty()) {
      continue;
    }
    std::vector<const Step*> own =
        refusals(survey, layer, judged, space,
                 [](const Step::Traits& step) { return step.kind == Kind::exclude; });
    for (std::size_t i = 0; i < common.size(); ++i) {
      own[i] = own[i] != nullptr ? common[i] : nullptr;
    }
    common = std::move(own);
  }
  return common;
}

}  // namespace

void check_exclusion(const Survey& survey, const Batch& batch, Workspace& space, Flaws& flaws) {
  const std::optional<std::size_t> layer = batch.group->layer;
  const Judged judged(batch, layer ? *survey.scene.layers[*layer]->ground : *survey.scene.ground);
  if (judged.on_terrain.empty()) {
    return;
  }
  // A layout does not say which face an instance of a whole cover is on.
  const bool faceless = layer && survey.scene.layers[*layer]->covers_whole;
  const auto wanted = [&](const Step::Traits& step) {
    return step.kind == Kind::coverage ||
           ((step.paint_can_override() || step.kind == Kind::blocker) &&
            !(faceless && step.inputs.ground));
  };
  const std::vector<const Step*> refused = layer ? refusals(survey, *layer, judged, space, wanted)
                                                 : common_refusals(survey, judged, space);
  for (std::size_t i = 0; i < refused.size(); ++i) {
    if (refused[i] != nullptr) {
      flaws.push_back(
          {.fault = Fault::excluded, .member = judged.on_terrain[i], .rule = refused[i]});
    }
  }
}

}  // namespace strew
