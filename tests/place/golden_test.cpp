// Version 1's results. CMake runs these once more for each STREW_SIMD target.

#include <gtest/gtest.h>

#include <cstdlib>

#include "support/worlds.hpp"

namespace strew::test {
namespace {

class Golden : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    const char* cap = std::getenv("STREW_SIMD");
    if (cap != nullptr && std::string(cap) != simd_target()) {
      GTEST_SKIP() << "this CPU has no " << cap;
    }
  }

  static std::uint64_t hash(const Recipe& recipe) {
    const Control control{.threads = GetParam()};
    return hash_of(scatter(Scene(recipe, control), {.control = control}));
  }
};

TEST_P(Golden, RandomRecipes) {
  std::uint64_t all = 0;
  for (std::uint64_t seed = 100; seed < 130; ++seed) {
    all = 31 * all + hash(random_recipe(seed));
  }
  EXPECT_EQ(all, 14829113189576666002U);
}

TEST_P(Golden, AWorldOfManySquares) {
  Recipe recipe = random_recipe(7);
  recipe.terrain = hills(7, 257, 200, {2, 2}, {-300, 10, -100});
  recipe.layers = {{.name = "rocks",
                    .assets = {spike("rock", 1.5F, 1)},
                    .grid_size = 9,
                    .avoid = {{"rocks", 1}}},
                   {.name = "trees",
                    .assets = {spike("pine"), spike("birch")},
                    .count = 5000,
                    .spacing = 3,
                    .slope = Band{{0, 30}, 5},
                    .avoid = {{"rocks", 0.5}}},
                   {.name = "giants", .assets = {spike("giant", 3, 40)}, .spacing = 45},
                   {.name = "grass",
                    .assets = {spike("blade", 0.05F, 0.4F)},
                    .spacing = 0.7,
                    .mask = "m0",
                    .avoid = {{"trees", 0}},
                    .style = {.tilt = 8, .align = 0.5}}};
  EXPECT_EQ(hash(recipe), 12951846230635542585U);
}

// Footprints and heights are measured from the models, so reshaping one moves instances.
TEST_P(Golden, BuiltInModels) {
  Recipe recipe = one_layer(hills(2, 60, 60));
  recipe.layers[0].spacing = 1;
  recipe.layers[0].assets.clear();
  for (const char* name : {"pine", "broadleaf", "bush", "fern", "grass", "rock", "decal", "palm",
                           "banana", "flower", "log", "fence"}) {
    recipe.layers[0].assets.push_back({.mesh = std::string("builtin:") + name});
  }
  EXPECT_EQ(hash(recipe), 9648166914272117459U);
}

INSTANTIATE_TEST_SUITE_P(Threads, Golden, testing::Values(1, 2, 7));

}  // namespace
}  // namespace strew::test
