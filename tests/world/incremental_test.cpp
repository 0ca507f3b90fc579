// Building again equals building afresh, and costs only what the change can reach.

#include "folders.hpp"
#include "strew/editor.hpp"

namespace strew::test {
namespace {

/// Makes random changes of every kind to a recipe.
class Meddler {
 public:
  Meddler(Recipe& recipe, std::uint64_t seed) : recipe_(recipe), dice_(seed) {}

  /// Returns what it did.
  std::string meddle() {
    using Change = std::pair<const char*, void (Meddler::*)()>;
    static const std::vector<Change> changes{{"heights", &Meddler::change_heights},
                                             {"heights", &Meddler::change_heights},
                                             {"mask", &Meddler::change_mask},
                                             {"shape", &Meddler::change_shape},
                                             {"layer", &Meddler::change_layer},
                                             {"layers", &Meddler::change_layers},
                                             {"model", &Meddler::change_model},
                                             {"direction", &Meddler::change_direction},
                                             {"stroke", &Meddler::paint},
                                             {"stroke", &Meddler::paint},
                                             {"hand edit", &Meddler::edit_by_hand},
                                             {"lock", &Meddler::lock},
                                             {"undo", &Meddler::undo},
                                             {"arrangement", &Meddler::arrange},
                                             {"arrangement", &Meddler::arrange},
                                             {"road", &Meddler::change_road},
                                             {"field", &Meddler::change_field},
                                             {"field", &Meddler::change_field}};
    const auto& [name, change] = any_of(changes);
    (this->*change)();
    return name;
  }

 private:
  template <class List>
  auto any_of(List& items) -> decltype(items[0]) {
    return items[dice_.below(static_cast<int>(items.size()))];
  }
  Layer& any_layer() { return any_of(recipe_.layers); }

  MapPoint anywhere() {
    const Region extent = frame_of(recipe_.terrain).extent;
    return {dice_.between(extent.x0, extent.x1), dice_.between(extent.z0, extent.z1)};
  }

  SharedRaster patched(const Raster& raster, const std::function<float(float)>& change) {
    const int x = dice_.below(raster.columns());
    const int z = dice_.below(raster.rows());
    const int reach = dice_.below(4);
    return changed(raster, [&](int column, int row, float value) {
      return std::max(std::abs(column - x), std::abs(row - z)) <= reach ? change(value) : value;
    });
  }

  void change_heights() {
    const auto rise = static_cast<float>(dice_.between(-4, 4));
    recipe_.terrain.heights =
        patched(*recipe_.terrain.heights, [&](float height) { return height + rise; });
  }

  void change_mask() {
    Mask& mask = recipe_.masks[dice_.chance(0.5) ? "m0" : "m1"];
    const float full = mask.weights->traits().full_scale;
    if (dice_.chance(0.2)) {
      mask.invert = !mask.invert;
    } else {
      mask.weights = patched(*mask.weights, [&](float weight) { return full - weight; });
    }
  }

  void change_shape() {
    const auto [x, z] = anywhere();
    if (dice_.chance(0.5)) {
      recipe_.shapes["circle"] = {.circle = MapPoint{x, z}, .radius = dice_.between(2, 30)};
    } else {
      recipe_.shapes["box"] = {.box = Region{x - 20, z - dice_.between(1, 30), x + 9, z + 4}};
    }
  }

  void change_road() {
    Shape& road = recipe_.shapes["road"];
    if (road.path.empty()) {
      road = {.path = {anywhere(), anywhere(), anywhere(), anywhere()},
              .smooth = dice_.chance(0.5)};
      any_layer().exclude = {{"road", 1, 5}};
    }
    if (dice_.chance(0.3)) {
      std::reverse(road.path.begin(), road.path.end());
    } else {
      any_of(road.path) = anywhere();
    }
    road.width = 3;
  }

  void change_field() {
    static const std::vector<std::string> texts{"below(slope(9), 12, soft = 9)",
                                                "ramp(relief(14), -1, 1)",
                                                "ramp(flow, 40, 2)",
                                                "below(distance(circle), 15, soft = 9)",
                                                "inside(box, soft = 12)",
                                                "m0 * noise(20)",
                                                "below(occlusion(25), 0.05, soft = 0.1)",
                                                "sun(reach = 20)",
                                                "ramp(curvature(8), -9, 9)"};
    recipe_.fields["taste"] = any_of(texts);
    if (dice_.chance(0.6)) {
      any_layer().fields.rules = {"taste"};
    } else if (dice_.chance(0.5)) {
      any_layer().fields.attributes["taste"] = "taste";
    }
  }

