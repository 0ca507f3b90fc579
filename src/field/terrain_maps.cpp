// Maps of a heightmap's form: gradients, curvature, relief, occlusion and shadow.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "base/per_thread.hpp"
#include "field/source.hpp"
#include "ground/sample_grid.hpp"
#include "ground/steps.hpp"
#include "math/portable_math.hpp"

namespace strew::field {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

struct Offset {
  int columns = 0, rows = 0;

  Offset operator-() const { return {-columns, -rows}; }
  friend bool operator==(const Offset&, const Offset&) = default;
};

using Floats = std::vector<float>;

std::size_t samples_in(const Window& window) {
  return static_cast<std::size_t>(window.columns) * window.rows;
}

// One thread's memory for a window.
struct Buffers {
  Floats centre, one_way, other_way, horizon, other_horizon;
  Floats around;  // All that the window reads, if that was read at once.
};

// A map made from the rises between each sample and those at fixed offsets from it.
class DerivedMap : public Raster {
 public:
  // It reads `land.heights`, and takes `land.step` off each rise to a horizon.
  DerivedMap(const Terrain& terrain, UnroundedHeights land)
      : Raster({terrain.heights->columns(), terrain.heights->rows()}),
        land_(std::move(land)),
        frame_(frame_of(terrain)) {}

  void read(const Window& window, float* values) const final {
    auto& buffers = per_thread<Buffers>();
    // Unless the window is small beside its offsets, they read mostly the same samples.
    const Window around{window.column - farthest_.columns, window.row - farthest_.rows,
                        window.columns + 2 * farthest_.columns, window.rows + 2 * farthest_.rows};
    buffers.around.clear();
    if (samples_in(around) < 7 * samples_in(window)) {
      read_heights(around, buffers.around);
    }
    std::fill_n(values, samples_in(window), 0.0F);
    compute(window, buffers, values);
  }

  [[nodiscard]] double reach() const {
    return length({farthest_.columns + 1, farthest_.rows + 1}) + land_.reach;
  }

 protected:
  // `values` start at 0.
  virtual void compute(const Window& window, Buffers& buffers, float* values) const = 0;

  [[nodiscard]] const MapPoint& spacing() const { return frame_.spacing; }

  [[nodiscard]] double length(const Offset& offset) const {
    const double x = offset.columns * spacing().x;
    const double z = offset.rows * spacing().z;
    return std::sqrt(x * x + z * z);
  }

  // The nearest to a vector in metres, which the map may then read in either direction.
  Offset use_offset(double x, double z, int least = 0) {
    const auto samples = [&](double count) {
      return static_cast<int>(std::copysign(
          std::clamp<double>(std::floor(std::abs(count) + 0.5), least, 1 << 24), count));
    };
    const Offset offset{samples(x / spacing().x), samples(z / spacing().z)};
    farthest_ = {std::max(farthest_.columns, std::abs(offset.columns)),
                 std::max(farthest_.rows, std::abs(offset.rows))};
    return offset;
  }

  // Offsets along a bearing, from `reach` inward, each nearer than the last by `ratio`.
  std::vector<Offset> use_ray(double bearing, double reach, double ratio) {
    const double nearest = std::min(spacing().x, spacing().z);
    std::vector<Offset> ray;
    for (double distance = std::max(reach, nearest); distance >= std::max(nearest, reach / 64);
         distance /= ratio) {
      const Offset offset = use_offset(portable::sin_degrees(bearing) * distance,
                                       -portable::cos_degrees(bearing) * distance);
      if (offset != Offset{} && (ray.empty() || offset != ray.back())) {
        ray.push_back(offset);
      }
    }
    return ray;
  }

  // The stored heights at `offset` from each sample of the window, which may be put in `room`.
  Patch heights_at(const Window& window, const Offset& offset, const Buffers& buffers,
                   Floats& room) const {
    if (buffers.around.empty()) {
      read_heights(
          {window.column + offset.columns, window.row + offset.rows, window.columns, window.rows},
          room);
      return {room.data(), static_cast<std::size_t>(window.columns)};
    }
    const std::size_t stride = window.columns + 2 * farthest_.columns;
    return {
        &buffers
             .around[(farthest_.rows + offset.rows) * stride + farthest_.columns + offset.columns],
        stride};
  }

