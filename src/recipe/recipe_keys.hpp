// The keys at the top of a recipe, and through them all the others.
#pragma once

#include "recipe/layer_keys.hpp"
#include "recipe/terrain_keys.hpp"
#include "strew/recipe.hpp"

namespace strew {

inline constexpr int kRecipeVersion = 1;  ///< The newest that this library reads.
inline constexpr std::size_t kMostLayers = 1024;
inline constexpr std::size_t kMostMasks = 1024;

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

constexpr Topic topic_of(const Recipe& /*tag*/) { return {"recipe", "The keys at the top."}; }

void describe(auto& visit, Is<Recipe> auto& recipe) {
  visit("version", recipe.version,
        {"Pins each instance's id, asset and pose.", "`1`", between(1, kRecipeVersion)});
  visit("seed", recipe.seed,
        {"Another seed gives another world.", "`0`", {.least = 0}, Spelling::seed});
  visit("terrain", recipe.terrain, {"The ground."});
  visit("surfaces", recipe.surfaces,
        {.doc = "Mesh surfaces, by name. With these, the terrain may be left out.",
         .most_items = kMostSurfaces});
  visit("masks", recipe.masks, {.doc = "Masks, by name.", .most_items = kMostMasks});
  visit("shapes", recipe.shapes, {"Shapes, by name."});
  visit("fields", recipe.fields,
        {.doc = "[Expressions](fields.md) by name, for layers and other fields to use.",
         .spelling = Spelling::seed,
         .most_items = 4096});
  visit("layers", recipe.layers,
        {.doc = "What to place. Their order changes no instance.", .most_items = kMostLayers});
  visit("templates", recipe.templates,
        {.doc = "Layers that are not placed, for others to `inherit`.", .most_items = kMostLayers});
  visit("biomes", recipe.biomes,
        {.doc = "Files of further layers, by a name for each use.", .most_items = kMostLayers});
  visit("edits", recipe.edits,
        {.doc = "The log of [strokes and hand edits](painting.md), which must then exist.",
         .fallback = "STEM.edits.jsonl beside the recipe, if it is there",
         .spelling = Spelling::path});
}

}  // namespace strew
