// The examples' recipes, on stand-in ground.

#include <gtest/gtest.h>

#include "strew/io.hpp"
#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

TEST(Examples, EachCompilesWithoutWarningsAndPlacesSomething) {
  for (const char* file : {"alpine/alpine.json", "jungle/jungle.json", "meadow/meadow.json"}) {
    SCOPED_TRACE(file);
    Recipe recipe = read_recipe(source_folder() / "examples" / file);
    recipe.terrain = hills(1, 65, 65, {16, 16});
    for (auto& named : recipe.masks) {
      named.second = random_recipe(1).masks.at("m0");
    }
    const Scene scene(recipe);
    for (const Message& warning : scene.warnings()) {
      ADD_FAILURE() << warning.text();
    }
    EXPECT_GT(items_of(scatter(scene, {.region = Region{100, 100, 200, 200}})).size(), 100);
  }
}

}  // namespace
}  // namespace strew::test
