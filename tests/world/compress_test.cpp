#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "math/vector.hpp"
#include "support/errors.hpp"
#include "world/folders.hpp"

namespace strew::test {
namespace {

Recipe far_forest(int side) {
  Recipe recipe{.terrain = hills(1, side + 1, side + 1, {1, 1}, {500000, 800, 5000000})};
  recipe.layers = {
      {.name = "trees", .assets = {spike("pine"), spike("birch", 0.2F, 3)}, .spacing = 1.5}};
  recipe.layers[0].style.scale = Scale{.x = {0.7, 1.4}};
  recipe.layers[0].style.tilt = 4;
  return recipe;
}

TEST(Compress, KeepsPositionsAndIdsAndRoundsTheRestALittle) {
  const TempFolder folder;
  Warnings warnings;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    Layout layout = scatter(Scene(random_recipe(seed)));
    // Values of every size, and whole numbers that a game might use as indices.
    Dice dice(seed);
    layout.info.layers[0].attributes.push_back(
        static_cast<std::uint32_t>(layout.info.attributes.size()));
    layout.info.attributes.push_back({"value", 2});
    auto& values = layout.instances.attributes.emplace_back();
    for (std::size_t i = 0; i < layout.instances.ids.size(); ++i) {
      values.push_back(static_cast<float>(
          dice.between(-1, 1) * std::pow(10, dice.below(static_cast<int>(4 * seed)) - 6)));
      values.push_back(static_cast<float>(dice.below(1 << 20)));
    }
    const std::filesystem::path packed = folder / (seed % 2 == 0 ? "a.glb" : "a.gltf");
    replay(layout, *open_layout(packed, {.ids = true, .compress = true}));
    const Layout read = read_layout(packed, warnings);
    const Items before = items_of(layout);
    const Items after = items_of(read);
    ASSERT_EQ(after.size(), before.size());
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Item& was = before[i];
      const Item& now = after[i];
      ASSERT_EQ(std::tie(now.layer, now.asset, now.id, now.position),
                std::tie(was.layer, was.asset, was.id, was.position));
      for (const Point& axis : {Point{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) {
        const auto apart = [](const Point& a, const Point& b) {
          return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
        };
        ASSERT_LT(apart(place_point(now, axis), place_point(was, axis)),
                  0.012 * apart(place_point(was, axis), was.position));
      }
      if (was.layer == layout.info.layers[0].name) {
        const float value = was.attributes.end()[-2];
        ASSERT_NEAR(now.attributes.end()[-2], value, std::abs(value) / 4000);
        ASSERT_EQ(now.attributes.back(), was.attributes.back());
      }
    }
    replay(layout, *open_layout(folder / "plain.glb", {.ids = true}));
    EXPECT_EQ(diff(folder / "plain.glb", packed).counts.total(), 0U);
    layout.instances.scales.at(0).y *= 1.02F;
    replay(layout, *open_layout(folder / "plain.glb", {.ids = true}));
    EXPECT_EQ(diff(packed, folder / "plain.glb").counts, ChangeCounts{.changed = 1});
  }
}

TEST(Compress, PositionsFarFromTheirClustersOriginStayExact) {
  const TempFolder folder;
  Layout layout = scatter(Scene(far_forest(16)));
  layout.instances.positions.at(1).x = 4000 + 0x1p-12F;
  replay(layout, *open_layout(folder / "a.glb", {.compress = true}));
  Warnings warnings;
  EXPECT_EQ(read_layout(folder / "a.glb", warnings).instances.positions,
            layout.instances.positions);
}

TEST(Compress, TakesTwoFifthsOfTheSpaceOnAnyNumberOfThreads) {
  const TempFolder folder;
  const Scene scene(far_forest(256));
  for (const bool ids : {false, true}) {
    scatter(scene, *open_layout(folder / "plain.glb", {.ids = ids}));
    scatter(scene, *open_layout(folder / "a.glb", {.ids = ids, .compress = true}),
            {.control = {.threads = 1}});
    scatter(scene, *open_layout(folder / "b.glb", {.ids = ids, .compress = true}),
            {.control = {.threads = 3}});
    EXPECT_LE(100 * file_size(folder / "a.glb"), 40 * file_size(folder / "plain.glb"));
    EXPECT_TRUE(read_text(folder / "a.glb") == read_text(folder / "b.glb"));
  }
  Warnings warnings;
  EXPECT_EQ(check(scene, read_layout(folder / "a.glb", warnings)).total(), 0U);
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"a.strew", "compressed", ".glb"},
                         [&] { open_layout(folder / "a.strew", {.compress = true}); }));
}

