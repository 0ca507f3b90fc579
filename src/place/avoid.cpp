#include "place/avoid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "place/placed.hpp"
#include "place/row_index.hpp"

namespace strew {
namespace {

// The rows of a box, ready to be tested against discs.
class Footprints {
 public:
  explicit Footprints(Work& work)
      : rows_(work.rows),
        index_(work.scratch.get<RowIndex>()),
        largest_(rows_.count() == 0
                     ? 0
                     : *std::max_element(&rows_.footprint[0], &rows_.footprint[rows_.count()])) {
    index_.build(work.points());
  }

  [[nodiscard]] double largest() const { return largest_; }

  // Rejects the rows that overlap the disc and for which `yields(row)` holds.
  template <class Yields>
  void clear_disc(std::int64_t x, std::int64_t z, double radius, const Yields& yields) {
    const float* footprint = rows_.footprint.data();
    float* factor = rows_.factor.data();
    index_.for_each_near(x, z, radius + largest_, [&](std::size_t row, double squared) {
      const double apart = radius + footprint[row];
      if (squared < apart * apart && yields(row)) {
        factor[row] = 0;
      }
    });
  }

 private:
  Candidates& rows_;
  RowIndex& index_;
  double largest_;
};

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
    Footprints footprints(work);
    const double reach = footprints.largest() + gap_ + other_->largest_footprint;
    for_each_placed(other_, work.box.grown(units_up(reach) + 1), work.space,
                    [&](std::int64_t x, std::int64_t z, const Placed& placed) {
                      footprints.clear_disc(x, z, placed.footprint + gap_,
                                            [](std::size_t) { return true; });
                    });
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
    Footprints footprints(work);
    const double reach = footprints.largest() + gap_ + work.layer.largest_footprint;
    Workspace& space = work.space.deeper();
    Work around{work.layer, work.box.grown(units_up(reach) + 1), space.rows(), space,
                space.scratch()};
    Candidates& rivals = around.rows;
    work.layer.source->generate(around, *std::max_element(&rows.rank[0], &rows.rank[rows.count()]));
    std::fill_n(rivals.write(rivals.factor), rivals.count(), 1.0F);
    for (const SharedStep& step : sizing_) {
      step->apply(around);
    }
    for (std::size_t i = 0; i < rivals.count(); ++i) {
      const std::pair rival(rivals.rank[i], rivals.id(i));
      footprints.clear_disc(
          around.box.x0 + rivals.x[i], around.box.z0 + rivals.z[i], rivals.footprint[i] + gap_,
          [&](std::size_t row) { return rival < std::pair(rows.rank[row], rows.id(row)); });
    }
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
