// Fitted shapes, judged by plain geometry that shares nothing with the fitter.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>
#include <sstream>

#include "collide/collide.hpp"
#include "math/vector.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

// A closed surface through level circles, each a centre and a radius.
Primitive tube(const std::vector<std::pair<Vec3, float>>& circles, const std::string& node = "") {
  constexpr std::uint32_t kSides = 10;
  Primitive mesh{.node = node};
  for (const auto& [centre, radius] : circles) {
    for (std::uint32_t side = 0; side < kSides; ++side) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(side) / kSides;
      const auto at = static_cast<std::uint32_t>(mesh.positions.size());
      const std::uint32_t next = at - side + (side + 1) % kSides;
      mesh.positions.push_back(centre + Vec3{std::cos(angle), 0, -std::sin(angle)} * radius);
      if (at >= kSides) {
        mesh.indices.insert(mesh.indices.end(),
                            {at - kSides, next - kSides, next, at - kSides, next, at});
      }
    }
  }
  const auto last = static_cast<std::uint32_t>(mesh.positions.size()) - kSides;
  for (std::uint32_t side = 1; side + 1 < kSides; ++side) {
    mesh.indices.insert(mesh.indices.end(),
                        {0, side + 1, side, last, last + side, last + side + 1});
  }
  return mesh;
}

Primitive crown_at(const Vec3& foot, const std::string& node = "") {
  return tube({{foot, 0.5F},
               {foot + Vec3{0, 0.5F, 0}, 3},
               {foot + Vec3{0, 3, 0}, 3},
               {foot + Vec3{0, 4, 0}, 0.5F}},
              node);
}

Recipe solid_recipe(Asset asset, Collision collision = true) {
  Recipe recipe = one_layer(flat_terrain(64));
  asset.style.collision = collision;
  recipe.layers[0].assets = {std::move(asset)};
  recipe.layers[0].spacing = 20;
  return recipe;
}

AssetInfo solid(Asset asset, Collision collision = true) {
  return Scene(solid_recipe(std::move(asset), collision)).info().layers[0].assets[0];
}

// With no name that tells what it is.
Asset thing(std::vector<Primitive> parts) {
  return {.name = "thing",
          .model = std::make_shared<const Model>(Model{std::move(parts)}),
          .recentre = false};
}

// How far outside a point is; below zero inside. A cylinder counts as a capsule.
double gap_to(const Collider& collider, const Vec3& point) {
  if (collider.shape == CollisionShape::hull) {
    double most = -HUGE_VAL;
    for (std::size_t i = 0; i < collider.triangles.size(); i += 3) {
      const auto at = [&](std::size_t k) {
        return to_point(collider.points[collider.triangles[i + k]]);
      };
      most = std::max(
          most, dot(normalized(cross(at(1) - at(0), at(2) - at(0))), to_point(point) - at(0)));
    }
    return most;
  }
  const Vec3 axis = collider.to - collider.from;
  const float along =
      std::clamp(dot(point - collider.from, axis) / (dot(axis, axis) + 1e-12F), 0.0F, 1.0F);
  return length(point - collider.from - axis * along) - collider.radius;
}

double gap_to(const AssetInfo& asset, const Vec3& point) {
  double least = HUGE_VAL;
  for (const Collider& collider : asset.colliders) {
    least = std::min(least, gap_to(collider, point));
  }
  return least;
}

// Every edge is used once in each direction, and the volume is above zero.
bool is_closed_outward(const Primitive& mesh) {
  std::multiset<std::pair<std::uint32_t, std::uint32_t>> edges;
  double volume = 0;
  for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
    const auto at = [&](std::size_t k) { return mesh.indices[i - i % 3 + (i + k) % 3]; };
    const auto from_first = [&](std::size_t k) {
      return to_point(mesh.positions[at(k)]) - to_point(mesh.positions[0]);
    };
    edges.emplace(at(0), at(1));
    volume += dot(from_first(0), cross(from_first(1), from_first(2)));
  }
  return volume > 0 && std::ranges::all_of(edges, [&](const auto& edge) {
           return edges.count(edge) == 1 && edges.count({edge.second, edge.first}) == 1;
         });
}

