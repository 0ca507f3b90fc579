// The keys of layers and their assets.
#pragma once

#include "recipe/arrangement_keys.hpp"
#include "recipe/field_keys.hpp"
#include "recipe/shape_keys.hpp"
#include "recipe/style_keys.hpp"
#include "recipe/surface_keys.hpp"
#include "recipe/wind_keys.hpp"

namespace strew {

inline constexpr std::size_t kMostAssets = 1024;  ///< In one layer.

constexpr Topic topic_of(const Asset& /*tag*/) {
  return {"asset", "One model that a layer places."};
}

void describe(auto& visit, Is<Asset> auto& asset) {
  visit(
      "mesh", asset.mesh,
      {.doc = "A glTF or GLB file, or a stand-in: `builtin:pine`, `builtin:broadleaf`, "
              "`builtin:bush`, `builtin:fern`, `builtin:grass`, `builtin:rock`, `builtin:decal`, "
              "`builtin:palm`, `builtin:banana`, `builtin:flower`, `builtin:log`, `builtin:fence`.",
       .spelling = Spelling::path,
       .required = true,
       .shorthand = true});
  visit(
      "node", asset.node,
      {"Takes these nodes of the file, without the first's horizontal offset.", "the whole scene"});
  visit("variants", asset.variants,
        {"Makes an asset of each [plant in the file](models.md#several-plants-in-one-file).",
         "only if their names say that they are variants"});
  visit("vertex_colors", asset.vertex_colors,
        {"Whether `COLOR_0` tints the model.",
         "unless it holds [a game's wind data](models.md#wind-data-in-vertex-colours)"});
  visit("name", asset.name,
        {"Unique in its layer. Edits and engines know the asset by it.",
         "the first node, else the file's stem"});
  visit("seed", asset.seed,
        {"Decides which instances the asset wins. `strew rename` sets it to the old name.",
         "the name"});
  visit("weight", asset.weight,
        {"Its share of the layer, against the other assets' weights. With 0 it stands only where "
         "an edit puts it.",
         "`1`", zero_or(1e-9, 1e9)});
  visit("suits", asset.suits,
        expression_key("An [expression](fields.md) that multiplies the weight from place to place.",
                       "`1`"));
  visit("unit_scale", asset.unit_scale,
        {"Metres in one of the model's units: 0.01 for centimetres.",
         "1, [unless that cannot be right](models.md#units-axes-and-origin)", kUnitScaleLimits});
  visit("up", asset.up,
        {"The axis of the file that points up.", "y, but a model that seems to lie is refused"});
  visit("recentre", asset.recentre,
        {"Moves the middle of the model's base over its origin.",
         "only if it stands away from its origin"});
  visit("rebase", asset.rebase,
        {"Moves the model so that its lowest point is at its origin.", "only if it would float"});
  visit("wind", asset.wind,
        {"Bakes wind data into the model, and gives each instance a `phase`.", "`false`"});
  visit("lods", asset.lods,
        {.doc = "Coarser meshes, nearest first.",
         .fallback = "the [levels in its file](models.md#levels-of-detail)",
         .most_items = kMostLods});
  visit(
      "engine", asset.engine,
      {"What each [engine's](engines.md) project already has for it. `mesh` is then a stand-in."});
  describe(visit, asset.style);
}

constexpr Topic topic_of(const Band& /*tag*/) {
  return {"band", "A range, both ends included, that may have a soft edge."};
}

void describe(auto& visit, Is<Band> auto& band) {
  visit("range", band.range,
        {.doc = "Nothing stands outside it.", .required = true, .shorthand = true});
  visit("falloff", band.falloff,
        {"The width of the soft edge, which lies inside the range.", "`0`",
         between(0, 2 * kFarthestHeight)});
}

constexpr Topic topic_of(const LayerDirection& /*tag*/) {
  return {"direction",
          "Horizontal directions that comb a layer, stretched over the terrain like a mask."};
}

void describe(auto& visit, Is<LayerDirection> auto& field) {
  visit("image", field.image,
        {.doc = "Red is along +X and green along +Z, each stored as 0.5 * d + 0.5.",
         .spelling = Spelling::path,
         .shorthand = true});
  visit("lean", field.lean, {"The lean for a direction of length 1.", "`72`", between(0, 180)});
  visit("yaw", field.yaw,
        {"Turns instances to face along it. The layer's `yaw` then defaults to 0.", "`false`"});
}

constexpr std::array<std::string_view, 2> names_of(Placement /*tag*/) {
  return {"poisson", "grid"};
}

constexpr Topic topic_of(const Layer& /*tag*/) {
  return {"layer",
          "Instances that share a pattern and rules. A layer needs a `name` and one of `density`, "
          "`count`, `spacing`, `grid_size`, `along` or `around`. Only the seeds, `spacing`, "
          "`grid_size`, `along`, `around` and a `compete` group choose the "
          "pattern: no other key rearranges it."};
}

void describe(auto& visit, Is<Layer> auto& layer) {
  visit("name", layer.name, {.doc = "Unique in the recipe.", .required = true});
  visit("inherit", layer.inherit,
        {"A template, whose keys serve where the layer has none. `null` unsets one."});
  visit("seed", layer.seed,
        {"Chooses its pattern. `strew rename` sets it to the old name, so nothing moves.",
         "the name",
         {},
         Spelling::seed});
  visit("assets", layer.assets,
        {.doc = "The models to place.",
         .fallback = "`[\"builtin:pine\"]`",
         .most_items = kMostAssets});
  visit("placement", layer.placement,
        {"`poisson` is random, at least `spacing` apart; `grid` has one candidate a cell.",
         "`grid` if there is a `grid_size`, else `poisson`"});
  visit("density", layer.density,
        {"Instances a square metre of map, before rules take any.",
         "as full as the spacing or the grid allows", between(0, 1e6)});
  visit("count", layer.count,
        {"Exactly this many on the whole terrain, instead of a `density`.", "", between(0, 1e12)});
  visit("coverage", layer.coverage,
        {"Multiplies the density until [strokes](painting.md) change it: 0 for a layer that is "
         "only painted.",
         "`1`", between(0, 1000)});
  visit("spacing", layer.spacing,
        {"The least horizontal distance between two instances.", "`0`", zero_or(0.01, 1000)});
  visit("grid_size", layer.grid_size, {"The width of a grid's cells.", "", between(0.01, 10000)});
  visit("jitter", layer.jitter,
        {"How much of its cell an instance may stray over, while it keeps `spacing`.", "`1`",
         between(0, 1)});
  visit("slope", layer.slope,
        {"The slope of the triangle underneath: `[40, 90]` is cliffs only.", "", between(0, 90)});
  visit("height", layer.height, {"The ground's world Y.", "", within(kFarthestHeight)});
  visit("mask", layer.mask, {"The name of a mask, which multiplies the density."});
  visit("include", layer.include, {"Shapes. The layer stays inside them."});
  visit("exclude", layer.exclude, {"Shapes. The layer stays out of them."});
  visit("avoid", layer.avoid,
        {"The gap between this layer's footprints and those of each named layer, which may be "
         "itself.",
         "", between(0, 1000)});
  describe(visit, layer.surfaces);
  visit("direction", layer.direction, {"Leans or turns instances along painted directions."});
  describe(visit, layer.fields);
  describe(visit, layer.arrangement);
  visit("runtime", layer.runtime,
        {"Leaves the layer out of builds, for a game to place around its camera.", "`false`"});
  visit("gameplay", layer.gameplay,
        {"The layer affects gameplay, so no quality setting thins it.", "`false`"});
  describe(visit, layer.style);
}

}  // namespace strew
