// Slopes of heights that were rounded to steps, as in 8-bit images and whole-metre DEMs, whose own
// triangles are either level or far too steep.
//
// Square blocks of samples are fitted by least squares. Rounding leaves a variance of step^2 / 12
// (Bennett, "Spectra of quantized signals", 1948), so a fit that leaves no more than that explains
// its block. A point takes the gradient of the widest blocks around it that are explained. No block
// across a cliff or a crease is, so those stay sharp. On rough ground, where none is, the point
// keeps as much of its own triangle as is not rounding.

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <vector>

#include "base/per_thread.hpp"
#include "ground/ground.hpp"
#include "ground/sample_grid.hpp"
#include "ground/steps.hpp"
#include "math/vector.hpp"

namespace strew {
namespace {

// Blocks of one size start every half side, so four of them hold each quad.
struct BlockSize {
  int side;     // In samples.
  bool curved;  // The fit is a quadratic. A wide one would follow the few steps of a gentle slope.
};
constexpr std::array<BlockSize, 4> kBlockSizes{{{32, false}, {16, true}, {8, true}, {4, true}}};
constexpr int kWidestBlock = kBlockSizes.front().side;

// These were tuned on real heightmaps, rounded. The first two are in variances of rounding.
constexpr Range kExplained{1, 1.2};  // A block counts fully up to the one, and not past the other.
constexpr double kRoughness = 2;     // Past this the narrowest blocks keep some of the triangle.
constexpr double kEnoughShare = 0.25;  // If so much of one size is explained, no narrower counts.

// Heights over a block: slope . p + bend.x p.x^2 + bend.z p.z^2 + twist p.x p.z + middle,
// where p is in samples from its middle.
struct BlockFit {
  int column = -1, row = -1;  // Its first sample.
  std::uint64_t ground = 0;   // The serial number of the ground that it was made for.
  MapPoint slope, bend;
  double twist = 0, middle = 0;
  double residual = 0;  // In variances of rounding. NaN if the block has a hole.

  [[nodiscard]] double height_at(const MapPoint& p) const {
    return middle + dot(slope, p) + bend.x * p.x * p.x + bend.z * p.z * p.z + twist * p.x * p.z;
  }
  [[nodiscard]] MapPoint gradient_at(const MapPoint& p) const {
    return {slope.x + 2 * bend.x * p.x + twist * p.z, slope.z + 2 * bend.z * p.z + twist * p.x};
  }
};

// One thread's latest fits, by their place in a repeating grid. What it holds affects no result.
struct BlockFits {
  static constexpr std::size_t kAcross = 64;
  std::vector<BlockFit> fits = std::vector<BlockFit>(kBlockSizes.size() * kAcross * kAcross);
  std::array<float, std::size_t{kWidestBlock} * kWidestBlock> samples{};
};

// The terms are orthogonal over a square, so each coefficient is one sum over another.
void fit_block(const float* samples, const BlockSize& size, double step, BlockFit& fit) {
  const double count = size.side * size.side;
  const double middle = (size.side - 1) / 2.0;
  const double spread = (count - 1) / 12;  // The mean of p.x^2.
  double sum = 0;
  double squares = 0;
  MapPoint slope;
  MapPoint bend;
  double twist = 0;
  for (int row = 0; row < size.side; ++row) {
    const double z = row - middle;
    for (int column = 0; column < size.side; ++column) {
      const double x = column - middle;
      const double rise = double{samples[row * size.side + column]} - samples[0];
      sum += rise;
      squares += rise * rise;
      slope = slope + MapPoint{x, z} * rise;
      bend = bend + MapPoint{x * x - spread, z * z - spread} * rise;
      twist += x * z * rise;
    }
  }
  const double curved = size.curved ? 1 : 0;
  fit.slope = slope * (1 / (count * spread));
  fit.bend = bend * (curved / (count * spread * (count - 4) / 15));
  fit.twist = twist * curved / (count * spread * spread);
  fit.middle = samples[0] + sum / count - (fit.bend.x + fit.bend.z) * spread;
  const double left =
      squares - sum * sum / count - dot(slope, fit.slope) - dot(bend, fit.bend) - twist * fit.twist;
  fit.residual = left / (count - (size.curved ? 6 : 3)) / (step * step / 12);
}

// The land before rounding, as the fits around each quad give it.
class FittedLand {
 public:
  // `step` is in metres.
  FittedLand(const Terrain& terrain, double step)
      : heights_(terrain.heights),
        frame_(frame_of(terrain)),
        stored_step_(step / frame_.height_scale) {}

