// Avoidance that is measured from crowns.

#include <gtest/gtest.h>

#include <algorithm>

#include "strew/audit.hpp"
#include "strew/editor.hpp"
#include "strew/io.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

// Spikes of radius 2 on trunks of 0.1, which grow sevenfold down the map, on a slope.
Recipe crowned_wood() {
  Recipe recipe = one_layer(terrain_of([](double x, double) { return 0.4 * x; }, 81, 161));
  Layer& trees = recipe.layers[0];
  trees.assets = {spike("oak", 2, 8)};
  trees.spacing = 1;
  trees.style.footprint = 0.1;
  trees.fields.size = "mix(0.3, 2, z / 160)";
  return recipe;
}

Items with_radius(Items items, double radius) {
  for (Item& item : items) {
    item.footprint = radius * std::max(item.scale.x, item.scale.z);
  }
  return items;
}

TEST(Crowns, KeepBigTreesApartAndLeaveSinkingAlone) {
  Recipe recipe = crowned_wood();
  const Items crowded = scatter_items(recipe);
  recipe.layers[0].avoid["trees"] = {0.2, AvoidFrom::crown};
  const Items spaced = scatter_items(recipe);
  EXPECT_NEAR(least_distance(with_radius(spaced, 2), true), 0.25, 0.05 + 1e-6);
  EXPECT_LT(least_distance(only(spaced, [](const Item& tree) { return tree.position.z < 15; })), 2);
  EXPECT_GT(least_distance(only(spaced, [](const Item& tree) { return tree.position.z > 140; })),
            7);
  // Each that stays is exactly as it was, at the same depth.
  EXPECT_EQ(differences(crowded, spaced).size(), crowded.size() - spaced.size());
}

TEST(Crowns, CountBetweenLayersThatBothGiveOne) {
  Recipe recipe = crowned_wood();
  recipe.layers[0].style.crown = 1.5;
  recipe.layers[0].avoid["trees"] = 0;
  recipe.layers.push_back(
      {.name = "bushes", .assets = {spike("bush", 0.3F)}, .density = 0.3, .avoid = {{"trees", 0}}});
  const auto gap_between_crowns = [&](double bush) {
    const Items all = scatter_items(recipe);
    EXPECT_NEAR(least_distance(with_radius(of_layer(all, "trees"), 1.5), true), 0.05, 0.05 + 1e-6);
    return least_gap(with_radius(of_layer(all, "trees"), 1.5),
                     with_radius(of_layer(all, "bushes"), bush));
  };
  EXPECT_LT(gap_between_crowns(0.3), -1);
  recipe.layers[1].assets[0].style.crown = 0.6;
  EXPECT_NEAR(gap_between_crowns(0.6), 0.05, 0.05 + 1e-6);
  recipe.layers[1].avoid["trees"].from = AvoidFrom::base;
  EXPECT_LT(gap_between_crowns(0.6), -1);
}

TEST(Crowns, KeepThePromisesOnGridsAndRestingLayers) {
  for (int kind = 0; kind < 3; ++kind) {
    SCOPED_TRACE(kind);
    Recipe recipe = crowned_wood();
    Layer& trees = recipe.layers[0];
    trees.avoid["trees"].from = AvoidFrom::crown;
    trees.grid_size = kind == 1 ? std::optional(2.0) : std::nullopt;
    if (kind == 2) {
      trees.style.footprint.reset();
      trees.arrangement.rest = Rest{.size = MapPoint{0.6, 0.2}};
    }
    recipe.layers.push_back({.name = "flowers",
                             .assets = {spike("flower", 0.1F)},
                             .density = 0.5,
                             .avoid = {{"trees", {0.5, AvoidFrom::crown}}}});
    const Scene scene(recipe);
    const Layout layout = scatter(scene, {.control = {.threads = 1}});
    const Items whole = items_of(layout);
    const Items crowns = with_radius(of_layer(whole, "trees"), 2);
    EXPECT_GE(least_distance(crowns, true), -1e-6);
    EXPECT_NEAR(least_gap(crowns, of_layer(whole, "flowers")), 0.55, 0.05 + 1e-6);
    EXPECT_EQ(hash_of(scatter(scene, {.control = {.threads = 3}})), hash_of(layout));
    const Items piece = only(
        whole, [](const Item& item) { return item.position.x < 31 && item.position.z >= 125; });
    EXPECT_EQ(differences(items_of(scatter(scene, {.region = Region{0, 125, 31, 160}})), piece),
              Items{});
    EXPECT_EQ(check(scene).total(), 0U);
  }
}

TEST(Crowns, OfAddedAndLockedInstancesGetRoom) {
  Recipe recipe = crowned_wood();
  recipe.layers[0].avoid = {{"trees", {0, AvoidFrom::crown}}, {"rocks", {0.5, AvoidFrom::crown}}};
  recipe.layers.push_back({.name = "rocks", .assets = {spike("rock", 0.5F)}, .density = 0.002});
  const Items before = scatter_items(recipe);
  const auto trees_in = [](const Items& all) { return with_radius(of_layer(all, "trees"), 2); };
  Editor editor(recipe);
  editor.lock({0, 60, 80, 100}, {"trees"});
  EXPECT_EQ(differences(items_of(scatter(editor.scene())), before), Items{});

  const Point taken =
      only(trees_in(before), [](const Item& tree) { return tree.position.z > 125; })[0].position;
  editor.add("trees", {taken.x + (taken.x < 40 ? 3 : -3), taken.z});
  EXPECT_GE(least_distance(trees_in(items_of(scatter(editor.scene()))), true), -1e-3);

  recipe.edit_log = editor.scene().recipe().edit_log;
  recipe.layers[1].density = 0.1;
  const Items after = scatter_items(recipe);
  const Items locked = only(trees_in(after), [](const Item& tree) {
    return tree.position.z >= 60 && tree.position.z < 100;
  });
  ASSERT_GT(locked.size(), 10U);
  EXPECT_NEAR(least_gap(locked, of_layer(after, "rocks")), 0.6, 0.1 + 1e-3);
}

TEST(Crowns, CheckFindsThoseThatOverlap) {
  Recipe recipe = crowned_wood();
  recipe.layers[0].avoid["trees"] = 0;
  const Layout by_trunks = scatter(Scene(recipe));
  EXPECT_EQ(check(Scene(recipe), by_trunks).total(), 0U);
  recipe.layers[0].avoid["trees"].from = AvoidFrom::crown;
  EXPECT_GT(check(Scene(recipe), by_trunks).counts[static_cast<std::size_t>(Fault::overlapping)],
            1000U);
}

TEST(Crowns, AreReadAndWrittenBesidePlainGaps) {
  const Recipe recipe =
      parse_recipe(R"({"layers": [{"name": "a", "spacing": 1}, {"name": "b", "spacing": 1,
      "crown": 2, "avoid": {"a": 0.5, "b": {"gap": 1, "from": "crown"}}}]})");
  for (const Recipe& read : {recipe, parse_recipe(recipe_json(recipe))}) {
    const Layer& layer = read.layers[1];
    EXPECT_EQ(layer.style.crown, 2);
    EXPECT_EQ(layer.avoid.at("a").gap, 0.5);
    EXPECT_EQ(layer.avoid.at("a").from, std::nullopt);
    EXPECT_EQ(layer.avoid.at("b").gap, 1);
    EXPECT_EQ(layer.avoid.at("b").from, AvoidFrom::crown);
  }
}

}  // namespace
}  // namespace strew::test
