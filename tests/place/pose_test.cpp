// Heights, rotations and sinking, against terrains whose answers are known.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "support/worlds.hpp"

namespace strew::test {
namespace {

constexpr double kRadians = std::numbers::pi / 180;
constexpr double kRounding = 0.0003;

// A layer on a plane that rises toward +X.
Recipe on_incline(double degrees) {
  Recipe recipe = one_layer(
      terrain_of([&](double x, double) { return x * std::tan(degrees * kRadians); }, 41, 41));
  recipe.layers[0].density = 0.3;
  return recipe;
}

double depth_of(const Recipe& recipe, const Item& item) {
  return ground_height(recipe.terrain, item.position.x, item.position.z) - item.position.y;
}

// The least and the most of a measure, over a layout that is not empty.
Range range_of(const Recipe& recipe, const std::function<double(const Item&)>& measure) {
  Range range{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
  const Items items = scatter_items(recipe);
  EXPECT_GT(items.size(), 20);
  for (const Item& item : items) {
    range = {std::min(range.min, measure(item)), std::max(range.max, measure(item))};
  }
  return range;
}

Range depths_of(const Recipe& recipe) {
  return range_of(recipe, [&](const Item& item) { return depth_of(recipe, item); });
}

void expect_range(const Range& actual, const Range& expected, double tolerance) {
  EXPECT_NEAR(actual.min, expected.min, tolerance);
  EXPECT_NEAR(actual.max, expected.max, tolerance);
}

TEST(Ground, AQuadsCentreFollowsItsTriangulation) {
  Recipe recipe =
      one_layer({.heights = make_raster(std::vector<float>{0, 10, 0, 10, 0, 10}, 3, 2)});
  recipe.layers[0].density = 1;
  const auto centres = [&](Triangulation kind) {
    recipe.terrain.triangulation = kind;
    const Scene scene(recipe);
    return std::pair(scene.ground_at({0.5, 0.5})->height, scene.ground_at({1.5, 0.5})->height);
  };
  EXPECT_EQ(centres(Triangulation::main), std::pair(0.0, 10.0));
  EXPECT_EQ(centres(Triangulation::anti), std::pair(10.0, 0.0));
  EXPECT_EQ(centres(Triangulation::checker), std::pair(0.0, 0.0));
  EXPECT_EQ(centres(Triangulation::bilinear), std::pair(5.0, 5.0));
  EXPECT_FALSE(Scene(recipe).ground_at({2.1, 0.5}));
}

TEST(Ground, IntegerSamplesSpanTheHeightRange) {
  Recipe recipe = one_layer(
      {.heights = make_raster(std::vector<std::uint16_t>{0, 32768, 65535, 0, 32768, 65535}, 3, 2),
       .size = MapPoint{200, 50},
       .height_range = Range{-100, 8000},
       .origin = {10, 5, 20}});
  recipe.layers[0].density = 1;
  const Scene scene(recipe);
  EXPECT_EQ(scene.ground_at({10, 20})->height, -95);
  EXPECT_NEAR(scene.ground_at({110, 20})->height, -95 + 8100 * 32768.0 / 65535, kRounding);
  EXPECT_EQ(scene.ground_at({210, 70})->height, 8005);
}

TEST(Ground, OriginsLieOnItAtAnySpacingAndDistanceFromZero) {
  for (const Point origin : {Point{}, Point{500'000.3, 2000, -77}, Point{-5e6, -300, 5e6}}) {
    for (const MapPoint spacing : {MapPoint{0.3, 1.95}, MapPoint{4, 0.3}}) {
      for (int kind = 0; kind < 4; ++kind) {
        Recipe recipe = one_layer(hills(3, 40, 50, spacing, origin));
        recipe.terrain.triangulation = static_cast<Triangulation>(kind);
        recipe.layers[0].density = 0.5;
        recipe.layers[0].style.sink = false;
        expect_range(depths_of(recipe), {0, 0}, kPositionStep / 2 + 1e-5);
      }
    }
  }
}

TEST(Ground, SlopeAndHeightKeepExactlyTheCandidatesInRange) {
  for (int kind = 0; kind < 4; ++kind) {
    Recipe recipe = one_layer(hills(5, 90, 90, {1.3, 0.9}));
    recipe.terrain.triangulation = static_cast<Triangulation>(kind);
    recipe.layers[0].spacing = 1;
    recipe.layers[0].style.sink = false;
    const Items expected = only(scatter_items(recipe), [&](const Item& item) {
      const double slope = ground_slope(recipe.terrain, item.position.x, item.position.z);
      return slope >= 12 && slope <= 25 && item.position.y >= 4 && item.position.y <= 11;
    });
    recipe.layers[0].slope = Band{{12, 25}};
    recipe.layers[0].height = Band{{4, 11}};
    EXPECT_GT(expected.size(), 1000);
    EXPECT_EQ(differences(scatter_items(recipe), expected), Items{});
  }
}

TEST(Ground, RaisingAHillChangesOnlyHeights) {
  Recipe recipe = on_incline(0);
  const Items before = scatter_items(recipe);
  recipe.terrain = hills(1, 41, 41);
  Items after = scatter_items(recipe);
  for (Item& item : after) {
    EXPECT_NE(std::exchange(item.position.y, 0), 0);
  }
  EXPECT_EQ(differences(before, after), Items{});
}

TEST(Ground, ExtendingItMovesNothing) {
  Recipe recipe = on_incline(0);
  recipe.layers[0].spacing = 1.2;
  recipe.layers[0].avoid = {{"trees", 1}};
  const Items small = scatter_items(recipe);
  recipe.terrain = terrain_of([](double, double) { return 0; }, 3, 3, {70, 90}, {-33, 0, -51});
  EXPECT_EQ(differences(scatter_items(recipe, {.region = Region{0, 0, 40, 40}}), small), Items{});
}

TEST(Ground, NothingStandsInOrOverhangsAHole) {
  Recipe recipe = on_incline(10);
  recipe.layers[0].density = 20;
  recipe.layers[0].style = {.footprint = 0.8, .sink = false};
  const Items whole = scatter_items(recipe);
  recipe.terrain.heights = changed(*recipe.terrain.heights, [](int column, int row, float stored) {
    return column >= 10 && column <= 12 && row == 20 ? std::nanf("") : stored;
  });
  const Items clear = only(whole, [](const Item& item) {
    const Point& p = item.position;
    return map_distance(p, {std::clamp(p.x, 9.0, 13.0), 0, std::clamp(p.z, 19.0, 21.0)}) >= 0.8;
  });
  EXPECT_GT(whole.size() - clear.size(), 300);
  EXPECT_EQ(differences(scatter_items(recipe), clear), Items{});
  EXPECT_FALSE(Scene(recipe).ground_at({9.1, 19.1}));
}

TEST(Sinking, IsTheFootprintTimesTheGradient) {
  Recipe recipe = on_incline(35);
  Style& style = recipe.layers[0].style;
  style.footprint = 0.5;
  expect_range(depths_of(recipe), {0.3501, 0.3501}, kRounding);
  style.scale = Scale{{1, 1}, {5, 5}, {2, 2}, false};
  expect_range(depths_of(recipe), {0.7002, 0.7002}, kRounding);
  style.align = 1;
  expect_range(depths_of(recipe), {0, 0}, kRounding);
  style.y_offset = Range{0.25, 1};
  expect_range(depths_of(recipe), {-1, -0.25}, 0.02);
}

TEST(Sinking, SettlesAWideRockOnARidgeAndFindsAPitUnderIt) {
  Recipe recipe = on_incline(0);
  recipe.layers[0].style = {.footprint = 3, .max_sink = 10};
  recipe.terrain = terrain_of([](double x, double) { return -std::abs(x - 20) / 2; }, 41, 41);
  expect_range(depths_of(recipe), {1.5, 1.5}, kRounding);

  recipe.terrain =
      terrain_of([](double x, double z) { return x == 20 && z == 20 ? -2 : 0; }, 41, 41);
  for (const Item& item : scatter_items(recipe)) {
    const double from_pit = map_distance(item.position, {20, 0, 20});
    if (from_pit <= 3 || from_pit > 4.5) {
      EXPECT_NEAR(item.position.y, from_pit <= 3 ? -2 : 0, kRounding) << item;
    }
  }
}

TEST(Sinking, RejectsWhatHangsOverACliffsLip) {
  Recipe recipe = on_incline(0);
  recipe.terrain = terrain_of([](double x, double) { return x <= 20 ? 30 : 0; }, 41, 41);
  recipe.layers[0].density = 10;
  recipe.layers[0].height = Band{{16, 30}};  // Not the foot of the cliff.
  recipe.layers[0].style.footprint = 1;
  const auto x_of = [](const Item& item) { return item.position.x; };
  // The spike is 4 m tall, so it may sink 2 m, and the cliff falls 30 m in each metre.
  EXPECT_NEAR(range_of(recipe, x_of).max, 19 + 2.0 / 30, 0.01);
  recipe.layers[0].style.max_sink = 15;
  EXPECT_NEAR(range_of(recipe, x_of).max, 19.5, 0.01);
}

TEST(Rotation, AlignsToTheNormalUpToTheCap) {
  Recipe recipe = on_incline(30);
  Style& style = recipe.layers[0].style;
  expect_range(range_of(recipe, tilt_of), {0, 0}, 0);
  style.align_max = 10;
  expect_range(range_of(recipe, tilt_of), {10, 10}, 1e-3);
  style.align = 0.2;
  expect_range(range_of(recipe, tilt_of), {6, 6}, 1e-3);
  style = {.align = 1};
  const auto tip_x = [](const Item& item) {
    return place_point(item, {0, 1, 0}).x - item.position.x;
  };
  expect_range(range_of(recipe, tip_x), {-0.5, -0.5}, 1e-4);
  recipe = on_incline(70);
  recipe.layers[0].style.align = 1;
  expect_range(range_of(recipe, tilt_of), {70, 70}, 1e-3);
}

TEST(Rotation, YawTiltAndScaleFillTheirRanges) {
  Recipe recipe = on_incline(0);
  recipe.layers[0].density = 5;
  Style& style = recipe.layers[0].style;
  style.yaw = Range{-20, 130};
  const auto yaw_of = [](const Item& item) {
    const Point front = place_point(item, {0, 0, 1});
    return std::atan2(front.x - item.position.x, front.z - item.position.z) / kRadians;
  };
  expect_range(range_of(recipe, yaw_of), {-20, 130}, 0.2);
  style.tilt = 7;
  EXPECT_NEAR(range_of(recipe, tilt_of).max, 6.99, 0.0101);
  const auto norm_of = [](const Item& item) {
    const auto [x, y, z, w] = item.rotation;
    return x * x + y * y + z * z + w * w;
  };
  expect_range(range_of(recipe, norm_of), {1, 1}, 1e-6);
  style.scale = Scale{{0.8, 1.3}};
  expect_range(range_of(recipe, [](const Item& item) { return item.scale.y; }), {0.8, 1.3}, 0.001);
  const auto stretch = [](const Item& item) { return item.scale.x / item.scale.z; };
  expect_range(range_of(recipe, stretch), {1, 1}, 0);
}

TEST(Rotation, AnAssetOverridesItsLayer) {
  Recipe recipe = on_incline(20);
  Layer& layer = recipe.layers[0];
  layer.style = {.scale = Scale{{2, 2}}, .align = 1};
  layer.assets.push_back(spike("post"));
  layer.assets[1].style = {.align = 0, .sink = false};
  for (const Item& item : scatter_items(recipe)) {
    EXPECT_NEAR(tilt_of(item), item.asset == "post" ? 0 : 20, 1e-3);
    EXPECT_NEAR(depth_of(recipe, item), 0, kRounding);
    EXPECT_EQ(item.scale.y, 2);
  }
}

TEST(Rotation, FollowsADirectionField) {
  Recipe recipe = on_incline(0);
  const auto even = [](std::uint8_t value) { return make_raster(std::vector{value}, 1, 1); };
  recipe.layers[0].direction =
      LayerDirection{.red = even(0), .green = even(128), .lean = 30, .yaw = true};
  for (const Item& item : scatter_items(recipe)) {
    EXPECT_NEAR(place_point(item, {0, 1, 0}).x - item.position.x, -0.5, 1e-5);
    EXPECT_NEAR(place_point(item, {0, 0, 1}).x - item.position.x, -std::sqrt(0.75), 1e-5);
  }
  recipe.layers[0].direction->red = even(127);
  expect_range(range_of(recipe, tilt_of), {0, 0}, 0);
}

}  // namespace
}  // namespace strew::test
