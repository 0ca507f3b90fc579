#include "place/shape_rules.hpp"

#include <algorithm>
#include <cmath>

namespace strew {
namespace {

// A rectangle with rounded corners, which is a circle when the rectangle is a point.
struct Outline {
  Region core;
  double rounding = 0;

  explicit Outline(const Shape& shape) : rounding(shape.radius.value_or(0)) {
    const MapPoint centre = shape.circle.value_or(MapPoint{});
    core = shape.box.value_or(Region{centre.x, centre.z, centre.x, centre.z});
  }

  // Negative inside.
  [[nodiscard]] double distance(const MapPoint& point) const {
    const double x = std::max(core.x0 - point.x, point.x - core.x1);
    const double z = std::max(core.z0 - point.z, point.z - core.z1);
    return (x > 0 && z > 0 ? std::sqrt(x * x + z * z) : std::max(x, z)) - rounding;
  }

  [[nodiscard]] bool may_touch(const Box& box, double margin) const {
    return !Box::of(core).grown(units_up(rounding + margin) + 1).cut_to(box).empty();
  }
};

class ShapeRule final : public Step {
 public:
  ShapeRule(const Recipe& recipe, const std::vector<std::string>& names, bool include,
            double largest_footprint)
      : Step({.name = include ? "include" : "exclude",
              .reason = include ? "its footprint is not inside an included shape"
                                : "its footprint touches an excluded shape",
              .key = include ? "include" : "exclude",
              .filter = true,
              .inputs = {.shapes = names, .reach = largest_footprint}}),
        include_(include) {
    for (const std::string& name : names) {
      outlines_.emplace_back(recipe.shapes.at(name));
    }
  }

  [[nodiscard]] float ceiling(const Box& box, double /*candidates*/,
                              Scratch& /*scratch*/) const override {
    const auto touches = [&](const Outline& outline) { return outline.may_touch(box, 0); };
    return !include_ || std::any_of(outlines_.begin(), outlines_.end(), touches) ? 1 : 0;
  }

  void apply(Work& work) const override {
    auto& near = work.scratch.get<std::vector<Outline>>();
    near.clear();
    std::copy_if(
        outlines_.begin(), outlines_.end(), std::back_inserter(near),
        [&](const Outline& outline) { return outline.may_touch(work.box, traits().inputs.reach); });
    const Points points = work.points();
    for (std::size_t i = 0; i < points.count; ++i) {
      const double footprint = work.rows.footprint[i];
      const bool hit = std::any_of(near.begin(), near.end(), [&](const Outline& outline) {
        const double distance = outline.distance(points[i]);
        return include_ ? distance <= -footprint : distance < footprint;
      });
      work.rows.factor[i] = hit == include_ ? work.rows.factor[i] : 0;
    }
  }

 private:
  std::vector<Outline> outlines_;
  bool include_;
};

}  // namespace

std::vector<SharedStep> make_shape_rules(const Recipe& recipe, const Layer& layer,
                                         const LayerPlan& plan) {
  std::vector<SharedStep> rules;
  for (const bool include : {true, false}) {
    const std::vector<std::string>& names = include ? layer.include : layer.exclude;
    if (!names.empty()) {
      rules.push_back(std::make_shared<ShapeRule>(recipe, names, include, plan.largest_footprint));
    }
  }
  return rules;
}

}  // namespace strew
