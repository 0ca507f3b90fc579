// Templates and biomes, from their files to their instances.

#include <gtest/gtest.h>

#include <algorithm>

#include "arrange/fixtures.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

TEST(Templates, ALayerTakesWhatItLeavesOut) {
  const Recipe inherited = parse_recipe(R"({
    "templates": [
      {"name": "conifer", "inherit": "tree", "assets": ["builtin:bush"], "tilt": 2},
      {"name": "tree", "spacing": 4, "tilt": 5, "slope": [0, 30], "scale": [1, 2]}],
    "layers": [{"name": "firs", "inherit": "conifer", "scale": 3, "slope": null}]})");
  const Recipe plain = parse_recipe(R"({"layers": [
    {"name": "firs", "assets": ["builtin:bush"], "spacing": 4, "tilt": 2, "scale": 3}]})");
  EXPECT_EQ(recipe_json(inherited), recipe_json(plain));
}

TEST(Templates, FaultsPointAtTheTemplate) {
  const auto refused = [](const std::string& keys, std::initializer_list<std::string_view> words) {
    return fails_with(ErrorKind::usage, words, [&] {
      parse_recipe(R"({"layers": [{"name": "a", "inherit": "tree", "spacing": 1}],)"
                   "\n\"templates\": [{" +
                   keys + "}]}");
    });
  };
  EXPECT_TRUE(refused(R"("name": "tree", "mask": "wood")", {"recipe:2:", "templates[0].mask"}));
  EXPECT_TRUE(refused(R"("name": "tree", "tilt": 999)", {"recipe:2:", "templates[0].tilt"}));
  EXPECT_TRUE(refused(R"("name": "trees")", {"recipe:1:", "layers[0].inherit", "trees"}));
  EXPECT_TRUE(refused(R"("name": "tree", "inherit": "tree")", {"cycle"}));
}

class Biomes : public testing::Test {
 protected:
  static constexpr const char* kTwice = R"json({
    "shapes": {"road": {"path": [[0, 50], [200, 50]], "width": 10}},
    "fields": {"east": "ramp(x, 80, 120)", "damp": 0},
    "biomes": {
      "east": {"file": "biomes/wood.json", "field": "east", "exclude": ["road"]},
      "west": {"file": "biomes\\wood.json", "field": "1 - east"}}})json";

  Recipe read(const std::string& biome) {
    std::filesystem::create_directories(folder_ / "biomes");
    folder_.write("biomes/wood.json", biome);
    Recipe recipe = read_recipe(folder_.write("world.json", kTwice));
    recipe.terrain = flat_terrain(200);
    return recipe;
  }

  TempFolder folder_;
};

TEST_F(Biomes, OneFileServesTwiceWithASoftBorder) {
  const Items all = scatter_items(read(R"json({
    "fields": {"damp": 1, "slope": "slope + 1", "open": "damp * slope * (1 - cover(trees))"},
    "templates": [{"name": "small", "assets": ["builtin:fern"]}],
    "layers": [
      {"name": "trees", "spacing": 4, "compete": "canopy", "size": "mix(0.5, 1, biome)"},
      {"name": "ferns", "inherit": "small", "around": {"layer": "trees", "distance": [0, 4]},
       "rules": ["open"], "avoid": {"trees": 0.5}}]})json"));
  const Items east = of_layer(all, "east.trees");
  const auto between = [&](const Items& items, double from, double to) {
    return only(items,
                [&](const Item& one) { return one.position.x >= from && one.position.x < to; });
  };
  EXPECT_EQ(between(east, 0, 80), Items{});
  EXPECT_GT(between(east, 80, 100).size(), 0);
  EXPECT_LT(2 * between(east, 80, 100).size(), between(east, 100, 120).size());
  EXPECT_LT(between(east, 80, 100).at(0).scale.x, 0.76);
  EXPECT_EQ(between(of_layer(all, "west.trees"), 120, 200), Items{});
  EXPECT_GE(least_distance(only(all, [](const Item& item) { return item.asset == "pine"; })), 4);
  EXPECT_GT(of_layer(all, "west.ferns").size(), 100);
  EXPECT_GE(least_gap(of_layer(all, "east.ferns"), east), 0.5);
  for (const Item& item : east) {
    EXPECT_GT(std::abs(item.position.z - 50), 5);
  }
}

TEST_F(Biomes, PathsAreRelativeToTheBiome) {
  const Recipe recipe = read(R"({"masks": {"wet": {"image": "../wet.png"}},
    "layers": [{"name": "oaks", "spacing": 4, "mask": "wet", "assets": ["art/oak.glb"]}]})");
  EXPECT_EQ(recipe.layers.at(1).mask, "west.wet");
  std::vector<std::filesystem::path> files = recipe_files(recipe, folder_.path());
  for (const char* name : {"biomes/wood.json", "biomes/art/oak.glb", "wet.png"}) {
    EXPECT_TRUE(std::any_of(files.begin(), files.end(), [&](const auto& file) {
      return file.lexically_normal() == folder_ / name;
    })) << name;
  }
}

TEST_F(Biomes, FaultsPointIntoTheRightFile) {
  const auto refused = [&](const std::string& keys, std::initializer_list<std::string_view> words) {
    return fails_with(ErrorKind::usage, words, [&] {
      const Scene scene(
          read("{\"layers\": [{\"name\": \"a\", \"spacing\": 4},\n"
               "{\"name\": \"b\", \"spacing\": 4, " +
               keys + "}]}"));
    });
  };
  EXPECT_TRUE(refused(R"("tilt": -1)", {"wood.json:2:29: layers[1].tilt"}));
  EXPECT_TRUE(refused(R"("tillt": 1)", {"wood.json:2:29", "tilt"}));
  EXPECT_TRUE(refused(R"("avoid": {"rocks": 1})", {"wood.json:2:39: layers[1].avoid.rocks"}));
  EXPECT_TRUE(refused(R"("rules": ["1 + wte"])", {"wood.json:2:39: layers[1].rules[0]: column 5"}));
  EXPECT_TRUE(
      refused(R"("rules": ["biome + wte"])", {"wood.json:2:", "'east.biome' + wte", "column 16"}));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"wood.json:1:2", "terrain"},
                         [&] { read(R"({"terrain": {}})"); }));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"recipe:1:", "biomes.wood.file", "none.json"},
                         [] { parse_recipe(R"({"biomes": {"wood": "none.json"}})"); }));
}

}  // namespace
}  // namespace strew::test
