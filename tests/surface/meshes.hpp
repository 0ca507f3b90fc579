// Surfaces made in memory, and plain geometry on them that shares no code with the library's.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "support/worlds.hpp"

namespace strew::test {

using Corners = std::array<Point, 3>;

Surface surface_of(Model model);
/// A closed box whose faces look outward.
Surface block(const Vec3& low, const Vec3& high);
Surface ball(float radius, const Point& centre);
/// The terrain's own triangles, split along the main diagonal.
Surface mesh_of(const Terrain& terrain);

/// Rolling ground as a mesh, and a turned house, a bridge and a ball on it. Its layers are "trees"
/// and "grass" from above, and "moss" all over the house and the ball. It has the mask "m".
Recipe random_site(std::uint64_t seed);

/// Where the named surfaces' triangles are in the world, with their fronts anticlockwise.
std::vector<Corners> triangles_of(const Recipe& recipe, const std::vector<std::string>& names);
/// The topmost over a point of the map.
std::optional<double> top_of(const std::vector<Corners>& triangles, double x, double z);
/// Whether the item is on one of the triangles with its up axis along that one's normal.
bool stands_square_on(const std::vector<Corners>& triangles, const Item& item);

double distance(const Point& a, const Point& b);
double least_distance_in_space(const Items& items);

}  // namespace strew::test
