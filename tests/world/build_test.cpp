// What a built folder holds, and what a build may do to a folder.

#include <fstream>
#include <thread>

#include "folders.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;

const BuildOptions kOptions{.cell_size = 64};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Build, HoldsExactlyWhatScatterGives) {
  for (const std::string format : {"glb", "gltf", "strew", "csv"}) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const Scene scene(random_recipe(seed + format.size()));
      const TempFolder folder;
      build_world(scene, folder.path(), {.cell_size = seed == 0 ? 64 : 47, .format = format});
      const Items items = items_of(layout_of(read_world(folder.path())));
      EXPECT_FALSE(items.empty());
      EXPECT_EQ(differences(items, items_of(scatter(scene))), Items()) << format << seed;
    }
  }
}

TEST(Build, CellsHoldTheirInstancesAndTheManifestCountsThem) {
  const TempFolder folder;
  build_world(Scene(random_recipe(1)), folder.path(), {.cell_size = 20, .format = "strew"});
  const World world = read_world(folder / "manifest.json");
  ASSERT_GT(world.cells.size(), 10);
  Warnings warnings;
  for (const WorldCell& cell : world.cells) {
    const Instances all = read_cell(world, cell, warnings);
    EXPECT_GT(cell.instances, 0);
    EXPECT_EQ(cell.instances, all.ids.size());
    EXPECT_EQ(cell.clusters, all.clusters.size());
    std::vector<std::uint64_t> layers(world.info.layers.size());
    for (const Cluster& cluster : all.clusters) {
      layers[cluster.layer] += cluster.count;
      for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
        const Point at = world_position(all, cluster, i);
        ASSERT_EQ(std::floor(at.x / 20), cell.x);
        ASSERT_EQ(std::floor(at.z / 20), cell.z);
        ASSERT_TRUE(at.x > cell.min.x && at.x < cell.max.x && at.y < cell.max.y);
      }
    }
    EXPECT_EQ(cell.layers, layers);
  }
}

TEST(Build, IsTheSameOnAnyNumberOfThreads) {
  const Scene scene(woodland());
  EXPECT_TRUE(same_files(clean_build(scene, {.cell_size = 64, .control = {.threads = 1}}),
                         clean_build(scene, {.cell_size = 64, .control = {.threads = 5}})));
}

