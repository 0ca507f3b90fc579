// Each arrangement against what can be worked out by hand.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "arrange/fixtures.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

Recipe along(Shape shape, Along rows) {
  Recipe recipe = one_layer(flat_terrain(100));
  recipe.shapes["line"] = std::move(shape);
  rows.shape = "line";
  recipe.layers[0].arrangement.along = std::move(rows);
  return recipe;
}

MapPoint front_of(const Item& item) {
  const Point tip = place_point(item, {0, 0, 1});
  return {tip.x - item.position.x, tip.z - item.position.z};
}

TEST(Along, RowsStandAtTheIntervalAndFaceTheWay) {
  const Items items = scatter_items(along({.path = {{10, 50}, {43, 50}, {90, 50}}, .width = 4},
                                          {.interval = 8, .offsets = {-1, 2}, .from_edge = true}));
  ASSERT_EQ(items.size(), 22);
  for (int i = 0; i <= 10; ++i) {
    EXPECT_EQ(nearest_of(items, {10.0 + 8 * i, 0, 47}), 0);
    EXPECT_EQ(nearest_of(items, {10.0 + 8 * i, 0, 54}), 0);  // Heading east, right is +Z.
  }
  for (const Item& item : items) {
    EXPECT_NEAR(front_of(item).x, 1, 1e-5);
  }
}

TEST(Arrangements, AnEmptyLayerGivesAReasonThatFitsIt) {
  Recipe recipe = along({.path = {{200, 50}, {300, 50}}}, {.interval = 8});
  recipe.layers[0].name = "posts";
  recipe.layers.push_back(layer_of("moss", plank("moss", 1, 1)));
  recipe.layers.back().arrangement.around = Around{.layer = "posts"};
  recipe.layers.push_back(layer_of("unsuited", plank("tree", 1, 1)));
  recipe.layers.back().spacing = 4;
  recipe.layers.back().arrangement.compete = Compete{.group = "trees", .suits = "0"};
  recipe.surfaces["cliff"] = {.model = plank("cliff", 4, 4).model, .position = {90, 0, 90}};
  recipe.layers.push_back(layer_of("ivy", plank("ivy", 1, 1)));
  recipe.layers.back().density = 1;
  recipe.layers.back().surfaces.on = {"cliff"};
  recipe.layers.back().surfaces.cover = Cover::whole;
  Report report;
  scatter(Scene(recipe), {.region = Region{0, 0, 20, 20}}, &report);
  EXPECT_EQ(report.warnings.size(), 0) << "a layer that is absent from a region is no surprise";
  scatter(Scene(recipe), {}, &report);
  ASSERT_EQ(report.warnings.size(), 3);
  const auto says = [&](std::size_t layer, const char* phrase) {
    const Message& warning = report.warnings[layer];
    return (warning.problem + warning.fix).find(phrase) != std::string::npos;
  };
  EXPECT_TRUE(says(0, "no place along \"line\""));
  EXPECT_TRUE(says(1, "no companion of \"posts\""));
  EXPECT_TRUE(says(2, "does not suit the place"));
  EXPECT_TRUE(says(2, "raise its \"suits\""));
}

TEST(Along, ALoopClosesEvenlyOnBothSidesAndCanFaceItsLine) {
  const Point centre{50, 0, 50};
  const Items items =
      scatter_items(along({.circle = MapPoint{50, 50}, .radius = 20},
                          {.interval = 3, .offsets = {-5, 5}, .facing = Facing::inward}));
  for (const double radius : {15, 25}) {
    const Items ring = only(items, [&](const Item& item) {
      return std::abs(map_distance(item.position, centre) - radius) < 0.05;
    });
    EXPECT_EQ(ring.size(), std::lround(2 * std::numbers::pi * radius / 3));
    EXPECT_NEAR(least_distance(ring), 3, 0.05);
    for (const Item& item : ring) {
      const MapPoint front = front_of(item);
      const double outward = front.x * (item.position.x - 50) + front.z * (item.position.z - 50);
      EXPECT_NEAR(outward / radius, radius < 20 ? 1 : -1, 0.01);
    }
  }
}

TEST(Along, AnOffsetIsOutsideARimHoweverItIsDrawnAndKeepsItsDistanceAtCorners) {
  Shape square{.polygon = {{30, 30}, {70, 30}, {70, 70}, {30, 70}}};
  const std::array<Point, 4> corners{{{30, 0, 30}, {70, 0, 30}, {70, 0, 70}, {30, 0, 70}}};
  for (int way = 0; way < 2; ++way) {
    const Items items = scatter_items(along(square, {.interval = 1, .offsets = {4}}));
    EXPECT_EQ(items.size(), 185);
    for (const Item& item : items) {
      EXPECT_NEAR(distance_to(corners, item.position), 4, 0.01);
    }
    std::reverse(square.polygon.begin(), square.polygon.end());
  }
}

TEST(Along, NothingStandsOnTheRoadInsideAHairpin) {
  const Items items = scatter_items(along({.path = {{10, 50}, {80, 50}, {80, 53}, {10, 53}}},
                                          {.interval = 1, .offsets = {-4, 4}}));
  EXPECT_GT(items.size(), 140);
  for (const Item& item : items) {
    EXPECT_FALSE(item.position.x < 83 && std::abs(item.position.z - 51.5) < 2.5) << item;
  }
}

