// What each brush and each kind of stroke does.

#include <gtest/gtest.h>

#include <cmath>

#include "edit/editing.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

constexpr MapPoint kMiddle{50, 50};

Items at_density(Recipe recipe, double density) {
  recipe.layers[0].density = density;
  return scatter_items(recipe);
}

Recipe bare_wood(Terrain terrain = flat_terrain(100)) {
  Recipe recipe = wood(std::move(terrain));
  recipe.layers[0].coverage = 0;
  return recipe;
}

// Level up to x = 50, and then 40 m up at 45 degrees to a ledge.
Terrain ledge() {
  return terrain_of([](double x, double) { return std::clamp(x - 50, 0.0, 40.0); }, 101, 101);
}

TEST(Paint, GivesExactlyTheInstancesOfThatDensity) {
  for (const double coverage : {0.5, 1.0, 4.0}) {
    Editor editor(bare_wood());
    const Changes changes = editor.apply(disc(Tool::paint, kMiddle, 20, coverage));
    EXPECT_EQ(items_of(editor), within(at_density(wood(), 0.25 * coverage), kMiddle, 20));
    EXPECT_EQ(changes.added.size(), items_of(editor).size());
  }
}

TEST(Paint, NeverLowersAndEraseNeverRaises) {
  Editor editor(wood());
  EXPECT_TRUE(editor.apply(disc(Tool::paint, kMiddle, 20, 0.5)).layers.empty());
  EXPECT_TRUE(editor.apply(disc(Tool::erase, kMiddle, 20, 2)).layers.empty());
  editor.apply(disc(Tool::erase, kMiddle, 20, 0.25));
  EXPECT_EQ(within(items_of(editor), kMiddle, 20), within(at_density(wood(), 0.0625), kMiddle, 20));
  editor.apply(disc(Tool::paint, kMiddle, 20));
  EXPECT_EQ(items_of(editor), scatter_items(wood()));
}

TEST(Paint, PressureGoesThatShareOfTheWay) {
  for (const auto& [tool, target, reached] :
       {std::tuple{Tool::paint, 3.0, 2.0}, std::tuple{Tool::erase, 0.0, 0.5}}) {
    Editor editor(wood());
    Stroke stroke = disc(tool, kMiddle, 200, target);
    stroke.brush.pressure = 0.5;
    editor.apply(stroke);
    EXPECT_EQ(items_of(editor), at_density(wood(), 0.25 * reached));
  }
}

TEST(Paint, FalloffFadesInsideTheRadius) {
  Editor editor(bare_wood());
  Stroke stroke = disc(Tool::paint, kMiddle, 48, 4);
  stroke.brush.falloff = 30;
  editor.apply(stroke);
  const Items painted = items_of(editor);
  EXPECT_EQ(within(painted, kMiddle, 18), within(at_density(wood(), 1), kMiddle, 18));
  EXPECT_EQ(within(painted, kMiddle, 48), painted);
  const auto ring = within(painted, kMiddle, 36).size() - within(painted, kMiddle, 30).size();
  EXPECT_NEAR(ring / (std::numbers::pi * (36 * 36 - 30 * 30)), 0.5, 0.05);
}

TEST(Paint, RulesApplyUnlessIgnoredAndAnEmptyStrokeSaysWhy) {
  Recipe recipe = wood(ledge());
  recipe.layers[0].slope = Band{{0, 20}};
  Editor editor(recipe);
  Stroke stroke = disc(Tool::paint, {70, 50}, 10, 2);
  EXPECT_NE(editor.apply(stroke).why_none.find("\"slope\""), std::string::npos);
  stroke.ignore_rules = true;
  editor.apply(stroke);
  EXPECT_EQ(differences(items_of(editor), scatter_items(recipe)),
            within(at_density(wood(ledge()), 0.5), {70, 50}, 10));
  editor.apply(disc(Tool::erase, {70, 50}, 10));
  editor.apply(disc(Tool::paint, {70, 50}, 10));
  EXPECT_EQ(items_of(editor), scatter_items(recipe));
  EXPECT_TRUE(editor.apply(disc(Tool::paint, {500, 50}, 10))
                  .why_none.starts_with("the brush misses the terrain, which has x 0 to "));
}

