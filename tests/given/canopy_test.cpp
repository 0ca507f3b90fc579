// Trees from a canopy height map.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "given/site.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

// Pixels of 0.25 m, from (0, 20) on the terrain. The second tile of the search starts at x = 128.
constexpr int kColumns = 560, kRows = 80;
const std::vector<Point> tops{
    {10, 20, 30}, {16, 12, 31}, {60.25, 31, 27.5}, {127.75, 18, 30}, {134, 9, 25}};

// Domes that overlap, and a shrub.
std::string canopy_grid(double units_a_metre, double step) {
  std::string text = fmt::format(
      "ncols {}\nnrows {}\nxllcenter 500000\nyllcenter {}\ncellsize 0.25\n"
      "nodata_value -9999\n",
      kColumns, kRows, 5000000 - 20 - (kRows - 1) * 0.25);
  for (int pixel = 0; pixel < kColumns * kRows; ++pixel) {
    const int row = pixel / kColumns;
    const Point at{pixel % kColumns * 0.25, 0, 20 + row * 0.25};
    double height = std::max(1.4 - map_distance(at, {90, 0, 30}), 0.0);
    for (const Point& top : tops) {
      height = std::max(height, top.y - std::pow(map_distance(at, top), 2));
    }
    text += fmt::format("{:g} ", at.x > 100 && at.x < 101
                                     ? -9999
                                     : std::round(height / step) * step * units_a_metre);
  }
  return text;
}

Site canopy_site() {
  Terrain terrain = hills(1, 161, 65);
  terrain.georeference = {"", 500000, 5000000, 1, -1};
  return Site(terrain);
}

void expect_tops(const Items& trees) {
  ASSERT_EQ(trees.size(), tops.size());
  for (const Point& top : tops) {
    const Items near =
        only(trees, [&](const Item& tree) { return map_distance(tree.position, top) < 0.01; });
    ASSERT_EQ(near.size(), 1) << top.x;
    EXPECT_NEAR(bounds_of(*builtin_model("pine")).max.y * near[0].scale.y, top.y, 1e-3);
  }
}

TEST(Canopy, OneTreeStandsAtEachTopAtItsHeight) {
  Site site = canopy_site();
  for (const double step : {0.01, 1.0}) {
    site.folder.write("chm.asc", canopy_grid(1, step));
    const Recipe recipe = site.load(R"({"name": "t", "canopy": "chm.asc"})");
    const Items trees = scatter_items(recipe);
    expect_tops(trees);
    for (const Item& tree : trees) {
      EXPECT_NEAR(highest_gap(site.terrain, tree), 0, 0.01);
    }
    EXPECT_EQ(scatter_items(recipe, {.region = Region{16, 0, 127.8, 64}}),
              only(trees,
                   [](const Item& tree) { return tree.position.x > 15 && tree.position.x < 130; }));
  }
}

TEST(Canopy, AStepOfACrownInWholeMetresIsNoTree) {
  Site site = canopy_site();
  site.folder.write("chm.asc",
                    "ncols 7\nnrows 7\nxllcenter 500010\nyllcenter 4999974\ncellsize 1\n"
                    "3 4 4 5 4 4 3\n"
                    "4 5 5 5 5 5 4\n"
                    "4 5 6 6 6 5 4\n"
                    "5 5 6 6 6 5 5\n"
                    "4 5 6 6 6 5 4\n"
                    "4 5 5 5 5 5 4\n"
                    "3 4 4 5 4 4 3\n");
  const Items trees = site.scatter(R"({"name": "t", "canopy": "chm.asc"})");
  ASSERT_EQ(trees.size(), 1);
  EXPECT_LT(map_distance(trees[0].position, {13, 0, 23}), 0.01);
}

TEST(Canopy, StopsOnHeightsThatNoTreeHas) {
  Site site = canopy_site();
  site.folder.write("chm.asc", canopy_grid(100, 0.01));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"3100 m", "height_scale"},
                         [&] { site.load(R"({"name": "t", "canopy": "chm.asc"})"); }));
  expect_tops(
      site.scatter(R"({"name": "t", "canopy": {"image": "chm.asc", "height_scale": 0.01}})"));
}

}  // namespace
}  // namespace strew::test
