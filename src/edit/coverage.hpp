// The step that turns a layer's coverage and strokes into each candidate's factor.
#pragma once

#include "edit/layer_edits.hpp"

namespace strew {

/// It goes straight after the ground rule. `sizing` chooses the assets, for strokes that name some.
SharedStep make_coverage_rule(double base, SharedLayerEdits edits, std::vector<SharedStep> sizing);

}  // namespace strew
