// scatter, init, inspect and schema, through the real program.

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "io/file/files.hpp"
#include "strew/commands.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;
using Row = std::tuple<std::string, std::uint64_t, std::string, std::array<double, 10>>;

constexpr std::string_view kRecipe = R"({
  "terrain": { "heightmap": "hill.r16", "size": 128, "height_range": [0, 60], "origin": [-64, 0, -64] },
  "layers": [
    { "name": "rocks", "assets": "builtin:rock", "count": 50, "align": 1, "scale": {"y": [1, 2]} },
    { "name": "trees", "assets": ["builtin:pine", "builtin:broadleaf"], "density": 0.05,
      "spacing": 2, "slope": [0, 20], "scale": [0.8, 1.2], "avoid": { "rocks": 1 } }
  ]
})";

class Cli : public testing::Test {
 protected:
  Cli() {
    std::vector<std::uint16_t> heights;
    for (int i = 0; i < 65 * 65; ++i) {
      heights.push_back(static_cast<std::uint16_t>(15 * (i % 65) * (i % 65) + 10 * (i / 65)));
    }
    folder_.write("hill.r16", text_of(bytes_of(std::span(heights))));
    folder_.write("r.json", kRecipe);
  }

  test::CliResult run(const Words& words, const std::string& prelude = "") {
    return test::run_cli(folder_.path(), words, prelude);
  }

  // What a run that must succeed prints.
  std::string output(const Words& words) {
    const test::CliResult result = run(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }

  std::vector<Row> scattered(const std::string& name, Words words = {"r.json"}) {
    words.insert(words.begin(), {"scatter", "-o", name});
    output(words);
    Warnings warnings;
    const Layout layout = read_layout(folder_ / name, warnings);
    std::vector<Row> rows;
    for (const Cluster& cluster : layout.instances.clusters) {
      const LayerInfo& layer = layout.info.layers[cluster.layer];
      for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
        const Point p = world_position(layout.instances, cluster, i);
        const Quat q = layout.instances.rotations[i];
        const Vec3 s = layout.instances.scales[i];
        rows.emplace_back(layer.name, layout.instances.ids[i], layer.assets[cluster.asset].name,
                          std::array<double, 10>{p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z});
      }
    }
    std::sort(rows.begin(), rows.end());
    return rows;
  }

  // Every file's bytes, by name.
  std::map<std::string, std::string> files() {
    std::map<std::string, std::string> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
      all[entry.path().string()] = entry.is_regular_file() ? test::read_text(entry.path()) : "";
    }
    return all;
  }

  // Holds if the run ends with `status` and says `phrase`, printing and changing nothing else.
  testing::AssertionResult fails(const Words& words, int status, std::string_view phrase,
                                 const std::string& prelude = "") {
    const auto before = files();
    const test::CliResult result = run(words, prelude);
    if (result.status != status || result.err.find(phrase) == std::string::npos) {
      return testing::AssertionFailure() << "status " << result.status << ": " << result.err;
    }
    if (!result.out.empty() || files() != before) {
      return testing::AssertionFailure() << "it printed a result or changed a file";
    }
    return testing::AssertionSuccess();
  }

  test::TempFolder folder_;
};

TEST_F(Cli, EveryFormatDecodesToTheSameInstances) {
  const std::vector<Row> rows = scattered("a.csv");
  EXPECT_GT(rows.size(), 200U);
  EXPECT_TRUE(scattered("a.strew") == rows);
  EXPECT_TRUE(scattered("a.GLB", {"r.json", "--ids", "--terrain"}) == rows);
  EXPECT_TRUE(scattered("a.gltf", {"r.json", "--ids"}) == rows);
  EXPECT_TRUE(scattered("nodes.glb", {"r.json", "--ids", "--nodes"}) == rows);
}