TEST(Collision, ACapsuleFollowsATrunkOfAnyWidthAndLean) {
  Dice dice(1);
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const auto any = [&](double low, double high) {
      return static_cast<float>(dice.between(low, high));
    };
    const float radius = any(0.08, 0.5);
    const Vec3 foot{any(-0.3, 0.3), 0, any(-0.3, 0.3)};
    const Vec3 top = foot + Vec3{any(-1.2, 1.2), any(4, 9), any(-1.2, 1.2)};
    const bool named = trial % 2 == 0;
    const AssetInfo tree = solid(thing({tube({{foot, radius}, {top, radius}}),
                                        crown_at(top - Vec3{0, 0.2F, 0}, named ? "leaves" : "")}));
    ASSERT_EQ(tree.colliders.size(), 1U);
    EXPECT_EQ(tree.colliders[0].shape, CollisionShape::capsule);
    EXPECT_NEAR(tree.colliders[0].radius, radius, 0.07 * radius);
    for (const float share : {0.0F, 0.3F, 0.7F}) {
      EXPECT_NEAR(gap_to(tree, foot + (top - foot) * share), -radius, 0.15 * radius);
    }
    EXPECT_GT(gap_to(tree, top + Vec3{2, 1, 0}), 1);
    EXPECT_TRUE(is_closed_outward(tree.collision_mesh->primitives.at(0)));
  }
}

TEST(Collision, ATreeThatIsOneSurfaceStopsAtItsCrown) {
  const AssetInfo tree = solid(thing(
      {tube({{{0, 0, 0}, 0.3F}, {{0, 2, 0}, 0.3F}, {{0, 2.01F, 0}, 3}, {{0, 9, 0}, 0.01F}})}));
  ASSERT_EQ(tree.colliders.size(), 1U);
  EXPECT_NEAR(tree.colliders[0].radius, 0.3, 0.02);
}

TEST(Collision, ABentTrunkAndASecondOneGetPiecesOfTheirOwn) {
  const AssetInfo tree = solid(thing(
      {tube({{{0, 0, 0}, 0.2F}, {{1.5F, 2, 0}, 0.2F}, {{1.5F, 6, 0}, 0.2F}}, "trunk"),
       tube({{{-1, 0, 0}, 0.15F}, {{-1, 5, 0}, 0.15F}}, "trunk"), crown_at({0, 5, 0}, "leaves")}));
  EXPECT_LE(tree.colliders.size(), 4U);
  for (const Vec3& inside : {Vec3{0.15F, 0.2F, 0}, {1.125F, 1.5F, 0}, {1.5F, 4, 0}, {-1, 1, 0}}) {
    EXPECT_LT(gap_to(tree, inside), -0.08);
  }
  EXPECT_GT(gap_to(tree, {-0.2F, 1.7F, 0}), 0.4);
}

TEST(Collision, AnArchStaysOpen) {
  const AssetInfo arch = solid(thing({tube({{{-2, 0, 0}, 0.4F}, {{-2, 3, 0}, 0.4F}}),
                                      tube({{{2, 0, 0}, 0.4F}, {{2, 3, 0}, 0.4F}}),
                                      tube({{{0, 3, 0}, 2.5F}, {{0, 3.4F, 0}, 2.5F}})}));
  ASSERT_EQ(arch.colliders.size(), 3U);
  EXPECT_GT(gap_to(arch, {0, 1.5F, 0}), 1);
  EXPECT_LT(gap_to(arch, {0, 3.2F, 1}), 0);
}

TEST(Collision, NoNamePutsAHullRoundACrownOrACapsuleInALog) {
  const auto shape_of = [](const char* model, const char* name) {
    return solid({.name = name, .model = builtin_model(model)}).colliders.at(0).shape;
  };
  for (const char* name : {"Tree_Log_01", "pine_rocky", "willow_cliff", "rocky_ridge"}) {
    EXPECT_EQ(shape_of("broadleaf", name), CollisionShape::capsule) << name;
    EXPECT_EQ(shape_of("pine", name), CollisionShape::capsule) << name;
  }
  for (const char* name : {"log_birch", "dead_tree_trunk", "fallen_oak"}) {
    EXPECT_EQ(shape_of("log", name), CollisionShape::hull) << name;
  }
  EXPECT_EQ(shape_of("rock", "rock_pine_forest"), CollisionShape::hull);
}

// Lays a tree toward a heading, with its foot `lift` over the ground.
struct Fall {
  float heading = 0, lift = 0;