  // Turns a difference of stored heights into metres times `factor`.
  [[nodiscard]] float scale_for(double factor) const {
    return static_cast<float>(frame_.height_scale * factor);
  }

  static constexpr float kNoHorizon = -1e15F;

  // The steepest rise over run along a ray, or its reverse.
  void read_horizon(const Window& window, const std::vector<Offset>& ray, bool reverse,
                    Buffers& buffers, Floats& horizon) const {
    horizon.assign(samples_in(window), kNoHorizon);
    const Patch centre = heights_at(window, {}, buffers, buffers.centre);
    const auto columns = static_cast<std::size_t>(window.columns);
    for (const Offset& offset : ray) {
      const Patch there = heights_at(window, reverse ? -offset : offset, buffers, buffers.one_way);
      const float scale = scale_for(1 / length(offset));
      const auto doubt = static_cast<float>(land_.step / length(offset));
      for (int row = 0; row < window.rows; ++row) {
        const float* from = centre.values + row * centre.stride;
        const float* to = there.values + row * there.stride;
        float* steepest = &horizon[row * columns];
        for (std::size_t i = 0; i < columns; ++i) {
          const float rise = (to[i] - from[i]) * scale - doubt;
          steepest[i] = rise > steepest[i] ? rise : steepest[i];
        }
      }
    }
  }

 private:
  // NaN in holes and off the terrain.
  void read_heights(const Window& window, Floats& heights) const {
    Window clipped{std::max(window.column, 0), std::max(window.row, 0)};
    clipped.columns = std::min(window.column + window.columns, columns()) - clipped.column;
    clipped.rows = std::min(window.row + window.rows, rows()) - clipped.row;
    if (clipped.columns <= 0 || clipped.rows <= 0) {
      heights.assign(samples_in(window), kUnknown);
      return;
    }
    heights.resize(samples_in(window));
    land_.heights->read(clipped, heights.data());
    if (samples_in(clipped) == heights.size()) {
      return;
    }
    // Each row moves to its place, the last first.
    auto end = heights.end();
    for (std::ptrdiff_t row = clipped.rows - 1; row >= 0; --row) {
      const auto to = heights.begin() + (clipped.row - window.row + row) * window.columns +
                      (clipped.column - window.column);
      std::memmove(&*to, &heights[row * clipped.columns], clipped.columns * sizeof(float));
      std::fill(to + clipped.columns, end, kUnknown);
      end = to;
    }
    std::fill(heights.begin(), end, kUnknown);
  }

  UnroundedHeights land_;
  TerrainFrame frame_;
  Offset farthest_;
};

// Unrounded, if one step makes a false slope of a degree between samples `radius` to each side.
UnroundedHeights heights_over(const Terrain& terrain, double radius) {
  const MapPoint spacing = frame_of(terrain).spacing;
  const double run = 2 * std::max(radius, std::min(spacing.x, spacing.z));
  const UnroundedHeights land = unrounded_heights(terrain);
  return land.step < kLeastFalseSlope * run ? UnroundedHeights{terrain.heights} : land;
}

class StencilMap final : public DerivedMap {
 public:
  StencilMap(const Terrain& terrain, Stencil stencil, double radius)
      : DerivedMap(terrain, heights_over(terrain, radius)),
        odd_(stencil == Stencil::gradient_x || stencil == Stencil::gradient_z) {
    const auto [u, v] = use_offset(radius, radius, 1);
    const double x = u * spacing().x;
    const double z = v * spacing().z;
    switch (stencil) {
      case Stencil::gradient_x:
        pairs_ = {{{u, 0}, 0.25 / x}, {{u, v}, 0.125 / x}, {{u, -v}, 0.125 / x}};
        break;
      case Stencil::gradient_z:
        pairs_ = {{{0, v}, 0.25 / z}, {{u, v}, 0.125 / z}, {{-u, v}, 0.125 / z}};
        break;
      case Stencil::curvature:
        pairs_ = {{{u, 0}, -100 / (x * x)}, {{0, v}, -100 / (z * z)}};
        break;
      case Stencil::relief:
        pairs_ = {{{u, 0}, -0.125}, {{0, v}, -0.125}, {{u, v}, -0.125}, {{u, -v}, -0.125}};
        break;
    }
  }

