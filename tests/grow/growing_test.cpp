// What each key of `grow` does, and what it refuses.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "editor/digest.hpp"
#include "grow/fixtures.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/audit.hpp"
#include "strew/editor.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

double scale_of(const Item& tree) { return tree.scale.y; }

Item tallest_of(const Items& trees) { return std::ranges::max(trees, {}, scale_of); }

TEST(Growing, ScaleAndDiameterFollowAge) {
  Recipe recipe = one_species(150);
  grow_of(recipe.layers[0]).lifespan = 100;
  grow_of(recipe.layers[0]).diameter = 0.9;
  const Items trees = scatter_items(recipe);
  for (const Item& tree : trees) {
    EXPECT_TRUE(age_of(tree) >= 0 && age_of(tree) <= 100 && tree.scale.y <= 1) << tree;
    EXPECT_NEAR(diameter_of(tree), 0.9 * std::pow(tree.scale.y, 1.25), 1e-5) << tree;
  }
  EXPECT_LT(mean_of(only(trees, [](const Item& tree) { return age_of(tree) < 5; }), scale_of), 0.2);
  EXPECT_GT(mean_of(only(trees, [](const Item& tree) { return age_of(tree) > 60; }), scale_of),
            0.6);
}

TEST(Growing, GrowthIsInMetresAYear) {
  Recipe recipe = one_species(60, Habit::plantation);
  grow_of(recipe.layers[0]).growth = 0.3;
  const auto height_at = [&](const char* age) {
    grow_of(recipe.layers[0]).age = age;
    return 12 * scale_of(tallest_of(scatter_items(recipe)));
  };
  EXPECT_NEAR(height_at("3") - height_at("1"), 2 * 0.3, 0.06);
}

TEST(Growing, APoorPlaceHasFewerSmallerAndYoungerTrees) {
  Recipe recipe = one_species(200);
  recipe.layers[0].fields.rules = {"ramp(x, 180, 80)"};
  const Items trees = scatter_items(recipe);
  const Items inside = within(trees, {30, 0, 70, 200});
  const Items line = within(trees, {130, 0, 170, 200});
  ASSERT_GT(line.size(), 10U);
  EXPECT_LT(line.size(), inside.size() / 2);
  EXPECT_LT(scale_of(tallest_of(line)), 0.75 * scale_of(tallest_of(inside)));
  EXPECT_LT(mean_of(line, age_of), 0.8 * mean_of(inside, age_of));
  EXPECT_EQ(within(trees, {180, 0, 200, 200}), Items{});
}

TEST(Growing, AHardEdgeIsYoungButTheTerrainsBorderIsNot) {
  Recipe recipe = one_species(300);
  recipe.layers[0].fields.rules = {"below(x, 150)"};
  const Items trees = scatter_items(recipe);
  const Items inside = within(trees, {30, 0, 120, 300});
  const Items edge = within(trees, {145, 0, 150, 300});
  ASSERT_GT(edge.size(), 40U);
  EXPECT_LT(mean_of(edge, age_of), 0.6 * mean_of(inside, age_of));
  EXPECT_LT(mean_of(edge, scale_of), 0.8 * mean_of(inside, scale_of));
  EXPECT_GT(mean_of(within(trees, {0, 0, 5, 300}), age_of), 0.8 * mean_of(inside, age_of));
}

TEST(Growing, ABurnGrowsBack) {
  Recipe recipe = one_species(200);
  grow_of(recipe.layers[0]).age = "mix(200, 15, x > 100) * (z < 180)";
  const Items trees = scatter_items(recipe);
  const Items burnt = within(trees, {101, 0, 200, 200});
  EXPECT_GT(burnt.size(), 50U);
  EXPECT_LE(age_of(std::ranges::max(burnt, {}, age_of)), 15.001);
  EXPECT_GT(age_of(std::ranges::max(trees, {}, age_of)), 150);
  EXPECT_EQ(within(trees, {0, 181, 200, 200}), Items{});
}

