// The keys of mesh surfaces, and those by which a layer uses them.
#pragma once

#include "recipe/describe.hpp"
#include "strew/recipe.hpp"

namespace strew {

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

constexpr std::array<std::string_view, 2> names_of(Cover /*tag*/) { return {"above", "whole"}; }

constexpr std::array<std::string_view, 4> names_of(ColorChannel /*tag*/) {
  return {"r", "g", "b", "a"};
}

constexpr Topic topic_of(const VertexColorMask& /*tag*/) {
  return {"vertex_color", "One channel of the surfaces' vertex colours, read as stored."};
}

void describe(auto& visit, Is<VertexColorMask> auto& mask) {
  visit("channel", mask.channel, {.doc = "Which one.", .required = true, .shorthand = true});
  visit("invert", mask.invert, {"Takes each weight from 1.", "`false`"});
}

void describe(auto& visit, Is<LayerSurfaces> auto& use) {
  visit("on", use.on,
        {"Names of the surfaces that it grows on, of which `terrain` is the heightmap.",
         "the terrain; every surface if there is none, or if `cover` is `whole`"});
  visit("blocked_by", use.blocked_by,
        {"The headroom that a footprint needs under each named surface.", "",
         between(0, 2 * kFarthestHeight)});
  visit("trace", use.trace,
        {"The world Y within which ground counts. Rays pass through whatever is higher.", "",
         within(kFarthestHeight)});
  visit("cover", use.cover,
        {"`above` places on the topmost hit. `whole` covers walls and overhangs too: `density` is "
         "then a square metre of surface, and `spacing` is in three dimensions.",
         "`\"above\"`"});
  visit("facing", use.facing,
        {"With whole cover, the angle from straight up to a face's normal: `[100, 180]` is "
         "overhangs only.",
         "", between(0, 180)});
  visit("materials", use.materials,
        {"Multiplies the density on the surfaces' materials, by name. Any other weighs 0.", "",
         between(0, 1)});
  visit("vertex_color", use.vertex_color, {"Multiplies the density on surfaces."});
}

}  // namespace strew