// A layer that others avoid is placed past the cell's edges, and then cut back.
TEST(Build, WritesALayerAlikeWhetherOrNotOthersAvoidIt) {
  for (const bool on_grid : {false, true}) {
    Recipe recipe = woodland();
    Layer& rocks = recipe.layers[0];
    rocks.density = 0.5;  // Enough for some keys in a cluster to be equal.
    (on_grid ? rocks.grid_size : rocks.spacing) = 1;
    const auto rocks_in_order = [&] {
      const TempFolder folder;
      const Layout layout =
          layout_of(build_world(Scene(recipe), folder.path(), {.cell_size = 128}).world);
      std::vector<std::uint64_t> ids;
      for (const Cluster& cluster : layout.instances.clusters) {
        const auto* first = &layout.instances.ids[cluster.first];
        ids.insert(ids.end(), first, first + (cluster.layer == 0 ? cluster.count : 0));
      }
      return ids;
    };
    const std::vector<std::uint64_t> avoided = rocks_in_order();
    recipe.layers.resize(1);
    EXPECT_GT(avoided.size(), 20'000);
    EXPECT_EQ(avoided, rocks_in_order());
  }
}

TEST(Build, ACellTooFullToHoldIsStillWhole) {
  Recipe recipe = one_layer(flat_terrain(64));
  recipe.layers[0].density = 15;
  recipe.layers.resize(5, recipe.layers[0]);
  for (std::size_t i = 0; i < 5; ++i) {
    recipe.layers[i].name += std::to_string(i);
  }
  const Scene scene(recipe);
  const TempFolder folder;
  const World world = build_world(scene, folder.path(), {.format = "strew"}).world;
  EXPECT_EQ(layout_of(world).instances.ids, scatter(scene).instances.ids);
}

TEST(Build, MakesNoCandidatesWhereTheGroundIsOutsideTheHeightRange) {
  Recipe recipe = one_layer(terrain_of([](double x, double /*z*/) { return x; }, 257, 257));
  recipe.layers[0].density = 1;
  recipe.layers[0].height = Band{.range = {100, 128}};
  const Scene scene(recipe);
  const auto candidates = [&](const Region& region) {
    Report report;
    scatter(scene, {.region = region}, &report);
    return report.layers[0].candidates;
  };
  EXPECT_EQ(candidates({0, 0, 96, 64}), 0);
  EXPECT_EQ(candidates({130, 0, 256, 64}), 0);
  EXPECT_GT(candidates({128, 0, 256, 64}), 0);
  const TempFolder folder;
  EXPECT_EQ(
      layout_of(build_world(scene, folder.path(), {.cell_size = 32}).world).instances.ids.size(),
      scatter(scene, {.full_report = true}).instances.ids.size());
}

TEST(Build, WritesModelsOnceAndGivesThemBack) {
  Recipe recipe = woodland();
  recipe.layers[0].assets[0] = {.mesh = "builtin:rock"};
  const std::vector<Vec3> positions = builtin_model("rock")->primitives[0].positions;
  const std::string bytes(reinterpret_cast<const char*>(positions.data()), 10 * sizeof(Vec3));
  for (const char* format : {"glb", "csv"}) {
    const TempFolder folder;
    World world = build_world(Scene(recipe), folder.path(), {64, format}).world;
    int copies = 0;
    for (const auto& [name, content] : files_in(folder.path())) {
      copies += content.find(bytes) != std::string::npos ? 1 : 0;
    }
    EXPECT_EQ(copies, 1) << format;
    world = read_world(folder.path());
    Warnings warnings;
    load_world_models(world, warnings);
    EXPECT_EQ(world.info.layers[0].assets[0].model->primitives[0].positions, positions);
    EXPECT_TRUE(warnings.empty());
  }
}

TEST(Build, LeavesOutRuntimeLayersButStillAvoidsThem) {
  Recipe recipe = woodland();
  const Items trees = of_layer(scatter_items(recipe), "trees");
  recipe.layers[0].runtime = recipe.layers[2].runtime = true;
  const TempFolder folder;
  build_world(Scene(recipe), folder.path(), kOptions);
  EXPECT_EQ(differences(items_of(layout_of(read_world(folder.path()))), trees), Items());
}

TEST(Build, SaysWhyALayerIsEmpty) {
  Recipe recipe = woodland();
  recipe.layers[0].height = Band{.range = {900, 1000}};
  const TempFolder folder;
  const Warnings warnings = build_world(Scene(recipe), folder.path(), kOptions).warnings;
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].problem.find("\"rocks\" is empty: the rule \"height\""), std::string::npos);
}

TEST(Build, RemovesOnlyWhatItWrote) {
  const TempFolder folder;
  const Files foreign{{"notes.txt", "a"}, {"cell_99_99.glb", "b"}, {"assets/00ff.bin", "c"}};
  fs::create_directory(folder / "assets");
  for (const auto& [name, bytes] : foreign) {
    folder.write(name, bytes);
  }
  const Scene scene(woodland());
  build_world(scene, folder.path(), kOptions);
  fs::remove_all(folder / ".cache");
  const BuildOptions other{.cell_size = 128, .format = "csv"};
  build_world(scene, folder.path(), other);
  Files wanted = clean_build(scene, other);
  wanted.insert(foreign.begin(), foreign.end());
  wanted["assets"] = "a folder";
  EXPECT_TRUE(same_files(files_in(folder.path()), wanted));
}

TEST(Build, ReplacesNothingThatItDidNotWrite) {
  for (const char* name : {"manifest.json", "assets.glb", "cell_1_1.glb"}) {
    const TempFolder folder;
    folder.write(name, "{}");
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(fails_with(ErrorKind::output, {name, "no build wrote it"},
                             [&] { build_world(Scene(woodland()), folder.path(), kOptions); }));
      EXPECT_TRUE(same_files(files_in(folder.path()), {{name, "{}"}}));
    }
  }
}

TEST(Build, TrustsNoNameInAManifest) {
  const Scene scene(woodland());
  const TempFolder outer;
  const fs::path folder = outer / "world";
  build_world(scene, folder, kOptions);
  const Files clean = files_in(folder);
  const fs::path precious = outer.write("cell_0_0.glb", "mine");
  for (const std::string& name : {std::string("../cell_0_0.glb"), precious.string(),
                                  std::string("assets/../../cell_0_0.glb")}) {
    for (const std::string& text : {replaced(clean.at("manifest.json"), "cell_0_0.glb", name),
                                    R"({"strew_world": 1, "unfinished": [")" + name + "\"]}"}) {
      outer.write("world/manifest.json", text);
      EXPECT_TRUE(fails_with(ErrorKind::input, {"world"}, [&] { read_world(folder); }));
      build_world(scene, folder, kOptions);
      EXPECT_TRUE(same_files(files_in(folder), clean));
      EXPECT_EQ(read_text(precious), "mine");
    }
  }
}

