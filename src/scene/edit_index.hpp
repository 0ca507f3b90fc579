// Resolves a scene's edit log against its layers.
#pragma once

#include "edit/layer_edits.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {

/// Brings `scene.edits` up to date with the log from index `first` on, and warns of the edits that
/// no longer apply. The scene needs its ground and its assets, but no plans.
void index_edits(CompiledScene& scene, std::size_t first, Warnings& warnings);

/// An edit, or one instance of it, that no longer applies as it was made.
struct Orphan {
  struct Target {
    std::string layer;
    std::uint64_t id = 0;
    MapPoint at;
  };
  std::size_t order = 0;  ///< Its index in the log.
  std::string problem, fix;
  std::optional<Target> target;
};

/// What index_edits warns of, one by one and oldest first.
std::vector<Orphan> find_orphans(const CompiledScene& scene);

/// Never null.
SharedLayerEdits edits_of(const CompiledScene& scene, std::size_t layer);

std::optional<std::uint32_t> find_asset(const LayerInfo& layer, const std::string& name);

/// What a record's lift is measured from, in units: the layer's ground, or zero if it covers walls
/// too. Nothing off that ground or in a hole.
std::optional<std::int64_t> ground_height(const CompiledScene& scene, std::size_t layer,
                                          const MapPoint& point);

}  // namespace strew
