// Laying brushes over one another. Texels are anchored at world zero, so a dropped brush covers
// the same ones all its life: it is sampled once, into a patch, and only blended after that.
#pragma once

#include <cstdint>
#include <vector>

#include "bake/trails/track.hpp"

namespace strew::bake {

/// A half-open rectangle of texels, counted from world zero.
struct TexelBox {
  std::int64_t left = 0, top = 0, right = 0, bottom = 0;

  [[nodiscard]] std::int64_t columns() const { return right - left; }
  [[nodiscard]] std::int64_t rows() const { return bottom - top; }
  [[nodiscard]] bool empty() const { return right <= left || bottom <= top; }
};

inline TexelBox overlap(const TexelBox& a, const TexelBox& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

/// The texels whose centres a dropped brush can cover; `texel` is their width in metres.
TexelBox box_of(const Track& track, const Drop& drop, double texel);

/// A brush's texels: each row is its x values, then its z values, then its opacities.
struct Patch {
  TexelBox box;
  std::vector<std::int16_t> values;
};

/// Samples the part of a dropped brush that lies in `box`, which is within its box_of.
Patch make_patch(const Track& track, const Drop& drop, double texel, const TexelBox& box);

class Canvas {
 public:
  /// Moves to `box` and clears to rest.
  void reset(const TexelBox& box);
  /// Blending waits on memory, so it starts to fetch `next`, which is likely to be laid soon.
  void lay(const Patch& patch, float opacity, const Patch& next);
  /// Sets the red and green of as many RGBA texels as it has.
  void encode(float* texel) const;

 private:
  TexelBox box_;
  std::size_t stride_ = 0;
  std::vector<float> values_;  ///< Each row is `stride_` x values, then as many z values.
};

}  // namespace strew::bake
