// The commands, and the log as a file.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <thread>

#include "edit/editing.hpp"
#include "strew/io.hpp"
#include "strew/runtime.hpp"
#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;

testing::AssertionResult has(const std::string& text, const std::string& phrase) {
  return text.find(phrase) != std::string::npos
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << "no '" << phrase << "' in: " << text;
}

class Commands : public testing::Test {
 protected:
  Commands() {
    write_image(folder_ / "flat.png", {3, 3, 1, std::vector<float>(9, 0.5F)},
                {.sample_type = SampleType::u16});
    write_recipe("");
  }

  void write_recipe(const std::string& top,
                    const std::string& assets = R"("builtin:pine", "builtin:bush")") {
    folder_.write("wood.json", "{" + top + R"(
      "terrain": {"heightmap": "flat.png", "size": [60, 60], "height_range": [0, 10]},
      "layers": [{"name": "trees", "density": 0.1, "spacing": 1, "assets": [)" +
                                   assets + "]}]}");
  }

  // `line` is a command and its options, between spaces; the recipe goes after the command.
  CliResult run(const std::string& line, const std::string& prelude = "") {
    std::istringstream words(line);
    std::vector<std::string> arguments(std::istream_iterator<std::string>(words), {});
    arguments.insert(arguments.begin() + (arguments[0] == "bake" ? 2 : 1), "wood.json");
    return run_cli(folder_.path(), arguments, prelude);
  }

  std::string out(const std::string& line, const std::string& prelude = "") {
    const CliResult result = run(line, prelude);
    EXPECT_EQ(result.status, 0) << line << ": " << result.err;
    return result.out;
  }

  std::string layout(const std::string& prelude = "") {
    out("scatter -o out.csv", prelude);
    return read_text(folder_ / "out.csv");
  }

  TempFolder folder_;
  fs::path log_ = folder_ / "wood.edits.jsonl";
};

std::size_t lines_in(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

TEST_F(Commands, ALayerThatOnlyALockKeepsCanBeScatteredByName) {
  out("lock --region 0,0,20,20");
  const std::size_t locked = lines_in(out("select --region 0,0,20,20"));
  folder_.write("wood.json", R"({
    "terrain": {"heightmap": "flat.png", "size": [60, 60], "height_range": [0, 10]},
    "layers": [{"name": "rocks", "density": 0.1}]})");
  out("scatter -o out.csv --layer trees");
  EXPECT_GT(locked, 10);
  EXPECT_EQ(lines_in(read_text(folder_ / "out.csv")), locked + 1);
  EXPECT_TRUE(has(run("scatter -o out.csv --layer tres").err, "did you mean \"trees\""));
}

TEST_F(Commands, EachIsOneLineAndUndoRestoresTheBytes) {
  write_image(folder_ / "stamp.png", {2, 2, 1, {0, 1, 1, 1}});
  const std::string id = out("select --nearest 10,10");
  const std::vector<std::string> commands{
      "erase --layer trees --path 0,30 30,35 60,20 --radius 3 --falloff 1",
      "paint --layer trees --at 40,5,40 --radius 12 --coverage 3 --pressure 0.7 --asset bush",
      "erase --layer trees --at 15,50 --radius 8 --stamp stamp.png --stamp-angle 30",
      "reapply --layer trees --at 20,20 --radius 9 --set scale=[2,3] --set yaw=0,10",
      "reapply --layer trees --at 50,10 --radius 9 --density-adjust 2",
      "edit --layer trees --move -1,2,3 --rotate 45 --scale 2 --id " + id,
      "edit --layer trees --add --at 5,9,5 --asset pine",
      "edit --layer trees --asset pine --replace-with builtin:rock",
      "edit --layer trees --remove-asset bush"};
  std::vector<std::string> layouts{layout()};
  for (const std::string& command : commands) {
    const std::string said = out(command + " --dry-run");
    EXPECT_EQ(fs::exists(log_) ? lines_in(read_text(log_)) : 0, layouts.size() - 1);
    EXPECT_TRUE(has(said, out(command)));
    layouts.push_back(layout());
    EXPECT_NE(layouts.back(), layouts[layouts.size() - 2]) << command;
  }
  EXPECT_TRUE(has(layouts.back(), ",5,9,5,"));
  for (const char* target : {"scalar", "sse4", "avx2"}) {
    EXPECT_EQ(layout(std::string("STREW_SIMD=") + target), layouts.back());
  }
  for (layouts.pop_back(); !layouts.empty(); layouts.pop_back()) {
    out("undo");
    EXPECT_EQ(layout(), layouts.back());
  }
  EXPECT_EQ(run("undo").status, 2);
  EXPECT_EQ(read_text(log_), "// Every edit so far was undone.\n");
}

TEST_F(Commands, SayWhatChangedOrWhyNothingDid) {
  const std::string count = std::to_string(lines_in(out("select --at 30,30 --radius 10")));
  EXPECT_EQ(out("erase --layer trees --at 30,30 --radius 10"),
            "trees: 0 added, " + count + " removed, 0 changed\n");
  EXPECT_TRUE(has(out("paint --layer trees --at 30,30 --radius 10 --json"), "\"added\": " + count));
  EXPECT_TRUE(has(out("paint --layer trees --at 30,30 --radius 10"), "the coverage is already"));
}

TEST_F(Commands, SayWhatWasPassedOverAndWhichOptionHelps) {
  const std::string light = "erase --layer trees --at 30,30 --radius 10 --pressure 0.5";
  out(light);
  EXPECT_TRUE(has(out(light), "already as low as the stroke asks"));

  folder_.write("ids.txt", out("select --nearest 5,5") + "7\trocks\n8\trocks\n");
  EXPECT_TRUE(has(run("edit --layer trees --delete", "cat ids.txt |").err, "passed over: 2;"));

  write_image(folder_ / "red.png", {1, 1, 3, {1, 0, 0}});
  EXPECT_TRUE(has(run("paint --layer trees --at 9,9 --radius 5 --stamp red.png").err,
                  R"(give --stamp-channel, one of "r", "g", "b")"));
}

TEST_F(Commands, SelectFeedsEdit) {
  folder_.write("inner.txt", out("select --region 10,10,20,20"));
  folder_.write("ring.txt", out("select --region 0,0,30,30 --subtract inner.txt"));
  EXPECT_EQ(out("select --region 0,0,30,30 --subtract-region 10,10,20,20"),
            read_text(folder_ / "ring.txt"));
  out("edit --layer trees --delete", "cat ring.txt |");
  EXPECT_EQ(out("select --region 0,0,30,30"), read_text(folder_ / "inner.txt"));
}

TEST_F(Commands, ASelectionIsSubtractedThoughItsLayersNameEndsInASpace) {
  folder_.write("wood.json",
                R"({"terrain": {"heightmap": "flat.png", "size": 60, "height_range": [0, 1]},
      "layers": [{"name": "a ", "spacing": 9}, {"name": "b", "spacing": 9}]})");
  folder_.write("ids.txt", out("select"));
  EXPECT_TRUE(has(read_text(folder_ / "ids.txt"), "\ta "));
  EXPECT_EQ(out("select --subtract ids.txt"), "");
}

TEST_F(Commands, ManyAtOnceLoseNothing) {
  std::vector<std::thread> artists;
  artists.reserve(8);
  for (int i = 0; i < 8; ++i) {
    artists.emplace_back(
        [this, i] { out("edit --layer trees --add --at 5," + std::to_string(i * 5)); });
  }
  for (std::thread& artist : artists) {
    artist.join();
  }
  EXPECT_EQ(lines_in(read_text(log_)), 8U);
  EXPECT_EQ(lines_in(out("select --region 5,0,5.0001,60")), 8U);
}

TEST_F(Commands, ADamagedLineIsAnErrorWithItsNumber) {
  const std::string good = R"({"op":"erase","layers":["trees"],"at":[9,9],"radius":5})"
                           "\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<<<<<<< HEAD\n", "merge-conflict marker"},
      {"{\"op\":\"erase\",\"lay\n", "damaged"},
      {R"({"op":"erase","layers":["trees"],"at":[9,9],"radius":-5})"
       "\n",
       "radius"},
      {R"({"op":"erase","layers":["trees"],"at":[9,9],"radius":5,"presure":1})"
       "\n",
       "\"pressure\"?"},
      {R"({"version":3,"op":"smudge"})"
       "\n",
       "newer Strew"}};
  for (const auto& [line, phrase] : cases) {
    const std::string text = std::string(good).append("\n").append(line).append(good);
    folder_.write("wood.edits.jsonl", text);
    for (const char* command : {"scatter -o out.csv", "paint --layer trees --at 1,1 --radius 1"}) {
      const CliResult result = run(command);
      EXPECT_EQ(result.status, 3);
      EXPECT_TRUE(has(result.err, "wood.edits.jsonl:3:"));
      EXPECT_TRUE(has(result.err, phrase));
    }
    EXPECT_EQ(read_text(log_), text);
  }
  folder_.write("wood.edits.jsonl", good + good.substr(0, 30));
  EXPECT_TRUE(has(run("scatter -o out.csv").err, "cut short"));
  out("undo");
  EXPECT_EQ(read_text(log_), good);
}

