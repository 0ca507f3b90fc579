// Each source against an analytic surface or a plain search, and each thing that a field drives.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "field/fixtures.hpp"
#include "field/source.hpp"

namespace strew::test {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

// 200 m square about zero, with unequal spacings.
Recipe surface(const std::function<double(double, double)>& height) {
  return recipe_on(terrain_of(height, 201, 161, {1, 1.25}, {-100, 0, -100}));
}

double worst_in(const Region& region, const Recipe& recipe, const char* text, double expected) {
  return worst_error(recipe, text, points_in(region, 500),
                     [&](double, double) { return expected; });
}

constexpr Region kMiddle{-60, -60, 60, 60};

TEST(TerrainFields, OfPlanesThatFaceEveryWay) {
  for (const double bearing : {10, 80, 135, 200, 290}) {
    const double fall = std::tan(25 * kDegree);
    const auto height = [&](double x, double z) {
      return fall * (z * std::cos(bearing * kDegree) - x * std::sin(bearing * kDegree));
    };
    const Recipe recipe = surface(height);
    const Region to_the_edge{-100, -60, 100, 60};
    EXPECT_LT(worst_error(recipe, "height", points_in(kMiddle, 500), height), 3e-4);
    for (const char* slope : {"slope", "slope(1)", "slope(12)"}) {
      EXPECT_LT(worst_in(to_the_edge, recipe, slope, 25), 1e-3) << slope;
    }
    EXPECT_LT(worst_in(to_the_edge, recipe, "aspect", bearing), 2e-3);
    EXPECT_LT(worst_in(to_the_edge, recipe, "aspect(5)", bearing), 2e-3);
    EXPECT_LT(worst_in(kMiddle, recipe, "facing(80)", 0.5 + std::cos((bearing - 80) * kDegree) / 2),
              1e-4);
    for (const char* none : {"curvature", "relief", "occlusion"}) {
      EXPECT_LT(worst_in(to_the_edge, recipe, none, 0), 1e-4) << none;
    }
    const double lit =
        std::cos(25 * kDegree) * std::sin(50 * kDegree) +
        std::sin(25 * kDegree) * std::cos(50 * kDegree) * std::cos((bearing - 250) * kDegree);
    EXPECT_LT(worst_in(kMiddle, recipe, "light(250, 50)", lit), 1e-4);
  }
}

TEST(TerrainFields, OfADomeAndAFunnel) {
  const Recipe dome = surface([](double x, double z) { return -(x * x + 3 * z * z) / 1000; });
  EXPECT_LT(worst_in(kMiddle, dome, "curvature(10)", 0.8), 1e-3);
  EXPECT_LT(worst_in(kMiddle, dome, "relief(10)", 0.75 * 0.4), 1e-3);
  EXPECT_LT(worst_error(
                dome, "slope(1)", points_in({20, 20, 60, 60}, 500),
                [](double x, double z) { return std::atan(std::hypot(x, 3 * z) / 500) / kDegree; }),
            1e-3);
  // From the bottom of a cone, the sky under its walls is the sine of their angle.
  const Recipe funnel =
      surface([](double x, double z) { return std::hypot(x, z) * std::tan(30 * kDegree); });
  EXPECT_NEAR(value_at(funnel, "occlusion(50)", {0, 0}), 0.5, 1e-4);
}

TEST(TerrainFields, SunFollowsTheLatitudeAndAWallCastsAShadow) {
  // Over an equinox, ground gets the cosine of the angle between its normal and the noon sun.
  const Recipe flat = surface([](double, double) { return 0; });
  const Recipe south = surface([](double, double z) { return -z * std::tan(20 * kDegree); });
  EXPECT_NEAR(value_at(flat, "sun", {0, 0}), std::cos(45 * kDegree), 1e-5);
  EXPECT_NEAR(value_at(south, "sun(50)", {0, 0}), std::cos(30 * kDegree), 1e-5);
  EXPECT_NEAR(value_at(south, "sun(-10)", {0, 0}), std::cos(30 * kDegree), 1e-5);

  const Recipe wall = surface([](double x, double) { return x >= 0 ? 20 : 0; });
  EXPECT_EQ(worst_in({-14, -50, -3, 50}, wall, "light(90, 45)", 0), 0);
  EXPECT_LT(worst_in({-90, -50, -23, 50}, wall, "light(90, 45)", std::sqrt(0.5)), 1e-5);
  EXPECT_LT(worst_in({-14, -50, -3, 50}, wall, "light(270, 45)", std::sqrt(0.5)), 1e-5);
}

TEST(TerrainFields, FlowIsTheLengthOfSlopeThatDrainsThroughAPoint) {
  const Recipe plane = surface([](double x, double) { return -x / 5; });
  EXPECT_LT(worst_error(plane, "flow / (x + 100.5)", points_in({-50, -30, 90, 30}, 500),
                        [](double, double) { return 1; }),
            0.02);
  // A cone spreads the water of a disc over its rim: half the radius.
  const Recipe cone = surface([](double x, double z) { return -std::hypot(x, z) / 3; });
  EXPECT_LT(worst_error(cone, "flow / sqrt(x * x + z * z)", points_in({-60, 30, 60, 70}, 500),
                        [](double, double) { return 0.5; }),
            0.1);
  // All of a valley's water leaves by its mouth, though a pit and a dam lie in the way.
  const Recipe valley = surface([](double x, double z) {
    return std::abs(x) / 2 - z / 10 + (std::abs(z) < 5 ? 3 : 0) -
           (std::hypot(x, z + 40) < 6 ? 9 : 0);
  });
  EXPECT_NEAR(value_at(valley, "flow", {0, 100}), 200 * 200, 200 * 200 * 0.15);
}

// Flow over a grid a metre apart, by a plain priority queue.
std::vector<double> plain_flow(std::vector<float> levels, int side) {
  constexpr std::array<std::array<int, 2>, 8> kWays{
      {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
  const auto beside = [&](int at, const std::array<int, 2>& way) {
    const int x = at % side + way[0];
    const int z = at / side + way[1];
    const bool inside = x >= 0 && x < side && z >= 0 && z < side;
    return inside && !std::isnan(levels[z * side + x]) ? z * side + x : -1;
  };
  std::set<std::tuple<float, std::size_t, int>> shore;
  std::map<int, int> came_from;
  const auto reach = [&](int at, int from) {
    if (at >= 0 && !std::isnan(levels[at]) && came_from.emplace(at, from).second) {
      levels[at] = from < 0 ? levels[at] : std::max(levels[at], levels[from]);
      shore.emplace(levels[at], came_from.size(), at);
    }
  };
  for (int at = 0; at < side * side; ++at) {
    if (std::any_of(kWays.begin(), kWays.begin() + 4,
                    [&](const auto& way) { return beside(at, way) < 0; })) {
      reach(at, -1);
    }
  }
  std::deque<int> falling;
  while (!shore.empty()) {
    falling.push_front(std::get<2>(shore.extract(shore.begin()).value()));
    for (const auto& way : kWays) {
      reach(beside(falling.front(), way), falling.front());
    }
  }
  std::vector<double> flow(levels.size());
  for (const int at : falling) {
    const double cells = flow[at] + 1;
    const auto pull = [&](const std::array<int, 2>& way) {
      const double drop = beside(at, way) < 0 ? 0 : levels[at] - levels[beside(at, way)];
      return drop > 0 ? std::pow(drop / std::hypot(way[0], way[1]), 2) : 0;
    };
    const double total = std::transform_reduce(kWays.begin(), kWays.end(), 0.0, std::plus(), pull);
    MapPoint step;
    for (const auto& way : kWays) {
      if (const double share = pull(way) / total; share > 0) {
        flow[beside(at, way)] += cells * share;
        step = {step.x + share * way[0], step.z + share * way[1]};
      }
    }
    if (total == 0 && came_from[at] >= 0) {
      flow[came_from[at]] += cells;
    }
    flow[at] = cells * (total > 0 ? std::hypot(step.x, step.z) : 1);
  }
  return flow;
}

TEST(TerrainFields, FlowOverPitsFlatsAndHolesIsThatOfAPlainFlood) {
  constexpr int kSide = 24;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    std::vector<float> levels(std::size_t{kSide} * kSide);
    for (float& level : levels) {
      const double height = dice.between(-3, 3);
      level =
          dice.chance(0.02) ? NAN : static_cast<float>(seed % 2 == 0 ? std::round(height) : height);
    }
    const Terrain terrain = terrain_of(
        [&](double x, double z) { return levels[std::lround(z * kSide + x)]; }, kSide, kSide);
    std::vector<float> found(levels.size());
    field::make_flow_raster(terrain)->read({0, 0, kSide, kSide}, found.data());
    const std::vector<double> expected = plain_flow(levels, kSide);
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_NEAR(found[i], expected[i], 1e-3) << "seed " << seed << ", sample " << i;
    }
  }
}

TEST(TerrainFields, AMapThatIsKeptReadsAsOneThatIsNot) {
  const field::TerrainMap plain = field::make_occlusion_map(hills(1, 150, 70), 9);
  const field::TerrainMap kept = field::TerrainMaps().named("a", plain);
  ASSERT_NE(kept.raster, plain.raster);
  Dice dice(1);
  for (int turn = 0; turn < 50; ++turn) {
    Window window{dice.below(150), dice.below(70)};
    window.columns = 1 + dice.below(150 - window.column);
    window.rows = 1 + dice.below(70 - window.row);
    std::vector<float> expected(std::size_t{1} * window.columns * window.rows);
    std::vector<float> found = expected;
    plain.raster->read(window, expected.data());
    kept.raster->read(window, found.data());
    ASSERT_EQ(found, expected);
  }
}

TEST(TerrainFields, HolesAndTheWorldBeyondHaveNoValueAndSpoilNoOther) {
  const Recipe recipe =
      surface([](double x, double z) { return std::hypot(x, z) < 5 ? NAN : x / 4; });
  const Scene scene(recipe);
  for (const char* text : {"height", "slope(8)", "occlusion", "sun", "flow", "1"}) {
    const std::vector<MapPoint> points{{0, 0}, {101, 0}, {NAN, 0}, {8, 0}, {100, 100}};
    const std::vector<float> values = Field(scene, text).at(points);
    EXPECT_TRUE(std::isnan(values[0]) && std::isnan(values[1]) && std::isnan(values[2])) << text;
    EXPECT_TRUE(std::isfinite(values[3] + values[4])) << text;
  }
  EXPECT_NEAR(value_at(recipe, "slope(8)", {8, 0}), std::atan(0.25) / kDegree, 1e-3);
}

TEST(Noise, IsEvenlySpreadAndSmoothNearZeroAndFarFromIt) {
  for (const double origin : {-2000.0, 5e6}) {
    const Scene scene(recipe_on(
        terrain_of([](double, double) { return 0; }, 2, 2, {4000, 4000}, {origin, 0, origin})));
    const std::vector<MapPoint> points =
        points_in({origin, origin, origin + 3990, origin + 3990}, 20000);
    std::vector<MapPoint> beside = points;
    std::for_each(beside.begin(), beside.end(), [](MapPoint& point) { point.x += 0.01; });
    for (const std::string text :
         {"noise(10, 1)", "noise(10)", "noise(30, 5, 0.8)", "cell_value(10)", "random"}) {
      std::vector<float> values = Field(scene, text).at(points);
      const std::vector<float> next = Field(scene, text).at(beside);
      for (std::size_t i = 0; i < values.size() && text.starts_with("noise"); ++i) {
        ASSERT_NEAR(values[i], next[i], 0.02) << text;
      }
      std::sort(values.begin(), values.end());
      for (int tenth = 1; tenth < 10; ++tenth) {
        EXPECT_NEAR(values[2000 * tenth], tenth / 10.0, 0.04) << text;
      }
    }
    double apart = 0;
    for (const float value : Field(scene, "abs(noise(10) - noise(10, seed = 1))").at(points)) {
      apart += value / 20000;
    }
    EXPECT_NEAR(apart, 1.0 / 3, 0.02);  // As for any two unrelated uniform numbers.
  }
}

TEST(Noise, CellsChangeTheirValueOnlyAtTheirBorders) {
  const Scene scene(recipe_on(flat_terrain(200)));
  const FieldImageOptions options{.columns = 401};
  const Image value = Field(scene, "cell_value(20)").image(options);
  const Image border = Field(scene, "20 * cell_border(20)").image(options);
  const Image centre = Field(scene, "20 * cells(20)").image(options);
  std::vector<float> distinct = value.values;
  std::sort(distinct.begin(), distinct.end());
  EXPECT_NEAR(std::unique(distinct.begin(), distinct.end()) - distinct.begin(), 120, 12);
  for (std::size_t i = 401; i < value.values.size(); ++i) {
    ASSERT_NEAR(centre.values[i], centre.values[i - 401], 0.51);
    ASSERT_NEAR(border.values[i], border.values[i - 401], 0.51);
    ASSERT_TRUE(value.values[i] == value.values[i - 401] || border.values[i] <= 0.51);
  }
}

TEST(Images, GiveWeightsOrTheirOwnUnits) {
  Recipe recipe = recipe_on(flat_terrain(100));
  const SharedRaster rising = make_raster(std::vector<std::uint8_t>{0, 255, 0, 255}, 2, 2);
  recipe.masks = {{"heat", {.weights = rising, .file = {.value_range = Range{-10, 30}}}},
                  {"west", {.weights = rising, .invert = true, .threshold = 0.6}}};
  EXPECT_FLOAT_EQ(value_at(recipe, "image(heat)", {75, 9}), 20);
  EXPECT_EQ(value_at(recipe, "west", {39, 9}), 1);
  EXPECT_EQ(value_at(recipe, "west", {41, 9}), 0);
  const Image image =
      Field(Scene(recipe), "heat").image({.region = Region{50, 0, 100, 25}, .columns = 3});
  EXPECT_EQ(image.values, (std::vector<float>{0.5, 0.75, 1, 0.5, 0.75, 1}));
}

TEST(LayerFields, AgreeWithLookingAtEveryInstance) {
  Recipe recipe = recipe_on(flat_terrain(300));
  Layer& trees = recipe.layers[0];
  trees = {.name = "trees", .assets = {spike("wide", 2), spike("thin", 0.5)}, .density = 0.02};
  trees.fields = {.rules = {"noise(90) > 0.4"}, .size = "mix(0.5, 2, x / 300)"};
  const Items items = scatter_items(recipe);
  const std::vector<MapPoint> points = points_in({0, 0, 300, 300}, 1500);
  const auto check = [&](const char* text, double start, const auto& fold) {
    const auto expected = [&](double x, double z) {
      double value = start;
      for (const Item& item : items) {
        value = fold(value, map_distance(item.position, {x, 0, z}), item.footprint);
      }
      return value;
    };
    EXPECT_LT(worst_error(recipe, text, points, expected), 1e-4) << text;
  };
  check("nearest(trees, 25)", 25, [](double least, double apart, double radius) {
    return std::clamp(apart - radius, 0.0, least);
  });
  check("count(trees, 12)", 0,
        [](double count, double apart, double) { return count + (apart < 12 ? 1 : 0); });
  check("cover(trees, 2)", 0, [](double sum, double apart, double radius) {
    return std::min(sum + std::clamp(2 - apart / radius, 0.0, 1.0), 1.0);
  });
}

TEST(Driving, RulesMultiplyTheDensityAndAreCountedByName) {
  Recipe recipe = recipe_on(flat_terrain(200));
  recipe.fields["east"] = "x / 100 - 0.5";
  recipe.layers[0].density = 1;
  recipe.layers[0].fields.rules = {"east", "0.5"};
  Report report;
  const Items items = items_of(scatter(Scene(recipe), {.full_report = true}, &report));
  for (const auto& [from, share] : {std::pair{0, 0.0}, {50, 0.125}, {100, 0.375}, {150, 0.5}}) {
    const double low = from;
    const Items strip = only(items, [&](const Item& item) {
      return item.position.x >= low && item.position.x < low + 50;
    });
    EXPECT_NEAR(strip.size(), share * 10000, share * 800);
  }
  const std::vector<RuleReport>& rules = report.layers[0].rules;
  EXPECT_EQ(rules.at(0).rule, "rule east");
  EXPECT_NEAR(rules[0].taken, 20000, 600);
  EXPECT_EQ(rules.at(1).rule, "rule 0.5");
  EXPECT_NEAR(rules[1].taken, 10000, 400);

  recipe.layers[0].fields.rules = {"1", "east > 9"};
  scatter(Scene(recipe), {}, &report);
  EXPECT_EQ(report.layers[0].candidates, 0);  // Its ceiling spares them all.
  EXPECT_NE(report.warnings.at(0).text().find("rules[1]"), std::string::npos);
}

TEST(Driving, SizeTintLeanAssetsAndAttributes) {
  Recipe recipe = recipe_on(terrain_of([](double x, double) { return x / 10; }, 2, 2, {100, 100}));
  Layer& layer = recipe.layers[0];
  layer.density = 0.5;
  layer.assets = {spike("north"), spike("south")};
  layer.assets[0].suits = "z < 60";
  layer.assets[1].suits = "3 * (40 < z < 90)";
  layer.fields = {.size = "mix(0.5, 2, x / 100)",
                  .tint = Tint{{"#f00", "#00ff80"}, "x / 100"},
                  .lean = Lean{"z / 5"},
                  .attributes = {{"up", "height"}}};
  const Layout layout = scatter(Scene(recipe));
  ASSERT_EQ(layout.info.attributes.size(), 2);
  EXPECT_EQ(layout.info.attributes[0].name, "tint");
  std::array<double, 2> shared{};
  for (const Item& item : items_of(layout)) {
    const auto [x, y, z] = item.position;
    ASSERT_NEAR(item.scale.y, 0.5 + 1.5 * x / 100, 1e-5);
    ASSERT_NEAR(item.attributes.at(0), 1 - x / 100, 1e-5);
    ASSERT_NEAR(item.attributes.at(2), 0.21586 * x / 100, 1e-5);
    ASSERT_NEAR(item.attributes.at(3), x / 10, 1e-3);
    const Point tip = place_point(item, {0, 1 / item.scale.y, 0});
    ASSERT_NEAR(tip.x - x, -std::sin(z / 5 * kDegree), 1e-5);  // Downhill.
    ASSERT_NEAR(tip.z, z, 1e-5);
    ASSERT_TRUE(item.asset == "north" ? z < 60 : z > 40 && z < 90);
    shared.at(item.asset == "north" ? 0 : 1) += z > 40 && z < 60 ? 1 : 0;
  }
  EXPECT_NEAR(shared[1] / shared[0], 3, 0.6);

  recipe.shapes["river"] = {.path = {{0, 120}, {100, 120}}};
  layer.fields.lean = Lean{"30", "toward(river, 200)"};
  const Item item = scatter_items(recipe).at(0);
  EXPECT_NEAR(place_point(item, {0, 1 / item.scale.y, 0}).z - item.position.z, 0.5, 1e-4);
}

TEST(Driving, FootprintsThatGrowStillKeepApart) {
  for (const bool grid : {false, true}) {
    Recipe recipe = recipe_on(hills(3, 101, 101));
    Layer& layer = recipe.layers[0];
    layer = {.name = "rocks", .assets = {spike("rock", 0.5F)}, .density = 0.05};
    layer.grid_size = grid ? std::optional(4.2) : std::nullopt;
    layer.avoid = {{"rocks", 0.1}};
    layer.fields.size = "if(random > 0.5 and slope > 3, 4, 0.5)";
    const Items items = scatter_items(recipe);
    EXPECT_GT(only(items, [](const Item& item) { return item.footprint > 1.9; }).size(), 40);
    EXPECT_GE(least_distance(items, true), 0.1 - 1e-6);
  }
}

}  // namespace
}  // namespace strew::test
