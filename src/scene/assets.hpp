// Resolves a layer's assets: their models, measurements and styles.
#pragma once

#include "scene/compiled_scene.hpp"

namespace strew {

/// Fills the assets of the layer's entry in `scene.info`. Throws for a model whose units or
/// axes are in doubt.
void describe_assets(CompiledScene& scene, std::size_t layer);

/// Fills the plan's assets, styles and largest footprint, but for the cluster limits.
void plan_assets(const CompiledScene& scene, std::size_t layer, LayerPlan& plan);

/// The default radius follows the density, so this comes last.
void plan_cluster_limits(const Layer& layer, LayerPlan& plan);

}  // namespace strew
