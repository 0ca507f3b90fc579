// Selecting, editing single instances, changing assets, and locks.

#include <gtest/gtest.h>

#include <algorithm>

#include "edit/editing.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

Terrain slope(double rise) {
  return terrain_of([rise](double x, double) { return rise * x; }, 101, 101);
}

Recipe spaced_wood(Terrain terrain = flat_terrain(100)) {
  Recipe recipe = wood(std::move(terrain));
  recipe.layers[0].spacing = 3;
  recipe.layers[0].density.reset();
  return recipe;
}

Recipe orchard() {
  Recipe recipe = spaced_wood();
  recipe.layers[0].grid_size = 5;
  return recipe;
}

Item nearest(const Items& items, MapPoint to) {
  return *std::min_element(items.begin(), items.end(), [&](const Item& a, const Item& b) {
    return map_distance(a.position, {to.x, 0, to.z}) < map_distance(b.position, {to.x, 0, to.z});
  });
}

std::vector<std::uint64_t> ids_of(const Items& items) {
  std::vector<std::uint64_t> ids;
  for (const Item& item : items) {
    ids.push_back(item.id);
  }
  return ids;
}

std::string warnings_of(const Recipe& recipe) {
  const Scene scene(recipe);
  std::string text;
  for (const Message& warning : scene.warnings()) {
    text += warning.text();
  }
  return text;
}

TEST(Select, AddsAndSubtracts) {
  const Scene scene(wood());
  const Items all = scatter_items(wood());
  const auto selected = [&](const Selection& selection) {
    std::vector<std::uint64_t> ids;
    select_instances(scene, selection, [&](const Instance& one) { ids.push_back(one.id); });
    std::sort(ids.begin(), ids.end());
    return ids;
  };
  EXPECT_EQ(selected({}), ids_of(all));
  for (const MapPoint at : {MapPoint{31, 77}, MapPoint{-400, 20}}) {
    EXPECT_EQ(selected({.add = {at}}), std::vector{nearest(all, at).id});
  }
  const Selection mixed{.assets = {"pine"},
                        .add = {PaintBrush{{{20, 0, 20}}, false, 15}, Region{25, 0, 60, 20}},
                        .subtract = {Region{0, 0, 100, 10}}};
  EXPECT_EQ(
      selected(mixed), ids_of(only(all, [](const Item& item) {
        const Point& at = item.position;
        return item.asset == "pine" && at.z >= 10 &&
               (map_distance(at, {20, 0, 20}) <= 15 || (at.x >= 25 && at.x < 60 && at.z < 20));
      })));
}

TEST(HandEdits, EveryIdIsFoundAndAPinChangesNothing) {
  for (Recipe recipe : {spaced_wood(), orchard(), wood()}) {
    recipe.terrain.origin = {-5'000'030, 0, 4'999'970};
    const Items before = scatter_items(recipe);
    Editor editor(recipe);
    for (std::size_t i = 0; i < before.size(); i += before.size() / 40) {
      ASSERT_TRUE(editor.edit("trees", {before[i].id}, {}).layers.empty());
    }
    EXPECT_EQ(items_of(editor), before);
    EXPECT_TRUE(fails_with(ErrorKind::usage, {"no instance 12345"},
                           [&] { editor.remove("trees", {12345}); }));
  }
}

TEST(HandEdits, AMovedInstanceKeepsItsIdAndItsHeightAndGetsRoom) {
  Recipe recipe = spaced_wood(slope(0.25));
  recipe.layers.push_back(
      {.name = "grass", .assets = {spike("blade")}, .density = 2, .avoid = {{"trees", 0.5}}});
  Editor editor(recipe);
  const Item old = nearest(of_layer(items_of(editor), "trees"), {20, 20});
  editor.edit("trees", {old.id}, {.move = Point{40, 2, 50}, .scale = Point{20, 20, 20}});
  const Items items = items_of(editor);
  const Item moved = with_id(of_layer(items, "trees"), old.id);
  EXPECT_EQ(moved.position, (Point{old.position.x + 40, old.position.y + 12, old.position.z + 50}));
  EXPECT_EQ(moved.rotation, old.rotation);
  EXPECT_GE(least_distance(of_layer(items, "trees")), 3);
  EXPECT_GE(least_gap({moved}, of_layer(items, "grass")), 0.5 - 1e-5);

  recipe.terrain = slope(0.5);
  recipe.layers[0].slope = Band{{0, 5}};
  recipe.layers[0].style.scale = Scale{{4, 5}};
  Item expected = moved;
  const Items after = of_layer(scatter_items(with_edits(recipe, editor)), "trees");
  EXPECT_NEAR(after.at(0).position.y, moved.position.y + 0.25 * moved.position.x, 1e-3);
  expected.position.y = after.at(0).position.y;
  EXPECT_EQ(after, Items{expected});
}

