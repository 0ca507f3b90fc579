// Flat colour and text on an RGB image.
#pragma once

#include <string>
#include <string_view>

#include "strew/terrain.hpp"

namespace strew::preview {

/// sRGB, 0 to 1.
struct Colour {
  float red = 0, green = 0, blue = 0;
};

/// From 0xRRGGBB.
constexpr Colour rgb(std::uint32_t code) {
  return {static_cast<float>(code >> 16U) / 255, static_cast<float>((code >> 8U) & 255U) / 255,
          static_cast<float>(code & 255U) / 255};
}

constexpr Colour mix(Colour from, Colour to, float share) {
  return {from.red + (to.red - from.red) * share, from.green + (to.green - from.green) * share,
          from.blue + (to.blue - from.blue) * share};
}

/// The height of a line of text at scale 1.
inline constexpr int kLineHeight = 12;

/// UTF-8 in the letters that the font has: Latin letters lose their accents, others become '?'.
std::string drawable(std::string_view text);

/// In pixels at scale 1.
int text_width(std::string_view text);

/// Whatever falls outside it is dropped.
class Canvas {
 public:
  Canvas(int columns, int rows, Colour paper);

  void blend(int column, int row, Colour colour, float opacity = 1);
  void fill(const Window& box, Colour colour);
  /// From its top left corner.
  void write(int column, int row, std::string_view text, int scale, Colour colour);

  Image finish() && { return std::move(image_); }

 private:
  Image image_;
};

}  // namespace strew::preview
