// Prefabs: groups, and their members.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "given/site.hpp"
#include "strew/audit.hpp"
#include "strew/editor.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

std::string camps(const std::string& members = "", const std::string& keys = R"("spacing": 16)") {
  return fmt::format(R"({{"name": "camps", {}, "assets": {{"mesh": "camp.gltf", "assembly": true,
                        "members": {{{}}}}}}})",
                     keys, members);
}

Terrain waves() {
  return terrain_of([](double x, double z) { return 2 * std::sin(x / 9) + 1.5 * std::cos(z / 7); },
                    129, 129);
}

Item nearest_to(const Items& items, const Item& one) {
  return std::ranges::min(
      items, {}, [&](const Item& item) { return map_distance(item.position, one.position); });
}

double apart(const Point& a, const Point& b) { return std::hypot(map_distance(a, b), a.y - b.y); }

TEST(Prefab, MembersStandOnTheGroundOrOnEachOther) {
  for (const double floor : {0.0, -2.0, 5.0}) {
    Site site(waves());
    site.write_camp(floor);
    const Recipe recipe = site.load(camps("", R"("spacing": 16, "scale": [0.8, 1.3])"));
    const Items items = scatter_items(recipe);
    const Items tables = of_asset(items, "Table");
    ASSERT_GT(tables.size(), 10);
    EXPECT_EQ(items.size(), 6 * tables.size());
    EXPECT_EQ(of_asset(items, "Log").size(), 2 * tables.size());
    for (const Item& table : tables) {
      const Item crate = nearest_to(of_asset(items, "Crate"), table);
      EXPECT_LT(apart(crate.position, place_point(table, {0.25, 0.75, 0})), 0.002);
      EXPECT_LT(apart(nearest_to(of_asset(items, "Lamp"), table).position,
                      place_point(table, {0.3, 1.25, 0})),
                0.002);
      EXPECT_NEAR(tilt_of(crate), tilt_of(table), 0.05);
      const Item tent = nearest_to(of_asset(items, "Tent"), table);
      EXPECT_NEAR(map_distance(tent.position, table.position), std::hypot(5, 3) * table.scale.x,
                  0.002);
      EXPECT_NEAR(gap_under(site.terrain, tent), 0, 0.01);
      EXPECT_NEAR(gap_under(site.terrain, table), 0, 0.01);
    }
    EXPECT_EQ(check(Scene(recipe)).total(), 0);
  }
}

TEST(Prefab, AGroupFromAFileKeepsThePlanOfThePrefab) {
  Site site(flat_terrain(64));
  site.write_camp();
  site.folder.write("t.csv", "x,z,yaw,scale\n30,30,90,2\n");
  const Item tent = of_asset(site.scatter(camps("", R"("from": "t.csv")")), "Tent").at(0);
  EXPECT_LT(apart(tent.position, {26, 0, 34}), 0.001);
  EXPECT_NEAR(yaw_of(tent), 120, 1e-3);
  EXPECT_EQ(tent.scale, (Vec3{2, 2, 2}));
}

TEST(Prefab, MembersHaveTheirOwnChanceJitterAndLook) {
  Site site(flat_terrain(256));
  site.write_camp();
  const Recipe recipe = site.load(camps(R"("Table": {"chance": 0.5}, "Tent": {"jitter": 0.5},
      "Log.001": {"collision": true, "cull": [10, 20], "wind": true})"));
  const Items items = scatter_items(recipe);
  const Items plain = site.scatter(camps());
  const Items tents = of_asset(items, "Tent");
  EXPECT_NEAR(1.0 * of_asset(items, "Table").size() / tents.size(), 0.5, 0.15);
  EXPECT_EQ(of_asset(items, "Lamp").size(), of_asset(items, "Table").size());
  double farthest = 0;
  for (const Item& tent : tents) {
    farthest = std::max(
        farthest, map_distance(tent.position, nearest_to(of_asset(plain, "Tent"), tent).position));
  }
  EXPECT_NEAR(farthest, 0.48, 0.021);
  const Scene scene(recipe);
  for (const AssetInfo& asset : scene.info().layers.at(1).assets) {
    EXPECT_EQ(asset.collision, asset.name == "Log_2");
    EXPECT_EQ(asset.cull.has_value(), asset.name == "Log_2");
    EXPECT_EQ(!asset.model->wind_attributes.empty(), asset.name == "Log_2");
  }
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"did you mean \"Table\""},
                         [&] { site.load(camps(R"("Tabel": {"chance": 0.5})")); }));
}

TEST(Prefab, AGroupIsRejectedWholeAndAvoidedByItsOutline) {
  Site site(terrain_of([](double x, double z) { return z > 100 ? NAN : std::max(x - 70, 0.0); },
                       129, 129));
  site.write_camp();
  const Items items =
      site.scatter(camps("", R"("spacing": 10)") + R"(, {"name": "g", "density": 0.3,
      "assets": "builtin:grass", "avoid": {"camps": 0}})");
  const Items members = of_layer(items, "camps.members");
  ASSERT_GT(members.size(), 60);
  EXPECT_EQ(members.size(), 6 * of_asset(members, "Tent").size());
  for (const Item& member : members) {
    EXPECT_TRUE(member.position.x < 70 && member.position.z < 100) << member;
  }
  // The bare middle of a camp is kept clear too.
  for (Item table : of_asset(members, "Table")) {
    table.position = place_point(table, {-3, 0, -1});
    EXPECT_GT(map_distance(nearest_to(of_layer(items, "g"), table).position, table.position), 2.7);
  }
}

