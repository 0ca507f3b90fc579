#include "math/curves.hpp"

#include <cassert>
#include <cmath>
#include <cstdint>

#include "base/hash.hpp"
#include "math/portable_math.hpp"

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

}  // namespace strew
