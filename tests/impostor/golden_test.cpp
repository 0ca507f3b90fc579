// Bakes have the same bits with every compiler and on every system.

#include <gtest/gtest.h>

#include "bake/ground/ground_maps.hpp"
#include "bake/impostor/impostor.hpp"
#include "base/hash.hpp"
#include "impostor/shapes.hpp"

namespace strew::test {
namespace {

TEST(Golden, ImpostorsAndGroundMaps) {
  const Model model = leaf_cloud(400, 0.2F);
  const bake::Rasteriser rasteriser(model, {});
  const bake::Impostor atlas = bake::bake_impostor(rasteriser, bake::extent_of(model), {128, 4});
  const bake::Cards cards = bake::bake_cards(rasteriser, bake::extent_of(model), 64);
  EXPECT_EQ(Digest(atlas.color.values, atlas.normal.values, atlas.layout.cutoffs[1],
                   cards.color.values, cards.normal.values)
                .value(),
            4796449589657912526U);

  Recipe recipe = one_layer(hills(1, 65, 65));
  recipe.layers[0].spacing = 6;
  const bake::GroundMaps maps = bake::bake_ground(
      Scene(recipe), [](const Model&) { return bake::Paints(); }, {.sun_bearing = 70});
  EXPECT_EQ(Digest(maps.canopy, maps.shadow, maps.litter, maps.color).value(),
            7459673501968910373U);
}

TEST(Golden, TexturedLeaves) {
  auto map = std::make_shared<bake::ColorMap>(bake::ColorMap{7, 5});
  for (std::uint8_t i = 0; i < 35; ++i) {
    map->srgb.push_back({i, static_cast<std::uint8_t>(7 * i), 90});
    map->alpha.push_back(static_cast<std::uint8_t>(97 * i));
  }
  Model model = leaf_cloud(200, 0.7F);
  std::vector<float> values;
  for (const AlphaMode mode : {AlphaMode::mask, AlphaMode::blend}) {
    model.materials[0].alpha_mode = mode;
    const bake::Rasteriser rasteriser(model, {{map}});
    const bake::View view{{0, 6, 0}, {0.6F, 0, 0.8F}, 2.5F, 4, 61, 97, 3};
    values.push_back(static_cast<float>(rasteriser.cover(view)));
    for (const bake::Pixel& pixel : rasteriser.draw(view)) {
      values.insert(values.end(), {pixel.cover, pixel.color.y, pixel.depth});
    }
  }
  EXPECT_EQ(Digest(values).value(), 17388107364581585618U);
}

}  // namespace
}  // namespace strew::test
