// What the tests of fields and shapes share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "strew/scatter.hpp"
#include "support/worlds.hpp"

namespace strew::test {

/// One sparse layer on the terrain.
Recipe recipe_on(Terrain terrain);

float value_at(const Recipe& recipe, const Expression& expression, MapPoint point);

/// Whole units, so that a field is read exactly there.
std::vector<MapPoint> points_in(const Region& region, std::size_t count, std::uint64_t seed = 1);

/// The most by which a field differs from `expected` at the points. A NaN differs infinitely.
double worst_error(const Recipe& recipe, const Expression& expression,
                   const std::vector<MapPoint>& points,
                   const std::function<double(double x, double z)>& expected);

/// A circle, a box, a path or a polygon that may have a hole, about `size` across.
Shape random_shape(Dice& dice, const Region& region, double size, bool may_be_smooth);

/// By looking at every edge, and adding up angles. The shape is not smooth.
double plain_distance(const Shape& shape, MapPoint point);

/// random_recipe, with shapes of every kind and fields that drive everything that they can.
Recipe random_field_recipe(std::uint64_t seed);

}  // namespace strew::test
