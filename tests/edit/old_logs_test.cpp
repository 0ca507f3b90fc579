// A log, a layout and a world as release 1.0 wrote them, by written_by_1.0/make.sh.

#include <gtest/gtest.h>

#include <regex>
#include <set>
#include <sstream>

#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

class WrittenByRelease1 : public testing::Test {
 protected:
  WrittenByRelease1() {
    std::filesystem::copy(source_folder() / "tests/edit/written_by_1.0", folder_.path(),
                          std::filesystem::copy_options::recursive);
  }

  CliResult strew(const std::string& line, int status = 0) {
    std::istringstream words(line);
    CliResult result = run_cli(folder_.path(), {std::istream_iterator<std::string>(words), {}});
    EXPECT_EQ(result.status, status) << line << ": " << result.out << result.err;
    return result;
  }

  std::set<std::string> rows_of(const std::string& file) {
    std::istringstream text(read_text(folder_ / file));
    return {std::istream_iterator<std::string>(text), {}};
  }

  void change_recipe(const std::string& from, const std::string& to) {
    std::string text = read_text(folder_ / "wood.json");
    folder_.write("wood.json", text.replace(text.find(from), from.size(), to));
  }

  // The manifest loses the lines that release 1.0 did not write.
  void build_as_then() {
    strew("build wood.json -o bare");
    const std::regex newer(R"( *"(recipe_)?seed": "\d+",\n| *"edits": \{[^}]*\},\n)");
    folder_.write("bare/manifest.json",
                  std::regex_replace(read_text(folder_ / "bare/manifest.json"), newer, ""));
  }

  TempFolder folder_;
};

TEST_F(WrittenByRelease1, TheLogGivesEveryDigitThatItGave) {
  EXPECT_EQ(strew("scatter wood.json -o now.csv").err, "");
  EXPECT_EQ(rows_of("now.csv"), rows_of("wood.csv"));
}

TEST_F(WrittenByRelease1, TheWorldOpensAndIsBuiltAgainAsItWas) {
  std::filesystem::copy(folder_ / "world", folder_ / "stored",
                        std::filesystem::copy_options::recursive);
  EXPECT_NE(strew("inspect stored").out.find("137"), std::string::npos);
  strew("build wood.json -o world");
  for (const char* world : {"stored", "world"}) {
    strew(std::string("diff wood.csv ") + world);
  }
  EXPECT_TRUE(std::filesystem::exists(folder_ / "world/cell_1_1.glb"));
}

TEST_F(WrittenByRelease1, TheWorldMissesALogThatItDidNotRecord) {
  std::filesystem::remove(folder_ / "wood.edits.jsonl");
  const std::string manifest = read_text(folder_ / "world/manifest.json");
  EXPECT_NE(strew("build wood.json -o world", 2).err.find("--drop-edits"), std::string::npos);
  EXPECT_EQ(read_text(folder_ / "world/manifest.json"), manifest);
  strew("build wood.json -o world --drop-edits");
  strew("build wood.json -o world");
}

TEST_F(WrittenByRelease1, AStrokeAloneShowsThatAWorldHadALog) {
  std::filesystem::remove(folder_ / "wood.edits.jsonl");
  build_as_then();
  strew("build wood.json -o bare");
  strew("erase wood.json --layer rocks --at 10,10 --radius 12");
  build_as_then();
  std::filesystem::remove(folder_ / "wood.edits.jsonl");
  EXPECT_NE(strew("build wood.json -o bare", 2).err.find(R"("rocks" differs)"), std::string::npos);
}

TEST_F(WrittenByRelease1, ACorrectedFootprintNeitherHidesNorFeignsALog) {
  std::filesystem::remove(folder_ / "wood.edits.jsonl");
  write_model(folder_ / "pine.glb", *builtin_model("pine"));
  const auto write_recipe = [&](const std::string& keys) {
    folder_.write("wood.json",
                  R"({"terrain": {"heightmap": "hills.pgm", "size": 48, "height_range": [0, 12]},
        "layers": [{"name": "t", "assets": "pine.glb", "spacing": 3, "avoid": {"t": 0})" +
                      keys + "}]}");
  };
  for (const bool erased : {false, true}) {
    write_recipe(R"(, "footprint": 1.7)");
    if (erased) {
      strew("erase wood.json --layer t --at 10,10 --radius 12");
    }
    build_as_then();
    std::filesystem::remove(folder_ / "wood.edits.jsonl");
    write_recipe("");
    strew("build wood.json -o bare", erased ? 2 : 0);
  }
}

TEST_F(WrittenByRelease1, NewLinesJoinItAndLeaveTheOldAsTheyAre) {
  const std::string old = read_text(folder_ / "wood.edits.jsonl");
  strew("rename wood.json --layer oaks elms");
  strew("lock wood.json --region 10,10,48,48");
  strew("settle wood.json --drop 8");
  EXPECT_TRUE(read_text(folder_ / "wood.edits.jsonl").starts_with(old));
  EXPECT_EQ(strew("select wood.json --layer firs --at 44,4 --radius 0.01").out, "");
  for (int i = 0; i < 3; ++i) {
    strew("undo wood.json");
  }
  strew("scatter wood.json -o now.csv");
  EXPECT_EQ(rows_of("now.csv"), rows_of("wood.csv"));
}

TEST_F(WrittenByRelease1, ItsLocksAreSeatedAgainAndItsDeletionsStayClear) {
  const std::string locked = strew("select wood.json --region 0,0,20,22").out;
  change_recipe("[0, 12]", "[0, 6]");
  change_recipe("{", R"({"seed": 7,)");
  EXPECT_EQ(strew("select wood.json --region 0,0,20,22").out, locked);
  strew("check wood.json --region 0,0,20,22");
  EXPECT_EQ(strew("select wood.json --layer firs --at 24,24 --radius 2").out, "");
}

}  // namespace
}  // namespace strew::test