TEST_F(Commands, ALongLogIsReadInItsOrder) {
  const auto dab = [](const char* op, const char* more) {
    return std::string(R"({"op":")") + op + R"(","layers":["trees"],"at":[9,9],"radius":)" + more +
           "}\n";
  };
  const auto log_with = [&](std::size_t number, const std::string& line, const std::string& last) {
    std::string text;
    for (std::size_t i = 1; i < 5120; ++i) {
      text += i == number ? line : dab("erase", "1");
    }
    folder_.write("wood.edits.jsonl", text + last);
  };
  const std::string whole = out("select --region 0,0,60,60");
  ASSERT_NE(whole, "");
  log_with(4500, dab("paint", R"(500,"coverage":1)"), dab("erase", "500"));
  EXPECT_EQ(out("select --region 0,0,60,60"), "");
  log_with(4500, dab("erase", "500"), dab("paint", R"(500,"coverage":1)"));
  EXPECT_EQ(out("select --region 0,0,60,60"), whole);
  for (const std::size_t number : {1, 256, 4096, 4097}) {
    log_with(number, dab("erase", "-5"), "<<<<<<< HEAD\n");
    EXPECT_TRUE(has(run("scatter -o out.csv").err, "jsonl:" + std::to_string(number) + ":"));
  }
}

TEST_F(Commands, ALogSavedOnWindowsStaysAsItWas) {
  const std::string saved =
      "\xEF\xBB\xBF"
      R"({"op":"erase","layers":"trees","at":[9,9],"radius":5})"
      "\r\n// a note\r\n";
  folder_.write("wood.edits.jsonl", saved);
  out("erase --layer trees --at 40,40 --radius 5");
  EXPECT_TRUE(read_text(log_).starts_with(saved) && read_text(log_).ends_with("}\r\n"));
  EXPECT_EQ(out("select --at 9,9 --at 40,40 --radius 5"), "");
  out("undo");
  EXPECT_EQ(read_text(log_), saved);
}

TEST_F(Commands, ANamedLogMustExistAndInitNamesOne) {
  write_recipe(R"("edits": "kept.jsonl",)");
  for (const char* command : {"scatter -o out.csv", "erase --layer trees --at 9,9 --radius 5"}) {
    EXPECT_EQ(run(command).status, 3);
    EXPECT_TRUE(has(run(command).err, "kept.jsonl is missing"));
  }
  ASSERT_EQ(run_cli(folder_.path(), {"init", "flat.png", "-o", "wood.json", "--force"}).status, 0);
  EXPECT_TRUE(has(read_text(folder_ / "wood.json"), R"("edits": "wood.edits.jsonl")"));
  EXPECT_TRUE(fs::exists(log_));
}

TEST_F(Commands, ALockOutlivesItsAssetsAndItsSeed) {
  const auto held = [&] {
    out("scatter -o out.csv --region 10,10,40,40");
    std::istringstream text(read_text(folder_ / "out.csv"));
    std::vector<std::string> lines(std::istream_iterator<std::string>(text), {});
    std::sort(lines.begin(), lines.end());
    return lines;
  };
  const std::vector<std::string> before = held();
  EXPECT_TRUE(
      has(out("lock --region 10,10,40,40"), std::to_string(before.size() - 1) + " instances"));
  write_recipe(R"("seed": 5,)", R"("builtin:fern")");
  EXPECT_EQ(held(), before);
  out("unlock");
  EXPECT_FALSE(has(layout(), "pine"));
}

constexpr const char* kCommented = R"json({
  // The wood by the mill.
  "terrain": {"heightmap": "flat.png", "size": [60, 60], "height_range": [0, 10]},
  "fields": {"shade": "cover(trees, spread = 2)"},
  "templates": [{"name": "shy", "avoid": {"trees": 0.5 /* metres */}}],
  "layers": [
    {"name": "trees", "spacing": 4, "assets": ["builtin:pine", {"mesh": "builtin:palm"}]},
    {"name": "ferns", "inherit": "shy", "density": 0.05, "rules": "below(nearest('trees', 9), 3)"},
    {"name": "moss", "around": {"layer": "trees", "assets": "pine"}, "size": "1 + shade"},
  ],
})json";

