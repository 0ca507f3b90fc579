#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "faults.hpp"
#include "strew/editor.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

class Planted : public testing::Test {
 protected:
  [[nodiscard]] std::size_t tree(MapPoint at) const { return nearest_in(layout, "trees", at); }
  void slide_to(std::size_t index, const Point& at, double east) {
    slide(layout, index, {at.x + east, at.z}, scene.recipe().terrain);
  }

  Scene scene{camp_site()};
  Layout layout = scatter(scene);
};

TEST(Check, RandomLayoutsAreCleanAndAnyInstanceThatMovesIsFound) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Scene scene(random_recipe(seed));
    Layout layout = scatter(scene);
    const CheckReport clean = check(scene, layout, {.tolerance = 0});
    ASSERT_EQ(clean.total(), 0) << text_of(clean);
    ASSERT_EQ(clean.instances, layout.instances.ids.size());
    if (clean.instances == 0) {
      continue;
    }
    const std::size_t index = Dice(seed).below(static_cast<int>(clean.instances));
    lift(layout, index, seed % 2 == 0 ? 2 : -2);
    const CheckReport spoilt = check(scene, layout);
    EXPECT_EQ(spoilt.total(), 1);
    EXPECT_TRUE(blames(spoilt, seed % 2 == 0 ? Fault::floating : Fault::buried, layout, index));
  }
}

TEST_F(Planted, FloatingAndBuriedAreMeasuredAndListedWorstFirst) {
  lift(layout, tree({20, 20}), 0.25);
  lift(layout, tree({80, 20}), 1.5);
  lift(layout, tree({20, 80}), -0.5);
  lift(layout, tree({80, 80}), 0.01);
  const CheckReport report = check(scene, layout);
  ASSERT_EQ(report.findings.size(), 3) << text_of(report);
  EXPECT_NEAR(report.findings[0].excess, 1.5, 1e-3);
  EXPECT_NEAR(report.findings[1].excess, 0.25, 1e-3);
  EXPECT_NEAR(report.findings[2].excess, 0.5, 1e-3);
  EXPECT_TRUE(blames(report, Fault::buried, layout, tree({20, 80})));
  EXPECT_EQ(check(scene, layout, {.tolerance = 0.3}).total(), 2);
  EXPECT_EQ(check(scene, layout, {.skip = {Fault::floating}}).total(), 1);
  EXPECT_EQ(check(scene, layout, {.region = Region{50, 0, 100, 100}}).total(), 1);
  EXPECT_EQ(check(scene, layout, {.layers = {"rocks"}}).total(), 0);
}

TEST(Check, ABaseThatStandsOffASlopeFloatsUnlessTheRecipeAsksForThat) {
  Recipe recipe = one_layer(terrain_of([](double x, double) { return x / 2; }, 41, 41));
  recipe.layers[0].density = 0.05;
  recipe.layers[0].assets = {spike("wide", 1)};
  const Scene sinking(recipe);
  recipe.layers[0].style.sink = false;
  const Scene perching(recipe);
  const Layout perched = scatter(perching, {.region = Region{2, 2, 38, 38}});
  EXPECT_EQ(check(perching, perched).total(), 0);
  const CheckReport report = check(sinking, perched);
  ASSERT_EQ(report.count(Fault::floating), report.instances);
  EXPECT_NEAR(report.findings[0].excess, 0.5, 1e-3);

  recipe.layers[0].style = {.max_sink = 0.2};
  const CheckReport deep = check(Scene(recipe), scatter(sinking, {.region = Region{2, 2, 38, 38}}));
  EXPECT_EQ(deep.count(Fault::buried), report.instances);
}

TEST_F(Planted, AnAbsurdPoseIsRefusedByItsId) {
  const std::size_t index = tree({20, 20});
  const std::string id = std::to_string(layout.instances.ids[index]);
  const auto audit = [&] { check(scene, layout); };
  layout.instances.scales[index].y = 1e30F;
  EXPECT_TRUE(fails_with(ErrorKind::input, {id, "its scale"}, audit));
  layout.instances.rotations[index] = {5, 5, 5, 1e20F};
  EXPECT_TRUE(fails_with(ErrorKind::input, {id, "its rotation"}, audit));
}

TEST_F(Planted, OffTheTerrainIsFloating) {
  const std::size_t index = tree({1, 50});
  layout.instances.positions[index].x -= 30;
  EXPECT_TRUE(blames(check(scene, layout), Fault::floating, layout, index));
}

