#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <set>

#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

// Of `parts` primitives, each with `triangles` copies of one small triangle.
SharedModel costing(std::size_t parts, std::size_t triangles) {
  Primitive part{.positions = {{-0.01F, 0, 0}, {0.01F, 0, 0}, {0, 0.02F, 0}}};
  for (std::size_t i = 0; i < triangles; ++i) {
    part.indices.insert(part.indices.end(), {0, 1, 2});
  }
  return std::make_shared<const Model>(Model{std::vector(parts, part)});
}

// Each instance is a cluster: 200 triangles in 2 calls up to 20 m, then 10 in 1 up to 45 m.
Recipe specks() {
  Recipe recipe = one_layer(flat_terrain(128));
  Layer& layer = recipe.layers[0];
  layer.assets = {{.name = "speck",
                   .model = costing(2, 100),
                   .lods = {{.model = costing(1, 10), .distance = 20}}}};
  layer.density = 0.03;
  layer.style.cull = Range{40, 45};
  layer.style.cluster.max_instances = 1;
  return recipe;
}

// From the instances' own places. `slack` widens the view and its ranges, or narrows them.
std::array<std::uint64_t, 2> counted_by_hand(const Items& items, const ViewCost& view,
                                             double slack) {
  const double rise = std::tan(30 * std::numbers::pi / 180);
  std::array<std::uint64_t, 2> sum{};
  for (const Item& item : items) {
    const double x = item.position.x - view.eye.x;
    const double y = item.position.y - view.eye.y;
    const double z = item.position.z - view.eye.z;
    const double ahead = x * view.forward.x + z * view.forward.z + slack;
    const double distance = std::hypot(x, y, z) - slack;
    if (std::abs(x * view.forward.z - z * view.forward.x) < ahead * rise * 16 / 9 &&
        std::abs(y) < ahead * rise && distance < 45) {
      sum[0] += distance < 20 ? 200 : 10;
      sum[1] += distance < 20 ? 2 : 1;
    }
  }
  return sum;
}

