#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "strew/editor.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "surface/meshes.hpp"

namespace strew::test {
namespace {

using Where = std::function<bool(const Point&)>;

double count_of(const Items& items, const Where& where) {
  return static_cast<double>(std::count_if(items.begin(), items.end(),
                                           [&](const Item& item) { return where(item.position); }));
}

Where over(const Region& r) {
  return [r](const Point& p) { return p.x > r.x0 && p.x < r.x1 && p.z > r.z0 && p.z < r.z1; };
}

Recipe on_surface(Surface surface, Cover cover, std::optional<double> density = {}) {
  Recipe recipe = one_layer({});
  recipe.surfaces["it"] = std::move(surface);
  recipe.layers[0].surfaces.cover = cover;
  recipe.layers[0].density = density;
  recipe.layers[0].style.footprint = 0;
  return recipe;
}

// A roof 3 m up, a road 2 cm thick and a bridge 10 m up, over flat ground.
Recipe village() {
  Recipe recipe = one_layer(terrain_of([](double, double) { return 0; }, 41, 41));
  recipe.surfaces["roof"] = block({5, 3, 5}, {15, 3.2F, 15});
  recipe.surfaces["road"] = block({20, -0.01F, 0}, {24, 0.01F, 40});
  recipe.surfaces["bridge"] = block({30, 10, 0}, {36, 11, 50});
  for (auto& [name, surface] : recipe.surfaces) {
    surface.blocks = false;
  }
  recipe.layers[0].density = 2;
  return recipe;
}

TEST(Above, AHeightmapAndItsTrianglesAgree) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Point origin = seed % 2 == 0 ? Point{-20, 3, 7} : Point{5e6, 800, -5e6};
    Recipe map = one_layer(hills(seed, 40, 33, {1.5, 2}, origin));
    Layer& layer = map.layers[0];
    layer.assets = {spike("wide", 1.2F, 9), spike("thin")};
    layer.spacing = 1;
    layer.slope = Band{{0, 35}};
    layer.style = {.tilt = 10, .align = 0.5, .sink = seed < 4};
    Recipe mesh = map;
    mesh.terrain = {};
    mesh.surfaces["land"] = mesh_of(map.terrain);
    EXPECT_EQ(Scene(mesh).info().region, Scene(map).info().region);
    // Only a heightmap lets a footprint hang over its edge.
    const Region inner{origin.x + 1.3, origin.z + 1.3, origin.x + 57.2, origin.z + 62.7};
    const Items a = scatter_items(map, {.region = inner});
    const Items b = scatter_items(mesh, {.region = inner});
    ASSERT_GT(a.size(), 300U);
    ASSERT_EQ(a.size(), b.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
      ASSERT_EQ(a[i].id, b[i].id);
      ASSERT_EQ(map_distance(a[i].position, b[i].position), 0);
      ASSERT_NEAR(a[i].position.y, b[i].position.y, seed < 4 ? 0.002 : kPositionStep);
      ASSERT_NEAR(tilt_of(a[i]), tilt_of(b[i]), 0.05);
    }
  }
}

TEST(Above, NoRaySlipsBetweenTriangles) {
  Recipe recipe = on_surface(mesh_of(hills(1, 41, 41, {0.5, 0.5})), Cover::above);
  recipe.layers[0].grid_size = 0.5;
  recipe.layers[0].jitter = 0;
  for (const double shift : {0.0, 0.25}) {  // On the diagonals, then on the vertices.
    recipe.surfaces["it"].position = {shift, 0, shift};
    EXPECT_EQ(scatter_items(recipe).size(), 1600U);
  }
}

TEST(Above, NoGrassUnderARoofOrThroughARoadButUnderABridge) {
  Recipe recipe = village();
  const Items open = scatter_items(recipe);
  recipe.layers[0].surfaces.blocked_by = {{"roof", 5}, {"road", 5}, {"bridge", 5}};
  const Items expected = only(open, [](const Item& item) {
    const Point& p = item.position;
    const double to_roof =
        std::hypot(std::max({5 - p.x, p.x - 15, 0.0}), std::max({5 - p.z, p.z - 15, 0.0}));
    return std::min(to_roof, std::abs(p.x - 22) - 2) > item.footprint;
  });
  EXPECT_GT(count_of(expected, over({30, 0, 36, 40})), 400);
  EXPECT_EQ(differences(scatter_items(recipe), expected), Items{});
  recipe.layers[0].surfaces.blocked_by["bridge"] = 10.5;
  EXPECT_EQ(count_of(scatter_items(recipe), over({30, 0, 36, 40})), 0);
}

