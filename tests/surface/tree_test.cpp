// However a mesh's triangles are ordered, sized or piled, each is found.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "surface/meshes.hpp"

namespace strew::test {
namespace {

// Swaps about that share of its triangles with others.
Surface shuffled(Surface surface, double share) {
  Dice dice(3);
  Model model = *surface.model;
  std::uint32_t* indices = model.primitives[0].indices.data();
  const std::size_t count = model.primitives[0].indices.size() / 3;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t other = dice.chance(share) ? dice.below(static_cast<int>(count)) : i;
    if (other != i) {
      std::swap_ranges(indices + 3 * i, indices + 3 * i + 3, indices + 3 * other);
    }
  }
  surface.model = std::make_shared<const Model>(std::move(model));
  return surface;
}

TEST(Tree, TheOrderOfTrianglesMovesNothing) {
  const Surface land = mesh_of(hills(4, 41, 38, {0.7, 0.9}));
  Recipe recipe{.layers = {{.name = "trees",
                            .assets = {spike("thin", 0.1F), spike("wide", 2, 20)},
                            .density = 1,
                            .style = {.tilt = 5}}}};
  recipe.surfaces["land"] = land;
  const Items in_order = scatter_items(recipe);
  ASSERT_GT(in_order.size(), 500U);
  for (const double share : {0.03, 1.0}) {
    recipe.surfaces["land"] = shuffled(land, share);
    EXPECT_EQ(differences(scatter_items(recipe), in_order), Items{});
  }
}

TEST(Tree, RaysFindTheTopOfHugeTinyAndPiledTriangles) {
  Dice dice(9);
  Primitive faces;
  const auto add = [&](double x, double y, double z, double size) {
    for (const auto& [east, south] : {std::pair{0, 0}, {0, 1}, {1, 0}}) {
      faces.indices.push_back(static_cast<std::uint32_t>(faces.positions.size()));
      faces.positions.push_back({static_cast<float>(x + east * size), static_cast<float>(y),
                                 static_cast<float>(z + south * size)});
    }
  };
  add(-2000, -1, -2000, 6000);
  for (int i = 0; i < 700; ++i) {
    add(dice.between(0, 1), dice.between(0, 5), dice.between(0, 1), dice.between(0.01, 0.06));
    add(dice.between(-900, 900), 9, dice.between(100, 900), 1);
  }
  for (int i = 0; i < 200; ++i) {
    add(1.1, dice.between(0, 50), 0.1, 0.8);
  }
  Recipe recipe{.layers = {{.name = "trees",
                            .assets = {spike("pine")},
                            .grid_size = 0.04,
                            .style = {.footprint = 0}}}};
  recipe.surfaces["heap"] = surface_of({{faces}});
  const std::vector<Corners> all = triangles_of(recipe, {"heap"});
  const Items items = scatter_items(recipe, {.region = Region{0, 0, 2, 1}});
  ASSERT_GT(items.size(), 1200U);
  for (const Item& item : items) {
    EXPECT_NEAR(item.position.y, top_of(all, item.position.x, item.position.z).value_or(-9),
                kPositionStep);
  }
}

TEST(Tree, ALargeOneIsTheSameOnAnyThreads) {
  Recipe recipe{.layers = {{.name = "trees", .assets = {spike("pine")}, .density = 0.005}}};
  const Terrain land =
      terrain_of([](double x, double z) { return std::fmod(x * z, 0.7); }, 401, 401);
  recipe.surfaces["land"] = mesh_of(land);
  const Items alone = items_of(scatter(Scene(recipe, {.threads = 1})));
  ASSERT_GT(alone.size(), 700U);
  EXPECT_EQ(differences(items_of(scatter(Scene(recipe, {.threads = 3}))), alone), Items{});
}

}  // namespace
}  // namespace strew::test
