// What every generated level keeps of its model.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/names.hpp"
#include "io/lods/lods.hpp"
#include "lods/trees.hpp"
#include "math/vector.hpp"
#include "strew/bake.hpp"
#include "strew/io.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

void expect_faithful(const Model& model, const BakedLods& baked) {
  const Model* before = &model;
  for (const SharedModel& level : baked.levels) {
    EXPECT_LE(2 * triangles_in(*level), triangles_in(*before));
    EXPECT_GT(level->lod_error, before->lod_error);
    for (int side = 0; side < 9; ++side) {
      const double azimuth = 13 + 83.0 * side;
      const double elevation = 90.0 * side * side / 64;
      EXPECT_NEAR(shadow_area(*level, azimuth, elevation) / shadow_area(model, azimuth, elevation),
                  1, 0.1)
          << triangles_in(*level) << " triangles, side " << side;
    }
    EXPECT_GE(bounds_of(*level).min.y, bounds_of(model).min.y);
    before = level.get();
  }
}

TEST(Levels, HalveATreeAndKeepItsCoverFromEverySide) {
  for (const unsigned seed : {1U, 2U}) {
    const Model tree = leafy_tree(seed, 1200);
    const BakedLods baked = bake_lods(tree, {.levels = 3});
    ASSERT_EQ(baked.levels.size(), 3U) << baked.limit;
    expect_faithful(tree, baked);
    EXPECT_EQ(bounds_of(*baked.levels.back()).min.y, 0) << "the trunk has left the ground";
  }
}

TEST(Levels, KeepTheCoverOfSolidModels) {
  for (const char* name : {"pine", "broadleaf", "rock"}) {
    SCOPED_TRACE(name);
    const BakedLods baked = bake_lods(*builtin_model(name), {.levels = 2});
    EXPECT_FALSE(baked.levels.empty()) << baked.limit;
    expect_faithful(*builtin_model(name), baked);
  }
}

TEST(Levels, KeepLeavesWholeWithTheirOwnWind) {
  Model tree = leafy_tree(3);
  bake::add_wind(tree, bake::find_parts(tree));
  const auto data_of = [](const Primitive& primitive, std::size_t vertex) {
    std::vector<float> all;
    for (const VertexAttribute& attribute : primitive.attributes) {
      const float* first = &attribute.values[vertex * attribute.components];
      all.insert(all.end(), first, first + attribute.components);
    }
    return all;
  };
  std::set<std::vector<float>> known;
  for (std::size_t i = 0; i < tree.primitives[1].positions.size(); ++i) {
    known.insert(data_of(tree.primitives[1], i));
  }
  const SharedModel level = bake_lods(tree, {.levels = 1}).levels.at(0);
  EXPECT_GE(level->sway, tree.sway);
  EXPECT_EQ(level->wind_attributes, tree.wind_attributes);
  const Primitive& leaves = level->primitives.at(1);
  EXPECT_EQ(leaves.positions.size() * 6, leaves.indices.size() * 4);
  EXPECT_GT(length(leaves.positions[1] - leaves.positions[0]), 0.33);
  for (std::size_t i = 0; i < leaves.positions.size(); ++i) {
    ASSERT_TRUE(known.contains(data_of(leaves, i))) << i;
  }
}

TEST(Levels, CarryWindInVertexColoursUnchanged) {
  Model tree = leafy_tree(1);
  tree.wind_attributes = {"COLOR_0"};
  for (Primitive& primitive : tree.primitives) {
    primitive.attributes.push_back(
        {"COLOR_0", 3, std::vector(3 * primitive.positions.size(), 0.25F)});
  }
  const BakedLods baked = bake_lods(tree, {.levels = 1});
  ASSERT_EQ(baked.levels.size(), 1U) << baked.limit;
  for (const Primitive& primitive : baked.levels[0]->primitives) {
    const std::vector<float>& values = find_named(primitive.attributes, "COLOR_0")->values;
    EXPECT_EQ(std::set(values.begin(), values.end()), std::set{0.25F});
  }
}

TEST(Levels, KeepSomeOfABushsBerries) {
  STREW_NEEDS_DATA();
  Warnings warnings;
  const SharedModel bush =
      load_model(data_path("plants/quaternius-BushBerries_2.glb"), {}, warnings);
  const BakedLods baked = bake_lods(*bush, {.levels = 2});
  EXPECT_FALSE(baked.levels.empty()) << baked.limit;
  for (const SharedModel& level : baked.levels) {
    EXPECT_EQ(level->primitives.size(), bush->primitives.size());
  }
}

TEST(Levels, SayWhyAModelKeepsItsMesh) {
  Model cards = leafy_tree(1, 4);
  cards.primitives.erase(cards.primitives.begin());
  EXPECT_EQ(bake_lods(cards).limit, "it has only 8 triangles");

  // No card can stand for another, since each has a material of its own.
  cards.primitives.clear();
  for (unsigned i = 0; i < 20; ++i) {
    cards.primitives.push_back(leafy_tree(i, 1).primitives[1]);
    cards.primitives.back().material = static_cast<int>(cards.materials.size());
    cards.materials.push_back(cards.materials[1]);
  }
  const BakedLods baked = bake_lods(cards);
  EXPECT_TRUE(baked.levels.empty());
  EXPECT_EQ(baked.limit, "its parts cannot be brought down to 20 triangles");

  Model point = leafy_tree(1, 20);
  for (Primitive& primitive : point.primitives) {
    std::ranges::fill(primitive.positions, Vec3{});
  }
  const BakedLods none = bake_lods(point, {.impostor = ImpostorKind::octahedral});
  EXPECT_TRUE(none.levels.empty());
  EXPECT_FALSE(none.limit.empty());
}

}  // namespace
}  // namespace strew::test
