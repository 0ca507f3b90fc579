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

TEST(HandEdits, AMovedInstanceKeepsItsIdAndItsLiftAndGetsRoom) {
  Recipe recipe = spaced_wood(slope(0.25));
  recipe.layers.push_back(
      {.name = "grass", .assets = {spike("blade")}, .density = 2, .avoid = {{"trees", 0.5}}});
  Editor editor(recipe);
  const Item old = nearest(of_layer(items_of(editor), "trees"), {20, 20});
  editor.edit("trees", {old.id}, {.move = Point{40, 2, 50}, .scale = Point{20, 20, 20}});
  const Items items = items_of(editor);
  const Item moved = with_id(of_layer(items, "trees"), old.id);
  EXPECT_EQ(moved.position.x, old.position.x + 40);
  EXPECT_EQ(moved.position.z, old.position.z + 50);
  EXPECT_NEAR(highest_gap(recipe.terrain, moved), 2, 0.01);
  EXPECT_EQ(moved.rotation, old.rotation);
  EXPECT_GE(least_distance(of_layer(items, "trees")), 3);
  EXPECT_GE(least_gap({moved}, of_layer(items, "grass")), 0.5 - 1e-5);

  recipe.terrain = slope(0.5);
  recipe.layers[0].slope = Band{{0, 5}};
  recipe.layers[0].style.scale = Scale{{4, 5}};
  Item expected = moved;
  const Items after = of_layer(scatter_items(with_edits(recipe, editor)), "trees");
  EXPECT_NEAR(highest_gap(recipe.terrain, after.at(0)), 2, 0.01);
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

TEST(HandEdits, AfterAReseedTheirPlacesStayClearAndIdsStayUnique) {
  Recipe recipe = orchard();
  recipe.layers[0].spacing = 0.5;
  Editor editor(recipe);
  const Items before = items_of(editor);
  recipe.seed += 1;
  const Items plain = scatter_items(recipe);
  const Item deleted = nearest(before, {20, 20});
  const Item moved = nearest(before, {50, 50});
  const Item pinned = nearest(before, {20, 80});
  editor.remove("trees", {deleted.id});
  editor.edit("trees", {moved.id}, {.move = Point{30, 0, 30}});
  editor.edit("trees", {pinned.id}, {});

  const Items after = scatter_items(with_edits(recipe, editor));
  EXPECT_EQ(warnings_of(with_edits(recipe, editor)), "");
  for (const Item& gone : {deleted, moved}) {
    const MapPoint at{gone.position.x, gone.position.z};
    const Point neighbour = nearest(differences(before, {gone}), at).position;
    EXPECT_EQ(within(after, at, map_distance(neighbour, gone.position) - 0.002), Items{});
  }
  EXPECT_LE(plain.size(), after.size() + 4);
  EXPECT_EQ(with_id(after, moved.id), with_id(items_of(editor), moved.id));
  EXPECT_EQ(with_id(after, pinned.id), pinned);
  const Point twin = with_id(plain, pinned.id).position;
  const Item alias = nearest(after, {twin.x, twin.z});
  EXPECT_EQ(alias.position, twin);

  Editor later(with_edits(recipe, editor));
  later.remove("trees", {alias.id});
  EXPECT_EQ(differences(items_of(later), after), Items{alias});
}

TEST(HandEdits, APatchThatWasDeletedStaysClearAtAnySpacing) {
  Editor editor(spaced_wood());
  editor.remove("trees", ids_of(within(items_of(editor), {50, 50}, 12)));
  for (const double spacing : {1.0, 3.01, 5.0}) {
    Recipe recipe = with_edits(spaced_wood(), editor);
    recipe.layers[0].spacing = spacing;
    const Items after = scatter_items(recipe);
    EXPECT_EQ(within(after, {50, 50}, 11.5), Items{});
    recipe.edit_log = nullptr;
    const Items lost = differences(after, scatter_items(recipe));
    EXPECT_EQ(within(lost, {50, 50}, 18), lost);
  }
}

TEST(HandEdits, APatchThatWasDeletedStaysClearAtAHigherDensity) {
  Editor editor(wood());
  editor.remove("trees", ids_of(within(items_of(editor), {50, 50}, 12)));
  Recipe recipe = with_edits(wood(), editor);
  recipe.layers[0].density = 0.5;
  Editor denser(recipe);
  const Items after = items_of(denser);
  EXPECT_EQ(within(after, {50, 50}, 9), Items{});
  const std::string why = denser.apply(disc(Tool::paint, {50, 50}, 5)).why_none;
  EXPECT_NE(why.find("cleared by hand"), std::string::npos) << why;
  recipe.edit_log = nullptr;
  const Items lost = differences(after, scatter_items(recipe));
  EXPECT_EQ(within(lost, {50, 50}, 16), lost);
}

TEST(HandEdits, ALeanAndALiftOutlastAResculpt) {
  Recipe recipe = spaced_wood();
  recipe.layers[0].style.align = 1;
  Editor editor(recipe);
  const Item leaning = nearest(items_of(editor), {30, 30});
  const Item lifted = nearest(items_of(editor), {60, 60});
  editor.edit("trees", {leaning.id}, {.rotate = Point{0, 0, 10}});
  editor.edit("trees", {lifted.id}, {.move = Point{0, 2, 0}});
  recipe.terrain = slope(0.5);
  const Items after = scatter_items(with_edits(recipe, editor));
  EXPECT_NEAR(tilt_of(with_id(after, leaning.id)), 26.565 + 10, 0.02);
  EXPECT_NEAR(with_id(after, leaning.id).position.y, 0.5 * leaning.position.x, 0.005);
  EXPECT_NEAR(tilt_of(with_id(after, lifted.id)), 26.565, 0.02);
  EXPECT_NEAR(highest_gap(recipe.terrain, with_id(after, lifted.id)), 2, 0.005);
}

TEST(HandEdits, AttributesFollowTheLayerUnlessSetByHand) {
  Recipe recipe = spaced_wood();
  recipe.layers[0].fields.attributes = {{"luck", "random()"}, {"season", "1"}};
  Editor editor(recipe);
  const Item nudged = nearest(items_of(editor), {30, 30});
  const Item own = nearest(items_of(editor), {60, 60});
  const Item locked = nearest(items_of(editor), {10, 90});
  editor.edit("trees", {nudged.id}, {.move = Point{1, 0, 0}});
  editor.edit("trees", {own.id}, {.attributes = {{"season", {7}}}});
  editor.lock({0, 80, 20, 100});
  EXPECT_EQ(with_id(items_of(editor), nudged.id).attributes, nudged.attributes);
  recipe.seed += 1;
  EXPECT_EQ(with_id(scatter_items(with_edits(recipe, editor)), locked.id), locked);
  recipe.layers[0].fields.attributes["season"] = "2";
  const Items after = scatter_items(with_edits(recipe, editor));
  EXPECT_EQ(with_id(after, nudged.id).attributes[1], 2);
  EXPECT_EQ(with_id(after, locked.id).attributes[1], 2);
  EXPECT_EQ(with_id(after, own.id).attributes[1], 7);
}

TEST(HandEdits, AddingTheSameInstanceTwiceAddsOne) {
  Recipe recipe = wood(slope(0.2));
  recipe.layers[0].coverage = 0;
  recipe.layers[0].style.y_offset = Range{-0.3, 0};
  Editor editor(recipe);
  for (int run = 0; run < 2; ++run) {
    editor.add("trees", {10, 10});
    editor.add("trees", {20, 10}, "pine", {.rotate = Point{0, 10, 0}});
    editor.add("trees", {20, 10}, "pine", {.rotate = Point{0, 100, 0}});
    editor.add("trees", {30, 10}, "", {.height = 20});
    editor.edit("trees", {nearest(items_of(editor), {10, 10}).id},
                {.move = Point{0, 0, 5}, .duplicate = true});
    EXPECT_EQ(items_of(editor).size(), 5U);
  }
}

TEST(HandEdits, FollowARenamedLayerAndReportALostOne) {
  Editor editor(wood());
  editor.apply(disc(Tool::erase, {50, 50}, 20));
  editor.add("trees", {50, 50});
  Recipe recipe = with_edits(wood(), editor);
  recipe.layers[0].name = "forest";
  EXPECT_NE(warnings_of(recipe).find("edit 1 (also 2): there is no longer a layer \"trees\""),
            std::string::npos);
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {"--layer trees forest"}, [&] { scatter_items(recipe); }));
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
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {"in conflict", "--keep 4"}, [&] { scatter_items(recipe); }));
  Editor editor(recipe);
  editor.keep({3});
  const Items items = scatter_items(with_edits(recipe, editor));
  EXPECT_EQ(with_id(items, added[0]).position.x, 10);
  EXPECT_EQ(with_id(items, added[1]).position.x, 20);
  EXPECT_EQ(only(items, [&](const Item& item) { return item.id == shared.id; }).size(), 1U);
  EXPECT_EQ(with_id(items, shared.id).position.x, shared.position.x + 20);
}

