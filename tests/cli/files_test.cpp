// What happens to files that are already there, to names in two spellings, and to other formats.

#include <gtest/gtest.h>

#include <array>

#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

class UserFiles : public testing::Test {
 protected:
  using Words = std::vector<std::string>;
  using Perms = std::filesystem::perms;

  void SetUp() override {
    folder_.write("flat.pgm", "P2 2 2 9 0 0 0 0");
    write_recipe("r.json", R"({"name": "Oak", "spacing": 8})");
  }

  void write_recipe(const char* name, const std::string& layers, const std::string& more = "") {
    folder_.write(name,
                  R"({"terrain": {"heightmap": "flat.pgm", "size": 64, "height_range": [0, 1]},)" +
                      more + R"("layers": [)" + layers + "]}");
  }

  CliResult run(const Words& words) { return run_cli(folder_.path(), words); }

  void succeed(const Words& words) {
    const CliResult result = run(words);
    ASSERT_EQ(result.status, 0) << result.err;
  }

  std::string table(const char* recipe) {
    succeed({"scatter", recipe, "-o", "t.csv"});
    return read_text(folder_ / "t.csv");
  }

  TempFolder folder_;
};

TEST_F(UserFiles, ASideFileIsReplacedOnlyIfItIsOurs) {
  folder_.write("trails.json", R"({"window": {"resolution": 16},
      "actors": [{"path": [[0, 0, 0], [1, 2, 0]]}]})");
  for (const auto& [side, words] : std::vector<std::pair<std::string, Words>>{
           {"u.bin", {"scatter", "r.json", "-o", "u.gltf"}},
           {"v.assets.glb", {"scatter", "r.json", "-o", "v.csv", "--assets"}},
           {"w.window.json", {"bake", "trails", "trails.json", "-o", "w.png", "--time", "1"}},
           {"x_0000.png", {"bake", "trails", "trails.json", "-o", "x.png", "--fps", "1"}}}) {
    folder_.write(side, "mine");
    const CliResult refused = run(words);
    EXPECT_EQ(refused.status, 2) << side;
    EXPECT_NE(refused.err.find(side), std::string::npos) << refused.err;
    EXPECT_EQ(read_text(folder_ / side), "mine");
    std::filesystem::remove(folder_ / side);
    succeed(words);
    succeed(words);
  }
}

#ifndef _WIN32
TEST_F(UserFiles, AReplacedFileKeepsItsMode) {
  constexpr Perms kMode = Perms::owner_read | Perms::owner_write | Perms::group_write;
  const auto write_all = [&](const char* place) {
    succeed({"erase", "r.json", "--layer", "Oak", "--at", place, "--radius", "12"});
    succeed({"scatter", "r.json", "-o", "u.gltf"});
    succeed({"build", "r.json", "-o", "world"});
  };
  const std::array files{"r.edits.jsonl", "u.gltf", "u.bin", "world/manifest.json",
                         "world/cell_0_0.glb"};
  write_all("9,9");
  for (const char* file : files) {
    std::filesystem::permissions(folder_ / file, kMode);
  }
  write_all("40,9");
  for (const char* file : files) {
    EXPECT_EQ(std::filesystem::status(folder_ / file).permissions(), kMode) << file;
  }
}
#endif

TEST_F(UserFiles, ComposedAndDecomposedNamesAreOneLayer) {
  const auto layers = [](const std::string& name, const std::string& reference) {
    return R"({"name": ")" + name +
           R"(", "spacing": 8}, {"name": "ferns", "spacing": 4, "avoid": {")" + reference +
           R"(": 1}, "rules": "below(nearest(')" + reference + R"x('), 6)"})x";
  };
  write_recipe("nfc.json", layers("for\u00eat", "for\u00eat"));
  write_recipe("nfd.json", layers("fore\u0302t", "for\u00eat"));
  write_recipe("mixed.json", layers("for\u00eat", "fore\u0302t"));
  const std::string composed = table("nfc.json");
  EXPECT_EQ(table("nfd.json"), composed);
  EXPECT_EQ(table("mixed.json"), composed);
  succeed({"scatter", "nfc.json", "-o", "t.csv", "--layer", "fore\u0302t"});
}

