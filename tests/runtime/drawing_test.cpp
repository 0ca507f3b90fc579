// Visibility, levels of detail, quality and light maps, against plain sums.

#include "strew/runtime.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

constexpr Point kFarOrigin{500'000, 300, -5'000'000};

Recipe wood() {
  Recipe recipe = one_layer(hills(4, 65, 65, {4, 4}, kFarOrigin));
  Layer& trees = recipe.layers[0];
  trees.density = 0.05;
  trees.style = {.scale = Scale{{0.5, 2}}, .tilt = 20, .cluster = {.max_radius = 16}};
  return recipe;
}

Item item_at(const Instances& all, const Cluster& cluster, std::size_t i) {
  return {.position = world_position(all, cluster, i),
          .rotation = all.rotations[i],
          .scale = all.scales[i]};
}

// Every vertex of the cluster's instances of a model, in the world.
std::vector<Point> vertices_of(const Instances& all, const Cluster& cluster, const Model& model) {
  std::vector<Point> vertices;
  for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
    for (const Vec3& p : model.primitives[0].positions) {
      vertices.push_back(place_point(item_at(all, cluster, i), {p.x, p.y, p.z}));
    }
  }
  return vertices;
}

std::vector<Point> corners_of(const Cluster& cluster) {
  std::vector<Point> corners;
  const auto [min, max] = cluster.bounds;
  for (const float x : {min.x, max.x}) {
    for (const float y : {min.y, max.y}) {
      for (const float z : {min.z, max.z}) {
        corners.push_back({cluster.origin.x + x, cluster.origin.y + y, cluster.origin.z + z});
      }
    }
  }
  return corners;
}

// A camera by its angles, which projects points one at a time.
struct Eye {
  Point at;
  double yaw, pitch, field_of_view, aspect, depth;

  [[nodiscard]] Camera camera() const {
    return {at,
            {-3 * std::sin(yaw) * std::cos(pitch), 3 * std::sin(pitch),
             -3 * std::cos(yaw) * std::cos(pitch)},
            {0, 2, 0},
            field_of_view,
            aspect,
            {1, depth}};
  }

  // A bit for each edge of the picture, and each end of the depth, that the point is beyond.
  [[nodiscard]] unsigned beyond(const Point& point) const {
    const Point d{point.x - at.x, point.y - at.y, point.z - at.z};
    const double x = d.x * std::cos(yaw) - d.z * std::sin(yaw);
    const double level = -d.x * std::sin(yaw) - d.z * std::cos(yaw);
    const double y = d.y * std::cos(pitch) - level * std::sin(pitch);
    const double ahead = d.y * std::sin(pitch) + level * std::cos(pitch);
    const double half = ahead * std::tan(field_of_view * std::numbers::pi / 360);
    unsigned bits = 0;
    for (const bool outside : {(x < -half * aspect), (x > half * aspect), (y < -half), (y > half),
                               (ahead < 1), (ahead > depth)}) {
      bits = 2 * bits + (outside ? 1 : 0);
    }
    return bits;
  }
};

double distance_to_box(const Point& at, const Point& low, const Point& high) {
  return std::hypot(std::clamp(at.x, low.x, high.x) - at.x, std::clamp(at.y, low.y, high.y) - at.y,
                    std::clamp(at.z, low.z, high.z) - at.z);
}

TEST(Drawing, VisibleClustersAreThoseThatACameraCanSee) {
  Recipe recipe = wood();
  recipe.layers[0].style.cull = Range{90, 120};
  recipe.layers[0].assets[0].lods = {{.model = spike("").model, .distance = 30},
                                     {.model = spike("").model, .distance = 70}};
  const Layout layout = scatter(Scene(recipe));
  const Instances& all = layout.instances;
  Dice dice(2);
  std::vector<VisibleCluster> visible;
  std::set<std::size_t> levels;
  for (int trial = 0; trial < 40; ++trial) {
    const Eye eye{{kFarOrigin.x + dice.between(0, 256), kFarOrigin.y + dice.between(0, 60),
                   kFarOrigin.z + dice.between(0, 256)},
                  dice.between(0, 7),
                  dice.between(-1.2, 0.3),
                  dice.between(20, 110),
                  dice.between(0.5, 2.5),
                  dice.between(60, 300)};
    visible_clusters(layout.info, all, view_of(eye.camera()), visible);
    auto next = visible.begin();
    for (std::size_t index = 0; index < all.clusters.size(); ++index) {
      const Cluster& cluster = all.clusters[index];
      const std::vector<Point> corners = corners_of(cluster);
      unsigned common = ~0U;
      for (const Point& corner : corners) {
        common &= eye.beyond(corner);
      }
      const double distance = distance_to_box(eye.at, corners.front(), corners.back());
      const bool listed = next != visible.end() && next->cluster == index;
      ASSERT_EQ(listed, common == 0 && distance < 120);
      if (listed) {
        EXPECT_NEAR(next->distance, distance, 1e-6);
        EXPECT_EQ(next->lod, distance < 30 ? 0U : distance < 70 ? 1U : 2U);
        EXPECT_EQ(next->count, cluster.count);
        levels.insert(next++->lod);
      } else if (trial < 5) {
        for (const Point& vertex : vertices_of(all, cluster, *spike("").model)) {
          ASSERT_TRUE(eye.beyond(vertex) != 0 || distance_to_box(eye.at, vertex, vertex) >= 120);
        }
      }
    }
  }
  EXPECT_EQ(levels.size(), 3U);
}

