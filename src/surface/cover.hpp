// The ranked pattern that covers every face of some surfaces.
#pragma once

#include "surface/rules.hpp"

namespace strew::surface {

/// Its densities are a square metre of surface, and no two candidates are nearer than `spacing`
/// in space. Besides the pattern's columns it fills the ground's.
std::shared_ptr<const Source> make_cover_source(SharedGround ground, std::uint64_t seed,
                                                double spacing);

}  // namespace strew::surface
