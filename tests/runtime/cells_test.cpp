// Cells and jobs give what a bake gives, from any thread, within their budgets.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <thread>
#include <utility>

#include "allocations.hpp"
#include "base/buffer.hpp"
#include "strew/runtime.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

constexpr std::size_t kGrass = 2;

// Grass that avoids bushes, which avoid rocks and each other, on 2 km of hills.
Recipe meadow() {
  Recipe recipe{.terrain = hills(3, 257, 257, {8, 8})};
  std::vector<float> weights(std::size_t{64} * 64);
  Dice dice(1);
  for (float& weight : weights) {
    weight = static_cast<float>(dice.between(0.5, 1));
  }
  recipe.masks["lush"].weights = make_raster(std::move(weights), 64, 64);
  recipe.shapes["pond"] = {.circle = MapPoint{900, 700}, .radius = 20};
  recipe.layers = {{.name = "rocks", .assets = {spike("rock", 1)}, .density = 0.02},
                   {.name = "bushes",
                    .assets = {spike("bush"), spike("shrub")},
                    .density = 0.2,
                    .spacing = 1,
                    .avoid = {{"rocks", 0.2}, {"bushes", 0.5}}},
                   {.name = "grass",
                    .assets = {spike("blade", 0.02F), spike("stalk", 0.02F)},
                    .density = 4,
                    .spacing = 0.2,
                    .mask = "lush",
                    .exclude = {"pond"},
                    .avoid = {{"rocks", 0}, {"bushes", 0}},
                    .runtime = true}};
  recipe.layers[0].arrangement.rest.emplace();
  recipe.layers[kGrass].fields.rules = {"1 - 0.3 * noise(20) * cover(bushes)"};
  recipe.layers[kGrass].assets[0].wind = true;
  return recipe;
}

Layout baked(const Scene& scene, std::size_t layer, const Region& region) {
  return scatter(scene, {.region = region, .layers = {scene.info().layers[layer].name}});
}

TEST(Cells, TogetherHoldTheInstancesOfABake) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Runtime runtime{Scene(random_recipe(seed))};
    const Layout whole = scatter(runtime.scene());
    std::vector<NearCell> cells;
    cells_around({whole.info.region.x0, whole.info.region.z0}, 400, seed % 2 == 0 ? 32 : 23.7,
                 cells);
    Layout joined{whole.info};
    Instances cell;
    for (const NearCell& near : cells) {
      for (std::size_t layer = 0; layer < whole.info.layers.size(); ++layer) {
        runtime.place(layer, near.region, cell);
        append(joined.instances, cell);
      }
    }
    EXPECT_EQ(differences(items_of(joined), items_of(whole)), Items()) << "seed " << seed;
  }
}

TEST(Cells, HaveTheBytesOfTheSameRegionBaked) {
  Recipe recipe = meadow();
  recipe.layers[kGrass].style.lightmap_resolution = 4;
  const Runtime runtime{Scene(recipe)};
  Layout cell{runtime.scene().info()};
  // The first spans several squares.
  for (const Region& region : {Region{100, 90, 270, 140}, Region{32, 64, 64, 96}}) {
    runtime.place(runtime.layer("grass"), region, cell.instances);
    const Layout expected = baked(runtime.scene(), kGrass, region);
    EXPECT_GT(cell.instances.ids.size(), 1000U);
    EXPECT_EQ(hash_of(cell), hash_of(expected));
    EXPECT_EQ(cell.instances.attributes, expected.instances.attributes);
  }
  runtime.place(kGrass, {-64, -64, -32, -32}, cell.instances);
  EXPECT_TRUE(cell.instances.ids.empty() && cell.instances.clusters.empty());
}

TEST(Cells, ThreadsShareOneRuntime) {
  // So small a cache that the threads keep taking each other's blocks.
  const Runtime runtime(Scene(meadow()), 600'000);
  std::vector<NearCell> cells;
  cells_around({500, 500}, 70, 32, cells);
  std::vector<std::vector<std::uint64_t>> hashes(4, std::vector<std::uint64_t>(cells.size()));
  std::vector<std::thread> threads;
  for (std::size_t thread = 0; thread < hashes.size(); ++thread) {
    threads.emplace_back([&, thread] {
      Layout cell{runtime.scene().info()};
      for (std::size_t step = 0; step < cells.size(); ++step) {
        const std::size_t i = (step + 3 * thread) % cells.size();
        runtime.place(kGrass, cells[i].region, cell.instances);
        hashes[thread][i] = hash_of(cell);
      }
    });
  }
  std::vector<std::uint64_t> expected;
  expected.reserve(cells.size());
  for (const NearCell& near : cells) {
    expected.push_back(hash_of(baked(runtime.scene(), kGrass, near.region)));
  }
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread].join();
    EXPECT_EQ(hashes[thread], expected);
  }
}

TEST(Cells, TheCounterSeesVectorsAndAlignedBuffers) {
  const std::size_t before = allocations();
  Buffer<float> buffer;
  buffer.reserve(10);
  EXPECT_EQ(allocations(), before + 1);
  std::vector<NearCell> cells;
  cells_around({}, 10, 10, cells);
  EXPECT_EQ(allocations(), before + 2);
}

