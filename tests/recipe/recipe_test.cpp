// Parsing, checking and writing recipes.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "recipe/validate.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

using test::fails_with;

constexpr std::string_view kEveryKey = R"({
  "$schema": "strew.schema.json", "version": 1, "seed": 7,
  "terrain": { "heightmap": "maps\height.png", "size": [2048, 1024], "height_range": [-5, 300],
               "origin": [1, 2, 3], "triangulation": "checker" },
  "masks": { "forest": { "image": "splat.png", "channel": "g", "invert": true, "threshold": 0.5 } },
  "shapes": { "camp": { "circle": [900, 400], "radius": 30 }, "yard": { "box": [1, 2, 3, 4] } },
  "layers": [
    { "name": "rocks", "assets": ["builtin:rock"], "align": 1, "seed": 12, "count": 1e3,
      "placement": "grid", "grid_size": 12, "jitter": 0.5, "avoid": { "rocks": 0 },
      "scale": { "x": [1, 2], "y": 3 } },
    { "name": "trees", // a comment
      "assets": [{ "mesh": "pine.glb", "weight": 3, "node": "tall", "unit_scale": 0.01 },
                 { "mesh": "birch.glb", "name": "silver", "tilt": 6, "rebase": true }],
      "density": 0.02, "spacing": 4, "slope": [0, 30],
      "height": { "range": [10, 250], "falloff": 20 },
      "mask": "forest", "exclude": ["camp"], "include": "yard",
      "scale": [0.8, 1.3], "yaw": [0, 90], "tilt": 3, "align": 0.5, "align_max": 10,
      "y_offset": -0.1, "footprint": 0.4, "sink": false, "max_sink": 1.5,
      "avoid": { "rocks": 0.5 }, "cluster": { "max_instances": 100, "max_radius": 64 },
      "cull": [300, 400], },
  ]
})";

std::string with_layer(const std::string& keys, const std::string& top = "") {
  return "{" + top + R"("layers": [{"name": "trees", )" + keys + "}]}";
}

Recipe in_memory() {
  Recipe recipe;
  recipe.terrain.heights = make_raster(std::vector<float>(4), 2, 2);
  recipe.layers = {{.name = "trees", .assets = {{.mesh = "builtin:pine"}}, .spacing = 4}};
  return recipe;
}

TEST(Recipe, KeysAtTheTopReachTheirMembers) {
  const Recipe recipe = parse_recipe(kEveryKey);
  EXPECT_EQ(recipe.seed, 7U);
  EXPECT_EQ(recipe.terrain.file.path, "maps\\height.png");
  EXPECT_EQ(recipe.terrain.size, (MapPoint{2048, 1024}));
  EXPECT_EQ(recipe.terrain.height_range, (Range{-5, 300}));
  EXPECT_EQ(recipe.terrain.origin, (Point{1, 2, 3}));
  EXPECT_EQ(recipe.terrain.triangulation, Triangulation::checker);
  const Mask& mask = recipe.masks.at("forest");
  EXPECT_EQ(std::tie(mask.file.path, mask.file.channel, mask.invert, mask.threshold),
            std::tuple("splat.png", "g", true, 0.5));
  EXPECT_EQ(recipe.shapes.at("camp").circle, (MapPoint{900, 400}));
  EXPECT_EQ(recipe.shapes.at("camp").radius, 30);
  EXPECT_EQ(recipe.shapes.at("yard").box, (Region{1, 2, 3, 4}));
}

