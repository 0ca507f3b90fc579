// Maps of a heightmap's form. Each is a raster that computes its samples as they are read, so it
// takes no memory, and is then stretched over the terrain like a mask.
#pragma once

#include "strew/terrain.hpp"

namespace strew::field {

struct TerrainMap {
  SharedRaster raster;
  double reach = 0;  ///< How far from a point its value reads the heights, in metres.
};

/// What the eight samples around one say of it.
enum class Stencil {
  gradient_x,  ///< Rise over run, by Horn, "Hill shading and the reflectance map" (1981).
  gradient_z,
  curvature,  ///< How much the gradient falls in 100 m, summed over both axes.
  relief      ///< Metres above their mean.
};

/// They lie `radius` metres away on each axis, to the nearest sample, and at least one.
TerrainMap make_stencil_map(const Terrain& terrain, Stencil stencil, double radius);

/// The share of the sky that the ground within `radius` hides, beyond what a plane would.
TerrainMap make_occlusion_map(const Terrain& terrain, double radius);

/// 1 where the ground within `reach` does not hide the sun, and 0 in its shadow.
TerrainMap make_unshadowed_map(const Terrain& terrain, double bearing, double elevation,
                               double reach);

/// The area that drains through each metre of contour. The first read goes over the whole terrain,
/// and the result is kept. Null if there is no heightmap.
SharedRaster make_flow_raster(const Terrain& terrain);

}  // namespace strew::field
