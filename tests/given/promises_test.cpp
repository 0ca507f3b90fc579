// The five promises, over seeded worlds with a table, a canopy, prefabs, and layers that read them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "given/site.hpp"
#include "strew/editor.hpp"
#include "world/folders.hpp"

namespace strew::test {
namespace {

struct Town : Site {
  explicit Town(std::uint64_t seed)
      : Site(terrain_of(
            [seed](double x, double z) {
              return 3 * std::sin(x / 11 + seed) + 2 * std::cos(z / 8);
            },
            129, 129)),
        dice(seed) {
    for (int i = 0; i < 300; ++i) {
      const auto maybe = [&](double low, double high) {
        return dice.chance(0.7) ? fmt::format("{:.1f}", dice.between(low, high)) : "";
      };
      const double x = dice.between(0, 128);
      const double z = dice.between(0, 50);
      const std::string height = maybe(3, 14);
      rows.push_back(fmt::format("{},{:.2f},{:.2f},{},{},{}\n", i % 2 == 0 ? std::to_string(i) : "",
                                 x, z, i % 3 == 0 ? "" : "pine", height, maybe(0, 360)));
    }
    std::string canopy = "P2 65 65 255\n";
    for (int i = 0; i < 65 * 65; ++i) {
      canopy += fmt::format("{} ", i / 65 > 54 ? dice.below(25) : 0);
    }
    folder.write("chm.pgm", canopy);
    write_camp();
  }

  Recipe recipe() {
    folder.write("t.csv", std::accumulate(rows.begin(), rows.end(),
                                          std::string("id,x,z,asset,height,yaw\n")));
    return load(R"json(
      {"name": "street", "from": "t.csv", "assets": ["builtin:pine", "builtin:broadleaf"], "tilt": 3},
      {"name": "lidar", "canopy": "chm.pgm", "avoid": {"lidar": 0}},
      {"name": "held", "from": {"file": "t.csv", "columns": {"x": "z", "z": "x"}}, "output": false},
      {"name": "camps", "spacing": 11, "avoid": {"street": 0, "camps": 1}, "scale": [0.8, 1.2],
       "assets": {"mesh": "camp.gltf", "assembly": true,
                  "members": {"Log": {"jitter": 0.4, "chance": 0.7}, "Crate": {"yaw": [0, 90]}}}},
      {"name": "saplings", "around": {"layer": "street", "each": 1}, "scale": 0.2},
      {"name": "grass", "assets": "builtin:grass", "density": 0.1,
       "rules": "1 - cover(street)", "avoid": {"camps": 0, "held": 0.5, "lidar": 1}})json");
  }

  // With strokes, hand edits and a lock.
  Scene edited() {
    Editor editor(recipe());
    const Items before = items_of(strew::scatter(editor.scene()));
    editor.apply({.tool = Tool::erase,
                  .layers = {{"street"}},
                  .brush = {.path = {{30, 0, 20}}, .radius = 9}});
    editor.apply({.tool = Tool::reapply,
                  .layers = {{"street"}},
                  .brush = {.path = {{90, 0, 20}}, .radius = 12},
                  .settings = std::make_shared<Reapplied>(
                      Reapplied{.scale = Scale{{2, 2}}, .yaw = Range{5, 5}})});
    editor.edit("camps.members", {of_asset(before, "Tent").at(0).id}, {.move = Point{0.5, 0, 0}});
    editor.lock({50, 10, 70, 80});
    return editor.scene();
  }

