// Runs a layer's steps on rows that are not its pattern's: instances placed by hand, and the
// samples of a density map. No row is dropped.
#pragma once

#include <cstdint>
#include <span>

#include "place/layer_plan.hpp"
#include "strew/editor.hpp"

namespace strew {

/// Leaves `count` rows of rank 0 and factor 1, to be named and placed by set_row.
void start_rows(Candidates& rows, std::size_t count);

/// `x` and `z` are world units, inside the work's box.
void set_row(const Work& work, std::size_t row, std::int64_t x, std::int64_t z, std::uint64_t id);

/// Fills the heights and gradients.
void sample_ground(const Work& work);

/// Gives the rows all that the layer would, but for avoiding anything. If `assets` is not null,
/// each row takes that asset instead of the one that it draws.
void pose_rows(Work& work, const std::uint32_t* assets);

// Stands instances that have their own asset, scale and rotation on the ground, by the same steps
// that seat their layer's scattered ones.

Quat rotation_in(const Candidates& rows, std::size_t row);
void write_rotation(Candidates& rows, std::size_t row, const Quat& rotation);

/// How far a wall may be from an instance, or move, and still be found. In metres.
inline constexpr double kWallReach = 4;

/// The nearest face of a ground's meshes that a point is straight in front of or behind. With a
/// `normal`, the nearest along that line which faces much the same way.
std::optional<Wall> wall_near(const Ground& ground, const Point& point, double reach,
                              const std::optional<Point>& normal = {});

struct Seated {
  std::int64_t x = 0, z = 0;  ///< In units.
  std::uint32_t asset = 0;
  Vec3 scale;
  Quat rotation;
  /// The slope that `rotation` suits. Where the ground's is another, the rotation is turned to
  /// suit that, with any lean of its own. When absent it is left alone.
  std::optional<MapPoint> slope;
  bool straighten = false;  ///< Takes away any lean of its own, if the layer aligns or rests.
  bool on_disc = false;     ///< It sinks by its footprint, though its model is one that lies.

  // Seating sets these, and `slope`.
  bool supported = false;   ///< False if it has no ground, or its base overhangs a hole or an edge.
  std::int32_t ground = 0;  ///< The height under its origin, in units.
  std::int32_t y = 0;       ///< The height at which its base is nowhere above the ground.
  Point up;                 ///< Where its layer would point it, before any random tilt.
};

class Seating {
 public:
  /// The plan needs its assets and its largest footprint.
  Seating(const SceneInputs& scene, const LayerPlan& plan);

  /// How far from an instance it reads the ground, in metres.
  [[nodiscard]] double reach() const {
    return lay_ ? lay_->traits().inputs.reach : plan_.largest_footprint;
  }

  /// They lie in `box`. It overwrites the workspace's rows.
  void seat(const Box& box, std::span<Seated> instances, Workspace& space) const;

 private:
  void seat_alike(const Box& box, std::span<Seated> instances, bool laid, Workspace& space) const;
  void align(Work& work, std::span<Seated> instances) const;
  void lay(Work& work, std::span<Seated> instances) const;

  LayerPlan plan_;  // The layer's, with nothing left to chance and no limit on sinking.
  SharedStep mean_slope_, turn_, lower_, lay_;
};

/// Tips a rotation as from one up to another. It goes by way of upright, so it keeps its yaw.
Quat realigned(const Quat& rotation, const Point& from, const Point& to);

}  // namespace strew
