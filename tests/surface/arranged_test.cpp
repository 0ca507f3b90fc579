// Paths, companions and competition on random sites.

#include <gtest/gtest.h>

#include "strew/audit.hpp"
#include "surface/meshes.hpp"

namespace strew::test {
namespace {

Recipe arranged_site(std::uint64_t seed) {
  Dice dice(seed + 50);
  Recipe recipe = random_site(seed);
  const Point house = recipe.surfaces["house"].position;
  const Point corner = recipe.surfaces["land"].position;
  // It crosses the house and the bridge.
  recipe.shapes["path"] = {.path = {{corner.x + 1, corner.z + dice.between(1, 9)},
                                    {house.x, house.z},
                                    {corner.x + dice.between(15, 30), corner.z + 39}},
                           .width = 2,
                           .smooth = dice.chance(0.5)};
  recipe.layers.clear();
  const double spacing = dice.between(1.5, 2.5);
  for (const char* name : {"oaks", "pines"}) {
    Layer trees{.name = name, .assets = {spike("tree", 0.3F)}, .density = 0.08, .spacing = spacing};
    trees.arrangement.compete = {"wood", "0.2 + m", dice.between(0.5, 3)};
    recipe.layers.push_back(trees);
  }
  recipe.layers[0].surfaces.blocked_by = {{"house", 20}};
  Layer posts{.name = "posts", .assets = {spike("post", 0.1F, 1)}, .avoid = {{"oaks", 0.1}}};
  posts.arrangement.along = {.shape = "path",
                             .interval = dice.between(0.6, 1.2),
                             .offsets = {-1, dice.between(0.5, 2)},
                             .stray = dice.between(0, 0.3)};
  recipe.layers.push_back(posts);
  for (const auto& [name, parents] : {std::pair{"saplings", "pines"}, {"weeds", "posts"}}) {
    Layer young{.name = name, .assets = {spike("sprig", 0.1F, 1)}, .spacing = 0.4};
    young.arrangement.around = {parents, dice.between(2, 4), {0.2, dice.between(1, 3)}};
    if (dice.chance(0.5)) {
      young.surfaces = {.on = {"land", "house"}, .blocked_by = {{"bridge", 5}}};
    }
    recipe.layers.push_back(young);
  }
  return recipe;
}

class ArrangedOnSurfaces : public testing::TestWithParam<std::uint64_t> {};

TEST_P(ArrangedOnSurfaces, AnyPieceEqualsTheWhole) {
  const Scene scene(arranged_site(GetParam()));
  const Items whole = items_of(scatter(scene));
  for (const Layer& layer : scene.recipe().layers) {
    ASSERT_GT(of_layer(whole, layer.name).size(), 15U) << layer.name;
  }
  Dice dice(GetParam());
  const Region map = scene.info().region;
  // The cuts go through the house, and so across the path.
  const Point house = scene.recipe().surfaces.at("house").position;
  const std::array xs{map.x0, house.x + dice.between(-3, 3), map.x1 - dice.between(9, 20), map.x1};
  const std::array zs{map.z0, house.z + dice.between(-3, 3), map.z1 - dice.between(9, 12), map.z1};
  for (std::size_t i = 0; i < 9; ++i) {
    const Region piece{xs[i % 3], zs[i / 3], xs[i % 3 + 1], zs[i / 3 + 1]};
    const Items expected = only(whole, [&](const Item& item) {
      const Point& p = item.position;
      return p.x >= piece.x0 && p.x < piece.x1 && p.z >= piece.z0 && p.z < piece.z1;
    });
    EXPECT_EQ(differences(items_of(scatter(scene, {.region = piece})), expected), Items{});
  }
}

// The slab widens the layer's ground past the terrain's north and west edges.
TEST(RestAtAnEdge, OverhangsOnlyGroundAtItsOwnLevel) {
  for (const float top : {-3.0F, -0.1F, 0.0F}) {
    SCOPED_TRACE(top);
    Recipe recipe = one_layer(flat_terrain(24));
    recipe.surfaces["slab"] = block({-6, top - 1, -6}, {12, top, 2});
    Layer& logs = recipe.layers[0];
    logs.density = 3;
    logs.arrangement.rest = Rest{.size = MapPoint{3, 0.4}};
    logs.surfaces.on = {"terrain", "slab"};
    int across_the_edge = 0;
    for (const Item& log : scatter_items(recipe)) {
      int on_terrain = 0;
      for (const Point& local :
           {Point{-1.5, 0, -0.2}, {1.5, 0, -0.2}, {-1.5, 0, 0.2}, {1.5, 0, 0.2}}) {
        const Point corner = place_point(log, local);
        const auto inside = [&](const Region& area) {
          return corner.x > area.x0 - 1e-3 && corner.x < area.x1 + 1e-3 &&
                 corner.z > area.z0 - 1e-3 && corner.z < area.z1 + 1e-3;
        };
        ASSERT_TRUE(inside({0, 0, 24, 24}) || inside({-6, -6, 12, 2})) << log;
        ASSERT_LE(corner.y, (inside({0, 0, 24, 24}) ? 0 : top) + 0.005) << log;
        on_terrain += inside({0, 0, 24, 24}) ? 1 : 0;
      }
      across_the_edge += log.position.y > -1 && on_terrain % 4 != 0 ? 1 : 0;
    }
    EXPECT_EQ(across_the_edge > 0, top > -1);
    EXPECT_EQ(check(Scene(recipe)).total(), 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, ArrangedOnSurfaces, testing::Range<std::uint64_t>(0, 6));

}  // namespace
}  // namespace strew::test
