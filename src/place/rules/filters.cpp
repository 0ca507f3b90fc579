// `slope`, `height` and `mask`.

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

#include "base/simd.hpp"
#include "ground/sample_grid.hpp"
#include "math/portable_math.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "strew/layer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "place/rules/filters.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// `squared` holds the squares of the tangents of the band's ends.
void filter_slope(const Band& band, const Range& squared, const float* gradient_x,
                  const float* gradient_z, Candidates& rows) {
  assert(band.falloff >= 0 && squared.min <= squared.max);
  const F32 least = f32(static_cast<float>(squared.min));
  const F32 most = f32(static_cast<float>(squared.max));
  const auto falloff = static_cast<float>(band.falloff);
  const F32 low = f32(band.range.min > 0 ? static_cast<float>(band.range.min) : -2 * falloff);
  const F32 high = f32(band.range.max < 90 ? static_cast<float>(band.range.max) : 91 + 2 * falloff);
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const F32 x = load(gradient_x + i);
    const F32 z = load(gradient_z + i);
    const F32 steepness = x * x + z * z;
    F32 factor = load(&rows.factor[i]);
    if (falloff > 0) {
      const F32 slope = atan_degrees(hn::Sqrt(steepness));
      factor *= hn::Clamp(hn::Min(slope - low, high - slope) / f32(falloff), f32(0), f32(1));
    }
    store(pick(hn::And(steepness >= least, steepness <= most), factor, f32(0)), &rows.factor[i]);
  }
}

// In units.
void filter_height(std::int32_t low, std::int32_t high, float falloff, Candidates& rows) {
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const I32 y = load(&rows.y[i]);
    const I32 inside = hn::Min(y - i32(low), i32(high) - y);
    F32 factor = load(&rows.factor[i]);
    if (falloff > 0) {
      factor *= hn::Min(to_float(inside) / f32(falloff), f32(1));
    }
    store(pick(inside < i32(0), f32(0), factor), &rows.factor[i]);
  }
}