// The allocations of a camera that flies over new ground, after it has warmed up over other ground.
template <class PlaceCell>
std::size_t allocations_in_flight(const PlaceCell& place_cell) {
  std::vector<NearCell> cells;
  const auto fly = [&](MapPoint from, MapPoint step, int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      cells_around({from.x + step.x * frame, from.z + step.z * frame}, 20, 32, cells);
      for (const NearCell& near : cells) {
        place_cell(near.region);
      }
    }
  };
  fly({860, 700}, {31, 9}, 10);
  const std::size_t before = allocations();
  fly({50, 100}, {19, 17}, 100);
  return allocations() - before;
}

TEST(Cells, AMovingCameraAllocatesNothingOnceWarm) {
  // The flight passes through many times the blocks that this cache holds.
  const Runtime runtime(Scene(meadow()), 1'500'000);
  Instances cell;
  std::size_t placed = 0;
  EXPECT_EQ(allocations_in_flight([&](const Region& region) {
              for (std::size_t layer = 0; layer <= kGrass; ++layer) {
                runtime.place(layer, region, cell);
                placed += cell.ids.size();
              }
            }),
            0U);
  EXPECT_GT(placed, 500'000U);
}

TEST(Jobs, AllocateNothingOnceWarm) {
  ScatterJob job{Runtime(Scene(meadow()), 1'500'000)};
  Instances batch;
  std::size_t placed = 0;
  EXPECT_EQ(allocations_in_flight([&](const Region& region) {
              for (job.start(kGrass, region); !job.done(); placed += batch.ids.size()) {
                job.resume({.instances = 1500}, batch);
              }
            }),
            0U);
  EXPECT_GT(placed, 500'000U);
}

TEST(Cells, AroundACameraAreThoseWithinItsRadiusNearestFirst) {
  Dice dice(5);
  std::vector<NearCell> cells;
  for (int trial = 0; trial < 100; ++trial) {
    const MapPoint camera{dice.between(-100, 100), dice.between(-100, 100)};
    const double size = dice.between(8, 40);
    const double radius = trial == 0 ? 0 : dice.between(0, 90);
    std::set<std::pair<std::int64_t, std::int64_t>> expected;
    for (int z = -30; z < 30; ++z) {
      for (int x = -30; x < 30; ++x) {
        const double dx = std::max(std::abs((x + 0.5) * size - camera.x) - size / 2, 0.0);
        const double dz = std::max(std::abs((z + 0.5) * size - camera.z) - size / 2, 0.0);
        if (std::hypot(dx, dz) <= radius) {
          expected.emplace(x, z);
        }
      }
    }
    cells_around(camera, radius, size, cells);
    ASSERT_EQ(cells.size(), expected.size());
    double last = 0;
    for (const NearCell& cell : cells) {
      EXPECT_EQ(expected.erase({cell.x, cell.z}), 1U);
      EXPECT_EQ(cell.region.x0, static_cast<double>(cell.x) * size);
      EXPECT_GE(cell.distance, std::exchange(last, cell.distance));
    }
    EXPECT_EQ(cells[0].distance, 0);
  }
}

// Runs a job to its end, and checks each batch.
Layout finish(ScatterJob& job, const LayoutInfo& info, const Budget& budget, int* calls = nullptr) {
  Layout all{info};
  Instances batch;
  for (double progress = 0; !job.done(); progress = job.progress()) {
    job.resume(budget, batch);
    EXPECT_LE(batch.ids.size(), budget.instances);
    EXPECT_GE(job.progress(), progress);
    for (const Cluster& cluster : batch.clusters) {
      const float* keys = &batch.keys[cluster.first];
      EXPECT_TRUE(cluster.count > 0 && std::is_sorted(keys, keys + cluster.count));
    }
    append(all.instances, batch);
    if (calls != nullptr) {
      ++*calls;
    }
  }
  EXPECT_EQ(job.progress(), 1);
  return all;
}

TEST(Jobs, GiveTheInstancesOfABakeOnAnyBudget) {
  const std::vector<Budget> budgets{{.instances = 1},    {.instances = 37},     {.instances = 1000},
                                    {.microseconds = 0}, {.microseconds = 300}, {}};
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    const Scene scene(random_recipe(seed));
    ScatterJob job{Runtime(scene)};
    for (std::size_t layer = 0; layer < scene.info().layers.size(); ++layer) {
      job.start(layer, scene.info().region);
      const Layout grown = finish(job, scene.info(), budgets[seed % budgets.size()]);
      EXPECT_EQ(differences(items_of(grown), items_of(baked(scene, layer, scene.info().region))),
                Items())
          << "seed " << seed;
    }
  }
}

TEST(Jobs, BoundTheirWorkEvenWhereNothingGrows) {
  Recipe recipe = one_layer(flat_terrain(256));
  recipe.layers[0].density = 1;
  recipe.layers[0].slope = Band{{40, 90}};
  const Scene scene(recipe);
  ScatterJob job{Runtime(scene)};
  // 65,536 candidates, and no piece is cut below 256.
  for (const auto& [budget, expected] :
       {std::pair{Budget{.instances = 1024}, 64}, {{.microseconds = 0}, 256}, {{}, 1}}) {
    int calls = 0;
    job.start(0, scene.info().region);
    EXPECT_TRUE(finish(job, scene.info(), budget, &calls).instances.ids.empty());
    EXPECT_EQ(calls, expected);
  }
}

TEST(Jobs, StartAgainWithNothingLeftOver) {
  const Scene scene(meadow());
  ScatterJob job{Runtime(scene)};
  EXPECT_TRUE(job.done());
  Instances batch;
  job.start(kGrass, {0, 0, 500, 500});
  job.resume({.instances = 10}, batch);
  EXPECT_EQ(batch.ids.size(), 10U);
  job.start(1, {10, 10, 60, 70});
  EXPECT_EQ(items_of(finish(job, scene.info(), {.instances = 100})),
            items_of(baked(scene, 1, {10, 10, 60, 70})));
  job.resume({}, batch);
  EXPECT_TRUE(batch.ids.empty());
}

TEST(Cells, MistakesAreNamed) {
  const Runtime runtime{Scene(meadow())};
  ScatterJob job(runtime);
  Instances out;
  std::vector<NearCell> cells;
  Recipe counted = meadow();
  counted.layers[kGrass].density.reset();
  counted.layers[kGrass].count = 10;
  const std::vector<std::pair<std::function<void()>, std::string>> mistakes{
      {[&] { (void)runtime.layer("gras"); }, "grass"},
      {[&] {
         runtime.place(3, {0, 0, 1, 1}, out);
       },
       "no layer 3"},
      {[&] {
         job.start(0, {0, 0, std::nan(""), 1});
       },
       "region"},
      {[&] { job.resume({.instances = 0}, out); }, "allows no work"},
      {[&] { cells_around({}, 10, 0, cells); }, "give a size"},
      {[&] {
         cells_around({std::nan(""), 0}, 10, 1, cells);
       },
       "camera"},
      {[&] { const Scene scene(counted); }, "layers[2].count"}};
  for (const auto& [mistake, words] : mistakes) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {words}, mistake));
  }
}