TEST(Growing, ShadeBearersSucceedPioneers) {
  Recipe recipe = one_species(150, Habit::pioneer);
  recipe.layers.push_back(species("beeches", Habit::shade_bearer));
  const auto pioneers_at = [&](const char* age) {
    grow_of(recipe.layers[0]).age = age;
    const Items trees = scatter_items(recipe);
    return static_cast<double>(of_layer(trees, "trees").size()) / static_cast<double>(trees.size());
  };
  EXPECT_GT(pioneers_at("30"), 0.6);
  EXPECT_LT(pioneers_at("500"), 0.4);
}

TEST(Growing, AssetsShowTheirStageAtTheTreesHeight) {
  Recipe recipe = one_species(150);
  const Items plain = scatter_items(recipe);
  std::vector<Asset>& assets = recipe.layers[0].assets;
  assets.insert(assets.end(),
                {spike("young", 0.05F, 2), spike("old", 0.3F, 12), spike("snag", 0.3F, 7)});
  assets[1].stage = LifeStage::sapling;
  assets[2].stage = LifeStage::old;
  assets[3].stage = LifeStage::dead;
  const Items staged = scatter_items(recipe);
  std::map<std::string, Items> by_asset;
  for (const Item& tree : staged) {
    by_asset[tree.asset].push_back(tree);
  }
  ASSERT_EQ(by_asset.size(), 4U);
  EXPECT_EQ(staged.size() - by_asset["snag"].size(), plain.size());
  EXPECT_GT(age_of(std::ranges::min(by_asset["old"], {}, age_of)), 0.6 * 220 - 0.01);
  for (const Item& young : by_asset["young"]) {
    const Item same = *std::ranges::find(plain, young.id, &Item::id);
    EXPECT_NEAR(2 * young.scale.y, 12 * same.scale.y, 1e-4);
    EXPECT_LE(same.scale.y, 0.35);
  }
}

TEST(Growing, ABushySaplingDoesNotPushGrownTreesApart) {
  Recipe recipe = one_species(100);
  const auto grown = [&] {
    return only(scatter_items(recipe),
                [](const Item& tree) { return tree.asset == "tree" && tree.scale.y > 0.5; });
  };
  const Items before = grown();
  recipe.layers[0].assets.push_back(spike("young", 0.3F, 1));
  recipe.layers[0].assets[1].stage = LifeStage::sapling;
  EXPECT_GT(grown().size(), 0.85 * static_cast<double>(before.size()));
}

TEST(Growing, TreesThatDieLieFallen) {
  Recipe recipe = one_species(200, Habit::plantation);
  grow_of(recipe.layers[0]).age = "10";
  recipe.layers.push_back({.name = "logs", .assets = {spike("log")}});
  recipe.layers[1].arrangement = {.rest = Rest{}, .grow = Grow{.group = "wood", .fallen = true}};
  const Items young = scatter_items(recipe);
  grow_of(recipe.layers[0]).age = "90";
  const Items later = scatter_items(recipe);
  EXPECT_EQ(of_layer(young, "logs"), Items{});
  EXPECT_GT(of_layer(later, "logs").size(), 30U);
  EXPECT_GT(least_gap(of_layer(later, "logs"), of_layer(later, "trees")), 0);
}

TEST(Growing, TheYoungFillTheGaps) {
  const Items trees = scatter_items(one_species(200));
  const Items tall = only(trees, [](const Item& tree) { return tree.scale.y > 0.6; });
  const auto is_under_a_crown = [&](const Point& point) {
    return std::ranges::any_of(
        tall, [&](const Item& tree) { return map_distance(tree.position, point) < 2; });
  };
  const Items small = only(trees, [](const Item& tree) { return age_of(tree) < 10; });
  const double under =
      mean_of(small, [&](const Item& tree) { return is_under_a_crown(tree.position); });
  const double anywhere = mean_of(small, [&](const Item& tree) {
    return is_under_a_crown({tree.position.z, 0, tree.position.x});
  });
  EXPECT_LT(under, anywhere / 2);
}

