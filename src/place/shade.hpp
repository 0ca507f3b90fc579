// How crowns take light. The simulation, `explain` and the field `floor_light` all use this.
#pragma once

#include <algorithm>
#include <cstdint>

namespace strew {

/// The sun moves, so a crown's shade is this many times as wide as the crown.
inline constexpr float kShadeSpread = 1.5F;

/// Optical depths are whole numbers of this, so that the order of a sum cannot matter.
inline constexpr float kDepthUnit = 1.0F / 4096;

/// The depth at the middle of one crown's shade, in those units.
inline constexpr float kCrownDepth = 2 / kDepthUnit;

/// The depth that a shade of `radius` metres has at `squared` square metres from its middle.
inline std::int32_t depth_at(double squared, double radius) {
  const double inside = radius > 0 ? std::max(1 - squared / (radius * radius), 0.0) : 0;
  return static_cast<std::int32_t>(kCrownDepth * inside * inside);
}

/// Close to exp(-x), for x of 0 or more.
constexpr float decay(float x) { return 1 / (1 + x * (1 + x * (0.5F + x * (1.0F / 6)))); }

/// The share of the light that passes, by the Beer-Lambert law.
constexpr float light_through(std::int32_t depth) {
  return decay(static_cast<float>(depth) * kDepthUnit);
}

}  // namespace strew
