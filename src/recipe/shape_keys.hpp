// The keys of shapes.
#pragma once

#include "recipe/describe.hpp"
#include "strew/recipe.hpp"

namespace strew {

constexpr Topic topic_of(const Shape& /*tag*/) {
  return {"shape", "An area of the map, for a layer to include or exclude."};
}

void describe(auto& visit, Is<Shape> auto& shape) {
  visit("circle", shape.circle, {"A circle's centre.", "", within(kFarthestPosition)});
  visit("radius", shape.radius, {"The circle's radius.", "", positive(kFarthestPosition)});
  visit("box", shape.box,
        {"A rectangle, from its least corner to its greatest.", "", within(kFarthestPosition)});
}

}  // namespace strew