TEST(Along, LengtheningAPathKeepsWhatStood) {
  const Along rows{.interval = 2, .offsets = {1}, .start = 0.5, .stray = 0.3};
  const Items before = scatter_items(along({.path = {{5, 5}, {35, 45}}}, rows));
  const Items after = scatter_items(along({.path = {{5, 5}, {35, 45}, {10, 90}}}, rows));
  EXPECT_EQ(before.size(), 25);
  EXPECT_LE(differences(before, after).size(), after.size() - before.size() + 1);
}

Recipe with_companions(const Around& around) {
  Recipe recipe = one_layer(flat_terrain(400));
  recipe.layers[0].grid_size = 20;
  recipe.layers[0].jitter = 0.3;
  recipe.layers[0].assets = {spike("old", 1.5F), spike("young", 0.5F)};
  recipe.layers.push_back(layer_of("pebbles", spike("pebble", 0.05F, 0.1F)));
  recipe.layers[1].arrangement.around = around;
  return recipe;
}

TEST(Around, CompanionsKeepTheirNumberDistanceAndParents) {
  const Items all = scatter_items(with_companions({"trees", 5.5, {1, 3}, {"old"}}));
  const Items parents = only(all, [](const Item& item) { return item.asset == "old"; });
  const Items pebbles = of_layer(all, "pebbles");
  EXPECT_NEAR(static_cast<double>(pebbles.size()) / parents.size(), 5.5, 0.15);
  for (const Item& pebble : pebbles) {
    EXPECT_NEAR(nearest_of(parents, pebble.position), 1.5 + 2, 1.001);
  }
}

TEST(Around, ACountIsExactAndTheFingerprintFollowsTheParents) {
  Recipe recipe = with_companions({"trees"});
  recipe.layers[1].count = 777;
  EXPECT_EQ(of_layer(scatter_items(recipe), "pebbles").size(), 777);
  const std::uint64_t before = Scene(recipe).info().layers[1].fingerprint;
  recipe.layers[0].density = 0.001;
  EXPECT_EQ(Scene(recipe).info().layers[1].fingerprint, before);
  recipe.layers[0].seed = "other";
  EXPECT_NE(Scene(recipe).info().layers[1].fingerprint, before);
}

TEST(Clumps, ShareASizeAndATintAndLeaveGapsBetween) {
  Recipe recipe = one_layer(flat_terrain(100));
  recipe.layers[0].density = 3;
  recipe.layers[0].arrangement.clumps = {10, Range{1.5, 2.5}, 0.5, 0.3, {0.5, 2}};
  recipe.layers[0].fields.tint = Tint{{"#000000", "#ffffff"}};
  std::map<float, Items> clumps;
  for (const Item& item : scatter_items(recipe)) {
    clumps[item.scale.x].push_back(item);
  }
  EXPECT_NEAR(clumps.size(), 52, 18);
  std::set<float> tints;
  for (const auto& [size, members] : clumps) {
    EXPECT_NEAR(size, 1.25, 0.75);
    tints.insert(members[0].attributes.at(0));
    for (const Item& item : members) {
      EXPECT_EQ(item.attributes, members[0].attributes);
      EXPECT_LE(map_distance(item.position, members[0].position), 5);
    }
  }
  EXPECT_GT(tints.size(), 0.9 * clumps.size());
}

Recipe two_species() {
  Recipe recipe{.terrain = flat_terrain(200)};
  for (const char* name : {"oaks", "pines"}) {
    recipe.layers.push_back(layer_of(name, spike(name)));
    recipe.layers.back().spacing = 2;
    recipe.layers.back().arrangement.compete = {"wood"};
  }
  return recipe;
}

TEST(Compete, SharesFollowSuitabilityAndLeaveNoGaps) {
  Recipe recipe = two_species();
  const std::size_t places = scatter_items(recipe).size();
  recipe.layers[0].arrangement.compete->suits = "3";
  const Items before = scatter_items(recipe);
  EXPECT_EQ(before.size(), places);
  EXPECT_NEAR(static_cast<double>(of_layer(before, "oaks").size()) / places, 0.75, 0.02);

  // Pines take the ground that oaks may not have, and nothing else changes.
  recipe.layers[0].fields.rules = {"x < 100"};
  const Items after = scatter_items(recipe);
  EXPECT_EQ(after.size(), places);
  for (const Item& item : differences(before, after)) {
    EXPECT_GE(item.position.x, 100);
  }

  recipe.layers[0].fields.rules.clear();
  recipe.layers[0].arrangement.compete->sharpness = 2;
  EXPECT_NEAR(static_cast<double>(of_layer(scatter_items(recipe), "oaks").size()) / places, 0.9,
              0.02);
}

Recipe logs_on(Terrain terrain, float length = 6, float width = 0.5F) {
  Recipe recipe{.terrain = std::move(terrain),
                .layers = {layer_of("logs", plank("log", length, width))}};
  recipe.layers[0].density = 0.2;
  recipe.layers[0].arrangement.rest = Rest{0.2};
  return recipe;
}

