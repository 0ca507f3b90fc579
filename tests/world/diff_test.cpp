// Differences between layouts and worlds.

#include "strew/io.hpp"

#include "folders.hpp"
#include "strew/editor.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;

// A name with a dot is a layout, and any other a world.
fs::path write(const Recipe& recipe, const fs::path& path, const BuildOptions& options = {64}) {
  if (path.has_extension()) {
    scatter(Scene(recipe), *open_layout(path, {.ids = true}));
  } else {
    build_world(Scene(recipe), path, options);
  }
  return path;
}

ChangeCounts count_plainly(const Items& before, const Items& after) {
  std::map<std::pair<std::string, std::uint64_t>, Item> left;
  for (const Item& item : before) {
    left[{item.layer, item.id}] = item;
  }
  ChangeCounts counts;
  for (const Item& item : after) {
    const auto was = left.extract({item.layer, item.id});
    counts.added += was.empty() ? 1 : 0;
    if (!was.empty() && was.mapped() != item) {
      ++(was.mapped().position != item.position ? counts.moved : counts.changed);
    }
  }
  counts.removed = left.size();
  return counts;
}

TEST(Diff, FindsNothingBetweenFormats) {
  const Recipe recipe = random_recipe(2);
  const TempFolder folder;
  const fs::path first = write(recipe, folder / "first");
  for (const fs::path& other :
       {write(recipe, folder / "a.csv"), write(recipe, folder / "a.glb"),
        write(recipe, folder / "a.strew"), write(recipe, folder / "same"),
        write(recipe, folder / "csv", {64, "csv"}), write(recipe, folder / "fine", {25})}) {
    const Diff found = diff(first, other);
    EXPECT_EQ(found.counts.total(), 0) << other;
    EXPECT_EQ(found.unchanged, scatter_items(recipe).size()) << other;
    EXPECT_TRUE(found.cells.empty() && found.warnings.empty());
  }
}

TEST(Diff, CountsAsAPlainComparisonDoes) {
  const Recipe before = woodland();
  Recipe after = before;
  after.shapes["road"].box = Region{10, 10, 60, 30};
  after.layers[2].style.yaw = Range{0, 10};
  after.terrain.heights = changed(*after.terrain.heights, [](int column, int row, float height) {
    return column > 200 && row > 200 ? height + 1 : height;
  });
  const Items old_items = scatter_items(before);
  const Items new_items = scatter_items(after);
  const ChangeCounts wanted = count_plainly(old_items, new_items);
  ASSERT_GT(std::min({wanted.added, wanted.removed, wanted.moved, wanted.changed}), 0);

  const TempFolder folder;
  const fs::path world = write(before, folder / "a");
  for (const char* name : {"b", "b.strew"}) {
    const Diff found = diff(world, write(after, folder / name));
    EXPECT_EQ(found.counts, wanted);
    EXPECT_EQ(found.unchanged + wanted.total() - wanted.added, old_items.size());
    for (const LayerDiff& layer : found.layers) {
      EXPECT_EQ(layer.counts,
                count_plainly(of_layer(old_items, layer.name), of_layer(new_items, layer.name)));
    }
    for (const CellDiff& cell : found.cells) {
      const auto inside = [&](const Item& item) {
        return static_cast<int>(item.position.x / 64) == cell.x &&
               static_cast<int>(item.position.z / 64) == cell.z;
      };
      EXPECT_EQ(cell.counts, count_plainly(only(old_items, inside), only(new_items, inside)));
    }
  }
}

