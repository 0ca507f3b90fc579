// What one edit changed, found by placing the part of the map that it can reach, before and after.
#pragma once

#include "editor/finder.hpp"

namespace strew {

/// The scenes differ by `edit` alone, whichever of them has it.
Changes find_changes(const CompiledScene& before, const CompiledScene& after, const Edit& edit,
                     const EditorOptions& options, Finder& finder);

}  // namespace strew
