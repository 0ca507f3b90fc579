// Areas and lines of the map. docs/shapes.md explains them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "strew/geometry.hpp"

namespace strew {

/// What the numbers in a GeoJSON file are.
enum class Coordinates {
  world,   ///< The recipe's own x and z.
  map,     ///< East and north in the system of the terrain's georeference.
  degrees  ///< Longitude and latitude.
};

/// Where strew::io finds a shape's parts.
struct ShapeFile {
  std::string path;                          ///< GeoJSON; UTF-8, relative to the recipe.
  std::map<std::string, std::string> where;  ///< Takes the features with these properties.
  std::string width_property;                ///< The property that holds a line's width.
  std::optional<Coordinates> coordinates;    ///< Inferred when absent.
};

/// Exactly one of `circle`, `box`, `polygon`, `path` and `parts` (or their `file`) is set.
struct Shape {
  std::optional<MapPoint> circle;  ///< The centre.
  std::optional<double> radius;
  std::optional<Region> box;
  std::vector<MapPoint> polygon;  ///< In either direction; the first point need not be repeated.
  std::vector<std::vector<MapPoint>> holes;
  std::vector<MapPoint> path;
  std::optional<double> width;  ///< Of a path, whose ends are round; 0 when absent.
  bool closed = false;          ///< The path returns to its first point.
  bool smooth = false;          ///< A spline runs through the points.
  /// Shapes of the other kinds, which together are this one. Filled by strew::io or by the caller.
  std::shared_ptr<const std::vector<Shape>> parts;
  ShapeFile file;
};

/// A shape in a layer's `include` or `exclude`. A name alone converts to one.
struct ShapeUse {
  std::string shape;
  double margin = 0;   ///< The gap that footprints keep from its edge; below 0 they may cross it.
  double falloff = 0;  ///< How far past the margin the density takes to become full.

  ShapeUse() = default;
  ShapeUse(const char* name) : shape(name) {}
  ShapeUse(std::string name, double gap = 0, double soft_edge = 0)
      : shape(std::move(name)), margin(gap), falloff(soft_edge) {}
  friend bool operator==(const ShapeUse&, const ShapeUse&) = default;
};

}  // namespace strew