TEST(Rest, ABaseLiesInASlopeAndKeepsItsHeading) {
  const auto slope = [](double x, double z) { return 0.5 * x - 0.3 * z; };
  for (const bool along_x : {true, false}) {
    const float x = along_x ? 6 : 0.5F;
    const float z = along_x ? 0.5F : 6;
    Recipe recipe = logs_on(terrain_of(slope, 41, 41), x, z);
    recipe.layers[0].style.yaw = Range{30, 30};
    const Items logs = scatter_items(recipe);
    EXPECT_GT(logs.size(), 200);
    for (const Item& log : logs) {
      for (const Point& corner : corners_of(log, x, z)) {
        EXPECT_NEAR(corner.y, slope(corner.x, corner.z), 0.003);
      }
      const Point end = place_point(log, along_x ? Point{1, 0, 0} : Point{0, 0, 1});
      EXPECT_NEAR(
          std::atan2(end.x - log.position.x, end.z - log.position.z) * 180 / std::numbers::pi,
          along_x ? 120 : 30, 0.01);
    }
  }
}

TEST(Rest, NoLogBridgesADitchOrAHole) {
  for (const double floor : {-1.0, std::nan("")}) {
    const Items logs = scatter_items(
        logs_on(terrain_of([&](double x, double) { return x == 20 ? floor : 0; }, 41, 41)));
    EXPECT_GT(logs.size(), 150);
    for (const Item& log : logs) {
      EXPECT_EQ(place_point(log, {-3, 0, 0}).x < 20, place_point(log, {3, 0, 0}).x < 20) << log;
    }
  }
}

TEST(Rest, TheWholeLengthCountsAndNoMore) {
  Recipe recipe = logs_on(flat_terrain(80));
  recipe.shapes["camp"] = {.circle = MapPoint{40, 40}, .radius = 10};
  recipe.layers[0].exclude = {"camp"};
  recipe.layers[0].avoid = {{"logs", 0.2}};
  recipe.layers.push_back({.name = "grass", .assets = {spike("tuft", 0.05F)}, .density = 1});
  const Items free = of_layer(scatter_items(recipe), "grass");
  recipe.layers[1].avoid = {{"logs", 0.3}};
  recipe.layers.push_back(layer_of("fungi", spike("cap", 0.05F)));
  recipe.layers[2].arrangement.around = {"logs", 3, {0.05, 0.05}};
  const Items all = scatter_items(recipe);

  std::vector<std::array<Point, 4>> bases;
  const auto from_logs = [&](const Point& point) {
    double least = HUGE_VAL;
    for (const auto& base : bases) {
      least = map_distance(base[0], point) < 8 ? std::min(least, distance_to(base, point)) : least;
    }
    return least;
  };
  for (const Item& log : of_layer(all, "logs")) {
    for (int i = -30; i <= 30; ++i) {
      EXPECT_GE(from_logs(place_point(log, {i / 10.0, 0, 0.25})), 0.199) << log;
    }
    bases.push_back(corners_of(log, 6, 0.5));
  }
  EXPECT_GT(bases.size(), 100);
  for (const auto& base : bases) {
    EXPECT_GE(distance_to(base, {40, 0, 40}), 10);
  }
  const Items clear =
      only(free, [&](const Item& tuft) { return from_logs(tuft.position) >= 0.35; });
  EXPECT_EQ(differences(of_layer(all, "grass"), clear), Items{});
  for (const Item& cap : of_layer(all, "fungi")) {
    EXPECT_NEAR(from_logs(cap.position), 0.05, 0.001);
  }
}

TEST(Arrangement, FaultsNameTheirKey) {
  const auto refused = [](const Recipe& recipe, std::initializer_list<std::string_view> phrases) {
    return fails_with(ErrorKind::usage, phrases, [&] { const Scene scene(recipe); });
  };
  EXPECT_TRUE(refused(with_companions({"tres"}), {"layers[1].around.layer", "trees"}));
  EXPECT_TRUE(refused(with_companions({"pebbles"}), {"cycle"}));
  EXPECT_TRUE(
      refused(with_companions({.layer = "trees", .assets = {"odl"}}), {"assets[0]", "old"}));
  const Shape line{.path = {{0, 0}, {9, 0}}};
  EXPECT_TRUE(refused(along(line, {.interval = 0}), {"along.interval"}));
  EXPECT_TRUE(refused(along(line, {.interval = 1, .start = 10}), {"long enough"}));
  Recipe recipe = along(line, {.interval = 1});
  recipe.layers[0].density = 1;
  EXPECT_TRUE(refused(recipe, {"layers[0].density", "along"}));
  recipe = two_species();
  recipe.layers[1].spacing = 3;
  EXPECT_TRUE(refused(recipe, {"layers[1].spacing", "oaks"}));
  recipe = logs_on(flat_terrain(10));
  recipe.layers[0].style.align = 1;
  EXPECT_TRUE(refused(recipe, {"layers[0].align", "rest"}));
}

}  // namespace
}  // namespace strew::test
