// The page follows the files, and points at things.
#include <cstring>

#include "live/served.hpp"

namespace strew::test {
namespace {

bool has_error(const Json& state) { return !state["error"].is_null(); }
bool has_none(const Json& state) { return state["error"].is_null(); }

TEST_F(Live, CellsAreWhatScatterGivesAndNothingIsWritten) {
  const auto before = files();
  const Served served(folder / "wood.json", {});
  const Plants plants = Tab(served).plants();
  EXPECT_GT(plants.size(), 800);
  EXPECT_EQ(plants, scattered());
  const Json manifest = served.manifest();
  EXPECT_EQ(manifest["layers"][1]["name"], "<b>röcks & stones");
  EXPECT_TRUE(served.get(manifest["layers"][0]["assets"][1]["model"]).body.starts_with("glTF"));
  EXPECT_EQ(served.get(manifest["ground"]["coarse"]).status, 200);
  EXPECT_EQ(files(), before);
}

TEST_F(Live, ASaveSendsOnlyTheCellsThatChanged) {
  const Served served(folder / "wood.json", {});
  Tab tab(served);
  const Json manifest = served.manifest();
  retype("// Deep.", "// Shallow.");
  EXPECT_EQ(tab.catch_up(), 0);
  retype("[200, 200, 210, 210]", "[200, 200, 220, 210]");
  EXPECT_EQ(tab.catch_up(), 1);
  EXPECT_GT(tab.cells(), 10);
  EXPECT_EQ(tab.plants(), scattered());
  EXPECT_EQ(served.manifest()["ground"], manifest["ground"]);
  EXPECT_EQ(served.manifest()["layers"][0]["assets"], manifest["layers"][0]["assets"]);
}

TEST_F(Live, FollowsEveryFileThatTheRecipeNames) {
  write_model(folder / "stone.glb", *builtin_model("rock"));
  retype("builtin:rock", "stone.glb");
  const Served served(folder / "wood.json", {});
  Tab tab(served);
  const auto follows = [&](const char* what) {
    const Plants before = tab.plants();
    tab.catch_up();
    EXPECT_EQ(tab.plants(), scattered()) << what;
    EXPECT_NE(tab.plants(), before) << what;
  };
  const Json manifest = served.manifest();
  write_image(folder / "mask.png", {2, 2, 1, {0, 1, 0, 1}});
  follows("mask");
  write_image(folder / "hills.png", {2, 2, 1, {0, 0.5F, 0, 1}}, {SampleType::u16});
  follows("heightmap");
  EXPECT_NE(served.manifest()["ground"]["coarse"], manifest["ground"]["coarse"]);
  write_model(folder / "stone.glb", fit_model(*builtin_model("rock"), 1.5, false));
  follows("model");
  EXPECT_NE(served.manifest()["layers"][1]["assets"], manifest["layers"][1]["assets"]);
  run("erase", {{"layer", "trees"}, {"at", {128, 128}}, {"radius", 50}});
  follows("log");
}

TEST_F(Live, AnErrorHasItsLineAndLeavesTheLastGoodWorld) {
  const Served served(folder / "wood.json", {{"edit", true}});
  const Plants good = scattered();
  retype("\"spacing\"", "\"spaceing\"");
  const Json error = served.await(has_error)["error"];
  EXPECT_EQ(error["line"], 11);
  EXPECT_NE(error["source"].get<std::string>().find("spaceing"), std::string::npos);
  EXPECT_EQ(Tab(served).plants(), good);
  const auto before = files();
  EXPECT_EQ(
      served.try_post("edit", R"({"command": "lock", "options": {"region": [0, 0, 9, 9]}})").status,
      409);
  EXPECT_EQ(files(), before);
  retype("\"spaceing\": 4", "\"spacing\": 5");
  served.await(has_none);
  EXPECT_EQ(Tab(served).plants(), scattered());
}

TEST_F(Live, AMissingFileIsTakenUpWhenItComes) {
  const Served served(folder / "wood.json", {});
  retype("mask.png", "new.png");
  served.await(has_error);
  write_image(folder / "new.png", {2, 2, 1, {1, 0, 1, 0}});
  served.await(has_none);
  EXPECT_EQ(Tab(served).plants(), scattered());
}

TEST_F(Live, OutlivesAHeightmapThatIsCutShortInPlace) {
  folder.write("hills.r16", std::string(std::size_t{2} * 257 * 257, 'a'));
  retype("hills.png", "hills.r16");
  const Plants good = scattered();
  const Served served(folder / "wood.json", {});
  std::filesystem::resize_file(folder / "hills.r16", 7);
  served.await(has_error);
  EXPECT_EQ(Tab(served).plants(), good);
}

TEST_F(Live, ShowsABareHeightmapAndAPartOfARecipe) {
  const Served bare(folder / "hills.png", {{"size", {64, 64}}, {"height_range", {0, 2}}});
  EXPECT_FALSE(Tab(bare).plants().empty());
  EXPECT_THROW(Served(folder / "hills.png", {{"edit", true}}), Error);
  EXPECT_THROW(Served(folder / "wood.json", {{"layer", "tres"}}), Error);

  const Served part(folder / "wood.json", {{"layer", "grass"}, {"region", {0, 0, 205, 256}}});
  const Plants half = Tab(part).plants();
  EXPECT_NEAR(static_cast<double>(half.size()), 48, 20);
  EXPECT_TRUE(std::ranges::includes(scattered(), half));
}

TEST_F(Live, PointsInTheChosenSpace) {
  const Served served(folder / "wood.json", {{"space", "unreal"}});
  const Json top = served.post("probe", R"({"at": [128, 128]})");
  EXPECT_EQ(top["copy"], "12800,12800");
  EXPECT_EQ(top["height"], 2000);
  EXPECT_TRUE(served.post("probe", R"({"at": [-5, 0]})")["position"].is_null());

  const Json bare = served.post("explain", R"({"at": [60, 62], "layer": "trees"})");
  EXPECT_EQ(bare["at"], Json({6000, 6200}));
  EXPECT_NE(bare["layers"][0]["summary"].get<std::string>().find("\"pond\""), std::string::npos);
}

TEST_F(Live, LaysFieldsAndDensitiesOverTheGround) {
  const Served served(folder / "wood.json", {});
  const auto values = [&](const std::string& body) {
    const std::string bytes = served.try_post("overlay", body).body;
    std::vector<float> floats(bytes.size() / 4);
    std::memcpy(floats.data(), bytes.data(), 4 * floats.size());
    return floats;
  };
  const std::vector<float> east =
      values(R"({"field": "east", "region": [64, 0, 128, 9], "columns": 2, "rows": 2})");
  EXPECT_EQ(std::vector(east.begin() + 2, east.end()), (std::vector{0.25F, 0.5F, 0.25F, 0.5F}));
  const std::vector<float> trees =
      values(R"({"density": "trees", "region": [60, 60, 120, 120], "columns": 2, "rows": 2})");
  EXPECT_EQ(trees, (std::vector{0.0F, 0.005F, 0.0F, 0.005F, 0.005F, 0.005F}));
  EXPECT_EQ(served.try_post("overlay", R"({"field": "wset", "columns": 2, "rows": 2})").status,
            400);
}

TEST_F(Live, ThePageStartsWhereTheScatteredLayersAre) {
  const auto home = [&] { return Served(folder / "wood.json", {}).manifest()["walker"]; };
  EXPECT_EQ(home(), Json({128, 128}));
  retype(R"("exclude": ["pond"])", R"("include": ["lawn"])");
  EXPECT_EQ(home(), Json({128, 128}));
  folder.write("rocks.csv", "x,z\n200,190\n");
  retype(R"("density": 0.01, "avoid": { "trees": 3 })", R"("from": "rocks.csv")");
  EXPECT_EQ(home(), Json({205, 205}));
}

}  // namespace
}  // namespace strew::test
