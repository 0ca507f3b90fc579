// A world remembers how it was built.

#include <regex>

#include "folders.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

class Remembers : public testing::Test {
 protected:
  Remembers() {
    folder.write("flat.pgm", "P2 2 2 255 0 0 0 0\n");
    write_recipe("r.json", 0);
  }

  void write_recipe(const std::string& name, int seed) {
    folder.write(name, R"({"seed": )" + std::to_string(seed) + R"(,
        "terrain": {"heightmap": "flat.pgm", "size": 64, "height_range": [0, 1]},
        "layers": [{"name": "trees", "spacing": 4}]})");
  }

  Recipe load() {
    Warnings warnings;
    return load_recipe(folder / "r.json", {}, warnings);
  }

  CliResult build(std::vector<std::string> words = {}, const std::string& recipe = "r.json") {
    words.insert(words.begin(), {"build", recipe, "-o", "W"});
    return run_cli(folder.path(), words);
  }

  void erase(const std::string& at, const std::string& recipe = "r.json") {
    const CliResult done =
        run_cli(folder.path(), {"erase", recipe, "--layer", "trees", "--at", at, "--radius", "12"});
    ASSERT_EQ(done.status, 0) << done.err;
  }

  Files files() { return files_in(folder / "W"); }
  Items built() { return items_of(layout_of(read_world(folder / "W"))); }
  Items with_seed(std::uint64_t seed) {
    Recipe recipe = load();
    recipe.seed = seed;
    return scatter_items(recipe);
  }

  TempFolder folder;
};

TEST_F(Remembers, ItsCellSizeFormatAndSeed) {
  ASSERT_EQ(build({"--cell", "32", "--format", "usda", "--seed", "5"}).status, 0);
  const Files first = files();
  const CliResult again = build();
  EXPECT_EQ(again.status, 0);
  EXPECT_EQ(again.err, "");
  EXPECT_TRUE(same_files(files(), first));
  EXPECT_EQ(build_world(Scene(load()), folder / "W").files_written, 0U);
  EXPECT_EQ(run_cli(folder.path(), {"check", "r.json", "W"}).err, "");
  std::filesystem::remove(folder / "W/manifest.json");  // As after a build that was killed.
  ASSERT_EQ(build().status, 0);
  EXPECT_TRUE(same_files(files(), first));

  ASSERT_EQ(build({"--format", "csv"}).status, 0);
  EXPECT_EQ(read_world(folder / "W").cell_size, 32);
  EXPECT_EQ(read_world(folder / "W").format, "csv");
  EXPECT_EQ(differences(built(), with_seed(5)), Items{});
}

TEST_F(Remembers, ThatALockWasNotMadeOnItsSeed) {
  build({"--seed", "5"});
  erase("20,20");
  ASSERT_EQ(build().status, 0);  // A stroke suits any seed.
  const Files before = files();
  ASSERT_EQ(run_cli(folder.path(), {"lock", "r.json", "--region", "30,30,60,60"}).status, 0);
  const CliResult stopped = build();
  EXPECT_NE(stopped.status, 0);
  EXPECT_NE(stopped.err.find(R"("seed": 5)"), std::string::npos) << stopped.err;
  EXPECT_TRUE(same_files(files(), before));
  EXPECT_EQ(build({"--seed", "5"}).status, 0);
  EXPECT_EQ(build().status, 0);
}

TEST_F(Remembers, ASeedUntilAnotherIsGivenOrWritten) {
  build({"--seed", "5"});
  build({"--seed", "0"});
  build();
  EXPECT_EQ(differences(built(), with_seed(0)), Items{});
  Recipe recipe = load();
  recipe.seed = 6;
  build_world(Scene(recipe), folder / "W");
  build();
  EXPECT_EQ(differences(built(), with_seed(6)), Items{});
  write_recipe("r.json", 7);
  build();
  EXPECT_EQ(differences(built(), with_seed(7)), Items{});
}

TEST_F(Remembers, WhatAManifestWithNoSeedCanTell) {
  const auto build_as_release_1_0 = [&](const char* seed) {
    build({"--cell", "32", "--seed", seed});
    const std::regex seeds(R"( *"(recipe_)?seed": "\d+",\n)");
    folder.write("W/manifest.json",
                 std::regex_replace(read_text(folder / "W/manifest.json"), seeds, ""));
    ASSERT_FALSE(read_world(folder / "W").seed);
  };
  build_as_release_1_0("0");
  EXPECT_EQ(build_world(Scene(load()), folder / "W").files_written, 0U);
  build_as_release_1_0("5");
  const Files before = files();
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"another seed", "--seed 0"},
                         [&] { build_world(Scene(load()), folder / "W"); }));
  EXPECT_TRUE(same_files(files(), before));
  EXPECT_EQ(build({"--seed", "5"}).status, 0);
  EXPECT_EQ(build().status, 0);
  EXPECT_EQ(differences(built(), with_seed(5)), Items{});
}

TEST_F(Remembers, ItsEditsAndStopsIfTheyAreLost) {
  erase("20,20");
  ASSERT_EQ(build().status, 0);
  const Files edited = files();
  const auto stops = [&](const CliResult& result) {
    EXPECT_EQ(result.status, 2);
    EXPECT_NE(result.err.find("r.edits.jsonl"), std::string::npos) << result.err;
    EXPECT_NE(result.err.find("--drop-edits"), std::string::npos) << result.err;
    EXPECT_TRUE(same_files(files(), edited));
  };
  const std::string log = read_text(folder / "r.edits.jsonl");
  folder.write("r.edits.jsonl", "");
  stops(build());
  erase("50,10");
  stops(build());
  std::filesystem::remove(folder / "r.edits.jsonl");
  stops(build());
  ASSERT_EQ(run_cli(folder.path(), {"build", "r.json", "-o", "S", "--shard", "0/1"}).status, 0);
  stops(run_cli(folder.path(), {"merge", "S", "-o", "W"}));
  write_recipe("other.json", 0);
  erase("40,40", "other.json");
  stops(build({}, "other.json"));

  folder.write("other.edits.jsonl", log);  // The recipe and its log were renamed together.
  EXPECT_EQ(build({}, "other.json").status, 0);
  EXPECT_EQ(files().at("cell_0_0.glb"), edited.at("cell_0_0.glb"));
  std::filesystem::remove(folder / "other.edits.jsonl");
  EXPECT_EQ(build().status, 2);
  EXPECT_EQ(build({"--drop-edits"}).status, 0);
  EXPECT_EQ(build().status, 0);
  EXPECT_EQ(differences(built(), with_seed(0)), Items{});
}

TEST_F(Remembers, ItsSeedAndSaysThatEditsAreMadeOnTheRecipes) {
  ASSERT_EQ(build({"--seed", "5"}).status, 0);
  erase("20,20");
  EXPECT_NE(build().err.find(R"(put "seed": 5 in the recipe)"), std::string::npos);
  write_recipe("r.json", 5);
  EXPECT_EQ(build().err, "");
}

TEST_F(Remembers, NothingOfAnEditThatWasUndone) {
  erase("20,20");
  ASSERT_EQ(build().status, 0);
  ASSERT_EQ(run_cli(folder.path(), {"undo", "r.json"}).status, 0);
  const CliResult result = build();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(differences(built(), with_seed(0)), Items{});
}

}  // namespace
}  // namespace strew::test