// Without the columns of the layer and the asset, in no particular order.
std::multiset<std::string> poses_in(const std::string& csv) {
  std::multiset<std::string> poses;
  std::istringstream lines(csv);
  for (std::string line; std::getline(lines, line);) {
    poses.insert(line.substr(line.find(',', line.find(',') + 1)));
  }
  return poses;
}

TEST_F(Commands, RenameMovesNothingKeepsTheTextAndIsUndone) {
  folder_.write("wood.json", kCommented);
  out("erase --layer trees --asset pine --at 30,30 --radius 12");
  out("edit --layer trees --move 1,0,0 --id " +
      out("select --layer trees --asset pine --nearest 9,50"));
  out("lock --layer trees --region 0,0,20,20");
  const std::string before = layout();
  out("rename --layer trees tall-trees --dry-run");
  EXPECT_EQ(read_text(folder_ / "wood.json"), kCommented);
  out("rename --layer trees tall-trees");
  out("rename --layer tall-trees --asset pine fir");
  const std::string after = layout();
  EXPECT_EQ(poses_in(after), poses_in(before));
  EXPECT_TRUE(has(after, "tall-trees,fir,") && !has(after, "trees,pine,"));
  for (const char* kept :
       {"  // The wood by the mill.\n", "0.5 /* metres */}", "\"1 + shade\"},\n  ],"}) {
    EXPECT_TRUE(has(read_text(folder_ / "wood.json"), kept));
  }
  for (const char* refused : {"--layer ferns moss", "--layer tres oaks", "--layer ferns",
                              "--asset fir palm", "--asset fir lost.glb"}) {
    EXPECT_NE(run(std::string("rename ") + refused).status, 0) << refused;
  }
  out("undo");
  out("undo");
  EXPECT_EQ(layout(), before);
}