  void change_layer() {
    Layer& layer = any_layer();
    const Arrangement& how = layer.arrangement;
    const bool has_own_density = !how.along && !how.around && !how.compete;
    switch (has_own_density ? dice_.below(6) : 2 + dice_.below(4)) {
      case 0:
        layer.count.reset();
        layer.density = dice_.between(0.001, 0.03);
        break;
      case 1:
        layer.density.reset();
        layer.runtime = false;
        layer.count = 20 + dice_.below(100);
        break;
      case 2:
        layer.style.cull = Range{100, dice_.between(100, 300)};
        break;
      case 3:
        layer.mask = dice_.chance(0.5) ? "m0" : "m1";
        break;
      case 4:
        layer.runtime = !layer.runtime && !layer.count;
        break;
      default:
        layer.exclude = {dice_.chance(0.5) ? "circle" : "box"};
    }
  }

  void change_layers() {
    if (dice_.chance(0.5)) {
      std::swap(any_layer(), any_layer());
      return;
    }
    Layer layer{.name = "new" + std::to_string(recipe_.layers.size()),
                .assets = {spike("wide", 2, 2)},
                .density = 0.004,
                .avoid = {{any_layer().name, dice_.between(0, 6)}}};
    if (dice_.chance(0.5)) {
      layer.fields.rules = {"below(nearest(" + std::exchange(layer.avoid, {}).begin()->first +
                            "), 9)"};
      layer.density = 0.02;
    }
    layer.include.assign(dice_.below(2), "circle");
    recipe_.layers.push_back(layer);
  }

  void arrange() {
    Layer layer{.name = "new" + std::to_string(recipe_.layers.size()), .assets = {spike("post")}};
    Arrangement& how = layer.arrangement;
    switch (dice_.below(5)) {
      case 0:
        change_road();
        how.along = {.shape = "road", .interval = 3.7, .offsets = {4}};
        break;
      case 1:
        how.around = {.layer = any_layer().name, .each = 0.3, .distance = {2, 12}};
        break;
      case 2:
        layer.density = 0.05;
        how.clumps = {.spacing = 25, .size = {0.5, 2}};
        break;
      case 3:
        layer.density = 0.01;
        how.rest = {.max_uneven = 0.4, .size = MapPoint{9, 3}};
        break;
      default:
        layer.density = 0.05;
        layer.mask = "m0";
        how.compete = {.group = layer.name};
        recipe_.layers.push_back(layer);
        layer.name += "_rival";
        layer.mask = "m1";
        layer.exclude = {"circle"};
    }
    recipe_.layers.push_back(layer);
  }

  void change_model() {
    Asset& asset = any_of(any_layer().assets);
    Model model = *asset.model;
    model.materials = {{.roughness = static_cast<float>(dice_.between(0, 1))}};
    model.primitives[0].material = 0;
    model.primitives[0].positions.back().y *= dice_.chance(0.5) ? 1 : 1.1F;
    if (dice_.chance(0.4)) {
      model.primitives[0].positions[0].x += 1;
      asset.lods = {{.model = std::make_shared<const Model>(model), .distance = 50}};
    } else {
      asset.model = std::make_shared<const Model>(model);
    }
  }

  void change_direction() {
    std::optional<LayerDirection>& field = recipe_.layers[0].direction;
    const SharedRaster rest = make_raster(std::vector(900, 0.5F), 30, 30);
    field = field.value_or(LayerDirection{.red = rest, .green = rest});
    SharedRaster& part = dice_.chance(0.5) ? field->red : field->green;
    part = patched(*part, [](float /*value*/) { return 0.9F; });
  }

  void with_editor(const std::function<void(Editor&)>& edit) {
    Editor editor(recipe_);
    edit(editor);
    recipe_.edit_log = std::make_shared<const EditLog>(editor.log());
  }

