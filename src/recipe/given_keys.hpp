// The keys by which a layer starts from what exists: a file of instances, a canopy, or a prefab.
#pragma once

#include <algorithm>

#include "recipe/terrain_keys.hpp"
#include "recipe/wind_keys.hpp"
#include "strew/layer.hpp"

namespace strew {

constexpr std::array<std::string_view, 5> names_of(Space /*tag*/) {
  return {"gltf", "unreal", "unity", "godot", "blender"};
}

constexpr std::array<std::string_view, 5> names_of(RowFault /*tag*/) {
  return {"outside", "unknown", "invalid", "repeated", "mirrored"};
}

constexpr Topic topic_of(const From& /*tag*/) {
  return {"from", "A file with a row for each instance. See [existing instances](existing.md)."};
}

void describe(auto& visit, Is<From> auto& from) {
  visit("file", from.file,
        {.doc = "A CSV table, GeoJSON points, a glTF scene or a layout.",
         .spelling = Spelling::path,
         .required = true,
         .shorthand = true});
  visit("columns", from.columns,
        {R"(The file's own name for each column, as in `{"asset": "Genus"}`. `""` is none.)",
         "[the usual names](existing.md#columns)"});
  visit("assets", from.assets,
        {"The asset for each value of the asset column. A value may end in `*`.",
         "the asset of that name"});
  visit("where", from.where,
        {"Takes only the rows in which each of these columns has one of its values. `\"*\"` is any "
         "value.",
         "every row",
         {},
         Spelling::seed});
  visit("attributes", from.attributes,
        {.doc = "Columns of numbers to write with each instance, by the name of the attribute.",
         .most_items = 32});
  visit("space", from.space, {"The engine whose axes and units a table is in.", "`\"gltf\"`"});
  visit("coordinates", from.coordinates,
        {"Positions are the recipe's own, the georeferenced terrain's east and north, or longitude "
         "and latitude.",
         "inferred"});
  visit("crs", from.crs,
        {"The file's coordinate system, such as `\"EPSG:2056\"`.", "what the file says"});
  visit("unit_scale", from.unit_scale,
        {"Metres in one unit of `x`, `y` and `z`.", "the space's", between(1e-6, 1e6)});
  visit("height_scale", from.height_scale,
        {"Metres in one unit of `height`: 0.3048 for feet.", "by the column's name, or as `x`",
         between(1e-6, 1e6)});
  visit("decimal_comma", from.decimal_comma,
        {"Whether `1,250` is one and a quarter.", "true between semicolons"});
  visit("allow", from.allow,
        {"The kinds of [unusable row](existing.md#rows-that-cannot-be-used) that are expected."});
}

constexpr Topic topic_of(const Canopy& /*tag*/) {
  return {"canopy", "A [map of heights above the ground](existing.md#canopy-height-maps)."};
}

void describe(auto& visit, Is<Canopy> auto& canopy) {
  visit("image", canopy.file.path,
        {.doc = "The file that holds the heights, or a pattern of tiles.",
         .spelling = Spelling::path,
         .required = true,
         .shorthand = true});
  visit("channel", canopy.file.channel, {"As a mask's."});
  visit("height_scale", canopy.height_scale,
        {"Metres in one stored unit.", "what the file says, or 1", between(1e-9, 1e6)});
  visit("min_height", canopy.min_height, {"Nothing lower is a tree.", "`2`", between(0.01, 1000)});
  visit("max_height", canopy.max_height,
        {"Anything higher is noise, and is passed over.", "a height above 120 m stops the run",
         between(0.01, 1000)});
  visit("radius", canopy.radius,
        {"A tree's top is the highest point within this distance, at a height of 0.", "`1`",
         between(0, 50)});
  visit("radius_per_height", canopy.radius_per_height,
        {"What each metre of height adds to that.", "`0.08`", between(0, 1)});
  visit("stretch", canopy.file.stretch,
        {"Fits the map to the terrain, wherever it says that it lies.", "`false`"});
  describe(visit, canopy.file.storage);
}

constexpr Topic topic_of(const MemberSettings& /*tag*/) {
  return {"member", "Settings for some members of a [prefab](existing.md#prefabs)."};
}

void describe(auto& visit, Is<MemberSettings> auto& member) {
  visit("chance", member.chance, {"The share of groups that have it.", "`1`", between(0, 1)});
  visit("jitter", member.jitter, {"Moves it at random by up to this.", "`0`", between(0, 1000)});
  visit("yaw", member.yaw, {"A random turn from the way that it stands.", "`0`", within(720)});
  visit("on", member.on,
        {"The node that it rests on, or `\"ground\"`.", "what is under it in the file"});
  visit("align", member.align, {"As an asset's.", "the prefab's", between(0, 1)});
  visit("cull", member.cull, {"As an asset's.", "the prefab's", between(0, kFarthestPosition)});
  visit("collision", member.collision, {"As an asset's.", "the prefab's"});
  visit("shadows", member.shadows, {"As an asset's.", "the prefab's"});
  visit("wind", member.wind, {"As an asset's.", "the prefab's"});
  visit("engine", member.engine, {"As an asset's."});
}

/// Whether its instances are groups, whose members are those of another layer.
inline bool places_prefabs(const Layer& layer) {
  return std::ranges::any_of(layer.assets, &Asset::assembly);
}

/// The layer that strew::io adds for the members of a layer's prefabs.
inline std::string members_layer_of(const std::string& layer) { return layer + ".members"; }

}  // namespace strew
