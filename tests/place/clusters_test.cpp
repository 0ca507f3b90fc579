#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/worlds.hpp"

namespace strew::test {
namespace {

bool holds(const Cluster& cluster, const Point& p) {
  const auto [low, high] = cluster.bounds;
  const Point at{p.x - cluster.origin.x, p.y - cluster.origin.y, p.z - cluster.origin.z};
  return at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y && at.z >= low.z &&
         at.z <= high.z;
}

void expect_sound(const Layout& layout, const Cluster& cluster, const ClusterLimits& limits) {
  const Instances& all = layout.instances;
  const Model& model = *layout.info.layers[cluster.layer].assets[cluster.asset].model;
  ASSERT_GT(cluster.count, 0);
  EXPECT_LE(cluster.count, limits.max_instances.value_or(4096));
  EXPECT_EQ(cluster.origin, (Point{std::round(cluster.origin.x), std::round(cluster.origin.y),
                                   std::round(cluster.origin.z)}));
  const float* keys = &all.keys[cluster.first];
  EXPECT_TRUE(std::is_sorted(keys, keys + cluster.count));
  EXPECT_LT(keys[cluster.count - 1], 1);
  for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
    const Vec3 offset = all.positions[i];
    ASSERT_LE(std::hypot(offset.x, offset.y, offset.z), limits.max_radius.value_or(2048));
    const Item item{.position = world_position(all, cluster, i),
                    .rotation = all.rotations[i],
                    .scale = all.scales[i]};
    ASSERT_EQ(std::fmod(item.position.x, kPositionStep) + std::fmod(item.position.y, kPositionStep),
              0);
    for (const Vec3& vertex : model.primitives[0].positions) {
      ASSERT_TRUE(holds(cluster, place_point(item, {vertex.x, vertex.y, vertex.z})));
    }
  }
}

TEST(Clusters, KeepTheirLimitsAndHoldTheirMeshes) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    Recipe recipe = random_recipe(seed);
    recipe.layers[0].style.tilt = seed % 4 == 0 ? 170 : 25;
    const Layout layout = scatter(Scene(recipe));
    std::size_t next = 0;
    for (const Cluster& cluster : layout.instances.clusters) {
      const Layer& layer = recipe.layers[cluster.layer];
      const ClusterLimits& own = layer.assets[cluster.asset].style.cluster;
      expect_sound(layout, cluster, own.max_radius ? own : layer.style.cluster);
      EXPECT_EQ(cluster.first, std::exchange(next, next + cluster.count));
    }
    EXPECT_EQ(next, layout.instances.ids.size());
  }
}

TEST(Clusters, AreCompactAndWellFilledAtAnyDensity) {
  for (const double density : {1e-4, 0.004, 2.0, 300.0}) {
    Recipe recipe = one_layer(flat_terrain(std::sqrt(100'000 / density)));
    recipe.layers[0].density = density;
    recipe.layers[0].assets = {spike("pin", 0.001F, 0.01F)};
    recipe.layers[0].style.cull = Range{300, 400};
    const Layout layout = scatter(Scene(recipe));
    double covered = 0;
    for (const Cluster& cluster : layout.instances.clusters) {
      expect_sound(layout, cluster, {});
      const auto [low, high] = cluster.bounds;
      covered += (high.x - low.x) * (high.z - low.z);
    }
    EXPECT_LT(covered * density, 1.02 * 100'000) << density;  // They do not overlap.
    EXPECT_LT(layout.instances.clusters.size(), density < 1 ? 100'000 / 200 : 100'000 / 1200);
    EXPECT_EQ(layout.info.layers[0].assets[0].cull, (Range{300, 400}));
  }
}

TEST(Clusters, APrefixIsTheLayerAtALowerDensity) {
  Recipe recipe = one_layer(flat_terrain(200));
  recipe.layers[0].spacing = 1;
  recipe.layers[0].density = 0.4;
  const Instances all = scatter(Scene(recipe)).instances;
  std::vector<std::uint64_t> prefixes;
  for (const Cluster& cluster : all.clusters) {
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count && all.keys[i] < 0.25;
         ++i) {
      prefixes.push_back(all.ids[i]);
    }
  }
  recipe.layers[0].density = 0.1;
  std::vector<std::uint64_t> thinned = scatter(Scene(recipe)).instances.ids;
  std::sort(prefixes.begin(), prefixes.end());
  std::sort(thinned.begin(), thinned.end());
  EXPECT_GT(thinned.size(), 3900);
  EXPECT_EQ(prefixes, thinned);
}

TEST(Clusters, AllowForSwayAndCarryAPhase) {
  Recipe recipe = one_layer(flat_terrain(50));
  recipe.layers[0].density = 1;
  const Bounds still = scatter(Scene(recipe)).instances.clusters.at(0).bounds;
  Asset& asset = recipe.layers[0].assets[0];
  Model swaying = *asset.model;
  swaying.sway = 0.75;
  asset.model = std::make_shared<const Model>(swaying);
  asset.wind = true;
  const Layout layout = scatter(Scene(recipe));
  EXPECT_NEAR(layout.instances.clusters.at(0).bounds.max.x, still.max.x + 0.75, 1e-4);
  ASSERT_EQ(layout.info.attributes.at(0).name, "phase");
  const std::vector<float>& phases = layout.instances.attributes.at(0);
  const auto early = std::count_if(phases.begin(), phases.end(), [](float p) { return p < 0.5F; });
  EXPECT_NEAR(static_cast<double>(early) / static_cast<double>(phases.size()), 0.5, 0.04);
}

}  // namespace
}  // namespace strew::test