TEST(Build, MendsWhateverIsDamaged) {
  const Scene scene(woodland());
  const TempFolder folder;
  build_world(scene, folder.path(), kOptions);
  std::this_thread::sleep_for(std::chrono::milliseconds(60));  // Until the stamps are trusted.
  build_world(scene, folder.path(), kOptions);
  const Files clean = files_in(folder.path());

  // The size and the time stay as they were.
  const fs::path cell = folder / "cell_1_2.glb";
  const auto time = fs::last_write_time(cell);
  std::fstream(cell, std::ios::in | std::ios::out | std::ios::binary).seekp(-9, std::ios::end)
      << "!?";
  fs::last_write_time(cell, time);
  EXPECT_TRUE(fails_with(ErrorKind::input, {"cell_1_2.glb", "damaged"},
                         [&] { layout_of(read_world(folder.path())); }));
  fs::remove(folder / "cell_0_0.glb");
  fs::remove_all(folder / "assets");
  EXPECT_EQ(build_world(scene, folder.path(), kOptions).cells_computed, 2);
  EXPECT_TRUE(same_files(files_in(folder.path()), clean));

  const std::string& manifest = clean.at("manifest.json");
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"manifest.json", manifest.substr(0, 900)},
           {"manifest.json", ""},
           {"manifest.json", replaced(manifest, "\"instances\":", "\"instances\":1")},
           {".cache/strew/facts", std::string(800, 'x')},
           {".cache/strew/manifest.json", "["}}) {
    folder.write(name, text);
    EXPECT_EQ(build_world(scene, folder.path(), kOptions).files_written, 0) << name;
    EXPECT_TRUE(same_files(files_in(folder.path()), clean)) << name;
  }
}

TEST(Build, RefusesALaterVersionAndSaysWhatIsUnfinished) {
  const TempFolder folder;
  EXPECT_TRUE(fails_with(ErrorKind::input, {"not a world"}, [&] { read_world(folder.path()); }));
  folder.write("manifest.json", R"({"strew_world": 2})");
  EXPECT_TRUE(fails_with(ErrorKind::input, {"newer Strew"}, [&] { read_world(folder.path()); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"newer Strew"},
                         [&] { build_world(Scene(woodland()), folder.path(), kOptions); }));
  folder.write("manifest.json", R"({"strew_world": 1, "unfinished": ["cell_9_9.csv"]})");
  folder.write("cell_9_9.csv", "left by a build that was killed");
  EXPECT_TRUE(fails_with(ErrorKind::input, {"unfinished"}, [&] { read_world(folder.path()); }));
  EXPECT_EQ(build_world(Scene(woodland()), folder.path(), kOptions).files_removed, 1);
}

TEST(Build, CancelledLeavesTheEarlierWorld) {
  Recipe recipe = woodland();
  const TempFolder folder;
  build_world(Scene(recipe), folder.path(), kOptions);
  const Files before = files_in(folder.path());
  recipe.seed = 2;
  BuildOptions options = kOptions;
  options.control.progress = [](double done) { return done < 0.7; };
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, {},
                         [&] { build_world(Scene(recipe), folder.path(), options); }));
  EXPECT_TRUE(same_files(files_in(folder.path()), before));
}

TEST(Build, RefusesBadOptionsBeforeTouchingTheDisk) {
  const TempFolder folder;
  Recipe recipe = one_layer(flat_terrain(5000));
  recipe.layers[0].density = 1;
  const Scene scene(recipe);
  const auto refuses = [&](const BuildOptions& options, std::string_view phrase) {
    return fails_with(ErrorKind::usage, {phrase},
                      [&] { build_world(scene, folder / "world", options); });
  };
  EXPECT_TRUE(refuses({.cell_size = 0}, "--cell"));
  EXPECT_TRUE(refuses({.format = "../x.glb"}, "--format"));
  EXPECT_TRUE(refuses({.format = "png"}, "--format"));
  EXPECT_TRUE(refuses({.shard = Shard{4, 4}}, "no shard 4/4"));
  EXPECT_TRUE(refuses({.cell_size = 1, .control = {.max_instances = 1e30}}, "larger cells"));
  EXPECT_TRUE(refuses({.control = {.max_instances = 10}}, "--max-instances"));
  EXPECT_FALSE(fs::exists(folder / "world"));
}

