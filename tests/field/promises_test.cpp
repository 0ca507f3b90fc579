// The five promises, over seeded random recipes with fields and shapes in play.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "field/fixtures.hpp"

namespace strew::test {
namespace {

constexpr int kRecipes = 40;

template <class Check>
void for_each_recipe(const Check& check) {
  std::size_t seen = 0;
  for (std::uint64_t seed = 1; seed <= kRecipes && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("recipe " + std::to_string(seed));
    const Recipe recipe = random_field_recipe(seed);
    Report report;
    const Items whole = items_of(scatter(Scene(recipe), {}, &report));
    check(recipe, whole, report);
    seen += whole.size();
  }
  EXPECT_GT(seen, 300 * kRecipes);
}

bool lies_in(const Item& item, const Region& region) {
  const Point& at = item.position;
  return at.x >= region.x0 && at.x < region.x1 && at.z >= region.z0 && at.z < region.z1;
}

TEST(FieldPromise, TheSameOnAnyThreadsAndWithOrWithoutCeilings) {
  for_each_recipe([](Recipe recipe, const Items&, const Report&) {
    if (recipe.seed % 4 == 0) {
      // Dense enough to be cut into many squares.
      Layer& dense = recipe.layers.emplace_back(recipe.layers.back());
      dense = {.name = "dense",
               .assets = {spike("blade", 0.02F)},
               .density = 9,
               .exclude = dense.exclude,
               .fields = dense.fields};
      dense.fields.rules.emplace_back("ramp(flow, 1, 30)");
    }
    const Scene scene(recipe);
    const std::uint64_t hash = hash_of(scatter(scene, {.control = {.threads = 3}}));
    EXPECT_EQ(hash_of(scatter(Scene(recipe), {.full_report = true, .control = {.threads = 1}})),
              hash);
  });
}

TEST(FieldPromise, AnyPieceEqualsTheWhole) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, const Report& report) {
    const Scene scene(recipe);
    Dice dice(whole.size());
    for (const MapPoint& corner : points_in(report.region, 12, whole.size())) {
      const double side = dice.between(1, 40);
      const Region piece{corner.x - side, corner.z - side, corner.x + 3, corner.z + 7};
      const Items expected = only(whole, [&](const Item& item) { return lies_in(item, piece); });
      EXPECT_EQ(differences(items_of(scatter(scene, {.region = piece})), expected), Items{});
    }
  });
}

TEST(FieldPromise, GapsBetweenFootprintsHold) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, const Report&) {
    for (const Layer& layer : recipe.layers) {
      const Items own = of_layer(whole, layer.name);
      for (const auto& [other, gap] : layer.avoid) {
        EXPECT_GE(other == layer.name ? least_distance(own, true)
                                      : least_gap(own, of_layer(whole, other)),
                  gap - 1e-6);
      }
    }
  });
}

TEST(FieldPromise, EditsReachNoFurtherThanReported) {
  std::array<std::size_t, 3> changes{};
  for_each_recipe([&](const Recipe& recipe, const Items& whole, const Report& report) {
    const auto expect_local = [&](const Recipe& edited, const Region& area) {
      const Items changed = differences(whole, scatter_items(edited));
      for (const LayerReport& layer : report.layers) {
        for (const Item& item : of_layer(changed, layer.name)) {
          const Point nearest{std::clamp(item.position.x, area.x0, area.x1), 0,
                              std::clamp(item.position.z, area.z0, area.z1)};
          EXPECT_LE(map_distance(item.position, nearest), layer.reach + 1e-3) << item;
        }
        EXPECT_LT(layer.reach, 60);
      }
      return changed.size();
    };
    const auto spoil = [&](SharedRaster& raster, float by) {
      raster = changed(*raster, [&](int column, int row, float stored) {
        return column / 3 == 4 && row / 3 == 4 ? by - stored : stored;
      });
      const auto [x0, z0, x1, z1] = report.region;
      const MapPoint quad{(x1 - x0) / (raster->columns() - 1), (z1 - z0) / (raster->rows() - 1)};
      return Region{x0 + 11 * quad.x, z0 + 11 * quad.z, x0 + 15 * quad.x, z0 + 15 * quad.z};
    };
    Recipe edited = recipe;
    changes[0] += expect_local(edited, spoil(edited.terrain.heights, 40));
    edited = recipe;
    changes[1] += expect_local(edited, spoil(edited.masks["m0"].weights, 255));
    edited = recipe;
    std::vector<MapPoint>& road = edited.shapes["road"].path;
    road[2].z += 8;
    changes[2] += expect_local(
        edited, {road[0].x - 3, report.region.z0 + 24, road[4].x + 3, report.region.z0 + 64});
  });
  EXPECT_GT(*std::min_element(changes.begin(), changes.end()), 50);
}

TEST(FieldPromise, RaisingARuleOnlyAddsAndOrderChangesNothing) {
  std::size_t added = 0;
  for_each_recipe([&](Recipe recipe, const Items& whole, const Report&) {
    for (Expression& rule : recipe.layers.back().fields.rules) {
      rule.insert(0, "0.3 + (").append(")");
    }
    recipe.fields["unused"] = "flow";
    std::reverse(recipe.layers.begin(), recipe.layers.end());
    for (Layer& layer : recipe.layers) {
      std::reverse(layer.assets.begin(), layer.assets.end());
      std::reverse(layer.exclude.begin(), layer.exclude.end());
    }
    // Attributes are listed in the order that layers first use them.
    const auto sorted = [](Items items) {
      for (Item& item : items) {
        std::sort(item.attributes.begin(), item.attributes.end());
      }
      return items;
    };
    const Items more = scatter_items(recipe);
    EXPECT_EQ(differences(sorted(whole), sorted(more)).size(), more.size() - whole.size());
    added += more.size() - whole.size();
  });
  EXPECT_GT(added, 500);
}

TEST(FieldPromise, SizedAndLeaningThingsStandOnTheGround) {
  for_each_recipe([](Recipe recipe, const Items&, const Report&) {
    for (Layer& layer : recipe.layers) {
      layer.style.y_offset.reset();
      for (Asset& asset : layer.assets) {
        asset.style.y_offset.reset();
      }
    }
    const Items items = scatter_items(recipe);
    for (std::size_t i = 0; i < items.size(); i += 1 + items.size() / 60) {
      const double gap = highest_gap(recipe.terrain, items[i]);
      EXPECT_TRUE(gap <= 0.003 && gap >= -0.03) << gap << " under " << items[i];
    }
  });
}

TEST(FieldPromise, EveryCandidateAndEveryEmptyLayerIsAccountedFor) {
  for_each_recipe([](Recipe recipe, const Items&, const Report&) {
    recipe.layers.push_back({.name = "none",
                             .assets = {spike("none")},
                             .density = 0.1,
                             .fields = {.rules = {"verge > 2"}}});
    Report report;
    scatter(Scene(recipe), {}, &report);
    for (const LayerReport& layer : report.layers) {
      std::uint64_t taken = 0;
      for (const RuleReport& rule : layer.rules) {
        taken += rule.taken;
      }
      EXPECT_EQ(layer.candidates, layer.instances + taken);
    }
    ASSERT_FALSE(report.warnings.empty());
    EXPECT_NE(report.warnings.back().text().find("verge > 2"), std::string::npos);
  });
}

}  // namespace
}  // namespace strew::test
