#include "ground/sample_grid.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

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
  const auto start = f64(static_cast<double>(corner));
  const auto first = f64(axis.first);
  const auto per_unit = f64(axis.per_unit);
  const auto last_quad = f64(axis.last_quad);
  for (std::size_t i = 0; i < count; i += kDoubleLanes) {
    const auto unit = load_widened(offsets + i) + start;
    const auto coordinate = (unit - first) * per_unit;
    const auto quad =
        hn::DemoteTo(kNarrow<std::int32_t>, hn::Clamp(coordinate, hn::Zero(kF64), last_quad));
    hn::StoreU(quad, kNarrow<std::int32_t>, quads + i);
    store_narrowed(coordinate - hn::PromoteTo(kF64, quad), shares + i);
  }
}

HWY_INLINE F32 filled(F32 value, F32 hole) { return pick(hn::IsNaN(value), hole, value); }

void blend_corners(const Quads& quads, float stored_hole, float full_scale, float* out) {
  const F32 hole = f32(stored_hole);
  for (std::size_t i = 0; i < quads.count; i += kLanes) {
    const F32 across = hn::Clamp(load(&quads.across[i]), f32(0), f32(1));
    const F32 down = hn::Clamp(load(&quads.down[i]), f32(0), f32(1));
    const auto along = [&](const float* edge) HWY_ATTR {
      F32 left;
      F32 right;
      hn::LoadInterleaved2(kF32, edge, left, right);
      return lerp(filled(left, hole), filled(right, hole), across);
    };
    store(lerp(along(&quads.top[2 * i]), along(&quads.bottom[2 * i]), down) / f32(full_scale),
          out + i);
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
                             filled(load(values + i), f32(stored_hole)), first);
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

HWY_EXPORT(locate);
HWY_EXPORT(blend_corners);
HWY_EXPORT(range_of);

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
  std::array<KeptWindow, 12> kept;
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

SampleGrid::SampleGrid(SharedRaster raster, const Region& extent)
    : raster_(std::move(raster)),
      x_(axis_of(extent.x0, extent.x1, raster_->columns())),
      z_(axis_of(extent.z0, extent.z1, raster_->rows())) {
  assert(raster_->columns() >= 2 && raster_->rows() >= 2);
}

Window SampleGrid::window_of(const Box& box) const {
  const int column = x_.quad(x_.coordinate(box.x0));
  const int row = z_.quad(z_.coordinate(box.z0));
  return {column, row, x_.quad(x_.coordinate(box.x1)) - column + 2,
          z_.quad(z_.coordinate(box.z1)) - row + 2};
}

void SampleGrid::find_quads(const Points& points, std::size_t first, PatchReader& reader,
                            Quads& quads) const {
  const std::size_t count = quads.count = std::min(Quads::kMost, points.count - first);
  const auto place = STREW_DISPATCH(locate);
  place(x_, points.box.x0, points.x + first, count, quads.column.data(), quads.across.data());
  place(z_, points.box.z0, points.z + first, count, quads.row.data(), quads.down.data());
  reader.with_source([&quads, count](const auto& read) {
    for (std::size_t i = 0; i < count; ++i) {
      const Patch patch = read(Window{quads.column[i], quads.row[i], 2, 2});
      std::memcpy(&quads.top[2 * i], patch.values, 2 * sizeof(float));
      std::memcpy(&quads.bottom[2 * i], patch.values + patch.stride, 2 * sizeof(float));
    }
  });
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

StretchedRaster::StretchedRaster(const SharedRaster& raster, const Region& extent, float hole_value)
    : grid_(at_least_two_by_two(raster), extent),
      stored_hole_(hole_value * grid_.raster().traits().full_scale) {}

void StretchedRaster::sample(const Points& points, float* out, Scratch& scratch) const {
  const float full_scale = grid_.raster().traits().full_scale;
  grid_.for_each_quads(points, scratch, [&](std::size_t first, const Quads& quads) {
    STREW_DISPATCH(blend_corners)(quads, stored_hole_, full_scale, out + first);
  });
}

std::optional<Range> StretchedRaster::range_in(const Box& box, double budget,
                                               Scratch& scratch) const {
  const Window window = grid_.window_of(box);
  const std::size_t size = size_of(window);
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
