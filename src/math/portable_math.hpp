// Functions that give the same bits on every platform, which the C library's do not.
// They use only the correctly rounded operations, and are good to about 1e-15.
#pragma once

#include <numbers>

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
