#include "bake/trails/track.hpp"

#include <cassert>
#include <cmath>

#include "base/simd.hpp"

#include <hwy/cache_control.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bake/trails/canvas.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#ifndef STREW_CANVAS_SHARED
#define STREW_CANVAS_SHARED
namespace strew::bake {
namespace {

// A patch's value for 1. A power of two, so that 1 is exact.
constexpr float kPatchOne = 16384;
// Rows are read and written in whole vectors, which may pass their ends by less than this.
constexpr std::size_t kSlack = 16;
constexpr std::size_t kCacheLine = 64;

struct Blend {
  const std::int16_t* patch;
  std::size_t patch_stride;
  float* canvas;
  std::size_t canvas_stride;
  std::size_t columns, rows;
  float opacity;
  const std::int16_t* next;  ///< The patch to fetch meanwhile.
  std::size_t next_size;
};

}  // namespace
}  // namespace strew::bake
#endif

HWY_BEFORE_NAMESPACE();
namespace strew::bake::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kSlack>;

HWY_INLINE hn::Vec<Floats> load_patch(const std::int16_t* values) {
  const hn::Rebind<std::int16_t, Floats> shorts;
  const hn::Rebind<std::int32_t, Floats> ints;
  return hn::ConvertTo(Floats(), hn::PromoteTo(ints, hn::LoadU(shorts, values)));
}

HWY_INLINE void blend_component(const std::int16_t* over, hn::Vec<Floats> alpha, float* under) {
  const auto old = hn::LoadU(Floats(), under);
  hn::StoreU(hn::Add(old, hn::Mul(alpha, hn::Sub(load_patch(over), old))), Floats(), under);
}

void blend_patch(Blend job) {
  const Floats floats;
  const std::size_t lanes = hn::Lanes(floats);
  const std::size_t last = (job.columns - 1) / lanes * lanes;
  const auto opacity = hn::Set(floats, job.opacity / kPatchOne);
  const auto last_opacity = hn::IfThenElseZero(hn::FirstN(floats, job.columns - last), opacity);
  std::size_t fetched = 0;
  for (std::size_t row = 0; row < job.rows; ++row) {
    const std::size_t due = std::min(3 * (row + 1) * job.patch_stride + kSlack, job.next_size);
    for (; fetched < due; fetched += kCacheLine / sizeof(*job.next)) {
      hwy::Prefetch(job.next + fetched);
    }
    const std::int16_t* over = job.patch + 3 * row * job.patch_stride;
    float* under = job.canvas + 2 * row * job.canvas_stride;
    for (std::size_t i = 0; i <= last; i += lanes) {
      const auto alpha =
          hn::Mul(load_patch(over + 2 * job.patch_stride + i), i < last ? opacity : last_opacity);
      blend_component(over + i, alpha, under + i);
      blend_component(over + job.patch_stride + i, alpha, under + job.canvas_stride + i);
    }
  }
}

}  // namespace
}  // namespace strew::bake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::bake {
namespace {

HWY_EXPORT(blend_patch);

// Rounds to the nearest; the shift makes the value positive, so that truncating floors it.
std::int16_t to_patch(float value) {
  constexpr int kShift = 32768;
  return static_cast<std::int16_t>(static_cast<int>(value * kPatchOne + (kShift + 0.5F)) - kShift);
}

}  // namespace

TexelBox box_of(const Track& track, const Drop& drop, double texel) {
  const double reach = 0.5 * track.actor().diameter * track.sampler().reach();
  const auto first_from = [&](double metres) {
    return static_cast<std::int64_t>(std::ceil(metres / texel - 0.5));
  };
  return {first_from(drop.position.x - reach), first_from(drop.position.z - reach),
          first_from(drop.position.x + reach), first_from(drop.position.z + reach)};
}

Patch make_patch(const Track& track, const Drop& drop, double texel, const TexelBox& box) {
  assert(!box.empty());
  const auto columns = static_cast<std::size_t>(columns_in(box));
  Patch patch{box, std::vector<std::int16_t>(3 * columns * rows_in(box) + kSlack)};
  const double half_width = 0.5 * track.actor().diameter;
  const auto offset = [&](std::int64_t index, double centre) {
    return ((static_cast<double>(index) + 0.5) * texel - centre) / half_width;
  };
  // Counting from the whole brush's edge gives a texel one value, however the brush is cut.
  const std::int64_t left = box_of(track, drop, texel).x0;
  std::vector<BrushTexel> texels(columns);
  std::int16_t* values = patch.values.data();
  for (std::int64_t row = box.z0; row < box.z1; ++row, values += 3 * columns) {
    track.sampler().sample_row({offset(left, drop.position.x), offset(row, drop.position.z)},
                               texel / half_width, box.x0 - left, static_cast<int>(columns),
                               drop.facing, texels.data());
    for (std::size_t i = 0; i < columns; ++i) {
      values[i] = to_patch(texels[i].x);
      values[columns + i] = to_patch(texels[i].z);
      values[2 * columns + i] = to_patch(texels[i].opacity);
    }
  }
  return patch;
}

void Canvas::reset(const TexelBox& box) {
  box_ = box;
  stride_ = columns_in(box) + kSlack;
  values_.assign(2 * stride_ * rows_in(box), 0);
}

void Canvas::lay(const Patch& patch, float opacity, const Patch& next) {
  const TexelBox shown = patch.box.cut_to(box_);
  if (shown.empty()) {
    return;
  }
  const std::size_t columns = columns_in(patch.box);
  const Blend job{
      .patch = &patch.values[3 * (shown.z0 - patch.box.z0) * columns + (shown.x0 - patch.box.x0)],
      .patch_stride = columns,
      .canvas = &values_[2 * (shown.z0 - box_.z0) * stride_ + (shown.x0 - box_.x0)],
      .canvas_stride = stride_,
      .columns = static_cast<std::size_t>(columns_in(shown)),
      .rows = static_cast<std::size_t>(rows_in(shown)),
      .opacity = opacity,
      .next = next.values.data(),
      .next_size = next.values.size()};
  STREW_DISPATCH(blend_patch)(job);
}

void Canvas::encode(float* texel) const {
  for (std::int64_t row = 0; row < rows_in(box_); ++row) {
    const float* values = &values_[2 * stride_ * row];
    for (std::int64_t column = 0; column < columns_in(box_); ++column, texel += 4) {
      texel[0] = encode_component(values[column] / kPatchOne);
      texel[1] = encode_component(values[stride_ + column] / kPatchOne);
    }
  }
}

}  // namespace strew::bake
#endif