// The log of two branches of one edit each, in either order.
std::array<Recipe, 2> merges_of(const Recipe& recipe, const std::function<void(Editor&)>& one,
                                const std::function<void(Editor&)>& other) {
  std::array<Editor, 2> branches{Editor(recipe), Editor(recipe)};
  one(branches[0]);
  other(branches[1]);
  std::array<Recipe, 2> merges{recipe, recipe};
  for (const int first : {0, 1}) {
    EditLog log;
    log.push_back(*branches[first].log()[0]);
    log.push_back(*branches[1 - first].log()[0]);
    merges[first].edit_log = std::make_shared<const EditLog>(log);
  }
  return merges;
}

TEST(Merges, TheSideThatIsKeptHasItsWayWhicheverCameFirst) {
  using Change = std::function<void(Editor&)>;
  const auto stroke = [](const Stroke& made) {
    return [made](Editor& editor) { editor.apply(made); };
  };
  const auto add_at = [](double x) {
    return [x](Editor& editor) { editor.add("trees", {x, 50}, "pine"); };
  };
  const Change lock = [](Editor& editor) { editor.lock({30, 30, 70, 70}); };
  const std::vector<std::array<Change, 2>> pairs{
      {stroke(disc(Tool::erase, {50, 50}, 9)), stroke(disc(Tool::paint, {50, 50}, 9, 2))},
      {stroke(reapplied({50, 50}, 9, {.yaw = Range{5, 5}})),
       stroke(reapplied({50, 50}, 9, {.yaw = Range{9, 9}}))},
      {stroke(disc(Tool::erase, {50, 50}, 9)), lock},
      {stroke(disc(Tool::paint, {50, 50}, 9, 2)), lock},
      {add_at(50), add_at(50.1)},
      {add_at(50), lock},
      {add_at(50), [](Editor& editor) { editor.remove_asset("trees", "pine"); }}};
  for (std::size_t i = 0; i < 2 * pairs.size(); ++i) {
    const auto& [one, other] = pairs[i / 2];
    Editor alone(wood());
    pairs[i / 2][i % 2](alone);
    const std::array<Recipe, 2> merges = merges_of(wood(), one, other);
    for (const std::size_t first : {0, 1}) {
      EXPECT_TRUE(fails_with(ErrorKind::input, {"in conflict"}, [&] {
        scatter_items(merges[first]);
      })) << i;
      Editor editor(merges[first]);
      editor.keep({(i + first) % 2});
      const double radius = i == 12 ? 0.4 : 8;  // Elsewhere the other side's removal holds.
      EXPECT_EQ(within(scatter_items(with_edits(wood(), editor)), {50, 50}, radius),
                within(items_of(alone), {50, 50}, radius))
          << i;
      editor.undo();
      EXPECT_EQ(editor.unsettled().size(), 1U) << i;
    }
  }
}

