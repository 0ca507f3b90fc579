// Large files, of which a job should read or hold only its own part.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "cost/counted.hpp"
#include "io/raster/decoded.hpp"
#include "io/recipe/edits/focus.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "world/folders.hpp"
#include "world/pieces.hpp"

namespace strew::test {
namespace {

TEST(Rebuild, OfOneCellDoesNotDrainTheTerrainAgain) {
  constexpr std::uint64_t kSamples = std::uint64_t{513} * 513;
  Recipe recipe = one_layer(hills(1, 513, 513));
  const auto reads = count_reads(recipe.terrain);
  recipe.layers[0].spacing = 4;
  recipe.layers[0].fields.rules = {"below(flow, 20, soft=20)"};
  const TempFolder folder;
  build_world(Scene(recipe), folder.path(), {32});
  Editor editor(recipe);
  editor.apply({.tool = Tool::erase, .layers = {{"trees"}}, .brush = {{{12, 0, 12}}, false, 6}});
  recipe.edit_log = std::make_shared<const EditLog>(editor.log());
  *reads = 0;
  EXPECT_EQ(build_world(Scene(recipe), folder.path(), {32}).cells_computed, 1);
  EXPECT_LT(*reads, kSamples + kSamples / 10);  // Heights from memory are hashed once.
  EXPECT_TRUE(same_files(files_in(folder.path()), clean_build(Scene(recipe), {32})));

  recipe.terrain = hills(2, 513, 513);
  build_world(Scene(recipe), folder.path(), {32});
  EXPECT_TRUE(same_files(files_in(folder.path()), clean_build(Scene(recipe), {32})));
}

std::vector<fs::path> decoded_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with("decoded-")) {
      files.push_back(entry.path());
    }
  }
  return files;
}

TEST(DecodedCache, DecodesAgainOnlyWhatChangedOrWasDamaged) {
  constexpr std::size_t kSize = std::size_t{3} << 20U;
  const TempFolder folder;
  int decodings = 0;
  const auto open = [&](const std::string& content) {
    raster::DecodedCache cache(folder.path(), false);
    const FileBytes samples = raster::decoded(own_bytes(content), "a", kSize, [&](auto* to) {
      ++decodings;
      std::fill_n(to, kSize, content[0]);
    });
    cache.save();
    EXPECT_TRUE(text_of(samples.bytes) == std::string(kSize, content[0]));
    return std::exchange(decodings, 0);
  };
  EXPECT_EQ(open("x"), 1);
  EXPECT_EQ(open("x"), 0);
  EXPECT_EQ(open("y"), 1);
  const std::vector<fs::path> kept = decoded_files(folder.path());
  ASSERT_EQ(kept.size(), 1);
  folder.write(kept[0].filename().string(), read_text(kept[0]).replace(1000, 1, "z"));
  EXPECT_EQ(open("y"), 1);
  EXPECT_EQ(open("y"), 0);
}

Image waves(int side) {
  Image image{side, side, 1};
  for (int i = 0; i < side * side; ++i) {
    const int row = i / side;
    image.values.push_back(
        static_cast<float>(0.5 + 0.2 * std::sin(i % side / 40.0) + 0.2 * std::cos(row / 30.0)));
  }
  return image;
}

// On 512 m of waves. `layers` is the text of their list.
void write_site(const TempFolder& folder, const std::string& layers,
                const std::string& heights = "h.png", int side = 257) {
  write_image(folder / heights, waves(side),
              {heights.ends_with("png") ? SampleType::u16 : SampleType::f32});
  folder.write("r.json", fmt::format(R"({{"terrain": {{"heightmap": "{}", "size": 512,
      "height_range": [0, 30]}}, "layers": [{}]}})",
                                     heights, layers));
}

void run(const TempFolder& folder, const std::vector<std::string>& words) {
  const CliResult result = run_cli(folder.path(), words);
  ASSERT_EQ(result.status, 0) << result.err;
}

TEST(Rebuild, FromKeptSamplesIsAsACleanBuild) {
  for (const char* heights : {"h.png", "h.exr"}) {
    const TempFolder folder;
    write_site(folder, R"({"name": "a", "spacing": 6})", heights, 1100);
    run(folder, {"build", "r.json", "-o", "kept"});
    EXPECT_EQ(decoded_files(folder / "kept").size(), 1);
    run(folder, {"erase", "r.json", "--layer", "a", "--at", "20,20", "--radius", "12"});
    run(folder, {"build", "r.json", "-o", "kept"});
    run(folder, {"build", "r.json", "-o", "clean"});
    EXPECT_TRUE(same_files(files_in(folder / "kept"), files_in(folder / "clean")));
  }
}