TEST(Compress, AWorldRemembersIt) {
  const TempFolder folder;
  const Scene scene(woodland());
  const BuildOptions options{.cell_size = 128, .compress = true, .bare_cells = true};
  build_world(scene, folder / "plain", {.cell_size = 128});
  build_world(scene, folder / "w", {.cell_size = 128});
  build_world(scene, folder / "w", options);
  EXPECT_TRUE(same_files(files_in(folder / "w"), clean_build(scene, options)));
  EXPECT_EQ(diff(folder / "plain", folder / "w").counts.total(), 0U);
  const BuildReport again = build_world(scene, folder / "w");
  EXPECT_TRUE(again.world.compressed && again.world.bare_cells);
  EXPECT_EQ(again.files_written, 0U);

  build_world(scene, folder / "w", {.compress = false, .bare_cells = false});
  EXPECT_TRUE(same_files(files_in(folder / "w"), files_in(folder / "plain")));
  build_world(scene, folder / "w", options);
  EXPECT_FALSE(build_world(scene, folder / "w", {.format = "strew"}).world.compressed);
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"--compress", "--format glb"},
                         [&] { build_world(scene, folder / "w", {.compress = true}); }));

  build_world(scene, folder / "s0", {.cell_size = 128, .shard = Shard{0, 2}, .compress = true});
  build_world(scene, folder / "s1", {.cell_size = 128, .shard = Shard{1, 2}});
  EXPECT_TRUE(fails_with(ErrorKind::input, {"same options"}, [&] {
    merge_shards({folder / "s0", folder / "s1"}, folder / "m");
  }));
  build_world(scene, folder / "s1", {.shard = Shard{1, 2}, .compress = true});
  merge_shards({folder / "s0", folder / "s1"}, folder / "m");
  EXPECT_TRUE(
      same_files(files_in(folder / "m"), clean_build(scene, {.cell_size = 128, .compress = true})));
}

TEST(Compress, MakesCellsBareAndSaysSoOnceUnlessToldOtherwise) {
  const TempFolder folder;
  const Scene scene(far_forest(16));
  const auto bare_and_warnings = [&](const BuildOptions& options) {
    const BuildReport report = build_world(scene, folder.path(), options);
    return std::pair(report.world.bare_cells, static_cast<int>(report.warnings.size()));
  };
  EXPECT_EQ(bare_and_warnings({.compress = true}), std::pair(true, 1));
  EXPECT_EQ(bare_and_warnings({.compress = true}), std::pair(true, 0));
  EXPECT_EQ(bare_and_warnings({.compress = false}), std::pair(false, 0));
  EXPECT_EQ(bare_and_warnings({.compress = true, .bare_cells = true}), std::pair(true, 0));
  EXPECT_EQ(bare_and_warnings({.bare_cells = false}), std::pair(false, 0));
  EXPECT_EQ(bare_and_warnings({.compress = true}), std::pair(false, 0));
}

TEST(Compress, AMergeSaysOnceThatItsShardsAreBare) {
  const TempFolder folder;
  const Scene scene(far_forest(16));
  build_world(scene, folder / "w");
  const BuildOptions options{.shard = Shard{0, 1}, .compress = true};
  EXPECT_EQ(build_world(scene, folder / "s", options).warnings.size(), 0U);
  const Warnings first = merge_shards({folder / "s"}, folder / "w").warnings;
  ASSERT_EQ(first.size(), 1U);
  EXPECT_NE(first[0].text().find("--no-bare-cells"), std::string::npos);
  EXPECT_EQ(merge_shards({folder / "s"}, folder / "w").warnings.size(), 0U);
}

TEST(SharedFiles, AnotherMeshOfTheSameSizeRewritesNoCellThatLeavesItOut) {
  for (const BuildOptions& options : {BuildOptions{.compress = true},
                                      {.bare_cells = true},
                                      {.format = "strew"},
                                      {.format = "usda"}}) {
    SCOPED_TRACE(options.format.value_or("glb"));
    const TempFolder folder;
    Recipe recipe = woodland();
    build_world(Scene(recipe), folder.path(), options);
    Model changed = *recipe.layers[1].assets[0].model;
    changed.primitives.push_back({.material = static_cast<int>(changed.materials.size()),
                                  .positions = {{0, 1, 0}, {0.1F, 2, 0}, {0, 2, 0.1F}},
                                  .indices = {0, 1, 2}});
    changed.materials.push_back({.name = "cone"});
    recipe.layers[1].assets[0].model = std::make_shared<const Model>(changed);
    const BuildReport report = build_world(Scene(recipe), folder.path());
    EXPECT_EQ(report.cells_computed, 0U);
    EXPECT_EQ(report.files_written, options.format == "strew" ? 1U : 2U);
    EXPECT_TRUE(same_files(files_in(folder.path()), clean_build(Scene(recipe), options)));
  }
}

