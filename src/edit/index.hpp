// Resolves a scene's edit log against its layers.
#pragma once

#include "edit/layer_edits.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {

/// Brings `scene.edits` up to date with the log from index `first` on, and warns of the edits that
/// no longer apply. The scene needs its ground and its assets, but no plans.
void index_edits(CompiledScene& scene, std::size_t first, Warnings& warnings);

/// Never null.
SharedLayerEdits edits_of(const CompiledScene& scene, std::size_t layer);

std::optional<std::uint32_t> find_asset(const LayerInfo& layer, const std::string& name);

/// In units; nothing off the terrain or in a hole.
std::optional<std::int64_t> ground_height(const CompiledScene& scene, const MapPoint& point);

}  // namespace strew