// Every instance that the options allow, nearest first.
std::vector<Neighbour> by_distance(const Instances& all, const Point& centre,
                                   const QueryOptions& options) {
  std::vector<Neighbour> found;
  for (std::size_t c = 0; c < all.clusters.size(); ++c) {
    const Cluster& cluster = all.clusters[c];
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point at = world_position(all, cluster, i);
      const Point d{at.x - centre.x, options.on_map ? 0 : at.y - centre.y, at.z - centre.z};
      if (!options.layer || options.layer == cluster.layer) {
        found.push_back({c, i, std::sqrt(d.x * d.x + d.y * d.y + d.z * d.z)});
      }
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Neighbour& a, const Neighbour& b) { return a.distance < b.distance; });
  return found;
}

TEST(Queries, EqualASearchOfEveryInstance) {
  const Point origin{500'000, 0, 5'000'000};
  Recipe recipe = one_layer(hills(2, 65, 65, {1, 1}, origin));
  recipe.layers[0].density = 0.5;
  // An exact grid has many ties.
  recipe.layers.push_back(
      {.name = "posts", .assets = {spike("post")}, .grid_size = 2, .jitter = 0});
  const Instances all = scatter(Scene(recipe)).instances;
  const InstanceIndex index(all);
  Dice dice(9);
  std::vector<Neighbour> found;
  for (int trial = 0; trial < 150; ++trial) {
    const Point centre{origin.x + dice.below(90) - 10, dice.between(-20, 40),
                       origin.z + dice.below(90) - 10};
    QueryOptions options{.on_map = dice.chance(0.5)};
    if (dice.chance(0.6)) {
      options.layer = dice.below(2);
    }
    const std::vector<Neighbour> sorted = by_distance(all, centre, options);
    const int count = dice.below(60);
    index.nearest(centre, count, found, options);
    EXPECT_EQ(found, std::vector(sorted.begin(), sorted.begin() + count));
    const double radius = sorted[count].distance;
    index.within(centre, radius, found, options);
    const auto beyond = [&](const Neighbour& one) { return one.distance > radius; };
    EXPECT_EQ(found,
              std::vector(sorted.begin(), std::find_if(sorted.begin(), sorted.end(), beyond)));
  }
  index.nearest(origin, 1'000'000, found);
  EXPECT_EQ(found, by_distance(all, origin, {}));
  const std::size_t before = allocations();
  index.within(origin, 30, found);
  index.nearest(origin, 30, found);
  EXPECT_EQ(allocations(), before);
  InstanceIndex(Instances{}).nearest(origin, 1, found);
  EXPECT_TRUE(found.empty());
}

}  // namespace
}  // namespace strew::test
