// One actor's movement, and the brushes that it drops along the way.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "bake/brush/sampler.hpp"
#include "strew/bake/trails.hpp"

namespace strew::bake {

/// Times this close are the same, so that sums of frame times meet the times of drops.
inline constexpr double kSameTime = 1e-7;

/// Seconds from zero past which times are refused.
inline constexpr double kLatest = 1e10;

/// Where a brush lies. Rounded, so that it does not tell how finely the path was sampled.
struct Drop {
  double time = 0;
  MapPoint position;
  MapPoint facing{1, 0};
};

class Track {
 public:
  /// Throws if the actor is wrong.
  explicit Track(Actor actor);

  /// Without its path.
  [[nodiscard]] const Actor& actor() const { return actor_; }
  [[nodiscard]] const BrushSampler& sampler() const { return sampler_; }

  /// Returns whether that changed drops already made: those before an actor's first step turn to
  /// face it.
  bool extend(const Waypoint& waypoint);
  /// Forgets the waypoints that no brush alive at `time` needs.
  void forget_before(double time);

  /// Adds the drops that are alive at `time` and were not given out since the last rewind.
  void take_drops(double time, std::vector<Drop>& drops);
  void rewind() { next_drop_.reset(); }

  /// Held at the path's ends, and during a jump. Nothing without a path.
  [[nodiscard]] std::optional<MapPoint> position_at(double time) const;
  [[nodiscard]] bool has_faded(double dropped, double time) const {
    return time - dropped >= actor_.lifetime - kSameTime;
  }
  [[nodiscard]] bool is_over(double time) const;
  [[nodiscard]] double opacity(double dropped, double time) const;

 private:
  struct Step {
    Waypoint waypoint;
    MapPoint facing{1, 0};  ///< On the way here.
  };
  struct Pose {
    Drop drop;
    bool on_ground = true;
  };

  [[nodiscard]] Pose pose_at(double time) const;

  Actor actor_;
  BrushSampler sampler_;
  std::deque<Step> steps_;
  std::optional<std::int64_t> next_drop_;  ///< In periods from time zero.
  bool has_moved_ = false;
};

}  // namespace strew::bake
