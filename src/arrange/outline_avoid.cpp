// Avoidance between outlines. Discs alone have a quicker way, in place/avoid.cpp.

#include <fmt/core.h>

#include <algorithm>

#include "arrange/resting.hpp"
#include "place/placed.hpp"
#include "place/row_index.hpp"

namespace strew {
namespace {

// Rejects the rows that come within `gap` of an outline at (x, z), and for which `yields` holds.
template <class Yields>
void clear_outline(Work& work, const RowIndex& index, std::int64_t x, std::int64_t z,
                   const Outline& outline, double gap, double reach, const Yields& yields) {
  Candidates& rows = work.rows;
  index.for_each_near(x, z, reach, [&](std::size_t row, double squared) {
    const MapPoint apart{metres(work.box.x0 + rows.x[row] - x),
                         metres(work.box.z0 + rows.z[row] - z)};
    if (squared <= reach * reach && rows.factor[row] > 0 && yields(row) &&
        are_within(outline, outline_of(work.layer, rows, row), apart, gap)) {
      rows.factor[row] = 0;
    }
  });
}

class OutlineAvoidRule final : public Step {
 public:
  OutlineAvoidRule(const LayerPlan& layer, const std::shared_ptr<const LayerPlan>& other,
                   double gap)
      : Step({.name = "avoid " + other->name,
              .reason = fmt::format("too near a footprint of \"{}\"", other->name),
              .key = "avoid",
              .inputs = {.layers = {other},
                         .reach = outline_reach(layer) + gap + outline_reach(*other)}}),
        gap_(gap) {}

  void apply(Work& work) const override {
    if (work.rows.count() == 0) {
      return;
    }
    const StepInputs& inputs = traits().inputs;
    auto& index = work.scratch.get<RowIndex>();
    index.build(work.points());
    for_each_outline(inputs.layers.front(), work.box.grown(units_up(inputs.reach) + 1), work.space,
                     [&](std::int64_t x, std::int64_t z, const Placed&, const Outline& outline) {
                       clear_outline(work, index, x, z, outline, gap_, inputs.reach,
                                     [](std::size_t) { return true; });
                     });
  }

 private:
  double gap_;
};

class OutlineSelfAvoidRule final : public Step {
 public:
  OutlineSelfAvoidRule(Traits traits, std::vector<SharedStep> turning, double gap, double reach)
      : Step(std::move(traits)), turning_(std::move(turning)), gap_(gap), reach_(reach) {}

  void apply(Work& work) const override {
    const Candidates& rows = work.rows;
    if (rows.count() == 0) {
      return;
    }
    Workspace& space = work.space.deeper();
    Work around{work.layer, work.box.grown(units_up(reach_) + 1), space.rows(), space,
                space.scratch()};
    Candidates& rivals = around.rows;
    work.layer.source->generate(around, *std::max_element(&rows.rank[0], &rows.rank[rows.count()]));
    std::fill_n(rivals.write(rivals.factor), rivals.count(), 1.0F);
    for (const SharedStep& step : turning_) {
      step->apply(around);
    }
    auto& index = work.scratch.get<RowIndex>();
    index.build(work.points());
    for (std::size_t i = 0; i < rivals.count(); ++i) {
      const std::pair rival(rivals.rank[i], rivals.id(i));
      clear_outline(work, index, around.box.x0 + rivals.x[i], around.box.z0 + rivals.z[i],
                    outline_of(work.layer, rivals, i), gap_, reach_, [&](std::size_t row) {
                      return rival < std::pair(rows.rank[row], rows.id(row));
                    });
    }
  }

 private:
  std::vector<SharedStep> turning_;
  double gap_, reach_;
};

}  // namespace

SharedStep make_outline_avoid_rule(const LayerPlan& layer,
                                   const std::shared_ptr<const LayerPlan>& other, double gap) {
  return std::make_shared<OutlineAvoidRule>(layer, other, gap);
}

SharedStep make_outline_self_avoid_rule(const LayerPlan& layer, std::vector<SharedStep> turning,
                                        double gap) {
  const double reach = 2 * outline_reach(layer) + gap;
  Step::Traits traits{.name = "avoid " + layer.name,
                      .reason = "too near an earlier candidate of its own layer",
                      .key = "avoid"};
  traits.inputs.add(layer.source->inputs(), reach);
  for (const SharedStep& step : turning) {
    traits.inputs.add(step->traits().inputs, reach);
  }
  return std::make_shared<OutlineSelfAvoidRule>(std::move(traits), std::move(turning), gap, reach);
}

}  // namespace strew
