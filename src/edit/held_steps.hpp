// The steps of hand edits and locks. Each is null where the layer has no use for it.
#pragma once

#include "edit/layer_edits.hpp"
#include "place/layer_plan.hpp"

namespace strew {

/// How far scattered instances keep from those that stand from their records.
struct Room {
  double spacing = 0;
  /// Between footprints. When absent, and with no spacing, they keep only off the footprints of
  /// instances that were moved or added.
  std::optional<double> gap;
  double drift = 0;  ///< How far an instance can move without a change of fingerprint.
  /// Of the layers that share its pattern, and so its spacing, and have such instances.
  std::vector<SharedLayerEdits> rivals;
};

/// Another layer that avoids this one, and whose locked instances can no longer give way.
struct LockedNeighbour {
  SharedLayerEdits edits;
  double gap = 0;
};

/// Switches replaced assets, and takes the instances of removed ones. Poses stay the old asset's.
SharedStep make_asset_change_rule(const SharedLayerEdits& edits);

/// Takes the candidates in locked areas.
SharedStep make_lock_rule(const SharedLayerEdits& edits);

/// Takes the candidates that were deleted, that records stand for, or that are in their way.
SharedStep make_room_rule(const LayerPlan& layer, const SharedLayerEdits& edits, const Room& room,
                          std::vector<LockedNeighbour> neighbours);

/// Adds the instances that stand from their records. It comes last.
SharedStep make_held_step(const SharedLayerEdits& edits);

/// Takes every candidate, for a layer in which only records stand.
SharedStep make_no_density_rule(const std::string& key);

}  // namespace strew
