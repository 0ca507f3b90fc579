// The keys of what layers are placed on: the terrain, masks, shapes and mesh surfaces.
#pragma once

#include "recipe/describe.hpp"
#include "strew/model.hpp"
#include "strew/terrain.hpp"

namespace strew {

// Where a heightmap or a mask is stored.

constexpr std::array<std::string_view, 11> names_of(SampleType /*tag*/) {
  return {"u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"};
}

constexpr std::array<std::string_view, 2> names_of(ByteOrder /*tag*/) { return {"little", "big"}; }

constexpr std::array<std::string_view, 3> names_of(Tiling /*tag*/) {
  return {"single", "shared_edge", "abutting"};
}

constexpr std::array<std::string_view, 2> names_of(HeightEncoding /*tag*/) {
  return {"terrain-rgb", "terrarium"};
}

constexpr std::array<std::string_view, 4> names_of(Unit /*tag*/) {
  return {"metres", "feet", "us_survey_feet", "degrees"};
}

void describe(auto& visit, Is<RasterStorage> auto& storage) {
  visit("resolution", storage.resolution,
        {"The size of a raw file.", "its sidecar's, else square", between(1, (1 << 18) + 1),
         Spelling::one_for_all});
  visit("sample_type", storage.sample_type,
        {"What a raw file holds.", "by its extension, else by its length"});
  visit("byte_order", storage.byte_order,
        {"Of a raw file. Unity calls them Windows and Mac.", "`\"little\"`"});
  visit("no_data", storage.no_data, {"A stored value that marks a hole, besides the file's own."});
  visit("tiles", storage.tiles,
        {"How files named like `hills_x0_y0.png` join.", "told from the name and the seams"});
  visit(
      "tile_overlap", storage.tile_overlap,
      {"The rows and columns that such tiles repeat.", "told from the seams", between(0, 1 << 16)});
  visit("crs", storage.crs,
        {"The coordinate system of a map, such as `EPSG:32632`.", "the file's own"});
  visit("flip_rows", storage.flip_rows, {"Reads the file's last row first.", "`false`"});
}

void describe(auto& visit, Is<MaskFile> auto& file) {
  visit("image", file.path,
        {.doc = "The file that holds the weights, or a pattern of tiles.",
         .spelling = Spelling::path,
         .shorthand = true});
  visit("channel", file.channel,
        {"`r`, `g`, `b`, `a`, a band's number as text, or an EXR channel's name. Needed where "
         "the channels differ."});
  visit("classes", file.classes,
        {.doc = "Stored values or palette indices that weigh 1; any other weighs 0.",
         .limits = within(1 << 24),
         .most_items = 1024});
  visit("value_range", file.value_range,
        {"The stored values that weigh 0 and 1.", "0 and the type's maximum"});
  visit("stretch", file.stretch,
        {"Fits a map to the terrain, wherever it says that it lies.", "`false`"});
  describe(visit, file.storage);
}

constexpr Topic topic_of(const HoleMask& /*tag*/) {
  return {"holes", "A mask, stretched over the terrain, whose bright parts are holes in it."};
}

void describe(auto& visit, Is<HoleMask> auto& holes) {
  describe(visit, holes.file);
  visit("invert", holes.invert, {"Makes the dark parts the holes, as Unity does.", "`false`"});
  visit("threshold", holes.threshold,
        {"After inverting, a weight at or above this is a hole.", "1/2, or 2/3 with `unreal`",
         positive(1)});
}

constexpr Topic topic_of(const UnrealLandscape& /*tag*/) {
  return {"unreal", "The transform of a landscape actor, as Unreal's Details panel shows it."};
}

void describe(auto& visit, Is<UnrealLandscape> auto& landscape) {
  visit("scale", landscape.scale,
        {"Its Scale, in Unreal's axes.", "`[100, 100, 100]`", positive(kFarthestPosition),
         Spelling::one_for_all});
  visit("location", landscape.location,
        {"Its Location, in centimetres and Unreal's axes.", "`[0, 0, 0]`",
         within(100 * kFarthestPosition)});
}

constexpr Topic topic_of(const UnityTerrain& /*tag*/) {
  return {"unity", "A terrain as Unity's Import Raw dialog and its Transform show it."};
}

void describe(auto& visit, Is<UnityTerrain> auto& terrain) {
  visit("size", terrain.size,
        {"Terrain Size: width, height and length.", "`[1000, 600, 1000]`",
         positive(kFarthestHeight)});
  visit("position", terrain.position,
        {"Its Position, in Unity's axes.", "`[0, 0, 0]`", within(kFarthestPosition)});
  visit("flip_vertically", terrain.flip_vertically, {"Flip Vertically.", "`false`"});
}

constexpr Topic topic_of(const Terrain3dImport& /*tag*/) {
  return {"terrain3d", "The settings of the importer of Godot's Terrain3D."};
}

void describe(auto& visit, Is<Terrain3dImport> auto& settings) {
  visit("vertex_spacing", settings.vertex_spacing,
        {"Metres between samples.", "`1`", positive(kFarthestHeight)});
  visit("import_position", settings.import_position,
        {"In metres. The first sample goes to the corner of the region that holds this point.",
         "`[0, 0]`", within(kFarthestPosition)});
  visit("region_size", settings.region_size,
        {"Samples along a side of a region.", "`256`", between(1, 65536)});
  visit("import_scale", settings.import_scale,
        {"Multiplies every height.", "`1`", positive(kFarthestHeight)});
  visit("height_offset", settings.height_offset,
        {"Is then added to every height.", "`0`", within(kFarthestHeight)});
  visit(
      "r16_range", settings.r16_range,
      {"The heights of the least and the greatest integer.", "`[0, 1]`", within(kFarthestHeight)});
}

void describe(auto& visit, Is<HeightmapFile> auto& file) {
  visit("heightmap", file.path,
        {.doc = "The file that holds the heights, or a list or a pattern of tiles. See "
                "[Terrain](terrain.md).",
         .spelling = Spelling::path,
         .shorthand = true,
         .several = true});
  visit("channel", file.channel, {"The channel that holds the heights.", "the first"});
  describe(visit, file.storage);
  visit("encoding", file.encoding, {"How a map tile packs heights into its colours."});
  visit("zoom", file.zoom,
        {"A map tile's zoom level, which with `latitude` sets the spacing.", "", between(0, 30)});
  visit("latitude", file.latitude,
        {"Degrees north at which distances are true.", "the middle of the file", within(89.9)});
  visit("map_units", file.map_units, {"The unit of the file's cell size.", "the file's own"});
  visit("height_units", file.height_units,
        {"The unit of the stored heights, which cannot be `degrees`.", "the file's own"});
  visit("smooth", file.smooth,
        {"Averages heights over this many samples each way.", "`0`", between(0, 16)});
  visit("holes", file.holes, {"A mask of the places where there is no ground."});
  visit("unreal", file.unreal, {"Takes the scale from an Unreal landscape."});
  visit("unity", file.unity, {"Takes the scale from a Unity terrain."});
  visit("terrain3d", file.terrain3d, {"Takes the scale from Terrain3D's importer."});
}

// The terrain and masks.

constexpr std::array<std::string_view, 4> names_of(Triangulation /*tag*/) {
  return {"main", "anti", "checker", "bilinear"};
}

constexpr Topic topic_of(const Terrain& /*tag*/) {
  return {"terrain",
          "The ground. An image's columns run along +X and its rows along +Z. Samples are "
          "vertices, so N samples span N - 1 quads."};
}

void describe(auto& visit, Is<Terrain> auto& terrain) {
  describe(visit, terrain.file);
  visit("size", terrain.size,
        {"Metres from the first sample to the last. Give this or `sample_spacing`.", "",
         positive(2 * kFarthestPosition), Spelling::one_for_all});
  visit("sample_spacing", terrain.sample_spacing,
        {"Metres from one sample to the next.", "the file's own, else 1",
         positive(kFarthestPosition), Spelling::one_for_all});
  visit("height_range", terrain.height_range,
        {"The heights at a stored 0 and at the type's maximum, which is 1 for floats. Integer "
         "images need it.",
         "the stored values", within(kFarthestHeight)});
  visit("height_step", terrain.height_step,
        {"The metres to which heights were rounded. Slopes are read through [such "
         "steps](terrain.md#stepped-heights), unless it is 0.",
         "a level of 8-bit or whole-number heights", between(0, kFarthestHeight)});
  visit("origin", terrain.origin,
        {"Where the first sample's zero height lies.", "`[0, 0, 0]`", within(kFarthestPosition)});
  visit("triangulation", terrain.triangulation,
        {"How a quad is split: `main` from its first corner to the opposite one, `anti` the other "
         "way, `checker` by turns, `bilinear` not at all.",
         "`\"main\"`"});
}

constexpr Topic topic_of(const Mask& /*tag*/) {
  return {
      "mask",
      "Weights from 0 to 1. A map lies where its georeference says, and any other picture is "
      "stretched over the whole terrain. They are read bilinearly and as stored, with no gamma."};
}

void describe(auto& visit, Is<Mask> auto& mask) {
  describe(visit, mask.file);
  visit("invert", mask.invert, {"Takes each weight from 1.", "`false`"});
  visit("threshold", mask.threshold,
        {"After inverting, a weight at or above this becomes 1 and any other becomes 0.", "",
         between(0, 1)});
}

// Shapes and surfaces.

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
        {"The file may have nothing for this shape on the terrain, and widths that cannot be read.",
         "`false`"});
}

