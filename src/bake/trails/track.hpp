// What trails are drawn with: brushes, the tracks that drop them, and the canvas that takes them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "math/box.hpp"
#include "math/vector.hpp"
#include "strew/bake.hpp"

namespace strew::bake {

// A brush as a function of position, for whatever draws it, and the checks on their arguments.

/// The most texels along a side of an image that we draw: 1 GB as floats.
inline constexpr int kMostTexels = 8193;

/// No position is farther from zero than this many metres.
inline constexpr double kFarthest = 1e9;

/// Throws unless `value` is from `least` to `most`. `name` becomes the error's place.
void check_within(std::string_view name, double value, double least, double most);

/// That an image has texels, as many as it says, and at least `channels` channels.
void check_image(std::string_view name, const Image& image, int channels);

struct BrushTexel {
  float x = 0, z = 0;  ///< The direction.
  float opacity = 0;
};

/// 1 - exp(-(hardness * depth)^2), from a table.
class Falloff {
 public:
  explicit Falloff(double hardness);

  /// `depth` is 0 at a shape's rim and 1 at its heart.
  [[nodiscard]] float operator()(float depth) const {
    const float place = std::clamp(depth, 0.0F, 1.0F) * kSteps;
    const int step = static_cast<int>(place);
    return table_[step] + (place - static_cast<float>(step)) * (table_[step + 1] - table_[step]);
  }

 private:
  static constexpr int kSteps = 1024;
  std::array<float, kSteps + 2> table_{};
};

/// The unit vector that +X becomes under a yaw.
MapPoint facing_of(double degrees);

/// `vector` under the turn that takes +X to `facing`.
inline MapPoint turned(MapPoint vector, MapPoint facing) {
  return {vector.x * facing.x - vector.z * facing.z, vector.x * facing.z + vector.z * facing.x};
}

class BrushSampler {
 public:
  /// Throws if the brush is wrong.
  explicit BrushSampler(const Brush& brush);

  /// How far from its centre the brush can be opaque, in half-widths.
  [[nodiscard]] double reach() const { return reach_; }

  /// Samples `count` points `step` apart along +X from `first`, all in half-widths from the centre,
  /// with the brush's +X turned to the unit vector `facing`. `skipped` points come before them.
  void sample_row(MapPoint first, double step, std::int64_t skipped, int count, MapPoint facing,
                  BrushTexel* texels) const;

 private:
  [[nodiscard]] BrushTexel shape_at(float x, float z) const;
  [[nodiscard]] BrushTexel image_at(double x, double z) const;

  Brush brush_;
  Falloff falloff_;
  MapPoint rotation_;
  double reach_ = 1;
};

/// An opaque RGBA image of rest.
Image rest_image(int columns, int rows);

inline float encode_component(float component) { return 0.5F * component + 0.5F; }

// One actor's movement, the brushes that it drops along the way, and the canvas that they lie on.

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

// Texels are anchored at world zero, so a dropped brush covers the same ones all its life: it is
// sampled once, into a patch, and only blended after that.

/// Counted in texels from world zero.
using TexelBox = Box;
constexpr std::int64_t columns_in(const TexelBox& box) { return box.x1 - box.x0; }
constexpr std::int64_t rows_in(const TexelBox& box) { return box.z1 - box.z0; }

/// The texels whose centres a dropped brush can cover; `texel` is their width in metres.
TexelBox box_of(const Track& track, const Drop& drop, double texel);

/// A brush's texels: each row is its x values, then its z values, then its opacities.
struct Patch {
  TexelBox box;
  std::vector<std::int16_t> values;
};

/// Samples the part of a dropped brush that lies in `box`, which is within its box_of.
Patch make_patch(const Track& track, const Drop& drop, double texel, const TexelBox& box);

class Canvas {
 public:
  /// Moves to `box` and clears to rest.
  void reset(const TexelBox& box);
  /// Blending waits on memory, so it starts to fetch `next`, which is likely to be laid soon.
  void lay(const Patch& patch, float opacity, const Patch& next);
  /// Sets the red and green of as many RGBA texels as it has.
  void encode(float* texel) const;

 private:
  TexelBox box_;
  std::size_t stride_ = 0;
  std::vector<float> values_;  ///< Each row is `stride_` x values, then as many z values.
};

}  // namespace strew::bake
