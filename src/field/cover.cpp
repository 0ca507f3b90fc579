// `cover`: each crown adds its share to the points under it. The sums are of whole numbers, so
// their order cannot matter.
#include <algorithm>
#include <cmath>

#include "base/simd.hpp"
#include "field/source.hpp"
#include "place/row_index.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/cover.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// `sums` are in the order of the index's items, and stop at `full`. The crown's y is unused.
void add_crown(const RowIndex& index, const Box& box, const Obstacle& crown, double soft,
               double full, double* sums) {
  const F64 x = f64(static_cast<double>(crown.x - box.x0));
  const F64 z = f64(static_cast<double>(crown.z - box.z0));
  const F64 radius = f64(crown.radius);
  const auto add = [&](std::size_t item, std::size_t end) HWY_ATTR {
    for (; item < end; item += kDoubleLanes) {
      const F64 dx = (load_widened(index.item_x() + item) - x) * f64(kPositionStep);
      const F64 dz = (load_widened(index.item_z() + item) - z) * f64(kPositionStep);
      const F64 squared = dx * dx + dz * dz;
      const auto under =
          hn::And(squared < radius * radius, hn::FirstN(kF64, std::min(end - item, kDoubleLanes)));
      const F64 share = (radius - hn::Sqrt(squared)) / (radius * f64(soft));
      const F64 whole = hn::Floor(hn::Clamp(share, f64(0), f64(1)) * f64(full));
      store(hn::Min(load(sums + item) + hn::IfThenElseZero(under, whole), f64(full)), sums + item);
    }
  };
  const auto reach = static_cast<std::int64_t>(crown.radius * kUnitsPerMetre) + 1;
  index.for_each_run(crown.x, crown.z, reach, add);
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(add_crown);

namespace field {
namespace {

struct CoverScratch {
  RowIndex index;
  Buffer<double> sums;
};

class Cover final : public Source {
 public:
  Cover(const std::shared_ptr<const LayerPlan>& layer, double spread, double soft,
        std::vector<bool> assets)
      : Source({0, 1}, {.layers = {layer}, .reach = crown_reach(*layer) * spread}),
        layer_(layer),
        assets_(std::move(assets)),
        spread_(spread),
        soft_(std::max(soft, 1e-9)) {}

  void evaluate(const Site& site, float* out) const override {
    const Points& points = site.points;
    const std::size_t count = points.count;
    auto& scratch = site.space.scratch().get<CoverScratch>();
    scratch.index.build(points, 3);
    double* sums = scratch.sums.reserve(count + kPastTheEnd);
    std::fill_n(sums, count + kPastTheEnd, 0.0);
    const auto add = STREW_DISPATCH(add_crown);
    const double reach = inputs().reach;
    // Under crowns far wider than they are apart, every point is soon full, and the rest are
    // spared.
    std::size_t full = 0;
    for_each_placed(layer_, points.box.grown(units_up(reach) + 1), site.space,
                    [&](std::int64_t x, std::int64_t z, const Placed& placed) {
                      const double radius = std::min(
                          layer_->assets[placed.asset].crown * placed.scale * spread_, reach);
                      if (full < count && assets_[placed.asset] && radius > 0) {
                        add(scratch.index, points.box, {x, 0, z, radius}, soft_, kFull, sums);
                        while (full < count && sums[full] == kFull) {
                          ++full;
                        }
                      }
                    });
    for (std::size_t item = 0; item < count; ++item) {
      out[scratch.index.item_rows()[item]] = static_cast<float>(sums[item] / kFull);
    }
  }

 private:
  static constexpr double kFull = 65536;
  static constexpr std::size_t kPastTheEnd = 8;  // One vector.

  std::shared_ptr<const LayerPlan> layer_;
  std::vector<bool> assets_;
  double spread_, soft_;
};

}  // namespace

SharedSource make_cover(const std::shared_ptr<const LayerPlan>& layer, double spread, double soft,
                        std::vector<bool> assets) {
  return std::make_shared<Cover>(layer, spread, soft, std::move(assets));
}

}  // namespace field
}  // namespace strew
#endif