TEST(Above, AWallBlocksAFootprintThatItOnlyGrazes) {
  Recipe recipe = village();
  recipe.surfaces = {
      {"wall",
       surface_of({{{.positions = {{9, -9, 0}, {9, -9, 30}, {9, 90, 0}}, .indices = {0, 1, 2}}}})}};
  recipe.surfaces["wall"].blocks = false;
  const Items open = scatter_items(recipe);
  recipe.layers[0].surfaces.blocked_by = {{"wall", 1}};
  const Items lost = differences(open, scatter_items(recipe));
  EXPECT_EQ(count_of(lost, over({8.75, 0, 9.25, 27})), count_of(open, over({8.75, 0, 9.25, 27})));
  EXPECT_EQ(count_of(lost, over({8.75, 0, 9.25, 27.6})), lost.size());
  EXPECT_GT(lost.size(), 10U);
}

TEST(Above, TheTopmostHitWithinTheTraceRangeWins) {
  Recipe recipe = village();
  LayerSurfaces& use = recipe.layers[0].surfaces;
  use.on = {"terrain", "roof", "bridge"};
  use.blocked_by = {{"roof", 2}};
  const auto heights_in = [&](const Region& region) {
    std::map<double, int> heights;
    for (const Item& item : scatter_items(recipe, {.region = region})) {
      ++heights[std::round(item.position.y * 10) / 10];
    }
    return heights.size() == 1 ? heights.begin()->first : -1;
  };
  EXPECT_EQ(heights_in({5, 5, 15, 15}), 3.2);  // None hangs over the eaves.
  EXPECT_EQ(heights_in({30, 0, 36, 40}), 11);
  EXPECT_EQ(heights_in({0, 40, 40, 50}), 11);  // Past the terrain's edge.
  use.trace = Range{-1, 10.5};                 // It cuts through the deck.
  EXPECT_EQ(heights_in({30, 0, 36, 40}), 0);
  use.trace = Range{1, 5};
  EXPECT_EQ(heights_in({0, 0, 40, 50}), 3.2);
}

TEST(Masks, MaterialsAndVertexColoursMultiplyTheDensity) {
  Model model{.materials = {{.name = "Stone"}, {.name = "Wood"}, {.name = "Iron"}}};
  for (int i = 0; i < 3; ++i) {
    const auto x = static_cast<float>(20 * i);
    model.primitives.push_back(
        {.material = i,
         .positions = {{x, 0, 0}, {x + 20, 0, 0}, {x, 0, 20}, {x + 20, 0, 20}},
         .indices = {0, 2, 3, 0, 3, 1},
         .attributes = {{"COLOR_0", 3, {1, 0, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1}}}});
  }
  for (const Cover cover : {Cover::above, Cover::whole}) {
    Recipe recipe = on_surface(surface_of(model), cover, 8);
    recipe.surfaces["it"].scale.y = cover == Cover::above ? 1 : -1;
    LayerSurfaces& use = recipe.layers[0].surfaces;
    use.materials = {{"Stone", 1}, {"Wood", 0.25}};
    Items items = scatter_items(recipe);
    EXPECT_NEAR(count_of(items, over({0, 0, 20, 20})), 3200, 200);
    EXPECT_NEAR(count_of(items, over({20, 0, 40, 20})), 800, 100);
    EXPECT_EQ(count_of(items, over({40, 0, 60, 20})), 0);
    use.materials.clear();
    use.vertex_color = {ColorChannel::g, true};
    items = scatter_items(recipe);
    EXPECT_NEAR(count_of(items, over({0, 0, 60, 10})), 3600, 200);
    EXPECT_NEAR(count_of(items, over({0, 10, 60, 20})), 1200, 120);
  }
}

TEST(Whole, EveryFaceGetsTheDensityAndTheSpacing) {
  Recipe recipe = on_surface(block({0, 0, 0}, {20, 20, 20}), Cover::whole, 4);
  for (const double spacing : {0.0, 0.2, 0.35}) {
    recipe.layers[0].spacing = spacing;
    const Items items = scatter_items(recipe);
    for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
      for (const double side : {0.0, 20.0}) {
        EXPECT_NEAR(count_of(items, [&](const Point& p) { return p.*axis == side; }), 1600, 140);
      }
    }
    EXPECT_NEAR(static_cast<double>(items.size()), 9600, 290);
    EXPECT_GE(least_distance_in_space(items), spacing);
    const std::vector<Corners> faces = triangles_of(recipe, {"it"});
    EXPECT_TRUE(std::all_of(items.begin(), items.end(),
                            [&](const Item& item) { return stands_square_on(faces, item); }));
  }
}

TEST(Whole, SpacingHoldsAcrossSquaresAtFullDensity) {
  Recipe recipe = on_surface(ball(9, {}), Cover::whole);
  recipe.layers[0].spacing = 0.16;
  const Items items = scatter_items(recipe);  // Four squares meet at its centre.
  EXPECT_GT(items.size(), 21000U);
  EXPECT_GE(least_distance_in_space(items), 0.16);
}

