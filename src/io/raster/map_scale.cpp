#include "io/raster/map_scale.hpp"

#include <fmt/core.h>

#include <cmath>

#include "math/portable_math.hpp"

namespace strew::raster {
namespace {

// WGS 84.
constexpr double kEquatorialRadius = 6378137;
constexpr double kEccentricitySquared = 6.69437999014e-3;

MapPoint metres_per_degree(double latitude) {
  const double sine = portable::sin_degrees(latitude);
  const double squash = 1 - kEccentricitySquared * sine * sine;
  const double across = kEquatorialRadius / std::sqrt(squash) * portable::kRadiansPerDegree;
  return {across * portable::cos_degrees(latitude), across * (1 - kEccentricitySquared) / squash};
}

double middle_north(const StoredImage& image) {
  const Georeference& at = image.grid->georeference;
  return at.north + at.north_step * (image.traits().rows - 1) / 2;
}

// No survey has cells this small in metres, at a place this near the origin of its system.
bool looks_like_degrees(const MapGrid& grid) {
  return grid.cell_width < 0.05 && grid.cell_height < 0.05 &&
         std::abs(grid.georeference.east) <= 360 && std::abs(grid.georeference.north) <= 90;
}

MapPoint spacing_from_degrees(const StoredImage& image, const HeightmapFile& file,
                              Warnings& warnings) {
  const MapGrid& grid = *image.grid;
  const double latitude = file.latitude.value_or(middle_north(image));
  if (!(std::abs(latitude) < 90)) {
    throw Error(ErrorKind::usage, image.place,
                fmt::format("its cells are in degrees, but {:g} is no latitude", latitude),
                R"(add "latitude", or "map_units": "metres")");
  }
  const double span = grid.cell_height * (image.traits().rows - 1);
  const double poleward = std::min(std::abs(latitude) + span / 2, 90.0);
  if (!file.latitude && metres_per_degree(poleward).x < 0.95 * metres_per_degree(latitude).x) {
    warnings.push_back(
        {image.place,
         fmt::format("it spans {:.3g} degrees of latitude, and distances are true only at {:.3g}",
                     span, latitude),
         "crop it or reproject it, or add the \"latitude\" where they should be true"});
  }
  const MapPoint degree = metres_per_degree(latitude);
  return {grid.cell_width * degree.x, grid.cell_height * degree.z};
}

void check_projection(const StoredImage& image, Warnings& warnings) {
  const MapGrid& grid = *image.grid;
  if (grid.rotated) {
    warnings.push_back({image.place, "its grid is turned on the map, so -Z is not north",
                        "reproject it with north up if that matters"});
  }
  if (grid.georeference.crs == "EPSG:3857" &&
      std::abs(middle_north(image)) < 4 * kEquatorialRadius) {
    const double growth = portable::exp(middle_north(image) / kEquatorialRadius);
    if (const double stretch = (growth + 1 / growth) / 2; stretch > 1.02) {
      warnings.push_back(
          {image.place,
           fmt::format("Web Mercator makes its distances {:.3g} times too long", stretch),
           fmt::format("add \"sample_spacing\": {:.6g} for true metres",
                       grid.cell_width / stretch)});
    }
  }
}

std::optional<MapPoint> tile_spacing(const StoredImage& image, const HeightmapFile& file) {
  if (!file.zoom) {
    return std::nullopt;
  }
  if (!file.latitude) {
    throw Error(ErrorKind::usage, image.place, "the size of a map tile depends on where it is",
                R"(add "latitude" beside "zoom")");
  }
  const double spacing =
      std::ldexp(360 * portable::kRadiansPerDegree * kEquatorialRadius, -*file.zoom) *
      portable::cos_degrees(*file.latitude) / image.tile_columns;
  return MapPoint{spacing, spacing};
}

}  // namespace

double metres_in(Unit unit) {
  if (unit == Unit::us_survey_feet) {
    return 1200.0 / 3937;
  }
  return unit == Unit::feet ? 0.3048 : 1;
}

Flips flips_to_north(const StoredImage& image) {
  if (!image.grid || image.grid->rotated) {
    return {};
  }
  return {image.grid->georeference.east_step<0, image.grid->georeference.north_step> 0};
}

std::optional<Georeference> georeference_of(const StoredImage& image, Flips flips) {
  if (!image.grid) {
    return std::nullopt;
  }
  Georeference at = image.grid->georeference;
  if (flips.columns) {
    at.east += at.east_step * (image.traits().columns - 1);
    at.east_step = -at.east_step;
  }
  if (flips.rows) {
    at.north += at.north_step * (image.traits().rows - 1);
    at.north_step = -at.north_step;
  }
  return std::isfinite(at.east + at.north) ? std::optional(at) : std::nullopt;
}

std::optional<MapPoint> spacing_of(const StoredImage& image, const HeightmapFile& file,
                                   Warnings& warnings) {
  if (file.zoom || !image.grid) {
    if (file.encoding && !file.zoom) {
      warnings.push_back({image.place,
                          "a map tile does not say how wide it is, so samples are 1 m apart",
                          R"(add "zoom" and "latitude", or "size")"});
    }
    return tile_spacing(image, file);
  }
  const MapGrid& grid = *image.grid;
  check_projection(image, warnings);
  std::optional<Unit> units = file.map_units ? file.map_units : grid.units;
  if (!units && looks_like_degrees(grid)) {
    units = Unit::degrees;
    warnings.push_back(
        {image.place,
         fmt::format("it does not give the unit of its cell size, {:g}, which was taken as degrees",
                     grid.cell_width),
         R"(add "map_units": "degrees" to confirm it, or "metres")"});
  }
  if (units == Unit::degrees) {
    return spacing_from_degrees(image, file, warnings);
  }
  const double metres = metres_in(units.value_or(Unit::metres));
  return MapPoint{grid.cell_width * metres, grid.cell_height * metres};
}

Unit height_units_of(const StoredImage& image, const HeightmapFile& file, Warnings& warnings) {
  if (file.height_units == Unit::degrees) {
    throw Error(ErrorKind::usage, "terrain.height_units", "heights cannot be in degrees",
                R"(use "map_units" for the cell size)");
  }
  if (file.height_units || image.height_units) {
    return file.height_units ? *file.height_units : *image.height_units;
  }
  const Unit map_units =
      image.grid ? file.map_units.value_or(image.grid->units.value_or(Unit::metres)) : Unit::metres;
  if (metres_in(map_units) == 1) {
    return Unit::metres;
  }
  warnings.push_back({image.place, "its cells are in feet, so its heights were taken as feet too",
                      R"(add "height_units": "feet" to confirm it, or "metres")"});
  return map_units;
}

}  // namespace strew::raster
