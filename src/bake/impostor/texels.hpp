// What the atlas and the cards both do with a drawn picture.
#pragma once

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
  [[nodiscard]] float sample(float u, float v) const;
  /// The next mip. Both sides are even.
  [[nodiscard]] Channel halved() const;
};

/// A camera's direction, for angles in degrees.
Vec3 direction_at(double azimuth, double elevation);

}  // namespace strew::bake
