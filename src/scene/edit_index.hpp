// Resolves a scene's edit log against its layers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "edit/layer_edits.hpp"
#include "edit/log.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {

class LayerResolver {
 public:
  explicit LayerResolver(const Recipe& recipe);

  [[nodiscard]] std::optional<std::size_t> named(const std::string& name) const;
  /// By its name; else the layer that has its fingerprint, or that has the name as its seed.
  [[nodiscard]] std::optional<std::size_t> find(const EditedLayer& layer) const;
  [[nodiscard]] std::uint64_t fingerprint(std::size_t layer) const { return fingerprints_[layer]; }

  /// For each layer, the edits other than strokes that bear on it, from index `first` on.
  [[nodiscard]] std::vector<std::vector<HandEntry>> hand_entries(const EditLog& log,
                                                                 std::size_t first) const;

 private:
  std::map<std::string, std::size_t> by_name_, by_seed_;
  std::vector<std::uint64_t> fingerprints_;
  std::vector<bool> at_run_time_;
};

/// Gives a valid recipe back the assets that records need, with weight 0, and the layers that
/// locks hold, with density 0. An asset whose model is not at hand stays missing.
void restore_pinned_parts(Recipe& recipe);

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
