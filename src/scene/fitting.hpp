// Brings a model into metres, upright and onto its origin, by its asset's keys or by its shape.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/model.hpp"
#include "strew/recipe.hpp"

namespace strew {

bool is_builtin(const Asset& asset);

/// Built in, or made by the calling program with no file. It leans only if the recipe says so.
bool is_generated(const Asset& asset);

/// An asset's style key, or else its layer's.
template <class T>
std::optional<T> setting(const Asset& asset, const Layer& layer, std::optional<T> Style::*key) {
  return asset.style.*key ? asset.style.*key : layer.style.*key;
}

/// Whether the recipe says how deep the asset stands, so that it is not moved or leaned to suit.
bool is_seated_by_hand(const Asset& asset, const Layer& layer);

struct FitChoice {
  ModelFit fit;
  std::vector<Decision> decisions;
  /// Why the model is very likely wrong as it is, and the key that settles it. With no places.
  std::vector<Message> doubts;
  Warnings warnings;
};

/// `model` is the asset's, not yet fitted.
FitChoice choose_fit(const Model& model, const Asset& asset, const Layer& layer);

/// A copy of the asset whose model and levels of detail are all set and fitted. Those that are
/// fitted already stay. Throws ErrorKind::usage at `place` for a doubt.
Asset fitted_asset(const Asset& asset, const Layer& layer, const std::string& place,
                   Warnings& warnings);

/// If `error` is what fitted_asset threw for one of the recipe's assets, adds to its fix what it
/// would throw for each of the others, so that one run lists them all.
Error with_other_doubts(const Error& error, const Recipe& recipe);

/// What a recipe with no keys would make of the model in the file `mesh`, and why.
std::vector<Decision> default_decisions(const Model& model, const std::string& mesh);

// What a model stands on, and how far it must lean with a slope to stay out of the ground.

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
