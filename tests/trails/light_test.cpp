#include "strew/bake.hpp"

#include "support/errors.hpp"
#include "trails/images.hpp"

namespace strew::test {
namespace {

using namespace bake;

Image cut(const Image& image, int left, int top, int columns, int rows) {
  Image part{columns, rows, image.channels};
  for (int i = 0; i < columns * rows * image.channels; ++i) {
    const int texel = i / image.channels;
    part.values.push_back(
        value_at(image, left + texel % columns, top + texel / columns, i % image.channels));
  }
  return part;
}

TEST(Light, AUniformSlabConvergesToTheExponentialLaw) {
  const Image slab = filled(32, 32, {1, 1, 1, 0.6F});
  double last_error = 1;
  for (const int steps : {4, 16, 64, 256, 1024}) {
    const Image left = transmittance(slab, {3, -4, 0}, {.steps = steps, .density = 3});
    EXPECT_NEAR(value_at(left, 16, 16, 0), std::pow(1 - 1.8 / steps, steps), 2e-5);
    const double error = std::abs(value_at(left, 16, 16, 0) - std::exp(-1.8));
    EXPECT_LT(error, last_error / 3);
    last_error = error;
  }
  EXPECT_LT(last_error, 3e-4);

  // Within the march's length of the lit face, it follows the depth.
  const Image left = transmittance(slab, {-1, 0, 0}, {.distance = 1, .steps = 2048, .density = 3});
  for (int column = 0; column < 32; ++column) {
    EXPECT_NEAR(value_at(left, column, 9, 0), std::exp(-1.8 * (column + 0.5) / 32), 1e-3);
  }
}

TEST(Light, ShadowsFallAwayFromTheLightAndNeverGoNegative) {
  Image dot = filled(21, 41, {1, 0});
  dot.values[2 * (20 * 21 + 10) + 1] = 1;
  const Image left = transmittance(dot, {1, -1, 0}, {.density = 1000});
  EXPECT_EQ(value_at(left, 5, 25, 0), 0);
  EXPECT_EQ(value_at(left, 15, 15, 0), 1);
  EXPECT_EQ(value_at(left, 5, 15, 0), 1);
  EXPECT_EQ(value_at(left, 1, 29, 0), 1);  // Beyond the march.
}

TEST(Light, EachFrameOfAFlipbookIsLitAsIfAlone) {
  const Image sheet = noise(25, 16);
  const CardLight light{.to_light = {-2, 1, 0}};
  const Image lit =
      light_card(sheet, light, {.distance = 1, .flipbook_columns = 3, .flipbook_rows = 2});
  for (const Window frame : {Window{0, 0, 8, 8}, Window{8, 0, 9, 8}, Window{17, 8, 8, 8}}) {
    const auto frame_of = [&](const Image& image) {
      return cut(image, frame.column, frame.row, frame.columns, frame.rows);
    };
    EXPECT_EQ(frame_of(lit).values, light_card(frame_of(sheet), light, {.distance = 1}).values);
  }
}

TEST(Light, MultipliesTheColoursAndKeepsAlpha) {
  const Image lit =
      light_card(filled(16, 16, {0.5F, 1, 0.25F, 0.5F}),
                 {.color = {1, 0.5F, 4}, .ambient = {0, 0.25F, 0}}, {.steps = 2, .density = 2});
  EXPECT_EQ(cut(lit, 8, 8, 1, 1).values, (std::vector<float>{0.125F, 0.375F, 0.25F, 0.5F}));
}

TEST(Light, GlowsOnlyWhereTheCameraLooksTowardTheLight) {
  const auto brightness = [](Vec3 view) {
    const CardLight light{.to_light = {0, 0, -1}, .view = view, .backlight_sharpness = 2};
    return light_card(filled(1, 1, {1, 0.5F}), light, {.steps = 1, .density = 1}).values[0];
  };
  EXPECT_FLOAT_EQ(brightness({0, 0, -5}), 0.5 * 3);
  EXPECT_FLOAT_EQ(brightness({1, 0, -1}), 0.5 * 2);
  EXPECT_FLOAT_EQ(brightness({1, 0, 0}), 0.5);
  EXPECT_FLOAT_EQ(brightness({0, 0, 1}), 0.5);
}

TEST(Light, SixWayMapsAreBrightOnTheirOwnSides) {
  const SixWayMaps maps = six_way_maps(filled(64, 64, {1, 1, 1, 0.5F}), {.steps = 512});
  const double deep = std::exp(-1.0);
  const auto expect = [](const Image& map, int column, int row, const std::vector<double>& wanted) {
    for (int channel = 0; channel < 4; ++channel) {
      EXPECT_NEAR(value_at(map, column, row, channel), wanted[channel], 0.035) << channel;
    }
  };
  expect(maps.positive, 63, 32, {1, deep, deep, 0.5});
  expect(maps.positive, 32, 0, {deep, 1, deep, 0.5});
  expect(maps.negative, 0, 32, {1, deep, std::sqrt(deep), 1});
  expect(maps.negative, 32, 63, {deep, 1, std::sqrt(deep), 1});
}

TEST(Light, ConvertsSrgbAndLeavesAlpha) {
  const Image linear = srgb_to_linear(filled(1, 1, {0.5F, 0.02F, 1, 0.5F}));
  EXPECT_NEAR(linear.values[0], 0.21404, 1e-5);
  EXPECT_NEAR(linear.values[1], 0.001548, 1e-6);
  EXPECT_EQ(linear.values[3], 0.5);
  EXPECT_NEAR(linear_to_srgb(linear).values[0], 0.5, 1e-6);
}

TEST(Light, RefusesWhatItCannotMarch) {
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"light", "points nowhere"},
                         [] { transmittance(noise(2, 2), {}); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"flipbook", "1 to 2"},
                         [] { six_way_maps(noise(2, 2), {.flipbook_rows = 3}); }));
}

