// Recipes whose work could run away from their size. Work is counted, and never timed.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "cost/counted.hpp"
#include "place/place.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

// Copies of one square of `side` metres, each `step` higher and further than the last.
Recipe heap_of(int squares, float side, float step, double spacing) {
  Primitive all;
  for (int i = 0; i < squares; ++i) {
    const float at = step * static_cast<float>(i);
    const auto first = static_cast<std::uint32_t>(all.positions.size());
    for (const auto& [x, z] : {std::pair(0.0F, 0.0F), {0, side}, {side, 0}, {side, side}}) {
      all.positions.push_back({at + x, at, at + z});
    }
    for (const std::uint32_t corner : {0, 1, 2, 2, 1, 3}) {
      all.indices.push_back(first + corner);
    }
  }
  Recipe recipe;
  recipe.surfaces["heap"].model = std::make_shared<const Model>(Model{.primitives = {all}});
  recipe.layers = {{.name = "moss", .assets = {spike("tuft", 0.01F, 0.1F)}, .spacing = spacing}};
  recipe.layers[0].surfaces.cover = Cover::whole;
  return recipe;
}

TEST(WholeCover, OfThousandsOfCoincidentFacesIsOneFullCover) {
  const Items items = scatter_items(heap_of(3000, 8, 0, 1));
  EXPECT_GE(least_distance(items), 1);
  // So many darts leave no room for another.
  for (int i = 0; i < 64 * 64; ++i) {
    const int row = i / 64;
    const Point at{i % 64 / 8.0, 0, row / 8.0};
    ASSERT_TRUE(std::ranges::any_of(
        items, [&](const Item& item) { return map_distance(item.position, at) < 1.05; }));
  }
}

TEST(WholeCover, OfAWideHeapIsTheSameInARegion) {
  const Recipe recipe = heap_of(60, 70, 0.001F, 1);
  const Items whole = scatter_items(recipe);
  EXPECT_GE(least_distance(whole), 0.99);
  const Items inside = only(whole, [](const Item& item) {
    return item.position.x >= 29 && item.position.x < 35 && item.position.z >= 3 &&
           item.position.z < 8;
  });
  EXPECT_GT(inside.size(), 10);
  EXPECT_EQ(scatter_items(recipe, {.region = Region{29, 3, 35, 8}}), inside);
}

TEST(WholeCover, CanBeCancelledInsideOneBox) {
  const Scene scene(heap_of(300'000, 8, 0, 0.5));
  int reports = 0;
  // The first report comes before any box, and the last after the only one.
  const Control control{.threads = 1,
                        .progress = [&](double share) { return ++reports < 2 || share > 0; }};
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, {}, [&] {
    scatter(scene, {.region = Region{0, 0, 0.25, 0.25}, .control = control});
  }));
}

TEST(Seating, OfWideBasesCanBeCancelledInsideOneBox) {
  for (const bool rests : {false, true}) {
    Recipe recipe = one_layer(hills(1, 1025, 1025));
    const auto reads = count_reads(recipe.terrain);
    recipe.layers[0].spacing = 1;
    if (rests) {
      recipe.layers[0].assets = {{.mesh = "builtin:log"}};
      recipe.layers[0].style.scale = Scale{{40, 40}};
      recipe.layers[0].arrangement.rest.emplace();
    } else {
      recipe.layers[0].style.footprint = 200;
    }
    const Scene scene(recipe);
    // Once the only box has begun, and before it is done.
    const Control control{.threads = 1, .progress = [&, before = reads->load()](double share) {
                            return *reads == before || share > 0;
                          }};
    EXPECT_TRUE(fails_with(ErrorKind::cancelled, {}, [&] {
      scatter(scene, {.region = Region{512, 512, 640, 640}, .control = control});
    })) << rests;
  }
}

