// Worlds whose layers have LODs or light maps, or are left for run time.

#include "folders.hpp"
#include "strew/io.hpp"

namespace strew::test {
namespace {

const BuildOptions kDrawnOptions{.cell_size = 64, .format = "strew"};

TEST(WorldDrawing, ARuntimeLayerLeavesNoTraceInTheFiles) {
  Recipe recipe = woodland();
  recipe.layers[0].fields.attributes = {{"age", "noise(30)"}};
  recipe.layers[1].fields.attributes = {{"wet", "noise(50)"}};
  Layer grass{.name = "grass", .assets = {spike("blade", 0.05F, 1)}, .density = 1};
  grass.runtime = true;
  grass.fields.attributes = {{"sway", "noise(9)"}, {"wet", "1"}};
  grass.assets[0].style.lightmap_resolution = 4;
  for (const bool trees_are_lit : {false, true}) {
    if (trees_are_lit) {
      recipe.layers[1].assets[0].style.lightmap_resolution = 16;
    }
    Recipe grassy = recipe;
    grassy.layers.insert(grassy.layers.begin(), grass);
    EXPECT_TRUE(same_files(clean_build(Scene(grassy), kDrawnOptions),
                           clean_build(Scene(recipe), kDrawnOptions)));
  }
}

TEST(WorldDrawing, ADiffIgnoresLightMapTilesThatShift) {
  Recipe before = woodland();
  before.layers[0].assets[0].style.lightmap_resolution = 16;
  before.layers.resize(1);
  Recipe after = before;
  after.layers[0].density = 0.02;
  const TempFolder folder;
  build_world(Scene(before), folder / "before", kDrawnOptions);
  build_world(Scene(after), folder / "after", kDrawnOptions);
  const Diff found = diff(folder / "before", folder / "after");
  EXPECT_GT(found.counts.added, 0);
  EXPECT_EQ(found.counts.total(), found.counts.added);
  EXPECT_EQ(found.unchanged, scatter_items(before).size());
}

TEST(WorldDrawing, BoundsFollowALodThatGrows) {
  Recipe recipe = woodland();
  const TempFolder folder;
  double top = 0;
  for (const float height : {30.0F, 300.0F}) {
    recipe.layers[0].assets[0].lods = {{.model = spike("", 1, height).model, .distance = 50}};
    const Scene scene(recipe);
    const World world = build_world(scene, folder.path(), kDrawnOptions).world;
    EXPECT_TRUE(same_files(files_in(folder.path()), clean_build(scene, kDrawnOptions)));
    EXPECT_GT(world.cells[0].max.y, top + 20);
    top = world.cells[0].max.y;
  }
}

}  // namespace
}  // namespace strew::test
