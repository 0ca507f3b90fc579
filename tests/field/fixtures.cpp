#include "field/fixtures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace strew::test {
namespace {

using Complex = std::complex<double>;

Complex complex_of(const MapPoint& point) { return {point.x, point.z}; }

double distance_to_line(const std::vector<MapPoint>& points, bool closed, const MapPoint& point) {
  double least = HUGE_VAL;
  for (std::size_t i = 0; i + (closed ? 0 : 1) < points.size(); ++i) {
    const Complex from = complex_of(points[i]);
    const Complex along = complex_of(points[(i + 1) % points.size()]) - from;
    const Complex local = (complex_of(point) - from) / along;
    least = std::min(least, std::abs((local - std::clamp(local.real(), 0.0, 1.0)) * along));
  }
  return least;
}

bool winds_round(const std::vector<MapPoint>& ring, const MapPoint& point) {
  double angle = 0;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    angle += std::arg((complex_of(ring[(i + 1) % ring.size()]) - complex_of(point)) /
                      (complex_of(ring[i]) - complex_of(point)));
  }
  return std::abs(angle) > std::numbers::pi;
}

std::vector<MapPoint> star(Dice& dice, const MapPoint& centre, double radius) {
  const std::array<MapPoint, 8> ways{
      {{1, 0}, {0.7, 0.7}, {0, 1}, {-0.7, 0.7}, {-1, 0}, {-0.7, -0.7}, {0, -1}, {0.7, -0.7}}};
  std::vector<MapPoint> ring;
  for (const MapPoint& way : ways) {
    const double length = radius * dice.between(0.4, 1);
    ring.push_back({centre.x + way.x * length, centre.z + way.z * length});
  }
  if (dice.chance(0.5)) {
    std::reverse(ring.begin(), ring.end());
  }
  return ring;
}

// Mostly from 0 to 1. It refers only to the layers before `layer`.
Expression random_share(Dice& dice, int layer) {
  std::vector<Expression> choices{"patches",
                                  "m0",
                                  "1 - m1 * patches",
                                  "below(slope, 35, 15)",
                                  "between(slope(3), 2, 40, 5)",
                                  "facing(200, 2)",
                                  "smooth(curvature(4), 3, -3)",
                                  "ramp(relief(6), -0.5, 0.3)",
                                  "1 - 8 * occlusion(9)",
                                  "sun(reach = 8) + 0.2",
                                  "light(100, 20, 7) * 2",
                                  "cells(14) < 0.55",
                                  "cell_border(20) > 0.05 and cell_value(20) > 0.2",
                                  "verge",
                                  "not inside(lake, 3)",
                                  "curve(distance(lake) + 6 * noise(9), 0: 0.1, 8: 1, 15: 0.4)",
                                  "random",
                                  "sin(20 * x) ^ 2 or aspect > 180"};
  if (layer > 0) {
    const std::string other = "layer" + std::to_string(dice.below(layer));
    choices.insert(choices.end(),
                   {"1 - cover(" + other + ", 5)", "ramp(nearest(" + other + "), 0.2, 3)",
                    "1.2 - count(" + other + ", 3) / 5", "cover(" + other + ", 9, 1) + 0.3"});
  }
  return choices[dice.below(static_cast<int>(choices.size()))];
}

void add_fields(Dice& dice, int number, Layer& layer) {
  const auto share = [&] { return random_share(dice, number); };
  LayerFields& fields = layer.fields;
  for (int i = dice.below(3); i > 0; --i) {
    fields.rules.push_back(share());
  }
  fields.size = dice.chance(0.6) ? "mix(0.5, 1.25, " + share() + ")" : "";
  if (dice.chance(0.4)) {
    fields.tint = Tint{{"#406020", "#ffffff", "#e0c040"}, dice.chance(0.7) ? share() : ""};
  }
  if (dice.chance(0.4)) {
    fields.lean = Lean{"8 * clamp(" + share() + ")", dice.chance(0.5) ? "toward(road, 12)" : ""};
  }
  if (dice.chance(0.4)) {
    fields.attributes["extra"] = share();
  }
  for (Asset& asset : layer.assets) {
    asset.suits = dice.chance(0.4) ? share() : "";
  }
  if (dice.chance(0.5)) {
    const double margin = dice.between(-1, 2);
    layer.exclude.insert(layer.exclude.end(), {{"road", margin, 3.0 * dice.below(2)}, "huts"});
  }
  if (dice.chance(0.15)) {
    layer.include.emplace_back("lake", 0.5, 4);
  }
}

}  // namespace

