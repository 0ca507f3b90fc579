// A stable hash can still be a bad one: these look at the distributions.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "support/worlds.hpp"

namespace strew::test {
namespace {

constexpr double kPi = std::numbers::pi;

Recipe open_field(double size) {
  Recipe recipe = one_layer(flat_terrain(size));
  recipe.layers[0].style.footprint = 0;
  return recipe;
}

LayerReport report_of(const Recipe& recipe) {
  return scatter(Scene(recipe), [](const Instances&) {}).layers.at(0);
}

// The periodogram at one frequency, in cycles a metre: 1 on average for unrelated points.
double power(const Items& items, double along_x, double along_z) {
  std::complex<double> sum;
  for (const Item& item : items) {
    sum += std::polar(1.0, 2 * kPi * (along_x * item.position.x + along_z * item.position.z));
  }
  return std::norm(sum) / static_cast<double>(items.size());
}

// The mean over a ring, at frequencies whose waves fit a square of `size` exactly.
double ring_power(const Items& items, double frequency, double size) {
  constexpr int kDirections = 40;
  double sum = 0;
  for (int i = 0; i < kDirections; ++i) {
    const double angle = kPi * (i + 0.5) / kDirections;
    sum += power(items, std::round(frequency * size * std::cos(angle)) / size,
                 std::round(frequency * size * std::sin(angle)) / size);
  }
  return sum / kDirections;
}

TEST(Statistics, PoissonMeetsEveryDensityThatFits) {
  for (const double spacing : {0.01, 0.05, 1.2, 4.0, 37.0}) {
    for (const double packing : {1e-5, 0.002, 0.05, 0.2, 0.3, 0.4, 0.46, 0.49}) {
      const double density = packing * 4 / (kPi * spacing * spacing);
      Recipe recipe = open_field(std::sqrt(40'000 / density));
      recipe.layers[0].spacing = spacing;
      recipe.layers[0].density = density;
      EXPECT_NEAR(report_of(recipe).density_reached / density, 1, 0.015)
          << "spacing " << spacing << ", packing " << packing;
    }
  }
}

TEST(Statistics, GridsAndUnspacedLayersMeetTheirDensity) {
  for (const double density : {0.0003, 0.11, 3.0, 900.0}) {
    Recipe recipe = open_field(std::sqrt(100'000 / density));
    recipe.layers[0].density = density;
    EXPECT_NEAR(report_of(recipe).density_reached / density, 1, 0.01) << density;
    recipe.layers[0].grid_size = std::sqrt(0.3 / density);
    EXPECT_NEAR(report_of(recipe).density_reached / density, 1, 0.01) << density;
  }
}

TEST(Statistics, AFullLayerReachesTheFigureThatItsWarningGives) {
  Recipe recipe = open_field(600);
  recipe.layers[0].spacing = 2;
  recipe.layers[0].density = 5;
  const LayerReport report = report_of(recipe);
  EXPECT_NEAR(report.density_reached / report.density_limit, 1, 0.005);
  EXPECT_GT(report.density_reached * kPi, 0.49);  // The packing, as the radius is 1.
  const Scene scene(recipe);
  ASSERT_EQ(scene.warnings().size(), 1);
  EXPECT_NE(scene.warnings()[0].problem.find("fills up at 0.158"), std::string::npos)
      << scene.warnings()[0].problem;
}

TEST(Statistics, PoissonIsBlueNoiseWithNoTraceOfItsLattices) {
  constexpr double kSize = 200;
  constexpr double kFineCell = 2896.0 / 4096;
  for (const double density : {0.05, 0.3, 0.62}) {
    SCOPED_TRACE(density);
    Recipe recipe = open_field(kSize);
    recipe.layers[0].spacing = 1;
    recipe.layers[0].density = density;
    const Items items = scatter_items(recipe);
    // A lattice would give thousands here. Chance passes 14 once in a million.
    for (double cell = kFineCell; cell < 20; cell *= 2) {
      for (const auto& [x, z] : {std::pair{1, 0}, {0, 1}, {1, 1}, {1, -1}, {2, 0}, {2, 1}}) {
        EXPECT_LT(power(items, x / cell, z / cell), 14) << cell << " m, " << x << "," << z;
      }
    }
    for (const double frequency : {3.3, 5.0, 11.0}) {
      EXPECT_NEAR(ring_power(items, frequency, kSize), 1, 0.5) << frequency;
    }
    EXPECT_LT(ring_power(items, 0.2 * std::sqrt(density), kSize), density > 0.6 ? 0.2 : 0.75);
  }
}

TEST(Statistics, AssetsWinTheirShareWhereverTheyStand) {
  Recipe recipe = open_field(300);
  Layer& layer = recipe.layers[0];
  layer.grid_size = 1;
  layer.assets = {spike("a"), spike("b"), spike("c")};
  layer.assets[0].weight = 6;
  layer.assets[1].weight = 0.5;
  layer.assets[2].weight = 3.5;
  const Items items = scatter_items(recipe);
  for (const Asset& asset : layer.assets) {
    const Items own = only(items, [&](const Item& item) { return item.asset == asset.name; });
    EXPECT_NEAR(static_cast<double>(own.size()) / 90'000, asset.weight / 10, 0.006);
    for (const double frequency : {0.5, 0.25, 0.01}) {
      EXPECT_LT(power(own, frequency, 0) + power(own, frequency, frequency), 17);
    }
  }
}

TEST(Statistics, PosesAreEvenAndUnrelated) {
  Recipe recipe = open_field(250);
  recipe.layers[0].density = 1;
  recipe.layers[0].style.scale = Scale{{1, 2}, {1, 2}, {1, 2}, false};
  recipe.layers[0].style.y_offset = Range{0, 1};
  const Items items = scatter_items(recipe);
  std::map<int, double> counts;
  for (const Item& item : items) {
    const double turns = std::atan2(item.rotation.y, item.rotation.w) / kPi;
    int cell = 0;
    for (const double share :
         {turns, item.scale.x - 1.0, item.scale.y - 1.0, item.scale.z - 1.0, item.position.y}) {
      cell = 4 * cell + std::clamp(static_cast<int>(4 * share), 0, 3);
    }
    ++counts[cell];
  }
  ASSERT_EQ(counts.size(), 1024);
  const double expected = static_cast<double>(items.size()) / 1024;
  double chi_squared = 0;
  for (const auto& [cell, count] : counts) {
    chi_squared += (count - expected) * (count - expected) / expected;
  }
  EXPECT_NEAR(chi_squared, 1023, 200);  // Its standard deviation is 45.
}

TEST(Statistics, MasksAndSoftEdgesScaleTheDensity) {
  Recipe recipe = open_field(400);
  recipe.terrain = terrain_of([](double x, double) { return x / 4; }, 2, 2, {400, 400});
  recipe.masks["ramp"].weights = make_raster(std::vector<std::uint16_t>{0, 65535}, 2, 1);
  Layer& layer = recipe.layers[0];
  layer.density = 0.6;
  layer.spacing = 0.9;
  const auto expect_strips = [&](const std::array<double, 4>& shares) {
    std::array<double, 4> counts{};
    for (const Item& item : scatter_items(recipe)) {
      ++counts.at(static_cast<std::size_t>(item.position.x / 100));
    }
    for (std::size_t i = 0; i < 4; ++i) {
      EXPECT_NEAR(counts[i] / (0.6 * 100 * 400), shares[i], shares[i] > 0 ? 0.012 : 0) << i;
    }
  };
  layer.mask = "ramp";
  expect_strips({0.125, 0.375, 0.625, 0.875});
  recipe.masks["ramp"].invert = true;
  expect_strips({0.875, 0.625, 0.375, 0.125});
  recipe.masks["ramp"].threshold = 0.625;
  expect_strips({1, 0.5, 0, 0});
  layer.mask.clear();
  layer.height = Band{{25, 100}, 25};
  expect_strips({0, 0.5, 1, 0.5});
  layer.height.reset();
  const double slope = std::atan(0.25) * 180 / kPi;
  layer.slope = Band{{0, slope + 15}, 20};  // Its end at 0 is not softened.
  expect_strips({0.75, 0.75, 0.75, 0.75});
}

}  // namespace
}  // namespace strew::test