TEST_F(Commands, RenameReachesTheParentsAndTheAgeOfAGrownLayer) {
  folder_.write("wood.json", R"json({
    "terrain": {"heightmap": "flat.png", "size": [60, 60], "height_range": [0, 10]},
    "layers": [
      {"name": "veterans", "assets": ["builtin:pine"], "density": 0.003},
      {"name": "young", "assets": ["builtin:pine"],
       "grow": {"group": "wood", "parents": "veterans", "age": "60 + nearest(veterans, 20)"}}]
  })json");
  const std::string before = layout();
  EXPECT_TRUE(has(before, "young,pine,"));
  out("rename --layer veterans elders");
  EXPECT_TRUE(has(read_text(folder_ / "wood.json"), "nearest(elders, 20)"));
  EXPECT_EQ(poses_in(layout()), poses_in(before));
}

TEST_F(Commands, AModelIsSwappedWithoutReshufflingTheSpecies) {
  out("edit --layer trees --move 1,0,0 --id " + out("select --asset pine --nearest 9,50"));
  const std::string pines = out("select --asset pine");
  write_recipe("", R"("builtin:palm", "builtin:bush")");
  EXPECT_TRUE(has(run("scatter -o out.csv").err, "no longer has the asset \"pine\""));
  out("rename --asset pine palm");
  EXPECT_EQ(out("select --asset palm"), pines);
  out("rename --asset palm builtin:banana");
  EXPECT_EQ(out("select --asset palm"), pines);
  EXPECT_TRUE(has(read_text(folder_ / "wood.json"), "builtin:banana"));
}

