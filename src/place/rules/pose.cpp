// The random scale and rotation that an instance's style gives it.

#include <cassert>

#include "base/simd.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"

#ifndef STREW_PLACE_POSE_TYPES
#define STREW_PLACE_POSE_TYPES
namespace strew {

// One number of every style of a layer.
struct Setting {
  std::vector<float> by_style;
  bool same = true;

  template <class Get>
  Setting(const LayerPlan& layer, const Get& get) {
    for (const PoseStyle& style : layer.styles) {
      by_style.push_back(static_cast<float>(get(style)));
      same = same && by_style.back() == by_style.front();
    }
  }
  [[nodiscard]] bool all_zero() const { return same && by_style.front() == 0; }
};

struct RangeSetting {
  Setting min, max;

  RangeSetting(const LayerPlan& layer, Range PoseStyle::*range)
      : min(layer, [&](const PoseStyle& style) { return (style.*range).min; }),
        max(layer, [&](const PoseStyle& style) { return (style.*range).max; }) {}
};

struct ScaleSettings {
  RangeSetting x, y, z;
  Setting per_axis, footprint;
};

struct RotationSettings {
  RangeSetting yaw;
  Setting tilt, align, align_max;
};

}  // namespace strew
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "place/rules/pose.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// The random numbers and settings of one vector of rows.
struct Draws {
  U32 noise, style;

  [[nodiscard]] HWY_INLINE F32 random(Purpose purpose) const {
    return unit(mix(noise + u32(salt_of(purpose))));
  }

  [[nodiscard]] HWY_INLINE F32 of(const Setting& setting) const {
    if (setting.same) {
      return f32(setting.by_style.front());
    }
    const U32 last = u32(static_cast<std::uint32_t>(setting.by_style.size() - 1));
    return hn::GatherIndex(kF32, setting.by_style.data(), as_signed(hn::Min(style, last)));
  }

  [[nodiscard]] HWY_INLINE F32 within(const RangeSetting& range, Purpose purpose) const {
    const F32 most = of(range.max);
    const F32 value = lerp(of(range.min), most, random(purpose));
    return pick(value < most, value, most);
  }
};

void draw_scales(const ScaleSettings& settings, Candidates& rows) {
  assert(rows.count() == 0 || (rows.noise.live() && rows.style.live()));
  float* out_x = rows.write(rows.scale_x);
  float* out_y = rows.write(rows.scale_y);
  float* out_z = rows.write(rows.scale_z);
  float* footprint = rows.write(rows.footprint);
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const Draws draws{load(&rows.noise[i]), load(&rows.style[i])};
    const F32 size = rows.size.live() ? load(&rows.size[i]) : f32(1);
    const F32 x = draws.within(settings.x, Purpose::scale_x) * size;
    F32 y = x;
    F32 z = x;
    if (!settings.per_axis.all_zero()) {
      const auto per_axis = draws.of(settings.per_axis) > f32(0);
      y = pick(per_axis, draws.within(settings.y, Purpose::scale_y) * size, x);
      z = pick(per_axis, draws.within(settings.z, Purpose::scale_z) * size, x);
    }
    store(x, out_x + i);
    store(y, out_y + i);
    store(z, out_z + i);
    store(draws.of(settings.footprint) * hn::Max(x, z), footprint + i);
  }
}

struct Rotation {
  F32 x, y, z, w;

  // Then tips the up axis by `degrees` toward (toward_x, toward_z), which is `length` long.
  // No degrees leave it exactly as it is.
  HWY_INLINE void lean(F32 toward_x, F32 toward_z, F32 length, F32 degrees) {
    const SineCosine half = sin_cos_degrees(degrees * f32(0.5F));
    const F32 sine = pick(length > f32(0), half.sine / length, f32(0));
    const F32 axis_x = toward_z * sine;
    const F32 axis_z = hn::Neg(toward_x * sine);
    *this = {half.cosine * x + axis_x * w - axis_z * y, half.cosine * y + axis_z * x - axis_x * z,
             half.cosine * z + axis_z * w + axis_x * y, half.cosine * w - axis_x * x - axis_z * z};
  }
};

