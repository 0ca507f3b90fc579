// The edit log as a layer's plan takes it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "math/box.hpp"
#include "math/rtree.hpp"
#include "place/layer_plan.hpp"
#include "strew/editor.hpp"

namespace strew {

// What a layer's hand edits and locks come to, by names alone.

/// An edit other than a stroke, as it bears on one layer.
struct HandEntry {
  const Edit* edit = nullptr;        ///< Kept alive by the log.
  std::size_t index = 0;             ///< Its index there.
  const Records* records = nullptr;  ///< Its records for this layer, if it has any.
  std::uint32_t slot = 0;            ///< Which of the layers that it names this is.
};

/// An instance that stands from its record.
struct Pin {
  const InstanceRecord* record = nullptr;
  const Records* records = nullptr;
  const Asset* logged_asset = nullptr;  ///< After any replacement.
  std::size_t index = 0;                ///< Of its edit, in the log.
  std::uint32_t slot = 0;               ///< As in HandEntry.
  bool locked = false;
};

/// The latest zone over a point says whether it is locked.
struct LockZone {
  Box box;
  bool locked = false;
  std::size_t index = 0;  ///< Of its edit, in the log.
};

/// Null unless the point is locked.
const LockZone* lock_over(const std::vector<LockZone>& zones, std::int64_t x, std::int64_t z);
inline bool is_locked(const std::vector<LockZone>& zones, std::int64_t x, std::int64_t z) {
  return lock_over(zones, x, z) != nullptr;
}

/// The id of an instance that no pattern made. It means the same under any fingerprint.
std::uint64_t added_id(std::uint64_t hash);
bool is_added_id(std::uint64_t id);

/// The id that an instance shows when one of another pattern, held by a record, has its own.
std::uint64_t alias_id(std::uint64_t id, std::uint64_t fingerprint);

/// The id, then the fingerprint if the id depends on one.
using InstanceKey = std::pair<std::uint64_t, std::uint64_t>;
InstanceKey key_of(const InstanceName& name);

struct Replay {
  struct Owner {
    std::uint64_t fingerprint;
    bool by_lock;
  };

  std::map<InstanceKey, Pin> by_hand;
  std::map<InstanceKey, const InstanceName*>
      taken;  ///< Out of the pattern: deleted, or now in `by_hand`.
  std::vector<Pin> locked;
  std::vector<LockZone> zones;
  /// The pattern whose instance keeps each recorded id: the first to be recorded with it. Empty
  /// while every record is of the present pattern.
  std::unordered_map<std::uint64_t, Owner> owners;
};

Replay replay_hand_edits(const std::vector<HandEntry>& entries, std::uint64_t fingerprint);

// The log as it bears on one layer of one scene, and the steps that apply it. A factory returns
// null where the layer has no use for its step.

struct ResolvedLog;

/// What only some strokes need, once their names are resolved against a layer.
struct StrokeDetails {
  std::vector<bool> assets;      ///< Whether it acts on each asset that the weights may choose.
  Steps filters;                 ///< The slope, height and mask of a reapplied stroke.
  std::vector<bool> surfaces;    ///< Whether it acts on each, by its number; empty for all.
  std::optional<Stroke> lifted;  ///< A copy of a sphere that has moved with the terrain.
};

struct PlannedStroke {
  const Stroke* stroke = nullptr;  ///< Kept alive by the log.
  std::size_t order = 0;           ///< Of its replay.
  std::shared_ptr<const StrokeDetails> details;

  [[nodiscard]] bool narrowed() const { return details && !details->assets.empty(); }
  [[nodiscard]] bool limited_to_surfaces() const { return details && !details->surfaces.empty(); }
  /// Whether it acts on the surface that a row stands on.
  [[nodiscard]] bool reaches_surface(const Candidates& rows, std::size_t row) const {
    return !limited_to_surfaces() || details->surfaces[rows.surface.live() ? rows.surface[row] : 0];
  }
};

/// The most that some strokes can do together, in whatever order they were added.
struct StrokeSummary {
  float most_coverage = 0;
  std::int64_t growth = 0;  ///< The logarithm of their density adjustments, in steps, rounded up.
  bool ignores_rules = false;

  static StrokeSummary of(const Stroke& stroke);
  void add(const StrokeSummary& other);
  /// The highest coverage that they can make of `base`.
  [[nodiscard]] float gain(float base) const;
};

/// Copies share their trees. A new stroke joins the smallest, and trees merge as they come to be of
/// a size, so adding one to a long log does not index the others again.
class StrokeIndex {
 public:
  void add(const std::vector<PlannedStroke>& strokes);

  [[nodiscard]] bool empty() const { return trees_.empty(); }
  [[nodiscard]] StrokeSummary summary(const Box& box) const;
  /// Sets `found` to those that may touch the box, oldest first.
  void find(const Box& box, std::vector<const PlannedStroke*>& found) const;