TEST_F(Cli, TheSeedChangesTheBytesAndThreadsDoNot) {
  const auto bytes = [&](const std::string& flag, const std::string& value) {
    output({"scatter", "r.json", "-o", "a.csv", flag, value});
    return test::read_text(folder_ / "a.csv");
  };
  EXPECT_TRUE(bytes("--threads", "1") == bytes("--threads", "7"));
  EXPECT_TRUE(bytes("--threads", "1") == bytes("--seed", "0"));
  EXPECT_FALSE(bytes("--seed", "0") == bytes("--seed", "18446744073709551615"));
}

TEST_F(Cli, ARegionAndALayerPickFromTheWhole) {
  std::vector<Row> wanted = scattered("a.csv");
  std::erase_if(wanted, [](const Row& row) {
    const auto& [layer, id, asset, numbers] = row;
    return layer != "trees" || numbers[0] < -50 || numbers[0] >= -10 || numbers[2] >= 20.5;
  });
  EXPECT_GT(wanted.size(), 20U);
  EXPECT_TRUE(scattered("b.csv", {"--region", "-50,-99,-10,20.5", "--layer", "trees", "r.json"}) ==
              wanted);
}

TEST_F(Cli, TheSummaryTheReportAndInspectAgree) {
  const json summary = json::parse(output({"scatter", "r.json", "-o", "a.strew", "--json"}));
  const std::string table = output({"scatter", "r.json", "-o", "a.glb", "--report", "report.json"});
  const json report = json::parse(test::read_text(folder_ / "report.json"));
  EXPECT_EQ(summary["layers"][0]["instances"], 50);
  EXPECT_EQ(report["instances"], summary["instances"]);
  EXPECT_NE(table.find(summary["instances"].dump()), std::string::npos) << table;

  const json& trees = report["layers"][1];
  std::map<std::string, int> taken;
  int left = trees["candidates"];
  for (const json& rule : trees["rules"]) {
    left -= taken[rule["rule"]] = rule["taken"];
  }
  EXPECT_EQ(trees["density_asked"], 0.05);
  EXPECT_GT(taken["slope"], 100);
  EXPECT_EQ(left, trees["instances"]);

  for (const char* name : {"a.strew", "a.glb"}) {
    const json seen = json::parse(output({"inspect", name, "--json"}));
    const json& assets = seen["layers"][1]["assets"];
    EXPECT_EQ(seen["clusters"], summary["clusters"]);
    EXPECT_EQ(assets[0]["instances"].get<int>() + assets[1]["instances"].get<int>(),
              trees["instances"]);
    EXPECT_NE(output({"inspect", name}).find("  broadleaf"), std::string::npos);
  }
}

TEST_F(Cli, BadUsageIsStatus2) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"-o", "a.obj"}, ".strew"},
      {{"-o", "new/a.csv", "--nodes"}, "plain nodes"},
      {{"-o", "new/a.csv", "--region", "1,2,3"}, "4 numbers"},
      {{"-o", "new/a.csv", "--region", "5,0,1,1"}, "holds nothing"},
      {{"-o", "new/a.csv", "--seed", "x"}, "--seed"},
      {{"-o", "new/a.csv", "--threads", "-1"}, "--threads"},
      {{"-o", "new/a.csv", "--layer", "tres"}, "\"trees\""},
      {{"-o", "new/a.csv", "--size", "5"}, "bare heightmap"},
      {{"-o", "a.csv", "--max-instances", "10"}, "max-instances"},
      {{"-o", "a.csv", "--report", "./a.csv"}, "same file"},
      {{}, "--output"},
  };
  for (auto [words, phrase] : cases) {
    words.insert(words.begin(), {"scatter", "r.json"});
    EXPECT_TRUE(fails(words, 2, phrase)) << phrase;
  }
  EXPECT_TRUE(fails({"inspect", "builtin:pine"}, 2, "not a file"));
  EXPECT_TRUE(fails({"bake", "wind", "builtin:fern", "-o", "new/a.glb"}, 2, "\"wind\": true"));
  folder_.write("bad.json", "{\"layers\": [\n  {\"name\": \"a\", \"densty\": 1}]}");
  EXPECT_TRUE(fails({"scatter", "bad.json", "-o", "a.csv"}, 2,
                    "error: bad.json:2:17: layers[0].densty: unknown key \"densty\"; did you mean "
                    "\"density\"?\n"));
}

