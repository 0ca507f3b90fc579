// The steps that are also made outside their own files: by other rules, and by strokes and hand
// edits, which run them with settings of their own.
#pragma once

#include "field/program.hpp"
#include "place/scene_inputs.hpp"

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
/// Applies a rule about footprints to discs that cover each rectangular base, and takes the worst.
SharedStep make_lengthwise_rule(const LayerPlan& layer, SharedStep rule);

}  // namespace strew