void filter_mask(const float* weights, bool invert, const std::optional<double>& threshold,
                 Candidates& rows) {
  const F32 cut = f32(static_cast<float>(threshold.value_or(0)));
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    F32 weight = load(weights + i);
    weight = pick(weight > f32(0), hn::Min(weight, f32(1)), f32(0));
    weight = invert ? f32(1) - weight : weight;
    weight = threshold ? pick(weight >= cut, f32(1), f32(0)) : weight;
    store(load(&rows.factor[i]) * weight, &rows.factor[i]);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(filter_slope);
HWY_EXPORT(filter_height);
HWY_EXPORT(filter_mask);

namespace {

Step::Traits band_traits(const std::string& key, const Band& band, const char* unit,
                         double reach = 0) {
  return {.stage = Stage::filter,
          .kind = Kind::filter,
          .name = key,
          .reason = fmt::format("the {} is outside {:g} to {:g} {}{}", key, band.range.min,
                                band.range.max, unit,
                                band.falloff > 0 ? ", or in that range's soft edge" : ""),
          .key = key,
          .inputs = {.ground = true, .reach = reach}};
}

struct Unstepped {
  Buffer<float> x, z;
};

class SlopeRule final : public Step {
 public:
  SlopeRule(const Band& band, const Ground& ground)
      : Step(band_traits("slope", band, "degrees", ground.unstep_reach())),
        band_(band),
        squared_{squared_tangent(band.range.min), squared_tangent(band.range.max)} {}

  [[nodiscard]] std::optional<double> measure(Work& work) const override {
    const auto [gradient_x, gradient_z] = gradients(work);
    const double x = gradient_x[0];
    const double z = gradient_z[0];
    return portable::atan2_degrees(std::sqrt(x * x + z * z), 1);
  }

  void apply(Work& work) const override {
    const auto [x, z] = gradients(work);
    STREW_DISPATCH(filter_slope)(band_, squared_, x, z, work.rows);
  }

 private:
  // The rows keep their triangles' own, for aligning.
  [[nodiscard]] std::pair<const float*, const float*> gradients(const Work& work) const {
    const Candidates& rows = work.rows;
    if (traits().inputs.reach == 0) {
      return {rows.gradient_x.data(), rows.gradient_z.data()};
    }
    auto& own = work.scratch.get<Unstepped>();
    std::copy_n(rows.gradient_x.data(), rows.count(), own.x.reserve(rows.count()));
    std::copy_n(rows.gradient_z.data(), rows.count(), own.z.reserve(rows.count()));
    work.layer.ground->unstep(work.points(), rows.y.data(), own.x.data(), own.z.data(),
                              work.scratch);
    return {own.x.data(), own.z.data()};
  }

  static double squared_tangent(double degrees) {
    if (degrees >= 90) {
      return std::numeric_limits<double>::infinity();
    }
    const double tangent = portable::sin_degrees(degrees) / portable::cos_degrees(degrees);
    return degrees > 0 ? tangent * tangent : 0;
  }

  Band band_;
  Range squared_;
};

class HeightRule final : public Step {
 public:
  HeightRule(const Band& band, const Terrain* terrain)
      : Step(band_traits("height", band, "m")),
        low_(bounded(units_up(band.range.min))),
        high_(bounded(-units_up(-band.range.max))),
        falloff_(static_cast<float>(band.falloff * kUnitsPerMetre)) {
    if (terrain != nullptr) {
      const TerrainFrame frame = frame_of(*terrain);
      heights_.emplace(terrain->heights, frame.extent);
      zero_ = frame.origin.y;
      full_height_ = frame.height_scale * terrain->heights->traits().full_scale;
    }
  }

  [[nodiscard]] float ceiling(const Box& box, double candidates, Scratch& scratch) const override {
    // Holes read as 0, which can only widen the range.
    const std::optional<Range> shares =
        heights_ ? heights_->range_in(box, 8 * candidates + 64, scratch) : std::nullopt;
    if (!shares) {
      return 1;
    }
    const double one_end = zero_ + shares->min * full_height_;
    const double other_end = zero_ + shares->max * full_height_;
    const double rounding = 2 * kPositionStep + 1e-5 * std::abs(one_end - other_end);
    const bool outside = std::max(one_end, other_end) + rounding < metres(low_) ||
                         std::min(one_end, other_end) - rounding > metres(high_);
    return outside ? 0 : 1;
  }

  [[nodiscard]] std::optional<double> measure(Work& work) const override {
    return metres(work.rows.y[0]);
  }

  void apply(Work& work) const override {
    STREW_DISPATCH(filter_height)(low_, high_, falloff_, work.rows);
  }

 private:
  static std::int32_t bounded(std::int64_t units) {
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>(units, -2 * kHighestUnit, 2 * kHighestUnit));
  }

  std::int32_t low_, high_;
  float falloff_;
  std::optional<StretchedRaster> heights_;
  double zero_ = 0, full_height_ = 0;  // Metres: at a stored 0, and from there to full scale.
};

struct MaskWeights : Buffer<float> {};

class MaskRule final : public Step {
 public:
  MaskRule(const std::string& name, const Mask& mask, const Region& extent)
      : Step({.stage = Stage::filter,
              .kind = Kind::filter,
              .name = "mask " + name,
              .reason = fmt::format("the mask \"{}\" is too weak", name),
              .key = "mask",
              .inputs = {.masks = {name}}}),
        weights_(mask.weights, extent),
        invert_(mask.invert),
        threshold_(mask.threshold) {}

  [[nodiscard]] float ceiling(const Box& box, double candidates, Scratch& scratch) const override {
    constexpr double kRounding = 1e-6;
    const std::optional<Range> range = weights_.range_in(box, 8 * candidates + 64, scratch);
    if (!range) {
      return 1;
    }
    const double most = invert_ ? 1 - range->min : range->max;
    if (threshold_) {
      return std::max(most, 0.0) + kRounding < *threshold_ ? 0 : 1;
    }
    // Blending equal samples is exact, so nothing rounds up from an even 0.
    const bool none = range->min == range->max && most <= 0;
    return none ? 0 : static_cast<float>(std::clamp(most + kRounding, kRounding, 1.0));
  }

  void apply(Work& work) const override {
    float* weights = work.scratch.get<MaskWeights>().reserve(work.rows.count());
    weights_.sample(work.points(), weights, work.scratch);
    STREW_DISPATCH(filter_mask)(weights, invert_, threshold_, work.rows);
  }

 private:
  StretchedRaster weights_;
  bool invert_;
  std::optional<double> threshold_;
};

}  // namespace

SharedStep make_slope_rule(const Band& band, const Ground& ground) {
  return std::make_shared<SlopeRule>(band, ground);
}

SharedStep make_height_rule(const Band& band, const Terrain* terrain) {
  return std::make_shared<HeightRule>(band, terrain);
}

SharedStep make_mask_rule(const std::string& name, const Mask& mask, const Region& extent) {
  return std::make_shared<MaskRule>(name, mask, extent);
}

void plan_slope(LayerDraft& draft) {
  draft.add(draft.layer.slope ? make_slope_rule(*draft.layer.slope, *draft.plan.ground) : nullptr);
}

void plan_height(LayerDraft& draft) {
  if (const std::optional<Band>& band = draft.layer.height) {
    const Terrain& terrain = draft.scene.terrain;
    const bool on_terrain_alone = terrain.heights && draft.plan.ground == draft.scene.ground;
    draft.add(make_height_rule(*band, on_terrain_alone ? &terrain : nullptr));
  }
}

void plan_mask(LayerDraft& draft) {
  if (const std::string& name = draft.layer.mask; !name.empty()) {
    draft.add(make_mask_rule(name, draft.scene.masks.at(name), draft.scene.extent));
  }
}

}  // namespace strew
#endif
