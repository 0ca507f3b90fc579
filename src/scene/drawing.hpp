// Levels of detail and light maps, as a Scene compiles them. Neither changes any instance.
#pragma once

#include "scene/planner.hpp"

namespace strew {

/// Tells the layer's info and its assets' how they are drawn. Their models must be there.
void describe_drawing(CompiledScene& scene, std::size_t layer);

/// Lets cluster bounds hold every level of detail, and caps clusters to their atlas.
void plan_drawing(const LayerDraft& draft);

/// Adds the tiles to the attributes of the layers that have light maps, after all their others.
void add_lightmap_attribute(CompiledScene& scene);

}  // namespace strew
