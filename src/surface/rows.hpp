// Candidates that stand on mesh surfaces.
#pragma once

#include "place/layer_plan.hpp"
#include "surface/ground.hpp"

namespace strew::surface {

using SharedGround = std::shared_ptr<const SurfaceGround>;

/// What a row's `surface` column holds for one of a scene's `surfaces`, or for any other name.
template <class Surfaces>
std::uint32_t number_of(const Surfaces& surfaces, const std::string& name) {
  const auto found = surfaces.find(name);
  return found == surfaces.end()
             ? kOnTerrain
             : static_cast<std::uint32_t>(std::distance(surfaces.begin(), found) + 1);
}

/// Null for a layer on the plain terrain.
inline SharedGround ground_of(const LayerPlan& layer) {
  return std::dynamic_pointer_cast<const SurfaceGround>(layer.ground);
}

/// The ranked pattern that covers every face. Its densities are a square metre of surface, and no
/// two candidates are nearer than `spacing` in space. It fills the ground's columns too.
std::shared_ptr<const CandidateSource> make_cover_source(SharedGround ground, std::uint64_t seed,
                                                         double spacing);

/// Stands the rows on the ground, from above.
inline void land_rows(const SurfaceGround& ground, const Work& work) {
  Candidates& rows = work.rows;
  ground.sample(work.points(),
                {rows.write(rows.y), rows.write(rows.gradient_x), rows.write(rows.gradient_z),
                 rows.factor.data()},
                {rows.write(rows.surface), rows.write(rows.triangle)}, work.scratch);
}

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
