// What Godot adds to the files of a scene or a world outlasts the next run. tests/hosts/ loads
// them.

#include "folders.hpp"

namespace strew::test {
namespace {

const BuildOptions kGodotWorld{.cell_size = 128, .format = "tscn"};
const std::string kSavedHeader = R"([gd_scene format=3 uid="uid://3xny2ts1i4dg"])";

std::string first_line(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  return text.substr(0, text.find('\n'));
}

TEST(GodotFiles, ASceneKeepsItsUidAndTakesNoOther) {
  const TempFolder folder;
  const Layout layout = scatter(Scene(woodland()));
  for (const std::string& header :
       {kSavedHeader,
        std::string("\xEF\xBB\xBF[gd_scene load_steps=4 format=4 uid=\"uid://3xny2ts1i4dg\"]\r")}) {
    folder.write("a.tscn", header + "\n");
    replay(layout, *open_layout(folder / "a.tscn"));
    EXPECT_EQ(first_line(folder / "a.tscn"), kSavedHeader);
  }
  folder.write("a.tscn", "[gd_scene format=3]\n[ext_resource uid=\"uid://other\"]\n");
  replay(layout, *open_layout(folder / "a.tscn"));
  EXPECT_EQ(first_line(folder / "a.tscn"), "[gd_scene format=3]");
}

TEST(GodotFiles, BuildsAndMergesKeepTheUidsOfAWorldsScenes) {
  const TempFolder folder;
  const Scene scene(woodland());
  BuildOptions shard = kGodotWorld;
  shard.shard = Shard{0, 1};
  build_world(scene, folder / "shard", shard);
  for (const bool merges : {false, true}) {
    const auto update = [&] {
      return merges ? merge_shards({folder / "shard"}, folder / "world")
                    : build_world(scene, folder / "world", kGodotWorld);
    };
    update();
    folder.write("world/cells.tscn", kSavedHeader + "\n");
    folder.write("world/cell_1_0.tscn", kSavedHeader + "\n");
    EXPECT_EQ(update().files_written, 2U);
    EXPECT_EQ(first_line(folder / "world/cells.tscn"), kSavedHeader);
    EXPECT_EQ(first_line(folder / "world/cell_1_0.tscn"), kSavedHeader);
    EXPECT_EQ(layout_of(read_world(folder / "world")).instances.ids.size(),
              scatter(scene).instances.ids.size());
    const BuildReport again = update();
    EXPECT_EQ(again.files_written + again.cells_computed, 0U);
  }
}

}  // namespace
}  // namespace strew::test
