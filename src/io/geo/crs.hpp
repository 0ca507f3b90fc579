// Coordinate reference systems, through PROJ and libgeotiff, which are loaded on first use.
//
// What PROJ returns is rounded, so that its last bits, which vary with the version and the C
// library, do not reach a result. In a MapPoint of a map, x is east and z is north.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "strew/terrain.hpp"

namespace strew::geo {

struct Crs {
  /// "EPSG:32632" or WKT. Empty where the system has no place on the Earth, or is not known.
  std::string definition;
  std::string name;  ///< For messages.
  bool geographic = false;
  bool mercator = false;
  std::optional<double> unit;         ///< Of its coordinates: metres, or degrees if `geographic`.
  std::optional<double> height_unit;  ///< Metres.
  double globe_scale = 1;             ///< The size of another planet against the Earth's.
};

inline constexpr double kEquatorialRadius = 6378137;  ///< WGS 84's, in metres.
inline constexpr double kUsSurveyFoot = 1200.0 / 3937;

/// From a code, an OGC URN, any dialect of WKT, or a PROJ string. Throws an input error.
Crs parse_crs(const std::string& text, const std::string& place);

/// The three tags that hold a GeoTIFF's keys.
struct GeoKeys {
  std::vector<std::uint16_t> directory;
  std::vector<double> numbers;
  std::string texts;
};

struct GeoTiffSystem {
  Crs crs;
  bool pixel_is_point = false;
};

/// Keys that make no sense give a system that is not known.
GeoTiffSystem read_geo_keys(GeoKeys keys);

/// Whether its system is geographic or, if it has none, its numbers could hardly be metres.
bool in_degrees(const Georeference& grid);

/// Where a column and a row, which may be fractions, lie in the grid's own system.
MapPoint position_of(const Georeference& grid, MapPoint sample);

/// Turns points of the system `crs` into columns and rows of a grid that is `columns` wide. Where
/// either system is empty, they are taken to be the same. A point with no place there becomes NaN.
void to_samples(const Georeference& grid, int columns, const std::string& crs,
                std::span<MapPoint> points, const std::string& place);

/// Turns points of the system `crs`, or of the terrain's own if that is empty, into the recipe's x
/// and z. The terrain has a georeference. Throws a usage error if it names no system and `crs`
/// does.
void to_world(const Terrain& terrain, const std::string& crs, std::span<MapPoint> points,
              const std::string& place);

/// East and north, on the WGS 84 ellipsoid.
MapPoint metres_per_degree(double latitude);

/// The metres east and north on the ground that one metre along each axis of a map stands for.
struct GroundScale {
  MapPoint x, z;
};

/// Of a projected system at a position or, with `latitude`, due north or south of it. Nothing
/// where the projection is not known or does not reach.
std::optional<GroundScale> ground_scale(const Crs& crs, MapPoint position,
                                        std::optional<double> latitude = {});

}  // namespace strew::geo
