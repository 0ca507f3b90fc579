// Small pictures of one asset from every direction above, which stand for it on a map.
#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "bake/impostor/impostor.hpp"

namespace strew::bake {

/// One view. Its square runs from -1 to 1 in Extent::radius, about Extent::centre.
struct Silhouette {
  Vec3 toward, right, up;
  /// The full picture, and then each half of it down to one pixel.
  std::vector<std::vector<Pixel>> mips;
  // Of what is covered: its middle, and the radius of a disc that is as spread out.
  float middle_x = 0, middle_y = 0, spread = 0;

  /// The mean of the square around a place, for a `width` in the same units. It covers nothing
  /// outside the picture.
  [[nodiscard]] Pixel at(float x, float y, float width) const;
  [[nodiscard]] const Pixel& whole() const { return mips.back()[0]; }
};

/// Each is drawn when it is first asked for. Threads may share it.
class Silhouettes {
 public:
  Silhouettes(const Model& model, const Paints& paints);

  [[nodiscard]] const Extent& extent() const { return extent_; }
  /// The view nearest to a direction in the model's space. One from below counts as level.
  [[nodiscard]] const Silhouette& seen_from(Vec3 toward) const;

 private:
  static constexpr int kFrames = 17;  // Odd, so that one is from straight above.
  static constexpr std::size_t kViews = std::size_t{kFrames} * kFrames;

  Extent extent_;
  Rasteriser rasteriser_;
  mutable std::array<std::once_flag, kViews> drawn_;
  mutable std::array<Silhouette, kViews> views_;
};

}  // namespace strew::bake
