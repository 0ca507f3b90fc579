// The strip under a map: a key to its colours, a scale bar and where it is in the world.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/preview/canvas.hpp"
#include "io/preview/map_frame.hpp"

namespace strew::preview {

struct LegendEntry {
  std::string name;  ///< Shortened if there is no room.
  std::string detail;
  /// The swatch's colour at a pixel of it, given with the share of the way across.
  std::function<Colour(int column, int row, float across)> swatch;
};

class Legend {
 public:
  /// `width` is the picture's.
  Legend(std::vector<LegendEntry> entries, const MapFrame& frame, int width, double contour_step);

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
