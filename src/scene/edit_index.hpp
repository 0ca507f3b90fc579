// Resolves a scene's edit log against its layers: edit_log.cpp puts the log in order and in the
// recipe's present names, edit_index.cpp gives each layer its edits, and edit_conflicts.cpp finds
// those of two branches that cannot both hold.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "edit/layer_edits.hpp"
#include "edit/log.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {

/// An edit in force: a copy, if names have changed since it was made or a part of it was dropped.
struct LoggedEdit {
  SharedEdit edit;
  std::size_t index = 0;                   ///< In the log.
  std::set<std::uint32_t> dropped_layers;  ///< Indexes into those that it names.
};

/// The log as it bears on one recipe.
struct ResolvedLog {
  History history;
  std::vector<LoggedEdit> edits;  ///< In the order of replay, without renames and settlements.
  /// How many assets each layer of the recipe had before any were restored. Restored layers have
  /// no entry.
  std::vector<std::size_t> own_assets;

  [[nodiscard]] bool is_own(std::size_t layer, std::size_t asset = 0) const {
    return layer < own_assets.size() && asset < own_assets[layer];
  }
};

/// The log of a valid recipe that has one.
ResolvedLog resolve_log(const Recipe& recipe, std::vector<std::size_t> own_assets);

/// Gives a valid recipe back the assets that records need, with weight 0, and the layers that locks
/// hold, with density 0. An asset whose model is not at hand stays missing. Null without a log.
std::shared_ptr<const ResolvedLog> restore_pinned_parts(Recipe& recipe);

/// How an edit names one of the recipe's layers.
EditedLayer edited_layer_of(const Recipe& recipe, std::size_t layer);

std::optional<std::size_t> find_layer(const Recipe& recipe, const std::string& name);
std::optional<std::uint32_t> find_asset(const LayerInfo& layer, const std::string& name);

/// For each layer, those of `edits` that bear on it and are no strokes.
std::vector<std::vector<HandEntry>> hand_entries(const Recipe& recipe,
                                                 std::span<const LoggedEdit> edits);

/// Fills `scene.edits` from `scene.log`, and warns of those that are unsettled. The scene needs its
/// ground and its assets, but no plans.
void index_edits(CompiledScene& scene);

/// The same for one edit that has joined the log since, and names only what the scene has.
void index_last_edit(CompiledScene& scene, Warnings& warnings);

/// An edit, or one instance of it, that no longer applies as it was made, or is in conflict.
struct Orphan {
  struct Target {
    std::string layer;
    std::uint64_t id = 0;
    MapPoint at;
  };
  std::size_t index = 0;  ///< In the log.
  std::string problem, fix;
  std::vector<EditPart> drop;  ///< What must go for it to give way.
  std::optional<Target> target;
  bool can_stand = false;              ///< It may be kept as it is, or beside the other.
  std::optional<Rename> missing;       ///< What it names in vain, with no new name yet.
  std::optional<std::size_t> against;  ///< The other edit of a conflict.
  std::vector<EditPart> drop_other;
};

/// What index_edits warns of, one by one and oldest first.
std::vector<Orphan> find_orphans(const CompiledScene& scene);

/// The scene's edits must have been indexed from `log`.
std::vector<Orphan> find_conflicts(const CompiledScene& scene, const ResolvedLog& log);

/// The same scene, which scatters although edits are unsettled.
Scene in_spite_of_edits(const Scene& scene);

/// The number by which users know an edit: its line, or for one from no file, its place from 1.
std::size_t number_of_edit(const EditLog& log, std::size_t index);

/// "`strew COMMAND RECIPE WORDS`", quoted for a shell.
std::string command_for(const Recipe& recipe, std::string_view command,
                        const std::vector<std::string>& words);

/// Never null.
SharedLayerEdits edits_of(const CompiledScene& scene, std::size_t layer);

/// What a record's lift is measured from, in units: the layer's ground, or zero if it covers walls
/// too. Nothing off that ground or in a hole.
std::optional<std::int64_t> ground_height(const CompiledScene& scene, std::size_t layer,
                                          const MapPoint& point);

/// Whether the brush lies wholly outside the box round a layer's ground.
bool misses_ground(const CompiledScene& scene, std::size_t layer, const Stroke& stroke);

/// A layer's `density` or `count`; 0 if it has neither, and so is as full as it can be.
inline double amount_of(const Layer& layer) {
  return layer.density.value_or(static_cast<double>(layer.count.value_or(0)));
}

/// A hash of the keys that give a layer's attributes their values. Never 0.
std::uint64_t attributes_digest_of(const Recipe& recipe, const Layer& layer);

/// About how far apart the instances of a layer stand, in metres.
double usual_distance(const Layer& layer, const LayerPlan& plan);

}  // namespace strew
