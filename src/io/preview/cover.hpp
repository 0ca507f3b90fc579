// Instances on a map. Each adds its area to the pixels under it, so that those larger than a pixel
// are discs and smaller ones build up a tone.
#pragma once

#include <vector>

#include "io/preview/canvas.hpp"
#include "io/preview/map_frame.hpp"
#include "strew/layout.hpp"

namespace strew::preview {

/// By the layer's place in the recipe, so that it is the same whichever layers are shown.
Colour layer_colour(std::size_t layer);

class Cover : public Sink {
 public:
  explicit Cover(const MapFrame& frame) : frame_(frame) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override;
  void write(const Instances& batch) override;

  /// Taller layers lie over shorter ones.
  void paint(Canvas& canvas) const;

 private:
  struct Outline {
    float crown = 0, footprint = 0, height = 0;  ///< Metres at scale 1; the first two are radii.
  };
  struct Sheet {
    std::vector<Outline> assets;
    std::vector<float> depth;  ///< How many times each pixel is covered; empty if none is.
    double total_height = 0;
    double count = 0;
  };
  /// In pixels from the map's corner.
  struct Disc {
    float x = 0, y = 0, radius = 0, core = 0;
  };

  void add_speck(Sheet& sheet, const Disc& disc) const;
  void add_disc(Sheet& sheet, const Disc& disc) const;
  void paint_sheet(Canvas& canvas, const Sheet& sheet, Colour colour) const;

  MapFrame frame_;
  std::vector<Sheet> sheets_;
};

}  // namespace strew::preview
