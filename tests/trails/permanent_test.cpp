// Permanent fields, and layers that take their lean and yaw from them.

#include <functional>

#include "strew/bake.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "trails/images.hpp"

namespace strew::test {
namespace {

using namespace bake;

// 64 by 32 m, from (100, -16), with rocks about 16 m apart.
Scene scene_over(const std::function<double(double, double)>& height) {
  std::vector<float> heights;
  for (int z = -16; z <= 16; ++z) {
    for (int x = 100; x <= 164; ++x) {
      heights.push_back(static_cast<float>(height(x, z)));
    }
  }
  Recipe recipe;
  recipe.terrain = {.heights = make_raster(heights, 65, 33), .origin = {100, 0, -16}};
  recipe.layers = {{.name = "rocks",
                    .assets = {{.mesh = "builtin:rock"}},
                    .grid_size = 16,
                    .jitter = 0.1,
                    .style = {.scale = Scale{{2, 2}}, .footprint = 0.5}}};
  return Scene(recipe);
}

Scene level_scene() {
  return scene_over([](double, double) { return 0; });
}

DirectionField quietly_baked(const Scene& scene, const PermanentField& wanted) {
  Warnings warnings;
  DirectionField field = bake_direction(scene, wanted, warnings);
  EXPECT_TRUE(warnings.empty()) << warnings.front().text();
  return field;
}

TEST(PermanentField, PressesAlongAPathAndPartsAtItsEdges) {
  const DirectionField field = quietly_baked(
      level_scene(),
      {.paths = {{{{90, -8}, {130, -8}, {130, -8}, {130, 10}}, 4, 60}}, .resolution = 129});
  EXPECT_EQ(field.image.rows, 65);
  EXPECT_EQ(field.window, (Region{99.75, -16.25, 164.25, 16.25}));
  EXPECT_NEAR(direction_at(field.image, 0, 16).x, falloff(1), 1e-5);
  EXPECT_LT(degrees_between(sample_field(field, {130, 0}), {0, 1}), 0.01);
  EXPECT_LT(degrees_between(sample_field(field, {110, -7}), {std::sqrt(3), 1}), 0.01);
  EXPECT_LT(degrees_between(sample_field(field, {131, 0}), {1, std::sqrt(3)}), 0.01);
  EXPECT_NEAR(length(sample_field(field, {110, -9})), falloff(0.5), 1e-5);
  EXPECT_EQ(sample_field(field, {110, -6}), MapPoint{});
  EXPECT_EQ(sample_field(field, {130, 12}), MapPoint{});
}

TEST(PermanentField, PushesAwayFromEachInstanceBeyondItsFootprint) {
  const Scene scene = level_scene();
  const DirectionField field =
      quietly_baked(scene, {.clearings = {{"rocks", 1}}, .resolution = 513});
  const Instances rocks = scatter(scene).instances;
  ASSERT_GE(rocks.ids.size(), 6);
  for (const Cluster& cluster : rocks.clusters) {
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point rock = world_position(rocks, cluster, i);
      for (const MapPoint way : {MapPoint{0.6, 0.8}, MapPoint{-0.8, 0.6}, MapPoint{0.6, -0.8}}) {
        const auto at = [&](double distance) {
          return sample_field(field, {rock.x + distance * way.x, rock.z + distance * way.z});
        };
        EXPECT_LT(degrees_between(at(1.5), way), 1);
        EXPECT_NEAR(length(at(1.5)), falloff(0.5), 0.02);
        EXPECT_EQ(at(2.2), MapPoint{});
      }
    }
  }
}

TEST(PermanentField, WindFlowsAroundAHillAndSparesItsLee) {
  const Scene hill = scene_over([](double x, double z) {
    return x > 155 && z > 10 ? NAN : 8 * std::exp(-((x - 132) * (x - 132) + z * z) / 50);
  });
  const DirectionField field = quietly_baked(hill, {.wind = PrevailingWind{{2, 0}, 0.4, 1, 2}});
  for (const MapPoint level : {MapPoint{100, -16}, MapPoint{164, -16}, MapPoint{160, 14}}) {
    EXPECT_NEAR(sample_field(field, level).x, 0.4, 1e-3);
    EXPECT_EQ(sample_field(field, level).z, 0);
  }
  EXPECT_GT(sample_field(field, {128, 4}).z, 0.2);
  EXPECT_LT(sample_field(field, {128, -4}).z, -0.2);
  EXPECT_LT(sample_field(field, {136, 4}).z, -0.1);
  EXPECT_GT(sample_field(field, {127, 0}).x, 0.55);
  EXPECT_LT(sample_field(field, {137, 0}).x, 0.25);

  const DirectionField unsteered = quietly_baked(hill, {.wind = PrevailingWind{{0, -1}, 0.5, 0}});
  EXPECT_EQ(unsteered.image.values, filled(65, 33, {0.5, 0.25, 0, 1}).values);
}

TEST(PermanentField, SaysWhatItCannotShow) {
  const Scene scene = level_scene();
  Warnings warnings;
  bake_direction(scene, {.paths = {{{{0, 0}, {9, 0}}}}, .resolution = 33}, warnings);
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_EQ(warnings[0].problem, "texels 2 m apart cannot show a feature 1.5 m wide");
  EXPECT_EQ(warnings[1].place, "path 1");
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"did you mean \"rocks\""},
                         [&] { bake_direction(scene, {.clearings = {{"rock"}}}, warnings); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"goes nowhere"}, [&] {
    bake_direction(scene, {.paths = {{{{1, 1}, {1, 1}}}}}, warnings);
  }));
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, {}, [&] {
    bake_direction(scene, {}, warnings, {.progress = [](double) { return false; }});
  }));
}