TEST(Whole, ALoneWallTakesACount) {
  Recipe recipe = on_surface(
      surface_of({{{.positions = {{3, 0, 0}, {3, 40, 0}, {3, 0, 40}}, .indices = {0, 1, 2}}}}),
      Cover::whole);
  recipe.layers[0].count = 777;
  recipe.layers[0].slope = Band{{80, 90}};
  EXPECT_EQ(scatter_items(recipe).size(), 777U);
}

TEST(Whole, FacingAndTheTerrainChooseFaces) {
  Recipe recipe = village();
  recipe.surfaces = {{"tower", block({5, -5, 5}, {10, 5, 10})}};
  LayerSurfaces& use = recipe.layers[0].surfaces;
  use = {.cover = Cover::whole, .facing = Range{100, 180}};
  Items items = scatter_items(recipe);
  EXPECT_GT(items.size(), 25U);
  EXPECT_EQ(count_of(items, [](const Point& p) { return p.y != -5; }), 0);
  use = {.blocked_by = {{"terrain", 100}}, .cover = Cover::whole, .facing = Range{90, 180}};
  items = scatter_items(recipe);
  EXPECT_NEAR(static_cast<double>(items.size()), 200, 45);
  EXPECT_EQ(count_of(items, [](const Point& p) { return p.y < 0 || p.y == 5; }), 0);
}

TEST(Edits, AStrokeCanBeLimitedToSurfaces) {
  Recipe recipe = village();
  recipe.layers[0].surfaces.on = {"terrain", "roof", "bridge"};
  const Items before = scatter_items(recipe);
  Stroke stroke{.tool = Tool::erase,
                .layers = {{"trees"}},
                .surfaces = {"roof"},
                .brush = {.path = {{20, 0, 20}}, .radius = 99}};
  Editor editor(recipe);
  editor.apply(stroke);
  const auto off_roof = [](const Item& item) { return std::abs(item.position.y - 3.2) > 0.1; };
  ASSERT_LT(only(before, off_roof).size(), before.size() - 100);
  EXPECT_EQ(differences(items_of(scatter(editor.scene())), only(before, off_roof)), Items{});
  stroke.surfaces = {"terrain"};
  editor.apply(stroke);
  EXPECT_EQ(items_of(scatter(editor.scene())),
            only(before, [](const Item& item) { return item.position.y == 11; }));
  stroke.surfaces = {"rof"};
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"rof", "roof"}, [&] { editor.apply(stroke); }));
}

TEST(Edits, PinnedInstancesStayOnRoofsAndWalls) {
  const Recipe recipe = random_site(1);
  const Items before = scatter_items(recipe);
  Editor editor(recipe);
  for (const Layer& layer : recipe.layers) {
    std::vector<std::uint64_t> ids;
    for (const Item& item : of_layer(before, layer.name)) {
      ids.push_back(item.id);
    }
    ids.resize(30);
    editor.edit(layer.name, ids, {});
  }
  EXPECT_EQ(differences(items_of(scatter(editor.scene())), before), Items{});
}

TEST(SurfaceCommands, WorkWithoutAHeightmap) {
  const TempFolder folder;
  write_model(folder / "wall.glb", *block({0, 0, 0}, {8, 3, 8}).model);
  folder.write("site.json", R"({
    "surfaces": {"a": "wall.glb", "b": {"mesh": "wall.glb", "position": [20, 1, 0], "scale": 2}},
    "layers": [{"name": "grass", "assets": ["builtin:grass"], "density": 2},
               {"name": "moss", "assets": ["builtin:grass"], "spacing": 1, "cover": "whole"}]})");
  const auto run = [&](const std::vector<std::string>& arguments) {
    const CliResult result = run_cli(folder.path(), arguments);
    EXPECT_EQ(result.status, 0) << arguments[0] << ": " << result.err;
    return result.out;
  };
  EXPECT_NE(run({"inspect", "site.json"}).find("x 0 to 36, z 0 to 16"), std::string::npos);
  run({"preview", "site.json", "-o", "map.png"});
  run({"erase", "site.json", "--layer", "grass", "--at", "0,0", "--radius", "99", "--surface",
       "a"});
  run({"scatter", "site.json", "-o", "all.glb", "--terrain"});
  Warnings warnings;
  const Items grass = of_layer(items_of(read_layout(folder / "all.glb", warnings)), "grass");
  EXPECT_GT(grass.size(), 300U);
  EXPECT_EQ(count_of(grass, [](const Point& p) { return p.y != 7; }), 0);
  const SharedModel b = load_model(folder / "all.glb", {.node = "b", .in_place = true}, warnings);
  EXPECT_EQ(bounds_of(*b), (Bounds{{20, 1, 0}, {36, 7, 16}}));

  folder.write("wall.glb", "glTF");
  const CliResult damaged = run_cli(folder.path(), {"scatter", "site.json", "-o", "all.glb"});
  EXPECT_EQ(damaged.status, 3);
  EXPECT_NE(damaged.err.find("surfaces.a.mesh"), std::string::npos) << damaged.err;
}

}  // namespace
}  // namespace strew::test
