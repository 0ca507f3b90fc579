// `strew bake lods` and "lods": "auto", as their users run them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "io/impostor/impostors.hpp"
#include "lods/trees.hpp"
#include "math/models.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

class AutoLods : public testing::Test {
 protected:
  AutoLods() {
    write_model(folder_ / "oak.glb", leafy_tree(1, 300));
    folder_.write("flat.r16", std::string(std::size_t{2} * 9 * 9, '\0'));
  }

  CliResult run(const std::vector<std::string>& words, const std::string& cache = "cache") {
    return run_cli(folder_.path(), words, "STREW_CACHE=" + cache);
  }

  // `keys` are a layer's.
  void write_recipe(const std::string& keys) {
    folder_.write(
        "r.json",
        fmt::format(R"({{"terrain": {{"heightmap": "flat.r16", "resolution": [9, 9], "size": 64,
        "height_range": [0, 1]}}, "layers": [{{"name": "trees", "count": 9, {}}}]}})",
                    keys));
  }

  Layout scatter(const std::string& keys) {
    write_recipe(keys);
    const CliResult result = run({"scatter", "r.json", "-o", "out.glb", "--ids"});
    EXPECT_EQ(result.status, 0) << result.err;
    messages_ = result.err;
    Warnings warnings;
    return read_layout(folder_ / "out.glb", warnings);
  }

  std::vector<LodInfo> lods_of(const std::string& keys) {
    return scatter(keys).info.layers.at(0).assets.at(0).lods;
  }

  TempFolder folder_;
  std::string messages_;
};

constexpr const char* kAutoOak =
    R"("lods": "auto", "impostor_size": 256, "assets": [{"mesh": "oak.glb", "wind": true}])";

TEST_F(AutoLods, InspectSaysWhichLevelIsTheImpostor) {
  const std::vector<LodInfo> lods = lods_of(kAutoOak);
  const std::string text = run({"inspect", "out.glb"}).out;
  const std::string last = fmt::format("from {:g} m, as an impostor", lods.back().distance);
  EXPECT_NE(text.find(last), std::string::npos) << text;
  EXPECT_EQ(text.find("impostor"), text.rfind("impostor"));
  EXPECT_NE(run({"inspect", "out.glb", "--json"}).out.find("\"impostor\": true"),
            std::string::npos);
}

TEST_F(AutoLods, EndWithAnImpostorAndMoveNoInstance) {
  const Layout plain = scatter(R"("assets": [{"mesh": "oak.glb", "wind": true}])");
  const Layout layout = scatter(kAutoOak);
  EXPECT_EQ(layout.instances.ids, plain.instances.ids);
  EXPECT_TRUE(layout.instances.positions == plain.instances.positions);
  const std::vector<LodInfo>& lods = layout.info.layers[0].assets[0].lods;
  ASSERT_GE(lods.size(), 3U);
  for (std::size_t i = 0; i < lods.size(); ++i) {
    EXPECT_EQ(lods[i].impostor, i + 1 == lods.size());
    EXPECT_EQ(impostor_of(*lods[i].model).has_value(), lods[i].impostor);
    EXPECT_GT(lods[i].distance, i > 0 ? lods[i - 1].distance : 0);
  }
  // A frame has 16 texels, which must then be no larger than pixels.
  const double frame = 2 * impostor_of(*lods.back().model)->layout.extent.radius;
  EXPECT_NEAR(frame * 935 / lods.back().distance, 16, 0.1);
}

TEST_F(AutoLods, TakeTheirDistancesFromTheScreenErrorAndTheScale) {
  const std::string keys = R"("assets": [{"mesh": "oak.glb", "lods": "auto", "impostor": "none"}])";
  const double usual = lods_of(keys).at(0).distance;
  EXPECT_NEAR(lods_of(keys + R"(, "lod_error": 2)").at(0).distance, usual / 2, 1);
  EXPECT_NEAR(lods_of(keys + R"(, "scale": [1, 3])").at(0).distance, usual * 3, 3);
  EXPECT_FALSE(lods_of(keys).back().impostor);
  EXPECT_TRUE(
      lods_of(R"("lods": "auto", "assets": [{"mesh": "oak.glb", "lods": "none"}])").empty());
}