  void paint() {
    const auto [x, z] = anywhere();
    Stroke stroke{
        .tool = static_cast<Tool>(dice_.below(3)),
        .layers = {{any_layer().name}},
        .brush = {.path = {{x, 0, z}, {x + 9, 0, z - 5}}, .radius = dice_.between(2, 12)}};
    if (stroke.tool == Tool::reapply) {
      stroke.settings = std::make_shared<const Reapplied>(
          Reapplied{.scale = Scale{.x = {1.2, 1.6}}, .mask = dice_.chance(0.5) ? "m0" : ""});
    } else if (stroke.tool == Tool::paint) {
      stroke.coverage = dice_.between(0.5, 4);
    }
    with_editor([&](Editor& editor) { editor.apply(stroke); });
  }

  void edit_by_hand() {
    const Items items = scatter_items(recipe_);
    const MapPoint to = anywhere();
    with_editor([&](Editor& editor) {
      if (items.empty() || dice_.chance(0.3)) {
        editor.add(any_layer().name, to);
      } else if (const Item& item = any_of(items); dice_.chance(0.3)) {
        editor.remove(item.layer, {item.id});
      } else {
        editor.edit(item.layer, {item.id},
                    {.move = Point{to.x - item.position.x, 0, to.z - item.position.z},
                     .scale = Point{3, 3, 3}});
      }
    });
  }

  void lock() {
    const MapPoint at = anywhere();
    const Region region{at.x - 12, at.z - 12, at.x + 12, at.z + 12};
    with_editor([&](Editor& editor) { editor.lock(region, {any_layer().name}); });
  }

  void undo() {
    if (recipe_.edit_log && recipe_.edit_log->size() > 0) {
      with_editor([](Editor& editor) { editor.undo(); });
    }
  }

  Recipe& recipe_;
  Dice dice_;
};

TEST(Incremental, EqualsACleanBuildAfterEveryRandomEdit) {
  // STREW_TEST_ROUNDS makes it a longer hunt.
  const char* rounds = std::getenv("STREW_TEST_ROUNDS");
  std::size_t cells = 0;
  std::size_t computed = 0;
  for (int seed = 0; seed < (rounds != nullptr ? std::stoi(rounds) : 8); ++seed) {
    Recipe recipe = random_recipe(seed);
    Meddler meddler(recipe, seed);
    const BuildOptions options{.cell_size = seed % 2 == 0 ? 32 : 27,
                               .format = seed % 4 == 1 ? "glb" : "strew",
                               .control = {.threads = 1}};
    const TempFolder folder;
    build_world(Scene(recipe), folder.path(), options);
    Files before = files_in(folder.path());
    for (int step = 0; step < 12; ++step) {
      std::string change = "a refused edit";
      try {
        change = meddler.meddle();
      } catch (const Error& error) {
        // A random hand edit may fall in a lock. Any other refusal is a fault.
        ASSERT_EQ(error.message().problem, "that place is locked");
      }
      const Scene scene(recipe);
      const BuildReport report = build_world(scene, folder.path(), options);
      Files after = files_in(folder.path());
      ASSERT_TRUE(same_files(after, clean_build(scene, options)))
          << "seed " << seed << ", step " << step << ": " << change;
      const auto differs = [&](const auto& file) {
        return file.first != "manifest.json" && before[file.first] != file.second;
      };
      EXPECT_EQ(report.files_written, std::count_if(after.begin(), after.end(), differs));
      // On so small a terrain, the other kinds of change can reach every cell.
      if (change == "heights" || change == "stroke" || change == "lock") {
        cells += report.cells_covered;
        computed += report.cells_computed;
      }
      before = std::move(after);
    }
  }
  EXPECT_LT(computed, cells * 2 / 3);
}

/// Woodland in 8 by 8 cells, already built.
class Rebuild : public testing::Test {
 protected:
  Rebuild() { build_world(Scene(recipe_), folder_.path(), options_); }

  using Work = std::pair<std::size_t, std::size_t>;

  /// The cells computed and the files written.
  Work rebuild() {
    const Scene scene(recipe_);
    const BuildReport report = build_world(scene, folder_.path(), options_);
    EXPECT_TRUE(same_files(files_in(folder_.path()), clean_build(scene, options_)));
    return {report.cells_computed, report.files_written};
  }