TEST_F(Cli, NumbersAreReadAsPeopleWriteThem) {
  const auto rows = [&](const std::string& flag, const std::string& value) {
    return scattered("a.csv", {"r.json", flag, value});
  };
  EXPECT_TRUE(rows("--seed", "010") == rows("--seed", "10"));
  EXPECT_TRUE(rows("--region", "-50, -9 ,+10,2e1") == rows("--region", "-50,-9,10,20"));
  const std::vector<std::pair<std::string, std::string>> refused{
      {"--seed", "-1"},          {"--seed", "18446744073709551616"},
      {"--seed", "1.5"},         {"--seed", ""},
      {"--threads", "1025"},     {"--max-instances", "nan"},
      {"--max-instances", ""},   {"--max-instances", "1,5"},
      {"--region", "0,0,inf,1"}, {"--region", "0,,1,1"},
      {"--space", "maya"},       {"--report", ""}};
  for (const auto& [flag, value] : refused) {
    EXPECT_TRUE(fails({"scatter", "r.json", "-o", "b.csv", flag, value}, 2, flag)) << value;
  }
  EXPECT_TRUE(fails({"scatter", "r.json", "-o", "b.csv", "-o", "c.csv"}, 2, "--output"));
  EXPECT_TRUE(fails({"build", "r.json", "-o", "w", "--shard", "0.5/2"}, 2, "whole number"));
}

TEST_F(Cli, APathsPointsMayComeInOneWordOrMany) {
  const auto selected = [&](Words path) {
    path.insert(path.begin(), {"select", "r.json", "--radius", "6", "--path"});
    return output(path);
  };
  const std::string wanted = selected({"-50,-40", "-30,20"});
  EXPECT_GT(wanted.size(), selected({"-50,-40"}).size());
  for (const char* word : {"-50,-40;-30,20", "-50,-40 -30,20", "-50,-40,-30,20"}) {
    EXPECT_EQ(selected({word}), wanted) << word;
  }
  EXPECT_TRUE(fails({"select", "r.json", "--radius", "6", "--path", "0,0", "1,2,3"}, 2, "--path"));
}

TEST(Commands, EachOptionHasItsOwnNameAndHelp) {
  for (const command::Command& one : command::all()) {
    std::set<std::string> names;
    for (const command::Option& option : one.options) {
      EXPECT_TRUE(names.insert(option.name).second && !option.help.empty())
          << one.name << " " << option.flag;
    }
  }
}

TEST_F(Cli, AMistypedWordIsNamedWithTheNearest) {
  EXPECT_TRUE(fails({"scater", "r.json"}, 2, R"(no command "scater"; did you mean "scatter"?)"));
  EXPECT_TRUE(fails({"bake", "wnd"}, 2, R"(no command "wnd"; did you mean "wind"?)"));
  EXPECT_TRUE(fails({"bake"}, 2, "see 'strew bake --help'"));
  EXPECT_TRUE(fails({"help", "build"}, 2, "see 'strew --help'"));
  EXPECT_TRUE(fails({"scatter", "r.json", "--ouput=a.csv"}, 2, R"(did you mean "--output"?)"));
  EXPECT_TRUE(
      fails({"build", "r.json", "-o", "w", "--region=0,0,9,9"}, 2, "see 'strew build --help'"));
  EXPECT_TRUE(
      fails({"scatter", "r.json", "-o", "a.csv", "--asset"}, 2, R"(did you mean "--assets"?)"));
  EXPECT_TRUE(fails({"scatter", "r.json", "--xyzzy"}, 2, "see 'strew scatter --help'"));
  EXPECT_TRUE(fails({"check", "."}, 2, "neither a recipe nor a heightmap"));
}

