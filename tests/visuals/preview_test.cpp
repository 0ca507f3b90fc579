#include "strew/io.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

constexpr int kSide = 65;  // Samples, 1 m apart.
constexpr int kWidth = 256;

template <class Height>
Recipe ground(const Height& height) {
  std::vector<float> samples(std::size_t{kSide} * kSide);
  for (int i = 0; i < kSide * kSide; ++i) {
    samples[i] = height(i % kSide, i / kSide);
  }
  Recipe recipe;
  recipe.terrain.heights = make_raster(std::move(samples), kSide, kSide);
  return recipe;
}

Recipe flat() {
  return ground([](int, int) { return 0.0F; });
}

Layer& add_layer(Recipe& recipe, const std::string& name, const std::string& model,
                 double density) {
  Layer& layer = recipe.layers.emplace_back();
  layer.name = name;
  layer.assets.emplace_back().mesh = "builtin:" + model;
  layer.density = density;
  return layer;
}

// A recipe needs a layer; this one is empty.
Scene bare(Recipe recipe) {
  add_layer(recipe, "none", "rock", 0);
  return Scene(std::move(recipe));
}

Preview draw(const Scene& scene, ScatterOptions scatter = {}) {
  return draw_preview(
      scene, {.scatter = std::move(scatter), .width = kWidth, .colors = PreviewColors::layer});
}

const float* pixel_at(const Preview& preview, double x, double z) {
  const Region& region = preview.report.region;
  const auto column =
      static_cast<int>((x - region.x0) / (region.x1 - region.x0) * preview.map.columns);
  const auto row = static_cast<int>((z - region.z0) / (region.z1 - region.z0) * preview.map.rows);
  return &preview.image.values.at(3 * (row * preview.image.columns + preview.map.column + column));
}

double brightness(const Preview& preview, double x, double z) {
  const float* pixel = pixel_at(preview, x, z);
  return (pixel[0] + pixel[1] + pixel[2]) / 3;
}

double mean_brightness(const Preview& preview, const Region& box) {
  double sum = 0;
  for (int i = 0; i < 40 * 40; ++i) {
    sum += brightness(preview, box.x0 + (box.x1 - box.x0) * (i % 40) / 40,
                      box.z0 + (box.z1 - box.z0) * std::floor(i / 40.0) / 40);
  }
  return sum / (40 * 40);
}

TEST(Preview, SlopesThatFaceTheTopLeftAreLit) {
  const Preview ridge = draw(bare(ground([](int x, int) { return -0.5F * std::abs(x - 32); })));
  EXPECT_GT(mean_brightness(ridge, {2, 2, 30, 62}), mean_brightness(ridge, {34, 2, 62, 62}) + 0.15);
}

TEST(Preview, AZoomedInstanceIsADiscOfItsSizeInItsPlaceFarFromZero) {
  Recipe recipe = flat();
  recipe.terrain.origin = {5e6, 0, -5e5};
  Layer& layer = add_layer(recipe, "trees", "pine", 1);
  layer.density.reset();
  layer.count = 1;
  layer.include = {"middle"};
  layer.style.scale = Scale{{2, 2}};
  recipe.shapes["middle"].box = Region{5e6 + 20, -5e5 + 20, 5e6 + 44, -5e5 + 44};
  const Scene scene(recipe);
  const Layout layout = scatter(scene);
  const Point at = world_position(layout.instances, layout.instances.clusters.at(0), 0);

  const Preview preview =
      draw(scene, {.region = Region{at.x - 8, at.z - 14, at.x + 16, at.z + 10}});
  const double paper = brightness(preview, at.x + 15, at.z);
  for (const auto& [x, z] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    // The pine's crown is 2.8 m in radius.
    EXPECT_LT(brightness(preview, at.x + 5.2 * x, at.z + 5.2 * z), paper - 0.3);
    EXPECT_EQ(brightness(preview, at.x + 5.9 * x, at.z + 5.9 * z), paper);
  }
}

TEST(Preview, InstancesSmallerThanAPixelReadAsTone) {
  Recipe recipe = flat();
  recipe.masks["ramp"].weights = make_raster(std::vector<float>{0, 1, 0, 1}, 2, 2);
  Layer& layer = add_layer(recipe, "grass", "grass", 60);
  layer.mask = "ramp";
  layer.style.scale = Scale{{0.05, 0.05}};
  const Preview preview = draw(Scene(recipe));
  for (const double x : {0, 16, 32}) {
    EXPECT_GT(mean_brightness(preview, {x, 0, x + 16, 64}),
              mean_brightness(preview, {x + 16, 0, x + 32, 64}) + 0.02);
  }
}

