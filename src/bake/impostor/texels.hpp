// What the atlas and the cards both do with a drawn picture.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bake/impostor/rasteriser.hpp"
#include "strew/terrain.hpp"

namespace strew::bake {

/// Along each side of a baked texel.
inline constexpr int kBakeSamples = 3;

/// The next mip, whose sides are half of these, rounded up.
std::vector<Pixel> halved(const std::vector<Pixel>& pixels, int columns, int rows);

/// Gives each empty pixel the colour, normal and depth of the covered ones nearby, so that neither
/// filtering nor mips bring in a foreign colour.
void pad(std::vector<Pixel>& pixels, int columns, int rows);

/// Clamped, and rounded to what 8 bits hold.
Vec3 srgb_texel(Vec3 linear);

/// Sets the first three channels of a texel and, if it has one, the fourth.
void set_texel(Image& image, int column, int row, Vec3 rgb, float alpha = 1);

Image blank_image(int size, int channels);

/// One channel, read as a GPU reads it.
struct Channel {
  int columns = 0, rows = 0;
  std::vector<float> values;

  [[nodiscard]] float at(int column, int row) const {
    return values[static_cast<std::size_t>(row) * columns + column];
  }
  /// Bilinear, with u and v from 0 to 1, and clamped.
  [[nodiscard]] float sample(float u, float v) const {
    const float x = std::clamp(u * columns - 0.5F, 0.0F, columns - 1.0F);
    const float y = std::clamp(v * rows - 0.5F, 0.0F, rows - 1.0F);
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    const int right = std::min(left + 1, columns - 1);
    const auto along = [&](int row) {
      return at(left, row) + (at(right, row) - at(left, row)) * (x - left);
    };
    const float upper = along(top);
    return upper + (along(std::min(top + 1, rows - 1)) - upper) * (y - top);
  }
  /// The next mip. Both sides are even.
  [[nodiscard]] Channel halved() const;
};

/// A camera's direction, for angles in degrees.
Vec3 direction_at(double azimuth, double elevation);

}  // namespace strew::bake