TEST(Diff, FollowsAnInstanceIntoAnotherCellAndDrawsIt) {
  Recipe recipe = woodland();
  const Item reed = of_layer(scatter_items(recipe), "reeds").at(0);
  const TempFolder folder;
  const fs::path before = write(recipe, folder / "a");
  Editor editor(recipe);
  editor.edit("reeds", {reed.id}, {.move = Point{-150, 0, 100}});
  recipe.edit_log = std::make_shared<const EditLog>(editor.log());
  const Diff found = diff(before, write(recipe, folder / "b"), {.list = 9, .picture_width = 256});
  EXPECT_EQ(found.counts, (ChangeCounts{.moved = 1}));
  ASSERT_EQ(found.instances.size(), 1);
  EXPECT_EQ(found.instances[0].id, reed.id);
  EXPECT_EQ(found.instances[0].before, reed.position);
  const Point at = *found.instances[0].after;
  EXPECT_EQ(at.x, reed.position.x - 150);

  // A pixel is a metre, and only a mark has no red.
  const auto red_at = [&](const Point& place) {
    return found.picture
        .values[3 * (256 * static_cast<std::size_t>(place.z) + static_cast<std::size_t>(place.x))];
  };
  EXPECT_EQ(red_at(at), 0);
  EXPECT_GT(red_at(reed.position), 0.5);
}

TEST(Diff, MatchesNoIdAcrossSeeds) {
  Recipe recipe = woodland();
  const TempFolder folder;
  const fs::path before = write(recipe, folder / "a");
  const std::size_t reeds = of_layer(scatter_items(recipe), "reeds").size();
  recipe.layers[2].seed = "other";
  const Diff found = diff(before, write(recipe, folder / "b"));
  EXPECT_EQ(found.counts, (ChangeCounts{of_layer(scatter_items(recipe), "reeds").size(), reeds}));
  EXPECT_EQ(found.warnings.size(), 1);
}

TEST(Diff, MatchesByPlaceWhereAFileHasNoIds) {
  Recipe recipe = woodland();
  const Items before = scatter_items(recipe);
  const TempFolder folder;
  scatter(Scene(recipe), *open_layout(folder / "plain.glb"));
  recipe.layers[1].density = 0.06;
  const fs::path after = write(recipe, folder / "b");
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"plain.glb", "--ids", "--by-place"},
                         [&] { diff(folder / "plain.glb", after); }));
  EXPECT_EQ(diff(folder / "plain.glb", after, {.by_place = true}).counts,
            count_plainly(before, scatter_items(recipe)));
}

TEST(Diff, NeverCallsADamagedWorldTheSame) {
  const TempFolder folder;
  const fs::path first = write(woodland(), folder / "a");
  const fs::path second = write(woodland(), folder / "b");
  folder.write("b/cell_2_2.glb", "lost");
  EXPECT_TRUE(fails_with(ErrorKind::input, {"b/cell_2_2.glb"}, [&] { diff(first, second); }));
}

TEST(Diff, FollowsARenamedLayer) {
  Recipe recipe = woodland();
  const TempFolder folder;
  const fs::path before = write(recipe, folder / "a");
  const std::size_t reeds = of_layer(scatter_items(recipe), "reeds").size();
  recipe.layers[2].name = "rushes";
  recipe.layers[2].seed = "reeds";
  for (const char* name : {"b", "b.strew"}) {
    const Diff found = diff(before, write(recipe, folder / name));
    EXPECT_EQ(found.counts, (ChangeCounts{.changed = reeds}));
    ASSERT_EQ(found.layers.size(), recipe.layers.size());
    EXPECT_EQ(found.layers[2].name, "rushes");
    EXPECT_EQ(found.warnings.size(), 1);
  }
  recipe.layers[2].seed.reset();
  EXPECT_EQ(diff(before, write(recipe, folder / "c")).counts.removed, reeds);
}

TEST(Diff, DrawsOnlyTheCellsThatArePlanted) {
  Recipe recipe = woodland();
  recipe.shapes["level"].box = Region{70, 130, 190, 190};
  recipe.layers = {{.name = "a", .assets = {{.mesh = "builtin:rock"}}, .density = 0.05}};
  recipe.layers[0].include = {{"level"}};
  const TempFolder folder;
  const fs::path before = write(recipe, folder / "a");
  recipe.layers[0].density = 0.06;
  const fs::path after = write(recipe, folder / "b");
  EXPECT_EQ(diff(before, after, {.picture_width = 256}).picture.values,
            diff(before, after, {.picture_width = 256, .picture_region = Region{64, 128, 192, 192}})
                .picture.values);
}

}  // namespace
}  // namespace strew::test
