// Counts, grids, shapes, avoidance, and what a scene says of a recipe that is wrong.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

std::string text_of(const Warnings& warnings) {
  std::string text;
  for (const Message& warning : warnings) {
    text += warning.text() + "\n";
  }
  return text;
}

testing::AssertionResult warns(const Warnings& warnings, const std::string& phrase) {
  return text_of(warnings).find(phrase) != std::string::npos
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << "no '" << phrase << "' in: " << text_of(warnings);
}

Warnings run_warnings(const Recipe& recipe, const ScatterOptions& options = {}) {
  return scatter(
             Scene(recipe), [](const Instances&) {}, options)
      .warnings;
}

TEST(Count, IsExactAfterRulesAndAvoidance) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Recipe recipe = random_recipe(seed);
    Layer& layer = recipe.layers.back();
    const Items full = of_layer(scatter_items(recipe), layer.name);
    layer.density.reset();
    for (const std::size_t count : {full.size(), full.size() / 3, std::size_t{1}}) {
      layer.count = std::min(count, full.size());
      const Items items = of_layer(scatter_items(recipe), layer.name);
      EXPECT_EQ(items.size(), *layer.count) << "recipe " << seed;
      EXPECT_EQ(differences(full, items).size(), full.size() - items.size());
    }
  }
}

TEST(Count, IsExactWhereRanksTie) {
  Recipe recipe = one_layer(flat_terrain(900));
  recipe.layers[0].grid_size = 1;  // 810,000 ranks of 22 bits, so one in six has a twin.
  recipe.layers[0].style.footprint = 0;
  for (std::int64_t count = 3000; count < 3025; ++count) {
    recipe.layers[0].count = count;
    EXPECT_EQ(scatter(Scene(recipe)).instances.ids.size(), count);
  }
}

TEST(Count, FindsRoomInASmallShapeOfALargeWorld) {
  Recipe recipe = one_layer(flat_terrain(8000));
  recipe.shapes["bed"] = {.circle = MapPoint{5000, 3000}, .radius = 10};
  recipe.layers[0].include = {"bed"};
  recipe.layers[0].count = 500;
  EXPECT_EQ(scatter_items(recipe).size(), 500);
}

TEST(Count, SaysWhyItCannotBeMet) {
  Recipe recipe = one_layer(flat_terrain(50));
  Layer& layer = recipe.layers[0];
  layer.grid_size = 5;
  layer.count = 101;
  EXPECT_TRUE(warns(Scene(recipe).warnings(), "only 100 of the 101 instances"));
  EXPECT_EQ(scatter_items(recipe).size(), 100);
  layer.slope = Band{{40, 90}};
  EXPECT_TRUE(warns(Scene(recipe).warnings(), "the rule \"slope\" took the most"));
}

TEST(Grid, KeepsEachTrunkInsideItsOwnCell) {
  Recipe recipe =
      one_layer(terrain_of([](double, double) { return 0; }, 2, 2, {72, 72}, {72'000, 0, -72}));
  Layer& layer = recipe.layers[0];
  layer.grid_size = 0.72;
  layer.avoid = {{"trees", 0.04}};
  layer.style.scale = Scale{{0.2, 1.2}};
  const Items items = scatter_items(recipe);
  EXPECT_EQ(items.size(), 100 * 100);
  double least_room = 1;
  for (const Item& item : items) {
    for (const double along : {item.position.x, item.position.z}) {
      const double within = along - 0.72 * std::floor(along / 0.72);
      least_room = std::min(least_room, std::min(within, 0.72 - within) - item.footprint);
    }
  }
  EXPECT_NEAR(least_room, 0.0205, 0.0005);

  layer.avoid = {{"trees", 0.2}};
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"layers[0].grid_size", "do not fit", "raise it to 0.8"},
                         [&] { scatter_items(recipe); }));
}

TEST(Grid, JitterIsAShareOfTheCell) {
  Recipe recipe = one_layer(flat_terrain(200));
  recipe.layers[0].grid_size = 4;
  for (const double jitter : {0.0, 0.25, 1.0}) {
    recipe.layers[0].jitter = jitter;
    double farthest = 0;
    for (const Item& item : scatter_items(recipe)) {
      farthest = std::max(farthest, std::abs(std::fmod(item.position.z, 4) - 2));
    }
    EXPECT_NEAR(farthest, 2 * jitter, 0.01 * jitter);
  }
}

TEST(Shapes, HoldFootprintsInOrOut) {
  Recipe recipe = one_layer(flat_terrain(100));
  recipe.layers[0].density = 1;
  const Items expected = only(scatter_items(recipe), [](const Item& item) {
    const Point& p = item.position;
    return p.x >= 10.25 && p.x <= 69.75 && p.z >= 20.25 && p.z <= 89.75 &&
           map_distance(p, {60, 0, 50}) >= 15.25;
  });
  recipe.shapes["field"] = {.box = Region{10, 20, 70, 90}};
  recipe.shapes["camp"] = {.circle = MapPoint{60, 50}, .radius = 15};
  recipe.layers[0].include = {"field"};
  recipe.layers[0].exclude = {"camp"};
  EXPECT_EQ(differences(scatter_items(recipe), expected), Items{});
}

