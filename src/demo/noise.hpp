// Gradient noise from hashes, for the demo's terrain.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace strew::demo {

inline float mix(float from, float to, float share) { return from + (to - from) * share; }

/// Eases from 0 where `value` is `from` to 1 where it is `to`, which may be the lower.
inline float ramp(float from, float to, float value) {
  const float share = std::clamp((value - from) / (to - from), 0.0F, 1.0F);
  return share * share * (3 - 2 * share);
}

inline std::uint32_t hash(std::uint32_t x, std::uint32_t z, std::uint32_t seed) {
  std::uint32_t bits = x * 0x9E3779B1U + z * 0x85EBCA77U + seed * 0xC2B2AE3DU;
  bits = (bits ^ (bits >> 15U)) * 0x2C1B3C6DU;
  bits = (bits ^ (bits >> 13U)) * 0x297A2D39U;
  return bits ^ (bits >> 16U);
}

/// Uniform from 0 to 1.
inline float chance(int x, int z, int seed) { return (hash(x, z, seed) >> 8U) * 0x1p-24F; }

/// From about -1 to 1, with features 1 apart.
inline float noise(float x, float z, int seed) {
  const auto column = static_cast<int>(std::floor(x));
  const auto row = static_cast<int>(std::floor(z));
  const float u = x - column;
  const float v = z - row;
  const auto corner = [&](int right, int down) {
    const std::uint32_t bits = hash(column + right, row + down, seed);
    return ((bits & 0xFFFFU) * 0x1p-15F - 1) * (u - right) +
           ((bits >> 16U) * 0x1p-15F - 1) * (v - down);
  };
  const float across = ramp(0, 1, u);
  return 1.6F * mix(mix(corner(0, 0), corner(1, 0), across),
                    mix(corner(0, 1), corner(1, 1), across), ramp(0, 1, v));
}

/// Sums `shape(noise)` over octaves, each turned, and half as wide and as strong as the last.
template <class Shape>
float sum_octaves(float x, float z, int octaves, int seed, const Shape& shape) {
  float sum = 0;
  float weight = 1;
  for (int octave = 0; octave < octaves; ++octave) {
    sum += weight * shape(noise(x, z, seed * 16 + octave));
    weight /= 2;
    const float turned = 1.6F * x - 1.2F * z + 7.3F;
    z = 1.2F * x + 1.6F * z + 3.1F;
    x = turned;
  }
  return sum;
}

/// Rolling, from about -1 to 1, with its largest features `width` apart.
inline float fractal(float x, float z, float width, int octaves, int seed) {
  return sum_octaves(x / width, z / width, octaves, seed, [](float value) { return value; });
}

/// Sharp crests, from about 0 to 1.
inline float ridged(float x, float z, float width, int octaves, int seed) {
  return sum_octaves(x / width, z / width, octaves, seed,
                     [](float value) { return (1 - std::abs(value)) * (1 - std::abs(value)) / 2; });
}

}  // namespace strew::demo
