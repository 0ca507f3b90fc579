// strew attach, through the real program.

#include <gtest/gtest.h>

#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

class Attach : public testing::Test {
 protected:
  Attach() {
    folder.write("site/flat.r16", std::string(18, '\0'));
    folder.write("site/r.json", start);
    folder.write("hero.csv", "x,z,asset\n3,4,pine\n");
    write_model(folder / "site/crag.glb", *builtin_model("rock"));
  }

  test::CliResult attach(std::vector<std::string> words) {
    words.insert(words.begin(), {"attach", "site/r.json"});
    return test::run_cli(folder.path(), words);
  }

  test::TempFolder folder;
  const std::string start = R"({
  // Level ground.
  "terrain": { "heightmap": "flat.r16", "size": 16, "height_range": [0, 1] },
  "layers": [
    { "name": "grass", "assets": "builtin:grass", "density": 1 }, // Short.
  ],
})";
};

TEST_F(Attach, AddsOnceAndKeepsTheComments) {
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(attach({"site/crag.glb", "--kind", "surface"}).status, 0);
    EXPECT_EQ(attach({"hero.csv", "--kind", "layer", "--name", "old \"oak\""}).status, 0);
  }
  const std::string text = test::read_text(folder / "site/r.json");
  EXPECT_TRUE(text.find("// Level ground.") < text.find("\"density\": 1 }, // Short.") &&
              text.find("// Short.") != text.npos)
      << text;
  const Recipe recipe = read_recipe(folder / "site/r.json");
  ASSERT_EQ(recipe.layers.size(), 2U);
  EXPECT_EQ(recipe.layers[1].name, "old \"oak\"");
  EXPECT_EQ(recipe.layers[1].from->file, "../hero.csv");
  EXPECT_EQ(recipe.surfaces.at("crag").blocks, true);
  EXPECT_EQ(test::run_cli(folder.path(), {"scatter", "site/r.json", "-o", "a.csv"}).status, 0);
}

TEST_F(Attach, ATakenNameOrABadFileLeavesTheRecipeAlone) {
  EXPECT_NE(attach({"hero.csv", "--kind", "layer", "--name", "grass"}).err.find("another layer"),
            std::string::npos);
  EXPECT_NE(attach({"hero.csv", "--kind", "surface"}).status, 0);
  EXPECT_NE(attach({"missing.csv", "--kind", "layer"}).status, 0);
  EXPECT_EQ(test::read_text(folder / "site/r.json"), start);
}

TEST_F(Attach, AnErrorInATableNamesItsRowAndNoLineThatWasNeverWritten) {
  folder.write("hero.csv", "x,z,asset\n3,4,Red oak\n");
  const std::string err = attach({"hero.csv", "--kind", "layer"}).err;
  EXPECT_EQ(err.find("r.json:"), std::string::npos) << err;
  EXPECT_NE(err.find("hero.csv:2: the layer was not added"), std::string::npos) << err;
  EXPECT_NE(test::run_cli(folder.path(), {"inspect", "hero.csv"}).err.find("\"from\""),
            std::string::npos);
}

}  // namespace
}  // namespace strew
