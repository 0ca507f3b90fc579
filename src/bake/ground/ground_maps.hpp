// The maps that make a terrain match its plants. docs/far-field.md says what each holds.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bake/impostor/rasteriser.hpp"
#include "strew/scatter.hpp"

namespace strew::bake {

inline constexpr int kMostGroundPixels = 8193;

struct GroundOptions {
  ScatterOptions scatter;  ///< The region and the layers to draw.
  /// Left at 0, a side follows the other's spacing; or else the longer one has 257 to 2049.
  int columns = 0, rows = 0;
  double sun_bearing = 180, sun_elevation = 45;  ///< As the field `light` takes them.
  double min_height = 2;  ///< Metres. Lower plants are no part of the canopy.
};

/// From 0 to 255, top row first.
using GroundMap = std::vector<std::uint8_t>;

/// Laid out like masks: the first and last samples lie on the region's edges.
struct GroundMaps {
  Region region;
  int columns = 0, rows = 0;
  GroundMap canopy, shadow, litter;
  GroundMap color;                           ///< sRGB and cover: four to a sample.
  std::map<std::string, GroundMap> species;  ///< The canopy of each asset that has any, by name.
  Warnings warnings;                         ///< Of the scatter.
};

/// `paints_of` is asked once for each model, on the calling thread.
GroundMaps bake_ground(const Scene& scene, const std::function<Paints(const Model&)>& paints_of,
                       const GroundOptions& options = {});

}  // namespace strew::bake
