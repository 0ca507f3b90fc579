// Levels of detail and light maps, from a recipe's files to each output.

#include <gtest/gtest.h>

#include <algorithm>

#include "strew/io.hpp"
#include "strew/scatter.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

class DrawingFiles : public testing::Test {
 protected:
  DrawingFiles() {
    folder.write("flat.r16", std::string(std::size_t{2} * 17 * 17, '\0'));
    Model near = fit_model(*builtin_model("pine"), 100, false);
    for (Primitive& primitive : near.primitives) {
      primitive.node = "near";
    }
    write_model(folder / "near.glb", near);
    near.primitives.resize(1);
    write_model(folder / "far.glb", near);
  }

  Recipe load(const std::string& asset_keys) {
    const auto path = folder.write(
        "recipe.json",
        R"({"terrain": {"heightmap": "flat.r16", "size": [64, 64], "height_range": [0, 1]},
            "layers": [{"name": "trees", "spacing": 4, "gameplay": true, "runtime": true,
                        "assets": [{"mesh": "near.glb", "unit_scale": 0.01, )" +
            asset_keys + "}]}]}");
    return load_recipe(path, {}, warnings);
  }

  TempFolder folder;
  Warnings warnings;
};

TEST_F(DrawingFiles, LodsTakeTheWindOfTheirAsset) {
  const Recipe recipe = load(R"("wind": true, "rebase": true, "lightmap_resolution": 8,
      "lods": [{"node": "near", "distance": 20}, {"mesh": "far.glb", "distance": 50}])");
  const auto files = recipe_files(recipe, folder.path());
  EXPECT_EQ(std::count(files.begin(), files.end(), folder / "far.glb"), 1);
  const Scene scene(recipe);
  const AssetInfo& asset = scene.info().layers[0].assets[0];
  ASSERT_EQ(asset.lods.size(), 2U);
  EXPECT_EQ(asset.lods[0].mesh, "near.glb");
  const Primitive& finest = asset.model->primitives[0];
  for (const LodInfo& lod : asset.lods) {
    const Primitive& coarse = lod.model->primitives[0];
    EXPECT_GT(lod.model->sway, 0);
    EXPECT_EQ(coarse.positions, finest.positions);
    ASSERT_EQ(coarse.attributes.size(), finest.attributes.size());
    // The first of the wind's channels: how far each vertex sways.
    const auto is_wind = [](const VertexAttribute& one) { return one.name == "COLOR_1"; };
    const auto& wanted =
        std::find_if(finest.attributes.begin(), finest.attributes.end(), is_wind)->values;
    const auto& found =
        std::find_if(coarse.attributes.begin(), coarse.attributes.end(), is_wind)->values;
    for (std::size_t i = 0; i < wanted.size(); i += 4) {
      EXPECT_NEAR(found.at(i), wanted[i], 0.01);
    }
  }
  // The second UV set that wind adds is no light map.
  ASSERT_EQ(scene.warnings().size(), 3U);
  EXPECT_NE(scene.warnings()[0].problem.find("no light-map UVs"), std::string::npos);
}

TEST_F(DrawingFiles, OutputsCarryLodsAndTiles) {
  const Layout made = scatter(Scene(load(R"("lightmap_resolution": 16,
      "lods": [{"mesh": "far.glb", "distance": 50.5}])")));
  for (const std::string name : {"out.strew", "out.glb", "out.gltf", "out.csv"}) {
    ASSERT_EQ(run_cli(folder.path(), {"scatter", "recipe.json", "-o", name}).status, 0);
    const Layout read = read_layout(folder / name, warnings);
    EXPECT_EQ(read.instances.attributes, made.instances.attributes) << name;
    if (name == "out.csv") {
      continue;
    }
    const LayerInfo& layer = read.info.layers.at(0);
    const LodInfo& lod = layer.assets.at(0).lods.at(0);
    EXPECT_TRUE(layer.gameplay && layer.runtime);
    EXPECT_EQ(std::tie(lod.mesh, lod.distance, layer.assets[0].lightmap_resolution),
              std::tuple("far.glb", 50.5, 16));
    if (name != "out.strew") {
      ASSERT_TRUE(lod.model);
      EXPECT_EQ(lod.model->primitives.size(), 1U);
      EXPECT_EQ(bounds_of(*lod.model), bounds_of(*made.info.layers[0].assets[0].lods[0].model));
    }
    EXPECT_NE(run_cli(folder.path(), {"inspect", name})
                  .out.find("LOD 1 of trees/near: far.glb from 50.5 m"),
              std::string::npos);
    EXPECT_NE(run_cli(folder.path(), {"inspect", name, "--json"}).out.find("\"distance\": 50.5"),
              std::string::npos);
  }
}

TEST_F(DrawingFiles, MistakesNameTheirKeys) {
  const auto refused = [&](const std::string& keys, ErrorKind kind, std::string_view words) {
    return fails_with(kind, {"recipe.json:", words}, [&] { load(keys); });
  };
  EXPECT_TRUE(refused(R"("lods": [{"mesh": "gone.glb", "distance": 5}])", ErrorKind::input,
                      "lods[0].mesh"));
  EXPECT_TRUE(refused(R"("lods": [{"mesh": "far.glb"}])", ErrorKind::usage, "distance"));
  EXPECT_TRUE(refused(R"("lods": [{"distance": 5}])", ErrorKind::usage, "names no model"));
  EXPECT_TRUE(
      refused(R"("lods": [{"mesh": "builtin:pin", "distance": 5}])", ErrorKind::usage, "pine"));
  EXPECT_TRUE(
      refused(R"("lods": [{"mesh": "far.glb", "distance": 5}, {"mesh": "far.glb", "distance": 5}])",
              ErrorKind::usage, "lods[1].distance"));
  EXPECT_TRUE(refused(R"("lightmap_resolution": 0)", ErrorKind::usage, "lightmap_resolution"));
}

}  // namespace
}  // namespace strew::test
