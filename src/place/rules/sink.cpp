// Settles a posed instance's height: sinking, and then `y_offset`.

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "math/vector.hpp"
#include "place/outline.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"

namespace strew {
namespace {

struct SinkScratch {
  Buffer<Base> bases;
  Buffer<float> gaps;
};

// Rounds as units_nearest does, without a call to floor for every instance.
std::int32_t moved(std::int32_t y, double up) {
  const double units = std::clamp(up, -1e6, 1e6) * kUnitsPerMetre + 0.5;
  const auto whole = static_cast<std::int64_t>(units);
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(y + whole - (static_cast<double>(whole) > units ? 1 : 0),
                               -2 * kHighestUnit, 2 * kHighestUnit));
}

class SinkRule final : public Step {
 public:
  explicit SinkRule(const LayerPlan& layer)
      : Step({.stage = Stage::seat,
              .kind = Kind::reject,
              .name = "sink",
              .reason = layer.ground->may_have_holes()
                            ? "it would sink further than max_sink, or overhang a hole"
                            : "it would sink further than max_sink",
              .key = "max_sink",
              .inputs = {.ground = true, .reach = layer.largest_footprint}}) {}

  void apply(Work& work) const override {
    const LayerPlan& layer = work.layer;
    Candidates& rows = work.rows;
    auto& scratch = work.scratch.get<SinkScratch>();
    Base* bases = scratch.bases.reserve(rows.count());
    float* gaps = scratch.gaps.reserve(rows.count());
    const bool holes = layer.ground->may_have_holes();
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const bool measured = holes || layer.styles[rows.style[i]].sink;
      bases[i] =
          base_of({rows.rotation_x[i], rows.rotation_y[i], rows.rotation_z[i], rows.rotation_w[i]},
                  measured ? rows.footprint[i] : 0);
    }
    layer.ground->measure_gaps(work.points(), bases, gaps, work.scratch);
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const PoseStyle& style = layer.styles[rows.style[i]];
      const double height = layer.assets[rows.asset[i]].top * rows.scale_y[i];
      double most = std::max<double>(height, rows.footprint[i]) / 2;
      if (style.burying_depth) {
        // A lean allows more, and is costly to find.
        const double depth = std::max(*style.burying_depth * rows.scale_y[i], kUnseenDepth);
        most =
            std::min(most, depth + (gaps[i] > depth ? rows.footprint[i] * asked_lean(rows, i) : 0));
      }
      most = style.max_sink.value_or(most);
      if (std::isnan(gaps[i]) || (style.sink && gaps[i] > most + kPositionStep / 2)) {
        rows.factor[i] = 0;
      } else if (style.sink) {
        rows.y[i] = moved(rows.y[i], -gaps[i]);
      }
    }
  }
};

class OffsetStep final : public Step {
 public:
  OffsetStep() : Step({.stage = Stage::offset, .kind = Kind::assign, .name = "y_offset"}) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const Range& range = work.layer.styles[rows.style[i]].y_offset;
      const float share = unit_float(mix32(rows.noise[i] + salt_of(Purpose::y_offset)));
      rows.y[i] = moved(rows.y[i], range.min + (range.max - range.min) * share);
    }
  }
};

}  // namespace

double asked_lean(const Candidates& rows, std::size_t row) {
  constexpr double kRounding = 2e-3;
  const Point up = rotated(
      {rows.rotation_x[row], rows.rotation_y[row], rows.rotation_z[row], rows.rotation_w[row]},
      {0, 1, 0});
  const Point normal = normalized(Point{-rows.gradient_x[row], 1, -rows.gradient_z[row]});
  // A tipped base rises over a slope by more than it does along the slope's normal.
  const double lean = length(up - normal) / normal.y;
  return lean > kRounding ? lean : 0;
}

SharedStep make_sink_rule(const LayerPlan& layer) {
  const bool holes = layer.ground->may_have_holes();
  const auto needs = [&](const PoseStyle& style) {
    return style.footprint > 0 && (style.sink || holes);
  };
  return std::any_of(layer.styles.begin(), layer.styles.end(), needs)
             ? std::make_shared<SinkRule>(layer)
             : nullptr;
}

SharedStep make_offset_step(const LayerPlan& layer) {
  const auto needs = [](const PoseStyle& style) { return style.y_offset != Range{}; };
  return std::any_of(layer.styles.begin(), layer.styles.end(), needs)
             ? std::make_shared<OffsetStep>()
             : nullptr;
}

void plan_seat(LayerDraft& draft) {
  if (!rests(draft.plan)) {
    draft.add(draft.plan.covers_whole
                  ? make_clinging_rule(draft.plan)
                  : make_lying_rule(draft.scene, draft.plan, make_sink_rule(draft.plan)));
  }
}

void plan_offset(LayerDraft& draft) { draft.add(make_offset_step(draft.plan)); }

}  // namespace strew
