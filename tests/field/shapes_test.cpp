// Shapes against a plain search of every edge.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "field/fixtures.hpp"
#include "shape/shape_set.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

Shape many_shapes(Dice& dice, const Region& region, std::size_t count, double size) {
  std::vector<Shape> parts(count);
  std::generate(parts.begin(), parts.end(),
                [&] { return random_shape(dice, region, size, false); });
  return {.parts = std::make_shared<const std::vector<Shape>>(std::move(parts))};
}

TEST(Shapes, DistancesAgreeWithLookingAtEveryEdge) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const double origin = seed % 3 == 0 ? 5e6 : -100;
    const Region region{origin, origin, origin + 200, origin + 200};
    Recipe recipe = recipe_on(
        terrain_of([](double, double) { return 0; }, 2, 2, {200, 200}, {origin, 0, origin}));
    const Shape& shape = recipe.shapes["all"] =
        many_shapes(dice, region, 1 + 2 * seed, seed < 4 ? 120 : 25);
    const double reach = seed % 2 == 0 ? 3 : 64;
    const auto expected = [&](double x, double z) {
      return std::clamp(plain_distance(shape, {x, z}), -reach, reach);
    };
    EXPECT_LT(worst_error(recipe, fmt::format("distance(all, {})", reach),
                          points_in(region, 4000, seed), expected),
              1e-5)
        << seed;
  }
}

TEST(Shapes, PointsLevelWithCornersAreOnTheRightSide) {
  Recipe recipe = recipe_on(flat_terrain(20));
  const Shape& shape = recipe.shapes["comb"] = {
      .polygon = {{2, 2}, {18, 2}, {18, 10}, {14, 6}, {12, 10}, {10, 10}, {8, 6}, {2, 16}},
      .holes = {{{4, 4}, {6, 4}, {6, 6}, {4, 6}}}};
  std::vector<MapPoint> points(21 * 21);
  for (int i = 0; i < 21 * 21; ++i) {
    points[i] = {i % 21 * 1.0, std::floor(i / 21.0)};
  }
  EXPECT_LT(worst_error(recipe, "distance(comb)", points,
                        [&](double x, double z) {
                          return plain_distance(shape, {x, z});
                        }),
            1e-5);
}

TEST(Shapes, FootprintsKeepTheMarginAndThinOverTheSoftEdge) {
  Dice dice(5);
  Recipe recipe = recipe_on(flat_terrain(120));
  recipe.shapes = {{"land", {.polygon = {{5, 5}, {110, 20}, {115, 110}, {10, 100}}}},
                   {"huts", many_shapes(dice, {0, 0, 120, 120}, 12, 10)},
                   {"road", {.path = {{0, 60}, {60, 50}, {120, 70}}, .width = 6}}};
  Layer& layer = recipe.layers[0];
  layer.density = 1.5;
  layer.style = {.scale = Scale{{1, 4}}, .sink = false};
  const Items all = scatter_items(recipe);
  const auto clearance = [&](const Item& item, const ShapeUse& use, double sign) {
    return sign * plain_distance(recipe.shapes.at(use.shape), {item.position.x, item.position.z}) -
           use.margin - item.footprint;
  };
  layer.include = {{"land", 2}};
  layer.exclude = {{"huts", -0.5}, {"road", 1}};
  const Items expected = only(all, [&](const Item& item) {
    return clearance(item, layer.include[0], -1) >= 0 &&
           clearance(item, layer.exclude[0], 1) >= 0 && clearance(item, layer.exclude[1], 1) >= 0;
  });
  EXPECT_GT(expected.size(), 5000);
  EXPECT_EQ(differences(scatter_items(recipe), expected), Items{});

  layer.include.clear();
  layer.exclude = {{"road", 1, 20}};
  const Items thinned = scatter_items(recipe);
  for (const double from : {-10, 0, 10, 20}) {
    const auto in_band = [&](const Item& item) {
      const double gap = clearance(item, layer.exclude[0], 1);
      return gap >= from && gap < from + 10;
    };
    EXPECT_NEAR(1.0 * only(thinned, in_band).size() / only(all, in_band).size(),
                std::clamp((from + 5) / 20, 0.0, 1.0), 0.03);
  }
}