TEST(Avoid, TakesExactlyTheGrassInScaledFootprints) {
  Recipe recipe = one_layer(flat_terrain(80));
  recipe.layers = {{.name = "grass", .assets = {spike("grass", 0.1F)}, .density = 4},
                   {.name = "rocks",
                    .assets = {spike("rock", 1)},
                    .density = 0.01,
                    .style = {.scale = Scale{{0.5, 4}}}}};
  const Items before = scatter_items(recipe);
  const Items rocks = of_layer(before, "rocks");
  const Items expected = only(before, [&](const Item& item) {
    return item.layer == "rocks" || std::none_of(rocks.begin(), rocks.end(), [&](const Item& rock) {
             return map_distance(item.position, rock.position) < rock.footprint + 0.1 + 0.3;
           });
  });
  recipe.layers[0].avoid = {{"rocks", 0.3}};
  EXPECT_GT(before.size() - expected.size(), 2000);
  EXPECT_EQ(differences(scatter_items(recipe), expected), Items{});
}

TEST(Avoid, ACycleIsAnError) {
  Recipe recipe = one_layer(flat_terrain(10));
  recipe.layers.clear();
  for (const auto& [name, next] : {std::pair{"a", "b"}, {"b", "c"}, {"c", "a"}}) {
    recipe.layers.push_back(
        {.name = name, .assets = {spike("x")}, .density = 1, .avoid = {{next, 0}}});
  }
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"layers[2].avoid.a", R"("a" -> "b" -> "c" -> "a")"},
                         [&] { scatter_items(recipe); }));
}

TEST(Seeds, ChooseThePatternAndItsFingerprint) {
  Recipe recipe = one_layer(flat_terrain(30));
  recipe.layers[0].spacing = 2;
  const auto look = [](const Recipe& of) {
    return std::pair(Scene(of).info().layers[0].fingerprint, scatter_items(of).at(0).position.x);
  };
  const auto first = look(recipe);
  recipe.layers[0].name = "renamed";
  EXPECT_NE(look(recipe).first, first.first);
  recipe.layers[0].seed = "trees";
  recipe.layers[0].style.tilt = 3;
  EXPECT_EQ(look(recipe), first);
  recipe.seed = 1;
  EXPECT_NE(look(recipe).first, first.first);
  EXPECT_NE(look(recipe).second, first.second);
}

TEST(Scenes, RefuseATypoInTheDensityAtOnce) {
  Recipe recipe = one_layer(flat_terrain(20'000));
  recipe.layers[0].density = 2000;
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"layers[0].density", "8e+11", "--max-instances"},
                         [&] { scatter_items(recipe); }));
  EXPECT_GT(scatter_items(recipe, {.region = Region{0, 0, 1, 1}}).size(), 1800);
}

TEST(Scenes, SayWhyALayerIsEmpty) {
  Recipe recipe = one_layer(flat_terrain(100));
  recipe.layers[0].density = 1e-9;
  EXPECT_TRUE(warns(run_warnings(recipe), "no candidate falls"));
  recipe.layers[0].density = 1;
  EXPECT_TRUE(
      warns(run_warnings(recipe, {.region = Region{200, 0, 300, 9}}), "misses the terrain"));
  recipe.masks["none"].weights = make_raster(std::vector<std::uint8_t>(4), 2, 2);
  recipe.layers[0].mask = "none";
  EXPECT_TRUE(warns(run_warnings(recipe), "the rule \"mask none\""));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"did you mean \"trees\""},
                         [&] { run_warnings(recipe, {.layers = {"tree"}}); }));
}

TEST(Layers, AGapOverMillionsOfNeighboursIsRefusedBeforeAnyRun) {
  Recipe recipe = one_layer(flat_terrain(100));
  recipe.layers[0].density = 10;
  recipe.layers[0].avoid = {{recipe.layers[0].name, 900}};
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"neighbours", "lower the density"},
                         [&] { const Scene scene(recipe); }));
}

TEST(Assets, AreMeasuredFittedAndWarnedOf) {
  Recipe recipe = one_layer(flat_terrain(10));
  recipe.layers[0].density = 1;
  Asset& asset = recipe.layers[0].assets[0];
  EXPECT_EQ(text_of(Scene(recipe).warnings()), "");

  asset = spike("giant", 50, 2470);
  EXPECT_THROW(Scene{recipe}, Error);
  asset.unit_scale = 0.01;
  EXPECT_EQ(text_of(Scene(recipe).warnings()), "");
  EXPECT_NEAR(Scene(recipe).info().layers[0].assets[0].footprint, 0.5, 1e-6);

  asset = spike("scaled up", 1, 2);
  asset.style.scale = Scale{.x = {100, 100}};
  EXPECT_EQ(text_of(Scene(recipe).warnings()), "");

  asset = spike("hanging", 1, -2);
  EXPECT_TRUE(warns(Scene(recipe).warnings(), "2 m below its origin"));
  asset.rebase = false;
  EXPECT_EQ(text_of(Scene(recipe).warnings()), "");
  asset.rebase = true;
  const Scene scene(recipe);
  EXPECT_EQ(text_of(scene.warnings()), "");
  EXPECT_EQ(scene.info().layers[0].assets[0].bounds, (Bounds{{-1, 0, -1}, {1, 2, 1}}));
  // It stands on its tip, and its base is as wide as it is a twentieth of the way up.
  EXPECT_NEAR(scene.info().layers[0].assets[0].footprint, 0.05, 1e-6);
}

}  // namespace
}  // namespace strew::test
