// Loading the files that a recipe names, and making a recipe for a heightmap.

#include <gtest/gtest.h>

#include "io/file/files.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

using test::fails_with;

// A square raw heightmap that rises by `rise` stored units a column.
std::string ramp(std::size_t side, unsigned rise) {
  std::vector<std::uint16_t> samples(side * side);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = static_cast<std::uint16_t>(i % side * rise);
  }
  return std::string(text_of(bytes_of(std::span(samples))));
}

std::string triangle_model(const std::string& buffer) {
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                   "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": ")" +
         buffer + "\"}]}";
}

class Loading : public testing::Test {
 protected:
  Loading() {
    const std::vector<float> corners{0, 0, 0, 1, 0, 0, 0, 1, 0};
    std::filesystem::create_directories(folder_ / "les cartes é");
    folder_.write("les cartes é/terrain.R16", ramp(9, 100));
    folder_.write("corners.bin", text_of(bytes_of(std::span(corners))));
    folder_.write("tree.gltf", triangle_model("corners.bin"));
    folder_.write("les cartes é/far.gltf", triangle_model("../corners.bin"));
  }

  Recipe load(const std::string& keys, const LoadOptions& options = {}) {
    const std::string terrain =
        R"({"terrain": {"heightmap": "les cartes é\terrain.R16", "height_range": [0, 9]},)";
    return load_recipe(folder_.write("r.json", terrain + "\n" + keys + "}"), options, warnings_);
  }

  Recipe start(const std::string& heights, Terrain terrain, Warnings* guesses = nullptr) {
    terrain.file.path = path_text(folder_.write("start.r16", heights));
    const Starter starter = starter_recipe(terrain, {}, warnings_);
    if (guesses != nullptr) {
      *guesses = starter.guesses;
    }
    return load_recipe_text(starter.text, {}, {}, warnings_);
  }

  test::TempFolder folder_;
  Warnings warnings_;
};

TEST_F(Loading, EachFileIsLoadedOnce) {
  const Recipe recipe = load(R"(
    "masks": {"a": {"image": "les cartes é/terrain.R16", "value_range": [0, 800]},
              "b": {"image": "les cartes é/terrain.R16", "value_range": [0, 800], "invert": true}},
    "layers": [{"name": "a", "count": 1, "assets": ["tree.gltf", "builtin:rock"]},
               {"name": "b", "count": 1, "assets": "./tree.gltf"}])");
  EXPECT_EQ(recipe.terrain.heights->columns(), 9);
  EXPECT_EQ(recipe.masks.at("a").weights, recipe.masks.at("b").weights);
  EXPECT_TRUE(recipe.masks.at("b").invert);
  EXPECT_EQ(recipe.layers[0].assets[0].model->primitives.size(), 1U);
  EXPECT_EQ(recipe.layers[0].assets[0].model, recipe.layers[1].assets[0].model);
}

TEST_F(Loading, AnErrorNamesTheKeyAndTheFile) {
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {"r.json:2:38: layers[0].assets[0].mesh", "oak.glb"},
                 [&] { load(R"("layers": [{"name": "a", "count": 1, "assets": "oak.glb"}])"); }));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"r.json:2:11: masks.m.image", "m.png"}, [&] {
    load(R"("masks": {"m": "m.png"}, "layers": [{"name": "a", "count": 1}])");
  }));
}

TEST_F(Loading, AModelLeavesItsFolderOnlyIfAllowed) {
  const std::string keys =
      R"("layers": {"name": "a", "count": 1, "assets": "les cartes é/far.gltf"})";
  EXPECT_TRUE(fails_with(ErrorKind::input, {"far.gltf", "outside"}, [&] { load(keys); }));
  EXPECT_TRUE(load(keys, {.allow_outside_files = true}).layers[0].assets[0].model);
}

TEST_F(Loading, WhatIsHandedInNeedsNoFile) {
  Recipe recipe = parse_recipe(R"({"masks": {"m": {}}, "layers": {"name": "a", "count": 1}})");
  const auto finish = [&] { load_recipe_files(recipe, folder_.path(), {}, warnings_); };
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"terrain", "no heightmap"}, finish));
  recipe.terrain.heights = make_raster(std::vector<float>(4), 2, 2);
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"masks.m", "no image"}, finish));
  recipe.masks["m"].weights = recipe.terrain.heights;
  EXPECT_NO_THROW(finish());
}

TEST_F(Loading, WindIsBakedOnceIntoTheFittedModel) {
  const std::string bush = R"("assets": {"mesh": "builtin:bush", "wind": true, "unit_scale": 2})";
  const Recipe recipe = load(R"("layers": [{"name": "a", "count": 1, )" + bush +
                             R"(}, {"name": "b", "count": 1, )" + bush + "}]");
  const Asset& asset = recipe.layers[0].assets[0];
  EXPECT_GT(asset.model->sway, 0);
  EXPECT_EQ(bounds_of(*asset.model).max.y, 2 * bounds_of(*builtin_model("bush")).max.y);
  EXPECT_EQ(Scene(recipe).info().layers[0].assets[0].model, asset.model);
  EXPECT_EQ(asset.model, recipe.layers[1].assets[0].model);
}

TEST_F(Loading, ADirectionTakesRedAndGreen) {
  write_image(folder_ / "comb.png", {1, 1, 3, {1, 0.2F, 0}});
  const Recipe recipe = load(R"("layers": {"name": "a", "count": 1, "direction": "comb.png"})");
  float red = 0;
  float green = 0;
  recipe.layers[0].direction->red->read({0, 0, 1, 1}, &red);
  recipe.layers[0].direction->green->read({0, 0, 1, 1}, &green);
  EXPECT_EQ(std::pair(red, green), std::pair(255.0F, 51.0F));
  EXPECT_EQ(recipe_files(recipe, "in").at(0), "in/comb.png");
}

TEST_F(Loading, AStarterGuessesOnlyWhatItMust) {
  Warnings guesses;
  const Recipe guessed = start(ramp(65, 1000), {}, &guesses);
  EXPECT_EQ(guesses.size(), 2U);
  EXPECT_EQ(guessed.terrain.size, (MapPoint{64, 64}));
  EXPECT_EQ(guessed.terrain.height_range, (Range{0, 23}));  // 0.35 * 65535 / 1000.

  start(ramp(65, 1000), {.size = MapPoint{9, 9}, .height_range = Range{0, 1}}, &guesses);
  EXPECT_TRUE(guesses.empty());
}

TEST_F(Loading, AStarterSuitsTheSizeTheHeightsAndTheSlopes) {
  const Layer plain = start(ramp(65, 0), {.size = MapPoint{1e5, 1e5}}).layers.at(1);
  EXPECT_EQ(plain.name, "trees");
  EXPECT_EQ(plain.density, 1e-5);
  EXPECT_EQ(plain.slope->range.max, 30);
  EXPECT_FALSE(plain.height);

  const Layer steep =
      start(ramp(65, 1000), {.size = MapPoint{640, 640}, .height_range = Range{1000, 1700}})
          .layers.at(1);
  EXPECT_EQ(steep.slope->range.max, 47);  // 10.68 m in 10.
  EXPECT_NEAR(steep.height->range.max, 1600, 20);
  EXPECT_LT(steep.height->range.min + steep.height->falloff, 1000);
}

}  // namespace
}  // namespace strew
