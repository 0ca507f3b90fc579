// The five promises, over seeded random recipes.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

constexpr int kRecipes = 40;

class Promise : public testing::Test {
 protected:
  // Runs `check` on each recipe and its whole layout, and expects them to hold many instances.
  template <class Check>
  static void for_each_recipe(const Check& check) {
    std::size_t seen = 0;
    for (std::uint64_t seed = 1; seed <= kRecipes && !HasFailure(); ++seed) {
      SCOPED_TRACE("recipe " + std::to_string(seed));
      const Recipe recipe = random_recipe(seed);
      const Items whole = scatter_items(recipe);
      Dice dice(~seed);
      check(recipe, whole, dice);
      seen += whole.size();
    }
    EXPECT_GT(seen, 500 * kRecipes);
  }
};

std::vector<double> cuts(Dice& dice, double from, double to, int pieces) {
  std::vector<double> all{from - 5, to + 5};
  for (int i = 1; i < pieces; ++i) {
    all.push_back(dice.between(from, to));
  }
  std::sort(all.begin(), all.end());
  return all;
}

double reach_of(const Recipe& recipe, const std::string& layer) {
  Report report;
  scatter(Scene(recipe), {.region = Region{0, 0, 1, 1}, .layers = {layer}}, &report);
  return report.layers.at(0).reach;
}

// Every change lies within its layer's reported reach of `area`. Returns how many there are.
std::size_t expect_local(const Recipe& recipe, const Items& changes, const Region& area) {
  for (const Layer& layer : recipe.layers) {
    const double reach = reach_of(recipe, layer.name) + 1e-3;
    for (const Item& item : of_layer(changes, layer.name)) {
      const Point nearest{std::clamp(item.position.x, area.x0, area.x1), 0,
                          std::clamp(item.position.z, area.z0, area.z1)};
      EXPECT_LE(map_distance(item.position, nearest), reach) << item;
    }
  }
  return changes.size();
}

// Changes samples 10 to 14 of both axes, and gives the area of the quads around them.
Region change_patch(SharedRaster& raster, const Region& extent, float (*change)(float)) {
  raster = changed(*raster, [&](int column, int row, float stored) {
    return column / 5 == 2 && row / 5 == 2 ? change(stored) : stored;
  });
  const double x = (extent.x1 - extent.x0) / (raster->columns() - 1);
  const double z = (extent.z1 - extent.z0) / (raster->rows() - 1);
  return {extent.x0 + 9 * x, extent.z0 + 9 * z, extent.x0 + 15 * x, extent.z0 + 15 * z};
}

TEST_F(Promise, TheSameOnAnyNumberOfThreads) {
  for_each_recipe([](Recipe recipe, const Items&, Dice& dice) {
    if (dice.chance(0.25)) {
      // Dense enough to be cut into many squares.
      recipe.layers.push_back({.name = "dense", .assets = {spike("blade", 0.02F)}, .density = 9});
      recipe.layers.back().avoid = {{"layer1", 0.1}};
    }
    const Scene scene(recipe);
    const std::uint64_t alone = hash_of(scatter(scene, {.control = {.threads = 1}}));
    EXPECT_EQ(hash_of(scatter(scene, {.control = {.threads = 3}})), alone);
    EXPECT_EQ(hash_of(scatter(scene, {.full_report = true})), alone);
  });
}

TEST_F(Promise, AnyPieceEqualsTheWhole) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, Dice& dice) {
    const Scene scene(recipe);
    const Region extent = scene.info().region;
    const bool even = dice.chance(0.5);
    const std::vector<double> xs = cuts(dice, extent.x0, extent.x1, even ? 4 : 7);
    const std::vector<double> zs = cuts(dice, extent.z0, extent.z1, even ? 4 : 3);
    for (std::size_t i = xs.size() - 1; i > 0; --i) {
      for (std::size_t j = 1; j < zs.size(); ++j) {
        const Region piece{xs[i - 1], zs[j - 1], xs[i], zs[j]};
        const Items expected = only(whole, [&](const Item& item) {
          const Point& p = item.position;
          return p.x >= piece.x0 && p.x < piece.x1 && p.z >= piece.z0 && p.z < piece.z1;
        });
        EXPECT_EQ(differences(items_of(scatter(scene, {.region = piece})), expected), Items{});
      }
    }
  });
}

