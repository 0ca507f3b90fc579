// The keys that say where a heightmap or a mask is stored. They stand among those of the terrain
// and of each mask.
#pragma once

#include "recipe/describe.hpp"
#include "strew/raster_file.hpp"

namespace strew {

inline constexpr std::array<std::string_view, 4> kChannelNames{"r", "g", "b", "a"};

void describe(auto& visit, Is<HeightmapFile> auto& file) {
  visit("heightmap", file.path,
        {.doc = "The file that holds the heights.", .spelling = Spelling::path, .shorthand = true});
}

void describe(auto& visit, Is<MaskFile> auto& file) {
  visit("image", file.path,
        {.doc = "The file that holds the weights.", .spelling = Spelling::path, .shorthand = true});
  visit("channel", file.channel,
        {.doc = "The channel to read. Needed where they differ.", .choices = kChannelNames});
}

}  // namespace strew
