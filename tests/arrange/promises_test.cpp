// The five promises, over seeded random recipes with every arrangement, and fields and shapes.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "arrange/fixtures.hpp"

namespace strew::test {
namespace {

constexpr int kRecipes = 12;

// Runs `check` on each recipe and its whole layout, in which every layer must take part.
template <class Check>
void for_each_recipe(const Check& check) {
  std::map<std::string, std::size_t> seen;
  for (std::uint64_t seed = 1; seed <= kRecipes && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    static std::map<std::uint64_t, Items> layouts;
    const Recipe recipe = random_arranged_recipe(seed);
    const Items& whole =
        layouts[seed].empty() ? layouts[seed] = scatter_items(recipe) : layouts[seed];
    check(recipe, whole, Dice(~seed));
    for (const Layer& layer : recipe.layers) {
      seen[layer.name] += of_layer(whole, layer.name).size();
    }
  }
  for (const auto& [layer, count] : seen) {
    EXPECT_GT(count, 15 * kRecipes) << layer;
  }
}

Items trees_of(const Items& items) {
  return only(items, [](const Item& item) { return item.asset == "tree"; });
}

TEST(ArrangedPromise, TheSameOnAnyThreadsAndInAnyOrder) {
  for_each_recipe([](Recipe recipe, const Items& whole, Dice) {
    std::reverse(recipe.layers.begin(), recipe.layers.end());
    const ScatterOptions options{.full_report = true, .control = {.threads = 3}};
    EXPECT_EQ(differences(scatter_items(recipe, options), whole), Items{});
  });
}

TEST(ArrangedPromise, AnyPieceEqualsTheWhole) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, Dice dice) {
    const Scene scene(recipe);
    const Region map = scene.info().region;
    for (int i = 0; i < 6; ++i) {
      const MapPoint corner{dice.between(map.x0 - 9, map.x1), dice.between(map.z0 - 9, map.z1)};
      const Region piece{corner.x, corner.z, corner.x + dice.between(1, 50),
                         corner.z + dice.between(1, 50)};
      const auto inside = [&](const Item& item) {
        return item.position.x >= piece.x0 && item.position.x < piece.x1 &&
               item.position.z >= piece.z0 && item.position.z < piece.z1;
      };
      EXPECT_EQ(differences(items_of(scatter(scene, {.region = piece})), only(whole, inside)),
                Items{});
    }
  });
}

TEST(ArrangedPromise, SpacingHoldsAcrossParentsAndSpecies) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, Dice) {
    EXPECT_GE(least_distance(trees_of(whole)), recipe.layers.front().spacing.value_or(99));
    for (const Layer& layer : recipe.layers) {
      const Items own = of_layer(whole, layer.name);
      EXPECT_GE(least_distance(own), layer.spacing.value_or(0)) << layer.name;
      if (layer.avoid.contains(layer.name)) {
        EXPECT_GE(least_distance(own, true), layer.avoid.at(layer.name) - 1e-6) << layer.name;
      }
      std::set<std::uint64_t> ids;
      for (const Item& item : own) {
        EXPECT_TRUE(ids.insert(item.id).second && item.id >> 63U == 0) << item;
      }
    }
  });
}

TEST(ArrangedPromise, ChangingHeightsOrAMaskIsLocal) {
  std::size_t changes = 0;
  for_each_recipe([&](Recipe recipe, const Items& whole, Dice dice) {
    const bool heights = dice.chance(0.6);
    SharedRaster& raster = heights ? recipe.terrain.heights : recipe.masks["m0"].weights;
    raster = changed(*raster, [&](int column, int row, float stored) {
      return column / 5 != 2 || row / 5 != 2 ? stored : heights ? stored + 2 : 255 - stored;
    });
    const Region map = frame_of(recipe.terrain).extent;
    const MapPoint quad{(map.x1 - map.x0) / (raster->columns() - 1),
                        (map.z1 - map.z0) / (raster->rows() - 1)};
    Report report;
    const Items all = differences(whole, items_of(scatter(Scene(recipe), {}, &report)));
    for (const LayerReport& layer : report.layers) {
      EXPECT_LT(layer.reach, 40) << layer.name;
      for (const Item& item : of_layer(all, layer.name)) {
        const double x = std::abs(item.position.x - map.x0 - 12 * quad.x) - 3 * quad.x;
        const double z = std::abs(item.position.z - map.z0 - 12 * quad.z) - 3 * quad.z;
        EXPECT_LE(std::hypot(std::max(x, 0.0), std::max(z, 0.0)), layer.reach + 1e-3) << item;
      }
    }
    changes += all.size();
  });
  EXPECT_GT(changes, 100);
}

TEST(ArrangedPromise, AskingForMoreOnlyAdds) {
  for_each_recipe([](Recipe recipe, const Items& whole, Dice) {
    *layer_in(recipe, "birches").density *= 1.4;
    *layer_in(recipe, "saplings").arrangement.around->each += 2.5;
    *layer_in(recipe, "logs").density *= 2;
    layer_in(recipe, "posts").fields.rules.clear();
    const Items more = scatter_items(recipe);
    for (const char* name : {"birches", "saplings", "logs", "posts"}) {
      const Items before = of_layer(whole, name);
      const Items after = of_layer(more, name);
      EXPECT_EQ(differences(before, after).size(), after.size() - before.size()) << name;
    }
    EXPECT_GT(of_layer(more, "saplings").size(), of_layer(whole, "saplings").size());
    EXPECT_EQ(of_layer(more, "oaks"), of_layer(whole, "oaks"));
  });
}

TEST(ArrangedPromise, LogsLieOnTheGroundAndAreAvoidedAlongTheirLength) {
  for_each_recipe([](Recipe recipe, const Items& whole, Dice) {
    const Items grass = of_layer(whole, "grass");
    const double gap = layer_in(recipe, "grass").avoid.at("logs");
    for (const Item& log : of_layer(whole, "logs")) {
      Range above{HUGE_VAL, -HUGE_VAL};
      for (int i = 0; i < 60; ++i) {
        const Point point = place_point(
            log, {kLogLength * (i % 20 / 19.0 - 0.5), 0, kLogWidth * (i % 3 - 1) / 2.0});
        const double height = point.y - ground_height(recipe.terrain, point.x, point.z);
        above = {std::min(above.min, height), std::max(above.max, height)};
      }
      EXPECT_LE(above.max, 0.002) << log;
      // The ground can rise a little further between the points at which it was probed.
      EXPECT_GE(above.min, -layer_in(recipe, "logs").arrangement.rest->max_uneven - 0.3) << log;
      const auto corners = corners_of(log, kLogLength, kLogWidth);
      for (const Item& tuft : grass) {
        // On a slope, the base is a little skewed as seen from above.
        if (std::abs(tuft.position.x - log.position.x) < 5) {
          EXPECT_GE(distance_to(corners, tuft.position), gap + tuft.footprint - 0.1) << log;
        }
      }
    }
  });
}

TEST(ArrangedPromise, EveryCandidateIsAccountedFor) {
  for_each_recipe([](const Recipe& recipe, const Items&, Dice) {
    Report report;
    scatter(Scene(recipe), {.full_report = true}, &report);
    for (const LayerReport& layer : report.layers) {
      std::uint64_t sum = layer.instances;
      for (const RuleReport& rule : layer.rules) {
        sum += rule.taken;
      }
      EXPECT_EQ(sum, layer.candidates) << layer.name;
    }
  });
}

}  // namespace
}  // namespace strew::test
