// The log as it bears on one layer of one scene: immutable, and shared by that layer's steps.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "edit/replay.hpp"
#include "edit/strokes.hpp"

namespace strew {

/// The names of the steps that edits add.
inline constexpr const char* kCoverageRule = "coverage";
inline constexpr const char* kLockRule = "lock";
inline constexpr const char* kHeldStep = "held";

/// An instance that stands from its record, on this scene's ground.
struct Held {
  Standing standing;
  std::uint64_t id = 0;  ///< As layouts show it.
  std::int64_t x = 0, z = 0;
  std::int32_t y = 0;
  std::uint32_t asset = 0;
  float footprint = 0;
  bool displaced = false;  ///< It is not where a pattern put it.
};

struct HeldInstances {
  std::vector<HandEntry> entries;  ///< What they were made from.
  BoxTree<Held> standing;
  std::map<std::uint64_t, Held> by_hand;  ///< Those not locked, by the id that they show.
  BoxTree<InstanceName> taken;            ///< Out of the present pattern, by `from`.
  std::vector<Zone> zones;
  /// Ids that records of other patterns keep. The present pattern's instances show stand-ins.
  std::unordered_set<std::uint64_t> kept_ids;
  double largest_footprint = 0;
  std::vector<float> largest_scales;  ///< Across, for each asset; empty if nothing stands.

  /// Sets `found` to those in the box, by id.
  void find(const Box& box, std::vector<const Held*>& found) const;
  /// False promises that no part of the box is locked.
  [[nodiscard]] bool may_lock(const Box& box) const;
};

struct LayerEdits {
  std::shared_ptr<const EditLog> log;  ///< Owns what the rest points to.
  StrokeIndex thinning;                ///< The strokes that change coverage.
  StrokeIndex posing;                  ///< Those that change poses.
  std::set<std::string> masks;         ///< That strokes read.
  double largest_scale = 0;            ///< That strokes give across, if any does.
  /// What each asset that the weights choose has become. Empty while none has changed.
  std::vector<std::optional<std::uint32_t>> assets;
  std::shared_ptr<const HeldInstances> held = std::make_shared<const HeldInstances>();
};

using SharedLayerEdits = std::shared_ptr<const LayerEdits>;

}  // namespace strew