  Vec3 operator()(const Vec3& at) const {
    return {at.y * std::cos(heading) - at.z * std::sin(heading), lift - at.x,
            at.y * std::sin(heading) + at.z * std::cos(heading)};
  }
  [[nodiscard]] AssetInfo fitted(Model model) const {
    for (Primitive& part : model.primitives) {
      std::ranges::transform(part.positions, part.positions.begin(), *this);
    }
    AssetInfo asset;
    asset.colliders = collide::fit_collision(model, CollisionShape::automatic, {"tree"}).colliders;
    return asset;
  }
};

TEST(Collision, AFallenTreeIsSolidAlongItsTrunkAlone) {
  // It lies flat, or rests on a limb.
  for (const Fall fall : {Fall{0, 0.4F}, Fall{2, 0.4F}, Fall{4, 3}, Fall{5.5F, 3}}) {
    SCOPED_TRACE(fall.heading);
    const AssetInfo tree =
        fall.fitted({{tube({{{0, 0, 0}, 0.4F}, {{0, 9, 0}, 0.3F}}, "trunk"),
                      tube({{{0, 6, 0}, 0.15F}, {{fall.lift, 8, 0}, 0.1F}}, "branch"),
                      tube({{{0, 6, 0}, 0.15F}, {{-3, 8, 0}, 0.1F}}, "branch"),
                      crown_at({0, 8, 0}, "leaves")}});
    for (const float along : {0.1F, 4.0F, 8.5F}) {
      EXPECT_NEAR(gap_to(tree, fall({0, along, 0})), -0.35, 0.08);
    }
    EXPECT_GT(gap_to(tree, fall({0, 10, 2})), 1.5);
  }
}

TEST(Collision, RealTreesKeepTheirTrunksWhenTheyFall) {
  STREW_NEEDS_DATA();
  Dice dice(4);
  for (const char* name :
       {"plants/eztree-Oak_Medium-converted.glb", "plants/eztree-Pine_Medium-converted.glb",
        "plants/quaternius-BirchTree_3.glb", "plants/quaternius-CommonTree_2.glb",
        "plants/quaternius-PalmTree_1.glb", "plants/quaternius-PineTree_1.glb",
        "meshes/pine-proton.glb", "meshes/tree-leafcards-proton.glb"}) {
    SCOPED_TRACE(name);
    Warnings ignored;
    const SharedModel model = load_model(data_path(name), {}, ignored);
    const Collider trunk =
        collide::fit_collision(*model, CollisionShape::automatic, {"tree"}).colliders.at(0);
    const Fall fall{static_cast<float>(dice.between(0, 6)), bounds_of(*model).max.x};
    EXPECT_LT(gap_to(fall.fitted(*model), fall((trunk.from + trunk.to) * 0.5F)), 0);
  }
}

TEST(Collision, HullsAreClosedAndConvexAndNearlyHoldTheirPoints) {
  Dice dice(2);
  for (int trial = 0; trial < 120; ++trial) {
    SCOPED_TRACE(trial);
    // Clouds, lattices, sheets, lines and single points.
    const int axes = trial % 4;
    std::vector<Vec3> points(1 + dice.below(200));
    for (Vec3& point : points) {
      const auto any = [&](int axis) {
        return axis >= axes
                   ? 0
                   : static_cast<float>(trial % 8 < 4 ? dice.between(-1, 1) : dice.below(3) - 1);
      };
      point = {any(0), any(2), any(1)};
    }
    const Collider hull = collide::convex_hull(points);
    EXPECT_LE(hull.points.size(), 32U);
    ASSERT_TRUE(is_closed_outward(collide::triangles_of(hull)));
    for (const Vec3& corner : hull.points) {
      EXPECT_LT(gap_to(hull, corner), 2e-3);
    }
    for (const Vec3& point : points) {
      EXPECT_LT(gap_to(hull, point), 0.12);
    }
  }
}