TEST(Recipe, KeysOfLayersReachTheirMembers) {
  const Recipe recipe = parse_recipe(kEveryKey);
  const Layer& rocks = recipe.layers[0];
  EXPECT_EQ(std::tie(rocks.seed, rocks.count, rocks.placement, rocks.grid_size, rocks.jitter),
            std::tuple("12", 1000, Placement::grid, 12, 0.5));
  const Scale& axes = *rocks.style.scale;
  EXPECT_EQ(std::tie(axes.uniform, axes.x, axes.y, axes.z),
            std::tuple(false, Range{1, 2}, Range{3, 3}, Range{1, 1}));

  const Layer& trees = recipe.layers[1];
  EXPECT_EQ(std::tie(trees.density, trees.spacing, trees.mask), std::tuple(0.02, 4, "forest"));
  EXPECT_EQ(std::tie(trees.slope->range, trees.slope->falloff), std::tuple(Range{0, 30}, 0));
  EXPECT_EQ(std::tie(trees.height->range, trees.height->falloff), std::tuple(Range{10, 250}, 20));
  EXPECT_EQ(std::tie(trees.include.at(0).shape, trees.exclude.at(0).shape),
            std::tuple("yard", "camp"));
  EXPECT_EQ(trees.avoid.at("rocks"), 0.5);
  const Style& style = trees.style;
  EXPECT_EQ(std::tie(style.scale->uniform, style.scale->x), std::tuple(true, Range{0.8, 1.3}));
  EXPECT_EQ(std::tie(style.yaw, style.y_offset, style.cull),
            std::tuple(Range{0, 90}, Range{-0.1, -0.1}, Range{300, 400}));
  EXPECT_EQ(std::tie(style.tilt, style.align, style.align_max, style.footprint, style.max_sink),
            std::tuple(3, 0.5, 10, 0.4, 1.5));
  EXPECT_EQ(std::tie(style.sink, style.cluster.max_instances, style.cluster.max_radius),
            std::tuple(false, 100, 64));
  const Asset& pine = trees.assets[0];
  const Asset& birch = trees.assets[1];
  EXPECT_EQ(std::tie(pine.mesh, pine.node, pine.weight, pine.unit_scale, pine.style.tilt),
            std::tuple("pine.glb", "tall", 3, 0.01, std::optional<double>()));
  EXPECT_EQ(std::tie(birch.name, birch.rebase, birch.style.tilt), std::tuple("silver", true, 6));
}

TEST(Recipe, ShorthandsHaveTheCanonicalTextOfTheirLongForms) {
  const std::string brief = with_layer(
      R"("spacing": 4.0, "seed": 3, "assets": "a\\b.glb", "slope": 5, "scale": 2, "mask": null)",
      R"("seed": "9", "terrain": {"heightmap": "h.png", "sample_spacing": 2}, "masks": {"m": "m.png"},)");
  const std::string full = with_layer(
      R"("scale": [2, 2], "slope": {"range": [5, 5], "falloff": 0}, "seed": "3", "spacing": 4,
         "assets": [{"mesh": "a/b.glb", "weight": 1}])",
      R"("version": 1, "seed": 9, "masks": {"m": {"image": "m.png"}},
         "terrain": {"sample_spacing": [2, 2], "heightmap": "h.png"},)");
  EXPECT_EQ(recipe_json(parse_recipe(brief)), recipe_json(parse_recipe(full)));
  EXPECT_EQ(recipe_json(parse_recipe(brief).layers[0]),
            R"({"name": "trees", "seed": "3", "assets": [{"mesh": "a/b.glb"}], "spacing": 4, )"
            R"("slope": {"range": [5, 5]}, "scale": [2, 2]})");
}

TEST(Recipe, CanonicalTextReadsBackAsItself) {
  const std::string canonical = recipe_json(parse_recipe(kEveryKey));
  EXPECT_EQ(recipe_json(parse_recipe(canonical)), canonical);
  EXPECT_NE(canonical.find(R"("cluster": {"max_instances": 100, "max_radius": 64})"),
            std::string::npos);
}

TEST(Recipe, ALayerNeedsOnlyANameAndAnAmount) {
  EXPECT_EQ(parse_recipe(with_layer(R"("count": 5)")).layers[0].assets.at(0).mesh, "builtin:pine");
}

TEST(Recipe, WordsMakeASeed) {
  const auto seed = [](const std::string& text) {
    return parse_recipe(with_layer(R"("count": 5)", "\"seed\": " + text + ",")).seed;
  };
  EXPECT_NE(seed("\"oak\""), seed("\"ash\""));
  EXPECT_EQ(seed("18446744073709551615"), ~std::uint64_t{0});
}

struct Fault {
  std::string keys, place, phrase;
};