TEST(Rebuild, OfAShardKeepsNoSamples) {
  const TempFolder folder;
  write_site(folder, R"({"name": "a", "spacing": 6})", "h.png", 1100);
  run(folder, {"build", "r.json", "-o", "part", "--shard", "0/2"});
  EXPECT_TRUE(decoded_files(folder / "part").empty());
}

TEST(BakeMask, InBandsIsTheWholeImage) {
  const TempFolder folder;
  write_site(folder, R"({"name": "a", "density": 0})");
  run(folder,
      {"bake", "mask", "r.json", "--field", "x + 2 * z", "--pixels", "2100", "-o", "m.exr"});
  const Image image = read_image(folder / "m.exr");
  ASSERT_EQ(image.values.size(), 2100 * 2100);
  for (int row = 0; row < 2100; ++row) {
    ASSERT_NEAR(image.values[row * 2100 + 700], (700 + 2 * row) * 512.0 / 2099, 0.001) << row;
  }
}

class LongLock : public testing::Test {
 protected:
  static constexpr Region kRegion{20, 30, 40, 50};

  // The trees keep away from the rocks, and so the locked trees keep new rocks away.
  void write_layers(double gap, double rocks, const char* seed = "trees") const {
    write_site(folder_, fmt::format(R"({{"name": "rocks", "assets": "builtin:rock", "density": {}}},
        {{"name": "trees", "spacing": 3, "seed": "{}", "scale": [0.5, 1.5], "avoid": {{"rocks": {}}},
          "assets": ["builtin:pine", "builtin:bush"], "tint": ["#204010", "#608030"]}})",
                                    rocks, seed, gap));
  }

  void SetUp() override {
    write_layers(1, 0.0001);
    run(folder_, {"lock", "r.json", "--layer", "trees", "--region", "30,0,512,512"});
  }

  static std::size_t records_of(const Recipe& recipe) {
    return std::get<Lock>((*recipe.edit_log)[0]->action).layers[0].instances.size();
  }

  [[nodiscard]] Recipe whole() const {
    Warnings warnings;
    return load_recipe(folder_ / "r.json", {}, warnings);
  }

  // Returns the share of the records that the region took.
  [[nodiscard]] double compare_in_region() const {
    Recipe recipe = read_recipe(folder_ / "r.json");
    FocusedLoader loader(kRegion, folder_.path(), {});
    Warnings warnings;
    loader.load(recipe, warnings);
    while (loader.widen(Scene(recipe), recipe)) {
    }
    const Items items = scatter_items(recipe, {.region = kRegion});
    EXPECT_GT(items.size(), 5);
    EXPECT_EQ(items, scatter_items(whole(), {.region = kRegion}));
    return static_cast<double>(records_of(recipe)) / static_cast<double>(records_of(whole()));
  }

  TempFolder folder_;
};

TEST_F(LongLock, IsReadOnlyNearARegion) { EXPECT_LT(compare_in_region(), 0.15); }

TEST_F(LongLock, IsReadAsFarAsAGapReaches) {
  write_layers(100, 0.00001);
  const double share = compare_in_region();
  EXPECT_GT(share, 0.25);
}

TEST_F(LongLock, IsReadWholeForAnotherPattern) {
  write_layers(1, 0.0001, "other");
  EXPECT_EQ(compare_in_region(), 1);
}

TEST_F(LongLock, IsNotReadFarFromTheRegionOfAnyCommand) {
  const auto outputs = [&] {
    std::string all;
    for (std::vector<std::string> words :
         {std::vector<std::string>{"check", "r.json", "--strict"},
          {"preview", "r.json", "-o", "out.png"},
          {"bake", "density", "r.json", "--layer", "trees", "-o", "out.png"}}) {
      words.insert(words.end(), {"--region", "20,30,40,50", "--json"});
      const CliResult result = run_cli(folder_.path(), words);
      EXPECT_EQ(result.status, 0) << result.err;
      all += result.out + (words[0] == "check" ? "" : read_text(folder_ / "out.png"));
    }
    return all;
  };
  std::string log = read_text(folder_ / "r.edits.jsonl");
  // Only the parser that reads every record takes the space.
  folder_.write("r.edits.jsonl", std::string(log).insert(log.rfind("\"at\":"), " "));
  const std::string expected = outputs();
  // A key that no record may have, in one that is far away.
  std::size_t far = log.find("\"at\":[40", log.size() / 2);
  far = log.find("\"rotation\"", far);
  folder_.write("r.edits.jsonl", log.replace(far, 3, "\"or"));
  EXPECT_TRUE(outputs() == expected);
}