TEST_F(Commands, AnEditThatNoLongerAppliesStopsTheRunUntilItIsSettled) {
  out("erase --layer trees --at 30,30 --radius 12");
  folder_.write("wood.json",
                R"({"terrain": {"heightmap": "flat.png", "size": 60, "height_range": [0, 10]},
    "layers": [{"name": "old pines", "density": 0.1}]})");
  const auto expect_stop = [&] {
    for (const char* command : {"scatter -o stopped.csv", "build -o stopped"}) {
      const CliResult result = run(command);
      EXPECT_EQ(result.status, 3);
      EXPECT_TRUE(has(result.err, "`strew rename wood.json --layer trees 'old pines'`"));
      EXPECT_EQ(lines_in(result.err), 1U);
    }
    EXPECT_FALSE(fs::exists(folder_ / "stopped.csv") || fs::exists(folder_ / "stopped"));
    EXPECT_EQ(run("check").status, 1);
    EXPECT_TRUE(has(out("settle"), "wood.edits.jsonl:1"));
  };
  expect_stop();
  out("settle --drop 1");
  layout();
  EXPECT_NE(out("select --at 30,30 --radius 12"), "");
  out("undo");
  expect_stop();
  ASSERT_EQ(
      run_cli(folder_.path(), {"settle", "wood.json", "--carry", "trees", "old pines"}).status, 0);
  layout();
  EXPECT_EQ(out("select --at 30,30 --radius 12"), "");
  EXPECT_EQ(run("settle --drop all").status, 2);
}

// A roof 10 m square at a height of 30 m, and the same square stood up as a wall.
class OnSurfaces : public Commands {
 protected:
  void write(double wall_z, const std::string& layers) {
    folder_.write("square.gltf", kSquareGltf);
    folder_.write("wood.json", R"({
      "terrain": {"heightmap": "flat.png", "size": 60, "height_range": [0, 10]},
      "surfaces": {
        "roof": {"mesh": "square.gltf", "position": [5, 30, 5], "scale": 10, "blocks": false},
        "wall": {"mesh": "square.gltf", "position": [30, 20, )" +
                                   std::to_string(wall_z) + R"(],
                 "scale": 10, "rotation": [90, 0, 0], "blocks": false}},
      "layers": [{"name": "trees", "density": 0.01})" +
                                   layers + "]}");
  }

  [[nodiscard]] Items items(const std::string& layer) const {
    Warnings warnings;
    return of_layer(scatter_items(load_recipe(folder_ / "wood.json", {}, warnings)), layer);
  }

