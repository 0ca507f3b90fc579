// The sources that source.hpp declares, but for noise.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>
#include <queue>
#include <vector>

#include "base/per_thread.hpp"
#include "field/source.hpp"
#include "ground/steps.hpp"
#include "math/portable_math.hpp"
#include "place/place.hpp"
#include "place/row_index.hpp"
#include "place/shade.hpp"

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
  Window around;  // All that the window reads, if that was read at once into `heights`.
  Floats heights;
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
    buffers.centre.resize(static_cast<std::size_t>(window.columns) * window.rows);
    read_around(window, buffers);
    read_heights(window, buffers, buffers.centre.data());
    std::fill_n(values, buffers.centre.size(), 0.0F);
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
      read_heights(clipped, buffers, rises.data());
    } else {
      rises.assign(size, kUnknown);
      for (int i = 0; i < clipped.rows && clipped.columns > 0; ++i) {
        const std::size_t line = clipped.row - row + i;
        read_heights({clipped.column, clipped.row + i, clipped.columns, 1}, buffers,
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
      const auto doubt = static_cast<float>(land_.step / length(offset));
      for (std::size_t i = 0; i < horizon.size(); ++i) {
        const float rise = buffers.rise[i] - doubt;
        horizon[i] = rise > horizon[i] ? rise : horizon[i];
      }
    }
  }

 private:
  // Unrounded heights are costly, so a window that would read most of them many times reads once.
  void read_around(const Window& window, Buffers& buffers) const {
    Window& around = buffers.around;
    around = {std::max(window.column - farthest_.columns, 0),
              std::max(window.row - farthest_.rows, 0)};
    around.columns =
        std::min(window.column + window.columns + farthest_.columns, columns()) - around.column;
    around.rows = std::min(window.row + window.rows + farthest_.rows, rows()) - around.row;
    const std::size_t size = static_cast<std::size_t>(around.columns) * around.rows;
    buffers.heights.resize(land_.reach > 0 && size < 7 * buffers.centre.size() ? size : 0);
    if (!buffers.heights.empty()) {
      land_.heights->read(around, buffers.heights.data());
    }
  }

  void read_heights(const Window& window, const Buffers& buffers, float* values) const {
    if (buffers.heights.empty()) {
      land_.heights->read(window, values);
      return;
    }
    const Window& around = buffers.around;
    for (int row = 0; row < window.rows; ++row) {
      const std::size_t line = window.row - around.row + row;
      values =
          std::copy_n(&buffers.heights[line * around.columns + (window.column - around.column)],
                      window.columns, values);
    }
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
    read_horizon(window, ray_, false, buffers, buffers.one_way);
    for (std::size_t i = 0; i < buffers.centre.size(); ++i) {
      values[i] = std::clamp((hidden_ - buffers.one_way[i]) / (hidden_ - clear_), 0.0F, 1.0F);
    }
  }

  std::vector<Offset> ray_;
  float clear_, hidden_;  // Horizons.
};

TerrainMap with_reach(const std::shared_ptr<const DerivedMap>& map) { return {map, map->reach()}; }

// Water flow. A flood that rises from the edges and the holes fills every pit, and puts the samples
// in order of height. From the top down, each then shares its water among its lower neighbours.
// See Barnes, Lehman and Mulla, "Priority-Flood" (2014), and Holmgren, "Multiple flow direction
// algorithms for runoff modelling in grid based elevation models" (1994).

// A larger heightmap is thinned to this, so that time and memory stay bounded.
constexpr int kMostSamplesASide = 2049;