TEST_F(UserFiles, ALogOfRelease1KeepsItsDecomposedSeed) {
  write_recipe("seeded.json", R"({"name": "for\u00eat", "seed": "fore\u0302t", "spacing": 8})");
  const std::string whole = table("seeded.json");
  folder_.write("log.jsonl",
                "{\"version\":1,\"op\":\"delete\",\"layer\":\"fore\u0302t\","
                R"("fingerprint":"3240943261712721108","instances":[{"id":"720575940647714817",)"
                R"("from":[27.75,30.63671875]}]})"
                "\n");
  const std::size_t id = whole.find(",720575940647714817,");
  ASSERT_NE(id, std::string::npos);
  const std::size_t row = whole.rfind('\n', id);
  for (const std::string name : {"fore\u0302t", "for\u00eat"}) {
    write_recipe("r.json", R"({"name": ")" + name + R"(", "spacing": 8})",
                 R"("edits": "log.jsonl",)");
    EXPECT_EQ(table("r.json"), whole.substr(0, row) + whole.substr(whole.find('\n', id)));
  }
}

TEST_F(UserFiles, AStoredLayoutMaySpellItsLayerDecomposed) {
  write_recipe("r.json", R"({"name": "for\u00eat", "spacing": 8})");
  succeed({"scatter", "r.json", "-o", "new.gltf", "--ids"});
  std::string text = read_text(folder_ / "new.gltf");
  ASSERT_NE(text.find("\u00ea"), std::string::npos);
  while (text.find("\u00ea") != std::string::npos) {
    text.replace(text.find("\u00ea"), 2, "e\u0302");
  }
  folder_.write("old.gltf", text);
  succeed({"diff", "old.gltf", "new.gltf"});
}

TEST_F(UserFiles, DecomposingALogChangesNothing) {
  write_recipe("r.json", R"({"name": "for\u00eat", "spacing": 8})");
  succeed({"erase", "r.json", "--layer", "for\u00eat", "--at", "9,9", "--radius", "12"});
  const std::string before = table("r.json");
  std::string log = read_text(folder_ / "r.edits.jsonl");
  folder_.write("r.edits.jsonl", log.replace(log.find("\u00ea"), 2, "e\u0302"));
  EXPECT_EQ(table("r.json"), before);
}

TEST_F(UserFiles, AnotherFormatIsNamedWhereverItIsGiven) {
  for (const auto& [file, command] : std::vector<std::array<std::string, 2>>{
           {"my dem.VRT", R"(gdal_translate "my dem.VRT" "my dem.tif")"},
           {"roads.shp", "ogr2ogr roads.geojson roads.shp"},
           {"trees.xlsx", "save its sheet as CSV"},
           {"oak.fbx", "-- oak.fbx oak.glb"}}) {
    folder_.write(file, "<not ours>");
    const std::string layer = R"({"name": "a", "density": 1})";
    write_recipe("mask.json", layer, R"("masks": {"m": ")" + file + "\"},");
    write_recipe("shape.json", layer, R"("shapes": {"s": {"geojson": ")" + file + "\"}},");
    write_recipe("model.json", R"({"name": "a", "density": 1, "assets": ")" + file + "\"}");
    for (const Words& words : std::vector<Words>{{"scatter", file, "-o", "a.csv"},
                                                 {"scatter", "mask.json", "-o", "a.csv"},
                                                 {"scatter", "shape.json", "-o", "a.csv"},
                                                 {"scatter", "model.json", "-o", "a.csv"},
                                                 {"init", file, "-o", "new.json"},
                                                 {"inspect", file},
                                                 {"bake", "wind", file, "-o", "a.glb"}}) {
      const CliResult result = run(words);
      EXPECT_EQ(result.status, 3) << words[0] << " " << words[1];
      EXPECT_NE(result.err.find(command), std::string::npos) << result.err;
    }
  }
}

}  // namespace
}  // namespace strew::test