TEST(PermanentField, ALayerLeansAndTurnsByTheFieldBakedFromItsOwnRecipe) {
  const TempFolder folder;
  write_image(folder / "height.exr", filled(33, 17, {0}));
  folder.write("recipe.json", R"({"terrain": {"heightmap": "height.exr", "origin": [-16, 0, 0]},
    "layers": [{"name": "grass", "assets": ["builtin:grass"], "density": 4,
                "direction": {"image": "field.png", "lean": 60, "yaw": true}}]})");
  const CliResult baked =
      run_cli(folder.path(), {"bake", "direction", "recipe.json", "-o", "field.png", "--path",
                              "-20,4,20,4", "--width", "6", "--spread", "0", "--hardness", "50"});
  ASSERT_EQ(baked.status, 0) << baked.err;
  ASSERT_EQ(run_cli(folder.path(), {"scatter", "recipe.json", "-o", "out.strew"}).status, 0);

  Warnings warnings;
  const Instances grass = read_layout(folder / "out.strew", warnings).instances;
  int pressed = 0;
  int upright = 0;
  for (const Cluster& cluster : grass.clusters) {
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const double from_path = std::abs(world_position(grass, cluster, i).z - 4);
      const auto [x, y, z, w] = grass.rotations[i];
      const Vec3 up{2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)};
      if (from_path < 2) {
        ++pressed;
        EXPECT_NEAR(up.x, std::sin(60 * kDegree), 1e-3);
        EXPECT_NEAR(up.y, 0.5, 1e-3);
        EXPECT_NEAR(2 * (x * z + w * y), 0.5, 1e-3);  // Its front, +Z, faces along the path.
      } else if (from_path > 4) {
        ++upright;
        EXPECT_EQ(up, (Vec3{0, 1, 0}));
      }
    }
  }
  EXPECT_GT(pressed, 400);
  EXPECT_GT(upright, 800);
}

TEST(PermanentField, IsWrittenRowByRowAsTheWholeFieldIsInEachSpace) {
  const TempFolder folder;
  write_image(folder / "height.exr", filled(33, 17, {0}));
  folder.write("recipe.json", R"({"terrain": {"heightmap": "height.exr"},
    "layers": [{"name": "grass", "density": 0}]})");
  Warnings warnings;
  const bake::DirectionField whole =
      bake::bake_direction(Scene(load_recipe(folder / "recipe.json", {}, warnings)),
                           {.paths = {{.points = {{2, 2}, {20, 7}}, .width = 6}}}, warnings);
  for (const auto& [name, space, path] : {std::tuple("gltf", Space::gltf, "2,2,20,7"),
                                          {"unity", Space::unity, "-2,2,-20,7"},
                                          {"blender", Space::blender, "2,-2,20,-7"}}) {
    const CliResult baked =
        run_cli(folder.path(), {"bake", "direction", "recipe.json", "-o", "field.exr", "--width",
                                "6", "--space", name, "--path", path});
    ASSERT_EQ(baked.status, 0) << baked.err;
    EXPECT_EQ(read_image(folder / "field.exr").values, bake::field_in(space, whole).image.values)
        << name;
  }
}

}  // namespace
}  // namespace strew::test
