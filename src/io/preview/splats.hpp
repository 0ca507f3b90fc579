// Instances on a map.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/preview/canvas.hpp"
#include "strew/io.hpp"

namespace strew::preview {

/// Each instance adds its area to the pixels under it, so that those larger than a pixel are discs
/// and smaller ones build up a tone.
class InstanceSplats : public Sink {
 public:
  /// Of an asset.
  struct Look {
    float crown = 0, footprint = 0, height = 0;  ///< Metres at scale 1; the first two are radii.
    Colour colour;
    std::uint64_t count = 0;  ///< Of its instances so far.
  };

  /// `info` is the whole scene's, so that colours do not depend on what is shown.
  InstanceSplats(const MapFrame& frame, const LayoutInfo& info, PreviewColors colours);

  void write(const Instances& batch) override;
  /// Taller layers lie over shorter ones.
  void paint(Canvas& canvas) const;

  [[nodiscard]] const std::vector<Look>& looks(std::size_t layer) const {
    return sheets_[layer].assets;
  }

 private:
  struct Sheet {
    std::vector<Look> assets;
    std::optional<std::size_t> tint;  // The attribute, if it is to be shown.
    bool mixes_colours = false;
    std::vector<float> depth;  // How many times each pixel is covered; empty if none is.
    std::vector<Colour> mean;  // Of what covers it, if the layer mixes colours.
    std::vector<std::uint8_t> whole_covers;  // For each tile, the discs that hid all of it.
    double total_height = 0;
    double count = 0;

    void cover(std::size_t pixel, float area, Colour colour);
  };
  // In pixels from the map's corner.
  struct Disc {
    float x = 0, y = 0, radius = 0, core = 0;
    Colour colour;
  };

  void add_speck(Sheet& sheet, const Disc& disc) const;
  void add_disc(Sheet& sheet, const Disc& disc) const;
  void cover_window(Sheet& sheet, const Disc& disc, const Window& window) const;
  void paint_sheet(Canvas& canvas, const Sheet& sheet) const;

  MapFrame frame_;
  std::vector<Sheet> sheets_;
};

}  // namespace strew::preview
