// Easing, the sRGB transfer curve and value noise, with the same bits on every platform.
#pragma once

#include <algorithm>

#include "strew/geometry.hpp"

namespace strew {

/// Eases from 0 to 1 as `t` does, and is level beyond.
template <class Number>
constexpr Number smoothstep(Number t) {
  t = std::clamp<Number>(t, 0, 1);
  return t * t * (3 - 2 * t);
}

/// One channel, by IEC 61966-2-1.
double srgb_to_linear(double value);
double linear_to_srgb(double value);

/// Smooth, from -1 to 1, with features about `size` metres across. It is for colouring pictures:
/// what a recipe calls noise is the SIMD kernel in field/noise.cpp.
double value_noise(const MapPoint& point, double size);

}  // namespace strew
