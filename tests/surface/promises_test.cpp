// The promises on random sites. The first, the same bytes everywhere, is in golden_test.cpp.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "surface/meshes.hpp"

namespace strew::test {
namespace {

class SurfacePromises : public testing::TestWithParam<std::uint64_t> {
 protected:
  Recipe recipe = random_site(GetParam());
  Region region = Scene(recipe).info().region;
  Items whole = scatter_items(recipe);
  Dice dice{GetParam()};
};

TEST_P(SurfacePromises, PiecesEqualTheWhole) {
  for (const Layer& layer : recipe.layers) {
    ASSERT_GT(of_layer(whole, layer.name).size(), 30U) << layer.name;
  }
  // The cuts go through the house.
  const Point house = recipe.surfaces["house"].position;
  const std::array xs{region.x0, house.x + dice.between(-2, 0), house.x + 0.7, region.x1};
  const std::array zs{region.z0, house.z + dice.between(-2, 2), region.z1};
  for (std::size_t i = 0; i < 6; ++i) {
    const Region piece{xs[i % 3], zs[i / 3], xs[i % 3 + 1], zs[i / 3 + 1]};
    const Items expected = only(whole, [&](const Item& item) {
      const Point& p = item.position;
      return p.x >= piece.x0 && p.x < piece.x1 && p.z >= piece.z0 && p.z < piece.z1;
    });
    EXPECT_EQ(differences(scatter_items(recipe, {.region = piece}), expected), Items{});
  }
  EXPECT_GE(least_distance(of_layer(whole, "trees")), recipe.layers[0].spacing);
  EXPECT_GE(least_distance_in_space(of_layer(whole, "moss")), recipe.layers[2].spacing);
}

TEST_P(SurfacePromises, SculptingAMeshChangesOnlyWhatIsWithinReach) {
  Report report;
  scatter(Scene(recipe), {}, &report);
  Surface& land = recipe.surfaces["land"];
  Model model = *land.model;
  Vec3& vertex = model.primitives[0].positions[8 * 17 + 4 + dice.below(9)];
  vertex.y += 1;
  const Point at{land.position.x + vertex.x, 0, land.position.z + vertex.z};
  land.model = std::make_shared<const Model>(model);
  const Items changes = differences(whole, scatter_items(recipe));
  EXPECT_FALSE(changes.empty());
  for (const Item& item : changes) {
    ASSERT_NE(item.layer, "moss");
    const double reach = report.layers[item.layer == "trees" ? 0 : 1].reach;
    EXPECT_LE(std::max(std::abs(item.position.x - at.x), std::abs(item.position.z - at.z)),
              2.5 + reach);
  }
}

TEST_P(SurfacePromises, MovingABlockerChangesOnlyWhatIsNearIt) {
  Point& bridge = recipe.surfaces["bridge"].position;
  bridge.y -= 2;
  const Items changes = differences(whole, scatter_items(recipe));
  EXPECT_FALSE(changes.empty());
  for (const Item& item : changes) {
    EXPECT_LE(std::abs(item.position.z - bridge.z), 2 + 2.0) << item;
  }
}

TEST_P(SurfacePromises, RaisingTheDensityOnlyAdds) {
  for (const std::size_t index : {0, 2}) {
    Recipe denser = recipe;
    Layer& layer = denser.layers[index];
    layer.density = layer.density.value_or(0) * 1.4;
    const Items before = of_layer(whole, layer.name);
    const Items after = of_layer(scatter_items(denser), layer.name);
    EXPECT_GT(after.size(), before.size());
    EXPECT_EQ(differences(before, after).size(), after.size() - before.size());
  }
}

TEST_P(SurfacePromises, AMaskChangesWholeCoverOnlyWhereItChanges) {
  SharedRaster& weights = recipe.masks["m"].weights;
  weights = changed(*weights, [](int column, int, float value) { return column == 6 ? 0 : value; });
  const Items changes =
      differences(of_layer(whole, "moss"), of_layer(scatter_items(recipe), "moss"));
  EXPECT_FALSE(changes.empty());
  for (const Item& item : changes) {
    EXPECT_LE(std::abs(item.position.x - (region.x0 + 12)), 2);
  }
}

TEST_P(SurfacePromises, ThingsStandOnTheTriangles) {
  const std::vector<Corners> all = triangles_of(recipe, {"land", "house", "bridge", "ball"});
  // Half of the sites have the same land as a heightmap.
  Recipe own = recipe;
  own.layers.resize(1);
  if (GetParam() % 2 == 1) {
    own.terrain = hills(GetParam(), 17, 17, {2.5, 2.5}, own.surfaces["land"].position);
    own.surfaces.erase("land");
    own.layers[0].surfaces.on = {"terrain", "house", "bridge", "ball"};
  }
  own.layers[0].density = 0.2;
  const Region inner{region.x0 + 1, region.z0 + 1, region.x1 - 1, region.z1 - 1};
  for (const Item& item : scatter_items(own, {.region = inner})) {
    double highest = -1e9;
    const double radius = item.footprint / item.scale.x;
    for (int i = 0; i < 24; ++i) {
      const double out = radius * (i % 3 + 1) / 3 * 0.999;
      const Point p =
          place_point(item, {out * std::cos(i * M_PI / 12), 0, out * std::sin(i * M_PI / 12)});
      const std::optional<double> ground = top_of(all, p.x, p.z);
      ASSERT_TRUE(ground) << item;
      highest = std::max(highest, p.y - ground.value_or(0));
    }
    EXPECT_LE(highest, 0.003) << item;
  }
  const std::vector<Corners> covered = triangles_of(recipe, {"house", "ball"});
  for (const Item& item : of_layer(whole, "moss")) {
    EXPECT_TRUE(stands_square_on(covered, item)) << item;
  }
}

TEST_P(SurfacePromises, ARebuildNoticesAChangedSurfaceAndComputesOnlyNearIt) {
  const TempFolder folder;
  const auto build = [&] {
    const BuildReport report =
        build_world(Scene(recipe), folder / "world", {.cell_size = 8, .format = "strew"});
    Layout built{report.world.info};
    Warnings warnings;
    for (const WorldCell& cell : report.world.cells) {
      append(built.instances, read_cell(report.world, cell, warnings));
    }
    const Items now = scatter_items(recipe);
    EXPECT_EQ(differences(items_of(built), now), Items{});
    return static_cast<double>(report.cells_computed) / static_cast<double>(report.cells_covered);
  };
  build();
  recipe.surfaces["bridge"].position.y -= 2;
  EXPECT_LT(build(), 0.6);
  recipe.surfaces["ball"].position.x += 1;
  build();
}

TEST_P(SurfacePromises, AnEmptyLayerSaysWhy) {
  const auto warning_of = [](const Recipe& changed_recipe) {
    Report report;
    scatter(Scene(changed_recipe), {}, &report);
    return report.warnings.size() == 1 ? report.warnings[0].text() : "";
  };
  Recipe roofed = recipe;
  (roofed.surfaces["sky"] = block({-9, 200, -9}, {50, 201, 50})).position =
      recipe.surfaces["land"].position;
  roofed.layers[0].surfaces.on = {"land"};
  roofed.layers[1].surfaces.blocked_by = {{"sky", 1000}};
  roofed.surfaces["bridge"].blocks = false;
  EXPECT_NE(warning_of(roofed).find("blocked by sky"), std::string::npos) << warning_of(roofed);
  recipe.layers[GetParam() % 3].surfaces.trace = Range{-9000, -8000};
  EXPECT_NE(warning_of(recipe).find("trace range"), std::string::npos) << warning_of(recipe);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SurfacePromises, testing::Range<std::uint64_t>(0, 6));

TEST(SurfaceSettings, AFaultNamesItsKeyAndItsFix) {
  const auto refused = [](std::initializer_list<std::string_view> phrases,
                          const std::function<void(Recipe&, LayerSurfaces&)>& spoil) {
    Recipe recipe = random_site(1);
    spoil(recipe, recipe.layers[2].surfaces);
    EXPECT_TRUE(fails_with(ErrorKind::usage, phrases, [&] { return Scene(recipe); }));
  };
  refused({"layers[2].on[0]", "house"}, [](Recipe&, auto& use) { use.on = {"hous"}; });
  refused({"blocked_by.terrain", "no heightmap"}, [](Recipe&, auto& use) {
    use.blocked_by = {{"terrain", 1}};
  });
  refused({"materials.Stone"}, [](Recipe&, auto& use) { use.materials = {{"Stone", 1}}; });
  refused({"vertex_color", "COLOR_0"}, [](Recipe&, auto& use) { use.vertex_color.emplace(); });
  refused({"grid_size", "spacing"}, [](Recipe& all, auto&) { all.layers[2].grid_size = 1; });
  refused({"y_offset"}, [](Recipe& all, auto&) { all.layers[2].style.y_offset = Range{1, 1}; });
  refused({"facing", "slope"}, [](Recipe& all, auto&) {
    all.layers[0].surfaces.facing = Range{0, 9};
  });
  refused({"surfaces.ball.scale"}, [](Recipe& all, auto&) { all.surfaces["ball"].scale.y = 0; });
  refused({"surfaces.ball", "vertex"},
          [](Recipe& all, auto&) { all.surfaces["ball"].position.y = 2e5; });
  refused({"surfaces.ball", "0 triangles"},
          [](Recipe& all, auto&) { all.surfaces["ball"] = surface_of({}); });
  refused({"surfaces.ball", "well formed"}, [](Recipe& all, auto&) {
    all.surfaces["ball"] = surface_of({{{.positions = {{}}, .indices = {0, 0, 7}}}});
  });
  refused({"surfaces.terrain", "heightmap"},
          [](Recipe& all, auto&) { all.surfaces["terrain"] = all.surfaces["ball"]; });
}

}  // namespace
}  // namespace strew::test
