// Seating, units, axes and origins, on models made for each case.

#include <gtest/gtest.h>

#include "seating/oracle.hpp"
#include "strew/audit.hpp"
#include "strew/editor.hpp"
#include "support/errors.hpp"
#include "wind/synthetic.hpp"

namespace strew::test {
namespace {

using synthetic::add_card;
using synthetic::add_tube;

Asset asset_of(Model model, const char* name = "model") {
  return {.mesh = std::string(name) + ".glb",
          .model = std::make_shared<const Model>(std::move(model))};
}

Model moved(Model model, const std::function<Vec3(Vec3)>& move) {
  for (Primitive& primitive : model.primitives) {
    std::transform(primitive.positions.begin(), primitive.positions.end(),
                   primitive.positions.begin(), move);
  }
  return model;
}

Model scaled(Model model, float factor) {
  return moved(std::move(model), [&](Vec3 p) {
    return Vec3{p.x * factor, p.y * factor, p.z * factor};
  });
}

// 20 m tall, with a trunk of radius 0.3 m and a cone of needles from `skirt` up. It has no names.
Model spruce(float skirt = 3) {
  Model model{.primitives = {{}}};
  add_tube(model.primitives[0], {}, {0, 6, 0}, 0.3F, 0.3F, 8, 1);
  add_tube(model.primitives[0], {0, skirt, 0}, {0, 20, 0}, 4, 0.01F, 8, 1);
  return model;
}

// 3 m across and 0.4 m high.
Model slab() {
  Model model{.primitives = {{}}};
  add_tube(model.primitives[0], {}, {0, 0.4F, 0}, 1.5F, 1.4F, 8, 1);
  add_tube(model.primitives[0], {0, 0.4F, 0}, {0, 0.41F, 0}, 1.4F, 0.001F, 8, 1);
  return model;
}

Model tuft() {
  Model model{.primitives = {{}}};
  add_card(model.primitives[0], {}, {0.01F, 0.45F, 0});
  add_card(model.primitives[0], {}, {0, 0.45F, 0.3F});
  return model;
}

AssetInfo placed(const Asset& asset) {
  return Scene(Incline{}.recipe(asset)).info().layers[0].assets[0];
}

double tilt_on_slope(const Asset& asset) {
  return tilt_of(scatter_items(Incline{20, 1}.recipe(asset)).at(0));
}

void expect_box_near(const Bounds& a, const Bounds& b) {
  EXPECT_LT(synthetic::norm(a.min - b.min) + synthetic::norm(a.max - b.max), 0.01);
}

// 3 m long and 0.5 m thick.
Model log_model() {
  Model model{.primitives = {{}}};
  add_tube(model.primitives[0], {0, 0.25F, -1.5F}, {0, 0.25F, 1.5F}, 0.25F, 0.25F, 8, 1);
  add_tube(model.primitives[0], {0, 0.25F, 1.5F}, {0, 0.25F, 1.51F}, 0.25F, 0.0F, 8, 1);
  add_tube(model.primitives[0], {0, 0.25F, -1.51F}, {0, 0.25F, -1.5F}, 0.0F, 0.25F, 8, 1);
  return model;
}

Recipe wood_on_bumps(double height) {
  const auto bumps = [=](double x, double z) {
    return 0.3 * x + height * std::sin(x * 0.9) * std::sin(z * 0.7);
  };
  return {.terrain = terrain_of(bumps, 61, 61),
          .layers = {{.name = "all",
                      .assets = {asset_of(log_model(), "log"), asset_of(spruce(), "spruce")},
                      .spacing = 3}}};
}

// Between the ground and the log's axis, which is 0.25 m over its underside.
Range axis_heights(const Terrain& terrain, const Item& log) {
  Range heights{HUGE_VAL, -HUGE_VAL};
  for (int step = -6; step <= 6; ++step) {
    const Point at = place_point(log, {0, 0.25, step / 4.0});
    const double height = at.y - ground_height(terrain, at.x, at.z);
    heights = {std::min(heights.min, height), std::max(heights.max, height)};
  }
  return heights;
}

bool is_inner_log(const Item& item) {
  const auto [x, y, z] = item.position;
  return item.asset == "log" && std::min(x, z) > 2 && std::max(x, z) < 58;
}

TEST(Lying, LogsAmongTreesLieAcrossBumps) {
  const Recipe recipe = wood_on_bumps(0.3);
  const Items items = scatter_items(recipe);
  const Items logs = only(items, is_inner_log);
  EXPECT_GT(10 * logs.size(), 9 * only(scatter_items(wood_on_bumps(0)), is_inner_log).size());
  for (const Item& log : logs) {
    const Range heights = axis_heights(recipe.terrain, log);
    EXPECT_TRUE(heights.min > 0 && heights.min < 0.3) << heights.min << log;
  }
  EXPECT_EQ(check(Scene(recipe)).total(), 0U);
  const Region half{0, 0, 31, 60};
  EXPECT_EQ(scatter_items(recipe, {.region = half}),
            only(items, [&](const Item& item) { return item.position.x < half.x1; }));
}

TEST(Lying, CheckLetsALogLieAlongAHole) {
  const auto holed = [](double x, double /*z*/) {
    return std::fmod(x, 10) == 5 ? std::nan("") : 0;
  };
  const Scene scene(
      {.terrain = terrain_of(holed, 61, 61),
       .layers = {{.name = "all", .assets = {asset_of(log_model(), "log")}, .spacing = 2}}});
  const Layout layout = scatter(scene);
  const auto is_by_hole = [](const Item& log) {
    return std::abs(std::fmod(log.position.x, 10) - 5) < 2;
  };
  EXPECT_GT(only(items_of(layout), is_by_hole).size(), 5U);
  EXPECT_EQ(check(scene, layout).total(), 0U);
  Recipe whole = scene.recipe();
  whole.terrain = flat_terrain(60);
  EXPECT_GT(check(scene, scatter(Scene(whole))).count(Fault::floating), 50U);
}

TEST(Lying, ATiltTakesNothingAway) {
  for (const Model& model : {log_model(), slab()}) {
    Recipe recipe = Incline{}.recipe(asset_of(model));
    recipe.layers[0].count.reset();
    recipe.layers[0].spacing = 3;
    const std::size_t level = scatter_items(recipe).size();
    recipe.layers[0].style.tilt = 10;
    const Items tilted = scatter_items(recipe);
    EXPECT_EQ(tilted.size(), level);
    EXPECT_GT(only(tilted, [](const Item& item) { return tilt_of(item) > 5; }).size(), level / 2);
  }
}

TEST(Lying, ALockChangesNothingAndAMovedLogLiesAgain) {
  const Recipe recipe = wood_on_bumps(0.3);
  const Items before = scatter_items(recipe);
  Editor editor(recipe);
  editor.lock({0, 0, 60, 60}, {});
  EXPECT_EQ(differences(items_of(scatter(editor.scene())), before), Items{});
  editor.undo();
  std::vector<std::uint64_t> ids;
  std::ranges::transform(only(before, is_inner_log), std::back_inserter(ids), &Item::id);
  editor.edit("all", ids, {.move = Point{1.9, 0, 1.7}});
  for (const Item& log : only(items_of(scatter(editor.scene())), is_inner_log)) {
    const Range heights = axis_heights(recipe.terrain, log);
    EXPECT_TRUE(heights.min > -0.05 && heights.min < 0.35) << heights.min << log;
  }
}

TEST(Base, IsTheTrunkHoweverLowTheNeedlesStart) {
  for (const float skirt : {0.1F, 0.5F, 0.9F, 1.1F}) {
    EXPECT_NEAR(placed(asset_of(spruce(skirt))).footprint, 0.3, 0.01) << skirt;
  }
}

TEST(Base, IsAllThatIsNearTheGroundForWhatDoesNotSink) {
  Asset asset = asset_of(spruce(0.5F));
  asset.style.sink = false;
  EXPECT_NEAR(placed(asset).footprint, 4, 0.01);
}

TEST(Base, IsNotTheTipsOfFronds) {
  for (const float spread : {0.0F, 0.02F}) {
    EXPECT_LT(placed(asset_of(synthetic::fern({}, spread).model)).footprint, 0.1) << spread;
  }
}

TEST(Base, HoldsEveryLeg) {
  Model stilts = moved(spruce(), [](Vec3 p) { return Vec3{p.x, p.y + 3, p.z}; });
  for (const float turns : {0.0F, 0.33F, 0.67F}) {
    add_tube(stilts.primitives[0], synthetic::compass(turns) * 2, {0, 3.2F, 0}, 0.2F, 0.2F);
  }
  EXPECT_GT(placed(asset_of(stilts)).footprint, 2);
}

TEST(Align, ASlabLiesUnlessTheRecipeSaysHowItStands) {
  Asset asset = asset_of(slab());
  EXPECT_NEAR(tilt_on_slope(asset), 20, 0.1);
  for (const Style& style : {Style{.align = 0}, Style{.footprint = 1}, Style{.sink = false}}) {
    asset.style = style;
    EXPECT_NEAR(tilt_on_slope(asset), 0, 0.1);
  }
  EXPECT_NEAR(tilt_on_slope(asset_of(spruce())), 0, 0.1);
  EXPECT_NEAR(tilt_on_slope({.mesh = "builtin:rock"}), 0, 0.1);
}

TEST(Align, AReplacementLeansAsItsOwnShapeNeeds) {
  Editor editor(Incline{20, 1}.recipe(asset_of(spruce(), "tree")));
  editor.replace_asset("all", "tree", asset_of(slab(), "slab"));
  const Items items = items_of(scatter(editor.scene()));
  ASSERT_FALSE(items.empty());
  EXPECT_EQ(items[0].asset, "slab");
  EXPECT_NEAR(tilt_of(items[0]), 20, 0.1);
}

TEST(Check, JudgesBurialByTheTrianglesAndAllowsWhatIsAskedFor) {
  Asset asset = asset_of(slab());
  const auto buried = [&](double degrees) {
    return check(Scene(Incline{degrees, 1}.recipe(asset))).count(Fault::buried);
  };
  EXPECT_EQ(buried(20), 0U);
  asset.style = {.y_offset = Range{-0.3, -0.3}};
  EXPECT_EQ(buried(20), 0U);
  asset.style = {.tilt = 12};
  EXPECT_EQ(buried(20), 0U);
  asset.style = {.align = 0};
  EXPECT_EQ(buried(0), 0U);
  EXPECT_GT(buried(20), 8U);
}

TEST(Origin, APlantAwayFromItsOriginIsBroughtOntoIt) {
  for (const Vec3 shift :
       {Vec3{12, 0, 0}, Vec3{-2, 0, 1}, Vec3{30, 7, -5}, Vec3{0, -10, 0}, Vec3{3, -50, 0}}) {
    Asset asset = asset_of(moved(spruce(), [&](Vec3 p) { return p + shift; }));
    expect_box_near(placed(asset).bounds, bounds_of(spruce()));
    EXPECT_NEAR(placed(asset).footprint, 0.3, 0.01);
    asset.recentre = asset.rebase = false;
    EXPECT_EQ(placed(asset).bounds, bounds_of(*asset.model));
  }
}

TEST(Origin, ABushAboutItsOriginIsRaisedAndARockStaysBedded) {
  const Model centred = moved(slab(), [](Vec3 p) { return Vec3{p.x, 5 * p.y - 1, p.z}; });
  EXPECT_NEAR(placed(asset_of(centred, "bush")).bounds.min.y, 0, 1e-6);
  EXPECT_NEAR(placed(asset_of(centred, "rock")).bounds.min.y, -1, 1e-6);
}

TEST(Origin, AnOriginAtTheRimOfTheBaseStays) {
  const Asset asset = asset_of(moved(slab(), [](Vec3 p) { return Vec3{p.x + 1.5F, p.y, p.z}; }));
  EXPECT_EQ(placed(asset).model, asset.model);
}

TEST(Up, AModelOnItsSideStopsUntilEitherKeyIsGiven) {
  for (const auto& [up, key] :
       {std::pair{UpAxis::z, R"("up": "z")"}, std::pair{UpAxis::minus_z, R"("up": "-z")"}}) {
    const float sign = up == UpAxis::z ? 1 : -1;
    for (const Model& model : {spruce(), slab(), synthetic::fern({}, 0.02F).model}) {
      Asset asset = asset_of(moved(model, [&](Vec3 p) {
        return Vec3{p.x, -sign * p.z, sign * p.y};
      }));
      EXPECT_TRUE(fails_with(ErrorKind::usage, {"assets[0]", key}, [&] { placed(asset); }));
      asset.up = up;
      expect_box_near(placed(asset).bounds, bounds_of(model));
      asset.up = UpAxis::y;
      EXPECT_NO_THROW(placed(asset));
    }
  }
}

TEST(Up, ALogThatLiesAlongZFromItsOriginIsLeftAlone) {
  Model log{.primitives = {{}}};
  add_tube(log.primitives[0], {}, {0.2F, 0, 4}, 0.3F, 0.25F);
  EXPECT_NO_THROW(placed(asset_of(log)));
}

TEST(Units, CentimetresStopUntilEitherKeyIsGiven) {
  for (Asset asset : {asset_of(scaled(spruce(), 100)), asset_of(scaled(tuft(), 100)),
                      asset_of(scaled(spruce(), 1), "WildFlower")}) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {"assets[0]", R"("unit_scale": 0.01)"},
                           [&] { placed(asset); }));
    for (const double unit : {0.01, 1.0}) {
      asset.unit_scale = unit;
      EXPECT_NEAR(placed(asset).bounds.max.y, bounds_of(*asset.model).max.y * unit, 1e-3);
    }
    asset.unit_scale.reset();
    asset.style.scale = Scale{.x = {0.01, 0.012}};
    EXPECT_EQ(placed(asset).model, asset.model);
  }
}

