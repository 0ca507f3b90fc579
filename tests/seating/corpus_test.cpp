// Every real model, with no keys, on several slopes.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "seating/oracle.hpp"
#include "strew/audit.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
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
          if (file.stem().string().starts_with("eztree")) {
            found[file.stem().string()].unit_scale = 1;
          }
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
    Report run;
    const Layout layout = scatter(scene, {}, &run);
    const CheckReport report = check(scene, layout);
    Recipe by_key = recipe;
    by_key.layers[0].style.align = 1;
    const CheckReport plain = check(Scene(by_key));
    EXPECT_GT(plain.total(), 0U) << name;
    EXPECT_EQ(report.total(), 0U) << name;
    EXPECT_GT(5 * report.instances, 4 * plain.instances) << name;
    EXPECT_EQ(run.warnings.size(), 0U) << name;
    const Region half{0, 0, 31, 60};
    const auto inside = [&](const Item& item) { return item.position.x < half.x1; };
    EXPECT_EQ(scatter_items(recipe, {.region = half}), only(items_of(layout), inside)) << name;
  }
}

TEST(Corpus, ARestBuriesNoStumpOrLogUnlessItIsToldToSink) {
  STREW_NEEDS_DATA();
  const auto ridges = [](double x, double z) {
    return 0.22 * std::sin(x * 2.1) * std::sin(z * 1.3);
  };
  for (const char* name : {"quaternius-TreeStump", "quaternius-WoodLog"}) {
    Recipe recipe{.terrain = terrain_of(ridges, 81, 81),
                  .layers = {{.name = "all", .assets = {corpus().at(name)}, .spacing = 2}}};
    recipe.layers[0].arrangement.rest.emplace();
    const CheckReport report = check(Scene(recipe));
    EXPECT_GT(report.instances, 100U) << name;
    EXPECT_EQ(report.total(), 0U) << name;
    recipe.layers[0].style.sink = true;
    EXPECT_GT(check(Scene(recipe)).count(Fault::buried), 0U) << name;
  }
}

TEST(Corpus, OnlyABeddedRockIsWarnedOfAndOnlyGiantsStop) {
  STREW_NEEDS_DATA();
  for (const auto& [name, asset] : corpus()) {
    EXPECT_EQ(Scene(Incline{}.recipe(asset)).warnings().size(), name == "rock-proton" ? 1U : 0U)
        << name;
    if (asset.unit_scale) {
      Asset bare = asset;
      bare.unit_scale.reset();
      EXPECT_TRUE(fails_with(ErrorKind::usage, {R"("unit_scale": 0.)"}, [&] {
        Scene(Incline{}.recipe(bare));
      })) << name;
    }
  }
}

TEST(Corpus, ALilyPadLiesOnTheGroundAndNotUnderIt) {
  STREW_NEEDS_DATA();
  const Layout layout = on_incline("quaternius-Lilypad", 20);
  EXPECT_LT(underground_share(*layout.info.layers[0].assets[0].model, items_of(layout).at(0),
                              Incline{20, 1}),
            0.15);
}

// With no names, and each vertex moved.
Asset exported(const std::string& name, Vec3 (*move)(Vec3)) {
  Model model = *corpus().at(name).model;
  for (Primitive& primitive : model.primitives) {
    primitive.node.clear();
    primitive.material = -1;
    std::ranges::transform(primitive.positions, primitive.positions.begin(), move);
  }
  return {.mesh = "model.glb", .model = std::make_shared<const Model>(std::move(model))};
}

TEST(Corpus, NamelessModelsInCentimetresOrOnTheirSidesStopTheRun) {
  STREW_NEEDS_DATA();
  for (const auto& entry : corpus()) {
    const auto stops = [&](const char* key, Vec3 (*move)(Vec3)) {
      return fails_with(ErrorKind::usage, {key},
                        [&] { Scene(Incline{}.recipe(exported(entry.first, move))); });
    };
    SCOPED_TRACE(entry.first);
    if (entry.first.starts_with("eztree") || entry.first == "scene") {
      continue;  // These are not in metres to begin with.
    }
    EXPECT_TRUE(stops("unit_scale", [](Vec3 p) { return Vec3{100 * p.x, 100 * p.y, 100 * p.z}; }));
    // A boulder about its origin has no wrong way up, and a narrow tuft lies as a log does.
    if (entry.first != "rock-proton" && entry.first != "quaternius-Grass") {
      EXPECT_TRUE(stops(R"("up": "z")", [](Vec3 p) { return Vec3{p.x, -p.z, p.y}; }));
    }
  }
  Asset tuft = exported("quaternius-Grass", [](Vec3 p) { return Vec3{p.x, -p.z, p.y}; });
  tuft.mesh = "grass.glb";
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, {R"("up": "z")"}, [&] { Scene(Incline{}.recipe(tuft)); }));
}