void draw_rotations(const RotationSettings& settings, Candidates& rows) {
  const std::array<float*, 4> out{rows.write(rows.rotation_x), rows.write(rows.rotation_y),
                                  rows.write(rows.rotation_z), rows.write(rows.rotation_w)};
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const Draws draws{load(&rows.noise[i]), load(&rows.style[i])};
    const F32 heading = rows.heading.live() ? load(&rows.heading[i]) : f32(0);
    const SineCosine yaw =
        sin_cos_degrees((draws.within(settings.yaw, Purpose::yaw) + heading) * f32(0.5F));
    Rotation rotation{f32(0), yaw.sine, f32(0), yaw.cosine};
    if (!settings.align.all_zero()) {
      F32 x = hn::Neg(load(&rows.gradient_x[i]));
      const F32 z = hn::Neg(load(&rows.gradient_z[i]));
      F32 length = hn::Sqrt(x * x + z * z);
      F32 angle = atan_degrees(length);
      if (rows.underside.live()) {
        const auto down = hn::RebindMask(kF32, load(&rows.underside[i]) != u32(0));
        // On a level ceiling any way over will do.
        const auto level = hn::And(down, length < f32(1e-12F));
        angle = pick(down, f32(180) - angle, angle);
        x = pick(level, f32(1), x);
        length = pick(level, f32(1), length);
      }
      const F32 wanted = angle * draws.of(settings.align);
      rotation.lean(x, z, length, hn::Min(wanted, draws.of(settings.align_max)));
    }
    if (rows.lean_x.live()) {
      const F32 x = load(&rows.lean_x[i]);
      const F32 z = load(&rows.lean_z[i]);
      const F32 length = hn::Sqrt(x * x + z * z);
      rotation.lean(x, z, length, length);
    }
    if (!settings.tilt.all_zero()) {
      const SineCosine toward = sin_cos_degrees(draws.random(Purpose::tilt_direction) * f32(360));
      // The root spreads the tips evenly over the cone.
      rotation.lean(toward.cosine, toward.sine, f32(1),
                    draws.of(settings.tilt) * hn::Sqrt(draws.random(Purpose::tilt)));
    }
    // Adding 0 turns -0 into 0, so that skipping a lean of no degrees changes no bit.
    store(rotation.x + f32(0), out[0] + i);
    store(rotation.y + f32(0), out[1] + i);
    store(rotation.z + f32(0), out[2] + i);
    store(rotation.w + f32(0), out[3] + i);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(draw_scales);
HWY_EXPORT(draw_rotations);

SharedStep make_scale_step(const LayerPlan& layer) {
  const ScaleSettings settings{
      {layer, &PoseStyle::scale_x},
      {layer, &PoseStyle::scale_y},
      {layer, &PoseStyle::scale_z},
      {layer, [](const PoseStyle& style) { return style.uniform_scale ? 0 : 1; }},
      {layer, [](const PoseStyle& style) { return style.footprint; }}};
  return make_step({.stage = Stage::scale, .kind = Kind::assign, .name = "scale"},
                   [settings](Work& work) {
                     STREW_DISPATCH(draw_scales)
                     (settings, work.rows);
                   });
}

SharedStep make_rotation_step(const LayerPlan& layer) {
  const RotationSettings settings{{layer, &PoseStyle::yaw},
                                  {layer, [](const PoseStyle& style) { return style.tilt; }},
                                  {layer, [](const PoseStyle& style) { return style.align; }},
                                  {layer, [](const PoseStyle& style) { return style.align_max; }}};
  return make_step({.stage = Stage::rotation, .kind = Kind::assign, .name = "rotation"},
                   [settings](Work& work) {
                     STREW_DISPATCH(draw_rotations)
                     (settings, work.rows);
                   });
}

void plan_scale(LayerDraft& draft) { draft.add(make_scale_step(draft.plan)); }

void plan_rotation(LayerDraft& draft) { draft.add(make_rotation_step(draft.plan)); }

}  // namespace strew
#endif
