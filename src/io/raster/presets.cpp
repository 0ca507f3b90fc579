// How each engine turns a heightmap into ground, in Strew's space.

#include "io/raster/map_scale.hpp"

#include <cmath>

namespace strew::raster {
namespace {

struct Ground {
  MapPoint sample_spacing;
  Range height_range;
  Point origin;
  Triangulation triangulation = Triangulation::main;
};

// Unreal's Z is up and its unit is the centimetre; a height is (v - 32768) / 128 * Z scale.
Ground ground_of(const UnrealLandscape& landscape) {
  const Point& scale = landscape.scale;
  const Point& location = landscape.location;
  return {{scale.x / 100, scale.y / 100},
          {-32768.0 / 128 * scale.z / 100, 32767.0 / 128 * scale.z / 100},
          {location.x / 100, location.z / 100, location.y / 100}};
}

// Unity's importers negate X, so its terrain lies mirrored here, and so does its diagonal.
// It divides a sample by 65536 or 256, so the terrain's full height is never quite reached.
Ground ground_of(const UnityTerrain& terrain, const StoredImage& image) {
  const Raster::Traits& raster = image.traits();
  const double top = is_float(image.type) ? 1 : raster.full_scale / (raster.full_scale + 1.0);
  return {{terrain.size.x / (raster.columns - 1), terrain.size.z / (raster.rows - 1)},
          {0, terrain.size.y * top},
          {-terrain.position.x - terrain.size.x, terrain.position.y, terrain.position.z},
          Triangulation::anti};
}

// As Terrain3D 1.0 imports: the position is in metres, and is rounded down to a region's corner.
Ground ground_of(const Terrain3dImport& settings, const StoredImage& image) {
  const Range stored = is_float(image.type) ? Range{0, 1} : settings.r16_range;
  const double spacing = settings.vertex_spacing;
  const auto corner = [&](double position) {
    return std::floor(position / spacing / settings.region_size) * settings.region_size * spacing;
  };
  return {{spacing, spacing},
          {stored.min * settings.import_scale + settings.height_offset,
           stored.max * settings.import_scale + settings.height_offset},
          {corner(settings.import_position.x), 0, corner(settings.import_position.z)}};
}

}  // namespace

void apply_preset(Terrain& terrain, const StoredImage& image) {
  const HeightmapFile& file = terrain.file;
  std::vector<Ground> grounds;
  if (file.unreal) {
    grounds.push_back(ground_of(*file.unreal));
  }
  if (file.unity) {
    grounds.push_back(ground_of(*file.unity, image));
  }
  if (file.terrain3d) {
    grounds.push_back(ground_of(*file.terrain3d, image));
  }
  if (grounds.size() > 1) {
    throw Error(ErrorKind::usage, "terrain", "it has the presets of several engines",
                R"(keep one of "unreal", "unity" and "terrain3d")");
  }
  for (const Ground& ground : grounds) {
    if (!terrain.size && !terrain.sample_spacing) {
      terrain.sample_spacing = ground.sample_spacing;
    }
    terrain.height_range = terrain.height_range.value_or(ground.height_range);
    terrain.triangulation = terrain.triangulation.value_or(ground.triangulation);
    terrain.origin = terrain.origin == Point{} ? ground.origin : terrain.origin;
  }
}

Flips flips_for(const StoredImage& image, const RasterStorage& storage,
                const HeightmapFile& terrain) {
  Flips flips = flips_to_north(image);
  flips.rows ^= storage.flip_rows;
  if (terrain.unity) {
    flips.columns = !flips.columns;
    flips.rows ^= terrain.unity->flip_vertically;
  }
  return flips;
}

}  // namespace strew::raster
