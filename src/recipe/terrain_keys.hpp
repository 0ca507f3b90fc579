// The keys of the terrain and of masks.
#pragma once

#include "recipe/raster_keys.hpp"
#include "strew/terrain.hpp"

namespace strew {

constexpr std::array<std::string_view, 4> names_of(Triangulation /*tag*/) {
  return {"main", "anti", "checker", "bilinear"};
}

constexpr Topic topic_of(const Terrain& /*tag*/) {
  return {"terrain",
          "The ground. An image's columns run along +X and its rows along +Z. Samples are "
          "vertices, so N samples span N - 1 quads."};
}

void describe(auto& visit, Is<Terrain> auto& terrain) {
  describe(visit, terrain.file);
  visit("size", terrain.size,
        {"Metres from the first sample to the last. Give this or `sample_spacing`.", "",
         positive(2 * kFarthestPosition), Spelling::one_for_all});
  visit("sample_spacing", terrain.sample_spacing,
        {"Metres from one sample to the next.", "the file's own, else 1",
         positive(kFarthestPosition), Spelling::one_for_all});
  visit("height_range", terrain.height_range,
        {"The heights at a stored 0 and at the type's maximum, which is 1 for floats. Integer "
         "images need it.",
         "the stored values", within(kFarthestHeight)});
  visit("origin", terrain.origin,
        {"Where the first sample's zero height lies.", "`[0, 0, 0]`", within(kFarthestPosition)});
  visit("triangulation", terrain.triangulation,
        {"How a quad is split: `main` from its first corner to the opposite one, `anti` the other "
         "way, `checker` by turns, `bilinear` not at all.",
         "`\"main\"`"});
}

constexpr Topic topic_of(const Mask& /*tag*/) {
  return {
      "mask",
      "Weights from 0 to 1. A map lies where its georeference says, and any other picture is "
      "stretched over the whole terrain. They are read bilinearly and as stored, with no gamma."};
}

void describe(auto& visit, Is<Mask> auto& mask) {
  describe(visit, mask.file);
  visit("invert", mask.invert, {"Takes each weight from 1.", "`false`"});
  visit("threshold", mask.threshold,
        {"After inverting, a weight at or above this becomes 1 and any other becomes 0.", "",
         between(0, 1)});
}

}  // namespace strew
