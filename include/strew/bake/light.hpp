// Ray-marched light for alpha cards, such as smoke, mist and leaves: alpha is density.
// Directions are in the image's axes: +X is right, +Y is down and +Z is toward the viewer.
// bindings/shaders/strew_light.glsl and strew_light.hlsl do the same; see docs/light.md.
#pragma once

#include <array>

#include "strew/geometry.hpp"
#include "strew/terrain.hpp"

namespace strew::bake {

struct March {
  double distance = 0.25;  ///< As a share of a frame's longer side.
  int steps = 32;
  double density = 2;  ///< A whole march through alpha 1 leaves about exp(-density).
  /// A flipbook's frames across and down. Each is lit as if it were alone.
  int flipbook_columns = 1, flipbook_rows = 1;
};

struct CardLight {
  Vec3 to_light{0, -1, 0};                ///< Any length but 0.
  std::array<float, 3> color{1, 1, 1};    ///< Linear.
  std::array<float, 3> ambient{0, 0, 0};  ///< Linear; reaches every texel.
  Vec3 view{0, 0, -1};                    ///< The way the camera looks.
  /// The light is 1 + backlight * max(0, view . to_light)^backlight_sharpness times as bright.
  double backlight = 2;
  double backlight_sharpness = 4;
};

/// The share of the light that reaches each texel: one channel. A sprite without alpha is opaque.
Image transmittance(const Image& sprite, Vec3 to_light, const March& march = {});

/// The sprite lit, with its own alpha: RGBA. Both are linear and not multiplied by alpha; values
/// may pass 1.
Image light_card(const Image& sprite, const CardLight& light, const March& march = {});

/// The transmittance toward each of six lights, packed for engines to blend.
struct SixWayMaps {
  Image positive;  ///< Right, top, back, and the sprite's alpha.
  Image negative;  ///< Left, bottom, front, and 1.
};

SixWayMaps six_way_maps(const Image& sprite, const March& march = {});

/// From the sRGB of most colour images to linear values, and back. Alpha is left alone.
Image srgb_to_linear(Image image);
Image linear_to_srgb(Image image);

}  // namespace strew::bake