// Shards.

std::vector<fs::path> build_shards(const Scene& scene, const TempFolder& folder, int count,
                                   BuildOptions options = kOptions) {
  std::vector<fs::path> shards;
  for (int index = 0; index < count; ++index) {
    options.shard = {index, count};
    shards.push_back(folder / std::to_string(index));
    build_world(scene, shards.back(), options);
  }
  return shards;
}

TEST(Shards, InAnyOrderEqualOneBuild) {
  Dice dice(5);
  for (const int count : {1, 3, 7, 20}) {
    const Scene scene(random_recipe(count));
    const BuildOptions options{.cell_size = 40, .format = count == 3 ? "gltf" : "glb"};
    const TempFolder folder;
    std::vector<fs::path> shards = build_shards(scene, folder, count, options);
    for (int i = 0; i < count; ++i) {
      std::swap(shards[i], shards[dice.below(count)]);
    }
    build_world(Scene(woodland()), folder / "world", kOptions);
    merge_shards(shards, folder / "world");
    EXPECT_TRUE(same_files(files_in(folder / "world"), clean_build(scene, options))) << count;
    EXPECT_EQ(merge_shards(shards, folder / "world").files_written, 0);
    EXPECT_EQ(build_world(scene, folder / "world", options).cells_computed, 0);
  }
}

TEST(Shards, AreBalancedThoughTheWorldIsLopsided) {
  Recipe recipe = one_layer(flat_terrain(330));
  recipe.shapes["wood"] = {.circle = MapPoint{80, 100}, .radius = 95};
  recipe.layers[0].density = 0.2;
  recipe.layers[0].include = {"wood"};
  for (const int cell_size : {16, 40}) {
    const TempFolder folder;
    std::vector<double> shares;
    for (const fs::path& shard : build_shards(Scene(recipe), folder, 5, {cell_size, "strew"})) {
      shares.push_back(static_cast<double>(layout_of(read_world(shard)).instances.ids.size()));
    }
    const auto [least, most] = std::minmax_element(shares.begin(), shares.end());
    EXPECT_LT(*most / *least, 1.2) << cell_size;
  }
}

TEST(Shards, MergeRefusesWhatIsMissingOrForeign) {
  Recipe recipe = woodland();
  const TempFolder folder;
  const std::vector<fs::path> shards = build_shards(Scene(recipe), folder, 3);
  const auto refuses = [&](const std::vector<fs::path>& given, std::string_view phrase) {
    return fails_with(ErrorKind::input, {phrase}, [&] { merge_shards(given, folder / "world"); });
  };
  EXPECT_TRUE(refuses({shards[0], shards[2]}, "missing: 1/3"));
  EXPECT_TRUE(refuses({shards[0], shards[1], shards[1], shards[2]}, "each shard once"));
  const auto odd_one = [&](const Recipe& other, const BuildOptions& options) {
    fs::remove_all(folder / "odd");
    build_world(Scene(other), folder / "odd", options);
    return std::vector{shards[0], folder / "odd", shards[2]};
  };
  EXPECT_TRUE(refuses(odd_one(recipe, kOptions), "whole world"));
  EXPECT_TRUE(refuses(odd_one(recipe, {64, "glb", Shard{1, 4}}), "one of 4"));
  EXPECT_TRUE(refuses(odd_one(recipe, {32, "glb", Shard{1, 3}}), "cell size"));
  recipe.terrain.heights = changed(*recipe.terrain.heights, [](int column, int row, float height) {
    return column == 200 && row == 3 ? height + 1 : height;
  });
  EXPECT_TRUE(refuses(odd_one(recipe, {64, "glb", Shard{1, 3}}), "other inputs"));
  EXPECT_FALSE(fs::exists(folder / "world"));

  std::ofstream(shards[1] / read_world(shards[1]).cells[0].files[0].name, std::ios::app) << ' ';
  EXPECT_TRUE(refuses(shards, "damaged"));
  EXPECT_TRUE(files_in(folder / "world").empty());
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"holds shard 0/3"}, [&] {
    build_world(Scene(recipe), shards[0], {64, "glb", Shard{1, 3}});
  }));
}

}  // namespace
}  // namespace strew::test