TEST_F(Planted, SpacingAndAvoidGapsAreKept) {
  const std::size_t crowding = tree({20, 20});
  const std::size_t trespassing = tree({20, 80});
  slide_to(crowding, position_of(layout, tree({80, 20})), 2.5);
  const std::size_t rock = nearest_in(layout, "rocks", {80, 80});
  slide_to(trespassing, position_of(layout, rock), 2);  // Radii of 1 and 0.25, and a gap of 1.
  const CheckReport report = check(scene, layout);
  EXPECT_TRUE(blames(report, Fault::overlapping, layout, crowding)) << text_of(report);
  EXPECT_TRUE(blames(report, Fault::overlapping, layout, trespassing));
  EXPECT_TRUE(blames(report, Fault::overlapping, layout, rock));
}

TEST_F(Planted, AnInstanceDrawnTwiceOverlaps) {
  const std::size_t rock = nearest_in(layout, "rocks", {50, 50});
  const std::size_t first = cluster_of(layout, rock).first;
  const std::size_t twin = rock == first ? first + 1 : first;
  layout.instances.positions[twin] = layout.instances.positions[rock];
  layout.instances.rotations[twin] = layout.instances.rotations[rock];
  const CheckReport report = check(scene, layout);
  EXPECT_EQ(report.total(), 1);
  EXPECT_TRUE(blames(report, Fault::overlapping, layout, twin));
}

TEST_F(Planted, AFootprintThatTouchesAnExcludedShapeIsFound) {
  const std::size_t index = tree({20, 20});
  slide_to(index, {50, 0, 50}, 12.1);
  EXPECT_TRUE(blames(check(scene, layout), Fault::excluded, layout, index));
  slide_to(index, {50, 0, 50}, 12.3);
  EXPECT_EQ(check(scene, layout).count(Fault::excluded), 0);
}

TEST_F(Planted, AStaleLayoutBreaksNewRulesAndEveryBreachIsCounted) {
  Recipe recipe = camp_site();
  recipe.layers[0].fields.rules = {"x < 30"};
  const std::size_t expected = only(items_of(layout), [](const Item& item) {
                                 return item.layer == "trees" && item.position.x >= 30;
                               }).size();
  const CheckReport report = check(Scene(recipe), layout, {.list = 7});
  EXPECT_GT(expected, 50);
  EXPECT_EQ(report.count(Fault::excluded), expected);
  EXPECT_EQ(report.findings.size(), 7);
  EXPECT_EQ(text_of(report),
            text_of(check(Scene(recipe), layout, {.list = 7, .control = {.threads = 1}})));
}

TEST_F(Planted, BudgetsHoldForEachSquare) {
  std::map<std::pair<int, int>, std::uint64_t> counts;
  std::uint64_t most = 0;
  for (const Item& item : items_of(layout)) {
    most = std::max(
        most,
        ++counts[{static_cast<int>(item.position.x / 50), static_cast<int>(item.position.z / 50)}]);
  }
  EXPECT_EQ(check(scene, layout, {.instance_budget = most, .budget_cell = 50}).total(), 0);
  const CheckReport report = check(scene, layout, {.instance_budget = most - 1, .budget_cell = 50});
  ASSERT_GE(report.count(Fault::over_budget), 1);
  const Region area = report.findings[0].area.value_or(Region{});
  EXPECT_EQ((counts[{static_cast<int>(area.x0 / 50), static_cast<int>(area.z0 / 50)}]), most);

  const std::uint64_t triangles = most * (spike("").model->primitives[0].indices.size() / 3);
  EXPECT_EQ(check(scene, layout, {.triangle_budget = triangles, .budget_cell = 50}).total(), 0);
  EXPECT_EQ(check(scene, layout, {.triangle_budget = triangles - 1, .budget_cell = 50}).total(),
            report.total());
}

TEST(Check, StrangersAreJudgedByTheirModelsAndTheSharedExclusions) {
  Recipe recipe = camp_site();
  recipe.terrain = flat_terrain(100);
  const Scene scene(recipe);
  Layout layout = scatter(scene, {.layers = {"trees"}});
  LayerInfo& layer = layout.info.layers[cluster_of(layout, 0).layer];
  layer.name = "theirs";
  layer.assets[0].name = "mesh 0";
  layer.assets[0].footprint = 0;
  lift(layout, 0, -1);  // A quarter of its height.
  ASSERT_EQ(check(scene, layout).total(), 0) << text_of(check(scene, layout));

  const Point beside = position_of(layout, 4);
  lift(layout, 1, 0.3);
  lift(layout, 2, -3);
  slide(layout, 3, {beside.x + 0.2, beside.z}, recipe.terrain);
  slide(layout, 5, {50, 50}, recipe.terrain);
  slide(layout, 6, {51, 50}, recipe.terrain);
  const CheckReport report = check(scene, layout);
  EXPECT_EQ(report.total(), 5) << text_of(report);
  EXPECT_TRUE(blames(report, Fault::floating, layout, 1));
  EXPECT_TRUE(blames(report, Fault::buried, layout, 2));
  EXPECT_TRUE(blames(report, Fault::overlapping, layout, 3));
  EXPECT_TRUE(blames(report, Fault::excluded, layout, 5));
  EXPECT_FALSE(blames(report, Fault::overlapping, layout, 6));
  EXPECT_TRUE(blames(check(scene, layout, {.as_layer = "trees"}), Fault::overlapping, layout, 6));
}

