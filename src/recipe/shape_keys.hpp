// The keys of shapes, and of a layer's uses of them.
#pragma once

#include "recipe/describe.hpp"
#include "strew/recipe.hpp"

namespace strew {

inline constexpr Limits kWidthLimits = between(0, 1e5);

constexpr std::array<std::string_view, 3> names_of(Coordinates /*tag*/) {
  return {"world", "map", "degrees"};
}

constexpr std::array<std::string_view, 2> names_of(Polygons /*tag*/) {
  return {"areas", "outlines"};
}

constexpr Topic topic_of(const Shape& /*tag*/) {
  return {"shape",
          "An area or a line of the map: a `circle`, a `box`, a `polygon`, a `path`, or the "
          "features of a `geojson` file. See [Shapes](shapes.md)."};
}

void describe(auto& visit, Is<Shape> auto& shape) {
  constexpr Limits kOnTheMap = within(kFarthestPosition);
  visit("circle", shape.circle, {"A circle's centre.", "", kOnTheMap});
  visit("radius", shape.radius,
        {"The radius of the circle, or of a file's points.", "", positive(kFarthestPosition)});
  visit("box", shape.box, {"A rectangle, from its least corner to its greatest.", "", kOnTheMap});
  visit("polygon", shape.polygon, {"The corners of an area, in either direction.", "", kOnTheMap});
  visit("holes", shape.holes, {"Polygons to cut out of it.", "", kOnTheMap});
  visit("path", shape.path, {"The points of a centre line.", "", kOnTheMap});
  visit("width", shape.width,
        {"The full width of the path, or of a file's lines.", "`0`", kWidthLimits});
  visit("closed", shape.closed, {"The path returns to its first point.", "`false`"});
  visit("smooth", shape.smooth,
        {"Runs a spline through the points, instead of straight lines.", "`false`"});
  visit("geojson", shape.file.path,
        {.doc = "A file whose polygons, lines and points together are the shape.",
         .spelling = Spelling::path});
  visit("where", shape.file.where,
        {"Takes only the features in which each of these properties has one of its values. `\"*\"` "
         "is any value.",
         "every feature",
         {},
         Spelling::seed});
  visit("width_property", shape.file.width_property,
        {"The property that holds each line's width, in place of `width`.",
         "`\"width\"` if the shape has no `width`"});
  visit("coordinates", shape.file.coordinates,
        {"The file holds the recipe's x and z, the georeferenced terrain's east and north, or "
         "longitude and latitude.",
         "inferred"});
  visit("crs", shape.file.crs,
        {"The file's coordinate system, such as `\"EPSG:2056\"`.", "what the file says"});
  visit("polygons", shape.file.polygons,
        {"The file's polygons are the ground inside them, or closed lines such as ring roads.",
         "by their tags"});
  visit("optional", shape.file.optional,
        {"The file may have nothing for this shape on the terrain.", "`false`"});
}

constexpr Topic topic_of(const ShapeUse& /*tag*/) {
  return {"border", "A shape that a layer includes or excludes, and how the layer meets its edge."};
}

void describe(auto& visit, Is<ShapeUse> auto& use) {
  visit("shape", use.shape, {.doc = "The shape's name.", .required = true, .shorthand = true});
  visit("margin", use.margin,
        {"The gap that footprints keep from the edge. Below zero, they may cross it.", "`0`",
         within(10000)});
  visit("falloff", use.falloff,
        {"The width of a soft edge beyond the margin, over which the density becomes full.", "`0`",
         between(0, 10000)});
}

}  // namespace strew