TEST(Growing, FirstParentsSeedTheGroundAroundThem) {
  Recipe recipe = one_species(300, Habit::pioneer);
  recipe.layers.push_back({.name = "elders", .assets = {spike("elder", 0.5F, 15)}, .density = 0});
  grow_of(recipe.layers[0]) = {
      .group = "wood", .age = "50", .seed_distance = 10, .parents = "elders"};
  EXPECT_EQ(scatter_items(recipe), Items{});
  Editor editor(recipe);
  const Changes changes = editor.add("elders", {100, 120}, "elder");
  const Items trees = of_layer(items_of(scatter(editor.scene())), "trees");
  EXPECT_GT(trees.size(), 4U);
  EXPECT_EQ(changes.added.size(), trees.size() + 1);
  for (const Item& tree : trees) {
    EXPECT_LT(map_distance(tree.position, {100, 0, 120}), 30) << tree;
  }
}

TEST(Growing, SeedsGetOutFromUnderAWideParent) {
  Recipe recipe = one_species(200);
  recipe.layers[0].assets = {spike("tree", 0.05F, 3)};
  recipe.layers[0].style.crown = 1;
  recipe.layers.push_back({.name = "elders", .assets = {spike("elder", 0.5F, 25)}, .count = 3});
  recipe.layers[1].style.crown = 6;
  grow_of(recipe.layers[0]).parents = "elders";
  EXPECT_GT(of_layer(scatter_items(recipe), "trees").size(), 60U);
}

TEST(Growing, AnEditReachesNoFartherThanOnAnyLayer) {
  const Scene scene(one_species(100));
  const LayerPlan& plan = *CompiledScene::of(scene).layers[0];
  EXPECT_GT(plan.reach, 100);
  EXPECT_LT(edit_reach(plan), 2);
}

TEST(Growing, ExplainAndTheFloorsLightNameTheShade) {
  Editor editor(one_species(100));
  const Item giant = tallest_of(within(items_of(scatter(editor.scene())), {20, 20, 80, 80}));
  const std::vector<MapPoint> at{{giant.position.x + 0.1, giant.position.z}};
  const RuleValue shade = explain(editor.scene(), at[0]).layers.at(0).rules.back();
  EXPECT_EQ(shade.rule, "shade");
  EXPECT_EQ(shade.blocker.value().id, giant.id);
  EXPECT_LT(shade.value, 0.17);
  EXPECT_NEAR(Field(editor.scene(), "floor_light(wood)").at(at)[0], shade.value, 1e-3);
  editor.apply(Stroke{.tool = Tool::erase,
                      .layers = {{"trees"}},
                      .brush = {.path = {giant.position}, .radius = 8}});
  EXPECT_EQ(Field(editor.scene(), "floor_light(wood)").at(at)[0], 1);
  EXPECT_FALSE(explain(editor.scene(), at[0]).layers.at(0).rules.back().blocker);
}

TEST(Growing, HandEditsAndLocksActOnTheGrownStandWithoutGrowingItAgain) {
  Recipe recipe = one_species(100);
  const Items before = scatter_items(recipe);
  const Item giant = tallest_of(within(before, {20, 20, 80, 80}));
  Editor editor(recipe);
  const auto stand = CompiledScene::of(editor.scene()).stands.at("wood");
  const Changes moved = editor.edit("trees", {giant.id}, {.move = Point{0.01, 0, 0}});
  EXPECT_EQ(moved.changed.at(0).attributes, giant.attributes);
  EXPECT_TRUE(moved.added.empty() && moved.removed.empty());
  const Instance added = editor.add("trees", {50, 50}, "tree").added.at(0);
  EXPECT_NEAR(added.attributes.at(1), 0.4 * std::pow(added.scale.y, 1.25), 1e-5);
  EXPECT_GT(added.attributes.at(0), 30);
  EXPECT_EQ(CompiledScene::of(editor.scene()).stands.at("wood"), stand);

  const Region held{10, 10, 90, 90};
  EXPECT_TRUE(editor.lock(held, {}).layers.empty());
  const Items locked = within(items_of(scatter(editor.scene())), held);
  recipe.edit_log = std::make_shared<const EditLog>(editor.log());
  grow_of(recipe.layers[0]).age = "20";
  EXPECT_EQ(differences(within(scatter_items(recipe), held), locked), Items{});
}

