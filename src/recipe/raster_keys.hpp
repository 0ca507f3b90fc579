// The keys that say where a heightmap or a mask is stored. They stand among those of the terrain
// and of each mask.
#pragma once

#include "recipe/describe.hpp"
#include "strew/terrain.hpp"

namespace strew {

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

}  // namespace strew
