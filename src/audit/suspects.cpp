#include "audit/suspects.hpp"

#include <algorithm>
#include <cmath>

#include "edit/probe.hpp"
#include "place/rules/draft.hpp"
#include "recipe/describe.hpp"
#include "scene/planner.hpp"
#include "shape/shape_set.hpp"

namespace strew {
namespace {

Work row_at(const LayerPlan& plan, const Box& point, Workspace& space) {
  Work work = space.work(plan, point);
  start_rows(work.rows, 1);
  set_row(work, 0, point.x0, point.z0, make_id(IdKind::by_hand, 0));
  return work;
}

std::shared_ptr<const LayerPlan> emptied(LayerPlan plan) {
  plan.steps.push_back(make_step({.stage = Stage::pinned, .kind = Kind::reject}, [](Work& work) {
    std::fill_n(work.rows.factor.data(), work.rows.count(), 0.0F);
  }));
  return std::make_shared<const LayerPlan>(std::move(plan));
}

}  // namespace

std::string Suspects::nearest_use(bool include, const Box& point, Workspace& space) const {
  const Recipe& recipe = layer_.scene.recipe;
  const Layer& layer = recipe.layers[layer_.index];
  const Work work = row_at(layer_.plan(), point, space);
  std::pair<double, std::string> best{HUGE_VAL, ""};
  for (const ShapeUse& use : include ? layer.include : layer.exclude) {
    if (!recipe.shapes.at(use.shape).filler) {
      Buffer<double> distance;
      layer_.scene.shapes->sets.at(use.shape).measure(work.points(),
                                                      {-kFarthestPosition, kFarthestPosition},
                                                      distance.reserve(1), work.scratch);
      const double border = include ? use.margin : -use.margin - use.falloff;
      best = std::min(best, {distance[0] + border, use.shape});
    }
  }
  return best.second;
}

const LayerPlan& Suspects::plan_without(const Absent& absent) {
  std::shared_ptr<CompiledScene>& trial = trials_[absent];
  if (!trial) {
    trial = std::make_shared<CompiledScene>(layer_.scene);
    auto shapes = std::make_shared<ShapeLibrary>(*trial->shapes);
    const double away = trial->extent.x0 > 0 ? -kFarthestPosition : kFarthestPosition;
    for (const auto& [shape, layer] : absent) {
      if (layer.empty()) {
        shapes->sets.at(shape) = ShapeSet(Shape{.circle = MapPoint{away, 0}, .radius = 1});
      } else {
        auto& plan = trial->layers[trial->layer_index(layer, "")];
        plan = emptied(*plan);
      }
    }
    trial->shapes = std::move(shapes);
    trial->layers[layer_.index] = nullptr;
    const Control control;
    Planner(*trial, control).plan_all();
  }
  return *trial->layers[layer_.index];
}

double Suspects::value_without(const Absent& absent, const Step& rule, const Box& point,
                               Workspace& space) {
  const LayerPlan& plan = absent.empty() ? layer_.plan() : plan_without(absent);
  Work work = row_at(plan, point, space);
  run_steps(work, plan.steps_in({Stage::ground}));
  reset_factors(work.rows);
  const auto same = std::ranges::find(plan.steps, rule.traits().name,
                                      [](const SharedStep& step) { return step->traits().name; });
  if (same != plan.steps.end()) {
    (*same)->apply(work);
  }
  return work.rows.factor[0];
}

Suspects::Culprit Suspects::culprit(const Step& rule, const Box& point, Workspace& space) {
  const Step::Traits& traits = rule.traits();
  if (traits.tests_shapes()) {
    return {nearest_use(traits.kind == Kind::include, point, space)};
  }
  if (traits.kind != Kind::filter || traits.stage != Stage::filter) {
    return {};
  }
  Absent all;
  for (const std::string& shape : traits.inputs.shapes) {
    if (layer_.scene.shapes->sets.at(shape).hash_near(point, traits.inputs.reach) != 0) {
      all.emplace(shape, "");
    }
  }
  for (const auto& other : traits.inputs.layers) {
    all.emplace("", other->name);
  }
  // Each is tried alone, since two may both bar the place.
  double least = all.empty() ? 0 : value_without(all, rule, point, space);
  Culprit worst;
  for (const auto& suspect : least > 0 ? all : Absent{}) {
    Absent others = all;
    others.erase(suspect);
    if (const double value = value_without(others, rule, point, space); value < least) {
      least = value;
      worst = {suspect.first, suspect.second};
    }
  }
  return worst;
}

}  // namespace strew