TEST(Recipe, EachFaultInALayerNamesItsKey) {
  const std::vector<Fault> faults{
      {R"("densty": 1)", "r.json:1:31: layers[0].densty", "did you mean \"density\"?"},
      {R"("density": "1")", "layers[0].density", "give a number"},
      {R"("density": -1)", "r.json:1:31: layers[0].density", "from 0"},
      {R"("count": 1.5)", "layers[0].count", "whole number"},
      {R"("density": 1, "count": 1)", "layers[0].count", "keep one"},
      {R"("tilt": 1)", "r.json:1:13: layers[0]", "how many"},
      {R"("spacing": 0)", "layers[0]", "above 0"},
      {R"("spacing": 0.001)", "layers[0].spacing", "0, or from 0.01 to 1000"},
      {R"("grid_size": 0)", "layers[0].grid_size", "from 0.01 to 10000"},
      {R"("grid_size": 2, "spacing": 3)", "layers[0].spacing", "cannot fit"},
      {R"("grid_size": 2, "placement": "poisson")", "layers[0].grid_size", "no grid"},
      {R"("count": 2, "placement": "grid")", "layers[0].placement", "grid_size"},
      {R"("count": 2, "placement": "poison")", "layers[0].placement", "\"poisson\"?"},
      {R"("count": 2, "jitter": 1)", "layers[0].jitter", "only a grid"},
      {R"("count": 2, "slope": [30, 0])", "layers[0].slope", "backwards"},
      {R"("count": 2, "slope": {"range": [0, 91]})", "layers[0].slope.range", "0 to 90"},
      {R"("count": 2, "slope": {"falloff": 1})", "layers[0].slope", "\"range\" is missing"},
      {R"("count": 2, "yaw": [1, 2, 3])", "layers[0].yaw", "[min, max]"},
      {R"("count": 2, "scale": 0)", "layers[0].scale", "out of range"},
      {R"("count": 2, "scale": {"y": [-1, 1]})", "layers[0].scale.y", "out of range"},
      {R"("count": 2, "cluster": {"max_radius": 3000})", "cluster.max_radius", "2048"},
      {R"("count": 2, "mask": "m")", "layers[0].mask", "no mask"},
      {R"("count": 2, "exclude": ["s"])", "layers[0].exclude[0]", "no shape"},
      {R"("count": 2, "avoid": {"tree": 1})", "layers[0].avoid.tree", "\"trees\"?"},
      {R"("count": 2, "assets": [])", "layers[0].assets", "nothing to place"},
      {R"("count": 2, "assets": ["builtin:pin"])", "assets[0].mesh", "\"pine\"?"},
      {R"("count": 2, "assets": ["a/x.glb", "b/x.glb"])", "assets[1]", "named \"x\""},
      {R"("count": 2, "assets": [{"mesh": "x.glb", "weight": -1}])", "assets[0].weight", "range"},
      {R"("count": 2, "assets": [{"mesh": "x.glb", "avoid": {}}])", "assets[0].avoid", "unknown"},
      {R"("count": 2}, {"name": "trees", "count": 1)", "layers[1].name", "already named"},
  };
  for (const Fault& fault : faults) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {fault.place, fault.phrase}, [&] {
      parse_recipe(with_layer(fault.keys), "r.json");
    })) << fault.keys;
  }
}

TEST(Recipe, EachFaultAtTheTopNamesItsKey) {
  const std::vector<Fault> faults{
      {R"("future": 1, "version": 2,)", "r.json:1:15: version", "version 2 recipe"},
      {R"("version": 0,)", "version", "it must be 1"},
      {R"("seed": -1,)", "seed", "from 0"},
      {R"("terrain": {"size": 1, "sample_spacing": 1},)", "terrain.sample_spacing", "keep one"},
      {R"("terrain": {"size": [0, 1]},)", "terrain.size", "above 0"},
      {R"("terrain": {"origin": [2e8, 0, 0]},)", "terrain.origin", "1e8"},
      {R"("terrain": {"origin": [0, 2e5, 0]},)", "terrain.origin", "100000"},
      {R"("shapes": {"s": {}},)", "shapes.s", "no outline"},
      {R"("shapes": {"s": {"circle": [0, 0]}},)", "shapes.s", "no radius"},
      {R"("shapes": {"s": {"circle": 3, "radius": 1}},)", "shapes.s.circle", "[x, z]"},
      {R"("shapes": {"s": {"box": [5, 0, 1, 1]}},)", "shapes.s.box", "holds nothing"},
      {R"("masks": {"m": {"image": "m.png", "threshold": 2}},)", "masks.m.threshold", "0 to 1"},
  };
  for (const Fault& fault : faults) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {fault.place, fault.phrase}, [&] {
      parse_recipe(with_layer(R"("count": 1)", fault.keys), "r.json");
    })) << fault.keys;
  }
}

