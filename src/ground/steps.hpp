// Heights that were rounded to steps, for maps of the land's form.
#pragma once

#include "strew/terrain.hpp"

namespace strew {

inline constexpr double kLeastFalseSlope = 0.0175;  ///< One degree, as rise over run.

struct UnroundedHeights {
  SharedRaster heights;  ///< In the terrain's stored units.
  double step = 0;       ///< Metres. 0 if the heights are the terrain's own.
  double reach = 0;      ///< How far from a sample they read the terrain, in metres.
};

/// The terrain's heights as `unstep` takes them to have been. They are computed as they are read.
UnroundedHeights unrounded_heights(const Terrain& terrain);

}  // namespace strew