TEST(Collision, EachWordGivesItsShape) {
  using enum CollisionShape;
  const Asset pine{.mesh = "builtin:pine"};
  for (const CollisionShape shape : {capsule, cylinder, hull}) {
    for (const std::string& name : builtin_model_names()) {
      const AssetInfo asset = solid({.mesh = "builtin:" + name}, shape);
      EXPECT_EQ(asset.colliders.at(0).shape, shape) << name;
      EXPECT_TRUE(is_closed_outward(asset.collision_mesh->primitives.at(0))) << name;
    }
  }
  EXPECT_TRUE(solid(pine, mesh).colliders.empty());
  EXPECT_LT(bounds_of(*solid(pine, mesh).collision_mesh).max.x, solid(pine).bounds.max.x / 3);
  EXPECT_FALSE(solid(pine, false).collision || solid(pine, false).collision_mesh);
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"assets[0]", "no collision shape", "UCX_"},
                         [&] { solid(pine, file); }));
  const Collider log = solid({.mesh = "builtin:log"}, capsule).colliders.at(0);
  EXPECT_EQ(log.from.y, log.to.y);
  EXPECT_EQ(solid({.mesh = "builtin:rock"}).colliders.at(0).shape, hull);

  Model with_own = *builtin_model("pine");
  with_own.collision = builtin_model("rock");
  const Asset own{.name = "own", .model = std::make_shared<const Model>(with_own)};
  EXPECT_EQ(bounds_of(*solid(own).collision_mesh), bounds_of(*builtin_model("rock")));
  EXPECT_EQ(solid(own, capsule).colliders.size(), 1U);
}

TEST(Collision, RecipesTakeAWordOrAFlag) {
  const auto recipe_with = [](const std::string& value) {
    return parse_recipe(
        R"({"terrain": "a.png", "layers": [{"name": "a", "spacing": 2, "collision": )" + value +
        "}]}");
  };
  for (const std::string value :
       {"true", "false", R"("capsule")", R"("cylinder")", R"("hull")", R"("mesh")", R"("file")"}) {
    EXPECT_NE(recipe_json(recipe_with(value)).find(R"("collision": )" + value), std::string::npos)
        << value;
  }
  EXPECT_EQ(recipe_with(R"("hull")").layers[0].style.collision->shape, CollisionShape::hull);
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, {"collision", "capsule"}, [&] { recipe_with(R"("capsul")"); }));
}

TEST(Collision, FilesKeepTheShapes) {
  const TempFolder folder;
  Recipe recipe = solid_recipe({.mesh = "builtin:pine"});
  recipe.layers[0].assets.push_back({.mesh = "builtin:rock", .style = {.collision = true}});
  const Scene scene(recipe);
  Warnings warnings;
  std::vector<LayoutInfo> read{build_world(scene, folder / "world").world.info,
                               read_world(folder / "world").info};
  for (const char* name : {"a.glb", "a.strew"}) {
    scatter(scene, *open_layout(folder / name));
    read.push_back(read_layout(folder / name, warnings).info);
  }
  for (const LayoutInfo& info : read) {
    for (std::size_t i = 0; i < 2; ++i) {
      ASSERT_FALSE(info.layers[0].assets[i].colliders.empty());
      EXPECT_EQ(info.layers[0].assets[i].colliders, scene.info().layers[0].assets[i].colliders);
    }
  }
}

TEST(Collision, RealPlantsGetSlimCapsulesAndRealStonesHulls) {
  STREW_NEEDS_DATA();
  std::size_t tried = 0;
  for (const char* folder : {"meshes", "plants"}) {
    for (const auto& entry : std::filesystem::directory_iterator(data_path(folder))) {
      const std::string name = entry.path().stem().string();
      if (entry.path().extension() != ".glb" || name.starts_with("fern")) {
        continue;
      }
      Warnings ignored;
      const SharedModel model = load_model(entry.path(), {}, ignored);
      const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
      const bool stone = has("rock") || has("Rock") || has("Log") || has("Stump");
      // Under its own name, one that tells nothing, and ones that tell two things.
      for (const std::string& called :
           std::vector<std::string>{name, "thing", "log_birch", "birch_rocky"}) {
        SCOPED_TRACE(name + " as " + called);
        const AssetInfo asset =
            solid({.name = called, .model = model, .unit_scale = has("eztree") ? 0.25 : 1});
        const Vec3 size = asset.bounds.max - asset.bounds.min;
        ASSERT_TRUE(asset.collision_mesh);
        EXPECT_TRUE(called != name || !asset.colliders.empty());
        for (const Collider& collider : asset.colliders) {
          EXPECT_EQ(collider.shape, stone ? CollisionShape::hull : CollisionShape::capsule);
          EXPECT_LT(collider.radius,
                    std::max(size.x, size.z) / (has("Cactus") ? 2 : 4));  // All trunk.
        }
        ++tried;
      }
    }
  }
  EXPECT_GE(tried, 120U);
}