TEST_F(AutoLods, ReachAnAssetThatAnEditBringsIn) {
  const std::string keys = R"("lods": "auto", "impostor": "none", "assets": ["builtin:rock"])";
  write_recipe(keys);
  const CliResult edit =
      run({"edit", "r.json", "--layer", "trees", "--asset", "rock", "--replace-with", "oak.glb"});
  ASSERT_EQ(edit.status, 0) << edit.err;
  const std::vector<AssetInfo> assets = scatter(keys).info.layers.at(0).assets;
  ASSERT_EQ(assets.size(), 2U);
  EXPECT_FALSE(assets[1].lods.empty());
}

TEST_F(AutoLods, CardsAloneCarryNoAtlas) {
  const LodInfo last =
      lods_of(R"("lods": "auto", "impostor": "cards", "assets": ["builtin:pine"])").back();
  EXPECT_EQ(triangles_in(*last.model), static_cast<std::size_t>(bake::kCardTriangles));
  EXPECT_FALSE(last.impostor);
  EXPECT_EQ(read_text(folder_ / "out.glb").find(kImpostorExtension), std::string::npos);
}

TEST_F(AutoLods, AFlatModelEndsWithCards) {
  const LodInfo last = lods_of(R"("lods": "auto", "assets": ["builtin:decal"])").back();
  EXPECT_EQ(triangles_in(*last.model), static_cast<std::size_t>(bake::kCardTriangles));
  EXPECT_FALSE(last.impostor);
}

TEST_F(AutoLods, AreTheSameOnAnyThreadsAndWhateverTheCacheHolds) {
  write_recipe(kAutoOak);
  const auto bytes = [&](const char* threads, const std::string& cache) {
    const CliResult result =
        run({"scatter", "r.json", "-o", "out.glb", "--threads", threads}, cache);
    EXPECT_EQ(result.status, 0) << result.err;
    messages_ = result.err;
    return read_text(folder_ / "out.glb");
  };
  const std::string cold = bytes("1", "cache");
  std::vector<std::filesystem::path> files(
      std::filesystem::directory_iterator(folder_ / "cache/lods"), {});
  ASSERT_EQ(files.size(), 2U);
  const auto written = std::filesystem::last_write_time(files[0]);
  EXPECT_TRUE(bytes("2", "cache") == cold);
  EXPECT_TRUE(std::filesystem::last_write_time(files[0]) == written) << "it was baked again";
  for (const std::filesystem::path& file : files) {
    std::filesystem::resize_file(file, std::filesystem::file_size(file) - 9);
    EXPECT_TRUE(bytes("3", "cache") == cold) << file;
  }
  EXPECT_TRUE(bytes("2", "oak.glb") == cold);
  EXPECT_NE(messages_.find("STREW_CACHE"), std::string::npos) << messages_;

  Model autumn = leafy_tree(1, 300);
  autumn.materials[1].base_color[0] = 0.6F;
  write_model(folder_ / "oak.glb", autumn);
  bytes("2", "cache");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_ / "cache/lods"), {}), 4);
}

TEST_F(AutoLods, EachBakeIsAnnouncedUnlessItIsCached) {
  const std::string keys =
      R"("lods": "auto", "impostor": "none", "assets": ["oak.glb", "builtin:rock"])";
  scatter(keys);
  EXPECT_TRUE(messages_.starts_with(
      "baking levels of detail for \"oak\"\nbaking levels of detail for \"rock\"\n"))
      << messages_;
  scatter(keys);
  EXPECT_EQ(messages_.find("baking"), std::string::npos) << messages_;
}

