// The ground under a map: hill shading, contours, holes and an overlay.
#pragma once

#include <vector>

#include "io/preview/canvas.hpp"
#include "io/preview/map_frame.hpp"
#include "strew/io/preview.hpp"

namespace strew::preview {

/// The hatching of ground that is not there, at a pixel.
Colour hole_colour(int column, int row);

/// An overlay's colour at `share` of its full value, over white.
Colour overlay_colour(float share);

class Relief {
 public:
  Relief(const Scene& scene, const MapFrame& frame, const Control& control);

  [[nodiscard]] bool has_holes() const { return has_holes_; }
  /// Metres between contours; 0 where the ground is flat or missing.
  [[nodiscard]] double contour_step() const { return contour_step_; }

  void paint(Canvas& canvas, const std::optional<PreviewOverlay>& overlay) const;

 private:
  /// The rise in metres to the next column and the next row.
  [[nodiscard]] MapPoint rise_at(int column, int row) const;
  [[nodiscard]] Colour ground_colour(int column, int row) const;

  MapFrame frame_;
  std::vector<float> heights_;  ///< At pixel centres; NaN in holes.
  float lowest_ = 0, highest_ = 0;
  double contour_step_ = 0;
  bool has_holes_ = false;
};

}  // namespace strew::preview