TEST(TerrainMaps, AreComputedOnlyNearTheInstancesOfASparseLayer) {
  Recipe recipe = one_layer(hills(1, 1025, 1025));
  const auto reads = count_reads(recipe.terrain);
  recipe.layers[0].spacing = 100;
  recipe.layers[0].fields.rules = {"0.9 + relief(5) / 1000"};
  const Scene scene(recipe);
  *reads = 0;
  EXPECT_GT(scatter(scene).instances.ids.size(), 30);
  EXPECT_LT(*reads, 1025 * 1025 / 20);
}

TEST(Count, ThatTheSpacingForbidsTakesOnePass) {
  Recipe recipe = one_layer(flat_terrain(300));
  const auto reads = count_reads(recipe.terrain);
  recipe.layers[0].spacing = 1;
  const std::size_t full = scatter_items(recipe).size();
  const std::uint64_t in_a_pass = reads->exchange(0);
  recipe.layers[0].count = full + full / 10;
  const Scene scene(recipe);
  EXPECT_LT(*reads, 2 * in_a_pass);
  ASSERT_EQ(scene.warnings().size(), 1);
  EXPECT_NE(scene.warnings()[0].problem.find(std::to_string(full)), std::string::npos);
}

TEST(Count, ThatAWideGapForbidsEndsOnceTheLayerIsFull) {
  Recipe recipe = one_layer(flat_terrain(2000));
  recipe.layers[0].avoid["trees"].gap = 200;
  recipe.layers[0].density = 0.01;
  const std::size_t full = scatter_items(recipe).size();
  recipe.layers[0].density.reset();
  recipe.layers[0].count = 20'000;
  const Scene scene(recipe);
  EXPECT_LT(CompiledScene::of(scene).layers[0]->density, 0.1);
  ASSERT_EQ(scene.warnings().size(), 1);
  EXPECT_TRUE(scene.warnings()[0].problem.starts_with("only " + std::to_string(full) + " of"));
}

TEST(Count, OfABillionThatARuleForbidsIsRefused) {
  Recipe recipe = one_layer(hills(1, 65, 65, {64, 64}));
  recipe.layers[0].count = 1'000'000'000;
  recipe.layers[0].slope = Band{{89, 90}};
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"count", "room for about 0", "slope"},
                         [&] { const Scene scene(recipe); }));
}

TEST(Count, IsFoundOnTheLittleGroundThatAllowsIt) {
  Recipe recipe = one_layer(flat_terrain(1000));
  recipe.layers[0].count = 200;
  recipe.layers[0].fields.rules = {"random < 0.00005"};
  EXPECT_EQ(scatter_items(recipe).size(), 200);
}

// "trees" on the west of a flat, and "ferns" all over it.
Recipe half_wooded(double size) {
  Recipe recipe = one_layer(flat_terrain(size));
  recipe.shapes["west"] = {.box = Region{0, 0, size / 2, size}};
  recipe.layers[0].density = 0.5;
  recipe.layers[0].include = {"west"};
  recipe.layers.push_back({.name = "ferns", .assets = {spike("fern")}, .density = 0.05});
  return recipe;
}

TEST(Count, InAFlowerBedVisitsNoneOfTheRestOfTheMap) {
  Recipe recipe = one_layer(flat_terrain(8000));
  recipe.shapes["bed"] = {.circle = MapPoint{700, 900}, .radius = 9};
  recipe.layers[0].count = 2000;
  recipe.layers[0].include = {"bed"};
  int squares = 0;
  const Control control{.threads = 1, .progress = [&](double) { return ++squares < 500; }};
  EXPECT_EQ(scatter(Scene(recipe, control), {.control = control}).instances.ids.size(), 2000);
}

