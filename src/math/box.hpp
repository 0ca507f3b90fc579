// World positions as whole numbers of units, each 2^-12 m.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "strew/geometry.hpp"

namespace strew {

inline constexpr int kUnitBits = 12;
inline constexpr double kUnitsPerMetre = 1 << kUnitBits;

/// The first unit at or past `metres`. Values beyond any world are clamped.
inline std::int64_t units_up(double metres) {
  return static_cast<std::int64_t>(std::ceil(std::clamp(metres, -1e12, 1e12) * kUnitsPerMetre));
}

inline std::int64_t units_nearest(double metres) {
  return static_cast<std::int64_t>(std::floor(metres * kUnitsPerMetre + 0.5));
}

inline double metres(std::int64_t units) { return static_cast<double>(units) * kPositionStep; }

/// Rounds toward minus infinity; `divisor` is positive.
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return -floor_div(-value, divisor);
}

/// A half-open rectangle of the map, in units.
struct Box {
  std::int64_t x0 = 0, z0 = 0, x1 = 0, z1 = 0;

  /// The units that lie in `region`.
  static Box of(const Region& region) {
    return {units_up(region.x0), units_up(region.z0), units_up(region.x1), units_up(region.z1)};
  }

  [[nodiscard]] Region region() const { return {metres(x0), metres(z0), metres(x1), metres(z1)}; }
  [[nodiscard]] bool empty() const { return x0 >= x1 || z0 >= z1; }
  /// In square metres.
  [[nodiscard]] double area() const { return empty() ? 0 : metres(x1 - x0) * metres(z1 - z0); }
  [[nodiscard]] bool contains(std::int64_t x, std::int64_t z) const {
    return x >= x0 && x < x1 && z >= z0 && z < z1;
  }
  [[nodiscard]] Box grown(std::int64_t margin) const {
    return {x0 - margin, z0 - margin, x1 + margin, z1 + margin};
  }
  [[nodiscard]] Box cut_to(const Box& other) const {
    return {std::max(x0, other.x0), std::max(z0, other.z0), std::min(x1, other.x1),
            std::min(z1, other.z1)};
  }
  friend bool operator==(const Box&, const Box&) = default;
};

/// The smallest box that holds both. An empty box holds nothing.
inline Box hull(const Box& a, const Box& b) {
  if (a.empty() || b.empty()) {
    return a.empty() ? b : a;
  }
  return {std::min(a.x0, b.x0), std::min(a.z0, b.z0), std::max(a.x1, b.x1), std::max(a.z1, b.z1)};
}

inline bool overlap(const Box& a, const Box& b) { return !a.cut_to(b).empty(); }

/// The box of the one unit at a position.
inline Box box_at(std::int64_t x, std::int64_t z) { return {x, z, x + 1, z + 1}; }
inline Box box_at(const MapPoint& point) {
  return box_at(units_nearest(point.x), units_nearest(point.z));
}

/// A batch of positions in or near a box, in units from its corner (x0, z0).
/// Like every array that kernels take, these are Buffers, so reading past the end is safe.
struct Points {
  Box box;
  const std::int32_t* x = nullptr;
  const std::int32_t* z = nullptr;
  std::size_t count = 0;

  [[nodiscard]] MapPoint operator[](std::size_t i) const {
    return {metres(box.x0 + x[i]), metres(box.z0 + z[i])};
  }
};

/// For a Digest.
void add_to(auto& digest, const Box& box) { digest.add(box.x0, box.z0, box.x1, box.z1); }

}  // namespace strew
