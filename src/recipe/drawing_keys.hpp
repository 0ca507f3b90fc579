// The keys of levels of detail and light maps.
#pragma once

#include "recipe/describe.hpp"
#include "strew/recipe.hpp"

namespace strew {

inline constexpr std::size_t kMostLods = 16;               ///< Of one asset.
inline constexpr Limits kTexelLimits = between(1, 65536);  ///< Along one side of a light map.

template <>
inline constexpr bool kIsList<NodeNames> = true;

inline constexpr Limits kUnitScaleLimits = between(1e-6, 1e6);

constexpr std::array<std::string_view, 3> names_of(UpAxis /*tag*/) { return {"y", "z", "-z"}; }

constexpr Topic topic_of(const Lod& /*tag*/) {
  return {"lod", "A coarser mesh, which moves as its asset's model does, and takes its wind."};
}

void describe(auto& visit, Is<Lod> auto& lod) {
  visit("mesh", lod.mesh,
        {"A glTF or GLB file, or a stand-in.", "the asset's file", {}, Spelling::path});
  visit(
      "node", lod.node,
      {"Takes these nodes of the file, without the first's horizontal offset.", "the whole scene"});
  visit("distance", lod.distance,
        {.doc = "The distance from the camera at which it takes over.",
         .limits = positive(kFarthestPosition),
         .required = true});
  visit("unit_scale", lod.unit_scale,
        {"Metres in one of its units.", "what makes it as large as the asset", kUnitScaleLimits});
  visit("up", lod.up, {"The axis of its file that points up.", "what gives it the asset's shape"});
}

void describe_light_maps(auto& visit, Is<Style> auto& style) {
  visit("lightmap_resolution", style.lightmap_resolution,
        {"Gives each instance a tile of this many texels a side in its cluster's light-map atlas.",
         "no light map", kTexelLimits});
  visit("lightmap_max_atlas", style.lightmap_max_atlas,
        {"The side of the largest atlas, in texels. Clusters are capped to fit it.", "`4096`",
         kTexelLimits});
}

constexpr Topic topic_of(const EngineAssets& /*tag*/) {
  return {"engine", "What importers use in the place of an asset's `mesh`."};
}

void describe(auto& visit, Is<EngineAssets> auto& engine) {
  visit("unreal", engine.unreal, {"A static mesh or a foliage type: `/Game/Trees/Pine`."});
  visit("unity", engine.unity, {"A prefab or a mesh: `Assets/Trees/Pine.prefab`."});
  visit("godot", engine.godot, {"A Mesh resource or a scene: `res://trees/pine.res`."});
  visit("blender", engine.blender, {"The name of a collection or an object in the open file."});
  visit("usd", engine.usd, {"A layer to reference, from the output's folder: `./trees/pine.usd`."});
}

}  // namespace strew
