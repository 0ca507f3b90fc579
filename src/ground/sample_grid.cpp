#include "ground/sample_grid.hpp"

#include <array>
#include <memory>
#include <utility>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ground/sample_grid.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// The vector form of SampleAxis, for offsets from `corner`.
void locate(const SampleAxis& axis, std::int64_t corner, const std::int32_t* offsets,
            std::size_t count, std::int32_t* quads, float* shares) {
  constexpr hn::ScalableTag<double> kF64;
  constexpr hn::Rebind<std::int32_t, decltype(kF64)> kHalfI32;
  constexpr hn::Rebind<float, decltype(kF64)> kHalfF32;
  const auto start = hn::Set(kF64, static_cast<double>(corner));
  const auto first = hn::Set(kF64, axis.first);
  const auto per_unit = hn::Set(kF64, axis.per_unit);
  const auto last_quad = hn::Set(kF64, axis.last_quad);
  for (std::size_t i = 0; i < count; i += hn::MaxLanes(kF64)) {
    const auto unit = hn::PromoteTo(kF64, hn::LoadU(kHalfI32, offsets + i)) + start;
    const auto coordinate = (unit - first) * per_unit;
    const auto quad = hn::DemoteTo(kHalfI32, hn::Clamp(coordinate, hn::Zero(kF64), last_quad));
    hn::StoreU(quad, kHalfI32, quads + i);
    hn::StoreU(hn::DemoteTo(kHalfF32, coordinate - hn::PromoteTo(kF64, quad)), kHalfF32,
               shares + i);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(locate);

namespace {

constexpr std::size_t kRoomForPatches = 1024;
// A patch read alone costs as much as this many samples of a window. A window that fits a core's
// cache is cheaper, and often serves the next layer too.
constexpr std::size_t samples_for_a_patch(std::size_t window_size) {
  return window_size <= std::size_t{1} << 17U ? 250 : 30;
}

struct PatchValues : Buffer<float> {};

struct KeptWindow {
  std::weak_ptr<const Raster> raster;
  Window window;
  Buffer<float> values;
};

// One for each of the rasters that were read most lately.
struct KeptWindows {
  std::array<KeptWindow, 6> kept;
  std::size_t next = 0;
  std::size_t largest = 0;  // All have room for it, so that a warm thread allocates nothing.

  KeptWindow& of(const SharedRaster& raster) {
    for (KeptWindow& one : kept) {
      if (one.raster.lock() == raster) {
        return one;
      }
    }
    KeptWindow& oldest = kept[next++ % kept.size()];
    oldest.raster = raster;
    oldest.window = {};
    return oldest;
  }

  void make_room(std::size_t size) {
    if (size > largest) {
      largest = size;
      for (KeptWindow& one : kept) {
        one.values.reserve(size);
      }
    }
  }
};

bool holds(const Window& outer, const Window& inner) {
  return inner.column >= outer.column && inner.row >= outer.row &&
         inner.column + inner.columns <= outer.column + outer.columns &&
         inner.row + inner.rows <= outer.row + outer.rows;
}

// A little more all round, so that the same read serves for sinking.
Window widened(const Window& window, const Raster& raster) {
  const int margin = std::min({window.columns / 16, window.rows / 16, 4});
  const int column = std::max(window.column - margin, 0);
  const int row = std::max(window.row - margin, 0);
  return {column, row, std::min(window.column + window.columns + margin, raster.columns()) - column,
          std::min(window.row + window.rows + margin, raster.rows()) - row};
}

SampleAxis axis_of(double from, double to, int samples) {
  return {from * kUnitsPerMetre, (samples - 1) / ((to - from) * kUnitsPerMetre), samples - 2};
}

std::size_t size_of(const Window& window) {
  return static_cast<std::size_t>(window.columns) * window.rows;
}

}  // namespace

SampleGrid::SampleGrid(SharedRaster raster, const Region& extent)
    : raster_(std::move(raster)),
      x_(axis_of(extent.x0, extent.x1, raster_->columns())),
      z_(axis_of(extent.z0, extent.z1, raster_->rows())) {}

Window SampleGrid::window_of(const Box& box) const {
  const int column = x_.quad(x_.coordinate(box.x0));
  const int row = z_.quad(z_.coordinate(box.z0));
  return {column, row, x_.quad(x_.coordinate(box.x1)) - column + 2,
          z_.quad(z_.coordinate(box.z1)) - row + 2};
}

const Quads& SampleGrid::quads_under(const Points& points, Scratch& scratch) const {
  auto& quads = scratch.get<Quads>();
  const std::size_t count = points.count;
  std::int32_t* column = quads.column.reserve(count);
  std::int32_t* row = quads.row.reserve(count);
  STREW_DISPATCH(locate)(x_, points.box.x0, points.x, count, column, quads.across.reserve(count));
  STREW_DISPATCH(locate)(z_, points.box.z0, points.z, count, row, quads.down.reserve(count));

  float* top_left = quads.top_left.reserve(count);
  float* top_right = quads.top_right.reserve(count);
  float* bottom_left = quads.bottom_left.reserve(count);
  float* bottom_right = quads.bottom_right.reserve(count);
  PatchReader reader(*this, window_of(points.box), count, scratch);
  reader.with_source([&](const auto& read) {
    for (std::size_t i = 0; i < count; ++i) {
      const Patch patch = read(Window{column[i], row[i], 2, 2});
      top_left[i] = patch.values[0];
      top_right[i] = patch.values[1];
      bottom_left[i] = patch.values[patch.stride];
      bottom_right[i] = patch.values[patch.stride + 1];
    }
  });
  return quads;
}

PatchReader::PatchReader(const SampleGrid& grid, const Window& window, std::size_t points,
                         Scratch& scratch)
    : raster_(grid.raster()), patch_(scratch.get<PatchValues>()) {
  patch_.reserve(kRoomForPatches);
  auto& windows = scratch.get<KeptWindows>();
  KeptWindow& kept = windows.of(grid.shared_raster());
  if (!holds(kept.window, window)) {
    if (size_of(window) > samples_for_a_patch(size_of(window)) * points) {
      return;
    }
    const Window wider = widened(window, raster_);
    kept.window = {};
    windows.make_room(size_of(wider));
    raster_.read(wider, kept.values.data());
    kept.window = wider;
  }
  window_ = kept.window;
  whole_ = kept.values.data();
}

Patch PatchReader::read_alone(const Window& patch) {
  raster_.read(patch, patch_.reserve(size_of(patch)));
  return {patch_.data(), static_cast<std::size_t>(patch.columns)};
}

}  // namespace strew
#endif