Recipe recipe_on(Terrain terrain) {
  Recipe recipe = one_layer(std::move(terrain));
  recipe.layers[0].density = 0.01;
  return recipe;
}

float value_at(const Recipe& recipe, const Expression& expression, MapPoint point) {
  return Field(Scene(recipe), expression).at({&point, 1}).at(0);
}

std::vector<MapPoint> points_in(const Region& region, std::size_t count, std::uint64_t seed) {
  Dice dice(seed);
  const auto draw = [&](double low, double high) {
    return std::floor(dice.between(low, high) / kPositionStep) * kPositionStep;
  };
  std::vector<MapPoint> points(count);
  for (MapPoint& point : points) {
    point = {draw(region.x0, region.x1), draw(region.z0, region.z1)};
  }
  return points;
}

double worst_error(const Recipe& recipe, const Expression& expression,
                   const std::vector<MapPoint>& points,
                   const std::function<double(double, double)>& expected) {
  const std::vector<float> values = Field(Scene(recipe), expression).at(points);
  double worst = points.empty() ? HUGE_VAL : 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double error = std::abs(values[i] - expected(points[i].x, points[i].z));
    worst = std::max(worst, std::isnan(error) ? HUGE_VAL : error);
  }
  return worst;
}

Shape random_shape(Dice& dice, const Region& region, double size, bool may_be_smooth) {
  const MapPoint at{dice.between(region.x0, region.x1), dice.between(region.z0, region.z1)};
  const bool smooth = may_be_smooth && dice.chance(0.5);
  switch (dice.below(4)) {
    case 0:
      return {.circle = at, .radius = size * dice.between(0.1, 0.5)};
    case 1:
      return {.box = Region{at.x, at.z, at.x + size * dice.between(0.1, 1), at.z + size / 2}};
    case 2:
      return {.path = star(dice, at, size),
              .width = dice.between(0, size / 4),
              .closed = dice.chance(0.3),
              .smooth = smooth};
    default: {
      // One at a time, since compilers evaluate arguments in different orders.
      const std::vector<MapPoint> outline = star(dice, at, size);
      const int holes = dice.below(2);
      return {.polygon = outline,
              .holes = std::vector(holes, star(dice, at, size / 4)),
              .smooth = smooth};
    }
  }
}

double plain_distance(const Shape& shape, MapPoint point) {
  if (shape.parts) {
    double least = HUGE_VAL;
    for (const Shape& part : *shape.parts) {
      least = std::min(least, plain_distance(part, point));
    }
    return least;
  }
  if (shape.circle) {
    return std::abs(complex_of(point) - complex_of(*shape.circle)) - *shape.radius;
  }
  if (shape.box) {
    const auto [x0, z0, x1, z1] = *shape.box;
    return plain_distance({.polygon = {{x0, z0}, {x1, z0}, {x1, z1}, {x0, z1}}}, point);
  }
  if (!shape.path.empty()) {
    return distance_to_line(shape.path, shape.closed, point) - shape.width.value_or(0) / 2;
  }
  double least = distance_to_line(shape.polygon, true, point);
  bool inside = winds_round(shape.polygon, point);
  for (const std::vector<MapPoint>& hole : shape.holes) {
    least = std::min(least, distance_to_line(hole, true, point));
    inside = inside && !winds_round(hole, point);
  }
  return inside ? -least : least;
}

Recipe random_field_recipe(std::uint64_t seed) {
  Recipe recipe = random_recipe(seed);
  Dice dice(seed + 1000);
  const Region extent = frame_of(recipe.terrain).extent;
  Shape& road = recipe.shapes["road"] = {.width = 3, .smooth = dice.chance(0.5)};
  for (int i = 0; i <= 12; ++i) {
    road.path.push_back({extent.x0 + 9 * i, extent.z0 + dice.between(30, 50)});
  }
  const MapPoint middle{extent.x0 + 50, extent.z0 + 50};
  recipe.shapes["lake"] = {.polygon = star(dice, middle, 35), .holes = {star(dice, middle, 8)}};
  std::vector<Shape> huts(25);
  std::generate(huts.begin(), huts.end(), [&] { return random_shape(dice, extent, 4, true); });
  recipe.shapes["huts"].parts = std::make_shared<const std::vector<Shape>>(std::move(huts));
  recipe.fields = {{"patches", "above(noise(25), 0.2, 0.3)"},
                   {"verge", "max(patches / 2, below(distance(road), 10, 6))"}};
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    add_fields(dice, static_cast<int>(i), recipe.layers[i]);
  }
  return recipe;
}

}  // namespace strew::test