TEST_F(AutoLods, OneRunListsEveryModelInDoubt) {
  write_model(folder_ / "fern.glb", fit_model(leafy_tree(1, 300), {.unit_scale = 100}));
  std::filesystem::copy_file(folder_ / "fern.glb", folder_ / "reed.glb");
  // A baker meets the second first, and a scene meets the first.
  for (const char* lods : {"auto", "none"}) {
    write_recipe(fmt::format(
        R"("assets": ["fern.glb", "oak.glb", {{"mesh": "reed.glb", "lods": "{}"}}])", lods));
    const CliResult result = run({"scatter", "r.json", "-o", "out.glb"});
    EXPECT_EQ(result.status, 2);
    for (const char* doubt : {R"(assets[0]: "fern": it meas)", R"(assets[2]: "reed": it meas)"}) {
      EXPECT_NE(result.err.find(doubt), std::string::npos) << result.err;
      EXPECT_EQ(result.err.find(doubt), result.err.rfind(doubt)) << result.err;
    }
    EXPECT_EQ(result.err.find("assets[1]"), std::string::npos) << result.err;
  }
}

TEST_F(AutoLods, ACachedImpostorHasItsModelsPresentCredit) {
  write_model(folder_ / "oak.gltf", leafy_tree(1, 300));
  write_recipe(R"("assets": ["oak.gltf"], "lods": "auto", "impostor_size": 256)");
  auto model = nlohmann::json::parse(read_text(folder_ / "oak.gltf"));
  for (const char* owner : {"first", "second"}) {
    model["asset"]["copyright"] = owner;
    folder_.write("oak.gltf", model.dump());
    ASSERT_EQ(run({"scatter", "r.json", "-o", "out.gltf"}).status, 0);
    auto meshes = nlohmann::json::parse(read_text(folder_ / "out.gltf"))["meshes"];
    ASSERT_GT(meshes.size(), 2U);
    for (auto& mesh : meshes) {
      EXPECT_EQ(mesh["extras"]["source"]["copyright"], owner) << mesh["name"];
    }
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_ / "cache/lods"), {}), 2);
}

TEST_F(AutoLods, ABakedFileServesAsAnAssetWithItsWindAndItsErrors) {
  ASSERT_EQ(run({"bake", "wind", "oak.glb", "-o", "windy.glb"}).status, 0);
  const CliResult result = run({"bake", "lods", "windy.glb", "-o", "baked.glb", "--levels", "2",
                                "--impostor", "octahedral", "--impostor-size", "256", "--json"});
  ASSERT_EQ(result.status, 0) << result.err;
  const auto levels = nlohmann::json::parse(result.out)["plants"][0]["levels"];
  ASSERT_EQ(levels.size(), 4U);
  EXPECT_EQ(levels[3]["node"], "windy_LOD3");
  Warnings warnings;
  EXPECT_GT(load_model(folder_ / "baked.glb", {}, warnings)->lods.at(1)->sway, 0);

  const std::vector<LodInfo> lods =
      lods_of(R"("assets": [{"mesh": "baked.glb", "wind": true, "unit_scale": 2}])");
  ASSERT_EQ(lods.size(), 3U);
  EXPECT_NEAR(lods[0].distance, 2 * 935 * levels[1]["error"].get<double>(), 1);
  EXPECT_TRUE(lods[2].impostor);
}

TEST_F(AutoLods, AModelThatCannotBeSimplifiedKeepsItsMeshAndSaysWhy) {
  Model cards = leafy_tree(1, 3);
  cards.primitives.erase(cards.primitives.begin());
  write_model(folder_ / "cards.glb", cards);
  const CliResult result = run({"bake", "lods", "cards.glb", "-o", "baked.glb"});
  EXPECT_EQ(result.status, 0);
  EXPECT_NE(result.err.find("keeps its mesh at every distance, since it has only 6 triangles"),
            std::string::npos)
      << result.err;
  Warnings warnings;
  EXPECT_EQ(triangles_in(*load_model(folder_ / "baked.glb", {}, warnings)), 6U);

  EXPECT_TRUE(lods_of(R"("lods": "auto", "assets": ["cards.glb"])").empty());
  EXPECT_NE(messages_.find("keeps its mesh"), std::string::npos) << messages_;
}

