// What a model stands on, and how far it must lean with a slope to stay out of the ground.
#pragma once

#include <span>
#include <vector>

#include "strew/model.hpp"

namespace strew {

/// The steepest slope, in degrees, on which default seating keeps a model out of the ground.
inline constexpr double kSteepestSeat = 35;

/// The share of a model's height that is its underside, which nobody misses when it is buried.
inline constexpr double kUndersideShare = 0.02;

/// How far the model reaches from its upright axis, below the level of `ceiling`.
double radius_below(const Model& model, double ceiling);

/// The top of what is under the ground and the lowest twentieth of what stands above it.
double foot_level(const Bounds& bounds, double ground);

/// The stems, trunks or underside that a model stands on.
struct ModelBase {
  Region box;             ///< Around it, seen from above.
  double radius = 0;      ///< About the model's origin.
  double lowest = 0;      ///< Its lowest point, which drooping leaves may be below.
  bool overhung = false;  ///< Low leaves or branches beside it were left out.
  bool blunt = true;      ///< It is a stem or a level sole, and not the lowest corner of something.
  bool only_sheets = false;  ///< It is the edges of cards or blades, with no trunk or body.
};

/// For a model whose ground is at the height `ground`.
ModelBase find_base(const Model& model, double ground);

/// Points spread evenly by area over the model's triangles; none if they have no area.
std::vector<Vec3> surface_samples(const Model& model, std::size_t count);

/// The share of `samples` that is underground, at the worst yaw, when their model stands upright on
/// a slope of `gradient`, sunk until a base of radius `footprint` touches it and then by `depth`.
double buried_share(std::span<const Vec3> samples, double gradient, double footprint,
                    double depth = 0);

struct SlopeSeat {
  double align = 0;
  /// The further share of its surface that the steepest seat would bury if it stayed upright.
  double loss_upright = 0;
  double burying_depth = 0;  ///< How far it can sink into flat ground before `check` objects.
};

/// The least `align` that keeps the model as visible on a slope as on flat ground, or 1 if it is
/// low and wide. `squash` is the most by which its scale makes it wider than tall.
SlopeSeat choose_align(const Model& model, double footprint, double squash = 1);

}  // namespace strew