TEST_F(Promise, SpacingGapsAndIdsHold) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, Dice&) {
    for (const Layer& layer : recipe.layers) {
      const Items own = of_layer(whole, layer.name);
      EXPECT_GE(least_distance(own), layer.spacing.value_or(0)) << layer.name;
      for (const auto& [other, gap] : layer.avoid) {
        EXPECT_GE(other == layer.name ? least_distance(own, true)
                                      : least_gap(own, of_layer(whole, other)),
                  gap - 1e-6)
            << layer.name << " and " << other;
      }
      const auto same_id = [](const Item& a, const Item& b) { return a.id == b.id; };
      EXPECT_EQ(std::adjacent_find(own.begin(), own.end(), same_id), own.end());
      EXPECT_TRUE(own.empty() || own.back().id < std::uint64_t{1} << 63U);
    }
  });
}

TEST_F(Promise, ChangingHeightsOrAMaskIsLocal) {
  std::size_t by_heights = 0;
  std::size_t by_mask = 0;
  for_each_recipe([&](const Recipe& recipe, const Items& whole, Dice&) {
    const Region extent = frame_of(recipe.terrain).extent;
    Recipe raised = recipe;
    Region area = change_patch(raised.terrain.heights, extent, [](float h) { return h + 1.5F; });
    by_heights += expect_local(recipe, differences(whole, scatter_items(raised)), area);
    Recipe masked = recipe;
    area = change_patch(masked.masks["m0"].weights, extent, [](float w) { return 255 - w; });
    by_mask += expect_local(recipe, differences(whole, scatter_items(masked)), area);
  });
  EXPECT_GT(by_heights, 100);
  EXPECT_GT(by_mask, 100);
}

TEST_F(Promise, AnExclusionIsLocal) {
  std::size_t changes = 0;
  for_each_recipe([&](Recipe recipe, const Items& whole, Dice&) {
    const Point origin = recipe.terrain.origin;
    const Region hut{origin.x + 30, origin.z + 40, origin.x + 40, origin.z + 50};
    recipe.shapes["hut"] = {.box = hut};
    recipe.layers[0].exclude.emplace_back("hut");
    changes += expect_local(recipe, differences(whole, scatter_items(recipe)), hut);
  });
  EXPECT_GT(changes, 100);
}

TEST_F(Promise, RaisingTheDensityOnlyAdds) {
  std::size_t added = 0;
  for_each_recipe([&](Recipe recipe, const Items& whole, Dice& dice) {
    Layer& layer = recipe.layers.back();
    if (layer.density) {
      *layer.density *= dice.between(1.1, 4);
      const Items more = scatter_items(recipe);
      EXPECT_EQ(differences(whole, more).size(), more.size() - whole.size());
      added += more.size() - whole.size();
    }
  });
  EXPECT_GT(added, 1000);
}

TEST_F(Promise, ANewAssetChangesOnlyWhatItWins) {
  std::size_t won = 0;
  for_each_recipe([&](Recipe recipe, const Items&, Dice&) {
    Layer& layer = recipe.layers.back();
    if (!layer.grid_size) {
      layer.avoid.erase(layer.name);  // Else the winners' footprints reach their neighbours.
    }
    const Items before = scatter_items(recipe);
    layer.assets.insert(layer.assets.begin(), spike("newcomer", 0.05F, 50));
    layer.assets[0].style = {.scale = Scale{{1, 1}, {1, 2}, {1, 1}, false}, .tilt = 5, .align = 1};
    const Items after = scatter_items(recipe);
    const Items others = only(after, [](const Item& item) { return item.asset != "newcomer"; });
    EXPECT_EQ(differences(before, others).size(), before.size() - others.size());
    won += after.size() - others.size();
  });
  EXPECT_GT(won, 1000);
}

