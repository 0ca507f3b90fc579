// The steps of a layer that grows on surfaces or is blocked by them.
#pragma once

#include "place/layer_plan.hpp"
#include "surface/ground.hpp"

namespace strew::surface {

using SharedGround = std::shared_ptr<const SurfaceGround>;

/// The names of its parts, for StepInputs.
std::vector<std::string> names_in(const SurfaceGround& ground);

/// Stands the rows on the ground, from above.
void land_rows(const SurfaceGround& ground, const Work& work);

/// Stands in for the ground rule, and also fills `surface` and `triangle`.
SharedStep make_landing_rule(SharedGround ground, Cover cover);

/// Rejects a footprint that has less than `headroom` metres clear of the part.
SharedStep make_blocker_rule(const LayerPlan& layer, const Part& part, double headroom);
/// Rejects an origin that is buried under the terrain by less than `headroom` metres.
SharedStep make_buried_rule(std::shared_ptr<const Ground> terrain, double headroom);

/// Stands in for the sink rule where the cover is whole: nothing moves, but an instance whose rim
/// stands too far off is rejected. Null if no style asks for that.
SharedStep make_clinging_rule(const LayerPlan& layer, SharedGround ground);

SharedStep make_facing_rule(const Range& degrees);
SharedStep make_material_rule(SharedGround ground, std::map<std::string, double> weights);
SharedStep make_vertex_color_rule(SharedGround ground, const VertexColorMask& mask);

/// A row's position in the world.
inline Point position_of(const Work& work, std::size_t row) {
  const MapPoint at = work.points()[row];
  return {at.x, metres(work.rows.y[row]), at.z};
}

/// The normal of the face that a row stands on, of length 1.
inline Point normal_at(const Candidates& rows, std::size_t row) {
  const bool underside = rows.underside.live() && rows.underside[row] != 0;
  const Point normal{-rows.gradient_x[row], underside ? -1.0 : 1.0, -rows.gradient_z[row]};
  return normal * (1 / length(normal));
}

}  // namespace strew::surface