TEST(Paint, ACountIsResolvedBeforeStrokes) {
  Recipe recipe = wood();
  recipe.layers[0].density.reset();
  recipe.layers[0].count = 1000;
  Editor editor(recipe);
  editor.apply(disc(Tool::erase, kMiddle, 20));
  const Items plain = scatter_items(recipe);
  EXPECT_EQ(differences(scatter_items(with_edits(recipe, editor)), plain),
            within(plain, kMiddle, 20));

  // Grass that has a count makes up elsewhere for what painted trees take, and that is reported.
  recipe.layers.push_back(
      {.name = "grass", .assets = {spike("blade")}, .count = 2000, .avoid = {{"trees", 0.5}}});
  Editor both(recipe);
  const Changes changes = both.apply(disc(Tool::paint, kMiddle, 20, 5));
  EXPECT_GT(changes.layers.at(1).added, 0U);
  EXPECT_EQ(changes.layers.at(1).added, changes.layers.at(1).removed);
  EXPECT_EQ(items_of(both), scatter_items(with_edits(recipe, both)));
}

TEST(Brushes, ASphereTakesALedgeAndSparesTheValley) {
  Editor editor(wood(ledge()));
  const Items before = items_of(editor);
  Stroke stroke = disc(Tool::erase, {}, 45);
  stroke.brush.path = {{80, 50, 50}};
  stroke.brush.sphere = true;
  editor.apply(stroke);
  const Items expected = only(before, [&](const Item& item) {
    const Point& at = item.position;
    return std::hypot(at.x - 80, std::clamp(at.x - 50, 0.0, 40.0) - 50, at.z - 50) <= 45;
  });
  EXPECT_EQ(differences(before, items_of(editor)), expected);
  EXPECT_FALSE(within(items_of(editor), {45, 50}, 4).empty());
}

TEST(Brushes, APathIsAsWideAsTheDisc) {
  Editor editor(bare_wood());
  Stroke stroke = disc(Tool::paint, {}, 3);
  stroke.brush.path = {{10, 0, 10}, {80, 0, 80}, {80, 0, 20}};
  editor.apply(stroke);
  EXPECT_EQ(items_of(editor), only(scatter_items(wood()), [](const Item& item) {
              const Point& at = item.position;
              const double along = std::clamp((at.x + at.z) / 2, 10.0, 80.0);
              return std::min(std::hypot(at.x - along, at.z - along),
                              std::hypot(at.x - 80, at.z - std::clamp(at.z, 20.0, 80.0))) <= 3;
            }));
}

TEST(Brushes, AStampLiesAsAMaskDoesAndTurnsAsAYawDoes) {
  // Twice as wide as it is deep, and white on its +X half.
  const Mask half{.weights = make_raster(std::vector<float>{0, 0, 1, 1, 0, 0, 1, 1}, 4, 2),
                  .threshold = 0.5};
  for (const auto& [angle, region] :
       {std::pair{0.0, Region{50, 40, 70, 60}}, std::pair{90.0, Region{40, 30, 60, 50}}}) {
    Editor editor(bare_wood());
    Stroke stroke = disc(Tool::paint, kMiddle, 20);
    stroke.brush.stamp = std::make_shared<const Stamp>(Stamp{half, angle});
    editor.apply(stroke);
    EXPECT_EQ(items_of(editor), inside(scatter_items(wood()), region));
  }
}