inline constexpr std::size_t kMostSurfaces = 4096;

constexpr Topic topic_of(const Surface& /*tag*/) {
  return {"surface",
          "A model placed in the world, for layers to grow on or keep clear of: see "
          "[Mesh surfaces](surfaces.md)."};
}

void describe(auto& visit, Is<Surface> auto& surface) {
  visit("mesh", surface.mesh,
        {.doc = "A glTF or GLB file.",
         .spelling = Spelling::path,
         .required = true,
         .shorthand = true});
  visit("node", surface.node,
        {"Takes one node of the file, where it stands in its scene.", "the whole scene"});
  visit("position", surface.position,
        {"Where the model's origin lies.", "`[0, 0, 0]`", within(kFarthestPosition)});
  visit("rotation", surface.rotation,
        {"Degrees about each axis: Z first, then X, then Y.", "`[0, 0, 0]`", within(3600)});
  visit("scale", surface.scale,
        {"Applied before the rotation. A negative factor mirrors.", "`1`", within(1e6),
         Spelling::one_for_all});
  visit("blocks", surface.blocks,
        {"Whether it blocks each layer that names it in neither `on` nor `blocked_by`, with the "
         "height of that layer's tallest instance as headroom. A surface that no layer names must "
         "say.",
         "`false`"});
}

}  // namespace strew
