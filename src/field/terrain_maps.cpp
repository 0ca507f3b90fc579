#include "field/terrain_maps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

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

// One thread's memory for a window.
struct Buffers {
  Floats centre, rise, one_way, other_way;
};

// A map made from the rises between each sample and those at fixed offsets from it.
class DerivedMap : public Raster {
 public:
  explicit DerivedMap(const Terrain& terrain)
      : Raster({terrain.heights->columns(), terrain.heights->rows()}),
        heights_(terrain.heights),
        frame_(frame_of(terrain)) {}

  void read(const Window& window, float* values) const final {
    thread_local Buffers buffers;
    buffers.centre.resize(static_cast<std::size_t>(window.columns) * window.rows);
    heights_->read(window, buffers.centre.data());
    std::fill_n(values, buffers.centre.size(), 0.0F);
    compute(window, buffers, values);
  }

  [[nodiscard]] double reach() const { return length({farthest_.columns + 1, farthest_.rows + 1}); }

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

  // Metres of rise to the samples at `offset`, times `factor`; NaN in holes and off the terrain.
  void read_rises(const Window& window, const Offset& offset, double factor, Buffers& buffers,
                  Floats& rises) const {
    const int column = window.column + offset.columns;
    const int row = window.row + offset.rows;
    Window clipped{std::max(column, 0), std::max(row, 0)};
    clipped.columns = std::min(column + window.columns, columns()) - clipped.column;
    clipped.rows = std::min(row + window.rows, rows()) - clipped.row;
    const std::size_t size = buffers.centre.size();
    if (clipped.columns == window.columns && clipped.rows == window.rows) {
      rises.resize(size);
      heights_->read(clipped, rises.data());
    } else {
      rises.assign(size, kUnknown);
      for (int i = 0; i < clipped.rows && clipped.columns > 0; ++i) {
        const std::size_t line = clipped.row - row + i;
        heights_->read({clipped.column, clipped.row + i, clipped.columns, 1},
                       &rises[line * window.columns + (clipped.column - column)]);
      }
    }
    const auto scale = static_cast<float>(frame_.height_scale * factor);
    for (std::size_t i = 0; i < size; ++i) {
      rises[i] = (rises[i] - buffers.centre[i]) * scale;
    }
  }

  static constexpr float kNoHorizon = -1e15F;

  // The steepest rise over run along a ray, or its reverse.
  void read_horizon(const Window& window, const std::vector<Offset>& ray, bool reverse,
                    Buffers& buffers, Floats& horizon) const {
    horizon.assign(buffers.centre.size(), kNoHorizon);
    for (const Offset& offset : ray) {
      read_rises(window, reverse ? -offset : offset, 1 / length(offset), buffers, buffers.rise);
      for (std::size_t i = 0; i < horizon.size(); ++i) {
        horizon[i] = buffers.rise[i] > horizon[i] ? buffers.rise[i] : horizon[i];
      }
    }
  }

 private:
  SharedRaster heights_;
  TerrainFrame frame_;
  Offset farthest_;
};

class StencilMap final : public DerivedMap {
 public:
  StencilMap(const Terrain& terrain, Stencil stencil, double radius)
      : DerivedMap(terrain),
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
    for (const auto& [offset, weight] : pairs_) {
      read_rises(window, offset, weight, buffers, buffers.one_way);
      read_rises(window, -offset, weight, buffers, buffers.other_way);
      for (std::size_t i = 0; i < buffers.centre.size(); ++i) {
        const float one = buffers.one_way[i];
        const float other = buffers.other_way[i];
        const float sum =
            (std::isnan(one) ? -other : one) + sign * (std::isnan(other) ? -one : other);
        values[i] += std::isnan(sum) ? 0 : sum;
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
  OcclusionMap(const Terrain& terrain, double radius) : DerivedMap(terrain) {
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
      read_horizon(window, ray, false, buffers, buffers.one_way);
      read_horizon(window, ray, true, buffers, buffers.other_way);
      for (std::size_t i = 0; i < buffers.centre.size(); ++i) {
        const float one = buffers.one_way[i];
        const float other = buffers.other_way[i];
        const float hidden = (sine(one) + sine(other)) / (2 * kRays);
        values[i] += std::min(one, other) > kNoHorizon ? hidden : 0;
      }
    }
  }

  static constexpr int kRays = 6;  // Each is followed both ways.
  std::array<std::vector<Offset>, kRays> rays_;
};

class UnshadowedMap final : public DerivedMap {
 public:
  UnshadowedMap(const Terrain& terrain, double bearing, double elevation, double reach)
      : DerivedMap(terrain),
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
    read_horizon(window, ray_, false, buffers, buffers.one_way);
    for (std::size_t i = 0; i < buffers.centre.size(); ++i) {
      values[i] = std::clamp((hidden_ - buffers.one_way[i]) / (hidden_ - clear_), 0.0F, 1.0F);
    }
  }

  std::vector<Offset> ray_;
  float clear_, hidden_;  // Horizons.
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

}  // namespace strew::field