TEST_F(Promise, OtherLayersAndTheirOrderChangeNothing) {
  for_each_recipe([](Recipe recipe, const Items& whole, Dice&) {
    const std::string dropped = recipe.layers.back().name;
    recipe.layers.back() = {.name = "new", .assets = {spike("new")}, .spacing = 3};
    std::reverse(recipe.layers.begin(), recipe.layers.end());
    for (Layer& layer : recipe.layers) {
      std::reverse(layer.assets.begin(), layer.assets.end());
    }
    const auto kept = [&](const Item& item) {
      return item.layer != dropped && item.layer != "new";
    };
    EXPECT_EQ(differences(only(whole, kept), only(scatter_items(recipe), kept)), Items{});
  });
}

TEST_F(Promise, ThingsStandOnTheGround) {
  for_each_recipe([](Recipe recipe, const Items&, Dice&) {
    for (Layer& layer : recipe.layers) {
      layer.style.y_offset.reset();
      for (Asset& asset : layer.assets) {
        asset.style.y_offset.reset();
      }
    }
    const Items items = scatter_items(recipe);
    const bool curved = recipe.terrain.triangulation == Triangulation::bilinear;
    for (std::size_t i = 0; i < items.size(); i += 1 + items.size() / 60) {
      const double gap = highest_gap(recipe.terrain, items[i]);
      EXPECT_LE(gap, curved ? 0.003 : 0.0003) << items[i];
      EXPECT_GE(gap, -0.03) << items[i];  // It touches, as far as these points can tell.
    }
  });
}

TEST_F(Promise, EveryCandidateAndEveryEmptyLayerIsAccountedFor) {
  for_each_recipe([](Recipe recipe, const Items&, Dice& dice) {
    recipe.layers.back().height = Band{{9000, 9100}};
    recipe.layers.back().slope.reset();
    recipe.layers.back().mask.clear();
    recipe.layers.back().include.clear();
    Report report;
    scatter(Scene(recipe), {.full_report = dice.chance(0.5)}, &report);
    for (const LayerReport& layer : report.layers) {
      std::uint64_t taken = 0;
      for (const RuleReport& rule : layer.rules) {
        taken += rule.taken;
      }
      EXPECT_EQ(layer.candidates, layer.instances + taken);
    }
    ASSERT_FALSE(report.warnings.empty());
    const std::string expected = recipe.layers.back().name + "\" is empty: the rule \"height\"";
    EXPECT_NE(report.warnings.back().text().find(expected), std::string::npos);
  });
}

TEST_F(Promise, ACancelledOrFailedRunIsNotFinished) {
  struct FailingSink final : Sink {
    int writes_left = 1000;
    bool finished = false;
    void write(const Instances& /*batch*/) override {
      if (--writes_left == 0) {
        throw Error(ErrorKind::output, "sink", "full", "");
      }
    }
    void finish() override { finished = true; }
  } sink;
  Recipe recipe = one_layer(flat_terrain(600));
  recipe.layers[0].density = 1;
  const Scene scene(recipe);
  std::vector<double> shares;
  const Control control{.threads = 3, .progress = [&](double share) {
                          shares.push_back(share);
                          return share < 0.4;
                        }};
  EXPECT_TRUE(
      fails_with(ErrorKind::cancelled, {}, [&] { scatter(scene, sink, {.control = control}); }));
  EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
  EXPECT_LT(shares.back(), 1);
  sink.writes_left = 2;
  EXPECT_TRUE(fails_with(ErrorKind::output, {"full"}, [&] { scatter(scene, sink); }));
  EXPECT_FALSE(sink.finished);
}

}  // namespace
}  // namespace strew::test
