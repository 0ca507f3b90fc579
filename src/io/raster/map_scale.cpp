// From a file's place on a map, or an engine's settings, to metres.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/raster/open.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::raster {
namespace {

// The most that distances may differ over a terrain, and the cosine of the most skewed corner.
constexpr double kMostDistortion = 0.05;
constexpr std::string_view kReproject =
    "reproject it to its UTM zone, as in 'gdalwarp -t_srs EPSG:32632 -r cubic OLD NEW.tif'";

double metres_in(Unit unit) {
  if (unit == Unit::us_survey_feet) {
    return geo::kUsSurveyFoot;
  }
  return unit == Unit::feet ? 0.3048 : 1;
}

bool is_rotated(const Georeference& grid) {
  return grid.east_per_row != 0 || grid.north_per_column != 0;
}

// `share` is of the way along the columns and the rows.
MapPoint position_in(const StoredImage& image, MapPoint share) {
  return geo::position_of(
      *image.grid, {share.x * (image.traits().columns - 1), share.z * (image.traits().rows - 1)});
}

// The steps to the next column and the next row, in metres east and north.
struct Cell {
  // `scale` is for a unit of the grid's own.
  Cell(const Georeference& grid, const geo::GroundScale& scale, double unit)
      : column((scale.x * grid.east_step + scale.z * grid.north_per_column) * unit),
        row((scale.x * grid.east_per_row + scale.z * grid.north_step) * unit) {}

  [[nodiscard]] MapPoint spacing() const { return {length(column), length(row)}; }
  [[nodiscard]] double skew() const {
    return std::abs(dot(column, row)) / length(column) / length(row);
  }
  [[nodiscard]] double departure_from(const Cell& other) const {
    return std::max(std::abs(length(column) / length(other.column) - 1),
                    std::abs(length(row) / length(other.row) - 1));
  }

  MapPoint column, row;
};

Cell cell_from_degrees(const StoredImage& image, const HeightmapFile& file, Findings& findings) {
  const double unit = image.crs.geographic ? image.crs.unit.value_or(1) : 1;
  const double latitude = file.latitude.value_or(position_in(image, {0.5, 0.5}).z * unit);
  if (!(std::abs(latitude) < 90)) {
    throw Error(ErrorKind::usage, image.place,
                fmt::format("its cells are in degrees, but {:g} is no latitude", latitude),
                R"(add "latitude", or "map_units": "metres")");
  }
  const double span = std::abs(image.grid->north_step) * unit * (image.traits().rows - 1);
  const double poleward = std::min(std::abs(latitude) + span / 2, 90.0);
  const MapPoint degree = geo::metres_per_degree(latitude);
  if (!file.latitude && geo::metres_per_degree(poleward).x < (1 - kMostDistortion) * degree.x) {
    findings.doubts.push_back(
        {image.place,
         fmt::format("it spans {:.3g} degrees of latitude, and distances can be true only at one",
                     span),
         fmt::format(R"(crop it or reproject it, or add "latitude": {:.4g})", latitude)});
  }
  findings.decisions.push_back(fmt::format("degrees are metres as at latitude {:.5g}", latitude));
  return {*image.grid, {{degree.x, 0}, {0, degree.z}}, unit * image.crs.globe_scale};
}

// A survey's grid is within a little of true, and its metres are the ones that its users expect.
// Mercator's never are.
Cell cell_from_projection(const StoredImage& image, const HeightmapFile& file, Findings& findings) {
  constexpr double kNearlyTrue = 0.02;
  const geo::Crs& crs = image.crs;
  const double unit = file.map_units ? metres_in(*file.map_units) : crs.unit.value_or(1);
  if (!file.map_units && !crs.unit && !crs.definition.empty()) {
    findings.doubts.push_back({image.place,
                               fmt::format("PROJ does not know {} or its unit", crs.name),
                               R"(add "map_units": "metres", or "feet")"});
  }
  const Cell nominal(*image.grid, {{1, 0}, {0, 1}}, unit);
  const auto measured_at = [&](MapPoint share, std::optional<double> latitude) {
    const auto scale = !crs.geographic && crs.unit == unit
                           ? geo::ground_scale(crs, position_in(image, share), latitude)
                           : std::nullopt;
    return scale ? Cell(*image.grid, *scale, unit) : nominal;
  };
  const Cell middle = measured_at({0.5, 0.5}, file.latitude);
  const bool corrected = crs.mercator || middle.departure_from(nominal) > kNearlyTrue;
  if (corrected) {
    findings.decisions.push_back(fmt::format("a metre of its map is {:.4g} m on the ground",
                                             middle.spacing().x / nominal.spacing().x));
  }
  double most = 0;
  for (const MapPoint corner : {MapPoint{0, 0}, MapPoint{0, 1}, MapPoint{1, 0}, MapPoint{1, 1}}) {
    most = std::max(most, measured_at(corner, {}).departure_from(middle));
  }
  if (!file.latitude && most > kMostDistortion) {
    findings.doubts.push_back(
        {image.place,
         fmt::format("its projection's scale changes by {:.0f}% across it", 100 * most),
         fmt::format(
             R"(crop it, or add "sample_spacing": [{:.6g}, {:.6g}], which is true at its middle)",
             middle.spacing().x, middle.spacing().z)});
  }
  return corrected || middle.skew() > kMostDistortion ? middle : nominal;
}

std::optional<MapPoint> tile_spacing(const StoredImage& image, const HeightmapFile& file) {
  if (!file.latitude) {
    throw Error(ErrorKind::usage, image.place, "the size of a map tile depends on where it is",
                R"(add "latitude" beside "zoom")");
  }
  const double spacing =
      std::ldexp(360 * portable::kRadiansPerDegree * geo::kEquatorialRadius, -*file.zoom) *
      portable::cos_degrees(*file.latitude) / image.tile_columns;
  return MapPoint{spacing, spacing};
}

}  // namespace

