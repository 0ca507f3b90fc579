// `include` and `exclude`: hold a layer's footprints inside or outside shapes.

#include <algorithm>
#include <cmath>
#include <utility>

#include "place/outline.hpp"
#include "place/row_index.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "shape/shape_set.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

// Keeps a distance that is held to a range clear of the values at which a rule changes.
constexpr double kSlack = 0x1p-14;

// The shapes that a layer meets in the same way.
struct Border {
  ShapeSet shapes;
  double margin, falloff;
  double sign;  // Turns a distance from the shapes into one from their edge, toward the layer.

  // The distances that make a difference to footprints up to this size.
  [[nodiscard]] Range wanted(double footprint) const {
    const double none = margin - kSlack;
    const double full = margin + footprint + falloff + kSlack;
    return sign > 0 ? Range{none, full} : Range{-full, -none};
  }

  [[nodiscard]] float weight(double distance, double footprint) const {
    const double clearance = sign * distance - margin - footprint;
    if (falloff > 0) {
      return static_cast<float>(std::clamp(clearance / falloff, 0.0, 1.0));
    }
    return clearance >= 0 ? 1 : 0;
  }
};

Step::Traits traits_of(const std::vector<ShapeUse>& uses, bool include, double largest_footprint) {
  Step::Traits traits{.stage = Stage::clearance,
                      .kind = include ? Kind::include : Kind::exclude,
                      .name = include ? "include" : "exclude",
                      .reason = include ? "its footprint is not inside an included shape"
                                        : "its footprint touches an excluded shape",
                      .key = include ? "include" : "exclude"};
  bool plain = true;
  for (const ShapeUse& use : uses) {
    traits.inputs.shapes.push_back(use.shape);
    traits.inputs.reach = std::max(
        {traits.inputs.reach, largest_footprint + use.margin + use.falloff, std::abs(use.margin)});
    plain = plain && use.margin == 0 && use.falloff == 0;
  }
  traits.reason += plain ? "" : ", or is in its margin or soft edge";
  return traits;
}

struct Distances : Buffer<double> {};
struct Weights : Buffer<float> {};

class ShapeRule final : public Step {
 public:
  ShapeRule(const ShapeLibrary& library, const std::vector<ShapeUse>& uses, bool include,
            double largest_footprint)
      : Step(traits_of(uses, include, largest_footprint)), include_(include) {
    std::map<std::pair<double, double>, std::vector<const ShapeSet*>> alike;
    for (const ShapeUse& use : uses) {
      alike[{use.margin, use.falloff}].push_back(&library.sets.at(use.shape));
    }
    for (const auto& [edge, sets] : alike) {
      borders_.push_back({ShapeSet(sets), edge.first, edge.second, include ? -1.0 : 1.0});
    }
  }

  [[nodiscard]] float ceiling(const Box& box, double /*candidates*/,
                              Scratch& scratch) const override {
    float most = include_ ? 0 : 1;
    for (const Border& border : borders_) {
      const Range range = border.shapes.range_in(box, border.wanted(0), scratch);
      most = together(most, border.weight(include_ ? range.min : range.max, 0));
    }
    return most;
  }

  void apply(Work& work) const override {
    const Points points = work.points();
    const float* footprint = work.rows.footprint.data();
    const float largest = largest_footprint_of(work.rows);
    double* distances = work.scratch.get<Distances>().reserve(points.count);
    float* weights = work.scratch.get<Weights>().reserve(points.count);
    bool measured = false;
    for (const Border& border : borders_) {
      const Range wanted = border.wanted(largest);
      const double clear = include_ ? wanted.min : wanted.max;
      if (!include_ && border.shapes.range_in(work.box, wanted, work.scratch).min == clear) {
        continue;
      }
      if (!std::exchange(measured, true)) {
        std::fill_n(weights, points.count, include_ ? 0 : 1);
      }
      border.shapes.measure(points, wanted, distances, work.scratch);
      for (std::size_t i = 0; i < points.count; ++i) {
        weights[i] = together(
            weights[i], distances[i] == clear ? 1 : border.weight(distances[i], footprint[i]));
      }
    }
    float* factor = work.rows.factor.data();
    for (std::size_t i = 0; measured && i < points.count; ++i) {
      factor[i] *= weights[i];
    }
  }

 private:
  [[nodiscard]] float together(float a, float b) const {
    return include_ ? std::max(a, b) : std::min(a, b);
  }

  std::vector<Border> borders_;
  bool include_;
};

}  // namespace

void plan_shapes(LayerDraft& draft) {
  for (const bool include : {true, false}) {
    const std::vector<ShapeUse>& uses = include ? draft.layer.include : draft.layer.exclude;
    if (!uses.empty()) {
      const SharedStep rule = std::make_shared<ShapeRule>(draft.scene.shape_library, uses, include,
                                                          draft.plan.largest_footprint);
      draft.add(rests(draft.plan) ? make_lengthwise_rule(draft.plan, rule) : rule);
    }
  }
}

}  // namespace strew
