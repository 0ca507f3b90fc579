// Fits an asset's coarser meshes as its own is fitted.
#pragma once

#include "strew/model.hpp"

namespace strew {

/// `lod`, scaled and moved as fit_model would scale and move `finest`.
Model fit_lod(Model lod, const Model& finest, double unit_scale, bool rebase);

}  // namespace strew
