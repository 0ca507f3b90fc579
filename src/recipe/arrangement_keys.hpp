// The keys that arrange a layer, and those of a biome.
#pragma once

#include "recipe/field_keys.hpp"
#include "recipe/shape_keys.hpp"
#include "strew/recipe.hpp"

namespace strew {

inline constexpr int kMostCompanions = 1024;  ///< Of one parent, in one layer.

constexpr std::array<std::string_view, 3> names_of(Facing /*tag*/) {
  return {"along", "inward", "outward"};
}

constexpr Topic topic_of(const Along& /*tag*/) {
  return {"along", "Rows beside a path, or round an area. See [arranging](arranging.md)."};
}

void describe(auto& visit, Is<Along> auto& along) {
  visit("shape", along.shape, {.doc = "The name of a shape.", .required = true});
  visit("interval", along.interval,
        {.doc = "The distance from one to the next, along their row.",
         .limits = between(0.01, 10000),
         .required = true});
  visit("offsets", along.offsets,
        {.doc = "A row for each: to the right of a path, or outside a rim. Below zero is the "
                "other side.",
         .fallback = "`[0]`",
         .limits = within(1000),
         .most_items = 256});
  visit("from_edge", along.from_edge,
        {"Offsets start at the edge of a path's width, not at its centre.", "`false`"});
  visit("start", along.start, {"How far along its row the first stands.", "`0`", between(0, 1e6)});
  visit("stray", along.stray, {"Moves each at random by up to this.", "`0`", between(0, 1000)});
  visit("facing", along.facing,
        {"Turns the model's +Z along the line, toward it or away. `yaw` then defaults to 0.",
         "`\"along\"`"});
}

constexpr Topic topic_of(const Around& /*tag*/) {
  return {"around", "Companions of another layer's instances."};
}

void describe(auto& visit, Is<Around> auto& around) {
  visit("layer", around.layer, {.doc = "The parents.", .required = true, .shorthand = true});
  visit("each", around.each,
        {"How many a parent has on average, before rules take any.", "`4`",
         between(0, kMostCompanions)});
  visit("distance", around.distance,
        {"From the edge of the parent's footprint.", "`[0, 2]`", between(0, 1000)});
  visit("assets", around.assets, {"The names of the parent assets that have companions.", "all"});
}

constexpr Topic topic_of(const Clumps& /*tag*/) {
  return {"clumps", "Patches with ragged edges. A `tint` without a `by` is one for each clump."};
}

void describe(auto& visit, Is<Clumps> auto& clumps) {
  visit("spacing", clumps.spacing,
        {.doc = "The mean distance between their centres.",
         .limits = between(0.05, 1e5),
         .required = true});
  visit("radius", clumps.radius,
        {"How far each reaches at most.", "a fifth to half of the spacing", between(0.01, 1e5)});
  visit("share", clumps.share,
        {"The share of the places for a clump that have one.", "`1`", between(0, 1)});
  visit("softness", clumps.softness,
        {"The outer share of the radius over which a clump thins out.", "`0.5`", between(0, 1)});
  visit("size", clumps.size,
        {"A random factor on the scale, one for each clump.", "`1`", between(0.01, 10)});
}

constexpr Topic topic_of(const Compete& /*tag*/) {
  return {"compete", "Layers of a group share one pattern, and win its places by how they suit."};
}

void describe(auto& visit, Is<Compete> auto& compete) {
  visit("group", compete.group,
        {.doc = "Any name. It seeds the pattern.", .required = true, .shorthand = true});
  visit("suits", compete.suits,
        expression_key("An expression that multiplies what the layer's rules make of a place.",
                       "`1`"));
  visit("sharpness", compete.sharpness,
        {"The power to which that is raised: higher gives purer stands.", "`1`", between(0.1, 32)});
}

constexpr Topic topic_of(const Rest& /*tag*/) {
  return {"rest", "A rectangular base that lies on the ground, for logs, slabs and patches."};
}

void describe(auto& visit, Is<Rest> auto& rest) {
  visit("max_uneven", rest.max_uneven,
        {"Rejects an instance if the ground rises further than this into its base.", "`0.25`",
         between(0, 1000)});
  visit("size", rest.size,
        {"The base at scale 1, centred on the origin.", "the model's bounds", between(0.01, 1000),
         Spelling::one_for_all});
}

void describe(auto& visit, Is<Arrangement> auto& arrangement) {
  visit("along", arrangement.along, {"Places the layer along a shape, instead of a `density`."});
  visit("around", arrangement.around, {"Places it around another, instead of a `density`."});
  visit("clumps", arrangement.clumps, {"Gathers it into clumps."});
  visit("compete", arrangement.compete, {"Makes it one of several species that share a spacing."});
  visit("rest", arrangement.rest, {"Lays its instances on the ground along their whole length."});
}

constexpr Topic topic_of(const Biome& /*tag*/) {
  return {"biome", "One use of a file of layers, which are then named `BIOME.LAYER`."};
}

void describe(auto& visit, Is<Biome> auto& biome) {
  visit("file", biome.file,
        {.doc = "A recipe with `layers`, and any `templates`, `fields`, `masks` and `shapes`.",
         .spelling = Spelling::path,
         .required = true,
         .shorthand = true});
  visit("field", biome.field,
        expression_key("An expression from 0 to 1 that multiplies each layer's density.", "`1`"));
  visit("exclude", biome.exclude, {"Shapes that all its layers stay out of."});
  visit("avoid", biome.avoid, {"Layers that all its layers avoid.", "", between(0, 1000)});
}

}  // namespace strew