 private:
  // Where one of a pair of opposite samples is missing, the ground is taken to go straight on.
  void compute(const Window& window, Buffers& buffers, float* values) const override {
    const float sign = odd_ ? -1 : 1;
    const Patch centre = heights_at(window, {}, buffers, buffers.centre);
    const auto columns = static_cast<std::size_t>(window.columns);
    for (const auto& [offset, weight] : pairs_) {
      const Patch one_way = heights_at(window, offset, buffers, buffers.one_way);
      const Patch other_way = heights_at(window, -offset, buffers, buffers.other_way);
      const float scale = scale_for(weight);
      for (int row = 0; row < window.rows; ++row) {
        const float* from = centre.values + row * centre.stride;
        const float* to_one = one_way.values + row * one_way.stride;
        const float* to_other = other_way.values + row * other_way.stride;
        float* sums = values + row * columns;
        for (std::size_t i = 0; i < columns; ++i) {
          const float one = (to_one[i] - from[i]) * scale;
          const float other = (to_other[i] - from[i]) * scale;
          const float sum =
              (std::isnan(one) ? -other : one) + sign * (std::isnan(other) ? -one : other);
          sums[i] += std::isnan(sum) ? 0 : sum;
        }
      }
    }
  }

  std::vector<std::pair<Offset, double>> pairs_;
  bool odd_;
};

// The sky under a horizon is the sine of its elevation. Horizons below the level count against
// those opposite, so a plane has none however it slopes.
class OcclusionMap final : public DerivedMap {
 public:
  OcclusionMap(const Terrain& terrain, double radius) : DerivedMap(terrain, {terrain.heights}) {
    // Whole steps keep each ray straight. Else it would climb a plane faster than it should.
    const std::array<Offset, kRays> steps{{{1, 0}, {2, 1}, {1, 2}, {0, 1}, {-1, 2}, {-2, 1}}};
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const MapPoint step{steps[i].columns * spacing().x, steps[i].rows * spacing().z};
      const double most = std::max(std::floor(radius / length(steps[i]) + 0.5), 1.0);
      for (double count = most; count >= std::max(most / 64, 1.0);
           count = std::floor(count * 0.6)) {
        rays_[i].push_back(use_offset(step.x * count, step.z * count));
      }
    }
  }

 private:
  void compute(const Window& window, Buffers& buffers, float* values) const override {
    const auto sine = [](float tangent) { return tangent / std::sqrt(1 + tangent * tangent); };
    for (const std::vector<Offset>& ray : rays_) {
      read_horizon(window, ray, false, buffers, buffers.horizon);
      read_horizon(window, ray, true, buffers, buffers.other_horizon);
      for (std::size_t i = 0; i < buffers.horizon.size(); ++i) {
        const float one = buffers.horizon[i];
        const float other = buffers.other_horizon[i];
        const float hidden = (sine(one) + sine(other)) / (2 * kRays);
        values[i] += std::min(one, other) > kNoHorizon ? hidden : 0;
      }
    }
  }

  static constexpr int kRays = 6;  // Each is followed both ways.
  std::array<std::vector<Offset>, kRays> rays_;
};

// Unrounding the heights along every ray would cost too much, so one step just casts no shadow.
class UnshadowedMap final : public DerivedMap {
 public:
  UnshadowedMap(const Terrain& terrain, double bearing, double elevation, double reach)
      : DerivedMap(terrain, {terrain.heights, heights_over(terrain, 0).step}),
        ray_(reach > 0 ? use_ray(bearing, reach, 1.25) : std::vector<Offset>{}),
        clear_(tangent(elevation - kPenumbra)),
        hidden_(tangent(elevation + kPenumbra)) {}

 private:
  static constexpr double kPenumbra = 2;  // Degrees.

  static float tangent(double degrees) {
    degrees = std::clamp(degrees, 0.0, 89.9);
    return static_cast<float>(portable::sin_degrees(degrees) / portable::cos_degrees(degrees));
  }