TEST(Drawing, ACameraThatMakesNoPictureIsRefused) {
  for (const Camera& camera : {Camera{.forward = {0, -1, 0}}, Camera{.forward = {}},
                               Camera{.field_of_view = 180}, Camera{.depth = {5, 1}}}) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {"camera"}, [&] { view_of(camera); }));
  }
}

TEST(Drawing, FadeFallsFromTheCullStartToItsEnd) {
  const AssetInfo fading{.cull = Range{100, 140}};
  for (const auto& [distance, fade] :
       {std::pair{0.0, 1.0F}, {100, 1}, {110, 0.75F}, {140, 0}, {1e9, 0}}) {
    EXPECT_EQ(fade_at(fading, distance), fade);
  }
  EXPECT_EQ(fade_at({}, 1e9), 1);
  EXPECT_EQ(fade_at({.cull = Range{50, 50}}, 49.9), 1);
  EXPECT_EQ(fade_at({.cull = Range{50, 50}}, 50), 0);
}

TEST(Drawing, QualityKeepsWhatALowerDensityWouldExceptForGameplay) {
  Recipe recipe = wood();
  recipe.layers.push_back(recipe.layers[0]);
  recipe.layers[1].name = "cover";
  recipe.layers[1].gameplay = true;
  const Layout layout = scatter(Scene(recipe));
  std::vector<VisibleCluster> visible;
  for (const double quality : {0.0, 0.25, 0.5, 1.0}) {
    visible_clusters(layout.info, layout.instances, {}, visible, quality);
    std::set<std::pair<std::string, std::uint64_t>> kept;
    for (const VisibleCluster& one : visible) {
      const Cluster& cluster = layout.instances.clusters[one.cluster];
      EXPECT_GT(one.count, 0U);
      for (std::size_t i = cluster.first; i < cluster.first + one.count; ++i) {
        kept.emplace(layout.info.layers[cluster.layer].name, layout.instances.ids[i]);
      }
    }
    recipe.layers[0].density = 0.05 * quality;
    std::set<std::pair<std::string, std::uint64_t>> expected;
    for (const Item& item : scatter_items(recipe)) {
      expected.emplace(item.layer, item.id);
    }
    EXPECT_EQ(kept, expected) << quality;
  }
}

TEST(Lods, LieWithinClusterBoundsAndChangeNoInstance) {
  Recipe recipe = wood();
  recipe.layers[0].assets[0] = spike("tree", 2, 0.5F);  // So low that many would sink too far.
  const Items plain = scatter_items(recipe);
  recipe.layers[0].assets[0].lods = {{.model = spike("", 9, 1).model, .distance = 30},
                                     {.model = spike("", 1, 25).model, .distance = 70}};
  const Layout layout = scatter(Scene(recipe));
  EXPECT_EQ(items_of(layout), plain);
  for (const Cluster& cluster : layout.instances.clusters) {
    const std::vector<Point> corners = corners_of(cluster);
    for (const LodInfo& lod : layout.info.layers[0].assets[0].lods) {
      for (const Point& vertex : vertices_of(layout.instances, cluster, *lod.model)) {
        ASSERT_EQ(distance_to_box(vertex, corners.front(), corners.back()), 0);
      }
    }
  }
}

TEST(Lods, MoveAsTheirAssetIsFitted) {
  const auto raised = [](float by) {
    Model model = *spike("", 25, 400).model;
    for (Vec3& p : model.primitives[0].positions) {
      p.y += by;
    }
    return std::make_shared<const Model>(model);
  };
  Recipe recipe = wood();
  recipe.layers[0].assets[0] = {.name = "tree",
                                .model = raised(100),
                                .unit_scale = 0.01,
                                .rebase = true,
                                .lods = {{.model = raised(150), .distance = 9}}};
  const Scene scene(recipe);
  EXPECT_EQ(bounds_of(*scene.info().layers[0].assets[0].lods.at(0).model),
            (Bounds{{-0.25F, 0.5F, -0.25F}, {0.25F, 4.5F, 0.25F}}));
}

