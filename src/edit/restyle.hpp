// Pose steps that give the rows under reapplied strokes those strokes' settings.
#pragma once

#include "edit/layer_edits.hpp"

namespace strew {

enum class PosePart { scale, rotation, offset };

/// Takes the place of `plain`, the layer's step for that part of the pose, which may be null.
SharedStep make_restyled_step(PosePart part, SharedStep plain, SharedLayerEdits edits);

}  // namespace strew
