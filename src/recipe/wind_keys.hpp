// The options of a wind bake, which a recipe and `strew bake wind` share.
#pragma once

#include "recipe/describe.hpp"
#include "strew/layer.hpp"

namespace strew {

inline constexpr std::array<std::string_view, 4> kWindPresets{"strew", "crysis", "unity-tree",
                                                              "unity-grass"};
inline constexpr std::array<std::string_view, 3> kWindPlaces{"color1", "color0", "uv"};
inline constexpr std::array<std::string_view, 4> kWindPivots{"uv", "color", "painter", "none"};
inline constexpr std::array<std::string_view, 2> kPivotSpaces{"mesh", "model"};

void describe(auto& visit, Is<WindSettings> auto& wind) {
  visit("preset", wind.preset,
        {.doc = "The order of the channels.", .fallback = "strew", .choices = kWindPresets});
  visit("into", wind.into,
        {.doc = "Where the colours go, beside the UV sets.",
         .fallback = "color1",
         .choices = kWindPlaces});
  visit("uv", wind.uv, {"The first UV set to fill.", "`2`", between(0, 16)});
  visit("pivots", wind.pivots,
        {.doc = "Where the pivots go.", .fallback = "uv", .choices = kWindPivots});
  visit("pivot_space", wind.pivot_space,
        {.doc = "The space of the pivots. In a layout, whose nodes are flattened, the two are one.",
         .fallback = "mesh",
         .choices = kPivotSpaces});
  visit("occlusion", wind.occlusion, {"Bakes ambient occlusion into alpha.", "`false`"});
  visit("wood", wind.wood, {"Materials and nodes with one of these in their names are wood."});
  visit("leaves", wind.leaves, {"Those with one of these in their names are leaves."});
  visit("force", wind.force, {"Overwrites colours or UV sets that are in the way.", "`false`"});
}

constexpr Topic topic_of(const AssetWind& /*tag*/) {
  return {
      "wind",
      "The options of [`strew bake wind`](wind.md). With none, a bake that the file has is kept."};
}

void describe(auto& visit, Is<AssetWind> auto& wind) {
  visit(
      "enabled", wind.enabled,
      {.doc = "Whether the asset has wind.", .fallback = "true, in an object", .shorthand = true});
  describe(visit, wind.settings);
}

}  // namespace strew
