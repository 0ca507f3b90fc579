#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

TEST(Demo, WritesAProjectAndKeepsWhatWasChanged) {
  const TempFolder folder;
  const auto instances = [&] {
    const CliResult result = run_cli(folder.path(), {"demo", "--example", "park", "--json"});
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    return nlohmann::json::parse(result.out).at("instances").get<int>();
  };
  const int first = instances();
  EXPECT_GT(first, 1000);
  EXPECT_EQ(read_text(folder / "strew-park/park.json"),
            read_text(source_folder() / "examples/park/park.json"));
  EXPECT_TRUE(read_text(folder / "strew-park/park.glb").starts_with("glTF"));

  std::string recipe = read_text(folder / "strew-park/park.json");
  recipe.replace(recipe.find("\"seed\": 3"), 9, "\"seed\": 4");
  folder.write("strew-park/park.json", recipe);
  const std::string painted = read_text(folder / "strew-park/preview.png");
  folder.write("strew-park/colour.png", painted);
  const std::string heights = read_text(folder / "strew-park/height.png");
  EXPECT_NE(instances(), first);
  EXPECT_EQ(read_text(folder / "strew-park/park.json"), recipe);
  EXPECT_TRUE(read_text(folder / "strew-park/colour.png") == painted);
  EXPECT_TRUE(read_text(folder / "strew-park/height.png") == heights);
}

TEST(Demo, LeavesAnotherProjectAlone) {
  const TempFolder folder;
  folder.write("preview.png", "mine");
  const CliResult result = run_cli(folder.path(), {"demo", "."});
  EXPECT_EQ(result.status, 2);
  EXPECT_NE(result.err.find("a new or an empty folder"), std::string::npos) << result.err;
  EXPECT_EQ(read_text(folder / "preview.png"), "mine");
  EXPECT_FALSE(std::filesystem::exists(folder / "valley.json"));
}

}  // namespace
}  // namespace strew::test