// tests/outside/light.test.js gives the same cases to the shaders.
TEST(Light, NeverPassesTheUnshadowedLight) {
  const Image sheet = noise(24, 10);
  const SixWayMaps maps = six_way_maps(sheet, {.flipbook_columns = 2});
  Dice dice;
  std::vector<std::string> cases;
  for (int i = 0; i < 200; ++i) {
    const CardLight light{{dice(-1, 1), dice(-1, 1), i % 2 == 0 ? 0 : dice(-2, 2)},
                          {dice(0, 1), dice(0, 1), dice(0, 1)},
                          {0.125F, 0, 0.25F},
                          {dice(-1, 1), dice(-1, 1), -1},
                          dice(0, 3),
                          dice(1, 8)};
    const March march{dice(0.1F, 1), 1 + i % 40, dice(0, 6), 2};
    const int column = i * 7 % 24;
    const int row = i / 20;
    const auto texel = [&](const Image& image) { return cut(image, column, row, 1, 1).values; };
    const std::vector<float> lit = texel(light_card(sheet, light, march));
    EXPECT_GE(lit[1], 0);
    EXPECT_LE(lit[1], texel(light_card(sheet, light, {.density = 0}))[1]);
    cases.push_back(
        fmt::format(R"({{"texel":[{},{}],"light":[{},{},{},{}],"view":[{},{},{},{}],"colour":[{}],)"
                    R"("march":[{},{},{}],"lit":[{}],"positive":[{}],"negative":[{}]}})",
                    column, row, light.to_light.x, light.to_light.y, light.to_light.z,
                    light.backlight, light.view.x, light.view.y, light.view.z,
                    light.backlight_sharpness, fmt::join(light.color, ","), march.distance,
                    march.steps, march.density, fmt::join(lit, ","),
                    fmt::join(texel(maps.positive), ","), fmt::join(texel(maps.negative), ",")));
  }
  RecordProperty("cases", fmt::format(R"({{"sprite":{},"cases":[{}]}})", texture_json(sheet),
                                      fmt::join(cases, ",")));
}

}  // namespace
}  // namespace strew::test
