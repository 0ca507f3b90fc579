#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "faults.hpp"
#include "strew/editor.hpp"

namespace strew::test {
namespace {

RuleValue rule_of(const LayerExplanation& layer, const std::string& name) {
  const auto found = std::find_if(layer.rules.begin(), layer.rules.end(),
                                  [&](const RuleValue& rule) { return rule.rule == name; });
  EXPECT_NE(found, layer.rules.end()) << name;
  return found == layer.rules.end() ? RuleValue{} : *found;
}

TEST(Explain, GivesEveryRulesValueEvenPastOneThatLeavesNothing) {
  Recipe recipe = one_layer(terrain_of([](double x, double) { return x; }, 41, 41));
  Layer& trees = recipe.layers[0];
  trees.density = 0.5;
  trees.slope = Band{{0, 60}};
  trees.height = Band{{10, 100}, 8};
  trees.fields.rules = {"z / 40"};
  const Scene scene(recipe);
  const Explanation thin = explain(scene, {12, 20});
  EXPECT_NEAR(thin.slope, 45, 1e-3);
  EXPECT_NEAR(rule_of(thin.layers[0], "slope").measured.value_or(0), 45, 1e-3);
  EXPECT_NEAR(rule_of(thin.layers[0], "height").measured.value_or(0), 12, 1e-3);
  EXPECT_NEAR(rule_of(thin.layers[0], "height").value, 0.25, 1e-4);
  EXPECT_NEAR(thin.layers[0].density_left, 0.5 * 0.25 * 0.5, 1e-4);

  const LayerExplanation bare = explain(scene, {5, 30}).layers[0];
  EXPECT_EQ(rule_of(bare, "height").value, 0);
  EXPECT_NEAR(rule_of(bare, "rule z / 40").value, 0.75, 1e-4);
  EXPECT_EQ(bare.density_left, 0);
  ASSERT_EQ(bare.nearest.size(), 5);
  EXPECT_EQ(bare.nearest[0].rule, "height");
  EXPECT_THROW(explain(scene, {41, 0}), Error);
  EXPECT_THROW(explain(scene, {4, 0}, {.layers = {"tres"}}), Error);
}

TEST(Explain, NamesTheInstanceInTheWay) {
  Recipe recipe = camp_site();
  recipe.layers[0].density = 20;
  recipe.layers[0].spacing.reset();
  const Scene scene(recipe);
  const Layout rocks = scatter(scene, {.layers = {"rocks"}});
  const std::size_t rock = nearest_in(rocks, "rocks", {20, 20});
  const Point at = position_of(rocks, rock);
  const LayerExplanation trees = explain(scene, {at.x + 1, at.z}, {.layers = {"trees"}}).layers[0];
  EXPECT_EQ(rule_of(trees, "avoid rocks").blocker.value_or(Subject{}).position, at);
  ASSERT_EQ(trees.nearest.size(), 5);
  for (const CandidateFate& fate : trees.nearest) {
    EXPECT_EQ(fate.rule, "avoid rocks");
    EXPECT_EQ(fate.blocker.value_or(Subject{}).id, rocks.instances.ids[rock]);
  }
}

TEST(Explain, NamesTheShapeInTheWay) {
  Recipe recipe = one_layer(flat_terrain(100));
  recipe.shapes["lake"] = {.circle = MapPoint{20, 20}, .radius = 10};
  recipe.shapes["road"] = {.path = {{36, 0}, {36, 100}}, .width = 2};
  Layer& trees = recipe.layers[0];
  trees.density = 2;
  trees.exclude = {"lake", "road"};
  trees.exclude[1].margin = 4;
  trees.fields.rules = {"above(distance(lake), 0) * above(distance(road), 4) * below(z, 80)"};
  const Scene scene(recipe);
  // The second is nearer to the lake, but within the road's margin.
  for (const auto& [at, shape] :
       {std::pair{MapPoint{20, 20}, "lake"}, {{32, 20}, "road"}, {{70, 50}, ""}}) {
    const LayerExplanation told = explain(scene, at, {.nearest = 1}).layers[0];
    EXPECT_EQ(rule_of(told, "exclude").shape, shape);
    EXPECT_EQ(rule_of(told, "rule " + trees.fields.rules[0]).shape, shape);
    EXPECT_EQ(told.nearest.at(0).shape, shape);
  }
  // Without the road, this would be as bare.
  EXPECT_EQ(rule_of(explain(scene, {36, 90}).layers[0], "rule " + trees.fields.rules[0]).shape, "");
}

TEST(Explain, NamesAnInstanceThatARuleShunsButNotOneThatItSeeks) {
  Recipe recipe = camp_site();
  recipe.layers[0].avoid.clear();
  recipe.layers[0].fields.rules = {"ramp(nearest(rocks), 0, 50)",
                                   "1 - ramp(nearest(rocks), 0, 50)"};
  const Scene scene(recipe);
  const Layout rocks = scatter(scene, {.layers = {"rocks"}});
  const Point at = position_of(rocks, nearest_in(rocks, "rocks", {20, 20}));
  const LayerExplanation told = explain(scene, {at.x + 1, at.z}, {.layers = {"trees"}}).layers[0];
  const std::vector<std::string>& rules = recipe.layers[0].fields.rules;
  EXPECT_EQ(rule_of(told, "rule " + rules[0]).blocker.value_or(Subject{}).position, at);
  EXPECT_FALSE(rule_of(told, "rule " + rules[1]).blocker);
}

TEST(Explain, NamesTheRivalInALayerThatAvoidsItself) {
  Recipe recipe = one_layer(flat_terrain(30));
  recipe.layers[0].density = 2;
  recipe.layers[0].avoid["trees"] = 0.5;
  int taken = 0;
  for (const CandidateFate& fate :
       std::vector(explain(Scene(recipe), {15, 15}, {.nearest = 30}).layers[0].nearest)) {
    if (!fate.rule.empty()) {
      ++taken;
      EXPECT_LT(map_distance(fate.blocker.value_or(Subject{}).position, fate.candidate.position),
                1);
    }
  }
  EXPECT_GT(taken, 10);
}

TEST(Explain, TheCandidatesThatStandAreTheLayoutsInstances) {
  std::size_t standing = 0;
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    const Scene scene(random_recipe(seed));
    const Items items = items_of(scatter(scene));
    const Region& map = scene.info().region;
    Dice dice(seed);
    const Point at{dice.between(map.x0, map.x1), 0, dice.between(map.z0, map.z1)};
    const Explanation explanation = explain(scene, {at.x, at.z}, {.nearest = 20});
    for (const LayerExplanation& layer : explanation.layers) {
      std::set<std::uint64_t> told;
      std::set<std::uint64_t> placed;
      for (const CandidateFate& fate : layer.nearest) {
        if (fate.rule.empty()) {
          told.insert(fate.candidate.id);
        }
      }
      const double radius = layer.nearest.empty() ? 0 : layer.nearest.back().distance + 1e-9;
      for (const Item& item : of_layer(items, layer.name)) {
        if (map_distance(item.position, at) <= radius) {
          placed.insert(item.id);
        }
      }
      EXPECT_EQ(told, placed) << layer.name;
      standing += told.size();
    }
  }
  EXPECT_GT(standing, 50);
}

TEST(Explain, ShowsStrokesLocksAndDeletions) {
  Editor editor(camp_site());
  const Layout layout = scatter(editor.scene());
  const std::size_t felled = nearest_in(layout, "trees", {80, 20});
  editor.remove("trees", {layout.instances.ids[felled]});
  editor.apply({.layers = {{"trees"}},
                .brush = {.path = {{50, 0, 50}}, .radius = 5},
                .coverage = 0.5,
                .ignore_rules = true});
  editor.lock({0, 0, 30, 30});
  const auto trees = [&](MapPoint at) { return explain(editor.scene(), at).layers[0]; };
  EXPECT_EQ(rule_of(trees({10, 10}), "lock").value, 0);
  EXPECT_EQ(rule_of(trees({50, 50}), "exclude").value, 0);
  EXPECT_NEAR(rule_of(trees({50, 50}), "exclude").density_left, 0.015, 1e-6);
  const Point stump = position_of(layout, felled);
  EXPECT_EQ(trees({stump.x, stump.z}).nearest.at(0).rule, "hand edits");
}

}  // namespace
}  // namespace strew::test
