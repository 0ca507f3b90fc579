// What every map from above is drawn with: a canvas, a frame on the world, and a legend.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/geometry.hpp"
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

inline constexpr Colour kFaintText = rgb(0x666A70);

/// How many of a picture's pixels each of the font's takes, for a picture this wide.
constexpr int font_scale(int width) { return width < 960 ? 1 : (width + 320) / 640; }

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

/// How a region of the world lies on the pixels of a map.
struct MapFrame {
  Region region;
  Window pixels;  ///< In the whole picture. Everything else here counts from the map's corner.

  [[nodiscard]] std::size_t size() const { return index(0, pixels.rows); }
  [[nodiscard]] std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * pixels.columns + column;
  }
  /// Metres across a pixel.
  [[nodiscard]] MapPoint step() const {
    return {(region.x1 - region.x0) / pixels.columns, (region.z1 - region.z0) / pixels.rows};
  }
  [[nodiscard]] MapPoint centre_of(int column, int row) const {
    return {region.x0 + (column + 0.5) * step().x, region.z0 + (row + 0.5) * step().z};
  }
};

/// The largest of 1, 2, 5, 10, 20 ... (or 0.5, 0.2 ...) that is not over `most`, which is positive.
inline double round_step(double most) {
  double power = 1;
  while (power > most) {
    power /= 10;
  }
  while (power * 10 <= most) {
    power *= 10;
  }
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

struct LegendEntry {
  std::string name;  ///< Shortened if there is no room.
  std::string detail;
  /// The swatch's colour at a pixel of it, given with the share of the way across.
  std::function<Colour(int column, int row, float across)> swatch;
};

/// The strip under a map: a key to its colours, a scale bar and where it is in the world.
class Legend {
 public:
  /// `width` is the picture's, and `gap` the pixels between it and the map.
  Legend(std::vector<LegendEntry> entries, const MapFrame& frame, int width, double contour_step,
         Space space = Space::gltf, int gap = 0);

  [[nodiscard]] int height() const { return height_; }
  void paint(Canvas& canvas) const;

 private:
  struct Spot {
    int x = 0, y = 0;
  };

  /// Where the next item of this width goes, on a new line if it must.
  Spot claim(int width);
  void new_line();

  // Widths and spots are in the font's pixels, each `scale_` of the picture's.
  int scale_, width_, top_, height_ = 0;
  Spot next_;
  std::vector<LegendEntry> entries_;
  std::vector<Spot> entry_spots_;
  std::vector<std::pair<Spot, std::string>> notes_;
  Window bar_;  ///< In the picture's pixels.
};

}  // namespace strew::preview