TEST_F(LongLock, IsTheSameByEitherParser) {
  std::string log = read_text(folder_ / "r.edits.jsonl");
  const std::optional<Edit> quick = read_long_lock(trimmed(log), {}, nullptr);
  ASSERT_TRUE(quick);
  log.insert(log.rfind("\"at\":"), " ");
  EXPECT_FALSE(read_long_lock(trimmed(log), {}, nullptr));
  folder_.write("r.edits.jsonl", log);
  EXPECT_TRUE(edit_json(*quick) == edit_json(*(*whole().edit_log)[0]));

  folder_.write("r.edits.jsonl", log.replace(log.rfind(" \"at\":"), 5, "\"ta\""));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"r.edits.jsonl:1:", "instances["},
                         [&] { static_cast<void>(whole()); }));
}

TEST_F(LongLock, KeepsItsBytesWhenAStrokeFollows) {
  const std::string before = read_text(folder_ / "r.edits.jsonl");
  const Items items = scatter_items(whole());
  const CliResult result = run_cli(
      folder_.path(), {"erase", "r.json", "--layer", "trees", "--at", "28,40", "--radius", "9"});
  EXPECT_TRUE(read_text(folder_ / "r.edits.jsonl").starts_with(before));
  const std::size_t removed = items.size() - scatter_items(whole()).size();
  EXPECT_GT(removed, 0);
  EXPECT_NE(result.out.find(fmt::format(" {} removed", removed)), std::string::npos) << result.out;
}

TEST(LayoutParts, AreTheWholeLayout) {
  const TempFolder folder;
  const Scene scene(woodland());
  for (const auto& [name, ids] : {std::pair("a.glb", true), {"b.gltf", false}, {"c.strew", true}}) {
    scatter(scene, *open_layout(folder / name, {.ids = ids}));
    Warnings warnings;
    const std::optional<LayoutParts> parts = open_layout_parts(folder / name, warnings);
    ASSERT_TRUE(parts) << name;
    Layout joined{parts->info};
    for (const Region& half : {Region{-9, -9, 100, 300}, Region{100, -9, 300, 300}}) {
      append(joined.instances, instances_in(*parts, Box::of(half)));
    }
    EXPECT_EQ(items_of(joined), items_of(read_layout(folder / name, warnings))) << name;
  }
}

TEST(LayoutParts, OfALargeLayoutAreCheckedAndComparedInPieces) {
  Recipe recipe = one_layer(flat_terrain(1000));
  recipe.layers[0].grid_size = 1.25;
  recipe.layers[0].spacing = 0.5;
  const Scene scene(recipe);
  Layout layout = scatter(scene);
  const TempFolder folder;
  replay(layout, *open_layout(folder / "a.strew", {}));
  // One floats in the far corner, and one has gone there from the near corner.
  layout.instances.positions.back().y += 2;
  layout.instances.positions.front().x += 900;
  layout.instances.positions.front().z += 1500;
  replay(layout, *open_layout(folder / "b.glb", {.ids = true}));

  const Diff found = diff(folder / "a.strew", folder / "b.glb", {.list = 1});
  EXPECT_EQ(found.counts.moved, 2);
  EXPECT_EQ(found.unchanged, layout.instances.ids.size() - 2);
  ASSERT_EQ(found.instances.size(), 1);
  EXPECT_EQ(found.instances[0].id,
            std::min(layout.instances.ids.front(), layout.instances.ids.back()));

  Warnings warnings;
  const std::optional<LayoutParts> parts = open_layout_parts(folder / "b.glb", warnings);
  ASSERT_TRUE(parts);
  const CheckReport report = check_parts(scene, *parts, {});
  EXPECT_EQ(report.instances, layout.instances.ids.size());
  EXPECT_EQ(report.count(Fault::floating), 2);
  EXPECT_EQ(report.total(), 2);
}

}  // namespace
}  // namespace strew::test