TEST(Preview, ALayerKeepsItsColourWhenShownAloneAndTallOnesLieOnTop) {
  Recipe recipe = flat();
  recipe.shapes["west"].box = Region{0, 0, 24, 64};
  add_layer(recipe, "trees", "pine", 0.5).include = {"west"};
  add_layer(recipe, "rocks", "rock", 2);
  const Scene scene(recipe);
  const Preview both = draw(scene);
  const Preview rocks = draw(scene, {.layers = {"rocks"}});
  EXPECT_EQ(mean_brightness(both, {32, 0, 64, 64}), mean_brightness(rocks, {32, 0, 64, 64}));
  EXPECT_GT(pixel_at(both, 12, 32)[1], pixel_at(both, 12, 32)[0]);
  EXPECT_LT(pixel_at(rocks, 12, 32)[1], pixel_at(rocks, 12, 32)[0]);
  EXPECT_EQ(both.image.values, draw(scene, {.control = {.threads = 7}}).image.values);
}

TEST(Preview, HolesAreDarkAndNothingIsNaN) {
  const Preview preview = draw(bare(ground([](int x, int z) {
    return x > 40 && z < 20 ? std::numeric_limits<float>::quiet_NaN() : 0.1F * z;
  })));
  EXPECT_LT(mean_brightness(preview, {44, 2, 62, 16}), 0.3);
  EXPECT_GT(mean_brightness(preview, {2, 44, 16, 62}), 0.8);
  for (const float value : preview.image.values) {
    ASSERT_TRUE(value >= 0 && value <= 1.0001F) << value;
  }
}

TEST(Preview, AnOverlayColoursItsOwnRegionByValue) {
  const PreviewOverlay overlay{{2, 2, 1, {0, 4, 0, 4}}, {0, 0, 64, 32}, 4, "density"};
  const Preview preview = draw_preview(bare(flat()), {.width = kWidth, .overlay = overlay});
  EXPECT_GT(brightness(preview, 4, 16), brightness(preview, 60, 16) + 0.15);
  EXPECT_EQ(brightness(preview, 60, 48), brightness(preview, 4, 48));
}

TEST(Preview, TheScaleBarIsARoundLength) {
  const Preview preview = draw(bare(flat()));
  int longest = 0;
  int run = 0;
  for (std::size_t i = kWidth * preview.map.rows; 3 * i < preview.image.values.size(); ++i) {
    run = preview.image.values[3 * i] < 0.2F ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  EXPECT_EQ(longest, std::lround(10.0 * preview.map.columns / 64));
}

TEST(Preview, TicksStandAtRoundCoordinatesOfTheChosenSpace) {
  Recipe recipe = flat();
  recipe.terrain.origin = {1003, 0, -47};
  const Scene scene = bare(recipe);
  const Preview preview = draw_preview(scene, {.width = kWidth});
  const Window& map = preview.map;
  const auto is_dark = [&](int column, int row) {
    return preview.image.values.at(3 * (row * kWidth + column)) < 0.5F;
  };
  std::vector<double> across;
  std::vector<double> down;
  for (int i = 0; i < map.columns; ++i) {
    if (is_dark(map.column + i, map.rows)) {
      across.push_back(std::round(1003 + (i + 0.5) * 64 / map.columns));
    }
    if (is_dark(map.column - 1, i)) {
      down.push_back(std::round(-47 + (i + 0.5) * 64 / map.rows));
    }
  }
  EXPECT_EQ(across, (std::vector<double>{1020, 1040, 1060}));
  EXPECT_EQ(down, (std::vector<double>{-40, -20, 0}));
  // Centimetres take two more digits.
  EXPECT_GT(draw_preview(scene, {.width = kWidth, .space = Space::unreal}).map.column,
            map.column + 8);
}

TEST(Preview, InstancesHaveTheirModelsColoursOrOneForEachAsset) {
  Recipe recipe = flat();
  Layer& layer = add_layer(recipe, "stones", "rock", 3);
  layer.assets.clear();
  for (const bool red : {true, false}) {
    Model model = *builtin_model("rock");
    model.materials.at(0).base_color = {red ? 1.0F : 0, 0, red ? 0 : 1.0F, 1};
    Asset& asset = layer.assets.emplace_back();
    asset.name = red ? "red" : "blue";
    asset.model = std::make_shared<const Model>(std::move(model));
    asset.suits = red ? "below(x, 32)" : "above(x, 32)";
  }
  const Scene scene(recipe);
  const auto channels = [&](PreviewColors colors, double x) {
    const Preview preview = draw_preview(scene, {.width = kWidth, .colors = colors});
    std::array<double, 3> mean{};
    for (int i = 0; i < 3 * 60; ++i) {
      mean.at(i % 3) += pixel_at(preview, x, 2 + std::floor(i / 3.0))[i % 3] / 60;
    }
    return mean;
  };
  const auto red = channels(PreviewColors::natural, 16);
  const auto blue = channels(PreviewColors::natural, 48);
  EXPECT_GT(red[0], red[2] + 0.15);
  EXPECT_GT(blue[2], blue[0] + 0.15);
  EXPECT_NEAR(channels(PreviewColors::layer, 16)[0], channels(PreviewColors::layer, 48)[0], 0.1);
  EXPECT_GT(channels(PreviewColors::asset, 48)[0], channels(PreviewColors::asset, 16)[0] + 0.2);
}

TEST(Preview, AnyNameAndAnyShapeOfRegionFit) {
  Recipe recipe = flat();
  add_layer(recipe, std::string(200, 'W'), "rock", 0.1);
  add_layer(recipe, "F\xC3\xB6hre \xE6\x9D\xBE %s{}", "pine", 0.1);
  const Scene scene(recipe);
  const Preview sliver = draw(scene, {.region = Region{10, -50, 10.01, 500}});
  EXPECT_EQ(sliver.image.columns, kWidth);
  EXPECT_EQ(sliver.map.rows, kMostPreviewWidth);
  EXPECT_EQ(draw(scene, {.region = Region{0, 10, 64, 10.01}}).map.rows, 1);
  EXPECT_TRUE(test::fails_with(ErrorKind::usage, {"region", "0,0,64,64"}, [&] {
    draw(scene, {.region = Region{70, 0, 80, 10}});
  }));
}

class PreviewCommand : public testing::Test {
 protected:
  void SetUp() override {
    write_image(folder / "height.png", {2, 2, 1, {0, 0, 0, 0}}, {SampleType::u16});
    write_image(folder / "mask.png", {2, 2, 1, {1, 1, 1, 1}});
    folder.write("a.json", R"({
      "terrain": {"heightmap": "height.png", "size": [64, 32], "height_range": [0, 1]},
      "masks": {"all": {"image": "mask.png"}},
      "layers": [{"name": "rocks", "assets": ["builtin:rock"], "count": 25},
                 {"name": "trees", "assets": ["builtin:pine"], "grid_size": 8, "mask": "all"}]})");
  }

  test::TempFolder folder;
};

