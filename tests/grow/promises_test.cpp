// The five promises, over seeded random grown forests.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "grow/fixtures.hpp"
#include "grow/stand.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/audit.hpp"
#include "strew/editor.hpp"

namespace strew::test {
namespace {

constexpr int kRecipes = 6;

// Runs `check` on each recipe and its whole layout, in which every layer must take part.
template <class Check>
void for_each_recipe(const Check& check) {
  std::map<std::string, std::size_t> seen;
  for (std::uint64_t seed = 1; seed <= kRecipes && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Recipe recipe = random_grown_recipe(seed);
    const Items whole = scatter_items(recipe);
    check(recipe, whole, Dice(~seed));
    for (const Layer& layer : recipe.layers) {
      seen[layer.name] += of_layer(whole, layer.name).size();
    }
  }
  for (const auto& [layer, count] : seen) {
    EXPECT_GT(count, 5 * kRecipes) << layer;
  }
}

Region random_piece(const Scene& scene, Dice& dice) {
  const Region map = scene.info().region;
  const MapPoint corner{dice.between(map.x0 - 9, map.x1), dice.between(map.z0 - 9, map.z1)};
  return {corner.x, corner.z, corner.x + dice.between(10, 50), corner.z + dice.between(10, 50)};
}

TEST(GrownPromise, TheSameOnAnyThreadsAndInAnyOrder) {
  for_each_recipe([](Recipe recipe, const Items& whole, Dice) {
    EXPECT_EQ(hash_of(scatter(Scene(recipe), {.control = {.threads = 1}})),
              hash_of(scatter(Scene(recipe), {.control = {.threads = 3}})));
    std::reverse(recipe.layers.begin(), recipe.layers.end());
    for (Layer& layer : recipe.layers) {
      std::reverse(layer.assets.begin(), layer.assets.end());
    }
    EXPECT_EQ(differences(scatter_items(recipe, {.full_report = true}), whole), Items{});
  });
}

TEST(GrownPromise, AnyPieceEqualsTheWhole) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, Dice dice) {
    for (int i = 0; i < 3; ++i) {
      const Scene scene(recipe);  // A new one has grown nothing yet.
      const Region piece = random_piece(scene, dice);
      EXPECT_EQ(differences(items_of(scatter(scene, {.region = piece})), within(whole, piece)),
                Items{});
    }
  });
}

// A stand always grows the same squares, so a seam between them would pass the test above.
TEST(GrownPromise, AnyBoxGrowsAsItDoesInTheWhole) {
  std::size_t compared = 0;
  for_each_recipe([&](const Recipe& recipe, const Items&, Dice dice) {
    const Scene scene(recipe);
    const grow::Forest& forest = CompiledScene::of(scene).stands.at("wood")->forest();
    PlacedCache cache;
    Workspace space(cache);
    const auto grown = [&](const Box& box, const Box& wanted) {
      Work work = space.work(*CompiledScene::of(scene).layers[0], box);
      std::vector<grow::Tree> trees;
      grow::simulate(forest, work, trees);
      std::vector<std::tuple<std::uint64_t, std::uint32_t, grow::Life, float, float>> found;
      for (const grow::Tree& tree : trees) {
        if (wanted.contains(tree.x, tree.z)) {
          found.emplace_back(tree.id, tree.species, tree.life, tree.size, tree.age);
        }
      }
      return found;
    };
    for (int i = 0; i < 6; ++i) {
      const Box piece = Box::of(random_piece(scene, dice));
      const auto alone = grown(piece, piece);
      EXPECT_EQ(alone, grown(forest.ground->extent(), piece));
      compared += alone.size();
    }
  });
  EXPECT_GT(compared, 500);
}

TEST(GrownPromise, ChangingHeightsOrAMaskReachesNoFartherThanReported) {
  double farthest = 0;
  for_each_recipe([&](Recipe recipe, const Items& whole, Dice dice) {
    const bool heights = dice.chance(0.5);
    SharedRaster& raster = heights ? recipe.terrain.heights : recipe.masks["m"].weights;
    raster = changed(*raster, [&](int column, int row, float stored) {
      return column > 15 || row > 15 ? stored : heights ? stored + 9.0F * (row % 2) : 0;
    });
    const Region map = frame_of(recipe.terrain).extent;
    const double edge = 16 * (map.x1 - map.x0) / (raster->columns() - 1);
    Report report;
    const Items all = differences(whole, items_of(scatter(Scene(recipe), {}, &report)));
    for (const LayerReport& layer : report.layers) {
      EXPECT_LT(layer.reach, 80) << layer.name;
      for (const Item& item : of_layer(all, layer.name)) {
        const double apart = std::hypot(std::max(item.position.x - map.x0 - edge, 0.0),
                                        std::max(item.position.z - map.z0 - edge, 0.0));
        EXPECT_LE(apart, layer.reach) << item;
        farthest = std::max(farthest, apart);
      }
    }
  });
  EXPECT_GT(farthest, 3);
}

TEST(GrownPromise, StrokesTouchOnlyWhatIsUnderThem) {
  std::size_t removed = 0;
  std::size_t added = 0;
  for_each_recipe([&](Recipe recipe, const Items& whole, Dice dice) {
    const Point centre{dice.between(-20, 20), 0, dice.between(-20, 20)};
    const Tool tool = recipe.seed % 2 == 0 ? Tool::erase : Tool::paint;
    Editor editor(recipe);
    const Changes changes = editor.apply(Stroke{.tool = tool,
                                                .layers = {{"birches"}, {"firs"}},
                                                .brush = {.path = {centre}, .radius = 20},
                                                .coverage = tool == Tool::paint ? 2 : 0});
    removed += changes.removed.size();
    added += changes.added.size();
    recipe.edit_log = std::make_shared<const EditLog>(editor.log());
    const Items after = scatter_items(recipe);
    EXPECT_EQ(differences(items_of(scatter(editor.scene())), after), Items{});
    for (const Item& item : differences(whole, after)) {
      EXPECT_LE(map_distance(item.position, centre), item.layer == "ferns" ? 24 : 20) << item;
    }
    const Region piece{centre.x, centre.z, centre.x + 30, centre.z + 30};
    EXPECT_EQ(differences(scatter_items(recipe, {.region = piece}), within(after, piece)), Items{});
  });
  EXPECT_GT(removed, 50);
  EXPECT_GT(added, 50);
}

TEST(GrownPromise, TreesStandOnTheGroundAndClearOfEachOther) {
  for_each_recipe([](const Recipe& recipe, const Items& whole, Dice) {
    const Items trees = only(
        whole, [](const Item& item) { return item.layer == "birches" || item.layer == "firs"; });
    for (const Item& tree : trees) {
      EXPECT_LE(highest_gap(recipe.terrain, tree), 0.002) << tree;
      EXPECT_LE(ground_height(recipe.terrain, tree.position.x, tree.position.z) - tree.position.y,
                3 * tree.footprint + 0.002)
          << tree;
    }
    EXPECT_GE(least_distance(trees, true), 0);
    EXPECT_GE(least_gap(trees, of_layer(whole, "elders")), 0);
    EXPECT_EQ(check(Scene(recipe)).total(), 0U);
  });
}

TEST(GrownPromise, EveryCandidateIsAccountedFor) {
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