Stroke stroke_at(Tool tool, MapPoint at) {
  return {.tool = tool, .layers = {{"trees"}}, .brush = {.path = {{at.x, 0, at.z}}, .radius = 9}};
}

TEST_F(Planted, WhatEditsAskForIsNoFault) {
  Editor editor(camp_site());
  editor.edit("trees", {layout.instances.ids[tree({20, 50})]}, {.move = Point{0, 3, 0}});
  editor.add("trees", {56, 58});
  Stroke paint = stroke_at(Tool::paint, {48, 48});
  paint.ignore_rules = true;
  ASSERT_GT(editor.apply(paint).added.size(), 0);
  Stroke raise = stroke_at(Tool::reapply, {80, 80});
  raise.settings = std::make_shared<Reapplied>(Reapplied{.y_offset = Range{1, 2}});
  ASSERT_GT(editor.apply(raise).changed.size(), 0);
  editor.replace_asset("rocks", "rock", spike("boulder", 2, 6));
  editor.lock({0, 0, 30, 30});
  const CheckReport report = check(editor.scene());
  EXPECT_EQ(report.total(), 0) << text_of(report);
  EXPECT_GT(report.by_hand, 10);

  const CheckReport strict = check(editor.scene(), {.strict = true});
  EXPECT_EQ(strict.count(Fault::floating), 1);
  EXPECT_EQ(strict.count(Fault::excluded), 1);
}

TEST_F(Planted, AnInstanceWhereAStrokeErasedIsExcluded) {
  Editor editor(camp_site());
  const Changes changes = editor.apply(stroke_at(Tool::erase, {20, 20}));
  ASSERT_GT(changes.removed.size(), 0);
  EXPECT_EQ(check(editor.scene(), layout).count(Fault::excluded), changes.removed.size());
}

TEST_F(Planted, EditsThatLostTheirGroundOrTheirLayerAreOrphans) {
  Editor editor(camp_site());
  const std::size_t index = tree({80, 80});
  editor.remove("trees", {layout.instances.ids[tree({20, 20})]});
  editor.edit("trees", {layout.instances.ids[index]}, {});
  Recipe recipe = editor.scene().recipe();
  recipe.seed += 1;
  EXPECT_EQ(check(Scene(recipe)).count(Fault::orphaned), 0);
  recipe.terrain.origin.x -= 50;
  const CheckReport report = check(Scene(recipe));
  ASSERT_EQ(report.count(Fault::orphaned), 1);
  const Subject lost = report.findings.back().instance.value_or(Subject{});
  EXPECT_EQ(lost.id, layout.instances.ids[index]);
  EXPECT_EQ(map_distance(lost.position, position_of(layout, index)), 0);

  recipe.layers.erase(recipe.layers.begin());
  EXPECT_EQ(check(Scene(recipe)).count(Fault::orphaned), 2);
}

TEST_F(Planted, AnEditedInstanceMayFloatOnlyAsFarAsItWasLifted) {
  Editor editor(camp_site());
  editor.edit("trees", {layout.instances.ids[tree({20, 20})]}, {.move = Point{0, 1, 0}});
  const CheckReport meant = check(editor.scene());
  EXPECT_EQ(meant.total(), 0);
  ASSERT_EQ(meant.warnings.size(), 1U);
  EXPECT_NE(meant.warnings[0].problem.find("1 of its instances are floating"), std::string::npos);

  // As version 1 recorded it, the lift may as well be a slope's doing.
  Records old = std::get<Records>(editor.log()[0]->action);
  old.instances[0].seat.reset();
  editor.undo();
  editor.redo({old});
  EXPECT_EQ(check(editor.scene()).count(Fault::floating), 1);
  editor.edit("trees", {old.instances[0].name.id}, {});
  EXPECT_EQ(check(editor.scene()).total(), 0);
}

}  // namespace
}  // namespace strew::test
