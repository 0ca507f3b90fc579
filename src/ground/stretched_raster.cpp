#include "ground/stretched_raster.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ground/stretched_raster.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

HWY_INLINE F32 load_filled(const float* from, F32 hole) {
  const F32 value = load(from);
  return pick(hn::IsNaN(value), hole, value);
}

void blend_corners(const Quads& quads, std::size_t count, float stored_hole, float full_scale,
                   float* out) {
  const F32 hole = f32(stored_hole);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 across = hn::Clamp(load(&quads.across[i]), f32(0), f32(1));
    const F32 down = hn::Clamp(load(&quads.down[i]), f32(0), f32(1));
    const F32 top =
        lerp(load_filled(&quads.top_left[i], hole), load_filled(&quads.top_right[i], hole), across);
    const F32 bottom = lerp(load_filled(&quads.bottom_left[i], hole),
                            load_filled(&quads.bottom_right[i], hole), across);
    store(lerp(top, bottom, down) / f32(full_scale), out + i);
  }
}

Range range_of(const Patch& patch, const Window& window, float stored_hole) {
  const F32 first = f32(std::isnan(patch.values[0]) ? stored_hole : patch.values[0]);
  F32 least = first;
  F32 most = first;
  const auto columns = static_cast<std::size_t>(window.columns);
  for (int row = 0; row < window.rows; ++row) {
    const float* values = patch.values + row * patch.stride;
    for (std::size_t i = 0; i < columns; i += kLanes) {
      const F32 value = pick(hn::FirstN(kF32, std::min(kLanes, columns - i)),
                             load_filled(values + i, f32(stored_hole)), first);
      least = hn::Min(least, value);
      most = hn::Max(most, value);
    }
  }
  return {hn::GetLane(hn::MinOfLanes(kF32, least)), hn::GetLane(hn::MaxOfLanes(kF32, most))};
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(blend_corners);
HWY_EXPORT(range_of);

namespace {

// A single column or row is repeated, so that there is a quad to read.
SharedRaster at_least_two_by_two(const SharedRaster& raster) {
  if (raster->columns() > 1 && raster->rows() > 1) {
    return raster;
  }
  const int columns = std::max(raster->columns(), 2);
  const int rows = std::max(raster->rows(), 2);
  std::vector<float> values;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      raster->read({column % raster->columns(), row % raster->rows(), 1, 1},
                   &values.emplace_back());
      values.back() /= raster->traits().full_scale;
    }
  }
  return make_raster(std::move(values), columns, rows);
}

}  // namespace

StretchedRaster::StretchedRaster(const SharedRaster& raster, const Region& extent, float hole_value)
    : grid_(at_least_two_by_two(raster), extent),
      stored_hole_(hole_value * grid_.raster().traits().full_scale) {}

void StretchedRaster::sample(const Points& points, float* out, Scratch& scratch) const {
  const Quads& quads = grid_.quads_under(points, scratch);
  const float full_scale = grid_.raster().traits().full_scale;
  STREW_DISPATCH(blend_corners)(quads, points.count, stored_hole_, full_scale, out);
}

std::optional<Range> StretchedRaster::range_in(const Box& box, double budget,
                                               Scratch& scratch) const {
  const Window window = grid_.window_of(box);
  const std::size_t size = static_cast<std::size_t>(window.columns) * window.rows;
  if (static_cast<double>(size) > budget) {
    return std::nullopt;
  }
  // The window is kept, since the box's candidates are about to be sampled.
  PatchReader reader(grid_, window, size, scratch);
  const Range stored = STREW_DISPATCH(range_of)(reader.read(window), window, stored_hole_);
  const double full_scale = grid_.raster().traits().full_scale;
  return Range{stored.min / full_scale, stored.max / full_scale};
}

}  // namespace strew
#endif
