// A model as the rasteriser holds it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "bake/impostor/rasteriser.hpp"
#include "math/vector.hpp"

namespace strew::bake {

struct Triangles {
  struct Finish {
    Material material;
    Paint paint;
  };
  struct Corner {
    Vec3 normal;  ///< Zero for a flat face.
    Vec3 color;   ///< With the material's.
    float alpha = 1, u = 0, v = 0;
  };
  struct Triangle {
    std::array<std::uint32_t, 3> corners{};
    std::uint32_t finish = 0;
  };

  std::vector<Finish> finishes;
  std::vector<Vec3> positions;
  std::vector<Corner> corners;
  std::vector<Triangle> triangles;
};

inline int texel_of(float at, int size, Repeat repeat) {
  if (!(at >= 0 && at < 1) && repeat != Repeat::clamp) {
    at = repeat == Repeat::repeat ? at - std::floor(at)
                                  : 1 - std::abs(at - 2 * std::floor(at / 2) - 1);
  }
  return at > 0 ? static_cast<int>(std::min(at * size, size - 1.0F)) : 0;
}

/// For a paint that has a map.
inline std::size_t texel_of(const Paint& paint, float u, float v) {
  const ColorMap& map = *paint.map;
  return static_cast<std::size_t>(texel_of(v, map.rows, paint.repeat[1])) * map.columns +
         texel_of(u, map.columns, paint.repeat[0]);
}

/// The shares of a triangle's second and third corners at a place in the picture.
struct Shares {
  Vec3 a, ab, ac;
  float scale = 0;

  Shares() = default;
  Shares(Vec3 first, Vec3 b, Vec3 c)
      : a(first), ab(b - a), ac(c - a), scale(1 / (ab.x * ac.y - ab.y * ac.x)) {}

  [[nodiscard]] float second(float x, float y) const {
    return ((x - a.x) * ac.y - (y - a.y) * ac.x) * scale;
  }
  [[nodiscard]] float third(float x, float y) const {
    return ((y - a.y) * ab.x - (x - a.x) * ab.y) * scale;
  }
  [[nodiscard]] float depth(float second, float third) const {
    return a.z + second * ab.z + third * ac.z;
  }
  /// Rows run down, so a face that is anticlockwise in the model has a negative area.
  [[nodiscard]] bool is_front() const { return scale < 0; }
  [[nodiscard]] bool has_area() const { return std::isnormal(scale); }
};

}  // namespace strew::bake
