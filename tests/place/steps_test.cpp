// Slopes of heights that were rounded to steps.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "strew/audit.hpp"
#include "strew/field.hpp"
#include "strew/io.hpp"
#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

using Land = std::function<double(double, double)>;

Land ramp_of(double degrees, MapPoint uphill = {1, 0}) {
  const double rise = std::tan(degrees * std::numbers::pi / 180);
  return [=](double x, double z) { return (x * uphill.x + z * uphill.z) * rise + 0.3; };
}

double rolling_land(double x, double z) {
  return 20 + 12 * std::sin(x / 17) * std::cos(z / 23) + 3 * std::sin((x + z) / 7);
}

// Its stored values are metres.
Terrain rounded(Terrain terrain, double step) {
  terrain.heights = changed(*terrain.heights, [&](int, int, float height) {
    return static_cast<float>(std::round(height / step) * step);
  });
  terrain.height_step = step;
  return terrain;
}

Recipe grass_on(const Terrain& terrain, double density = 1) {
  Recipe recipe = one_layer(terrain);
  recipe.layers[0].density = density;
  recipe.layers[0].style.footprint = 0;
  return recipe;
}

// Within 5% of what the true slope keeps; or of all, where that keeps under a tenth.
void expect_true_counts(const Terrain& truth, const Terrain& stepped, double density = 1) {
  std::vector<double> slopes;
  for (const Item& item : scatter_items(grass_on(truth, density))) {
    slopes.push_back(ground_slope(truth, item.position.x, item.position.z));
  }
  const auto all = static_cast<double>(slopes.size());
  ASSERT_GT(all, 1000);
  for (const Range band : {Range{0, 5}, {0, 10}, {0, 30}, {15, 30}, {30, 90}}) {
    const auto wanted =
        static_cast<double>(std::count_if(slopes.begin(), slopes.end(), [&](double slope) {
          return slope >= band.min && slope <= band.max;
        }));
    Recipe recipe = grass_on(stepped, density);
    recipe.layers[0].slope = Band{band};
    EXPECT_NEAR(static_cast<double>(scatter(Scene(recipe)).instances.ids.size()), wanted,
                0.05 * (wanted < all / 10 ? all : wanted))
        << band.min << " to " << band.max;
  }
}

TEST(SteppedHeights, ASlopeRuleKeepsWhatTheTrueSlopeWould) {
  const Land cliffs = [](double x, double z) { return ramp_of(17)(x, z) + (z > 50 ? 10 : 0); };
  for (const Land& land : {ramp_of(2), ramp_of(8), ramp_of(17), ramp_of(28, {0.8, 0.6}),
                           ramp_of(32, {0, -1}), ramp_of(43.5), cliffs, Land(rolling_land)}) {
    const Terrain truth = terrain_of(land, 101, 90);
    expect_true_counts(truth, rounded(truth, 1));
  }
  const Terrain oblong = terrain_of(ramp_of(26, {0.6, 0.8}), 41, 23, {0.5, 3});
  expect_true_counts(oblong, rounded(oblong, 1));
}

TEST(SteppedHeights, EightBitsNeedNoKey) {
  const Terrain truth = terrain_of(rolling_land, 128, 128);
  std::vector<std::uint8_t> levels;
  for (int i = 0; i < 128 * 128; ++i) {
    levels.push_back(
        static_cast<std::uint8_t>(std::lround(rolling_land(i % 128, std::floor(i / 128.0)) * 2)));
  }
  expect_true_counts(truth,
                     {.heights = make_raster(levels, 128, 128), .height_range = Range{0, 127.5}});
}

TEST(SteppedHeights, RealLandKeepsItsCounts) {
  const std::filesystem::path folder = data_path("heightmaps");
  if (!std::filesystem::exists(folder)) {
    GTEST_SKIP() << "no sample data; set STREW_TEST_DATA";
  }
  for (const auto& [name, step] : {std::pair{"notch-4km-converted.tif", 1.0},
                                   {"notch-4km-converted.tif", 4.5},
                                   {"whitebox-f32.tif", 4.0}}) {
    SCOPED_TRACE(name);
    const std::string text = std::string(R"({"terrain": {"map_units": "metres", "heightmap": ")") +
                             name + R"("}, "layers": [{"name": "t", "density": 1}]})";
    Recipe recipe = parse_recipe(text);
    Warnings warnings;
    load_recipe_files(recipe, folder, {}, warnings);
    const Region extent = frame_of(recipe.terrain).extent;
    expect_true_counts(recipe.terrain, rounded(recipe.terrain, step),
                       20000 / ((extent.x1 - extent.x0) * (extent.z1 - extent.z0)));
  }
}