constexpr std::array<std::array<int, 2>, 8> kAround{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

class Drainage {
 public:
  Drainage(const Raster& heights, const TerrainFrame& frame, int columns, int rows)
      : stride_(columns + 2),
        cell_{(frame.extent.x1 - frame.extent.x0) / (columns - 1),
              (frame.extent.z1 - frame.extent.z0) / (rows - 1)},
        levels_(static_cast<std::size_t>(stride_) * (rows + 2), std::nanf("")) {
    const auto nearest = [](std::int64_t index, int count, int full_count) {
      return static_cast<int>((2 * index * (full_count - 1) + count - 1) / (2 * (count - 1)));
    };
    std::vector<float> line(heights.columns());
    for (int row = 0; row < rows; ++row) {
      heights.read({0, nearest(row, rows, heights.rows()), heights.columns(), 1}, line.data());
      for (int column = 0; column < columns; ++column) {
        levels_[index_of(column, row)] = static_cast<float>(
            line[nearest(column, columns, heights.columns())] * frame.height_scale);
      }
    }
    flood();
    drain();
  }

  [[nodiscard]] float at(int column, int row) const { return flow_[index_of(column, row)]; }

 private:
  static constexpr std::uint8_t kOutlet = 8;
  static constexpr std::uint8_t kUnreached = 9;

  // A border of holes lies round the samples.
  [[nodiscard]] std::uint32_t index_of(int column, int row) const {
    return (row + 1) * stride_ + column + 1;
  }
  [[nodiscard]] std::uint32_t beside(std::uint32_t index, std::size_t way) const {
    return index + kAround[way][0] + kAround[way][1] * stride_;
  }

  void flood() {
    // Level, then order of arrival: on a flat, the flood spreads evenly from where it came in.
    using Front = std::pair<float, std::uint32_t>;
    std::priority_queue<Front, std::vector<Front>, std::greater<>> front;
    std::vector<std::uint32_t> arrivals;
    const auto arrive = [&](std::uint32_t index, std::uint8_t way) {
      came_by_[index] = way;
      front.emplace(levels_[index], arrivals.size());
      arrivals.push_back(index);
    };
    came_by_.assign(levels_.size(), kUnreached);
    for (std::uint32_t index = 0; index < levels_.size(); ++index) {
      for (std::size_t way = 0; way < 4 && !std::isnan(levels_[index]); ++way) {
        if (came_by_[index] == kUnreached && std::isnan(levels_[beside(index, way)])) {
          arrive(index, kOutlet);
        }
      }
    }
    while (!front.empty()) {
      const std::uint32_t index = arrivals[front.top().second];
      front.pop();
      rising_.push_back(index);
      for (std::uint8_t way = 0; way < static_cast<std::uint8_t>(kAround.size()); ++way) {
        const std::uint32_t next = beside(index, way);
        if (came_by_[next] == kUnreached && !std::isnan(levels_[next])) {
          levels_[next] = std::max(levels_[next], levels_[index]);
          arrive(next, way);
        }
      }
    }
  }

  // The square of the slope toward each lower neighbour.
  [[nodiscard]] std::array<double, 8> pulls_at(std::uint32_t index) const {
    std::array<double, 8> pulls{};
    for (std::size_t way = 0; way < kAround.size(); ++way) {
      const double drop = double{levels_[index]} - levels_[beside(index, way)];
      const double x = kAround[way][0] * cell_.x;
      const double z = kAround[way][1] * cell_.z;
      pulls[way] = drop > 0 ? drop * drop / (x * x + z * z) : 0;
    }
    return pulls;
  }

  void drain() {
    // In cells until a sample's turn, and from then on the result.
    flow_.assign(levels_.size(), 0);
    for (auto turn = rising_.rbegin(); turn != rising_.rend(); ++turn) {
      const std::uint32_t index = *turn;
      const double cells = flow_[index] + 1.0;
      const std::array<double, 8> pulls = pulls_at(index);
      double total = 0;
      for (const double pull : pulls) {
        total += pull;
      }
      MapPoint step;  // How far its water moves, on average.
      for (std::size_t way = 0; way < kAround.size(); ++way) {
        if (pulls[way] > 0) {
          const double share = pulls[way] / total;
          flow_[beside(index, way)] += static_cast<float>(cells * share);
          step = {step.x + share * kAround[way][0] * cell_.x,
                  step.z + share * kAround[way][1] * cell_.z};
        }
      }
      if (total == 0 && came_by_[index] != kOutlet) {
        flow_[2 * index - beside(index, came_by_[index])] += static_cast<float>(cells);
      }
      const double squared = total > 0 ? step.x * step.x + step.z * step.z : cell_.x * cell_.z;
      flow_[index] = static_cast<float>(cells * std::sqrt(squared));
    }
    came_by_ = std::vector<std::uint8_t>();
    rising_ = std::vector<std::uint32_t>();
    levels_ = std::vector<float>();
  }

  int stride_;
  MapPoint cell_;
  std::vector<float> levels_;
  std::vector<std::uint8_t> came_by_;  // The way that the flood took to each sample.
  std::vector<std::uint32_t> rising_;
  std::vector<float> flow_;
};

class FlowRaster final : public Raster {
 public:
  explicit FlowRaster(const Terrain& terrain)
      : Raster({std::min(terrain.heights->columns(), kMostSamplesASide),
                std::min(terrain.heights->rows(), kMostSamplesASide)}),
        heights_(terrain.heights),
        frame_(frame_of(terrain)) {}

  void read(const Window& window, float* values) const override {
    std::call_once(once_, [&] { drainage_.emplace(*heights_, frame_, columns(), rows()); });
    for (int row = 0; row < window.rows; ++row) {
      for (int column = 0; column < window.columns; ++column) {
        *values++ = drainage_->at(window.column + column, window.row + row);
      }
    }
  }

 private:
  SharedRaster heights_;
  TerrainFrame frame_;
  mutable std::once_flag once_;
  mutable std::optional<Drainage> drainage_;
};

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

SharedRaster make_flow_raster(const Terrain& terrain) {
  return terrain.heights ? std::make_shared<FlowRaster>(terrain) : nullptr;
}

// Fields of another layer's instances. Each instance marks the points around it, so memory follows
// the points however dense the layer is. Sums are of whole numbers, so their order cannot matter.
namespace {

using SharedLayer = std::shared_ptr<const LayerPlan>;

struct PointIndex : RowIndex {};
struct Sums : Buffer<std::uint32_t> {};

// Calls `visit(point, squared_metres, placed, radius)` at least for the points within
// `radius_of(placed)` of each instance. No radius is above `reach`.
template <class RadiusOf, class Visit>
void for_each_pair(const SharedLayer& layer, const Points& points, Workspace& space, double reach,
                   const RadiusOf& radius_of, const Visit& visit) {
  auto& index = space.scratch().get<PointIndex>();
  index.build(points);
  for_each_placed(layer, points.box.grown(units_up(reach) + 1), space,
                  [&](std::int64_t x, std::int64_t z, const Placed& placed) {
                    const double radius = radius_of(placed);
                    index.for_each_near(x, z, radius, [&](std::size_t point, double squared) {
                      visit(point, squared, placed, radius);
                    });
                  });
}

// The points whose nearest instance is still to be found.
struct Unsettled {
  Buffer<std::int32_t> x, z;
  Buffer<std::uint32_t> point;
  Buffer<double> nearest;
};

class Nearest final : public Source {
 public:
  Nearest(const SharedLayer& layer, double reach)
      : Source({0, reach}, {.layers = {layer}, .reach = reach + layer->largest_footprint}),
        layer_(layer) {}

  // Looks in wider and wider circles, so that a long reach costs little amid a dense layer.
  void evaluate(const Site& site, float* out) const override {
    const double reach = bounds().max;
    std::size_t count = site.points.count;
    auto& open = site.space.scratch().get<Unsettled>();
    std::copy_n(site.points.x, count, open.x.reserve(count));
    std::copy_n(site.points.z, count, open.z.reserve(count));
    std::uint32_t* points = open.point.reserve(count);
    std::iota(points, points + count, 0);
    const double density = std::min<double>(layer_->density, layer_->source->full_density());
    for (double radius = 1 / std::sqrt(density + 1e-12); count > 0; radius *= 2) {
      radius = std::min(radius, reach);
      search({site.points.box, open.x.data(), open.z.data(), count}, site.space, radius,
             open.nearest.reserve(count));
      std::size_t left = 0;
      for (std::size_t i = 0; i < count; ++i) {
        out[points[i]] = static_cast<float>(open.nearest[i]);
        if (open.nearest[i] >= radius && radius < reach) {
          open.x[left] = open.x[i];
          open.z[left] = open.z[i];
          points[left++] = points[i];
        }
      }
      count = left;
    }
  }

 private:
  void search(const Points& points, Workspace& space, double radius, double* nearest) const {
    std::fill_n(nearest, points.count, radius);
    for_each_pair(
        layer_, points, space, radius + layer_->largest_footprint + kPositionStep,
        [&](const Placed& placed) { return radius + placed.footprint; },
        [&](std::size_t point, double squared, const Placed& placed, double /*radius*/) {
          nearest[point] = std::min(nearest[point], std::sqrt(squared) - placed.footprint);
        });
  }

  SharedLayer layer_;
};

class Cover final : public Source {
 public:
  Cover(const SharedLayer& layer, double spread, double soft, std::vector<bool> assets)
      : Source({0, 1}, {.layers = {layer}, .reach = crown_reach(*layer) * spread}),
        layer_(layer),
        assets_(std::move(assets)),
        spread_(spread),
        soft_(std::max(soft, 1e-9)) {}

  void evaluate(const Site& site, float* out) const override {
    const std::size_t count = site.points.count;
    std::uint32_t* sums = site.space.scratch().get<Sums>().reserve(count);
    std::fill_n(sums, count, 0);
    const double reach = inputs().reach;
    for_each_pair(
        layer_, site.points, site.space, reach,
        [&](const Placed& placed) {
          const double radius = layer_->assets[placed.asset].crown * placed.scale * spread_;
          return assets_[placed.asset] ? std::min(radius, reach) : 0;
        },
        [&](std::size_t point, double squared, const Placed& /*placed*/, double radius) {
          if (squared < radius * radius && sums[point] < kFull) {
            const double share = (radius - std::sqrt(squared)) / (radius * soft_);
            sums[point] += static_cast<std::uint32_t>(std::clamp(share, 0.0, 1.0) * kFull);
          }
        });
    std::transform(sums, sums + count, out,
                   [](std::uint32_t sum) { return static_cast<float>(sum) / kFull; });
  }

 private:
  static constexpr std::uint32_t kFull = 1U << 16U;

  SharedLayer layer_;
  std::vector<bool> assets_;
  double spread_, soft_;
};

StepInputs inputs_under(const std::vector<Canopy>& canopies) {
  StepInputs inputs;
  for (const Canopy& canopy : canopies) {
    inputs.add({.layers = {canopy.layer}, .reach = kShadeSpread * crown_reach(*canopy.layer)});
  }
  return inputs;
}

class FloorLight final : public Source {
 public:
  explicit FloorLight(std::vector<Canopy> canopies)
      : Source({0, 1}, inputs_under(canopies)), canopies_(std::move(canopies)) {}

  void evaluate(const Site& site, float* out) const override {
    const std::size_t count = site.points.count;
    std::uint32_t* depths = site.space.scratch().get<Sums>().reserve(count);
    std::fill_n(depths, count, 0);
    const double reach = inputs().reach;
    for (const Canopy& canopy : canopies_) {
      for_each_pair(
          canopy.layer, site.points, site.space, reach,
          [&](const Placed& placed) {
            const double radius = kShadeSpread * placed.crown(*canopy.layer);
            return canopy.bare[placed.asset] ? 0 : std::min(radius, reach);
          },
          [&](std::size_t point, double squared, const Placed& /*placed*/, double radius) {
            depths[point] = std::min(depths[point] + depth_at(squared, radius), kDark);
          });
    }
    std::transform(depths, depths + count, out, [](std::uint32_t depth) {
      return light_through(static_cast<std::int32_t>(depth));
    });
  }

 private:
  static constexpr std::uint32_t kDark = 1U << 30U;

  std::vector<Canopy> canopies_;
};

class Count final : public Source {
 public:
  Count(const SharedLayer& layer, double radius)
      : Source({0, kHuge}, {.layers = {layer}, .reach = radius}), layer_(layer) {}

  void evaluate(const Site& site, float* out) const override {
    std::fill_n(out, site.points.count, 0.0F);
    const double reach = inputs().reach;
    for_each_pair(
        layer_, site.points, site.space, reach, [&](const Placed& /*placed*/) { return reach; },
        [&](std::size_t point, double squared, const Placed& /*placed*/, double radius) {
          out[point] += squared < radius * radius ? 1 : 0;
        });
  }

 private:
  SharedLayer layer_;
};

}  // namespace

SharedSource make_nearest(const SharedLayer& layer, double reach) {
  return std::make_shared<Nearest>(layer, reach);
}

SharedSource make_cover(const SharedLayer& layer, double spread, double soft,
                        std::vector<bool> assets) {
  return std::make_shared<Cover>(layer, spread, soft, std::move(assets));
}

SharedSource make_floor_light(std::vector<Canopy> canopies) {
  return std::make_shared<FloorLight>(std::move(canopies));
}

SharedSource make_count(const SharedLayer& layer, double radius) {
  return std::make_shared<Count>(layer, radius);
}

}  // namespace strew::field
