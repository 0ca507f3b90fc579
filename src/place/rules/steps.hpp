// The steps that are also made outside their own files: by other rules, and by strokes and hand
// edits, which run them with settings of their own.
#pragma once

#include <cmath>

#include "base/hash.hpp"
#include "field/program.hpp"
#include "place/layer_plan.hpp"

namespace strew {

struct Band;

/// In degrees. Ends at 0 and 90 are never softened, since no ground lies beyond them.
SharedStep make_slope_rule(const Band& band, const Ground& ground);
/// Give the `terrain` if it is all that the layer grows on: boxes that lie wholly outside the band
/// then make no candidates.
SharedStep make_height_rule(const Band& band, const Terrain* terrain = nullptr);
SharedStep make_mask_rule(const std::string& name, const Mask& mask, const Region& extent);
/// Multiplies `factor` by the program, whose values lie from 0 to 1. `text` stands for it.
SharedStep make_field_rule(const std::string& text, std::string key, field::Program program);

// The pose steps take the layer's styles as they are when the step is made.

/// Writes the scale and the footprint, heeding `size`.
SharedStep make_scale_step(const LayerPlan& layer);
/// Gives wide models that align of their own accord the mean slope under them. Null for none.
SharedStep make_mean_slope_step(const LayerPlan& layer);
/// Writes the rotation: yaw and `heading`, then alignment, then `lean`, then the random tilt.
SharedStep make_rotation_step(const LayerPlan& layer);
/// Adds `y_offset`. Null if no style has one.
SharedStep make_offset_step(const LayerPlan& layer);

/// Lowers an instance until its base is nowhere above the ground. Rejects one that would sink too
/// far, or whose base overhangs a hole. Null if no style needs it.
SharedStep make_sink_rule(const LayerPlan& layer);
/// Stands in for the sink rule where the cover is whole: nothing moves, but an instance whose rim
/// stands too far off is rejected. Null if no style needs it.
SharedStep make_clinging_rule(const LayerPlan& layer);
/// Stands in for it where bases are rectangles. It tips each onto the plane that best fits the
/// ground, keeping the way that its length points, and sinks it until no part is above the ground.
SharedStep make_rest_rule(const SceneInputs& scene, const LayerPlan& layer, double max_uneven);
/// Lays in that way the rows whose style is `lying`, and leaves the others to `sink`, which may be
/// null. It is `sink` itself if no style is.
SharedStep make_lying_rule(const SceneInputs& scene, const LayerPlan& layer, SharedStep sink);
/// For a row that is aligned with the ground, about how many radians it leans from that, as `tilt`,
/// `lean` or a stroke asked.
double asked_lean(const Candidates& rows, std::size_t row);
/// Applies a rule about footprints to discs that cover each rectangular base, and takes the worst.
/// A disc that the rule leaves alone must hold none that it would take.
SharedStep make_lengthwise_rule(const LayerPlan& layer, SharedStep rule);

// What the sources share whose candidates follow a shape or another layer, and not a lattice.

using SharedSource = std::shared_ptr<const CandidateSource>;

/// Drops each candidate that is within `spacing` metres of an earlier one, kept or not. This is
/// Matérn's second hard-core process (Matérn, "Spatial Variation", 1960).
SharedSource make_spaced_source(SharedSource source, double spacing);

/// The unit of a derived source's ranks, near to `density`. It is a power of two, so that no
/// comparison of ranks changes when it does.
inline float rank_unit(double density) {
  return std::ldexp(1.0F, std::ilogb(std::clamp(density, 0x1p-40, 0x1p20)));
}

/// A candidate's `index`th random number, uniform in [0, 1).
inline double draw_of(std::uint64_t key, std::uint64_t index) {
  return unit_float(static_cast<std::uint32_t>(hash_combine(key, index)));
}

/// Adds a row, `offset` metres from (x, z) in world units, if that is in the box.
inline bool add_derived_row(const Work& work, std::int64_t x, std::int64_t z,
                            const MapPoint& offset, std::uint64_t key, float rank) {
  x += units_nearest(offset.x);
  z += units_nearest(offset.z);
  if (!work.box.contains(x, z)) {
    return false;
  }
  Candidates& rows = work.rows;
  const std::size_t row = rows.count();
  const std::uint64_t id = make_id(IdKind::derived, key);
  rows.resize(row + 1);
  rows.x[row] = static_cast<std::int32_t>(x - work.box.x0);
  rows.z[row] = static_cast<std::int32_t>(z - work.box.z0);
  rows.id_low[row] = static_cast<std::uint32_t>(id);
  rows.id_high[row] = static_cast<std::uint32_t>(id >> 32U);
  rows.rank[row] = rank;
  return true;
}

}  // namespace strew