  // For a point of this quad whose triangle has the gradient `own`.
  MapPoint gradient_in(int column, int row, const MapPoint& own, BlockFits& known) const {
    return blend(column, row, own, known, [&](const BlockFit& fit, const MapPoint& p) {
      const MapPoint rise = fit.gradient_at(p) * frame_.height_scale;
      return MapPoint{rise.x / frame_.spacing.x, rise.z / frame_.spacing.z};
    });
  }

  // In stored units, for the sample whose stored value is `own`.
  float height_at(int column, int row, float own, BlockFits& known) const {
    const double slack = std::abs(stored_step_) / 2;
    const double fitted =
        blend(column, row, double{own}, known, [](const BlockFit& fit, const MapPoint& p) {
          return fit.height_at(p - MapPoint{0.5, 0.5});
        });
    return std::isnan(own) ? own : static_cast<float>(std::clamp(fitted, own - slack, own + slack));
  }

  // In metres.
  [[nodiscard]] double reach() const { return length(frame_.spacing) * kWidestBlock; }

 private:
  // Of `value(fit, p)` over the blocks around a quad, whose middle is at p in each.
  template <class Value, class ValueOf>
  Value blend(int column, int row, const Value& own, BlockFits& known, const ValueOf& value) const {
    Value blended{};
    double share_left = 1;
    for (std::size_t level = 0; level < kBlockSizes.size() && share_left > 0; ++level) {
      const bool narrowest = level + 1 == kBlockSizes.size();
      Value sum{};
      double weights = 0;
      double offered = 0;  // Less than elsewhere at an edge or a hole, where no block is centred.
      for_each_block(
          level, column, row, known, [&](const BlockFit& fit, const MapPoint& p, double weight) {
            Value fitted = value(fit, p);
            const double residual = fit.residual;
            offered += weight;
            if (narrowest) {
              // The root leaves the slopes as varied as they were before rounding.
              const double doubt = kRoughness / std::max(residual, kRoughness);
              fitted = fitted + (own - fitted) * std::sqrt(1 - doubt);
              weight *= doubt;
            } else {
              weight *= std::clamp((kExplained.max - residual) / (kExplained.max - kExplained.min),
                                   0.0, 1.0);
            }
            sum = sum + fitted * weight;
            weights += weight;
          });
      if (weights > 0) {
        const double share =
            share_left * (narrowest ? 1 : std::min(weights / offered / kEnoughShare, 1.0));
        blended = blended + sum * (share / weights);
        share_left -= share;
      }
    }
    return blended + own * share_left;
  }

  // Calls `visit(fit, p, weight)` for the blocks of one size that hold a quad and no
  // hole. A block weighs the more, the nearer the quad is to its middle.
  template <class Visit>
  void for_each_block(std::size_t level, int column, int row, BlockFits& known,
                      const Visit& visit) const {
    const Raster& heights = *heights_;
    const BlockSize& size = kBlockSizes[level];
    const int half = size.side / 2;
    if (size.side > std::min(heights.columns(), heights.rows())) {
      return;
    }
    for (const int down : {row / half, std::max(row / half - 1, 0)}) {
      for (const int across : {column / half, std::max(column / half - 1, 0)}) {
        // At the terrain's edge a block is moved inside it.
        const Window block{std::min(across * half, heights.columns() - size.side),
                           std::min(down * half, heights.rows() - size.side), size.side, size.side};
        constexpr std::size_t kAcross = BlockFits::kAcross;
        BlockFit& fit = known.fits[(level * kAcross + down % kAcross) * kAcross + across % kAcross];
        if (fit.column != block.column || fit.row != block.row || fit.ground != serial_) {
          heights.read(block, known.samples.data());
          fit = {block.column, block.row, serial_};
          fit_block(known.samples.data(), size, stored_step_, fit);
        }
        if (!std::isnan(fit.residual)) {
          const MapPoint p{column - block.column + 1.0 - half, row - block.row + 1.0 - half};
          visit(fit, p, (1 - std::abs(p.x) / (half + 0.5)) * (1 - std::abs(p.z) / (half + 0.5)));
        }
      }
    }
  }