  Dice dice;
  std::vector<std::string> rows;
};

class GivenPromise : public testing::TestWithParam<int> {
 protected:
  Town town_{static_cast<std::uint64_t>(GetParam())};
};

TEST_P(GivenPromise, TheSameOnAnyThreadsAndWithRowsInAnyOrder) {
  const Layout whole = scatter(Scene(town_.recipe()), {.control = {.threads = 1}});
  std::ranges::sort(town_.rows);
  EXPECT_EQ(hash_of(scatter(Scene(town_.recipe()), {.control = {.threads = 3}})), hash_of(whole));
  std::set<std::pair<std::string, std::uint64_t>> ids;
  for (const Item& item : items_of(whole)) {
    EXPECT_TRUE(ids.emplace(item.layer, item.id).second && item.id >> 63U == 0) << item;
  }
  for (const char* layer : {"street", "lidar", "camps.members", "saplings", "grass"}) {
    EXPECT_GT(of_layer(items_of(whole), layer).size(), 25) << layer;
  }
}

TEST_P(GivenPromise, AnyPieceEqualsTheWhole) {
  const Scene scene = town_.edited();
  const Items whole = items_of(scatter(scene));
  for (int i = 0; i < 8; ++i) {
    const MapPoint corner{town_.dice.between(-9, 120), town_.dice.between(-9, 120)};
    const Region piece{corner.x, corner.z, corner.x + town_.dice.between(9, 50),
                       corner.z + town_.dice.between(9, 50)};
    const auto inside = [&](const Item& item) {
      return item.position.x >= piece.x0 && item.position.x < piece.x1 &&
             item.position.z >= piece.z0 && item.position.z < piece.z1;
    };
    EXPECT_EQ(differences(items_of(scatter(scene, {.region = piece})), only(whole, inside)),
              Items{});
  }
}

TEST_P(GivenPromise, StrokesChangeOnlyTheRowsUnderThem) {
  const Items before = of_layer(scatter_items(town_.recipe()), "street");
  const Items after = of_layer(items_of(scatter(town_.edited())), "street");
  const auto near = [](double x, double radius) {
    return [=](const Item& item) { return map_distance(item.position, {x, 0, 20}) < radius; };
  };
  EXPECT_EQ(only(after, near(30, 8.9)), Items{});
  ASSERT_GT(only(after, near(90, 11.9)).size(), 5);
  for (const Item& item : only(after, near(90, 11.9))) {
    EXPECT_EQ(item.scale.y, 2);
  }
  for (const Item& item : differences(before, after)) {
    EXPECT_TRUE(near(30, 9.1)(item) || near(90, 12.1)(item)) << item;
  }
}

TEST_P(GivenPromise, ChangingRowsIsLocal) {
  const Items before = scatter_items(town_.recipe());
  town_.rows.insert(town_.rows.begin() + 9, ",64,64,pine,14,\n");
  Report report;
  const Items changes = differences(before, items_of(scatter(Scene(town_.recipe()), {}, &report)));
  EXPECT_EQ(of_layer(changes, "street").size(), 1);
  for (const LayerReport& layer : report.layers) {
    for (const Item& item : of_layer(changes, layer.name)) {
      EXPECT_LE(map_distance(item.position, {64, 0, 64}), layer.reach + 1e-3) << item;
    }
  }
}

TEST_P(GivenPromise, ThingsStandOnTheGroundAndKeepTheirGaps) {
  const Recipe recipe = town_.recipe();
  const Items items = scatter_items(recipe);
  for (const Item& item : items) {
    if (item.layer != "grass" && item.layer != "saplings" && item.asset != "Crate" &&
        item.asset != "Lamp" &&
        std::max(std::abs(item.position.x - 64), std::abs(item.position.z - 64)) < 62) {
      // A log spans dips.
      EXPECT_NEAR(gap_under(town_.terrain, item), 0, item.asset == "Log" ? 0.02 : 0.01) << item;
    }
  }
  EXPECT_GE(least_gap(of_layer(items, "grass"), of_layer(items, "lidar")), 1 - 1e-4);
  EXPECT_GE(least_gap(of_layer(items, "grass"), scatter_items(recipe, {.layers = {"held"}})),
            0.5 - 1e-4);
}

TEST_P(GivenPromise, AnIncrementalBuildEqualsACleanOne) {
  const BuildOptions options{.cell_size = 32, .format = "strew"};
  const TempFolder world;
  build_world(Scene(town_.recipe()), world.path(), options);
  town_.rows[town_.dice.below(300)] =
      fmt::format(",{},{},pine,9,\n", town_.dice.below(128), town_.dice.below(128));
  const Scene scene(town_.recipe());
  const BuildReport report = build_world(scene, world.path(), options);
  EXPECT_GT(report.files_written, 0);
  EXPECT_TRUE(same_files(files_in(world.path()), clean_build(scene, options)));
  EXPECT_EQ(differences(items_of(layout_of(report.world)), items_of(scatter(scene))), Items{});
}

INSTANTIATE_TEST_SUITE_P(Seeds, GivenPromise, testing::Range(1, 4));

TEST(GivenWorld, ChangingOneRowRebuildsOneCell) {
  Town town(1);
  const TempFolder world;
  const auto build = [&](const std::string& row) {
    town.folder.write("t.csv", std::accumulate(town.rows.begin(), town.rows.end(),
                                               "id,x,z,asset,height,yaw\n" + row));
    return build_world(Scene(town.load(R"({"name": "t", "from": "t.csv"})")), world.path(),
                       {.cell_size = 32});
  };
  EXPECT_GE(build("a,40,20,pine,5,0\n").cells_computed, 8);
  std::ranges::sort(town.rows);
  EXPECT_EQ(build("a,40,20,pine,5,0\n").cells_computed, 0);
  EXPECT_EQ(build("a,41,20,pine,6,0\n").cells_computed, 1);
}

TEST(GivenEdits, AnEditFollowsARowThatMovesInItsFile) {
  Site site;
  const std::string layer = R"({"name": "t", "from": "t.csv"})";
  site.folder.write("t.csv", "id,x,z\n1,10,10\n2,20,10\n3,30,10\n");
  Editor editor(site.load(layer));
  editor.remove("t", {1});
  editor.edit("t", {2}, {.move = Point{10, 0, 0}});
  site.folder.write("t.csv", "id,x,z\n1,10,110\n2,20,110\n3,30,10\n");
  Recipe recipe = site.load(layer);
  recipe.edit_log = std::make_shared<EditLog>(editor.log());
  const Items items = scatter_items(recipe);
  ASSERT_EQ(items.size(), 2);
  EXPECT_EQ(items[0].id, 2);
  EXPECT_EQ(map_distance(items[0].position, items[1].position), 0);
}

TEST(GivenEdits, AnEditThatItsRowHasLeftBehindMustBeSettled) {
  Site site;
  const std::string layer = R"({"name": "t", "from": "t.csv"})";
  site.folder.write("t.csv", "x,z\n10.3,10\n30,10\n");
  const auto items = scatter_items(site.load(layer));
  Editor first(site.load(layer));
  first.edit("t", {items.at(0).id}, {.move = Point{0, 0, 5}});
  first.remove("t", {items.at(1).id});
  const auto with_table = [&](const std::string& table) {
    site.folder.write("t.csv", table);
    Recipe recipe = site.load(layer);
    recipe.edit_log = std::make_shared<EditLog>(first.log());
    return recipe;
  };
  const auto count = [](const Scene& scene) { return scatter(scene).instances.ids.size(); };
  EXPECT_EQ(count(Scene(with_table("x,z\n30,10\n10.3,10\n50,50\n"))), 2);

  EXPECT_EQ(Editor(with_table("id,x,z\n1,10.3,10\n2,30,10\n")).unsettled().size(), 2);
  Recipe reseeded = with_table("x,z\n10.3,10\n33,10\n");
  reseeded.seed += 1;
  EXPECT_EQ(Editor(reseeded).unsettled().size(), 1);

  const Recipe moved = with_table("x,z\n13,10\n33,10\n");
  EXPECT_THROW(count(Scene(moved)), Error);
  Editor dropping(moved);
  ASSERT_EQ(dropping.unsettled().size(), 2);
  dropping.drop({});
  EXPECT_EQ(count(dropping.scene()), 2);

  Editor keeping(moved);
  keeping.keep({});
  keeping.edit("t", {items.at(0).id}, {.move = Point{1, 0, 0}});
  EXPECT_TRUE(keeping.unsettled().empty());
  EXPECT_EQ(count(Scene(keeping.scene().recipe())), 3);
}

}  // namespace
}  // namespace strew::test
