#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <numeric>

#include "bake/ground/ground_maps.hpp"
#include "impostor/shapes.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

// A ball of radius 2, whose centre is 6 m up and 1 m from its origin.
Asset lollipop(const std::string& name, std::array<float, 4> color) {
  Asset asset{.name = name, .model = std::make_shared<Model>(ball({1, 6, 0}, 2, color))};
  asset.recentre = asset.rebase = asset.style.sink = false;
  return asset;
}

Recipe orchard(Terrain terrain) {
  Recipe recipe = one_layer(std::move(terrain));
  Layer& layer = recipe.layers[0];
  layer.assets = {lollipop("red", {1, 0, 0, 1}), lollipop("blue", {0, 0, 1, 1})};
  layer.spacing = 14;
  return recipe;
}

bake::GroundMaps maps_of(const Recipe& recipe, const bake::GroundOptions& options = {}) {
  return bake::bake_ground(
      Scene(recipe), [](const Model&) { return bake::Paints(); }, options);
}

double mean_of(const bake::GroundMap& map) {
  return std::accumulate(map.begin(), map.end(), 0.0) / 255 / static_cast<double>(map.size());
}

// How near the ray from a point comes to the centre of a ball, in its radii, and whose it is.
std::pair<double, std::string> nearest_ball(const Items& items, Point from, Point toward) {
  std::pair<double, std::string> nearest{1e9, ""};
  for (const Item& item : items) {
    const Point centre = place_point(item, {1, 6, 0}) - from;
    const double miss = length(centre - toward * std::max(dot(centre, toward), 0.0));
    nearest = std::min(nearest, {miss / (2 * item.scale.x), item.asset});
  }
  return nearest;
}

TEST(GroundMaps, AgreeWithRaysCastAtEachPixel) {
  const Recipe recipe =
      orchard(terrain_of([](double x, double z) { return 0.3 * x + 2 * std::sin(z / 9); }, 81, 61));
  const Items items = scatter_items(recipe);
  // From the east-south-east, and across several tiles.
  const bake::GroundMaps maps =
      maps_of(recipe, {.columns = 321, .sun_bearing = 120, .sun_elevation = 45});
  const Point sun = normalized(Point{std::sqrt(0.75), 1, 0.5});
  ASSERT_EQ(maps.rows, 241);
  int covered = 0;
  int shaded = 0;
  for (std::size_t i = 0; i < maps.canopy.size(); i += 3) {
    const std::size_t row = i / 321;
    Point at{0.25 * static_cast<double>(i % 321), 0, 0.25 * static_cast<double>(row)};
    at.y = ground_height(recipe.terrain, std::min(at.x, 79.99), std::min(at.z, 59.99));
    SCOPED_TRACE(testing::Message() << at.x << ", " << at.z);
    if (const auto [miss, name] = nearest_ball(items, at, {0, 1, 0}); miss < 0.8) {
      ++covered;
      ASSERT_EQ(maps.canopy[i], 255);
      ASSERT_EQ(maps.species.at(name)[i], 255);
      ASSERT_EQ(maps.species.at(name == "red" ? "blue" : "red")[i], 0);
      ASSERT_EQ(maps.color[4 * i + (name == "red" ? 0 : 2)], 255);
      ASSERT_EQ(maps.color[4 * i + 3], 255);
      ASSERT_GT(maps.litter[i], 150);
    } else if (miss > 1.2) {
      ASSERT_EQ(maps.canopy[i] + maps.color[4 * i + 3], 0);
      ASSERT_TRUE(miss < 1.7 || maps.litter[i] == 0);
    }
    if (const double miss = nearest_ball(items, at, sun).first; miss < 0.8 || miss > 1.2) {
      shaded += miss < 1 ? 1 : 0;
      ASSERT_EQ(maps.shadow[i], miss < 1 ? 255 : 0);
    }
  }
  EXPECT_GT(covered, 400);
  EXPECT_GT(shaded, 400);
}

TEST(GroundMaps, KeepTheirMeansWhenPlantsAreSmallerThanPixels) {
  const Recipe recipe = orchard(flat_terrain(800));
  const double share =
      static_cast<double>(scatter_items(recipe).size()) * 4 * std::numbers::pi / 64e4;
  for (const int pixels : {33, 65, 129, 257, 513}) {
    const bake::GroundMaps maps = maps_of(recipe, {.columns = pixels, .sun_elevation = 30});
    EXPECT_NEAR(mean_of(maps.canopy) / share, 1, 0.06) << pixels;
    EXPECT_NEAR(mean_of(maps.shadow) / share, 2, 0.16) << pixels;
  }
}

TEST(GroundMaps, AreTheSameOnAnyThreadCountAndInARegion) {
  const Recipe recipe = orchard(hills(3, 129, 129));
  const bake::GroundMaps whole = maps_of(recipe, {.scatter = {.control = {1}}});
  const bake::GroundMaps many = maps_of(recipe, {.scatter = {.control = {5}}});
  EXPECT_TRUE(whole.color == many.color && whole.shadow == many.shadow &&
              whole.litter == many.litter && whole.species == many.species);
  const bake::GroundMaps piece =
      maps_of(recipe, {.scatter = {.region = Region{40, 50, 100, 90}}, .columns = 121});
  ASSERT_EQ(whole.columns, 257);
  for (std::size_t i = 0; i < piece.canopy.size(); ++i) {
    const std::size_t same = (100 + i / 121) * 257 + 80 + i % 121;
    ASSERT_NEAR(piece.canopy[i], whole.canopy[same], 1);
    ASSERT_NEAR(piece.shadow[i], whole.shadow[same], 1);
    ASSERT_NEAR(piece.litter[i], whole.litter[same], 1);
  }
}