  const std::string ivy_ = R"(, {"name": "ivy", "assets": "builtin:fern", "spacing": 2,
                                 "on": "wall", "cover": "whole"})";
};

TEST_F(OnSurfaces, ALockKeepsARemovedLayerWhereItStood) {
  write(30, ivy_ + R"(, {"name": "ferns", "assets": "builtin:fern", "spacing": 2, "on": "roof"})");
  const Items ferns = items("ferns");
  const Items ivy = items("ivy");
  ASSERT_GT(std::min(ferns.size(), ivy.size()), 5U);
  out("lock --region 0,0,60,60");
  write(30, "");
  EXPECT_EQ(differences(items("ferns"), ferns), Items{});
  EXPECT_EQ(differences(items("ivy"), ivy), Items{});
  write_recipe("");
  EXPECT_TRUE(has(run("scatter -o out.csv").err, "no longer a layer"));
}

TEST_F(OnSurfaces, WhatIsOnAWallFollowsItOrStopsTheRun) {
  write(30, ivy_);
  const Items before = items("ivy");
  ASSERT_GT(before.size(), 5U);
  out("lock --region 0,0,60,60");
  EXPECT_EQ(differences(items("ivy"), before), Items{});
  write(31.5, ivy_);
  const Items after = items("ivy");
  EXPECT_EQ(after.size(), before.size());
  for (const Item& item : before) {
    const Point& was = item.position;
    const Point is = with_id(after, item.id).position;
    EXPECT_LT(std::hypot(is.x - was.x, is.y - was.y, is.z - 31.5), 0.001);
  }
  write(45, ivy_);
  EXPECT_TRUE(has(run("scatter -o out.csv").err, "no longer has ground"));
}

TEST_F(Commands, AnEditThatTheGroundHasLeftStopsTheRun) {
  out("erase --layer trees --at 900,900 --radius 5");  // It never had an effect to lose.
  out("erase --layer trees --at 30,30 --radius 12");
  out("edit --layer trees --delete --id " + out("select --nearest 5,5"));
  const std::string edited = layout();
  const std::string recipe = read_text(folder_ / "wood.json");
  folder_.write("wood.json",
                std::string(recipe).insert(recipe.find("\"size\""), R"("origin": [200, 0, 0], )"));
  const CliResult stopped = run("scatter -o out.csv");
  EXPECT_EQ(stopped.status, 3);
  EXPECT_TRUE(has(stopped.err, "wood.edits.jsonl:2 (also 3): the ground of"));
  out("settle --keep all");
  layout();
  write_recipe("");
  EXPECT_EQ(layout(), edited);
}

TEST_F(Commands, ALogOfAnyNameIsMissedOnceTheRecipeLosesItsKey) {
  folder_.write("notes.jsonl", R"({"layer": "trees"})");
  layout();
  folder_.write("paint.jsonl", "");
  write_recipe(R"("edits": "paint.jsonl",)");
  out("erase --layer trees --at 30,30 --radius 12");
  write_recipe("");
  EXPECT_TRUE(has(run("scatter -o out.csv").err, "--carry-log paint.jsonl"));
}

TEST_F(Commands, AConflictIsReportedAsOneAndStopsTheRunTimePlacer) {
  const std::string id = out("select --nearest 10,10");
  out("edit --layer trees --delete --id " + id);
  const std::string theirs = read_text(log_);
  fs::remove(log_);
  out("edit --layer trees --move 1,0,0 --id " + id);
  folder_.write("wood.edits.jsonl", read_text(log_) + theirs);
  EXPECT_TRUE(has(run("check").out, ": 1 conflict\n"));
  Warnings warnings;
  const Scene scene(load_recipe(folder_ / "wood.json", {}, warnings));
  EXPECT_THROW(Runtime{scene}, Error);
}