TEST(SteppedHeights, FieldsAgreeAndPlantsStandOnTheSteps) {
  const Terrain stepped = rounded(terrain_of(ramp_of(17), 41, 41), 1);
  Recipe recipe = grass_on(stepped);
  const Items all = scatter_items(recipe);
  for (const Item& item : all) {
    ASSERT_NEAR(item.position.y, ground_height(stepped, item.position.x, item.position.z), 1e-3);
  }
  recipe.layers[0].slope = Band{{15, 19}};
  recipe.layers[0].fields.rules = {"15 < slope < 19", "265 < aspect < 275"};
  EXPECT_EQ(differences(scatter_items(recipe), all), Items{});
  EXPECT_EQ(check(Scene(recipe)).total(), 0U);
  EXPECT_NEAR(explain(Scene(recipe), {20, 20}).layers[0].rules[1].measured.value_or(0), 17, 0.5);
  recipe.terrain.height_step = 0;
  EXPECT_EQ(scatter_items(recipe), Items{});
}

TEST(SteppedHeights, FieldsOfTheLandsFormSeeThroughThem) {
  std::vector<MapPoint> points;
  for (int i = 0; i < 400; ++i) {
    points.push_back({12 + std::fmod(i * 7.31, 56), 12 + i * 0.14});
  }
  for (const Land& land : {ramp_of(8), ramp_of(17, {0.6, 0.8}), Land(rolling_land)}) {
    const Terrain truth = terrain_of(land, 81, 81);
    const Scene smooth(grass_on(truth));
    Terrain steps = rounded(truth, 1);
    const Scene stepped(grass_on(steps));
    steps.height_step = 0;
    const Scene bare(grass_on(steps));
    for (const auto& [field, most] :
         {std::pair{"slope(1)", 1.5}, {"slope(3)", 1.0}, {"light(90, 30)", 0.04}, {"sun", 0.03}}) {
      const std::vector<float> wanted = Field(smooth, field).at(points);
      const auto error_on = [&, name = field](const Scene& scene) {
        const std::vector<float> found = Field(scene, name).at(points);
        double sum = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
          sum += std::abs(found[i] - wanted[i]);
        }
        return sum / static_cast<double>(points.size());
      };
      EXPECT_LT(error_on(stepped), std::min(most, error_on(bare))) << field;
    }
  }
}

TEST(SteppedHeights, KeepThePromises) {
  Recipe recipe = grass_on(rounded(terrain_of(rolling_land, 200, 120), 1), 2);
  recipe.terrain.heights = changed(*recipe.terrain.heights, [](int column, int row, float height) {
    return column / 9 == 12 && row / 7 == 5 ? NAN : height;
  });
  recipe.layers[0].slope = Band{{5, 25}, 4};
  recipe.layers[0].fields.size = "mix(1, 2, (slope + slope(2)) / 80)";
  const Scene scene(recipe);
  Report report;
  const Layout layout = scatter(scene, {.control = {.threads = 1}}, &report);
  const Items whole = items_of(layout);
  ASSERT_GT(whole.size(), 5000U);
  EXPECT_EQ(hash_of(scatter(scene, {.control = {.threads = 3}})), hash_of(layout));
  for (const Region piece : {Region{0, 0, 3, 120}, {97.3, 30.1, 121, 47}, {170, 100, 200, 120}}) {
    EXPECT_EQ(differences(items_of(scatter(scene, {.region = piece})),
                          only(whole,
                               [&](const Item& item) {
                                 const Point& p = item.position;
                                 return p.x >= piece.x0 && p.x < piece.x1 && p.z >= piece.z0 &&
                                        p.z < piece.z1;
                               })),
              Items{});
  }
  recipe.terrain.heights = changed(*recipe.terrain.heights, [](int column, int row, float height) {
    return column == 60 && row == 60 ? height + 3 : height;
  });
  double farthest = 0;
  for (const Item& item : differences(scatter_items(recipe), whole)) {
    farthest = std::max(farthest, map_distance(item.position, {60, 0, 60}));
  }
  EXPECT_GT(farthest, 3);
  EXPECT_LE(farthest, report.layers[0].reach);
}

}  // namespace
}  // namespace strew::test
