// Runs the manual's C++ examples. cmake/DocExamples.cmake makes each one a file, PAGE_N.inc.

#include <gtest/gtest.h>

#include <cstddef>
#include <filesystem>
#include <vector>

#include "strew/strew.hpp"
#include "support/paths.hpp"

namespace {

strew::Recipe forest() {
  strew::Recipe recipe = strew::parse_recipe(R"({
    "terrain": { "size": 128, "height_range": [0, 10] },
    "layers": [
      { "name": "trees", "spacing": 5 },
      { "name": "grass", "runtime": true, "assets": ["builtin:grass"], "density": 1 }
    ] })");
  recipe.terrain.heights = strew::make_raster(std::vector<float>{0, 0.5F, 0.5F, 1}, 2, 2);
  strew::Warnings warnings;
  strew::load_recipe_files(recipe, {}, {}, warnings);
  return recipe;
}

class Manual : public testing::Test {
 protected:
  Manual() { std::filesystem::current_path(folder_.path()); }
  ~Manual() override { std::filesystem::current_path(before_); }

  std::filesystem::path before_ = std::filesystem::current_path();
  strew::test::TempFolder folder_;
};

TEST_F(Manual, ReadsAField) {
  const strew::Scene scene(forest());
  const std::vector<strew::MapPoint> points{{10, 10}, {60, 70}};
#include "fields_1.inc"
  EXPECT_EQ(values.size(), 2U);
  EXPECT_EQ(image.columns, 2049);
}

TEST_F(Manual, TakesOnePlantFromAFile) {
  strew::Model ferns = *strew::builtin_model("fern");
  for (strew::Primitive& primitive : ferns.primitives) {
    primitive.node = "fern_b";
  }
  strew::write_model("fern_b.glb", ferns);
  std::filesystem::rename("fern_b.glb", "ferns.glb");
#include "models_1.inc"
  EXPECT_EQ(strew::bounds_of(*strew::load_model("fern.glb", {}, warnings)),
            strew::bounds_of(ferns));
}

TEST_F(Manual, Paints) {
  const strew::Recipe recipe = forest();
#include "painting_1.inc"
  EXPECT_FALSE(changes.removed.empty());
  EXPECT_EQ(editor.log().size(), 0U);
}

TEST_F(Manual, PlacesAndDrawsAtRunTime) {
  const strew::Scene scene(forest());
  const strew::Point camera{50, 20, 50}, eye = camera, ahead{0, -1, -1};
  std::vector<strew::NearCell> cells;
  strew::Instances instances, batch;
#include "runtime_1.inc"
  EXPECT_NEAR(static_cast<double>(instances.ids.size()), 32 * 32, 100);

#include "runtime_2.inc"
  EXPECT_GT(job.progress(), 0);

  const strew::Layout layout = strew::scatter(scene, {.layers = {"trees"}});
  const strew::Point blast = camera, player = camera;
  const std::size_t trees = 0;
  std::vector<strew::Neighbour> found;
#include "runtime_3.inc"
  EXPECT_EQ(found.size(), 3U);

  std::vector<strew::VisibleCluster> visible;
  const double quality = 1;
  std::size_t drawn = 0;
  const auto draw = [&](const strew::Cluster&, std::size_t, std::size_t count) { drawn += count; };
#include "runtime_4.inc"
  EXPECT_GT(drawn, 0U);
}

TEST_F(Manual, LeavesATrail) {
  const double now = 1, x = 100, z = 40;
#include "trails_1.inc"
  EXPECT_EQ(field.window, (strew::Region{84, 24, 116, 56}));
}

TEST_F(Manual, SwapsInARig) {
  const strew::Layout layout = strew::scatter(strew::Scene(forest()), {.layers = {"trees"}});
  const std::vector actors{
      strew::world_position(layout.instances, layout.instances.clusters[0], 0)};
  std::vector<std::size_t> rigged;
  const auto asleep = [](std::size_t) { return true; };
  const auto show_instance = [&](std::size_t i) { std::erase(rigged, i); };
  const auto spawn_rig = [&](std::size_t i) { rigged.push_back(i); };
#include "wind_1.inc"
  EXPECT_EQ(rigged, std::vector<std::size_t>{0});
}

}  // namespace
