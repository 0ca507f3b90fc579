// What the tests of arrangements share.
#pragma once

#include <array>

#include "support/worlds.hpp"

namespace strew::test {

/// A spike, with a base of `length` along X by `width` along Z if its layer rests.
Asset plank(const std::string& name, float length, float width);

Layer layer_of(const std::string& name, Asset asset);

/// The corners of an item's base, `length` by `width` before scaling, in order round it.
std::array<Point, 4> corners_of(const Item& item, double length, double width);

/// On the map, from a point to a convex outline; 0 inside it.
double distance_to(const std::array<Point, 4>& corners, const Point& point);

/// On the map, to the nearest of the items.
double nearest_of(const Items& items, const Point& point);

inline constexpr float kLogLength = 5, kLogWidth = 0.6F;

/// Every arrangement, with fields and shapes, on about 100 m of hills. The layers are "oaks",
/// "pines" and "birches" (which compete), "logs", "posts", "saplings" (round oaks), "moss" (round
/// saplings), "fungi" (round logs) and "grass" (in clumps).
Recipe random_arranged_recipe(std::uint64_t seed);

Layer& layer_in(Recipe& recipe, const std::string& name);

}  // namespace strew::test