TEST(HandEdits, RotateSnapDuplicateAddAndDelete) {
  Recipe recipe = spaced_wood(slope(0.5));
  recipe.layers[0].style.align = 1;
  Editor editor(recipe);
  const Item old = nearest(items_of(editor), {50, 50});
  editor.edit("trees", {old.id}, {.move = Point{0, 3, 0}, .rotate = Point{0, 0, -26.565}});
  EXPECT_NEAR(tilt_of(with_id(items_of(editor), old.id)), 0, 0.1);
  editor.edit("trees", {old.id}, {.snap = true});
  EXPECT_NEAR(tilt_of(with_id(items_of(editor), old.id)), 26.565, 0.01);
  EXPECT_NEAR(with_id(items_of(editor), old.id).position.y, old.position.y, 1e-3);

  const Changes copied =
      editor.edit("trees", {old.id}, {.move = Point{1, 0, 0}, .duplicate = true});
  EXPECT_EQ(with_id(items_of(editor), copied.added.at(0).id).position.x, old.position.x + 1);
  EXPECT_EQ(with_id(items_of(editor), old.id).position.x, old.position.x);
  EXPECT_EQ(copied.warnings.size(), 1U);

  const Items before = items_of(editor);
  const Instance added = editor.add("trees", {20, 80}, "birch").added.at(0);
  EXPECT_EQ(added.asset, "birch");
  EXPECT_NEAR(added.position.y, 10, 1e-3);
  EXPECT_EQ(ids_of(within(items_of(editor), {20, 80}, 2.999)), std::vector{added.id});
  editor.remove("trees", {added.id, old.id});
  EXPECT_EQ(ids_of(differences(before, items_of(editor))), std::vector{old.id});
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"no ground"}, [&] { editor.add("trees", {100, 5}); }));
}

TEST(HandEdits, AfterAReseedTheyAreReportedAndTouchNoOtherInstance) {
  Editor editor(orchard());
  const Items before = items_of(editor);
  const Item deleted = nearest(before, {20, 20});
  const Item moved = nearest(before, {50, 50});
  editor.remove("trees", {deleted.id});
  editor.edit("trees", {moved.id}, {.move = Point{30, 0, 30}});
  EXPECT_EQ(warnings_of(with_edits(orchard(), editor)), "");

  Recipe reseeded = orchard();
  reseeded.seed += 1;
  const Items plain = scatter_items(reseeded);
  const Items after = scatter_items(with_edits(reseeded, editor));
  EXPECT_EQ(with_id(after, deleted.id), with_id(plain, deleted.id));
  EXPECT_EQ(with_id(after, moved.id), with_id(items_of(editor), moved.id));
  const Point twin = with_id(plain, moved.id).position;
  const Item stand_in = nearest(after, {twin.x, twin.z});
  EXPECT_EQ(stand_in.position, twin);
  const std::string warnings = warnings_of(with_edits(reseeded, editor));
  EXPECT_NE(warnings.find("edit 1: the edited instance no longer exists"), std::string::npos);
  EXPECT_NE(warnings.find("edit 2: the edited instance no longer exists"), std::string::npos);

  Editor later(with_edits(reseeded, editor));
  later.remove("trees", {stand_in.id});
  EXPECT_EQ(differences(items_of(later), after), Items{stand_in});
}

TEST(HandEdits, FollowARenamedLayerAndReportALostOne) {
  Editor editor(wood());
  editor.apply(disc(Tool::erase, {50, 50}, 20));
  editor.add("trees", {50, 50});
  Recipe recipe = with_edits(wood(), editor);
  recipe.layers[0].name = "forest";
  EXPECT_NE(warnings_of(recipe).find("edit 1 (also 2): there is no longer a layer \"trees\""),
            std::string::npos);
  recipe.layers[0].seed = "trees";
  EXPECT_EQ(ids_of(scatter_items(recipe)), ids_of(items_of(editor)));
}

