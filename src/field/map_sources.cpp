#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "field/sources.hpp"
#include "ground/sample_grid.hpp"

namespace strew::field {
namespace {

class Position final : public Source {
 public:
  explicit Position(Axis axis) : Source(kAnyValue), axis_(axis) {}

  [[nodiscard]] Range range_in(const Box& box, double /*points*/,
                               Scratch& /*scratch*/) const override {
    const Region region = box.region();
    return axis_ == Axis::x ? Range{region.x0, region.x1} : Range{region.z0, region.z1};
  }

  void evaluate(const Site& site, float* out) const override {
    for (std::size_t i = 0; i < site.points.count; ++i) {
      out[i] = static_cast<float>(axis_ == Axis::x ? site.points[i].x : site.points[i].z);
    }
  }

 private:
  Axis axis_;
};

class Random final : public Source {
 public:
  explicit Random(std::uint64_t key) : Source({0, 1}), key_(key) {}

  void evaluate(const Site& site, float* out) const override {
    const Points& points = site.points;
    const Candidates* rows = site.grounded;
    const bool moved = rows != nullptr && rows->moved_x.live();
    for (std::size_t i = 0; i < points.count; ++i) {
      const auto x =
          static_cast<std::uint64_t>(points.box.x0 + points.x[i] - (moved ? rows->moved_x[i] : 0));
      const auto z =
          static_cast<std::uint64_t>(points.box.z0 + points.z[i] - (moved ? rows->moved_z[i] : 0));
      out[i] = unit_float(static_cast<std::uint32_t>(mix64(mix64(key_ + x) + z)));
    }
  }

 private:
  std::uint64_t key_;
};

struct GroundColumns {
  Buffer<std::int32_t> y;
  Buffer<float> gradient_x, gradient_z, factor;
};

// The height, or the gradient along an axis.
class GroundValue final : public Source {
 public:
  GroundValue(std::shared_ptr<const Ground> ground, std::optional<Axis> axis)
      : Source(kAnyValue, {.ground = true}), ground_(std::move(ground)), axis_(axis) {}

  void evaluate(const Site& site, float* out) const override {
    const std::size_t count = site.points.count;
    const GroundSamples ground = sample(site);
    if (axis_) {
      std::copy_n(*axis_ == Axis::x ? ground.gradient_x : ground.gradient_z, count, out);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<float>(ground.y[i]) * static_cast<float>(kPositionStep);
    }
  }

 private:
  [[nodiscard]] GroundSamples sample(const Site& site) const {
    if (const Candidates* rows = site.grounded) {
      return {rows->y.data(), rows->gradient_x.data(), rows->gradient_z.data(), nullptr};
    }
    const std::size_t count = site.points.count;
    auto& own = site.space.scratch().get<GroundColumns>();
    const GroundSamples samples{own.y.reserve(count), own.gradient_x.reserve(count),
                                own.gradient_z.reserve(count), own.factor.reserve(count)};
    std::fill_n(samples.factor, count, 1.0F);
    ground_->sample(site.points, samples, site.space.scratch());
    return samples;
  }

  std::shared_ptr<const Ground> ground_;
  std::optional<Axis> axis_;
};

class RasterSource final : public Source {
 public:
  RasterSource(const SharedRaster& raster, const Region& extent, const Range& bounds,
               StepInputs inputs, bool costly)
      : Source(bounds, std::move(inputs)), raster_(raster, extent), costly_(costly) {}

  [[nodiscard]] Range range_in(const Box& box, double points, Scratch& scratch) const override {
    const auto range = raster_.range_in(box, costly_ ? points / 8 : 8 * points + 64, scratch);
    if (!range) {
      return bounds();
    }
    // Blending equal samples is exact.
    const double rounding =
        range->min == range->max ? 0 : 1e-6 * std::max(std::abs(range->min), std::abs(range->max));
    return {range->min - rounding, range->max + rounding};
  }

  void evaluate(const Site& site, float* out) const override {
    raster_.sample(site.points, out, site.space.scratch());
  }

 private:
  StretchedRaster raster_;
  bool costly_;
};

struct Distances : Buffer<double> {};

class ShapeDistance final : public Source {
 public:
  ShapeDistance(const std::string& name, ShapeSet shapes, const Range& wanted)
      : Source(wanted, {.shapes = {name}, .reach = std::max(wanted.max, -wanted.min)}),
        shapes_(std::move(shapes)) {}

  [[nodiscard]] Range range_in(const Box& box, double /*points*/, Scratch& scratch) const override {
    return shapes_.range_in(box, bounds(), scratch);
  }

  void evaluate(const Site& site, float* out) const override {
    Scratch& scratch = site.space.scratch();
    double* distances = scratch.get<Distances>().reserve(site.points.count);
    shapes_.measure(site.points, bounds(), distances, scratch);
    std::transform(distances, distances + site.points.count, out,
                   [](double distance) { return static_cast<float>(distance); });
  }

 private:
  ShapeSet shapes_;
};

class ShapeGradient final : public Source {
 public:
  ShapeGradient(const std::string& name, ShapeSet shapes, double reach, Axis axis)
      : Source({-1, 1}, {.shapes = {name}, .reach = reach + metres(kStep)}),
        shapes_(std::move(shapes)),
        wanted_{-reach, reach},
        axis_(axis) {}

  void evaluate(const Site& site, float* out) const override {
    Scratch& scratch = site.space.scratch();
    const std::size_t count = site.points.count;
    double* before = scratch.get<Distances>().reserve(2 * count);
    double* after = before + count;
    shapes_.measure(moved(site.points, -kStep), wanted_, before, scratch);
    shapes_.measure(moved(site.points, kStep), wanted_, after, scratch);
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<float>((after[i] - before[i]) / metres(2 * kStep));
    }
  }

 private:
  static constexpr std::int64_t kStep = 256;

  [[nodiscard]] Points moved(Points points, std::int64_t units) const {
    const std::int64_t x = axis_ == Axis::x ? units : 0;
    const std::int64_t z = units - x;
    points.box = {points.box.x0 + x, points.box.z0 + z, points.box.x1 + x, points.box.z1 + z};
    return points;
  }

  ShapeSet shapes_;
  Range wanted_;
  Axis axis_;
};

}  // namespace

SharedSource make_position(Axis axis) { return std::make_shared<Position>(axis); }

SharedSource make_random(std::uint64_t key) { return std::make_shared<Random>(key); }

SharedSource make_height(std::shared_ptr<const Ground> ground) {
  return std::make_shared<GroundValue>(std::move(ground), std::nullopt);
}

SharedSource make_gradient(std::shared_ptr<const Ground> ground, Axis axis) {
  return std::make_shared<GroundValue>(std::move(ground), axis);
}

SharedSource make_raster_source(const SharedRaster& raster, const Region& extent,
                                const Range& bounds, StepInputs inputs, bool costly) {
  return std::make_shared<RasterSource>(raster, extent, bounds, std::move(inputs), costly);
}

SharedSource make_shape_distance(const std::string& name, const ShapeSet& shapes,
                                 const Range& wanted) {
  return std::make_shared<ShapeDistance>(name, shapes, wanted);
}

SharedSource make_shape_gradient(const std::string& name, const ShapeSet& shapes, double reach,
                                 Axis axis) {
  return std::make_shared<ShapeGradient>(name, shapes, reach, axis);
}

}  // namespace strew::field
