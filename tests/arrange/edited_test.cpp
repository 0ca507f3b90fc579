// Strokes, hand edits and locks on layers that compete, rest or follow others.

#include <gtest/gtest.h>

#include <algorithm>

#include "arrange/fixtures.hpp"
#include "strew/editor.hpp"

namespace strew::test {
namespace {

Items replayed(Recipe recipe, const Editor& editor) {
  recipe.edit_log = std::make_shared<const EditLog>(editor.log());
  return scatter_items(recipe);
}

Recipe rival_species() {
  Recipe recipe{.terrain = flat_terrain(60)};
  for (const char* name : {"oaks", "pines"}) {
    Layer& layer = recipe.layers.emplace_back(layer_of(name, spike(name)));
    layer.spacing = 3;
    layer.arrangement.compete = Compete{"trees"};
  }
  return recipe;
}

double slope(double x, double z) { return 0.5 * x - 0.3 * z; }

Recipe logs_on_a_slope() {
  Recipe recipe{.terrain = terrain_of(slope, 61, 61),
                .layers = {layer_of("logs", plank("log", kLogLength, kLogWidth))}};
  recipe.layers[0].density = 0.1;
  recipe.layers[0].arrangement.rest = Rest{};
  recipe.layers[0].avoid = {{"logs", 0.2}};
  return recipe;
}

Item found(const Items& items, std::uint64_t id) {
  return only(items, [id](const Item& item) { return item.id == id; }).at(0);
}

TEST(EditedRivals, MakeRoomAndAreCounted) {
  const Recipe recipe = rival_species();
  const Item pine = of_layer(scatter_items(recipe), "pines").at(40);
  Editor editor(recipe);
  const Changes changes = editor.add("oaks", {pine.position.x, pine.position.z}, "oaks");
  const Items after = replayed(recipe, editor);
  EXPECT_GE(least_distance(after), 3);
  EXPECT_EQ(changes.removed.size(), scatter_items(recipe).size() + 1 - after.size());
}

TEST(EditedRivals, KeepTheirSpacingFromALockAfterAReseed) {
  Recipe recipe = rival_species();
  Editor editor(recipe);
  EXPECT_TRUE(editor.lock({10, 10, 50, 50}, {}).layers.empty());
  recipe.seed = 5;
  EXPECT_GE(least_distance(replayed(recipe, editor)), 3);
}

TEST(EditedLogs, LieOnTheSlopeWhenAddedOrSnapped) {
  const Recipe recipe = logs_on_a_slope();
  Editor editor(recipe);
  const auto expect_lying = [&](std::uint64_t id) {
    for (const Point& corner :
         corners_of(found(replayed(recipe, editor), id), kLogLength, kLogWidth)) {
      EXPECT_NEAR(corner.y, slope(corner.x, corner.z), 0.005);
    }
  };
  const std::uint64_t id =
      editor.add("logs", {30, 30}, "log", {.rotate = Point{0, 40, 0}}).added.at(0).id;
  expect_lying(id);
  editor.edit(
      "logs", {id},
      {.move = Point{1, 2, 0}, .rotate = Point{0, 90, 0}, .scale = Point{3, 3, 3}, .snap = true});
  expect_lying(id);
}

TEST(EditedLogs, GetRoomAlongTheirWholeLength) {
  Recipe recipe = logs_on_a_slope();
  recipe.terrain = flat_terrain(60);
  const Items before = scatter_items(recipe);
  std::vector<std::uint64_t> ids;
  for (std::size_t i = 0; i < before.size(); i += 2) {
    ids.push_back(before[i].id);
  }
  EXPECT_TRUE(Editor(recipe).edit("logs", ids, {}).layers.empty());

  Editor editor(recipe);
  const std::uint64_t id =
      editor.add("logs", {30, 30}, "log", {.scale = Point{8, 1, 1}}).added.at(0).id;
  const Items after = replayed(recipe, editor);
  const auto base = corners_of(found(after, id), kLogLength, kLogWidth);
  const auto clearance = [&](const Item& log) {
    double least = 100;
    for (int i = -50; i <= 50; ++i) {
      least = std::min(least, distance_to(base, place_point(log, {kLogLength * i / 100, 0, 0})));
    }
    return least;
  };
  std::size_t crossing = 0;
  for (const Item& log : before) {
    const bool stays = std::find(after.begin(), after.end(), log) != after.end();
    crossing += clearance(log) < 0.2 ? 1 : 0;
    EXPECT_TRUE(stays ? clearance(log) >= 0.2 : clearance(log) < 0.6) << log;
  }
  EXPECT_GT(crossing, 0U);
}

TEST(EditedLogs, KeepTheirPlacesWhenReplacedAndThenLocked) {
  Editor editor(logs_on_a_slope());
  const Items before = items_of(scatter(editor.scene()));
  const Changes changes =
      editor.replace_asset("logs", "log", plank("beam", 1.5 * kLogLength, 2 * kLogWidth));
  EXPECT_EQ(changes.added.size() + changes.removed.size(), 0U);
  EXPECT_EQ(changes.changed.size(), before.size());
  EXPECT_TRUE(editor.lock({15, 15, 45, 45}).layers.empty());
}

TEST(EditedParents, CompanionsThatShiftCountAsChanged) {
  Recipe recipe = one_layer(flat_terrain(60));
  recipe.layers[0].density = 0.01;
  recipe.layers.push_back(layer_of("moss", spike("moss")));
  recipe.layers[1].arrangement.around = Around{"trees"};
  const Stroke stroke{
      .tool = Tool::reapply,
      .layers = {{"trees"}},
      .brush = {.path = {{30, 0, 30}}, .radius = 20},
      .settings = std::make_shared<const Reapplied>(Reapplied{.scale = Scale{{2, 2}}})};
  for (const bool lists : {false, true}) {
    Editor editor(recipe, {.list_instances = lists});
    const Changes changes = editor.apply(stroke);
    const Items shifted =
        of_layer(differences(scatter_items(recipe), replayed(recipe, editor)), "moss");
    EXPECT_EQ(2 * changes.layers.at(1).changed, shifted.size());
    EXPECT_EQ(changes.layers.at(1).added + changes.layers.at(1).removed, 0U);
    EXPECT_TRUE(changes.added.empty() && changes.removed.empty());
  }
}

}  // namespace
}  // namespace strew::test