TEST_F(PreviewCommand, WritesAMapOfTheChosenLayersAndWidth) {
  const test::CliResult result = test::run_cli(
      folder.path(), {"preview", "a.json", "-o", "map.png", "--width", "300", "--layer", "rocks"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "map.png: 25 instances\n");
  const Image map = read_image(folder / "map.png");
  EXPECT_EQ(map.columns, 300);
  EXPECT_GT(map.rows, 150);
}

TEST_F(PreviewCommand, RefusesBadArgumentsAndLosesNothing) {
  const std::string height = test::read_text(folder / "height.png");
  for (const std::vector<std::string>& bad :
       {std::vector<std::string>{"preview", "a.json", "-o", "height.png"},
        {"preview", "a.json", "-o", "map.jpg"},
        {"preview", "a.json", "-o", "map.png", "--layer", "rokcs"},
        {"preview", "a.json", "-o", "map.png", "--width", "3"}}) {
    EXPECT_EQ(test::run_cli(folder.path(), bad).status, 2) << bad.back();
  }
  EXPECT_EQ(test::read_text(folder / "height.png"), height);
  EXPECT_FALSE(std::filesystem::exists(folder / "map.png"));
}

TEST_F(PreviewCommand, WatchRedrawsOnEverySaveAndSurvivesBadOnes) {
  write_image(folder / "black.png", {2, 2, 1, {0, 0, 0, 0}});
  folder.write("session.sh", R"sh(
    await() {
      for _ in $(seq 600); do tail -n 1 "$2" | grep -q "$1" && return; sleep 0.05; done
      kill $pid; exit 9
    }
    cp a.json good.json && touch out err
    "$@" >out 2>err & pid=$!
    await ' 57 instances' out
    echo '{"layers": [' >a.json;               await 'error: a.json' err
    sed s/25/5/ good.json >a.json;             await ' 37 instances' out
    sed s/mask.png/new.png/ good.json >a.json; await 'error: .*new.png' err
    cp black.png new.png;                      await ' 25 instances' out
    mv mask.png new.png;                       await ' 57 instances' out
    kill $pid)sh");
  const test::CliResult result = test::run_cli(
      folder.path(), {"preview", "a.json", "-o", "map.png", "--width", "256", "--watch"},
      "sh session.sh");
  EXPECT_EQ(result.status, 0) << test::read_text(folder / "out") << test::read_text(folder / "err");
}

}  // namespace
}  // namespace strew