  void compute(const Window& window, Buffers& buffers, float* values) const override {
    read_horizon(window, ray_, false, buffers, buffers.horizon);
    for (std::size_t i = 0; i < buffers.horizon.size(); ++i) {
      values[i] = std::clamp((hidden_ - buffers.horizon[i]) / (hidden_ - clear_), 0.0F, 1.0F);
    }
  }

  std::vector<Offset> ray_;
  float clear_, hidden_;  // Horizons.
};

// Computes each tile of a map once, for all layers and threads. Only tiles that are read take
// memory.
class KeptMap final : public Raster {
 public:
  explicit KeptMap(SharedRaster map)
      : Raster(map->traits()),
        map_(std::move(map)),
        across_((columns() + kSide - 1) / kSide),
        filled_(std::size_t{1} * across_ * ((rows() + kSide - 1) / kSide)),
        values_(new float[filled_.size() * kSide * kSide]) {}

  void read(const Window& window, float* values) const override {
    // A sparse layer reads one quad at a time, which does not pay for a tile.
    if (samples_in(window) <= 4 && !filled_[index_of(window)]) {
      return map_->read(window, values);
    }
    const int right = window.column + window.columns;
    const int bottom = window.row + window.rows;
    for (int top = window.row / kSide * kSide; top < bottom; top += kSide) {
      for (int left = window.column / kSide * kSide; left < right; left += kSide) {
        const Window tile{left, top, std::min(kSide, columns() - left),
                          std::min(kSide, rows() - top)};
        const float* kept = values_of(tile);
        const int first = std::max(left, window.column);
        const int count = std::min(left + kSide, right) - first;
        for (int row = std::max(top, window.row); row < std::min(top + kSide, bottom); ++row) {
          std::copy_n(kept + (row - top) * tile.columns + (first - left), count,
                      values + (row - window.row) * window.columns + (first - window.column));
        }
      }
    }
  }

 private:
  static constexpr int kSide = 64;

  // Of the tile that holds its first sample.
  [[nodiscard]] std::size_t index_of(const Window& window) const {
    return window.row / kSide * across_ + window.column / kSide;
  }

  const float* values_of(const Window& tile) const {
    const std::size_t index = index_of(tile);
    float* values = &values_[index * kSide * kSide];
    if (!filled_[index].load(std::memory_order_acquire)) {
      const std::lock_guard lock(filling_[index % filling_.size()]);
      if (!filled_[index]) {
        map_->read(tile, values);
        filled_[index].store(true, std::memory_order_release);
      }
    }
    return values;
  }

  SharedRaster map_;
  int across_;
  mutable std::vector<std::atomic<bool>> filled_;
  std::unique_ptr<float[]> values_;
  mutable std::array<std::mutex, 31> filling_;
};

TerrainMap with_reach(const std::shared_ptr<const DerivedMap>& map) { return {map, map->reach()}; }

}  // namespace

TerrainMap make_stencil_map(const Terrain& terrain, Stencil stencil, double radius) {
  return with_reach(std::make_shared<StencilMap>(terrain, stencil, radius));
}

TerrainMap make_occlusion_map(const Terrain& terrain, double radius) {
  return with_reach(std::make_shared<OcclusionMap>(terrain, radius));
}

TerrainMap make_unshadowed_map(const Terrain& terrain, double bearing, double elevation,
                               double reach) {
  return with_reach(std::make_shared<UnshadowedMap>(terrain, bearing, elevation, reach));
}

TerrainMap TerrainMaps::named(const std::string& name, const TerrainMap& made) {
  const std::lock_guard lock(mutex_);
  std::erase_if(rasters_, [](const auto& entry) { return entry.second.expired(); });
  if (SharedRaster first = rasters_[name].lock()) {
    return {std::move(first), made.reach};
  }
  // All of a scene's maps are of one size.
  constexpr std::size_t kMostKeptBytes = std::size_t{40} << 20U;
  const std::size_t bytes = sizeof(float) * made.raster->columns() * made.raster->rows();
  SharedRaster raster = made.raster;
  if (rasters_.size() * bytes <= kMostKeptBytes) {
    raster = std::make_shared<KeptMap>(raster);
  }
  rasters_[name] = raster;
  return {raster, made.reach};
}

}  // namespace strew::field