TEST(SharedFiles, OtherLevelsRewriteNoCompressedCell) {
  const TempFolder folder;
  Recipe recipe = far_forest(128);
  const BuildOptions options{.cell_size = 64, .compress = true, .bare_cells = false};
  std::vector<Lod>& lods = recipe.layers[0].assets[0].lods;
  lods = {{.model = spike("far", 0.1F, 2).model, .distance = 40}};
  build_world(Scene(recipe), folder.path(), options);
  lods = {{.model = spike("far", 0.1F, 1).model, .distance = 60}};
  const BuildReport report = build_world(Scene(recipe), folder.path());
  EXPECT_EQ(report.files_written, 2U);  // The level's geometry, and assets.glb.
  EXPECT_TRUE(same_files(files_in(folder.path()), clean_build(Scene(recipe), options)));
  World world = read_world(folder.path());
  Warnings warnings;
  load_world_models(world, warnings);
  const LodInfo& level = world.info.layers[0].assets[0].lods.at(0);
  EXPECT_EQ(level.distance, 60);
  EXPECT_EQ(bounds_of(*level.model), bounds_of(*lods[0].model));
}

TEST(SharedFiles, AWiderCrownRewritesNoBareCell) {
  const TempFolder folder;
  Recipe recipe = far_forest(128);
  const BuildOptions options{.cell_size = 64, .compress = true};
  build_world(Scene(recipe), folder.path(), options);
  Model wider = *recipe.layers[0].assets[0].model;
  const Vec3 tip{3, bounds_of(wider).max.y, 0};
  wider.primitives.push_back(
      {.positions = {tip, {0, tip.y, 0}, {0, tip.y, 0.1F}}, .indices = {0, 1, 2}});
  recipe.layers[0].assets[0].model = std::make_shared<const Model>(wider);
  const BuildReport report = build_world(Scene(recipe), folder.path());
  EXPECT_EQ(report.files_written, 2U);  // Its geometry, and assets.glb.
  EXPECT_TRUE(same_files(files_in(folder.path()), clean_build(Scene(recipe), options)));

  // The clusters that are read back hold the new crown all the same.
  const Layout layout = layout_of(report.world);
  for (const Cluster& cluster : layout.instances.clusters) {
    for (std::size_t i = cluster.first; cluster.asset == 0 && i < cluster.first + cluster.count;
         ++i) {
      const Point at =
          to_point(layout.instances.positions[i]) +
          rotated(layout.instances.rotations[i], to_point(tip * layout.instances.scales[i].x));
      ASSERT_LT(at.x, cluster.bounds.max.x + 1e-3);
      ASSERT_GT(at.z, cluster.bounds.min.z - 1e-3);
    }
  }
}

TEST(SharedFiles, CompressedModelsComeBackWithTheirOwnTriangles) {
  const TempFolder folder;
  Recipe recipe = far_forest(16);
  Model parts;
  for (const char* name : {"pine", "rock", "fern", "rock"}) {
    const SharedModel model = builtin_model(name);
    for (const Primitive& part : model->primitives) {
      parts.primitives.push_back(
          {.positions = part.positions, .normals = part.normals, .indices = part.indices});
    }
  }
  recipe.layers[0].assets = {
      {.name = "parts", .model = std::make_shared<const Model>(parts), .recentre = false}};
  build_world(Scene(recipe), folder.path(), {.compress = true});
  World world = read_world(folder.path());
  Warnings warnings;
  load_world_models(world, warnings);
  const Model& read = *world.info.layers[0].assets[0].model;
  ASSERT_EQ(read.primitives.size(), parts.primitives.size());
  for (std::size_t i = 0; i < parts.primitives.size(); ++i) {
    const Primitive& was = parts.primitives[i];
    const Primitive& now = read.primitives[i];
    ASSERT_EQ(now.indices.size(), was.indices.size());
    for (std::size_t k = 0; k < was.indices.size(); k += 3) {
      // The codec may start a triangle at another corner.
      ASSERT_TRUE(std::is_permutation(&was.indices[k], &was.indices[k] + 3, &now.indices[k]));
    }
    EXPECT_EQ(now.positions, was.positions);
    EXPECT_GT(dot(now.normals.back(), was.normals.back()), 0.99);
  }
}

}  // namespace
}  // namespace strew::test