TEST(GroundMaps, LeaveRocksAndLowPlantsOutOfTheCanopy) {
  Recipe recipe = orchard(flat_terrain(100));
  recipe.layers[0].assets[0].name = "BigRock";
  recipe.layers[0].assets[1].name = "stone_pine";
  const bake::GroundMaps maps = maps_of(recipe);
  EXPECT_EQ(maps.species.size(), 1);
  EXPECT_TRUE(maps.species.at("stone_pine") == maps.canopy);
  const bake::GroundMaps low = maps_of(recipe, {.min_height = 9});
  EXPECT_EQ(mean_of(low.canopy) + mean_of(low.shadow) + mean_of(low.litter), 0);
  EXPECT_TRUE(low.color == maps.color);
}

TEST(GroundMaps, HoldNoLitterOnACliff) {
  const bake::GroundMaps maps =
      maps_of(orchard(terrain_of([](double x, double /*z*/) { return 2 * x; }, 61, 61)));
  EXPECT_GT(mean_of(maps.canopy), 0.01);
  EXPECT_EQ(mean_of(maps.litter), 0);
}

TEST(CoverField, CountsOnlyTheAssetsThatItNames) {
  Recipe recipe = orchard(flat_terrain(100));
  recipe.layers[0].assets.push_back(lollipop("old oak", {1, 1, 1, 1}));
  const Scene scene(recipe);
  const Items items = scatter_items(recipe);
  for (const Item& item : items) {
    const std::array at{MapPoint{item.position.x, item.position.z}};
    const auto value = [&](const char* text) { return Field(scene, text).at(at)[0]; };
    EXPECT_EQ(value("cover(trees, assets = red)"), item.asset == "red" ? 1 : 0);
    EXPECT_EQ(value("cover(trees) - cover(trees, 1, assets = [red, 'old oak'])"),
              item.asset == "blue" ? 1 : 0);
  }
  EXPECT_GT(items.size(), 20);
  for (const auto& [text, phrase] : {std::pair{"cover(trees, assets = bleu)", "\"blue\""},
                                     {"cover(red)", "cover('trees', assets = 'red')"},
                                     {"cover(trees, red)", "cover('trees', assets = 'red')"},
                                     {"cover(trees, assets = [red blue])", "single quotes"}}) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {phrase}, [&, said = text] { Field(scene, said); }));
  }
}

void write_wood(const TempFolder& folder) {
  write_image(folder / "flat.png", {9, 9, 1, std::vector(81, 0.0F)}, {SampleType::u16});
  folder.write("r.json", R"json({
    "terrain": {"heightmap": "flat.png", "size": 60, "height_range": [0, 1]},
    "fields": {"needles": "cover(trees, assets = [pine]) * cover(far, assets = pine)"},
    "layers": [{"name": "trees", "spacing": 9, "tint": ["#ff0000"],
                "assets": ["builtin:pine", {"mesh": "builtin:broadleaf", "name": "a/b"}]},
               {"name": "far", "spacing": 30, "assets": ["builtin:pine"]}]})json");
}

TEST(CoverField, FollowsARenamedAsset) {
  const TempFolder folder;
  write_wood(folder);
  const CliResult result = run_cli(folder.path(), {"rename", "r.json", "--asset", "pine", "fir"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(read_recipe(folder / "r.json").fields.at("needles"),
            "cover(trees, assets = [fir]) * cover(far, assets = fir)");
}

TEST(BakeGround, WritesEveryMapAndSparesOtherFiles) {
  const TempFolder folder;
  write_wood(folder);
  const auto bake_to = [&](const std::string& output) {
    return run_cli(folder.path(), {"bake", "ground", "r.json", "-o", output, "--layer", "trees"});
  };
  for (int run = 0; run < 2; ++run) {
    const CliResult result = bake_to("maps");
    ASSERT_EQ(result.status, 0) << result.err;
  }
  const auto json = nlohmann::json::parse(read_text(folder / "maps/ground.json"));
  EXPECT_EQ(json["species"]["a/b"]["file"], "canopy_a_b.png");
  for (const char* name : {"canopy", "canopy_pine", "canopy_a_b", "shadow", "litter"}) {
    const Image image = read_image(folder / "maps" / (std::string(name) + ".png"));
    EXPECT_EQ(image.columns, 257);
    EXPECT_GT(std::ranges::max(image.values), 0.8) << name;
  }
  const Image color = read_image(folder / "maps/color.png");
  std::array<float, 4> most{};
  for (std::size_t i = 0; i < color.values.size(); ++i) {
    most[i % 4] = std::max(most[i % 4], color.values[i]);
  }
  EXPECT_GT(most[0], 0.1);
  EXPECT_EQ(most[1], 0) << "the tint was left out";

  folder.write("mine/litter.png", "a painting");
  EXPECT_EQ(bake_to("mine").status, 2);
  EXPECT_EQ(read_text(folder / "mine/litter.png"), "a painting");
  EXPECT_FALSE(std::filesystem::exists(folder / "mine/canopy.png"));
}

}  // namespace
}  // namespace strew::test
