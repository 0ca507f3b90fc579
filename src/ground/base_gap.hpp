// How far the base of an instance stands above a heightfield.
#pragma once

#include "ground/ground.hpp"
#include "ground/sample_grid.hpp"

namespace strew {

/// Ground::measure_gaps for a heightfield. Exact on triangles; on bilinear quads, within 0.5% of
/// the radius times the slope. Beyond the terrain's edge, the edge's quads are taken to go on.
void measure_base_gaps(const SampleGrid& grid, const TerrainFrame& frame, const Points& points,
                       const Base* bases, float* gaps, Scratch& scratch);

}  // namespace strew
