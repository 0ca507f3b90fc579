// Longitude and latitude are projected here, and not by a library, because positions decide
// results and so must have the same bits everywhere. Datums are taken to be WGS 84, which those
// that are accepted match to a metre or two.

#include "io/shapes/projection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "math/portable_math.hpp"

namespace strew {
namespace {

using portable::cos_degrees;
using portable::kRadiansPerDegree;
using portable::sin_degrees;

constexpr double kEquatorialRadius = 6378137;
constexpr double kFlattening = 1 / 298.257223563;
constexpr int kWgs84 = 4326;
constexpr int kWebMercator = 3857;

// Of "EPSG:32632" or "urn:ogc:def:crs:EPSG::32632"; 0 for any other kind of name.
int epsg_code(std::string_view name) {
  if (name.ends_with("CRS84")) {
    return kWgs84;
  }
  int code = 0;
  if (name.find("EPSG") != std::string_view::npos || name.find("epsg") != std::string_view::npos) {
    std::from_chars(name.data() + name.find_last_not_of("0123456789") + 1,
                    name.data() + name.size(), code);
  }
  return code;
}

// WGS 84, ETRS89, NAD83 and GDA94.
bool is_geographic(int code) {
  return code == kWgs84 || code == 4979 || code == 4258 || code == 4269 || code == 4283;
}

bool could_be_degrees(const Region& bounds) {
  return bounds.x0 >= -360 && bounds.x1 <= 360 && bounds.z0 >= -90 && bounds.z1 <= 90;
}

double inverse_tanh(double x) {
  x = std::clamp(x, -1 + 1e-15, 1 - 1e-15);
  return portable::log((1 + x) / (1 - x)) / 2;
}

std::array<double, 2> sinh_cosh(double x) {
  const double growth = portable::exp(x);
  return {(growth - 1 / growth) / 2, (growth + 1 / growth) / 2};
}

// Krueger's series to the third order, which is good to a millimetre within a zone.
MapPoint to_utm(const MapPoint& degrees, int zone, bool south) {
  constexpr double kN = kFlattening / (2 - kFlattening);
  constexpr double kRadius = 0.9996 * kEquatorialRadius / (1 + kN) * (1 + kN * kN / 4);
  constexpr std::array<double, 3> kTerms{kN / 2 - 2 * kN * kN / 3 + 5 * kN * kN * kN / 16,
                                         13 * kN * kN / 48 - 3 * kN * kN * kN / 5,
                                         61 * kN * kN * kN / 240};
  const double eccentricity = std::sqrt(kFlattening * (2 - kFlattening));
  const double longitude = degrees.x - (6 * zone - 183);
  const double sine = sin_degrees(degrees.z);
  const auto [tangent, secant] =
      sinh_cosh(inverse_tanh(sine) - eccentricity * inverse_tanh(eccentricity * sine));
  const double along = portable::atan2_degrees(tangent, cos_degrees(longitude));
  const double across = inverse_tanh(sin_degrees(longitude) / secant);
  MapPoint sum{across, along * kRadiansPerDegree};
  for (std::size_t i = 0; i < kTerms.size(); ++i) {
    const double order = 2.0 * static_cast<double>(i + 1);
    const auto [sinh, cosh] = sinh_cosh(order * across);
    sum.x += kTerms[i] * cos_degrees(order * along) * sinh;
    sum.z += kTerms[i] * sin_degrees(order * along) * cosh;
  }
  return {500000 + kRadius * sum.x, (south ? 1e7 : 0) + kRadius * sum.z};
}

MapPoint to_web_mercator(const MapPoint& degrees) {
  return {kEquatorialRadius * degrees.x * kRadiansPerDegree,
          kEquatorialRadius * inverse_tanh(sin_degrees(degrees.z))};
}

std::function<MapPoint(const MapPoint&)> projection_to(int code) {
  struct Zones {
    int base, first, last;
    bool south;
  };
  for (const Zones& zones :
       {Zones{32600, 1, 60, false}, Zones{32700, 1, 60, true}, Zones{25800, 28, 38, false},
        Zones{26900, 1, 23, false}, Zones{28300, 48, 58, true}}) {
    if (const int zone = code - zones.base; zone >= zones.first && zone <= zones.last) {
      return [zone, south = zones.south](const MapPoint& at) { return to_utm(at, zone, south); };
    }
  }
  return code == kWebMercator ? to_web_mercator : nullptr;
}

bool is_in_degrees(const Georeference& at) {
  return is_geographic(epsg_code(at.crs)) ||
         (std::abs(at.east_step) < 0.05 &&
          could_be_degrees({at.east, at.north, at.east, at.north}));
}

[[noreturn]] void refuse_system(const CoordinateClues& clues, const std::string& system,
                                const Georeference& terrain) {
  const bool named = !terrain.crs.empty();
  throw Error(
      ErrorKind::usage, clues.file,
      fmt::format("it is in {}, which Strew cannot turn into the terrain's {}", system,
                  named ? terrain.crs : "unnamed system"),
      fmt::format(R"(convert it with "ogr2ogr -t_srs {} NEW.geojson OLD.geojson", or set )"
                  R"("coordinates" if it is in the terrain's system or the recipe's x and z)",
                  named ? terrain.crs : "SYSTEM"));
}

Coordinates infer(const Terrain& terrain, const CoordinateClues& clues, Warnings& warnings) {
  const int code = epsg_code(clues.system);
  const Region& bounds = clues.bounds;
  if (!terrain.georeference) {
    if (could_be_degrees(bounds) && bounds.x1 - bounds.x0 < 0.5 && bounds.z1 - bounds.z0 < 0.5 &&
        (bounds.x0 < bounds.x1 || bounds.z0 < bounds.z1)) {
      warnings.push_back({clues.file,
                          "it seems to be in degrees, but the terrain has no georeference, so they "
                          "were taken as metres",
                          R"(use a georeferenced heightmap, or add "coordinates": "world")"});
    }
    return Coordinates::world;
  }
  const int own = epsg_code(terrain.georeference->crs);
  if (code != 0 && !is_geographic(code)) {
    if (own != 0 && own != code) {
      refuse_system(clues, clues.system, *terrain.georeference);
    }
    return Coordinates::map;
  }
  return could_be_degrees(bounds) ? Coordinates::degrees : Coordinates::map;
}

}  // namespace

ShapePlacement::ShapePlacement(const Terrain& terrain, const CoordinateClues& clues,
                               Warnings& warnings)
    : coordinates_(clues.stated ? *clues.stated : infer(terrain, clues, warnings)),
      frame_(terrain.georeference ? frame_of(terrain) : TerrainFrame{}),
      georeference_(terrain.georeference.value_or(Georeference{})) {
  if (coordinates_ != Coordinates::world && !terrain.georeference) {
    throw Error(
        ErrorKind::usage, clues.file, "the heightmap does not say where on the Earth it lies",
        R"(use a georeferenced heightmap, or "coordinates": "world" with x and z in metres)");
  }
  if (coordinates_ == Coordinates::degrees && !is_in_degrees(georeference_)) {
    project_ = projection_to(epsg_code(georeference_.crs));
    if (!project_) {
      refuse_system(clues, "degrees", georeference_);
    }
  }
}

MapPoint ShapePlacement::to_world(const MapPoint& position) const {
  if (coordinates_ == Coordinates::world) {
    return position;
  }
  const MapPoint map = project_ ? project_(position) : position;
  const Georeference& first = georeference_;
  return {frame_.origin.x + (map.x - first.east) / first.east_step * frame_.spacing.x,
          frame_.origin.z + (map.z - first.north) / first.north_step * frame_.spacing.z};
}

const char* ShapePlacement::description() const {
  return coordinates_ == Coordinates::world ? "the recipe's x and z"
         : coordinates_ == Coordinates::map ? "the heightmap's east and north"
                                            : "longitude and latitude";
}

}  // namespace strew
