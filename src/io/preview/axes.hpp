// Coordinates along the left and bottom edges of a map.
#pragma once

#include <string>
#include <vector>

#include "io/preview/canvas.hpp"

namespace strew::preview {

class Axes {
 public:
  /// `scale` is that of the font.
  Axes(const MapFrame& frame, Space space, int scale);

  /// The pixels that they take beside the map, and under it.
  [[nodiscard]] int width() const;
  [[nodiscard]] int height() const;

  void paint(Canvas& canvas) const;

 private:
  struct Tick {
    int pixel = 0;  // From the map's corner.
    std::string label;
  };

  Window map_;
  int scale_;
  std::vector<Tick> across_, down_;
};

}  // namespace strew::preview