TEST(Shapes, ASplineRunsThroughItsPointsWithoutCorners) {
  Shape ring{.closed = true, .smooth = true};
  for (int i = 0; i < 12; ++i) {
    ring.path.push_back({50 * std::cos(i * M_PI / 6), 50 * std::sin(i * M_PI / 6)});
  }
  const Polyline line = lines_of(ring).at(0);
  EXPECT_TRUE(line.closed && line.points.front() == line.points.back());
  for (const MapPoint& point : ring.path) {
    EXPECT_NE(std::find(line.points.begin(), line.points.end(), point), line.points.end());
  }
  for (std::size_t i = 1; i < line.points.size(); ++i) {
    const MapPoint middle{(line.points[i].x + line.points[i - 1].x) / 2,
                          (line.points[i].z + line.points[i - 1].z) / 2};
    EXPECT_NEAR(std::hypot(middle.x, middle.z), 50, 0.12);  // Straight lines would be 1.7 m in.
  }
  // Repeated points, a turn straight back, and a path that goes nowhere.
  Recipe recipe = recipe_on(flat_terrain(20));
  recipe.shapes = {{"back", {.path = {{1, 1}, {1, 1}, {9, 1}, {5, 1}}, .smooth = true}},
                   {"dot", {.path = {{3, 3}, {3, 3}}, .width = 2, .smooth = true}}};
  EXPECT_NEAR(value_at(recipe, "distance(back)", {4, 6}), 5, 1e-5);
  EXPECT_EQ(value_at(recipe, "distance(dot)", {6, 7}), 4);
}

TEST(Shapes, MovingPartOfALongRoadChangesOnlyTheHashesNearIt) {
  Shape road{.width = 6, .smooth = true};
  for (int i = 0; i <= 200; ++i) {
    road.path.push_back({25.0 * i, 64 + 9.0 * (i % 3)});
  }
  const ShapeSet before(road);
  for (int i = 100; i < 104; ++i) {
    road.path[i].z += 20;
  }
  const ShapeSet after(road);
  for (int cell = 0; cell < 39; ++cell) {
    const Box box = Box::of({128.0 * cell, 0, 128.0 * (cell + 1), 128});
    EXPECT_EQ(before.hash_near(box, 5) != after.hash_near(box, 5), cell == 19 || cell == 20)
        << cell;
    EXPECT_NE(before.hash_near(box, 5), 0);
  }
  EXPECT_EQ(before.hash_near(Box::of({0, 128, 128, 256}), 5), 0);
}

TEST(Shapes, AnUnchangedHashMeansUnchangedDistances) {
  int same = 0;
  int different = 0;
  const Region region{0, 0, 200, 200};
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    const Shape first = random_shape(dice, region, 150, false);
    Shape second = dice.chance(0.3) ? random_shape(dice, region, 150, false) : first;
    if (std::vector<MapPoint>& points = second.path.empty() ? second.polygon : second.path;
        !points.empty()) {
      points[dice.below(8)].x += dice.between(-9, 9);
    }
    const ShapeSet a(first);
    const ShapeSet b(second);
    for (const MapPoint& corner : points_in(region, 20, seed)) {
      const Region cell{corner.x, corner.z, corner.x + 15, corner.z + 15};
      const std::uint64_t hash = a.hash_near(Box::of(cell), 4);
      if (hash != b.hash_near(Box::of(cell), 4)) {
        ++different;
        continue;
      }
      same += hash != 0 ? 1 : 0;
      for (const MapPoint& point : points_in(cell, 10)) {
        ASSERT_NEAR(std::clamp(plain_distance(first, point), -4.0, 4.0),
                    std::clamp(plain_distance(second, point), -4.0, 4.0), 1e-9);
      }
    }
  }
  EXPECT_GT(same, 200);
  EXPECT_GT(different, 200);
}

TEST(Shapes, AMalformedOneIsRefusedAtItsKey) {
  for (const auto& [shape, place, phrase] : std::vector<std::array<std::string, 3>>{
           {R"({"path": [[1, 2]]})", "s.path", "one point"},
           {R"({"polygon": [[0, 0], [1, 2], [0, 0]]})", "s.polygon", "too few"},
           {R"({"polygon": [[0, 0], [1, 2], [5, 0]], "holes": [[[1, 1]]]})", "s.holes[0]",
            "too few"},
           {R"({"polygon": [[0, 0], [1, 2], [5, 0]], "width": 2})", "s.width", "only a path"},
           {R"({"path": [[0, 0], [1, 2]], "geojson": "a.json"})", "s", "both"},
           {R"({"path": [[0, 0], [1, 2, 3]]})", "s.path[1]", "[x, z]"}}) {
    const std::string text =
        R"({"layers": [{"name": "a", "density": 1}], "shapes": {"s": )" + shape + "}}";
    EXPECT_TRUE(
        fails_with(ErrorKind::usage, {"shapes." + place, phrase}, [&] { parse_recipe(text); }));
  }
}

}  // namespace
}  // namespace strew::test
