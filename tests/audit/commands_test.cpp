#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

using Json = nlohmann::json;

class AuditCommands : public testing::Test {
 protected:
  AuditCommands() {
    folder.write("flat.pgm", std::string("P5 2 2 255\n") + std::string(4, '\0'));
    write_recipe("wood.json", 0);
  }

  void write_recipe(const std::string& name, int level) const {
    folder.write(name, R"({"terrain": {"heightmap": "flat.pgm", "size": [100, 100],
        "height_range": [0, 1], "origin": [0, )" +
                           std::to_string(level) + R"(, 0]},
      "shapes": {"camp": {"circle": [50, 50], "radius": 20}},
      "layers": [{"name": "rocks", "assets": ["builtin:rock"], "density": 0.01, "spacing": 5,
                  "exclude": ["camp"]}]})");
  }

  [[nodiscard]] CliResult run(const std::vector<std::string>& arguments) const {
    return run_cli(folder.path(), arguments);
  }

  TempFolder folder;
};

TEST_F(AuditCommands, EveryFormatPassesUntilTheGroundDrops) {
  write_recipe("lower.json", -1);
  EXPECT_EQ(run({"check", "wood.json"}).status, 0);
  for (const char* file : {"out.glb", "out.csv", "out.strew", "world"}) {
    SCOPED_TRACE(file);
    ASSERT_EQ(run({file[0] == 'w' ? "build" : "scatter", "wood.json", "-o", file}).status, 0);
    const CliResult clean = run({"check", "wood.json", file});
    EXPECT_EQ(clean.status, 0);
    EXPECT_NE(clean.out.find("no findings"), std::string::npos) << clean.out;
    const CliResult stale = run({"check", "lower.json", file, "--json", "--list", "3"});
    EXPECT_EQ(stale.status, 1);
    const Json report = Json::parse(stale.out);
    EXPECT_GT(report["instances"], 50);
    EXPECT_EQ(report["counts"]["floating"], report["instances"]);
    ASSERT_EQ(report["findings"].size(), 3);
    EXPECT_NEAR(report["findings"][0]["excess"].get<double>(), 1, 1e-3);
    EXPECT_TRUE(report["findings"][0]["instance"]["id"].is_string());
  }
}

TEST_F(AuditCommands, ChecksAnotherProgramsGltf) {
  // One upright triangle, 1 m wide and 2 m tall, and three places for it.
  const std::vector<float> numbers{-0.5F, 0, 0,  0.5F, 0, 0,  0,  2, 0,
                                   10,    0, 10, 20,   3, 20, 50, 0, 50};
  folder.write("theirs.bin", {reinterpret_cast<const char*>(numbers.data()), numbers.size() * 4});
  folder.write("theirs.gltf", R"({"asset": {"version": "2.0"},
    "extensionsUsed": ["EXT_mesh_gpu_instancing"], "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0,
               "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}},
              {"mesh": 0, "translation": [5, 40, 5]}],
    "meshes": [{"name": "card", "primitives": [{"attributes": {"POSITION": 0}}]}],
    "buffers": [{"uri": "theirs.bin", "byteLength": 72}],
    "bufferViews": [{"buffer": 0, "byteLength": 72}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                   "min": [-0.5, 0, 0], "max": [0.5, 2, 0]},
                  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3,
                   "type": "VEC3"}]})");
  const CliResult result = run({"check", "wood.json", "theirs.gltf"});
  EXPECT_EQ(result.status, 1) << result.err;
  for (const char* text : {"floating: instances/card 1 at 20.00,3.00,20.00: 3.000 m",
                           "excluded: instances/card 2 at 50.00,0.00,50.00",
                           "checked 3 instances: 1 floating, 1 excluded"}) {
    EXPECT_NE(result.out.find(text), std::string::npos) << result.out;
  }
}

TEST_F(AuditCommands, BudgetsGateAndMistakesAreNotFindings) {
  EXPECT_EQ(run({"check", "wood.json", "--instance-budget", "10"}).status, 1);
  EXPECT_EQ(run({"check", "wood.json", "--triangle-budget", "10", "--skip", "over_budget"}).status,
            0);
  EXPECT_EQ(run({"check", "wood.json", "--skip", "flying"}).status, 2);
  EXPECT_EQ(run({"check", "wood.json", "--tolerance", "-1"}).status, 2);
  EXPECT_EQ(run({"check", "wood.json", "--as", "trees"}).status, 2);
  EXPECT_EQ(run({"check", "wood.json", "missing.glb"}).status, 3);
  EXPECT_EQ(run({"explain", "wood.json", "--at", "500,5"}).status, 2);
}

TEST_F(AuditCommands, ExplainBlamesAShapeAndNotARivalWhereASpeciesIsExcluded) {
  folder.write("rivals.json", R"({
      "terrain": {"heightmap": "flat.pgm", "size": [100, 100], "height_range": [0, 1]},
      "shapes": {"camp": {"circle": [50, 50], "radius": 20}},
      "layers": [{"name": "pines", "assets": ["builtin:pine"], "spacing": 5,
                  "compete": {"group": "trees"}, "exclude": ["camp"]}]})");
  const std::string out = run({"explain", "rivals.json", "--at", "50,50"}).out;
  EXPECT_NE(
      out.find("here: its footprint touches an excluded shape; the shape \"camp\" is in the way"),
      std::string::npos)
      << out;
}

TEST_F(AuditCommands, ExplainSaysWhyNothingIsThere) {
  const CliResult text = run({"explain", "wood.json", "--at", "50,50"});
  EXPECT_EQ(text.status, 0);
  EXPECT_NE(text.out.find("here: its footprint touches an excluded shape"), std::string::npos)
      << text.out;
  const Json rocks = Json::parse(
      run({"explain", "wood.json", "--at", "50,50", "--nearest", "2", "--json"}).out)["layers"][0];
  EXPECT_EQ(rocks["density_left"], 0);
  ASSERT_EQ(rocks["nearest"].size(), 2);
  EXPECT_EQ(rocks["nearest"][0]["rule"], "exclude");
}

TEST_F(AuditCommands, CheckNamesTheShapeThatHasMoved) {
  ASSERT_EQ(run({"scatter", "wood.json", "-o", "old.csv"}).status, 0);
  std::string text = read_text(folder / "wood.json");
  folder.write("wood.json", text.replace(text.find("[50, 50]"), 8, "[20, 20]"));
  const std::string out = run({"check", "wood.json", "old.csv"}).out;
  EXPECT_NE(out.find("excluded shape; the shape \"camp\" is in the way"), std::string::npos) << out;
}

TEST_F(AuditCommands, ABarePlaceIsPutDownToStrokesOrToTheLackOfThem) {
  ASSERT_EQ(run({"erase", "wood.json", "--layer", "rocks", "--at", "9,9", "--radius", "9"}).status,
            0);
  EXPECT_NE(run({"explain", "wood.json", "--at", "9,9"}).out.find("here: strokes leave too little"),
            std::string::npos);
  std::string text = read_text(folder / "wood.json");
  folder.write("wood.json", text.insert(text.find("\"density\""), "\"coverage\": 0, "));
  const std::string err = run({"scatter", "wood.json", "-o", "a.csv"}).err;
  EXPECT_NE(err.find("too little of it is painted; paint it"), std::string::npos) << err;
}

}  // namespace
}  // namespace strew::test