// Paints each tile's texels, which must be whole, inside the atlas and no other tile's.
void check_tiles(const LayoutInfo& info, const Instances& all, int resolution, int largest) {
  ASSERT_EQ(info.attributes.back().name, kLightmapAttribute);
  for (const Cluster& cluster : all.clusters) {
    const LightmapAtlas atlas = lightmap_atlas(info, cluster);
    const float* tile = &all.attributes.back()[4 * cluster.first];
    if (cluster.asset == 1) {
      EXPECT_EQ(atlas.width, 0);
      EXPECT_EQ(static_cast<std::size_t>(std::count(tile, tile + 4 * cluster.count, 0.0F)),
                4 * cluster.count);
      continue;
    }
    ASSERT_LE(std::max(atlas.width, atlas.height), largest);
    std::set<std::pair<int, int>> painted;
    for (std::size_t i = 0; i < cluster.count; ++i, tile += 4) {
      const auto texels = [&](int part) {
        const double exact = double{tile[part]} * (part % 2 == 0 ? atlas.width : atlas.height);
        EXPECT_NEAR(exact, std::round(exact), 1e-4);
        return static_cast<int>(std::round(exact));
      };
      ASSERT_EQ(std::pair(texels(0), texels(1)), std::pair(resolution, resolution));
      for (int texel = 0; texel < resolution * resolution; ++texel) {
        const int u = texels(2) + texel % resolution;
        const int v = texels(3) + texel / resolution;
        ASSERT_TRUE(u >= 0 && u < atlas.width && v >= 0 && v < atlas.height);
        ASSERT_TRUE(painted.emplace(u, v).second);
      }
    }
    EXPECT_LT(atlas.width * atlas.height - static_cast<int>(painted.size()),
              atlas.width * resolution);
  }
}

TEST(LightMaps, EachInstanceHasItsOwnTileInAnAtlasThatFits) {
  Recipe recipe = wood();
  Layer& trees = recipe.layers[0];
  trees.style.cluster = {};
  trees.assets.push_back(spike("unlit"));
  trees.assets[0].wind = true;
  trees.assets[0].style.lightmap_resolution = 3;
  trees.style.lightmap_max_atlas = 23;
  const Scene scene(recipe);
  const Layout layout = scatter(scene);
  check_tiles(layout.info, layout.instances, 3, 23);
  const auto& clusters = layout.instances.clusters;
  EXPECT_TRUE(
      std::any_of(clusters.begin(), clusters.end(), [](auto& one) { return one.count > 49; }));

  // A job cuts clusters to its budget.
  ScatterJob job{Runtime(scene)};
  Instances batch;
  for (job.start(0, scene.info().region); !job.done();) {
    job.resume({.instances = 30}, batch);
    check_tiles(scene.info(), batch, 3, 23);
  }
}

std::string warnings_of(const Recipe& recipe) {
  const Scene scene(recipe);
  std::string text;
  for (const Message& warning : scene.warnings()) {
    text += warning.text() + "\n";
  }
  return text;
}

TEST(LightMaps, WarnOfACapThatBindsAndOfMissingUvs) {
  Recipe recipe = wood();
  Layer& trees = recipe.layers[0];
  trees.style.cluster = {};
  trees.style.lightmap_resolution = 128;  // 1,024 tiles, and clusters hold a few hundred.
  EXPECT_NE(warnings_of(recipe).find("\"tree\" has no light-map UVs"), std::string::npos);
  Model unwrapped = *trees.assets[0].model;
  unwrapped.primitives[0].attributes = {{"TEXCOORD_1", 2, {0, 0, 1, 0, 1, 1, 0, 1, 0.5F, 0.5F}}};
  trees.assets[0].model = std::make_shared<const Model>(unwrapped);
  EXPECT_EQ(warnings_of(recipe), "");

  trees.style.lightmap_resolution = 512;
  EXPECT_NE(warnings_of(recipe).find("capped at 64 instances"), std::string::npos);
  trees.style.cluster.max_instances = 64;
  EXPECT_EQ(warnings_of(recipe), "");
  trees.assets[0].lods = {{.mesh = "builtin:rock", .distance = 5}};
  EXPECT_NE(warnings_of(recipe).find("level 1 of \"tree\" has no"), std::string::npos);
  trees.style.lightmap_resolution = 4097;
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"layers[0].lightmap_resolution", "atlas of 4096"},
                         [&] { warnings_of(recipe); }));
}

}  // namespace
}  // namespace strew::test
