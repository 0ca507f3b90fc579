// Pins what recipe version 1 makes of fields and shapes, on every SIMD target.

#include <gtest/gtest.h>

#include <bit>

#include "base/hash.hpp"
#include "field/fixtures.hpp"

namespace strew::test {
namespace {

TEST(GoldenFields, EveryFunctionGivesTheSameBits) {
  const Scene scene(random_field_recipe(2));
  std::uint64_t hash = 0;
  for (const char* text : {"height + slope + aspect", "slope(2) + aspect(3) + facing(70)",
                           "curvature + relief", "occlusion + sun + light(10, 20)", "flow",
                           "noise(30, 6) + random", "cells(9) + cell_border(9) + cell_value(9)",
                           "distance(huts) + toward(road) + inside(lake, 4)",
                           "nearest(layer0, 100) + cover(layer0, 4) + count(layer0, 5)",
                           "m0 ^ m1 + exp(-slope) + log(flow)",
                           "floor(x * 7) + sin(z * 99) + sqrt(m0) / m1 + smooth(m0, 0, m1)"}) {
    for (const float value : Field(scene, text).image({.columns = 77}).values) {
      hash = hash_combine(hash, std::bit_cast<std::uint32_t>(value));
    }
  }
  EXPECT_EQ(hash, 2888568631425570718U);
}

TEST(GoldenFields, RandomRecipesGiveTheSameInstances) {
  std::uint64_t hash = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    for (const Item& item : scatter_items(random_field_recipe(seed))) {
      hash = hash_text(hash_combine(hash, item.id), item.asset);
      std::vector<float> numbers = item.attributes;
      numbers.insert(numbers.end(), {item.scale.y, item.rotation.x, item.rotation.z});
      for (const float number : numbers) {
        hash = hash_combine(hash, std::bit_cast<std::uint32_t>(number));
      }
    }
  }
  EXPECT_EQ(hash, 6900063965296510572U);
}

}  // namespace
}  // namespace strew::test
