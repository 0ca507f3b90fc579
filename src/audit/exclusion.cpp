// An instance is excluded where one of its layer's own rules leaves no density at all.

#include <algorithm>

#include "audit/member_rows.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

bool is_shape_rule(const Step& step) {
  return step.traits().key == "include" || step.traits().key == "exclude";
}

// For each member, the first of the layer's `wanted` rules that shuts it out, or null.
template <class Wanted>
std::vector<const Step*> refusals(const Survey& survey, std::size_t layer, const Judged& judged,
                                  Workspace& space, const Wanted& wanted) {
  const LayerPlan& plan = *survey.scene.layers[layer];
  const std::size_t count = judged.on_terrain.size();
  std::vector<const Step*> refused(count);
  if (std::none_of(plan.steps.begin(), plan.steps.end(),
                   [&](const SharedStep& step) { return wanted(*step); })) {
    return refused;
  }
  Work work{plan, judged.box, space.rows(), space, space.scratch()};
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
  for (const SharedStep& step : plan.steps) {
    if (!wanted(*step)) {
      continue;
    }
    std::fill_n(rows.factor.data(), count, 1.0F);
    step->apply(work);
    const bool filter = step->traits().filter;
    for (std::size_t i = 0; i < count; ++i) {
      const bool excused = filter ? rows.least_factor.live() && (unsure || rows.least_factor[i] > 0)
                                  : unsure && step->traits().name == kCoverageRule;
      if (rows.factor[i] == 0 && refused[i] == nullptr && !excused &&
          (grounded[i] > 0 || is_shape_rule(*step))) {
        refused[i] = step.get();
      }
    }
  }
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
    std::vector<const Step*> own = refusals(survey, layer, judged, space, [](const Step& step) {
      return step.traits().key == "exclude";
    });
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
  const auto wanted = [&](const Step& step) {
    const Step::Traits& traits = step.traits();
    return traits.name == kCoverageRule || is_shape_rule(step) || traits.key == "mask" ||
           (!faceless && (traits.filter || traits.key == "blocked_by"));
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
