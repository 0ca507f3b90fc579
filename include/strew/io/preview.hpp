// A map of a scene from above: shaded relief, instances by layer, a legend and a scale bar.
#pragma once

#include <optional>
#include <string>

#include "strew/scatter.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// Values to show as a wash of colour under the instances, such as a layer's density.
struct PreviewOverlay {
  Image image;        ///< Its first channel is shown; 0 and NaN are clear.
  Region region;      ///< Its first and last samples lie on these edges, as a mask's do.
  double full = 1;    ///< The value that gets the strongest colour.
  std::string label;  ///< For the legend, which adds "0 to FULL".
};

inline constexpr int kLeastPreviewWidth = 256;
inline constexpr int kMostPreviewWidth = 8192;

struct PreviewOptions {
  ScatterOptions scatter;  ///< The region and the layers to show.
  /// Pixels. When absent, the map's longer side has 1,280.
  std::optional<int> width;
  std::optional<PreviewOverlay> overlay;
};

struct Preview {
  Image image;  ///< RGB in sRGB. The legend is under the map.
  /// Where the map is in the image. It covers `report.region`, with +X right and +Z down.
  Window map;
  Report report;
};

/// Scatters the scene and draws it, in memory that does not grow with the number of instances.
Preview draw_preview(const Scene& scene, const PreviewOptions& options = {});

}  // namespace strew
