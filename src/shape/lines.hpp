// A shape as straight lines.
#pragma once

#include <vector>

#include "strew/recipe.hpp"

namespace strew {

/// How far, in metres, a flattened curve strays from the true one.
inline constexpr double kFlatness = 0.02;

/// No two neighbouring points are the same, and there is at least one.
struct Polyline {
  std::vector<MapPoint> points;
  bool closed = false;  ///< The last point repeats the first.
  double width = 0;
};

/// The centre line of each path and the rim of each area and hole, from its first point on.
/// Moving a point of a spline moves only the two spans on either side of it.
std::vector<Polyline> lines_of(const Shape& shape);

}  // namespace strew