TEST_F(Cli, AnUnreadableInputIsStatus3) {
  output({"scatter", "r.json", "-o", "a.strew"});
  folder_.write("cut.strew", test::read_text(folder_ / "a.strew").substr(0, 999));
  EXPECT_TRUE(fails({"inspect", "cut.strew"}, 3, "damaged"));
  EXPECT_TRUE(fails({"inspect", "absent.png"}, 3, "absent.png"));
  EXPECT_TRUE(fails({"inspect", folder_.write("notes.doc", "hello").string()}, 3, "no kind"));
  EXPECT_TRUE(fails({"scatter", "absent.json", "-o", "a.strew"}, 3, "absent.json"));
  std::filesystem::remove(folder_ / "hill.r16");
  EXPECT_TRUE(fails({"scatter", "r.json", "-o", "a.strew"}, 3, "r.json:2:16: terrain.heightmap"));
}

TEST_F(Cli, AFullDiskIsStatus4AndLeavesEarlierOutput) {
  for (const char* name : {"a.csv", "a.strew", "a.glb", "a.gltf"}) {
    folder_.write(name, "earlier");
    EXPECT_TRUE(fails({"scatter", "r.json", "-o", name}, 4, "free some space", "ulimit -f 8;"));
  }
  EXPECT_TRUE(fails({"scatter", "r.json", "-o", "r.json/a.csv"}, 4, "r.json/a.csv"));
  EXPECT_TRUE(fails({"scatter", "r.json", "-o", "a.csv", "--report", "."}, 4, "folder"));
}

TEST_F(Cli, AnInterruptedRunLeavesNothing) {
  folder_.write("long.json", R"({"terrain": {"heightmap": "hill.r16", "size": 20000,
      "height_range": [0, 1]}, "layers": {"name": "a", "spacing": 1}})");
  const Words words{"scatter", "long.json", "-o", "a.csv", "--threads", "1"};
  folder_.write("a.csv", "earlier");
  EXPECT_TRUE(fails(words, 130, "", "timeout --foreground --preserve-status -s INT 0.4"));
  EXPECT_TRUE(fails(words, 137, "", "timeout --foreground --preserve-status -s KILL 0.3"));
}

TEST_F(Cli, AnOutputNeverReplacesAnInput) {
  folder_.write("own.json", R"({"terrain": {"heightmap": "hill.r16", "height_range": [0, 1]},
      "layers": {"name": "a", "count": 1, "assets": "tree.glb"}})");
  std::filesystem::create_symlink(folder_.write("tree.glb", "a model"), folder_ / "link.glb");
  for (const char* name : {"tree.glb", "link.glb", "new/../link.glb"}) {
    EXPECT_TRUE(fails({"scatter", "own.json", "-o", name}, 2, "overwrite the input tree.glb"));
  }
  folder_.write("hill.json", R"({"width": 65, "height": 65, "bbp": 16})");
  for (const char* name : {"r.json", "hill.r16", "hill.json"}) {
    EXPECT_TRUE(fails({"scatter", "r.json", "-o", "a.csv", "--report", name}, 2, "overwrite"));
  }
  folder_.write("bin.json", R"({"terrain": "hill.bin", "layers": {"name": "a", "count": 1}})");
  EXPECT_TRUE(fails({"scatter", "bin.json", "-o", "hill.GLTF"}, 2, "overwrite the input hill.bin"));
  EXPECT_TRUE(fails({"init", "hill.r16", "-o", "hill.r16", "--force"}, 2, "overwrite"));
}