std::vector<std::vector<std::string>> rows_of(const std::filesystem::path& path, char between) {
  std::vector<std::vector<std::string>> rows;
  std::istringstream text(read_text(path));
  for (std::string line; std::getline(text, line);) {
    std::istringstream fields(line);
    rows.emplace_back();
    for (std::string field; std::getline(fields, field, between);) {
      rows.back().push_back(field);
    }
  }
  return rows;
}

TEST(Obstacles, ATrunkIsOneCylinderUpToTheAgentsHeight) {
  const TempFolder folder;
  Recipe recipe = solid_recipe(
      thing({tube({{{0, 0, 0}, 0.3F}, {{0, 6, 0}, 0.3F}}), crown_at({0, 5, 0}, "leaves")}));
  recipe.layers[0].style.scale = Scale{.x = {1, 2}};
  const Scene scene(recipe);
  const Items items = items_of(scatter(scene));
  ASSERT_GT(items.size(), 3U);
  scatter(scene, *open_obstacles(folder / "a.csv", 1.8, Space::unreal));
  const auto rows = rows_of(folder / "a.csv", ',');
  ASSERT_EQ(rows.size(), items.size() + 1);
  for (const Item& item : items) {
    const auto row =
        *std::ranges::find(rows, std::to_string(item.id), [](const auto& one) { return one[2]; });
    EXPECT_NEAR(std::stod(row[3]), 100 * item.position.x, 0.1);
    EXPECT_NEAR(std::stod(row[4]), 100 * item.position.z, 0.1);
    EXPECT_NEAR(std::stod(row[6]), 30 * item.scale.x, 3);
    EXPECT_NEAR(std::stod(row[5]) + std::stod(row[7]), 100 * item.position.y + 180, 0.1);
  }
  for (const Space space : {Space::gltf, Space::unity, Space::blender}) {
    scatter(scene, *open_obstacles(folder / "a.obj", 2, space));
    Primitive mesh;
    for (const auto& row : rows_of(folder / "a.obj", ' ')) {
      if (row[0] == "v") {
        mesh.positions.push_back({std::stof(row[1]), std::stof(row[2]), std::stof(row[3])});
      }
      for (std::size_t k = 1; row[0] == "f" && k <= 3; ++k) {
        mesh.indices.push_back(static_cast<std::uint32_t>(std::stoul(row[k]) - 1));
      }
    }
    EXPECT_EQ(mesh.positions.size(), 16 * items.size());
    EXPECT_TRUE(is_closed_outward(mesh));
  }
}

TEST(Obstacles, ALogIsARowOfCylindersThatHoldIt) {
  const TempFolder folder;
  const Scene scene(solid_recipe({.mesh = "builtin:log"}));
  const AssetInfo& log = scene.info().layers[0].assets[0];
  scatter(scene, *open_obstacles(folder / "a.csv"));
  auto rows = rows_of(folder / "a.csv", ',');
  rows.erase(rows.begin());
  const Vec3 size = log.bounds.max - log.bounds.min;
  for (const Item& item : items_of(scatter(scene))) {
    for (const Vec3& corner : log.colliders.at(0).points) {
      const Point at = place_point(item, to_point(corner));
      EXPECT_TRUE(std::ranges::any_of(rows, [&](const auto& row) {
        return map_distance(at, {std::stod(row[3]), 0, std::stod(row[5])}) <
               std::stod(row[6]) + 0.002;
      }));
    }
  }
  EXPECT_LT(std::stod(rows.at(0)[6]), std::max(size.x, size.z) / 4);
}

TEST(Obstacles, TheCommandRefusesARecipeWithNothingSolid) {
  const TempFolder folder;
  folder.write("flat.pgm", std::string("P5 2 2 255\n") + std::string(4, '\0'));
  for (const std::string value : {"false", "true"}) {
    folder.write("r.json",
                 R"({"terrain": {"heightmap": "flat.pgm", "size": 50, "height_range": [0, 1]},
      "layers": [{"name": "trees", "spacing": 9, "collision": )" +
                     value + "}]}");
    const CliResult result = run_cli(folder.path(), {"obstacles", "r.json", "-o", "a.obj"});
    EXPECT_EQ(result.status, value == "true" ? 0 : 2) << result.err;
    EXPECT_EQ(std::filesystem::exists(folder / "a.obj"), value == "true");
  }
  EXPECT_NE(run_cli(folder.path(), {"obstacles", "r.json", "-o", "a.glb"}).err.find(".obj"),
            std::string::npos);
}

}  // namespace
}  // namespace strew::test
