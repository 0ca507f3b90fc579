#include "strew/terrain.hpp"

#include <fmt/core.h>

#include "strew/error.hpp"

namespace strew {

TerrainFrame frame_of(const Terrain& terrain) {
  if (!terrain.heights) {
    throw Error(ErrorKind::usage, "terrain", "it has no heights", "give it a heightmap");
  }
  const Raster::Traits& raster = terrain.heights->traits();
  if (raster.columns < 2 || raster.rows < 2) {
    throw Error(ErrorKind::input, "terrain.heightmap",
                fmt::format("{} by {} samples span no ground", raster.columns, raster.rows),
                "use a heightmap of at least 2 by 2");
  }
  if (terrain.size && terrain.sample_spacing) {
    throw Error(ErrorKind::usage, "terrain.sample_spacing", "\"size\" already sets the spacing",
                "keep one of the two");
  }
  if (!terrain.height_range && !raster.holds_metres) {
    throw Error(ErrorKind::usage, "terrain", "an integer heightmap does not say how high it is",
                "add \"height_range\": [lowest, highest] in metres");
  }

  TerrainFrame frame;
  const MapPoint quads{raster.columns - 1.0, raster.rows - 1.0};
  frame.spacing = terrain.size ? MapPoint{terrain.size->x / quads.x, terrain.size->z / quads.z}
                               : terrain.sample_spacing.value_or(MapPoint{1, 1});
  const MapPoint size =
      terrain.size.value_or(MapPoint{frame.spacing.x * quads.x, frame.spacing.z * quads.z});
  frame.origin = terrain.origin;
  if (terrain.height_range) {
    frame.origin.y += terrain.height_range->min;
    frame.height_scale =
        (terrain.height_range->max - terrain.height_range->min) / raster.full_scale;
  }
  frame.triangulation = terrain.triangulation.value_or(Triangulation::main);
  frame.extent = {frame.origin.x, frame.origin.z, frame.origin.x + size.x, frame.origin.z + size.z};
  return frame;
}

}  // namespace strew