TEST(Gap, ThatHoldsACrowdKeepsExactlyThoseOutsideIt) {
  Recipe recipe = half_wooded(160);
  const Items before = scatter_items(recipe);
  const Items trees = of_layer(before, "trees");
  recipe.layers[1].avoid = {{"trees", 40}};
  const Items kept = only(of_layer(before, "ferns"), [&](const Item& fern) {
    return std::ranges::all_of(trees, [&](const Item& tree) {
      return map_distance(fern.position, tree.position) >= 40 + fern.footprint + tree.footprint;
    });
  });
  EXPECT_GT(kept.size(), 100);
  EXPECT_EQ(of_layer(scatter_items(recipe), "ferns"), kept);
}

TEST(Gap, OfHundredsOfMetresPlacesOnlyTheNeighboursThatDecide) {
  Recipe recipe = half_wooded(2048);
  const auto reads = count_reads(recipe.terrain);
  const auto reads_with = [&](double gap) {
    recipe.layers[1].avoid = {{"trees", gap}};
    const Scene scene(recipe);
    *reads = 0;
    scatter(scene, {.region = Region{530, 1040, 560, 1070}, .layers = {"ferns"}});
    return reads->load();
  };
  EXPECT_LE(reads_with(900), 2 * reads_with(1));
}

class CountedSource final : public CandidateSource {
 public:
  explicit CountedSource(std::shared_ptr<const CandidateSource> source)
      : CandidateSource(source->traits()), source_(std::move(source)) {}

  [[nodiscard]] double full_density() const override { return source_->full_density(); }
  void generate(Work& work, float max_rank) const override {
    source_->generate(work, max_rank);
    made += work.rows.count();
  }

  mutable std::size_t made = 0;

 private:
  std::shared_ptr<const CandidateSource> source_;
};

TEST(Gap, OfHundredsOfMetresWithinALayerMakesFewMoreCandidates) {
  Recipe recipe = one_layer(flat_terrain(256));
  recipe.layers[0].density = 1;
  recipe.layers[0].avoid = {{"trees", 900}};
  const Scene scene(recipe);
  LayerPlan plan = *CompiledScene::of(scene).layers[0];
  const auto source = std::make_shared<CountedSource>(plan.source);
  plan.source = source;
  PlacedCache cache;
  Workspace space(cache);
  place_box(plan, Box::of({0, 0, 128, 128}), space);
  EXPECT_LT(source->made, 3 * 128 * 128);
}

TEST(Gap, ThatHoldsACrowdOfItsOwnLayerIsKept) {
  Recipe recipe = one_layer(flat_terrain(500));
  recipe.layers[0].density = 1;
  recipe.layers[0].avoid = {{"trees", 30}};
  const Items items = scatter_items(recipe);
  EXPECT_GE(least_distance(items, true), 30);
  // Matérn's second process leaves one to each disc of that radius.
  const double expected = 500 * 500 / (3.1416 * 30.5 * 30.5);
  EXPECT_NEAR(static_cast<double>(items.size()), expected, 0.25 * expected);
}

TEST(Preview, OfHugeCrownsIsDarkAsFarAsTheyReach) {
  Recipe recipe = half_wooded(1000);
  recipe.layers.pop_back();
  recipe.layers[0].assets = {spike("giant", 2, 1)};
  recipe.layers[0].style.scale = Scale{{100, 100}};
  recipe.layers[0].density = 0.02;
  recipe.layers[0].style.footprint = 0.001;
  const Preview preview =
      draw_preview(Scene(recipe), {.width = 400, .colors = PreviewColors::layer});
  const auto green_at = [&](double x, int row) {
    const int column = preview.map.column + static_cast<int>(x / 1000 * preview.map.columns);
    return preview.image.values.at(3 * (row * preview.image.columns + column) + 1);
  };
  for (int row = 0; row < preview.map.rows; ++row) {
    for (int x = 0; x < 650; x += 2) {
      ASSERT_NEAR(green_at(x, row), green_at(250, 100), 0.03) << x << ", " << row;
    }
    ASSERT_GT(green_at(710, row), green_at(250, 100) + 0.3) << row;
  }
}

}  // namespace
}  // namespace strew::test
