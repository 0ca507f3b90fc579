// Floors, undersides and the insides of buildings, however their faces are wound.

#include <gtest/gtest.h>

#include <random>

#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "surface/meshes.hpp"

namespace strew::test {
namespace {

using Soup = std::vector<std::array<Vec3, 3>>;

Soup operator+(Soup a, const Soup& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Soup quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d) { return {{a, b, c}, {a, c, d}}; }

// From x = 0 to 10, over which it rises by `rise`.
Soup sheet(float y, float rise = 0) {
  return quad({0, y, 0}, {0, y, 10}, {10, y + rise, 10}, {10, y + rise, 0});
}

// `lean` raises the bottom of its far end in x.
Soup solid(Vec3 low, Vec3 high, float lean = 0) {
  Primitive faces = block(low, high).model->primitives[0];
  for (Vec3& p : faces.positions) {
    p.y += p.x == high.x && p.y == low.y ? lean : 0;
  }
  Soup soup;
  for (std::size_t i = 0; i < faces.indices.size(); i += 3) {
    soup.push_back({faces.positions[faces.indices[i]], faces.positions[faces.indices[i + 1]],
                    faces.positions[faces.indices[i + 2]]});
  }
  return soup;
}

enum class Winding { as_given, reversed, random, doubled };
constexpr std::array kWindings{Winding::as_given, Winding::reversed, Winding::random,
                               Winding::doubled};

// No vertex is shared, as in a file with flat shading.
Surface wound(const Soup& soup, Winding winding = Winding::as_given) {
  std::mt19937 random(1);
  Primitive faces;
  for (const auto& [a, b, c] : soup) {
    const auto first = static_cast<std::uint32_t>(faces.positions.size());
    faces.positions.insert(faces.positions.end(), {a, b, c});
    const bool reversed =
        winding == Winding::reversed || (winding == Winding::random && random() % 2 == 0);
    if (!reversed) {
      faces.indices.insert(faces.indices.end(), {first, first + 1, first + 2});
    }
    if (reversed || winding == Winding::doubled) {
      faces.indices.insert(faces.indices.end(), {first, first + 2, first + 1});
    }
  }
  return surface_of({{faces}});
}

Recipe flat_lawn(int side) {
  Recipe recipe = one_layer(terrain_of([](double, double) { return 0; }, side + 1, side + 1));
  recipe.layers[0].grid_size = 1;
  recipe.layers[0].jitter = 0;
  recipe.layers[0].style.footprint = 0;
  return recipe;
}

std::size_t count_in(const Items& items, const Region& r) {
  return only(items,
              [&](const Item& item) {
                const Point& p = item.position;
                return p.x > r.x0 && p.x < r.x1 && p.z > r.z0 && p.z < r.z1;
              })
      .size();
}

TEST(Trace, FindsTheSameFloorHoweverFacesAreWound) {
  struct Case {
    const char* name;
    Soup soup;
    double top, floor, rise = 0;
  };
  const auto slab = [](float low, float high, float lean = 0) {
    return solid({0, low, 0}, {10, high, 10}, lean);
  };
  const std::vector<Case> cases{
      {"slabs", slab(0, 0.25) + slab(4, 4.25), 2, 0.25},
      {"sheets", sheet(0) + sheet(4), 2, 0},
      {"a slope under a sheet", sheet(0, 1) + sheet(4), 2, 0, 1},
      {"a room that is one box", slab(0, 3), 2, 0},
      {"a low shelf", sheet(0) + slab(0.75, 0.875) + sheet(4), 0.5, 0},
      {"a deck that is cut", sheet(0) + slab(1.75, 2.25), 2, 0},
      {"a deck with no sides", sheet(0) + sheet(1.75) + sheet(2.25), 2, 0},
      {"an arch that is cut", sheet(0) + slab(1, 9, 1.5), 3, 0},
      {"the middle storey", slab(0, 0.25) + slab(3, 3.25) + slab(6, 6.25), 6.1, 3.25}};
  for (const Case& one : cases) {
    for (const Winding winding : kWindings) {
      Recipe recipe = flat_lawn(10);
      recipe.terrain = {};
      recipe.surfaces["it"] = wound(one.soup, winding);
      recipe.layers[0].surfaces.trace = Range{-1, one.top};
      const Items items = scatter_items(recipe);
      EXPECT_EQ(items.size(), 100U) << one.name << static_cast<int>(winding);
      for (const Item& item : items) {
        ASSERT_NEAR(item.position.y, one.floor + one.rise * item.position.x / 10, 1e-3)
            << one.name << static_cast<int>(winding);
      }
    }
  }
}

// Thick walls with a window in each, a roof, no floor, and a doorway 1 m wide at x = 39 to 40.
Soup cottage() {
  Soup soup = solid({34, 4, 4}, {46, 4.25, 16});
  for (const auto& [low, high] : {std::pair(-1.0F, 1.0F), std::pair(3.0F, 4.0F)}) {
    soup = soup + solid({35, low, 5}, {35.25, high, 15}) + solid({44.75, low, 5}, {45, high, 15}) +
           solid({35, low, 14.75}, {45, high, 15});
  }
  return soup + solid({35, -1, 5}, {39, 4, 5.25}) + solid({40, -1, 5}, {45, 4, 5.25});
}

TEST(Blockers, ClearAClosedBuildingButNotUnderABridgeOfTheSameFile) {
  const Soup house = solid({5, -0.5, 5}, {25, 6, 25});
  const Soup bridge = solid({10, 4, 35}, {30, 5, 43}) + solid({10, -1, 35}, {14, 4, 43}) +
                      solid({26, -1, 35}, {30, 4, 43});
  const Soup canopy = solid({40, 3, 30}, {55, 3.25, 45});
  const Soup town_wall = solid({0, -1, 0}, {1, 9, 60}) + solid({59, -1, 0}, {60, 9, 60}) +
                         solid({0, -1, 0}, {60, 9, 1}) + solid({0, -1, 59}, {60, 9, 60});
  for (const Winding winding : kWindings) {
    Recipe recipe = flat_lawn(60);
    recipe.surfaces["level"] = wound(house + cottage() + bridge + canopy + town_wall, winding);
    recipe.layers[0].surfaces.blocked_by = {{"level", 2}};
    const Items items = scatter_items(recipe);
    EXPECT_EQ(count_in(items, {5, 5, 25, 25}), 0U);
    EXPECT_EQ(count_in(items, {35, 6, 45, 15}), 0U);
    EXPECT_EQ(count_in(items, {10, 35, 14, 43}), 0U);
    EXPECT_EQ(count_in(items, {14, 35, 26, 43}), 12U * 8);
    EXPECT_EQ(count_in(items, {40, 30, 55, 45}), 15U * 15);
    EXPECT_EQ(count_in(items, {34, 15, 46, 16}), 12U);  // Under the eaves.
    EXPECT_EQ(count_in(items, {1, 46, 59, 59}), 58U * 13);
  }
}

TEST(Blockers, ARebuildNoticesAFarWall) {
  const Soup shed = solid({2, 4, 2}, {58, 4.25, 58}) + solid({2, -1, 2}, {2.25, 4, 58}) +
                    solid({2, -1, 2}, {58, 4, 2.25}) + solid({2, -1, 57.75}, {58, 4, 58});
  Recipe recipe = flat_lawn(60);
  recipe.layers[0].grid_size = 3;
  recipe.layers[0].surfaces.blocked_by = {{"shed", 2}};
  const TempFolder folder;
  std::vector<std::size_t> counts;
  for (const Soup& soup : {shed, shed + solid({57.75, -1, 2}, {58, 4, 58})}) {
    recipe.surfaces["shed"] = wound(soup);
    std::size_t built = 0;
    for (const WorldCell& cell :
         build_world(Scene(recipe), folder.path(), {.cell_size = 8}).world.cells) {
      built += cell.instances;
    }
    const Items items = scatter_items(recipe);
    EXPECT_EQ(built, items.size());
    counts.push_back(count_in(items, {3, 3, 48, 57}));
  }
  EXPECT_GT(counts[0], 100U);
  EXPECT_EQ(counts[1], 0U);
}

TEST(Blockers, ASurfaceThatNoLayerNamesMustSayWhetherItBlocks) {
  Recipe recipe = flat_lawn(30);
  recipe.layers[0].assets = {spike("tree", 0.1F, 5)};
  recipe.surfaces["level"] = wound(solid({0, -1, 0}, {10, 30, 10}) +
                                   solid({12, 4, 0}, {18, 5, 10}) + solid({20, 6, 0}, {26, 7, 10}));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"surfaces.level", R"("blocks": true)"},
                         [&] { return Scene(recipe); }));
  recipe.surfaces["level"].blocks = false;
  EXPECT_EQ(scatter_items(recipe).size(), 900U);
  EXPECT_TRUE(Scene(recipe).warnings().empty());
  recipe.surfaces["level"].blocks = true;
  EXPECT_EQ(scatter_items(recipe).size(), 900U - 100 - 60);  // The higher deck clears the trees.
  recipe.layers[0].surfaces.blocked_by = {{"level", 1}};
  EXPECT_EQ(scatter_items(recipe).size(), 900U - 100);
}