TEST(Recipe, OneMadeInMemoryIsCheckedToo) {
  EXPECT_NO_THROW(validate(in_memory()));
  const auto refused = [](std::string_view place, void (*spoil)(Recipe&)) {
    Recipe recipe = in_memory();
    spoil(recipe);
    return fails_with(ErrorKind::usage, {place}, [&] { validate(recipe); });
  };
  EXPECT_TRUE(
      refused("layers[0].tilt: nan", [](Recipe& r) { r.layers[0].style.tilt = std::nan(""); }));
  EXPECT_TRUE(
      refused("layers[0].placement", [](Recipe& r) { r.layers[0].placement = Placement{7}; }));
  EXPECT_TRUE(refused("layers: there are 1025", [](Recipe& r) { r.layers.resize(1025); }));
  EXPECT_TRUE(refused("masks.m: its data", [](Recipe& r) { r.masks["m"]; }));
  EXPECT_TRUE(refused("assets[0].mesh", [](Recipe& r) { r.layers[0].assets[0].mesh = "a.glb"; }));
  EXPECT_TRUE(refused("terrain: it has no heights", [](Recipe& r) { r.terrain.heights = {}; }));
  EXPECT_TRUE(refused("terrain: it reaches", [](Recipe& r) { r.terrain.size = {1.5e8, 1}; }));
}

TEST(Recipe, APlaceFallsBackToTheKeyAroundIt) {
  const Recipe recipe = parse_recipe(kEveryKey, "r.json");
  EXPECT_EQ(place_of(recipe, "layers[1].density"), "r.json:14:7: layers[1].density");
  EXPECT_EQ(place_of(recipe, "layers[1].count"), "r.json:11:5: layers[1].count");
  EXPECT_EQ(place_of(recipe, "absent"), "r.json: absent");
  EXPECT_EQ(place_of(in_memory(), "layers[0]"), "layers[0]");
}

TEST(Recipe, AnAssetIsNamedAfterItsNodeOrItsFile) {
  EXPECT_EQ(asset_name({.mesh = "builtin:pine"}), "pine");
  EXPECT_EQ(asset_name({.mesh = "v1.0\\old oak.lod0.GLB"}), "old oak.lod0");
  EXPECT_EQ(asset_name({.mesh = "a.glb", .node = "n"}), "n");
  EXPECT_EQ(asset_name({.mesh = "a.glb", .node = "n", .name = "own"}), "own");
}

TEST(Recipe, EveryTruncationIsRefused) {
  for (std::size_t size = 0; size < kEveryKey.size(); ++size) {
    ASSERT_TRUE(fails_with(ErrorKind::usage, {"r.json:"}, [&] {
      parse_recipe(kEveryKey.substr(0, size), "r.json");
    })) << size;
  }
}

TEST(Recipe, AMutationIsRefusedWithItsPlaceOrReadsBack) {
  constexpr std::string_view kTelling = "{}[],:\"\\/*-.e019 \n";
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string text(kEveryKey);
    for (int changes = 1 + round % 2; changes > 0; --changes) {
      text[random() % text.size()] =
          round % 5 == 0 ? static_cast<char>(random()) : kTelling[random() % kTelling.size()];
    }
    std::string canonical;
    try {
      canonical = recipe_json(parse_recipe(text, "r.json"));
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::usage);
      ASSERT_TRUE(error.message().place.starts_with("r.json:")) << error.what();
      continue;
    }
    ASSERT_EQ(recipe_json(parse_recipe(canonical)), canonical);
    ++accepted;
  }
  EXPECT_GT(accepted, 50);
}

TEST(Reference, ThePageIsCurrent) {
  EXPECT_TRUE(test::read_text(test::source_folder() / "docs/recipe.md") == recipe_reference())
      << "run: build/bin/strew schema --markdown > docs/recipe.md";
}

TEST(Reference, ItsExampleIsARecipe) {
  const std::string page = recipe_reference();
  const std::size_t start = page.find("```jsonc") + 8;
  EXPECT_EQ(parse_recipe(page.substr(start, page.find("```", start) - start)).layers.size(), 2U);
}

}  // namespace
}  // namespace strew
