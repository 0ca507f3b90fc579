#include "edit/brush.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/simd.hpp"
#include "edit/layer_edits.hpp"
#include "math/portable_math.hpp"
#include "place/place.hpp"

#ifndef STREW_EDIT_BRUSH_TYPES
#define STREW_EDIT_BRUSH_TYPES
namespace strew {

// One straight piece of a brush's path, in units. A disc is a leg of no length.
struct Leg {
  std::array<std::int32_t, 3> start;  // From the box's corner.
  std::array<float, 3> along;
  bool sphere;
  float radius, falloff, pressure;
};

using SlotPositions = std::array<const std::int32_t*, 3>;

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
#define HWY_TARGET_INCLUDE "edit/brush.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

static_assert(Canvas::kRun % kLanes == 0);

// Differences are taken in whole units, so no weight depends on where the box's corner is.
void weigh_leg(Leg leg, SlotPositions at, std::span<const Canvas::Span> spans, bool keep_higher,
               float* weights) {
  const auto [along_x, along_y, along_z] = leg.along;
  const float squared_length = along_x * along_x + along_y * along_y + along_z * along_z;
  const F32 per_length = f32(squared_length > 0 ? 1 / squared_length : 0);
  const F32 per_falloff = f32(leg.falloff > 0 ? 1 / leg.falloff : 0);
  for (const Canvas::Span span : spans) {
    for (std::size_t i = span.begin; i < span.end; i += kLanes) {
      F32 x = to_float(load(at[0] + i) - i32(leg.start[0]));
      F32 y = leg.sphere ? to_float(load(at[1] + i) - i32(leg.start[1])) : f32(0);
      F32 z = to_float(load(at[2] + i) - i32(leg.start[2]));
      if (squared_length > 0) {
        const F32 dot = x * f32(along_x) + y * f32(along_y) + z * f32(along_z);
        const F32 share = hn::Clamp(dot * per_length, f32(0), f32(1));
        x -= share * f32(along_x);
        y -= share * f32(along_y);
        z -= share * f32(along_z);
      }
      const F32 squared = x * x + y * y + z * z;
      F32 weight = pick(squared <= f32(leg.radius * leg.radius), f32(leg.pressure), f32(0));
      if (leg.falloff > 0) {
        weight *= hn::Clamp((f32(leg.radius) - hn::Sqrt(squared)) * per_falloff, f32(0), f32(1));
      }
      store(keep_higher ? hn::Max(weight, load(weights + i)) : weight, weights + i);
    }
  }
}

// A stroke of weight w moves toward its target from the lowest (to paint) or the highest (to erase)
// coverage that the place has had, which the stroke itself does not change. So it is a target
// however soft or light it is, and paint strokes give the same in any order.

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

HWY_EXPORT(weigh_leg);
HWY_EXPORT(blend);

namespace {

std::size_t leg_count(const PaintBrush& brush) {
  return std::max<std::size_t>(brush.path.size() - 1, 1);
}

const Point& end_of(const PaintBrush& brush, std::size_t leg) {
  return brush.path[std::min(leg + 1, brush.path.size() - 1)];
}

// In metres from the path, with room for the rounding of floats.
double reach_of_leg(const PaintBrush& brush, const Point& from, const Point& to) {
  const double radius = brush.stamp ? brush.radius * std::numbers::sqrt2 : brush.radius;
  const double length = std::abs(to.x - from.x) + std::abs(to.y - from.y) + std::abs(to.z - from.z);
  return radius + 1e-5 * (radius + length) + 2 * kPositionStep;
}

Box bounds_of_leg(const PaintBrush& brush, std::size_t leg) {
  const Point& from = brush.path[leg];
  const Point& to = end_of(brush, leg);
  const double reach = reach_of_leg(brush, from, to);
  return Box::of({std::min(from.x, to.x) - reach, std::min(from.z, to.z) - reach,
                  std::max(from.x, to.x) + reach, std::max(from.z, to.z) + reach});
}

Box part_of_leg(const PaintBrush& brush, std::size_t leg, const Box& box) {
  const Box part = bounds_of_leg(brush, leg).cut_to(box);
  if (part.empty() || brush.path.size() == 1) {
    return part;
  }
  // A slanting leg misses most of its bounds: those parts lie wholly to one side of it.
  const Point& from = brush.path[leg];
  const Point& to = end_of(brush, leg);
  const double dx = to.x - from.x;
  const double dz = to.z - from.z;
  const auto [x0, z0, x1, z1] = part.region();
  const double aside = std::abs(((x0 + x1) / 2 - from.x) * dz - ((z0 + z1) / 2 - from.z) * dx) -
                       ((x1 - x0) * std::abs(dz) + (z1 - z0) * std::abs(dx)) / 2;
  return aside > reach_of_leg(brush, from, to) * std::sqrt(dx * dx + dz * dz) ? Box{} : part;
}

Leg leg_of(const PaintBrush& brush, std::size_t leg, const Box& box) {
  const auto units = [&](const Point& point) {
    return std::array{units_nearest(point.x) - box.x0, brush.sphere ? units_nearest(point.y) : 0,
                      units_nearest(point.z) - box.z0};
  };
  const auto from = units(brush.path[leg]);
  const auto to = units(end_of(brush, leg));
  const double falloff = std::min(brush.falloff, brush.radius) * kUnitsPerMetre;
  Leg made{.sphere = brush.sphere,
           .radius = static_cast<float>(brush.radius * kUnitsPerMetre),
           .falloff = falloff < 1 ? 0 : static_cast<float>(falloff),
           .pressure = static_cast<float>(brush.pressure)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    made.start[axis] = static_cast<std::int32_t>(from[axis]);
    made.along[axis] = static_cast<float>(to[axis] - from[axis]);
  }
  return made;
}

// `u` and `v` run from 0 to 1 across the image.
double read_stamp(const Mask& mask, double u, double v) {
  const Raster& raster = *mask.weights;
  const int columns = std::min(raster.columns(), 2);
  const int rows = std::min(raster.rows(), 2);
  const double x = u * (raster.columns() - 1);
  const double z = v * (raster.rows() - 1);
  const int column = std::min(static_cast<int>(x), raster.columns() - columns);
  const int row = std::min(static_cast<int>(z), raster.rows() - rows);
  std::array<float, 4> corners{};
  raster.read({column, row, columns, rows}, corners.data());
  const auto along_row = [&](int first) {
    return corners[first] + (corners[first + columns - 1] - corners[first]) * (x - column);
  };
  const double top = along_row(0);
  const double stored = top + (along_row((rows - 1) * columns) - top) * (z - row);
  double weight = stored > 0 ? std::min(stored / raster.traits().full_scale, 1.0) : 0;
  weight = mask.invert ? 1 - weight : weight;
  return mask.threshold ? (weight >= *mask.threshold ? 1 : 0) : weight;
}

}  // namespace

Box bounds_of(const PaintBrush& brush) {
  Box all;
  for (std::size_t leg = 0; leg < leg_count(brush); ++leg) {
    all = hull(all, bounds_of_leg(brush, leg));
  }
  return all;
}

Box touched_part(const PaintBrush& brush, const Box& box) {
  Box all;
  for (std::size_t leg = 0; leg < leg_count(brush); ++leg) {
    all = hull(all, part_of_leg(brush, leg, box));
  }
  return all;
}

void Canvas::prepare(const Box& box, const Candidates& rows, std::size_t brushes) {
  box_ = box;
  count_ = rows.count();
  const auto most_cells = static_cast<std::int64_t>(std::min(count_ / kRun, 16 * brushes) + 1);
  const auto cells_along = [&](std::int64_t side) { return ((side - 1) >> shift_) + 1; };
  for (shift_ = 0; cells_along(box.x1 - box.x0) * cells_along(box.z1 - box.z0) > most_cells;) {
    ++shift_;
  }
  columns_ = cells_along(box.x1 - box.x0);
  const std::int32_t* x = rows.x.data();
  const std::int32_t* y = rows.y.data();
  const std::int32_t* z = rows.z.data();
  const auto cell_of = [x, z, shift = shift_, columns = columns_](std::size_t row) {
    return (z[row] >> shift) * columns + (x[row] >> shift);
  };
  // Counts go two places on, so that filling leaves each cell's start in its own place.
  starts_.assign(columns_ * cells_along(box.z1 - box.z0) + 2, 0);
  std::uint32_t* starts = starts_.data();
  const std::size_t count = count_;
  for (std::size_t row = 0; row < count; ++row) {
    ++starts[cell_of(row) + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::uint32_t* row_of_slot = rows_.reserve(count);
  std::int32_t* slot_x = x_.reserve(padded_count());
  std::int32_t* slot_y = y_.reserve(padded_count());
  std::int32_t* slot_z = z_.reserve(padded_count());
  for (std::uint32_t row = 0; row < count; ++row) {
    row_of_slot[starts[cell_of(row) + 1]++] = row;
  }
  for (std::size_t slot = 0; slot < count; ++slot) {
    slot_x[slot] = x[row_of_slot[slot]];
    slot_y[slot] = y[row_of_slot[slot]];
    slot_z[slot] = z[row_of_slot[slot]];
  }
  for (std::int32_t* axis : {slot_x, slot_y, slot_z}) {
    std::fill_n(axis + count, kRun, 0);
  }
  weights_.reserve(padded_count());
}

float Canvas::chance_of(std::uint64_t id) {
  return unit_float(static_cast<std::uint32_t>(hash_combine(hash_text(0, "brush"), id)));
}

void Canvas::find_spans(const Box& part, std::vector<Span>& spans) const {
  spans.clear();
  if (part.empty()) {
    return;
  }
  const std::int64_t first_column = (part.x0 - box_.x0) >> shift_;
  const std::int64_t end_column = ((part.x1 - 1 - box_.x0) >> shift_) + 1;
  const std::int64_t last_row = (part.z1 - 1 - box_.z0) >> shift_;
  for (std::int64_t row = (part.z0 - box_.z0) >> shift_; row <= last_row; ++row) {
    const std::uint32_t* starts = &starts_[row * columns_];
    const Span span{starts[first_column] / kRun * kRun,
                    (starts[end_column] + kRun - 1) / kRun * kRun};
    if (!spans.empty() && span.begin <= spans.back().end) {
      spans.back().end = span.end;
    } else {
      spans.push_back(span);
    }
  }
}

std::span<const Canvas::Span> Canvas::weigh(const PaintBrush& brush) {
  find_spans(touched_part(brush, box_), spans_);
  const SlotPositions at{x_.data(), y_.data(), z_.data()};
  if (leg_count(brush) == 1 && !brush.stamp) {
    STREW_DISPATCH(weigh_leg)(leg_of(brush, 0, box_), at, spans_, false, weights());
    return spans_;
  }
  for (const Span& span : spans_) {
    std::fill(weights() + span.begin, weights() + span.end, 0.0F);
  }
  if (brush.stamp) {
    weigh_stamp(brush);
    return spans_;
  }
  for (std::size_t leg = 0; leg < leg_count(brush); ++leg) {
    find_spans(part_of_leg(brush, leg, box_), leg_spans_);
    STREW_DISPATCH(weigh_leg)(leg_of(brush, leg, box_), at, leg_spans_, true, weights());
  }
  return spans_;
}

void Canvas::weigh_stamp(const PaintBrush& brush) {
  const Stamp& stamp = *brush.stamp;
  const double columns = stamp.mask.weights->columns();
  const double rows = stamp.mask.weights->rows();
  const double half_width = brush.radius * columns / std::max(columns, rows);
  const double half_depth = brush.radius * rows / std::max(columns, rows);
  const double sine = portable::sin_degrees(stamp.angle);
  const double cosine = portable::cos_degrees(stamp.angle);
  const double falloff = std::min(brush.falloff, brush.radius);
  const Point& centre = brush.path.front();
  for_each_slot(spans_, [&](std::size_t slot) {
    const double x = metres(box_.x0 + x_[slot]) - centre.x;
    const double z = metres(box_.z0 + z_[slot]) - centre.z;
    const double across = x * cosine - z * sine;
    const double down = x * sine + z * cosine;
    const double above = brush.sphere ? std::abs(metres(y_[slot]) - centre.y) : 0;
    const double inside = std::min(
        {half_width - std::abs(across), half_depth - std::abs(down), brush.radius - above});
    if (inside >= 0) {
      weights_[slot] = static_cast<float>(
          brush.pressure * (inside < falloff ? inside / falloff : 1) *
          read_stamp(stamp.mask, (across / half_width + 1) / 2, (down / half_depth + 1) / 2));
    }
  });
}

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
              .reason = base == 0   ? "too little of it is painted"
                        : base >= 1 ? "strokes leave too little coverage"
                                    : "the coverage is too low",
              .key = "coverage",
              .remedy = base >= 1 ? "paint it, or take a stroke back with `strew undo`"
                                  : R"(paint it, or raise its "coverage")",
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