TEST(Surfaces, AStrayTriangleChangesNeitherTheEstimateNorThePlaces) {
  class Estimator final : public Sink {
   public:
    void begin(const LayoutInfo& /*info*/, const Estimate& estimate) override {
      instances = estimate.instances;
    }
    void write(const Instances& /*batch*/) override {}
    void finish() override {}
    double instances = 0;
  };
  const Soup slope = quad({0.01F, 0, 0}, {0.01F, 0, 10}, {10.01F, 7, 10}, {10.01F, 7, 0});
  Recipe recipe = flat_lawn(64);
  recipe.layers[0].surfaces.on = {"it"};
  recipe.surfaces["it"] = wound(slope);
  const Items clean = scatter_items(recipe);
  recipe.surfaces["it"] =
      wound(slope + Soup{{Vec3{1e6, 0, 1e6}, {1e6, 0, 1e6 + 0.25}, {1e6 + 0.25, 0, 1e6}}});
  EXPECT_EQ(differences(scatter_items(recipe), clean), Items{});
  Estimator estimator;
  scatter(Scene(recipe), estimator);
  EXPECT_NEAR(estimator.instances, 100, 10);
  const TempFolder folder;
  EXPECT_EQ(build_world(Scene(recipe), folder.path()).world.cells.at(0).instances, 100U);
}

}  // namespace
}  // namespace strew::test
