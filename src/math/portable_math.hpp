// Functions that give the same bits on every platform, which the C library's do not.
// They use only the correctly rounded operations, and are good to about 1e-15.
#pragma once

#include <algorithm>
#include <cfenv>
#include <numbers>

#include "strew/geometry.hpp"

namespace strew::portable {

inline constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// Exact at multiples of 90 degrees.
double sin_degrees(double angle);
double cos_degrees(double angle);
/// In (-180, 180]; 0 for (0, 0).
double atan2_degrees(double y, double x);
double exp(double x);
/// For x > 0.
double log(double x);

}  // namespace strew::portable

// Easing, the sRGB transfer curve and value noise, with the same bits on every platform.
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
/// what a recipe calls noise is the SIMD kernel in field/kernels.cpp.
double value_noise(const MapPoint& point, double size);

// Keeps the host's floating-point mode out of the results.

/// While it lives, this thread rounds to nearest, keeps denormal numbers and traps nothing,
/// whatever the host has set. Switching is slow, so hold one for a box and not for a row.
class StandardArithmetic {
 public:
  StandardArithmetic();
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;
  ~StandardArithmetic();

 private:
  std::fenv_t hosts_{};
#ifdef __MINGW32__
  unsigned hosts_sse_ = 0;  // MinGW's fesetenv sets only the x87 unit.
#endif
};

}  // namespace strew
