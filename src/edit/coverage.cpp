// A stroke of weight w moves toward its target from the lowest (to paint) or the highest (to erase)
// coverage that the place has had, which the stroke itself does not change. So it is a target
// however soft or light it is, and paint strokes give the same in any order.

#include "edit/layer_edits.hpp"

#include <algorithm>
#include <utility>

#include "base/simd.hpp"
#include "edit/brush.hpp"
#include "place/place.hpp"

#ifndef STREW_EDIT_COVERAGE_TYPES
#define STREW_EDIT_COVERAGE_TYPES
namespace strew {

// Arrays by slot.
struct Coverage {
  float *now, *lowest, *highest;
  // The share of the whole pattern that may stand, or null if no stroke here thins by a factor.
  // It lets such a stroke halve a place whose coverage asks for more than the spacing allows.
  float* allowed;
};

struct Blend {
  Tool tool;
  float amount;    // The target, or for Tool::reapply the factor.
  float fullness;  // The layer's density over its pattern's.
};

}  // namespace strew
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "edit/coverage.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Exactly the target at weight 1.
HWY_INLINE F32 toward(F32 from, F32 target, F32 weight) {
  return target + (from - target) * (f32(1) - weight);
}

HWY_INLINE void paint(const Blend& how, F32 weight, const Coverage& state, std::size_t i) {
  const F32 target = f32(how.amount);
  const F32 asked = pick(weight > f32(0),
                         hn::Min(toward(load(state.lowest + i), target, weight), target), f32(0));
  store(hn::Max(load(state.now + i), asked), state.now + i);
  store(hn::Max(load(state.highest + i), asked), state.highest + i);
  if (state.allowed != nullptr) {
    const F32 share = hn::Min(asked * f32(how.fullness), f32(1));
    store(hn::Max(load(state.allowed + i), share), state.allowed + i);
  }
}

HWY_INLINE void erase(const Blend& how, F32 weight, const Coverage& state, std::size_t i) {
  const F32 target = f32(how.amount);
  const F32 asked =
      pick(weight > f32(0), hn::Max(toward(load(state.highest + i), target, weight), target),
           f32(kMostCoverage));
  store(hn::Min(load(state.now + i), asked), state.now + i);
  store(hn::Min(load(state.lowest + i), asked), state.lowest + i);
}

HWY_INLINE void adjust(const Blend& how, F32 weight, const Coverage& state, std::size_t i) {
  const F32 factor = lerp(f32(1), f32(how.amount), weight);
  for (float* values : {state.now, state.lowest, state.highest}) {
    store(hn::Min(load(values + i) * factor, f32(kMostCoverage)), values + i);
  }
  if (state.allowed != nullptr) {
    store(hn::Min(load(state.allowed + i) * factor, f32(1)), state.allowed + i);
  }
}

