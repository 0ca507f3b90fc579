// Sources of candidates that are lattice patterns.
#pragma once

#include "pattern/pattern.hpp"
#include "place/layer_plan.hpp"

namespace strew {

std::shared_ptr<const Source> make_pattern_source(std::unique_ptr<Pattern> pattern);

struct GridSettings {
  double size = 0, spacing = 0, jitter = 1;
};

/// A grid whose jitter keeps each footprint, and half of `gap`, inside its cell. Each candidate is
/// drawn toward its cell's centre by its own footprint, which `sizing` gives it, so no other's size
/// moves it. The footprints must fit.
std::shared_ptr<const Source> make_fitted_grid_source(std::uint64_t seed, const GridSettings& grid,
                                                      std::vector<SharedStep> sizing, double gap);

}  // namespace strew