TEST_F(Cli, AnOutputNeverReplacesAModelsBuffersOrTextures) {
  folder_.write("own.json", R"({"terrain": {"heightmap": "hill.r16", "height_range": [0, 1]},
      "layers": {"name": "a", "count": 1, "assets": "tree.gltf"}})");
  folder_.write("tree.gltf",
                R"({"buffers": [{"uri": "my%20x.bin"}], "images": [{"uri": "a.png"}]})");
  EXPECT_TRUE(fails({"scatter", "own.json", "-o", "my x.gltf"}, 2, "the input my x.bin"));
  EXPECT_TRUE(fails({"scatter", "own.json", "-o", "a.csv", "--report", "a.png"}, 2, "input a.png"));
  EXPECT_TRUE(fails({"bake", "wind", "tree.gltf", "-o", "my x.gltf"}, 2, "the input my x.bin"));
}

TEST_F(Cli, AnAvoidanceThatCouldNeverFinishIsRefused) {
  folder_.write("own.json", R"({"terrain": {"heightmap": "hill.r16", "height_range": [0, 1]},
      "layers": {"name": "a", "density": 1, "footprint": 1000, "avoid": {"a": 0}}})");
  EXPECT_TRUE(fails({"scatter", "own.json", "-o", "a.csv"}, 2, "2000 m, over about 1.6e+07"));
}

TEST_F(Cli, ACountThatDoesNotFitIsReportedAsTheDensityThatItAmountsTo) {
  folder_.write("own.json", R"({"terrain": {"heightmap": "hill.r16", "height_range": [0, 1]},
      "layers": {"name": "a", "count": 2048, "spacing": 4}})");
  const json report = json::parse(output({"scatter", "own.json", "-o", "a.csv", "--json"}));
  EXPECT_EQ(report["layers"][0]["density_asked"], 2048.0 / (64 * 64));
}

TEST_F(Cli, ABareHeightmapSaysWhatWasGuessed) {
  const test::CliResult guessed = run({"scatter", "hill.r16", "-o", "a.csv"});
  EXPECT_EQ(guessed.status, 0);
  EXPECT_NE(guessed.err.find("guessed 64 by 64 m"), std::string::npos) << guessed.err;
  EXPECT_NE(guessed.err.find("--height-range"), std::string::npos) << guessed.err;
  EXPECT_EQ(
      run({"scatter", "hill.r16", "-o", "a.csv", "--size", "99", "--height-range", "-5,20"}).err,
      "");
  EXPECT_TRUE(fails({"scatter", "hill.r16", "-o", "a.csv", "--size", "0"}, 2, "--size: 0"));
  EXPECT_TRUE(fails({"init", "hill.r16", "--terrain-key", "triangulation=ant"}, 2, "\"anti\"?"));
}

TEST_F(Cli, InitWritesTheRecipeThatABareHeightmapUses) {
  output({"init", "hill.r16", "-o", "deep/er/start.json", "--size", "100,80"});
  const std::vector<Row> rows = scattered("a.csv", {"deep/er/start.json"});
  EXPECT_TRUE(rows == scattered("b.csv", {"hill.r16", "--size", "100,80"}));
  std::set<std::string> layers;
  for (const Row& row : rows) {
    layers.insert(std::get<0>(row));
  }
  EXPECT_EQ(layers, (std::set<std::string>{"bushes", "grass", "rocks", "trees"}));

  const json recipe =
      json::parse(test::read_text(folder_ / "deep/er/start.json"), nullptr, true, true);
  EXPECT_EQ(recipe["terrain"]["heightmap"], "../../hill.r16");
  EXPECT_EQ(test::read_text(folder_ / "deep/er" / recipe["$schema"].get<std::string>()),
            output({"schema"}));
}

TEST_F(Cli, InitReplacesARecipeOnlyByForce) {
  EXPECT_TRUE(fails({"init", "hill.r16", "-o", "r.json"}, 2, "--force"));
  const json result =
      json::parse(output({"init", "hill.r16", "-o", "r.json", "--force", "--json"}));
  EXPECT_EQ(result["guessed"], json({"size", "height_range"}));
  EXPECT_EQ(json::parse(output({"inspect", "r.json", "--json"}))["recipe"]["layers"].size(), 4U);
}

}  // namespace
}  // namespace strew