TEST(Walk, CountsWhatIsInViewAtItsLevel) {
  const Scene scene(specks());
  const Items items = items_of(scatter(scene));
  Dice dice(3);
  for (int trial = 0; trial < 8; ++trial) {
    const MapPoint at{dice.between(0, 128), dice.between(0, 128)};
    const WalkReport walk = *check(scene, {.walk = WalkOptions{.path = {at}}}).walk;
    const ViewCost& view = walk.most_triangles;
    EXPECT_EQ(walk.stops, 1U);
    EXPECT_EQ(view.eye, (Point{at.x, 1.7, at.z}));
    EXPECT_GT(view.triangles, 1000U);
    EXPECT_GE(view.triangles, counted_by_hand(items, view, -0.1)[0]);
    EXPECT_LE(view.triangles, counted_by_hand(items, view, 0.1)[0]);
    EXPECT_GE(walk.most_calls.calls, counted_by_hand(items, walk.most_calls, -0.1)[1]);
    EXPECT_LE(walk.most_calls.calls, counted_by_hand(items, walk.most_calls, 0.1)[1]);
    for (const Point& forward : {Point{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}) {
      EXPECT_GE(view.triangles, counted_by_hand(items, {view.eye, forward}, -0.1)[0]);
    }
  }
}

TEST(Walk, FindsAThicketAndFailsItsBudget) {
  Recipe recipe = specks();
  recipe.shapes["thicket"] = {.circle = MapPoint{100, 30}, .radius = 3};
  recipe.layers.push_back({.name = "thicket",
                           .assets = {{.name = "thorn", .model = costing(1, 1000)}},
                           .density = 2,
                           .include = {"thicket"}});
  recipe.layers[1].style.cull = Range{8, 10};
  const Scene scene(recipe);
  const std::size_t thorns = of_layer(items_of(scatter(scene)), "thicket").size();
  CheckOptions options{.walk = WalkOptions{.step = 8}};
  const CheckReport free = check(scene, options);
  const ViewCost& worst = free.walk->most_triangles;
  EXPECT_EQ(free.total(), 0U);
  EXPECT_LT(map_distance(worst.eye, {100, 0, 30}), 15);
  EXPECT_EQ(worst.assets.at(0).asset, "thorn");
  EXPECT_EQ(worst.assets.at(0).triangles, 1000 * thorns);

  options.walk->triangle_budget = worst.triangles;
  options.walk->call_budget = free.walk->most_calls.calls;
  EXPECT_EQ(check(scene, options).total(), 0U);
  --*options.walk->triangle_budget;
  options.control.threads = 1;
  const CheckReport over = check(scene, options);
  EXPECT_GE(over.count(Fault::over_budget), 1U);
  EXPECT_EQ(over.findings.at(0).excess, 1);
  EXPECT_EQ(over.findings.at(0).view->eye, worst.eye);

  // A region holds the camera, and not what it sees.
  const CheckReport beside =
      check(scene, {.region = Region{90, 28, 92, 30}, .walk = WalkOptions{}});
  EXPECT_GT(beside.walk->most_triangles.triangles, 500 * thorns);
}

TEST(Walk, StopsNowhereTwice) {
  const CheckReport report = check(Scene(specks()), {.region = Region{0.1, 0.1, 127.3, 127.3},
                                                     .list = 5000,
                                                     .walk = WalkOptions{.triangle_budget = 0}});
  std::set<std::pair<long, long>> places;
  for (const Finding& finding : report.findings) {
    places.emplace(std::lround(finding.view->eye.x * 10), std::lround(finding.view->eye.z * 10));
  }
  EXPECT_EQ(places.size(), report.walk->stops);
}

TEST(Walk, EveryKindOfOutputGivesTheSameCount) {
  const TempFolder folder;
  const Scene scene(specks());
  const CheckOptions options{.walk = WalkOptions{.step = 32}};
  const ViewCost expected = check(scene, options).walk->most_triangles;
  Warnings warnings;
  for (const char* name : {"a.glb", "a.strew"}) {
    scatter(scene, *open_layout(folder / name));
    EXPECT_EQ(
        check(scene, read_layout(folder / name, warnings), options).walk->most_triangles.triangles,
        expected.triangles)
        << name;
  }
  build_world(scene, folder / "world", {.cell_size = 64});
  EXPECT_EQ(check(scene, read_world(folder / "world"), options).walk->most_triangles.triangles,
            expected.triangles);
}

TEST(Walk, RefusesAWalkThatCouldSeeNothing) {
  const Scene scene(specks());
  const auto walking = [&](const WalkOptions& walk) {
    return [&scene, walk] { check(scene, {.walk = walk}); };
  };
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"path", "no ground"}, walking({.path = {{-900, 0}}})));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"step", "limit"}, walking({.step = 0.01})));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"fov"}, walking({.field_of_view = 180})));
}

TEST(Walk, ABudgetFailsTheCommand) {
  const TempFolder folder;
  folder.write("flat.pgm", std::string("P5 2 2 255\n") + std::string(4, '\0'));
  folder.write("r.json",
               R"({"terrain": {"heightmap": "flat.pgm", "size": 50, "height_range": [0, 1]},
      "layers": [{"name": "trees", "spacing": 9}]})");
  const auto run = [&](const std::vector<std::string>& more) {
    std::vector<std::string> words{"check", "r.json"};
    words.insert(words.end(), more.begin(), more.end());
    return run_cli(folder.path(), words);
  };
  EXPECT_EQ(run({"--view-calls", "1000", "--step", "25"}).status, 0);
  const CliResult over =
      run({"--view-triangles", "10", "--path", "5,5,15,5", "--step", "5", "--json"});
  EXPECT_EQ(over.status, 1);
  const nlohmann::json report = nlohmann::json::parse(over.out);
  EXPECT_EQ(report["counts"]["over_budget"], 3);
  EXPECT_EQ(report["findings"][0]["view"], report["walk"]["most_triangles"]);
  run_cli(folder.path(), {"scatter", "r.json", "-o", "a.csv"});
  EXPECT_NE(run({"a.csv", "--walk"}).err.find("no clusters"), std::string::npos);
  EXPECT_EQ(run({"--step", "5"}).status, 2);
  EXPECT_EQ(run({"--walk", "--path", "5,5,15"}).status, 2);
}

}  // namespace
}  // namespace strew::test
