// Stands points on the triangles that their rays hit.
#pragma once

#include "surface/ground.hpp"

namespace strew::surface {

/// Raises each point that has a triangle to its plane_over, unless it already stands higher, or as
/// high on an earlier part.
void land_on(const Part& part, const Points& points, const std::uint32_t* triangles,
             const GroundSamples& out, const Footing& footing);

}  // namespace strew::surface