  static SharedRaster set_around(const SharedRaster& raster, int x, int z, float value) {
    return changed(*raster, [&](int column, int row, float was) {
      return std::abs(column - x) < 4 && std::abs(row - z) < 4 ? value : was;
    });
  }

  Recipe recipe_ = woodland();
  BuildOptions options_{.cell_size = 32, .format = "strew"};
  TempFolder folder_;
};

TEST_F(Rebuild, NothingAfterNoChange) {
  const auto time = std::filesystem::last_write_time(folder_ / "manifest.json");
  recipe_.shapes["unused"] = {.box = Region{0, 0, 99, 99}};
  EXPECT_EQ(rebuild(), Work(0, 0));
  EXPECT_EQ(std::filesystem::last_write_time(folder_ / "manifest.json"), time);
  options_.ignore_cache = true;
  EXPECT_EQ(rebuild(), Work(64, 0));
}

TEST_F(Rebuild, OneCellForAPatchOfHeightsOrOfAMask) {
  recipe_.terrain.heights = set_around(recipe_.terrain.heights, 112, 48, 30);
  EXPECT_EQ(rebuild(), Work(1, 1));
  recipe_.masks["wood"].weights = set_around(recipe_.masks["wood"].weights, 24, 88, 0);
  EXPECT_EQ(rebuild(), Work(1, 1));
}

TEST_F(Rebuild, TwoCellsForAShapeThatMoves) {
  recipe_.shapes["road"].box = Region{134, 140, 154, 146};
  EXPECT_EQ(rebuild(), Work(2, 2));
}

TEST_F(Rebuild, OneCellForAStroke) {
  Editor editor(recipe_);
  for (const double x : {48, 112}) {
    editor.apply(
        {.layers = {{"rocks"}}, .brush = {.path = {{x, 0, 80}}, .radius = 7}, .coverage = 30});
    recipe_.edit_log = std::make_shared<const EditLog>(editor.log());
    EXPECT_EQ(rebuild(), Work(1, 1));
  }
}

// Each of these lengthens the reach of the rocks, and so of the trees that avoid them.
TEST_F(Rebuild, OnlyCellsNearbyForAFirstHandEditALockOrAGiant) {
  Editor editor(recipe_);
  const auto computed = [&] {
    recipe_.edit_log = std::make_shared<const EditLog>(editor.log());
    return rebuild().first;
  };
  editor.add("rocks", {48, 48});
  EXPECT_EQ(computed(), 1);
  editor.lock({172, 172, 180, 180});
  EXPECT_EQ(computed(), 1);
  editor.add("rocks", {48, 208}, "", {.scale = Point{9, 9, 9}});
  EXPECT_LE(computed(), 27);  // Nine around each of the three edits, of 64.
}

TEST_F(Rebuild, OnlyTheFilesThatHaveALayerWhenItsSettingsChange) {
  recipe_.layers[2].density = 0.4;
  EXPECT_EQ(rebuild().second, 1);
  recipe_.layers.pop_back();
  EXPECT_EQ(rebuild(), Work(1, 2));  // The cell with the pond, and assets.glb.
}

// A chain of layers carries a change much further than any one rule reads.
TEST_F(Rebuild, FollowsAChangeThroughLayersThatAvoidEachOther) {
  recipe_.layers.clear();
  for (const double x : {50, 75, 100}) {
    const std::string name = std::to_string(recipe_.layers.size());
    recipe_.shapes[name] = {.box = Region{x, 136, x + 5, 152}};
    Layer layer{.name = name, .assets = {spike("post")}, .density = 0.5, .include = {name}};
    if (!recipe_.layers.empty()) {
      layer.avoid = {{recipe_.layers.back().name, 29}};
    }
    recipe_.layers.push_back(layer);
  }
  recipe_.layers[0].height = Band{.range = {-100, 100}};
  rebuild();
  EXPECT_TRUE(std::filesystem::exists(folder_ / "cell_3_4.strew"));
  recipe_.terrain.heights = changed(*recipe_.terrain.heights, [](int column, int, float height) {
    return column < 58 ? 200 : height;
  });
  EXPECT_LE(rebuild().first, 4 * 8);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "cell_3_4.strew"));
}

}  // namespace
}  // namespace strew::test