TEST(Growing, PaintThatIgnoresRulesPlantsWhereNothingGrew) {
  Recipe recipe = one_species(100);
  recipe.layers[0].fields.rules = {"x < 50"};
  Stroke stroke{
      .layers = {{"trees"}}, .brush = {.path = {{75, 0, 50}}, .radius = 20}, .coverage = 2};
  EXPECT_TRUE(Editor(recipe).apply(stroke).added.empty());
  stroke.coverage = 1;
  stroke.ignore_rules = true;
  EXPECT_GT(Editor(recipe).apply(stroke).added.size(), 10U);
}

TEST(Growing, ARenamedSpeciesThatKeepsItsSeedStays) {
  Recipe recipe = one_species(80);
  recipe.layers.push_back(species("beeches"));
  const Items before = of_layer(scatter_items(recipe), "trees");
  recipe.layers[1].name = "yews";
  recipe.layers[1].seed = "beeches";
  EXPECT_EQ(of_layer(scatter_items(recipe), "trees"), before);
}

TEST(Growing, RefusesWhatCannotWork) {
  const auto refuses = [](std::initializer_list<std::string_view> phrases, const auto& change) {
    Recipe recipe = one_species(50);
    recipe.layers.push_back(species("beeches"));
    change(recipe.layers[0], recipe.layers[1]);
    return fails_with(ErrorKind::usage, phrases, [&] { Scene{recipe}; });
  };
  EXPECT_TRUE(refuses({"layers[1].grow.seed_distance", "3301 m", "or less"},
                      [](Layer&, Layer& b) { grow_of(b).seed_distance = 300; }));
  EXPECT_TRUE(refuses({"layers[0].grow", "\"scale\""}, [](Layer& a, Layer&) {
    a.style.scale = Scale{{40, 40}};
  }));
  EXPECT_TRUE(refuses({"\"spacing\""}, [](Layer& a, Layer& b) { a.spacing = b.spacing = 0.05; }));
  EXPECT_TRUE(
      refuses({"layers[0].density", "already decides"}, [](Layer& a, Layer&) { a.density = 1; }));
  EXPECT_TRUE(refuses({"another \"spacing\""}, [](Layer& a, Layer&) { a.spacing = 2; }));
  EXPECT_TRUE(refuses({"another age"}, [](Layer& a, Layer& b) {
    grow_of(a).age = "10";
    grow_of(b).age = "20";
  }));
  EXPECT_TRUE(refuses({"cycle"}, [](Layer& a, Layer&) { grow_of(a).parents = "beeches"; }));
  EXPECT_TRUE(refuses({"cycle"}, [](Layer&, Layer& b) { b.fields.rules = {"floor_light(wood)"}; }));
  EXPECT_TRUE(refuses({"\"wod\"", "wood"},
                      [](Layer&, Layer& b) { grow_of(b) = {.group = "wod", .fallen = true}; }));
  EXPECT_TRUE(refuses({"living"}, [](Layer& a, Layer&) { a.assets[0].stage = LifeStage::dead; }));
  EXPECT_TRUE(
      refuses({"its own \"age\""}, [](Layer& a, Layer&) { a.fields.attributes["age"] = "1"; }));
}

}  // namespace
}  // namespace strew::test
