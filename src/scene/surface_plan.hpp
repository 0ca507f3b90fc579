// Gives a scene its ground and surfaces, and each layer the steps that use them.
#pragma once

#include "scene/planner.hpp"

namespace strew {

/// Fills `ground`, `top`, `grounds`, `surfaces`, `extent` and the region.
void compile_ground(CompiledScene& scene, const Control& control);

/// What a row's `surface` column holds for a name that the recipe has, or for "terrain".
std::uint32_t surface_number(const Recipe& recipe, const std::string& name);

std::shared_ptr<const Source> plan_cover_source(const LayerDraft& draft);
/// The ground rule, or what stands in for it.
SharedStep plan_landing(const LayerDraft& draft);
/// The sink rule, or what stands in for it. May be null.
SharedStep plan_sinking(const LayerDraft& draft);
void plan_surface_filters(const LayerDraft& draft);
/// These need footprints.
void plan_blockers(const LayerDraft& draft);

}  // namespace strew
