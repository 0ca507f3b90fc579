// Layers that do not simply stand on the terrain.

#include <gtest/gtest.h>

#include <algorithm>

#include "faults.hpp"

namespace strew::test {
namespace {

Recipe arranged(std::uint64_t seed) {
  Dice dice(seed);
  Recipe recipe = camp_site();
  recipe.seed = seed;
  recipe.shapes["road"] = {.path = {{0, 10}, {40, 25}, {100, 15}}, .width = 4, .smooth = true};
  Layer logs{.name = "logs", .assets = {{.mesh = "builtin:log"}}, .density = 0.05};
  logs.arrangement.rest = Rest{dice.between(0.1, 0.6)};
  logs.exclude = {{"road", dice.between(0, 1)}};
  logs.avoid = {{"logs", dice.between(0, 0.5)}, {"rocks", 0}};
  logs.style = {.scale = Scale{{0.7, 1.4}}, .sink = dice.chance(0.7)};
  Layer posts{.name = "posts", .assets = {spike("post")}};
  posts.arrangement.along = Along{.shape = "road", .interval = 3, .offsets = {-3, 3}};
  Layer pebbles{.name = "pebbles", .assets = {spike("pebble", 0.1F, 0.2F)}, .spacing = 0.4};
  pebbles.arrangement.around = Around{.layer = "rocks", .each = 12};
  pebbles.avoid = {{"logs", 0.1}};
  Layer ferns{.name = "ferns", .assets = {spike("fern")}, .density = 0.1, .spacing = 1.5};
  ferns.arrangement.compete = Compete{"floor"};
  ferns.arrangement.clumps = Clumps{.spacing = 20, .size = {0.5, 1.5}};
  Layer heath = ferns;
  heath.name = "heath";
  heath.arrangement.clumps.reset();
  recipe.layers.insert(recipe.layers.end(), {logs, posts, pebbles, ferns, heath});
  return recipe;
}

TEST(Arranged, LayoutsAreClean) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const CheckReport report = check(Scene(arranged(seed)), {.tolerance = 0.001});
    EXPECT_EQ(report.total(), 0) << seed << "\n" << text_of(report);
    EXPECT_GT(report.instances, 1000);
  }
}

TEST(Arranged, ALogIsJudgedAlongItsLength) {
  Recipe recipe = arranged(1);
  recipe.terrain = flat_terrain(100);
  const Scene scene(recipe);
  Layout layout = scatter(scene, {.layers = {"logs"}});
  const Bounds log = scene.info().layers[2].assets[0].bounds;
  const float length = log.max.z - log.min.z;
  ASSERT_GT(length, 3 * (log.max.x - log.min.x));
  // Three of them alone, lying along Z.
  layout.instances.clusters.resize(1);
  layout.instances.clusters[0].count = 3;
  const auto findings = [&](const MapPoint& second, const MapPoint& third) {
    for (std::size_t i = 0; i < 3; ++i) {
      layout.instances.rotations[i] = {};
      layout.instances.scales[i] = {1, 1, 1};
      slide(layout, i, std::array{MapPoint{50, 80}, second, third}[i], recipe.terrain);
    }
    return check(scene, layout);
  };
  EXPECT_EQ(findings({51.5, 80}, {80, 80}).total(), 0);
  EXPECT_EQ(findings({50, 80 + 0.9 * length}, {80, 80}).count(Fault::overlapping), 1);
  lift(layout, 0, 1);
  lift(layout, 2, -1);
  const CheckReport report = findings({50, 90}, {80, 80});
  EXPECT_TRUE(blames(report, Fault::floating, layout, 0));
  EXPECT_TRUE(blames(report, Fault::buried, layout, 2));
}

TEST(Arranged, RivalsShareASpacingAndExplainNamesTheWinner) {
  const Scene scene(arranged(2));
  Layout layout = scatter(scene);
  const Point fern = position_of(layout, nearest_in(layout, "ferns", {50, 50}));
  const Explanation explanation = explain(scene, {fern.x, fern.z}, {.layers = {"posts", "heath"}});
  EXPECT_EQ(explanation.layers[0].arranged, "along \"road\"");
  const CandidateFate& lost = explanation.layers[1].nearest.at(0);
  EXPECT_EQ(lost.rule, "compete floor");
  EXPECT_EQ(lost.blocker.value_or(Subject{}).layer, "ferns");

  const std::size_t heath = nearest_in(layout, "heath", {20, 80});
  slide(layout, heath, {fern.x + 0.01, fern.z}, scene.recipe().terrain);
  EXPECT_TRUE(blames(check(scene, layout), Fault::overlapping, layout, heath));
}

}  // namespace
}  // namespace strew::test
