#include "bake/impostor/rasteriser.hpp"

#include <gtest/gtest.h>

#include "impostor/shapes.hpp"

namespace strew::test {
namespace {

using bake::Rasteriser;

// Two metres square, and facing +Z.
Model square(const Material& material) {
  Model model{{{.material = 0}}, {material}};
  add_quad(model.primitives[0], {}, {1, 0, 0}, {0, 1, 0});
  return model;
}

// Red and green over blue and clear.
bake::Paint quarters() {
  return {std::make_shared<bake::ColorMap>(bake::ColorMap{
      2, 2, {{255, 0, 0}, {0, 188, 0}, {0, 0, 255}, {255, 255, 255}}, {255, 255, 255, 0}})};
}

TEST(Rasteriser, CoversTheProjectedAreaOfFacesThatShow) {
  const bake::View oblique{{}, normalized(Vec3{1, 2, 2}), 2, 2, 211, 199, 7};
  const bake::View behind{{}, {0, 0, -1}, 2, 2};
  EXPECT_NEAR(Rasteriser(square({}), {}).cover(oblique), 4 * 2.0 / 3, 0.01);
  EXPECT_EQ(Rasteriser(square({}), {}).cover(behind), 0);
  const Rasteriser both(square({.double_sided = true}), {});
  EXPECT_EQ(both.cover(behind), 4);
  EXPECT_EQ(both.draw(behind)[64 * 128 + 64].normal, (Vec3{0, 0, -1}));
  // A view of a part of it.
  EXPECT_EQ(both.cover({{1, 1, 0}, {0, 0, 1}, 0.5F, 0.5F}), 0.25);
}

TEST(Rasteriser, LeavesNoGapBetweenTriangles) {
  const Rasteriser model(ball({}, 1), {});
  Dice dice(1);
  for (int i = 0; i < 20; ++i) {
    const Point toward{dice.between(-1, 1), dice.between(-1, 1), dice.between(-1, 1)};
    const bake::View inside{{}, to_vec3(normalized(toward)), 0.5F, 0.5F, 97, 101, 3};
    EXPECT_EQ(model.cover(inside), 1);
  }
}

TEST(Rasteriser, ReadsTexturesAsGltfDoes) {
  Model model = square({.base_color = {0.5F, 1, 1, 1}, .alpha_mode = AlphaMode::mask});
  const bake::View view{{}, {0, 0, 1}, 1, 1, 2, 2, 4};
  std::vector<bake::Pixel> pixels = Rasteriser(model, {quarters()}).draw(view);
  EXPECT_NEAR(length(pixels[0].color - Vec3{0.5F, 0, 0}), 0, 1e-5);
  EXPECT_NEAR(pixels[1].color.y, 0.503, 0.001);
  EXPECT_NEAR(pixels[2].color.z, 1, 1e-5);
  EXPECT_EQ(pixels[3].cover, 0);

  bake::Paint shifted = quarters();
  shifted.uv_transform[2] = 1;
  for (const auto& [repeat, green] : {std::pair{bake::Repeat::repeat, std::array{false, true}},
                                      {bake::Repeat::mirror, {true, false}},
                                      {bake::Repeat::clamp, {true, true}}}) {
    shifted.repeat[0] = repeat;
    pixels = Rasteriser(model, {shifted}).draw(view);
    EXPECT_EQ((std::array{pixels[0].color.y > 0, pixels[1].color.y > 0}), green);
  }

  model.materials[0].alpha_mode = AlphaMode::opaque;
  EXPECT_EQ(Rasteriser(model, {quarters()}).cover(view), 4);
}

TEST(Rasteriser, TintsByVertexColoursUnlessTheyHoldWind) {
  Model model = square({});
  model.primitives[0].attributes.push_back({"COLOR_0", 3, std::vector(12, 0.25F)});
  const bake::View view{{}, {0, 0, 1}, 1, 1, 1, 1, 2};
  EXPECT_NEAR(Rasteriser(model, {}).draw(view)[0].color.x, 0.25, 1e-6);
  model.wind_attributes = {"COLOR_0"};
  EXPECT_NEAR(Rasteriser(model, {}).draw(view)[0].color.x, 1, 1e-6);
}

TEST(Rasteriser, BlendedLayersCoverAsMuchAsTheirAlpha) {
  Model model = square({.base_color = {1, 1, 1, 0.3F}, .alpha_mode = AlphaMode::blend});
  const bake::View view{{}, {0, 0, 1}, 1, 1, 256, 256};
  EXPECT_NEAR(Rasteriser(model, {}).cover(view) / 4, 0.3, 0.01);
  add_quad(model.primitives[0], {0, 0, 1}, {1, 0, 0}, {0, 1, 0});
  EXPECT_NEAR(Rasteriser(model, {}).cover(view) / 4, 1 - 0.7 * 0.7, 0.01);
}

}  // namespace
}  // namespace strew::test