TEST(HandEdits, TwoBranchesMerge) {
  const Item shared = nearest(scatter_items(wood()), {50, 50});
  EditLog merged;
  std::vector<std::uint64_t> added;
  for (const double x : {10.0, 20.0}) {
    Editor branch(wood());
    added.push_back(branch.add("trees", {x, 10}).added.at(0).id);
    branch.edit("trees", {shared.id}, {.move = Point{x, 0, 0}});
    merged.push_back(*branch.log()[0]);
    merged.push_back(*branch.log()[1]);
  }
  Recipe recipe = wood();
  recipe.edit_log = std::make_shared<const EditLog>(merged);
  const Items items = scatter_items(recipe);
  EXPECT_EQ(with_id(items, added[0]).position.x, 10);
  EXPECT_EQ(with_id(items, added[1]).position.x, 20);
  EXPECT_EQ(only(items, [&](const Item& item) { return item.id == shared.id; }).size(), 1U);
  EXPECT_EQ(with_id(items, shared.id).position.x, shared.position.x + 20);
}

TEST(AssetEdits, LeaveTheRestWhereItIs) {
  Editor editor(wood());
  editor.add("trees", {5, 5}, "pine");
  Items expected = items_of(editor);
  editor.replace_asset("trees", "pine", spike("oak", 0.1F));
  for (Item& item : expected) {
    item.asset = item.asset == "pine" ? "oak" : item.asset;
  }
  EXPECT_EQ(items_of(editor), expected);
  editor.remove_asset("trees", "oak");
  EXPECT_EQ(items_of(editor), only(expected, [](const Item& one) { return one.asset != "oak"; }));
}

TEST(Locks, HoldWhateverTheRecipeSays) {
  constexpr Region kHeld{20, 30, 60, 70};
  Recipe recipe = orchard();
  recipe.layers[0].assets[0].wind = true;
  recipe.layers[0].avoid = {{"rocks", 1}};
  recipe.layers.push_back({.name = "rocks", .assets = {spike("rock", 0.6F)}, .density = 0.03});
  Editor editor(recipe);
  editor.add("trees", {40, 40});
  const Items held = inside(items_of(editor), kHeld);
  EXPECT_TRUE(editor.lock(kHeld).layers.empty());
  EXPECT_EQ(editor.apply(disc(Tool::erase, {40, 50}, 10)).why_none, "the area is locked");
  editor.undo();
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, {"locked"}, [&] { editor.remove("trees", {held.back().id}); }));

  const std::vector<std::function<void(Recipe&)>> rewrites{
      [](Recipe& one) { one.seed += 1; },
      [](Recipe& one) { one.layers[0].grid_size.reset(); },
      [](Recipe& one) { one.layers[0].density = 0; },
      [](Recipe& one) { one.layers[0].assets = {spike("palm")}; },
      [](Recipe& one) { one.layers.erase(one.layers.begin()); },
      [](Recipe& one) {
        one.layers.push_back({.name = "new", .assets = {spike("a")}, .density = 1});
      }};
  for (const auto& rewrite : rewrites) {
    Recipe later = with_edits(recipe, editor);
    rewrite(later);
    const Items items = scatter_items(later);
    EXPECT_EQ(differences(inside(items, kHeld), held), Items{});
    const Items trees = of_layer(items, "trees");
    EXPECT_GE(least_distance(trees), 3);
    EXPECT_GE(least_gap(differences(trees, within(trees, {40, 40}, 0)), of_layer(items, "rocks")),
              1 - 1e-5);

    Editor freed(later);
    freed.unlock(std::nullopt);
    EditLog unlocked = editor.log();
    unlocked.pop_back();
    later.edit_log = std::make_shared<const EditLog>(unlocked);
    EXPECT_EQ(items_of(freed), scatter_items(later));
  }
}

TEST(Locks, CanBeFreedInPart) {
  Editor editor(wood());
  const Items before = items_of(editor);
  editor.lock({0, 0, 50, 100});
  editor.apply(disc(Tool::erase, {50, 50}, 200));
  editor.unlock(Region{0, 40, 100, 100});
  EXPECT_EQ(items_of(editor), inside(before, {0, 0, 50, 40}));
}

}  // namespace
}  // namespace strew::test