  // A thread's memory can outlive a ground, and another may then take its address.
  static inline std::atomic<std::uint64_t> last_serial{0};

  std::uint64_t serial_ = ++last_serial;
  SharedRaster heights_;
  TerrainFrame frame_;
  double stored_step_;
};

class FittedHeights final : public Raster {
 public:
  FittedHeights(const Terrain& terrain, FittedLand land)
      : Raster(terrain.heights->traits()), stored_(terrain.heights), land_(std::move(land)) {}

  void read(const Window& window, float* values) const override {
    auto& known = per_thread<BlockFits>();
    stored_->read(window, values);
    for (int row = window.row; row < window.row + window.rows; ++row) {
      for (int column = window.column; column < window.column + window.columns; ++column) {
        *values = land_.height_at(column, row, *values, known);
        ++values;
      }
    }
  }

 private:
  SharedRaster stored_;
  FittedLand land_;
};

class SteppedHeightfield final : public Ground {
 public:
  // `step` is in metres.
  SteppedHeightfield(const Terrain& terrain, double step)
      : triangles_(make_heightfield(terrain)),
        grid_(terrain.heights, frame_of(terrain).extent),
        land_(terrain, step) {}

  [[nodiscard]] Box extent() const override { return triangles_->extent(); }
  [[nodiscard]] bool may_have_holes() const override { return triangles_->may_have_holes(); }

  void sample(const Points& points, const GroundSamples& out, Scratch& scratch) const override {
    triangles_->sample(points, out, scratch);
  }

  void measure_gaps(const Points& points, const Base* bases, float* gaps,
                    Scratch& scratch) const override {
    triangles_->measure_gaps(points, bases, gaps, scratch);
  }

  void unstep(const Points& points, const std::int32_t* /*y*/, float* gradient_x, float* gradient_z,
              Scratch& scratch) const override {
    auto& known = scratch.get<BlockFits>();
    for (std::size_t i = 0; i < points.count; ++i) {
      const MapPoint gradient =
          land_.gradient_in(grid_.x().quad(grid_.x().coordinate(points.box.x0 + points.x[i])),
                            grid_.z().quad(grid_.z().coordinate(points.box.z0 + points.z[i])),
                            {gradient_x[i], gradient_z[i]}, known);
      gradient_x[i] = static_cast<float>(gradient.x);
      gradient_z[i] = static_cast<float>(gradient.z);
    }
  }

  [[nodiscard]] double unstep_reach() const override { return land_.reach(); }

 private:
  std::shared_ptr<const Ground> triangles_;
  SampleGrid grid_;
  FittedLand land_;
};

// In metres, or 0 if it makes no false slope.
double step_of(const Terrain& terrain) {
  const TerrainFrame frame = frame_of(terrain);
  const bool eight_bits = terrain.heights->traits().full_scale == 255;
  const double step = terrain.height_step.value_or(eight_bits ? std::abs(frame.height_scale) : 0);
  const bool slight = step < kLeastFalseSlope * std::min(frame.spacing.x, frame.spacing.z);
  return frame.height_scale == 0 || slight ? 0 : step;
}

}  // namespace

std::shared_ptr<const Ground> make_stepped_heightfield(const Terrain& terrain) {
  const double step = step_of(terrain);
  return step > 0 ? std::make_shared<SteppedHeightfield>(terrain, step) : make_heightfield(terrain);
}

UnroundedHeights unrounded_heights(const Terrain& terrain) {
  const double step = step_of(terrain);
  if (step == 0) {
    return {terrain.heights};
  }
  const FittedLand land(terrain, step);
  return {std::make_shared<FittedHeights>(terrain, land), step, land.reach()};
}

}  // namespace strew