TEST(Prefab, EditsMoveAGroupOrOneMember) {
  Site site(flat_terrain(64));
  site.write_camp();
  site.folder.write("t.csv", "id,x,z\n5,20,20\n");
  Editor editor(site.load(camps("", R"("from": "t.csv", "yaw": 0)")));
  const auto now = [&] { return items_of(scatter(editor.scene())); };
  const Items before = now();
  editor.remove("camps.members", {of_asset(before, "Lamp").at(0).id});
  editor.edit("camps.members", {of_asset(before, "Tent").at(0).id}, {.move = Point{2, 0, 4}});
  EXPECT_EQ(now().size(), 5);
  EXPECT_EQ(differences(before, now()).size(), 3);

  editor.edit("camps", {5}, {.move = Point{25, 0, 0}});
  const Items after = now();
  EXPECT_EQ(after.size(), 5);
  EXPECT_EQ(of_asset(after, "Tent").at(0).position, (Point{20, 0, 22}));
  EXPECT_EQ(of_asset(after, "Table").at(0).position, (Point{48, 0, 21}));
  EXPECT_EQ(of_asset(after, "Table").at(0).id, of_asset(before, "Table").at(0).id);
}

TEST(Prefab, AnEditedMemberWhoseRowHasMovedMustBeSettled) {
  Site site(flat_terrain(64));
  site.write_camp();
  const std::string layer = camps("", R"("from": "t.csv")");
  site.folder.write("t.csv", "x,z\n20,20\n");
  Editor editor(site.load(layer));
  editor.add("camps", {45, 45}, "camp", {});
  for (const Item& lamp : of_asset(items_of(scatter(editor.scene())), "Lamp")) {
    editor.remove("camps.members", {lamp.id});
  }
  const auto unsettled_with = [&](const std::string& table) {
    site.folder.write("t.csv", table);
    Recipe recipe = site.load(layer);
    recipe.edit_log = std::make_shared<EditLog>(editor.log());
    return Editor(recipe).unsettled().size();
  };
  ASSERT_EQ(editor.log().size(), 3);
  EXPECT_EQ(unsettled_with("x,z\n45,15\n20,20\n"), 0);
  EXPECT_EQ(unsettled_with("x,z\n20.5,20\n"), 1);
}

TEST(Prefab, WhatRestsOnAMemberGoesWithIt) {
  Site site(waves());
  site.write_camp();
  site.folder.write("t.csv", "id,x,z\n5,20,20\n");
  Editor editor(site.load(camps("", R"("from": "t.csv")")));
  const auto one = [&](const char* asset) {
    return of_asset(items_of(scatter(editor.scene())), asset).at(0);
  };
  const auto expect_piled = [&] {
    EXPECT_LT(apart(one("Crate").position, place_point(one("Table"), {0.25, 0.75, 0})), 0.005);
    EXPECT_LT(apart(one("Lamp").position, place_point(one("Table"), {0.3, 1.25, 0})), 0.005);
    EXPECT_NEAR(tilt_of(one("Crate")), tilt_of(one("Table")), 0.1);
  };
  const std::uint64_t table = one("Table").id;
  editor.edit("camps.members", {table},
              {.move = Point{30, 0, 11}, .rotate = Point{8, 70, 0}, .scale = Point{1.5, 1.5, 1.5}});
  expect_piled();
  editor.edit("camps.members", {table, one("Crate").id},
              {.move = Point{-4, 0, 20}, .rotate = Point{0, 45, 0}});
  expect_piled();

  // What was taken off it stays when it goes.
  editor.edit("camps.members", {one("Lamp").id}, {.move = Point{1.5, 0, 0}, .snap = true});
  editor.remove("camps.members", {table});
  const Items left = items_of(scatter(editor.scene()));
  EXPECT_EQ(left.size(), 4);
  EXPECT_EQ(of_asset(left, "Lamp").size(), 1);
}

TEST(Prefab, WhatRestsOnAMemberGoesWhenThatIsErasedOrRemoved) {
  Site site(waves());
  site.write_camp();
  site.folder.write("t.csv", "x,z,yaw\n20,20,0\n");
  Editor editor(site.load(camps("", R"("from": "t.csv")")));
  const Items before = items_of(scatter(editor.scene()));
  const Items left = only(before, [](const Item& item) {
    return item.asset != "Table" && item.asset != "Crate" && item.asset != "Lamp";
  });
  const Point table = of_asset(before, "Table").at(0).position;
  editor.apply({.tool = Tool::erase,
                .layers = {{"camps.members"}},
                .brush = {.path = {table}, .radius = 0.01}});
  EXPECT_EQ(items_of(scatter(editor.scene())), left);
  // The lamp goes even from a region that its table is not in.
  const Point lamp = of_asset(before, "Lamp").at(0).position;
  const Region spot{lamp.x - 0.01, lamp.z - 0.01, lamp.x + 0.01, lamp.z + 0.01};
  EXPECT_EQ(items_of(scatter(editor.scene(), {.region = spot})), Items{});
  editor.undo();
  EXPECT_EQ(of_asset(items_of(scatter(editor.scene(), {.region = spot})), "Lamp").size(), 1);
  editor.remove_asset("camps.members", "Table");
  EXPECT_EQ(items_of(scatter(editor.scene())), left);
}

