#include "math/portable_math.hpp"

#ifdef __MINGW32__
#include <xmmintrin.h>
#endif

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>

#include "base/hash.hpp"

namespace strew::portable {
namespace {

// The Taylor series of sine (first = 1) or cosine (first = 0), for |x| <= pi / 4.
double trig_series(double x, int first) {
  double sum = 1;
  for (int n = first + 18; n > first; n -= 2) {
    sum = 1 - sum * x * x / (n * (n - 1));
  }
  return first == 1 ? x * sum : sum;
}

// x + sign x^3 / 3 + x^5 / 5 + ...: atan for a sign of -1 and atanh for +1, with |x| <= 0.2.
double odd_series(double x, double sign) {
  double sum = 0;
  for (int n = 23; n > 0; n -= 2) {
    sum = 1.0 / n + sign * x * x * sum;
  }
  return x * sum;
}

double sine_after_quarters(double angle, int quarters) {
  const double turn = std::fmod(angle, 360.0);
  const double nearest = std::floor(turn / 90 + 0.5);
  const double rest = (turn - 90 * nearest) * kRadiansPerDegree;
  const int quadrant = (static_cast<int>(nearest) + quarters + 8) % 4;
  const double value = trig_series(rest, quadrant % 2 == 0 ? 1 : 0);
  return quadrant < 2 ? value : 0 - value;
}

}  // namespace

double sin_degrees(double angle) { return sine_after_quarters(angle, 0); }

double cos_degrees(double angle) { return sine_after_quarters(angle, 1); }

double atan2_degrees(double y, double x) {
  const double larger = std::max(std::abs(x), std::abs(y));
  if (larger == 0) {
    return 0;
  }
  double tangent = std::min(std::abs(x), std::abs(y)) / larger;
  for (int halving = 0; halving < 2; ++halving) {
    tangent /= 1 + std::sqrt(1 + tangent * tangent);
  }
  double angle = 4 * odd_series(tangent, -1) / kRadiansPerDegree;
  angle = std::abs(y) > std::abs(x) ? 90 - angle : angle;
  angle = x < 0 ? 180 - angle : angle;
  return y < 0 ? -angle : angle;
}

double exp(double x) {
  x = std::clamp(x, -750.0, 710.0);
  const double twos = std::floor(x / std::numbers::ln2 + 0.5);
  const double rest = x - twos * std::numbers::ln2;
  double sum = 1;
  for (int n = 14; n > 0; --n) {
    sum = 1 + sum * rest / n;
  }
  return std::ldexp(sum, static_cast<int>(twos));
}

double log(double x) {
  int twos = 0;
  double mantissa = std::frexp(x, &twos);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --twos;
  }
  return twos * std::numbers::ln2 + 2 * odd_series((mantissa - 1) / (mantissa + 1), 1);
}

}  // namespace strew::portable

namespace strew {

double srgb_to_linear(double value) {
  return value <= 0.04045 ? value / 12.92
                          : portable::exp(2.4 * portable::log((value + 0.055) / 1.055));
}

double linear_to_srgb(double value) {
  return value <= 0.0031308 ? 12.92 * value
                            : 1.055 * portable::exp(portable::log(value) / 2.4) - 0.055;
}

double value_noise(const MapPoint& point, double size) {
  assert(size > 0);
  const double x = std::floor(point.x / size);
  const double z = std::floor(point.z / size);
  const auto at = [&](int dx, int dz) {
    const std::uint64_t hash =
        hash_combine(static_cast<std::int64_t>(x) + dx, static_cast<std::int64_t>(z) + dz);
    return 2.0 * unit_float(static_cast<std::uint32_t>(hash)) - 1;
  };
  const double u = smoothstep(point.x / size - x);
  const double v = smoothstep(point.z / size - z);
  return (at(0, 0) * (1 - u) + at(1, 0) * u) * (1 - v) + (at(0, 1) * (1 - u) + at(1, 1) * u) * v;
}

StandardArithmetic::StandardArithmetic() {
  std::fegetenv(&hosts_);
#ifdef __MINGW32__
  hosts_sse_ = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK);
#endif
  std::fesetenv(FE_DFL_ENV);
}

StandardArithmetic::~StandardArithmetic() {
  std::fesetenv(&hosts_);
#ifdef __MINGW32__
  _mm_setcsr(hosts_sse_);
#endif
}

}  // namespace strew
