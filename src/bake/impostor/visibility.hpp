// Which triangle each sample of a view sees.
#pragma once

#include <cstdint>
#include <vector>

#include "bake/impostor/triangles.hpp"
#include "math/topology.hpp"

namespace strew::bake {

struct Visibility {
  int columns = 0, rows = 0;          ///< Of samples.
  std::vector<Vec3> places;           ///< Each corner's column, row and nearness.
  std::vector<topology::Index> seen;  ///< By sample, top row first: a triangle, or kNone.
};

/// Unless the `nearest` triangle is asked for, any will do.
Visibility find_visibility(const Triangles& mesh, const View& view, bool nearest);

}  // namespace strew::bake