TEST_F(AutoLods, AModelOnItsSideGetsMeshesButNoImpostor) {
  write_model(folder_ / "tree.glb", fit_model(leafy_tree(1), {.up = UpAxis::minus_z}));
  const CliResult result = run(
      {"bake", "lods", "tree.glb", "-o", "baked.glb", "--levels", "1", "--impostor", "octahedral"});
  EXPECT_NE(result.err.find("no impostor: it seems to be Z-up"), std::string::npos) << result.err;
  Warnings warnings;
  const std::vector<SharedModel> lods = load_model(folder_ / "baked.glb", {}, warnings)->lods;
  ASSERT_EQ(lods.size(), 1U);
  EXPECT_FALSE(lods[0]->impostor);
}

TEST_F(AutoLods, RefuseBadInput) {
  for (const auto& [keys, phrase] :
       {std::pair(R"("assets": [{"mesh": "oak.glb", "lods": "atuo"}])", "auto"),
        {R"("lods": "auto", "impostor_size": 1000)", "give 256, 512"},
        {R"("lod_error": 0)", "lod_error"}}) {
    write_recipe(keys);
    const CliResult result = run({"scatter", "r.json", "-o", "out.glb"});
    EXPECT_EQ(result.status, 2) << keys;
    EXPECT_NE(result.err.find(phrase), std::string::npos) << result.err;
  }
  EXPECT_EQ(run({"bake", "lods", "oak.glb", "-o", "oak.glb"}).status, 2);
  EXPECT_EQ(run({"bake", "lods", "oak.glb", "-o", "oak.fbx"}).status, 2);
}

TEST(LodKeys, AnAssetsWordSurvivesTheCanonicalForm) {
  const Recipe recipe =
      parse_recipe(R"({"terrain": {"heightmap": "h.png"}, "layers": [{"name": "a", "density": 1,
      "lods": "auto", "assets": [{"mesh": "a.glb", "lods": "none"}]}]})");
  const Layer layer = parse_recipe(recipe_json(recipe)).layers.at(0);
  EXPECT_EQ(layer.style.lods, LodSource::automatic);
  EXPECT_EQ(layer.assets.at(0).style.lods, LodSource::none);
}

TEST_F(AutoLods, ABakeKeepsTheModelsUnitsAndCredit) {
  // A tree in centimetres, as Sketchfab converts an FBX file.
  Model huge = fit_model(leafy_tree(1, 300), {.unit_scale = 100});
  huge.fit.reset();
  write_model(folder_ / "big.gltf", huge);
  auto json = nlohmann::json::parse(read_text(folder_ / "big.gltf"));
  json["asset"]["generator"] = "Sketchfab-12.68.0";
  json["asset"]["copyright"] = "An oak's maker";
  json["nodes"].push_back({{"name", "RootNode"}});
  folder_.write("big.gltf", json.dump());
  const auto height_of = [&](const std::string& file) {
    return scatter(fmt::format(R"("assets": "{}")", file))
        .info.layers.at(0)
        .assets.at(0)
        .bounds.max.y;
  };
  const float height = height_of("big.gltf");
  ASSERT_LT(height, 30);
  ASSERT_EQ(run({"bake", "lods", "big.gltf", "-o", "levels.glb", "--levels", "1"}).status, 0);
  ASSERT_EQ(run({"bake", "wind", "levels.glb", "-o", "windy.glb"}).status, 0);
  ASSERT_EQ(
      run({"bake", "impostor", "big.gltf", "-o", "cards.glb", "--size", "256", "--frames", "4"})
          .status,
      0);
  for (const char* file : {"levels.glb", "windy.glb", "cards.glb"}) {
    EXPECT_NEAR(height_of(file), height, height / 10) << file;
    EXPECT_NE(read_text(folder_ / "out.glb").find("An oak's maker"), std::string::npos) << file;
  }
  const auto calls_of = [&](const char* file) {
    return nlohmann::json::parse(run({"inspect", file, "--json"}).out)["draw_calls"];
  };
  EXPECT_EQ(calls_of("levels.glb"), calls_of("big.gltf"));
}

}  // namespace
}  // namespace strew::test
