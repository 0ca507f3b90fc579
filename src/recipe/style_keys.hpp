// The keys that say how instances stand and are drawn, which layers and assets share.
#pragma once

#include "recipe/describe.hpp"
#include "recipe/drawing_keys.hpp"
#include "strew/recipe.hpp"

namespace strew {

inline constexpr Limits kScaleLimits = between(1e-4, 1e4);

constexpr Topic topic_of(const Scale& /*tag*/) {
  return {"scale", "A random factor for each axis of the model."};
}

void describe(auto& visit, Is<Scale> auto& scale) {
  visit("x", scale.x, {"Width.", "`1`", kScaleLimits});
  visit("y", scale.y, {"Height.", "`1`", kScaleLimits});
  visit("z", scale.z, {"Depth.", "`1`", kScaleLimits});
}

constexpr Topic topic_of(const ClusterLimits& /*tag*/) {
  return {"cluster", "Nearby instances of one asset, which an engine draws and culls together."};
}

void describe(auto& visit, Is<ClusterLimits> auto& cluster) {
  visit("max_instances", cluster.max_instances,
        {"The most instances in one cluster.", "`4096`", between(1, 1e9)});
  visit("max_radius", cluster.max_radius,
        {"Bounds the origins of a cluster's instances.", "grows to hold about 256",
         between(0.01, 2048)});
}

void describe(auto& visit, Is<Style> auto& style) {
  visit("scale", style.scale,
        {"One random factor for all three axes, or one for each.", "`1`", kScaleLimits});
  visit("yaw", style.yaw, {"A random turn about the up axis.", "`[0, 360]`", within(720)});
  visit("tilt", style.tilt, {"A random extra lean of up to this.", "`0`", between(0, 180)});
  visit(
      "align", style.align,
      {"The share of the way from upright to the ground's normal.",
       "1 if only `align_max` is given; else 0, or more for a [low, wide model](models.md#seating)",
       between(0, 1)});
  visit("align_max", style.align_max, {"Caps the lean that `align` gives.", "", between(0, 90)});
  visit("y_offset", style.y_offset, {"A random lift; below zero it buries.", "`0`", within(1000)});
  visit("footprint", style.footprint,
        {"The radius of the base at scale 1, for sinking and avoiding.", "measured from the mesh",
         between(0, 1000)});
  visit("sink", style.sink,
        {"Lowers an instance until its base circle is nowhere above the ground.", "`true`"});
  visit("max_sink", style.max_sink,
        {"Rejects an instance that would sink further.",
         "half its height or footprint, whichever is more", between(0, kFarthestHeight)});
  visit("cluster", style.cluster, {"Limits on each cluster."});
  visit("cull", style.cull,
        {"The distances from the camera at which instances start to fade, and are gone.", "never",
         between(0, kFarthestPosition)});
  describe_light_maps(visit, style);
  visit("collision", style.collision, {"Asks the engine to make instances solid.", "`false`"});
  visit("shadows", style.shadows, {"Whether instances cast shadows in the engine.", "`true`"});
}

}  // namespace strew
