// What a recipe says of the files that hold its heights and masks.
#pragma once

#include <string>

namespace strew {

struct HeightmapFile {
  std::string path;  ///< UTF-8, relative to the recipe.
};

struct MaskFile {
  std::string path;     ///< UTF-8, relative to the recipe.
  std::string channel;  ///< "r", "g", "b" or "a"; needed where the channels differ.
};

/// Where a terrain lies on the Earth.
struct Georeference {
  std::string crs;                       ///< Such as "EPSG:32632"; empty when the file names none.
  double east = 0, north = 0;            ///< The first sample, in the system's own units.
  double east_step = 0, north_step = 0;  ///< From one column, and one row, to the next.
  friend bool operator==(const Georeference&, const Georeference&) = default;
};

}  // namespace strew