Flips flips_to_north(const StoredImage& image) {
  if (!image.grid) {
    return {};
  }
  const Georeference& grid = *image.grid;
  const bool columns = !is_rotated(grid) && grid.east_step < 0;
  const bool mirrored =
      grid.east_step * grid.north_step > grid.east_per_row * grid.north_per_column;
  return {columns, mirrored != columns};
}

std::optional<Georeference> georeference_of(const StoredImage& image, Flips flips) {
  if (!image.grid) {
    return std::nullopt;
  }
  Georeference at = *image.grid;
  const MapPoint first = position_in(image, {flips.columns ? 1.0 : 0, flips.rows ? 1.0 : 0});
  at.east = first.x;
  at.north = first.z;
  if (flips.columns) {
    at.east_step = -at.east_step;
    at.north_per_column = -at.north_per_column;
  }
  if (flips.rows) {
    at.north_step = -at.north_step;
    at.east_per_row = -at.east_per_row;
  }
  return std::isfinite(at.east + at.north) ? std::optional(at) : std::nullopt;
}

std::optional<MapPoint> spacing_of(const StoredImage& image, const HeightmapFile& file,
                                   Findings& findings) {
  if (file.zoom) {
    return tile_spacing(image, file);
  }
  if (!image.grid) {
    if (file.encoding) {
      findings.doubts.push_back({image.place, "a map tile does not say how wide it is",
                                 R"(add "zoom" and "latitude", or "size")"});
    } else if (image.has_control_points) {
      findings.doubts.push_back({image.place, "it is placed by control points, and has no grid",
                                 R"(give it one with 'gdalwarp OLD NEW.tif', or add "size")"});
    }
    return std::nullopt;
  }
  if (is_rotated(*image.grid)) {
    findings.warnings.push_back(
        {image.place, "its grid is turned on the map, so -Z is not north",
         R"(add "sample_spacing" to confirm it, or turn it with gdalwarp)"});
  }
  bool degrees = file.map_units ? file.map_units == Unit::degrees : image.crs.geographic;
  if (!file.map_units && !image.crs.unit && geo::in_degrees(*image.grid)) {
    degrees = true;
    findings.warnings.push_back(
        {image.place,
         fmt::format("it does not give the unit of its cell size, {:g}, which was taken as degrees",
                     std::abs(image.grid->east_step)),
         R"(add "map_units": "degrees" to confirm it, or "metres")"});
  }
  const Cell cell = (degrees ? cell_from_degrees : cell_from_projection)(image, file, findings);
  if (cell.skew() > kMostDistortion) {
    findings.doubts.push_back(
        {image.place, "its rows and columns are not at right angles on the ground",
         fmt::format(R"({}, or add "sample_spacing": [{:.6g}, {:.6g}] to leave it skewed)",
                     kReproject, cell.spacing().x, cell.spacing().z)});
  }
  return cell.spacing();
}

double height_unit_of(const StoredImage& image, const HeightmapFile& file, Findings& findings) {
  if (file.height_units == Unit::degrees) {
    throw Error(ErrorKind::usage, "terrain.height_units", "heights cannot be in degrees",
                R"(use "map_units" for the cell size)");
  }
  if (file.height_units || image.height_unit) {
    const double unit = file.height_units ? metres_in(*file.height_units) : *image.height_unit;
    if (unit != 1) {
      findings.decisions.push_back(fmt::format("a unit of its heights is {:.7g} m", unit));
    }
    return unit;
  }
  const double own = image.crs.geographic ? 1 : image.crs.unit.value_or(1);
  const double unit = file.map_units ? metres_in(*file.map_units) : own;
  if (!image.grid || std::abs(unit - 0.3048) > 1e-3) {
    return 1;
  }
  findings.warnings.push_back({image.place,
                               "its cells are in feet, so its heights were taken as feet too",
                               R"(add "height_units": "feet" to confirm it, or "metres")"});
  return unit;
}

// How each engine turns a heightmap into ground, in Strew's space.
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