TEST(Merges, EditsThatCanBothHoldAreNoConflict) {
  const auto erase = [](Editor& editor) { editor.apply(disc(Tool::erase, {50, 50}, 9)); };
  const auto add = [](Editor& editor) { editor.add("trees", {50, 50}); };
  for (const auto& merges :
       {merges_of(wood(), erase, erase), merges_of(wood(), add, add), merges_of(wood(), erase, add),
        merges_of(wood(), erase,
                  [](Editor& editor) {
                    editor.apply(disc(Tool::paint, {64, 64}, 9, 2));
                  }),
        merges_of(wood(), erase, [](Editor& editor) {
          editor.lock({58, 58, 70, 70});
        })}) {
    EXPECT_EQ(scatter_items(merges[0]), scatter_items(merges[1]));
  }
}

TEST(Merges, OppositeChoicesAreInConflictToo) {
  const Recipe merged = merges_of(
      wood(),
      [](Editor& editor) {
        editor.add("trees", {50, 50});
      },
      [](Editor& editor) {
        editor.add("trees", {50.1, 50});
      })[0];
  EditLog log = *merged.edit_log;
  for (const std::size_t side : {0, 1}) {
    Editor editor(merged);
    editor.keep({side});
    log.push_back(*editor.log()[2]);
  }
  Recipe recipe = wood();
  recipe.edit_log = std::make_shared<const EditLog>(log);
  Editor editor(recipe);
  ASSERT_EQ(editor.unsettled().size(), 1U);
  editor.keep({3});
  EXPECT_EQ(within(scatter_items(with_edits(recipe, editor)), {50, 50}, 0.2).at(0).position.x,
            50.10009765625);
}

TEST(Layers, OneThatSharesASeedInheritsNothing) {
  Recipe recipe = wood();
  recipe.layers.push_back(recipe.layers[0]);
  recipe.layers[1].name = "shadows";
  recipe.layers[1].seed = "trees";
  Editor editor(recipe);
  editor.apply(disc(Tool::erase, {50, 50}, 20));
  recipe.layers.erase(recipe.layers.begin());
  EXPECT_TRUE(fails_with(ErrorKind::input, {"no longer a layer"},
                         [&] { scatter_items(with_edits(recipe, editor)); }));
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
    EXPECT_EQ(items_of(freed), items_of(Editor(later)));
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
