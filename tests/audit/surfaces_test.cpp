#include <gtest/gtest.h>

#include "faults.hpp"

namespace strew::test {
namespace {

// A spire 30 m tall, in the middle of flat ground.
Recipe spire(std::uint64_t seed) {
  Recipe recipe = one_layer(flat_terrain(60));
  recipe.seed = seed;
  recipe.surfaces["spire"] = {.model = spike("", 15, 30).model, .position = {30, 0, 30}};
  recipe.layers[0].density = 0.2;
  recipe.layers[0].surfaces.blocked_by["spire"] = 40;
  recipe.layers[0].avoid["moss"] = 0.2;
  Layer moss{.name = "moss", .assets = {spike("moss", 0.2F, 0.5F)}, .density = 0.3, .spacing = 1};
  moss.surfaces = {.on = {"spire"}, .cover = Cover::whole};
  moss.style.align = 1;
  moss.avoid["moss"] = 0.8;
  Layer birds{.name = "birds", .assets = {spike("bird")}, .density = 0.1};
  birds.surfaces.on = {"spire", "terrain"};
  recipe.layers.insert(recipe.layers.end(), {moss, birds});
  return recipe;
}

TEST(OnSurfaces, LayoutsAreClean) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const CheckReport report = check(Scene(spire(seed)), {.tolerance = 0.001});
    EXPECT_EQ(report.total(), 0) << text_of(report);
    EXPECT_GT(report.instances, 500);
  }
}

TEST(OnSurfaces, PlantedFaultsAreFound) {
  const Scene scene(spire(0));
  Layout layout = scatter(scene, {.layers = {"trees", "moss", "birds"}});
  const std::size_t bird = nearest_in(layout, "birds", {32, 33});
  const std::size_t tree = nearest_in(layout, "trees", {5, 5});
  std::vector<std::size_t> moss;
  for (std::size_t i = 0; i < layout.instances.ids.size(); ++i) {
    if (cluster_of(layout, i).layer == 1 && position_of(layout, i).y > 10) {
      moss.push_back(i);
    }
  }
  ASSERT_GE(moss.size(), 2);
  lift(layout, bird, 1);
  lift(layout, moss.front(), 1);
  lift(layout, moss.back(), -1);
  slide(layout, tree, {31, 32}, scene.recipe().terrain);
  const CheckReport report = check(scene, layout);
  EXPECT_TRUE(blames(report, Fault::floating, layout, bird));
  EXPECT_TRUE(blames(report, Fault::floating, layout, moss.front()));
  EXPECT_TRUE(blames(report, Fault::buried, layout, moss.back()));
  EXPECT_TRUE(blames(report, Fault::excluded, layout, tree));
}

TEST(OnSurfaces, StrangersMayStandOnASurfaceOrUnderIt) {
  const Scene scene(spire(0));
  Layout layout = scatter(scene, {.layers = {"trees", "birds"}});
  slide(layout, nearest_in(layout, "trees", {5, 5}), {31, 32}, scene.recipe().terrain);
  for (LayerInfo& layer : layout.info.layers) {
    layer.name += " of theirs";
  }
  const CheckReport report = check(scene, layout, {.skip = {Fault::overlapping}});
  EXPECT_EQ(report.total(), 0) << text_of(report);
}

TEST(OnSurfaces, ExplainSeesBlockersAndWalls) {
  const Explanation explanation = explain(Scene(spire(0)), {32, 33});
  EXPECT_GT(explanation.ground.value_or(GroundPoint{}).height, 10);
  EXPECT_EQ(explanation.layers[0].density_left, 0);
  EXPECT_EQ(explanation.layers[0].nearest.at(0).rule, "blocked by spire");
  EXPECT_GT(explanation.layers[1].density_left, 0);
  EXPECT_EQ(explain(Scene(spire(0)), {2, 2}).layers[1].density_left, 0);
}

}  // namespace
}  // namespace strew::test