 private:
  using Tree = BoxTree<PlannedStroke, StrokeSummary>;
  std::vector<std::shared_ptr<const Tree>> trees_;  // The largest first.
};

/// An instance that stands from its record, on this scene's ground.
struct Pinned : Pin {
  std::uint64_t id = 0;  ///< As layouts show it.
  std::int64_t x = 0, z = 0;
  std::int32_t y = 0;  ///< By its lift, before it is seated again.
  std::uint32_t asset = 0;
  float footprint = 0;
  /// The footprint that rules gave it room for: that of a smaller asset, if it replaced one.
  float room = 0;
  bool displaced = false;      ///< It is not where a pattern put it.
  bool restored = false;       ///< The recipe has lost its asset, and so the keys that seat it.
  bool follows_layer = false;  ///< Its attributes are the layer's, and not its record's.

  /// Whether a lock holds it as the pattern gave it.
  [[nodiscard]] bool untouched() const { return locked && !displaced && !record->name.from; }
};

struct PinnedInstances {
  std::vector<HandEntry> entries;  ///< What they were made from.
  BoxTree<Pinned> instances;
  std::map<std::uint64_t, Pinned> by_hand;  ///< Those not locked, by the id that they show.
  BoxTree<InstanceName> taken;              ///< Out of the present pattern, by `from`.
  BoxTree<InstanceName> cleared;  ///< Out of other or thinner patterns: places that stay empty.
  double widest_clearing = 0;
  std::vector<LockZone> zones;
  /// Ids that records of other patterns keep. The present pattern's instances show aliases.
  std::unordered_set<std::uint64_t> reserved_ids;
  double largest_footprint = 0;
  std::vector<float> largest_scales;  ///< Across, for each asset; empty if nothing stands.

  /// Sets `found` to those in the box, by id.
  void find(const Box& box, std::vector<const Pinned*>& found) const;
  /// False promises that no part of the box is locked.
  [[nodiscard]] bool may_lock(const Box& box) const;
};

struct LayerEdits {
  std::shared_ptr<const EditLog> log;  ///< With `resolved`, it owns what the rest points to.
  std::shared_ptr<const ResolvedLog> resolved;
  StrokeIndex thinning;         ///< The strokes that change coverage.
  StrokeIndex posing;           ///< Those that change poses.
  std::set<std::string> masks;  ///< That strokes read.
  double largest_scale = 0;     ///< That strokes give across, if any does.
  double reach = 0;             ///< How far their filters read the ground, in metres.
  /// What each asset that the weights choose has become. Empty while none has changed.
  std::vector<std::optional<std::uint32_t>> assets;
  std::shared_ptr<const PinnedInstances> pinned = std::make_shared<const PinnedInstances>();
};

using SharedLayerEdits = std::shared_ptr<const LayerEdits>;

/// It goes straight after the ground rule. `sizing` chooses the assets, for strokes that name some.
SharedStep make_coverage_rule(double base, SharedLayerEdits edits, Steps sizing);

/// Takes the place of `plain`, the layer's step for that part of the pose, which may be null.
SharedStep make_restyled_step(Stage part, SharedStep plain, SharedLayerEdits edits);

/// How far scattered instances keep from those that stand from their records.
struct Room {
  double spacing = 0;
  /// Between footprints. When absent, and with no spacing, they keep only off the footprints of
  /// instances that were moved or added.
  std::optional<double> gap;
  bool off_footprints = true;  ///< False where instances have their places from a file.
  double drift = 0;            ///< How far an instance can move without a change of fingerprint.
  double clearing = 0;  ///< The radius of a deleted instance's place, where the log gives none.
  /// Of the layers that share its pattern, and so its spacing, and have such instances.
  std::vector<SharedLayerEdits> rivals;
};

/// Another layer that avoids this one, and whose locked instances can no longer give way.
struct LockedNeighbour {
  SharedLayerEdits edits;
  double gap = 0;
  /// Present if their distances count height: how far seating can have moved its instances since.
  std::optional<double> height_slack;
};

/// The pinned instances of a layer that avoids this one by crowns, which may be this one itself.
struct PinnedCrowns {
  std::string layer;
  SharedLayerEdits edits;
  std::vector<double> radii;  ///< Of each of its assets' crowns, at scale 1.
  double gap = 0;
  std::optional<double> height_slack;  ///< As in LockedNeighbour.
};

/// Takes the candidates whose crowns are too near those. Of another layer, only the locked count.
SharedStep make_crown_room_rule(const LayerPlan& layer, PinnedCrowns crowns);

/// Switches replaced assets, and takes the instances of removed ones. Poses stay the old asset's.
/// Rectangular bases are switched once the old ones have been given room, and are laid again.
SharedStep make_asset_change_rule(const SceneInputs& scene, const LayerPlan& layer,
                                  const SharedLayerEdits& edits);

/// Takes the candidates in locked areas.
SharedStep make_lock_rule(const SharedLayerEdits& edits);

/// Takes the candidates that were deleted, that records stand for, or that are in their way.
SharedStep make_room_rule(const LayerPlan& layer, const SharedLayerEdits& edits, const Room& room,
                          std::vector<LockedNeighbour> neighbours);

/// Adds the instances that stand from their records. It comes last.
SharedStep make_pinned_step(const SceneInputs& scene, const LayerPlan& layer,
                            const SharedLayerEdits& edits);

/// Takes every candidate, for a layer in which only records stand.
SharedStep make_no_density_rule(const std::string& key);

}  // namespace strew
