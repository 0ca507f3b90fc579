#include "place/avoid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "place/footprints.hpp"
#include "place/placed.hpp"
#include "place/row_index.hpp"

namespace strew {
namespace {

constexpr std::size_t kRowsBetweenChecks = 256;

class AvoidRule final : public Step {
 public:
  AvoidRule(const LayerPlan& layer, std::shared_ptr<const LayerPlan> other, double gap)
      : Step({.name = "avoid " + other->name,
              .reason = fmt::format("too near a footprint of \"{}\"", other->name),
              .key = "avoid",
              .inputs = {.layers = {other},
                         .reach = layer.largest_footprint + gap + other->largest_footprint}}),
        other_(std::move(other)),
        gap_(gap) {}

  void apply(Work& work) const override {
    if (work.rows.count() == 0) {
      return;
    }
    Footprints footprints(work, work.layer.covers_whole || other_->covers_whole);
    const double reach = footprints.largest() + gap_ + other_->largest_footprint;
    for_each_placed(other_, work.box.grown(units_up(reach) + 1), work.space,
                    [&](std::int64_t x, std::int64_t z, const Placed& placed) {
                      footprints.clear({x, placed.y, z, placed.footprint + gap_});
                    });
    footprints.flush();
  }

 private:
  std::shared_ptr<const LayerPlan> other_;
  double gap_;
};

StepInputs inputs_of(const Source& source, const std::vector<SharedStep>& steps, double further) {
  StepInputs all;
  all.add(source.inputs(), further);
  for (const SharedStep& step : steps) {
    all.add(step->traits().inputs, further);
  }
  return all;
}

// Rejects the rows that overlap an earlier-ranked row of `around`. In a crowd nearly every row has
// such a rival close by, so the search widens from there and does not visit all within `reach`.
void yield_to_earlier(Work& work, const Work& around, double gap, double reach) {
  Candidates& rows = work.rows;
  const Candidates& rivals = around.rows;
  auto& index = work.scratch.get<RowIndex>();
  index.build(around.points());
  const double nearby = std::sqrt(around.box.area() / static_cast<double>(rivals.count() + 1));
  for (std::size_t row = 0; row < rows.count(); ++row) {
    if (row % kRowsBetweenChecks == 0) {
      check_cancelled();
    }
    const std::pair own(rows.rank[row], rows.id(row));
    bool beaten = false;
    const auto meet = [&](std::size_t i, double squared) {
      const double apart = rivals.footprint[i] + gap + rows.footprint[row];
      if (work.layer.covers_whole) {
        const double rise = metres(rivals.y[i] - rows.y[row]);
        squared += rise * rise;
      }
      beaten = beaten || (squared < apart * apart && std::pair(rivals.rank[i], rivals.id(i)) < own);
    };
    for (double radius = std::min(nearby, reach);; radius = std::min(2 * radius, reach)) {
      index.for_each_near(work.box.x0 + rows.x[row], work.box.z0 + rows.z[row], radius, meet);
      if (beaten || radius >= reach) {
        break;
      }
    }
    rows.factor[row] = beaten ? 0 : rows.factor[row];
  }
}

class SelfAvoidRule final : public Step {
 public:
  SelfAvoidRule(const LayerPlan& layer, std::vector<SharedStep> sizing, double gap)
      : Step({.name = "avoid " + layer.name,
              .reason = "too near an earlier candidate of its own layer",
              .key = "avoid",
              .inputs = inputs_of(*layer.source, sizing, 2 * layer.largest_footprint + gap)}),
        sizing_(std::move(sizing)),
        gap_(gap) {}

  void apply(Work& work) const override {
    const Candidates& rows = work.rows;
    if (rows.count() == 0) {
      return;
    }
    const double largest = largest_footprint_of(rows);
    const double reach = largest + gap_ + work.layer.largest_footprint;
    Workspace& space = work.space.deeper();
    Work around{work.layer, work.box.grown(units_up(reach) + 1), space.rows(), space,
                space.scratch()};
    Candidates& rivals = around.rows;
    work.layer.source->generate(around, *std::max_element(&rows.rank[0], &rows.rank[rows.count()]));
    std::fill_n(rivals.write(rivals.factor), rivals.count(), 1.0F);
    for (const SharedStep& step : sizing_) {
      step->apply(around);
    }
    yield_to_earlier(work, around, gap_, reach);
  }

 private:
  std::vector<SharedStep> sizing_;
  double gap_;
};

}  // namespace

SharedStep make_avoid_rule(const LayerPlan& layer, std::shared_ptr<const LayerPlan> other,
                           double gap) {
  return std::make_shared<AvoidRule>(layer, std::move(other), gap);
}

SharedStep make_self_avoid_rule(const LayerPlan& layer, std::vector<SharedStep> sizing,
                                double gap) {
  return std::make_shared<SelfAvoidRule>(layer, std::move(sizing), gap);
}

}  // namespace strew