TEST_F(Commands, LightMapsReplaceOnlyTheirOwnEarlierFiles) {
  write_image(folder_ / "puff.png", {2, 2, 4, std::vector<float>(16, 0.5F)});
  for (const std::string ending : {".png", ".exr"}) {
    const auto bake = [&] {
      return run_cli(folder_.path(),
                     {"bake", "light", "puff.png", "--six-way", "-o", "a" + ending});
    };
    EXPECT_EQ(bake().status, 0);
    EXPECT_EQ(bake().status, 0);
    folder_.write("a_negative" + ending, "mine");
    EXPECT_TRUE(has(bake().err, "a_negative" + ending));
    EXPECT_EQ(read_text(folder_ / ("a_negative" + ending)), "mine");
  }
}

TEST_F(Commands, ALogThatIsLeftBehindStopsTheRun) {
  const std::string unedited = layout();
  out("erase --layer trees --at 30,30 --radius 12");
  const std::string edited = layout();
  fs::rename(log_, folder_ / "draft.edits.jsonl");
  EXPECT_TRUE(has(run("scatter -o out.csv").err, "--carry-log draft.edits.jsonl"));
  EXPECT_EQ(run("erase --layer trees --at 9,9 --radius 2").status, 3);
  fs::copy(folder_ / "wood.json", folder_ / "draft.json");
  EXPECT_EQ(layout(), unedited);
  fs::remove(folder_ / "draft.json");
  out("settle --drop-log draft.edits.jsonl");
  EXPECT_EQ(layout(), unedited);
  out("settle --carry-log draft.edits.jsonl.dropped");
  EXPECT_EQ(layout(), edited);
}

TEST_F(Commands, BakeAndPreviewTheDensity) {
  out("erase --layer trees --at 0,0 --radius 10 --coverage 0.3");
  out("bake density --layer trees -o map.png");
  const Image map = read_image(folder_ / "map.png");
  EXPECT_NEAR(map.values.at(0), 0.3, 1.0 / 65535);
  ASSERT_EQ(map.columns, 1025);
  EXPECT_LT(map.values.at(170), 1);  // The brush ends at 10 of 60 m.
  EXPECT_EQ(map.values.at(171), 1);
  out("preview -o plain.png --width 256");
  out("preview -o washed.png --width 256 --density trees");
  EXPECT_NE(read_text(folder_ / "plain.png"), read_text(folder_ / "washed.png"));
}

TEST_F(Commands, TheExampleRuns) {
  const fs::path script = source_folder() / "examples/clearing/paint.sh";
  // The script takes the program, and then the folder.
  const CliResult result = run_cli(folder_.path(), {"out"}, "'" + script.string() + "'");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(result.out.find("0 added, 0 removed, 0 changed"), std::string::npos);
  const CliResult clearing = run_cli(folder_.path(), {"select", "out/clearing.json", "--layer",
                                                      "trees", "--at", "90,90", "--radius", "28"});
  EXPECT_EQ(lines_in(clearing.out), 1U);
}

TEST_F(Commands, BadUsageWritesNothing) {
  for (const char* command :
       {"paint --layer tres --at 1,1 --radius 1", "paint --layer trees --radius 1",
        "paint --layer trees --at 1,1 --radius 1 --pressure 2",
        "reapply --layer trees --at 1,1 --radius 1",
        "reapply --layer trees --at 1,1 --radius 1 --set scale=[3,2]",
        "reapply --layer trees --at 1,1 --radius 1 --set sacle=2",
        "edit --layer trees --id 7 --pin", "edit --layer trees --id x --pin",
        "edit --layer trees --id 7", "edit --layer trees --asset pine --replace-with oak",
        "lock --region 900,900,990,990"}) {
    EXPECT_EQ(run(command).status, 2) << command;
  }
  EXPECT_FALSE(fs::exists(log_));
}

}  // namespace
}  // namespace strew::test
