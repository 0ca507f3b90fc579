// Turns the keys of a layer that take expressions into steps.
#pragma once

#include "field/compile.hpp"
#include "scene/planner.hpp"

namespace strew {

/// For a scene whose layers are all planned.
field::Scope field_scope(const CompiledScene& scene);

/// Compiles the expression that stands at a layer's `key`, planning any layers that it names.
field::Program compile_key(const LayerDraft& draft, const Expression& expression,
                           const std::string& key, const Range& limits);

/// The steps for `size` and the assets' `suits`, to run before an asset is chosen. It sets the
/// plan's largest size and footprint and the assets' weight columns, so it comes before whatever
/// reads those.
std::vector<SharedStep> plan_field_sizing(const LayerDraft& draft);

void plan_field_rules(const LayerDraft& draft);

/// Lean, tint and attributes. They come after any other lean, and before the rotation.
void plan_field_looks(const LayerDraft& draft);

}  // namespace strew