// The crate and the lamp are as high over the table, along its own up, as the prefab has them.
void expect_on_table(const Items& items, double top = 0.75) {
  const Item table = of_asset(items, "Table").at(0);
  const Point up = place_point(table, {0, 1 / table.scale.y, 0});
  const auto height_of = [&](const char* asset) {
    const Point at = of_asset(items, asset).at(0).position;
    const Point& from = table.position;
    return (at.x - from.x) * (up.x - from.x) + (at.y - from.y) * (up.y - from.y) +
           (at.z - from.z) * (up.z - from.z);
  };
  EXPECT_NEAR(height_of("Crate"), top, 0.02);
  EXPECT_NEAR(height_of("Lamp"), top + 0.5, 0.02);
  EXPECT_NEAR(tilt_of(of_asset(items, "Lamp").at(0)), tilt_of(table), 0.1);
}

TEST(Prefab, WhatRestsOnAMemberFollowsAStrokeThatLowersIt) {
  Site site(flat_terrain(64));
  site.write_camp();
  site.folder.write("t.csv", "x,z,yaw\n20,20,0\n");
  Editor editor(site.load(camps("", R"("from": "t.csv")")));
  const Point table = of_asset(items_of(scatter(editor.scene())), "Table").at(0).position;
  editor.apply({.tool = Tool::reapply,
                .layers = {{"camps.members"}},
                .brush = {.path = {table}, .radius = 0.01},
                .settings = std::make_shared<const Reapplied>(
                    Reapplied{.scale = Scale{{0.8, 0.8}}, .y_offset = Range{-0.2, -0.2}})});
  const Items items = items_of(scatter(editor.scene()));
  EXPECT_NEAR(of_asset(items, "Table").at(0).position.y, table.y - 0.2, 0.001);
  expect_on_table(items, 0.6);
}

TEST(Prefab, ALockedPileStaysPiledOnNewGround) {
  Site site(waves());
  site.write_camp();
  site.folder.write("t.csv", "x,z,yaw\n20,20,0\n");
  Editor editor(site.load(camps("", R"("from": "t.csv")")));
  const Items before = items_of(scatter(editor.scene()));
  editor.lock({0, 0, 40, 40}, {});
  EXPECT_EQ(differences(items_of(scatter(editor.scene())), before), Items{});
  Recipe recipe = editor.scene().recipe();
  recipe.terrain = terrain_of([](double x, double z) { return 0.4 * x - 0.1 * z; }, 129, 129);
  const Items after = scatter_items(recipe);
  EXPECT_GT(tilt_of(of_asset(after, "Table").at(0)), 15);
  expect_on_table(after);
  const Item lamp = of_asset(after, "Lamp").at(0);
  const auto [x, y, z] = lamp.position;
  EXPECT_EQ(scatter_items(recipe, {.region = Region{x - 0.01, z - 0.01, x + 0.01, z + 0.01}}),
            Items{lamp});
}

TEST(Prefab, ARowWhoseGroupOverhangsTheTerrainIsNamed) {
  Site site(flat_terrain(64));
  site.write_camp();
  site.folder.write("t.csv", "x,z\n30,30\n1,30\n");
  const Scene scene(site.load(camps("", R"("from": "t.csv")")));
  ASSERT_EQ(scene.warnings().size(), 1);
  EXPECT_NE(scene.warnings()[0].place.find("t.csv:3"), std::string::npos);
  const Layout layout = scatter(scene);
  EXPECT_EQ(items_of(layout).size(), 6);
  EXPECT_TRUE(layout.info.layers[0].assets.empty());
  const Scene allowed(site.load(camps("", R"("from": {"file": "t.csv", "allow": "outside"})")));
  EXPECT_TRUE(allowed.warnings().empty());
}

TEST(Prefab, TheParkExampleLoadsWithoutWarnings) {
  const std::filesystem::path folder = source_folder() / "examples/park";
  Recipe recipe = read_recipe(folder / "park.json");
  recipe.terrain = flat_terrain(160);
  Warnings warnings;
  load_recipe_files(recipe, folder, {}, warnings);
  const Scene scene(recipe);
  EXPECT_TRUE(warnings.empty() && scene.warnings().empty());
  const Items items = items_of(scatter(scene, {.layers = {"street_trees", "camps"}}));
  EXPECT_EQ(of_layer(items, "street_trees").size(), 28);
  EXPECT_GE(of_asset(items, "Lantern").size(), 2);
}

}  // namespace
}  // namespace strew::test