TEST(Corpus, ATreeFarFromItsOriginComesBackByItsTrunk) {
  STREW_NEEDS_DATA();
  for (const char* name : {"quaternius-BirchTree_3", "quaternius-Willow_2", "palm-bent-kenney"}) {
    const Asset far = exported(name, [](Vec3 p) { return Vec3{p.x + 7, p.y + 2, p.z - 3}; });
    EXPECT_NEAR(Scene(Incline{}.recipe(far)).info().layers[0].assets[0].footprint,
                on_incline(name, 0).info.layers[0].assets[0].footprint, 0.04)
        << name;
  }
}

// Edits the layer "a" of a recipe, and then opens the same log with another layer in its place.
class EditedModels : public testing::Test {
 protected:
  void write_recipe(const std::string& layer) {
    folder_.write("flat.r32", std::string(4 * 33 * 33, '\0'));
    folder_.write("r.json", R"({"terrain": {"heightmap": "flat.r32", "size": 32}, "layers": [)" +
                                layer + "]}");
  }
  void write_layer(const std::string& file, const std::string& keys) {
    write_recipe(R"({"name": "a", "spacing": 4, "assets": [{"mesh": ")" +
                 data_path(file).generic_string() + '"' + keys + "}");
  }
  void strew(const std::vector<std::string>& words) {
    const CliResult result = run_cli(folder_.path(), words);
    EXPECT_EQ(result.status, 0) << result.err;
  }
  Layout layout() {
    Warnings warnings;
    return scatter(Scene(load_recipe(folder_ / "r.json", {}, warnings)));
  }

  TempFolder folder_;
};

TEST_F(EditedModels, EditsOfAGroupHoldOnceItSplitsIntoVariants) {
  STREW_NEEDS_DATA();
  write_layer("meshes/fern-polyhaven.glb", R"(, "variants": false}])");
  strew({"erase", "r.json", "--layer", "a", "--asset", "fern-polyhaven", "--at", "0,0", "--radius",
         "15"});
  strew({"edit", "r.json", "--layer", "a", "--add", "--at", "25,25"});
  strew({"lock", "r.json", "--region", "20,0,32,12"});
  write_layer("meshes/fern-polyhaven.glb", "}]");
  std::set<std::string> loose;
  for (const Item& item : items_of(layout())) {
    const auto [x, y, z] = item.position;
    EXPECT_GE(std::hypot(x, z), 15);
    if ((x >= 20 && z < 12) || (x == 25 && z == 25)) {
      EXPECT_EQ(item.asset, "fern-polyhaven");
    } else {
      loose.insert(item.asset);
    }
  }
  EXPECT_EQ(loose, (std::set<std::string>{"fern_02_a", "fern_02_b", "fern_02_c", "fern_02_d"}));

  write_layer("meshes/fern-polyhaven.glb", R"(, "variants": false}])");
  strew({"undo", "r.json"});
  strew({"edit", "r.json", "--layer", "a", "--asset", "fern-polyhaven", "--replace-with",
         "builtin:rock"});
  write_layer("meshes/fern-polyhaven.glb", "}]");
  const Items rocks = items_of(layout());
  EXPECT_GT(rocks.size(), 10U);
  EXPECT_TRUE(std::ranges::all_of(rocks, [](const Item& item) { return item.asset == "rock"; }));
}

TEST_F(EditedModels, ALockedModelKeepsItsSizeWithoutTheLayerThatScaledIt) {
  STREW_NEEDS_DATA();
  write_layer("meshes/tree-textured/scene.gltf", R"(}], "scale": 0.001)");
  strew({"lock", "r.json", "--region", "0,0,12,12"});
  const Bounds before = layout().info.layers[0].assets[0].bounds;
  write_recipe(R"({"name": "b", "spacing": 4, "assets": ["builtin:rock"]})");
  EXPECT_EQ(layout().info.layers.at(1).assets.at(0).bounds, before);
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