TEST(Brushes, OnlyTheNamedLayersAndAssetsAreTouched) {
  Recipe recipe = wood();
  recipe.layers.push_back({.name = "grass", .assets = {spike("birch")}, .density = 0.1});
  Editor editor(recipe);
  const Items before = items_of(editor);
  Stroke stroke = disc(Tool::erase, kMiddle, 20);
  stroke.assets = {"birch"};
  editor.apply(stroke);
  EXPECT_EQ(differences(before, items_of(editor)),
            only(within(of_layer(before, "trees"), kMiddle, 20),
                 [](const Item& item) { return item.asset == "birch"; }));
  stroke.assets = {"brich"};
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"\"birch\"?"}, [&] { editor.apply(stroke); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"radius"},
                         [&] { editor.apply(disc(Tool::paint, kMiddle, -1)); }));
  EXPECT_EQ(editor.log().size(), 1U);
}

TEST(Reapply, ChangesWhatIsSetAndNothingElse) {
  Editor editor(wood());
  const Items before = items_of(editor);
  const Changes changes = editor.apply(reapplied({40, 50}, 15, {.scale = Scale{{2, 3}}}));
  EXPECT_EQ(changes.changed.size(), within(before, {40, 50}, 15).size());
  editor.apply(reapplied({55, 50}, 15, {.yaw = Range{0, 0}, .y_offset = Range{1, 1}}));
  const Items after = items_of(editor);
  ASSERT_EQ(after.size(), before.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    Item expected = before[i];
    if (map_distance(expected.position, {40, 0, 50}) <= 15) {
      EXPECT_TRUE(after[i].scale.y >= 2 && after[i].scale.y <= 3);
      expected.scale = after[i].scale;
      expected.footprint = after[i].footprint;
    }
    if (map_distance(expected.position, {55, 0, 50}) <= 15) {
      expected.rotation = {};
      expected.position.y += 1;
    }
    ASSERT_EQ(after[i], expected);
  }
}

TEST(Reapply, AlignsAndFiltersOnlyRemove) {
  Editor editor(wood(ledge()));
  editor.apply(reapplied({70, 50}, 10, {.align = 1}));
  for (const Item& item : within(items_of(editor), {70, 50}, 10)) {
    ASSERT_NEAR(tilt_of(item), 45, 0.01);
  }
  const Items before = items_of(editor);
  editor.apply(reapplied(kMiddle, 15, {.slope = Band{{0, 20}}}));
  EXPECT_EQ(differences(before, items_of(editor)),
            inside(within(before, kMiddle, 15), {50, 0, 100, 100}));
  EXPECT_TRUE(editor.apply(reapplied(kMiddle, 15, {.slope = Band{{0, 90}}})).layers.empty());
}

TEST(Reapply, DoublesAsFarAsSpacingAllowsAndHalvesWhatIsThere) {
  Editor editor(wood());
  editor.apply(reapplied(kMiddle, 200, {.density_adjust = 2}));
  EXPECT_EQ(items_of(editor), at_density(wood(), 0.5));
  Recipe full = wood();
  full.layers[0].spacing = 2;
  full.layers[0].density.reset();
  Editor packed(full);
  const auto count = static_cast<double>(items_of(packed).size());
  EXPECT_NE(packed.apply(reapplied(kMiddle, 200, {.density_adjust = 4})).why_none.find("spacing"),
            std::string::npos);
  packed.apply(reapplied(kMiddle, 200, {.density_adjust = 0.5}));
  EXPECT_NEAR(items_of(packed).size() / count, 0.5, 0.04);
}

TEST(DensityMap, ServesAsAMask) {
  Editor editor(wood());
  Stroke stroke = disc(Tool::paint, {30, 60}, 25, 2);
  stroke.brush.falloff = 10;
  editor.apply(stroke);
  stroke = disc(Tool::erase, {70, 30}, 20);
  stroke.brush.falloff = 10;
  editor.apply(stroke);
  const DensityMap map = density_map(editor.scene(), "trees", {.columns = 401, .rows = 201});
  EXPECT_DOUBLE_EQ(map.full, 0.5);
  Recipe masked = wood();
  masked.masks["baked"] = {.weights = make_raster(map.image.values, 401, 201)};
  masked.layers[0].mask = "baked";
  EXPECT_LE(differences(at_density(masked, map.full), items_of(editor)).size(), 2U);
}

}  // namespace
}  // namespace strew::test