TEST(Units, AnExportersUnitServesOnlyWhereMetresCannotBeRight) {
  for (const float factor : {1.0F, 100.0F}) {
    Model model = scaled(spruce(), factor);
    model.exporter_unit = 0.01;
    expect_box_near(placed(asset_of(model)).bounds, bounds_of(spruce()));
  }
}

TEST(Units, ALevelFromAnotherFileHasItsOwn) {
  Asset asset = asset_of(moved(scaled(spruce(), 100), [](Vec3 p) {
    return Vec3{p.x + 1200, p.y, p.z};
  }));
  asset.unit_scale = 0.01;
  const SharedModel metres = std::make_shared<const Model>(spruce());
  asset.lods = {{.mesh = "alike.glb", .model = asset.model, .distance = 10},
                {.mesh = "metres.glb", .model = metres, .distance = 20},
                {.mesh = "builtin:pine", .distance = 30},
                {.mesh = "given.glb", .model = metres, .distance = 40, .unit_scale = 0.5}};
  const std::vector<LodInfo> lods = placed(asset).lods;
  expect_box_near(bounds_of(*lods[0].model), bounds_of(spruce()));
  expect_box_near(bounds_of(*lods[1].model), bounds_of(spruce()));
  expect_box_near(bounds_of(*lods[2].model), bounds_of(*builtin_model("pine")));
  EXPECT_NEAR(bounds_of(*lods[3].model).max.y, 10, 0.01);
}

}  // namespace
}  // namespace strew::test
