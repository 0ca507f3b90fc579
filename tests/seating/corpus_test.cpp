// Every real model, with no keys, on several slopes.

#include <gtest/gtest.h>

#include <map>

#include "seating/oracle.hpp"
#include "strew/audit.hpp"
#include "strew/io.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

// By name. The file of four ferns gives each of them.
const std::map<std::string, Asset>& corpus() {
  static const std::map<std::string, Asset> all = [] {
    std::map<std::string, Asset> found;
    Warnings ignored;
    for (const char* folder : {"meshes", "plants"}) {
      for (const auto& entry : std::filesystem::recursive_directory_iterator(data_path(folder))) {
        const std::filesystem::path& file = entry.path();
        if (file.stem() == "fern-polyhaven") {
          for (const char* node : {"fern_02_a", "fern_02_b", "fern_02_c", "fern_02_d"}) {
            found[node] = {.mesh = file.string(),
                           .node = node,
                           .model = load_model(file, {.node = node}, ignored)};
          }
        } else if (file.extension().string().starts_with(".gl")) {
          found[file.stem().string()] = {.mesh = file.string(),
                                         .model = load_model(file, {}, ignored)};
        }
      }
    }
    return found;
  }();
  return all;
}

Layout on_incline(const std::string& name, double degrees) {
  return scatter(Scene(Incline{degrees, 1}.recipe(corpus().at(name))));
}

TEST(Corpus, NoModelIsBuriedAndNoStemFloats) {
  STREW_NEEDS_DATA();
  ASSERT_GE(corpus().size(), 35U);
  for (const auto& [name, asset] : corpus()) {
    SCOPED_TRACE(name);
    for (const double degrees : {0, 15, 25, 35}) {
      const Incline ground{degrees, 1};
      const Scene scene(ground.recipe(asset, 8));
      const Layout layout = scatter(scene);
      const Model& model = *layout.info.layers[0].assets[0].model;
      const double flat = underground_share(model, {.scale = {1, 1, 1}}, {});
      // The tips of a fern's fronds touch the ground too, and may leave it.
      const double stem = name.starts_with("fern") ? bounds_of(model).max.x / 10 : HUGE_VAL;
      const Items items = items_of(layout);
      ASSERT_GE(items.size(), 6U) << degrees;
      for (const Item& item : items) {
        EXPECT_NEAR(underground_share(model, item, ground), flat, 0.15) << degrees;
        const double foot = highest_foot(model, item, ground, stem);
        EXPECT_TRUE(std::isfinite(foot) && foot < 0.002) << foot << " m at " << degrees;
      }
      EXPECT_EQ(check(scene, layout).total(), 0U) << degrees;
    }
  }
}

TEST(Corpus, TreesStandUprightOnTheirTrunks) {
  STREW_NEEDS_DATA();
  for (const auto& [name, trunk] :
       std::map<std::string, double>{{"eztree-Pine_Medium-converted", 1.05},
                                     {"quaternius-Corn_1", 0.03},
                                     {"quaternius-PineTree_1", 0.25},
                                     {"scene", 0.73}}) {
    const Layout layout = on_incline(name, 30);
    EXPECT_NEAR(layout.info.layers[0].assets[0].footprint, trunk, 0.01) << name;
    EXPECT_NEAR(tilt_of(items_of(layout).at(0)), 0, 0.1) << name;
  }
}

TEST(Corpus, LowWideThingsLieAlongTheSlope) {
  STREW_NEEDS_DATA();
  for (const char* name : {"grass-blades-kenney", "rock-kenney", "quaternius-TreeStump",
                           "quaternius-WoodLog", "quaternius-Lilypad"}) {
    EXPECT_NEAR(tilt_of(items_of(on_incline(name, 30)).at(0)), 30, 0.1) << name;
  }
}

TEST(Corpus, LogsAndStumpsStayOutOfRoughGround) {
  STREW_NEEDS_DATA();
  const auto bumps = [](double x, double z) {
    return 0.3 * x + 0.4 * std::sin(x * 0.9) * std::sin(z * 0.7);
  };
  for (const char* name : {"quaternius-TreeStump", "quaternius-WoodLog"}) {
    const Recipe recipe{.terrain = terrain_of(bumps, 61, 61),
                        .layers = {{.name = "all", .assets = {corpus().at(name)}, .spacing = 4}}};
    const Scene scene(recipe);
    const Layout layout = scatter(scene);
    const CheckReport report = check(scene, layout);
    Recipe by_key = recipe;
    by_key.layers[0].style.align = 1;
    const CheckReport plain = check(Scene(by_key));
    EXPECT_GT(plain.total(), 2 * report.total()) << name;
    EXPECT_GT(report.instances, plain.instances / 5) << name;  // Crests take none.
    EXPECT_LE(report.total(), report.instances / 20) << name;
    const Region half{0, 0, 31, 60};
    const auto inside = [&](const Item& item) { return item.position.x < half.x1; };
    EXPECT_EQ(scatter_items(recipe, {.region = half}), only(items_of(layout), inside)) << name;
  }
}

TEST(Corpus, OnlyWhatIsMostlyUndergroundOnFlatGroundIsWarnedOf) {
  STREW_NEEDS_DATA();
  for (const auto& [name, asset] : corpus()) {
    const bool sunk = name == "rock-proton" || name == "quaternius-Lilypad";
    EXPECT_EQ(Scene(Incline{}.recipe(asset)).warnings().size(), sunk ? 1U : 0U) << name;
  }
}

TEST(Corpus, CheckFindsAFernThatIsSunkByItsFronds) {
  STREW_NEEDS_DATA();
  Asset fern = corpus().at("fern_02_b");
  EXPECT_LT(on_incline("fern_02_b", 0).info.layers[0].assets[0].footprint, 0.15);
  fern.style.footprint = 0.54;
  const CheckReport report = check(Scene(Incline{25, 1}.recipe(fern)));
  EXPECT_GT(report.instances, 0U);
  EXPECT_EQ(report.count(Fault::buried), report.instances);
}

}  // namespace
}  // namespace strew::test
