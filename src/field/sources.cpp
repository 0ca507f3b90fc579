// Fields of another layer's instances. Each instance marks the points around it, so memory follows
// the points however dense the layer is. Sums are of whole numbers, so their order cannot matter.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "field/source.hpp"
#include "place/place.hpp"
#include "place/row_index.hpp"
#include "place/shade.hpp"

namespace strew::field {
namespace {

using SharedLayer = std::shared_ptr<const LayerPlan>;

struct PointIndex : RowIndex {};
struct Sums : Buffer<std::uint32_t> {};

// Calls `visit(point, squared_metres, placed, radius)` at least for the points within
// `radius_of(placed)` of each instance. No radius is above `reach`.
template <class RadiusOf, class Visit>
void for_each_pair(const SharedLayer& layer, const Points& points, Workspace& space, double reach,
                   const RadiusOf& radius_of, const Visit& visit) {
  constexpr std::size_t kInstancesBetweenChecks = 1024;
  auto& index = space.scratch().get<PointIndex>();
  index.build(points);
  std::size_t instances = 0;
  for_each_placed(layer, points.box.grown(units_up(reach) + 1), space,
                  [&](std::int64_t x, std::int64_t z, const Placed& placed) {
                    if (++instances % kInstancesBetweenChecks == 0) {
                      check_cancelled();
                    }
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

SharedSource make_floor_light(std::vector<Canopy> canopies) {
  return std::make_shared<FloorLight>(std::move(canopies));
}

SharedSource make_count(const SharedLayer& layer, double radius) {
  return std::make_shared<Count>(layer, radius);
}

}  // namespace strew::field