void blend(Blend how, std::span<const Canvas::Span> spans, const float* weights, Coverage state) {
  for (const Canvas::Span span : spans) {
    for (std::size_t i = span.begin; i < span.end; i += kLanes) {
      if (how.tool == Tool::paint) {
        paint(how, load(weights + i), state, i);
      } else if (how.tool == Tool::erase) {
        erase(how, load(weights + i), state, i);
      } else {
        adjust(how, load(weights + i), state, i);
      }
    }
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(blend);

namespace {

// The strokes of one box, replayed over its rows.
class Painter {
 public:
  std::vector<const PlannedStroke*> strokes;

  void run(float base, Work& work) {
    bool thins = false;
    bool ignores_rules = false;
    for (const PlannedStroke* planned : strokes) {
      const Stroke& stroke = *planned->stroke;
      thins = thins || (stroke.settings && stroke.settings->density_adjust.value_or(1) < 1);
      ignores_rules = ignores_rules || stroke.ignore_rules;
    }
    full_ = static_cast<float>(work.layer.source->full_density());
    fullness_ = work.layer.density / full_;
    canvas_.prepare(work.box, work.rows, strokes.size());
    all_ = start(all_values_, base, thins);
    unruled_ = ignores_rules ? start(unruled_values_, 0, false) : Coverage{};
    for (const PlannedStroke* planned : strokes) {
      apply(*planned, work);
    }
    finish(work.rows);
  }

 private:
  using Spans = std::span<const Canvas::Span>;

  Coverage start(Buffer<float>& buffer, float base, bool thins) const {
    const std::size_t size = canvas_.padded_count() / Canvas::kRun * Canvas::kRun;
    float* values = buffer.reserve(4 * size);
    std::fill_n(values, 3 * size, base);
    std::fill_n(values + 3 * size, thins ? size : 0, 1.0F);
    return {values, values + size, values + 2 * size, thins ? values + 3 * size : nullptr};
  }

  void blend_both(Tool tool, double amount, Spans spans, bool unruled_too) const {
    const Blend how{tool, static_cast<float>(amount), fullness_};
    STREW_DISPATCH(blend)(how, spans, canvas_.weights(), all_);
    if (unruled_too && unruled_.now != nullptr) {
      STREW_DISPATCH(blend)(how, spans, canvas_.weights(), unruled_);
    }
  }

  void apply(const PlannedStroke& planned, Work& work) {
    const Stroke& stroke = *planned.stroke;
    const Spans spans = canvas_.weigh(stroke.brush);
    float* weights = canvas_.weights();
    if (planned.narrowed()) {
      canvas_.for_each_slot(spans, [&](std::size_t slot) {
        weights[slot] *= planned.details->assets[work.rows.asset[canvas_.row_of(slot)]] ? 1 : 0;
      });
    }
    if (planned.limited_to_surfaces()) {
      canvas_.for_each_slot(spans, [&](std::size_t slot) {
        weights[slot] *= planned.reaches_surface(work.rows, canvas_.row_of(slot)) ? 1 : 0;
      });
    }
    if (stroke.tool != Tool::reapply) {
      const bool paints = stroke.tool == Tool::paint;
      blend_both(stroke.tool, stroke.coverage.value_or(paints ? 1 : 0), spans,
                 !paints || stroke.ignore_rules);
      return;
    }
    if (stroke.settings->density_adjust) {
      blend_both(Tool::reapply, *stroke.settings->density_adjust, spans, true);
    }
    if (planned.details && !planned.details->filters.empty()) {
      reset_factors(work.rows);
      run_steps(work, planned.details->filters);
      canvas_.for_each_slot(spans, [&](std::size_t slot) {
        weights[slot] *= 1 - work.rows.factor[canvas_.row_of(slot)];
      });
      blend_both(Tool::erase, 0, spans, true);
    }
  }

  void finish(Candidates& rows) const {
    float* factor = rows.factor.data();
    float* least = unruled_.now != nullptr ? rows.write(rows.least_factor) : nullptr;
    for (std::size_t slot = 0; slot < canvas_.count(); ++slot) {
      const std::uint32_t row = canvas_.row_of(slot);
      const float allowed = all_.allowed != nullptr ? all_.allowed[slot] : 1;
      factor[row] = allowed < 1 && rows.rank[row] > allowed * full_ ? 0 : all_.now[slot];
      if (least != nullptr) {
        least[row] = std::min(unruled_.now[slot], factor[row]);
      }
    }
  }

  Canvas canvas_;
  Buffer<float> all_values_, unruled_values_;
  Coverage all_{}, unruled_{};  // The second counts only the paint that ignores rules.
  float full_ = 0, fullness_ = 0;
};

class CoverageRule final : public Step {
 public:
  CoverageRule(double base, SharedLayerEdits edits, Steps sizing)
      : Step({.stage = Stage::coverage,
              .kind = Kind::coverage,
              .name = "coverage",
              .reason = "the coverage is too low",
              .key = "coverage",
              .inputs = {.ground = true,
                         .masks = {edits->masks.begin(), edits->masks.end()},
                         .reach = edits->reach}}),
        base_(static_cast<float>(base)),
        edits_(std::move(edits)),
        sizing_(std::move(sizing)) {}

  [[nodiscard]] DensityBound density_bound(const Box& box) const override {
    const StrokeSummary strokes = edits_->thinning.summary(box);
    return {.gain = strokes.gain(base_), .overrides_filters = strokes.ignores_rules};
  }

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    auto& painter = work.scratch.get<Painter>();
    edits_->thinning.find(work.box, painter.strokes);
    if (painter.strokes.empty()) {
      std::fill_n(rows.factor.data(), rows.count(), base_);
      return;
    }
    const auto narrowed = [](const PlannedStroke* planned) { return planned->narrowed(); };
    if (!rows.asset.live() &&
        std::any_of(painter.strokes.begin(), painter.strokes.end(), narrowed)) {
      run_steps(work, sizing_);
    }
    painter.run(base_, work);
  }

 private:
  float base_;
  SharedLayerEdits edits_;
  Steps sizing_;
};

}  // namespace

SharedStep make_coverage_rule(double base, SharedLayerEdits edits, Steps sizing) {
  return std::make_shared<CoverageRule>(base, std::move(edits), std::move(sizing));
}

}  // namespace strew
#endif
