#include "strew/io.hpp"

#include <cmath>
#include <set>

#include "io/text/json.hpp"
#include "io/viewer/page.hpp"
#include "strew/scatter.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;

// A slope 600 m across, with a layer for each of the given layer and model names.
Scene hillside(const std::vector<std::pair<std::string, std::string>>& layers, double density) {
  Recipe recipe;
  recipe.terrain.heights = make_raster(std::vector<float>{0, 30, 60, 90}, 2, 2);
  recipe.terrain.size = {600, 600};
  for (const auto& [name, model] : layers) {
    Layer& layer = recipe.layers.emplace_back();
    layer.name = name;
    layer.assets.emplace_back().mesh = "builtin:" + model;
    layer.density = density;
  }
  return Scene(std::move(recipe));
}

class Viewer : public testing::Test {
 protected:
  void SetUp() override {
    if (viewer::three_files().empty()) {
      EXPECT_TRUE(
          test::fails_with(ErrorKind::usage, {"three.js", "npm ci"}, [&] { write(small); }));
      GTEST_SKIP() << "built without three.js";
    }
  }

  ViewerPage write(const Scene& scene, ViewerOptions options = {}) {
    options.terrain = scene.recipe().terrain;
    Warnings warnings;
    return write_viewer(
        folder.path(), [&](Sink& sink) { scatter(scene, sink); }, options, warnings);
  }

  [[nodiscard]] std::set<std::string> files_on_disk() const {
    std::set<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) {
        names.insert(entry.path().lexically_relative(folder.path()).generic_string());
      }
    }
    return names;
  }

  [[nodiscard]] JsonValue manifest() const {
    return read_json(folder / "strew-view/scene.json", ErrorKind::input);
  }

  test::TempFolder folder;
  Scene small = hillside({{"trees", "pine"}}, 1e-5);
};

TEST_F(Viewer, ItsFilesHoldEveryInstanceOnceWithinTheirBounds) {
  const Scene scene = hillside({{"trees", "pine"}, {"grass", "grass"}}, 0.5);
  write(scene);
  using Found = std::vector<std::tuple<std::uint32_t, std::uint64_t, double, double, double>>;
  const auto gather = [](const Instances& instances, Found& found) {
    for (const Cluster& cluster : instances.clusters) {
      for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
        const Point at = world_position(instances, cluster, i);
        found.emplace_back(cluster.layer, instances.ids[i], at.x, at.y, at.z);
      }
    }
  };
  Found shown;
  const JsonValue json = manifest();
  for (const JsonValue& file : json.at("files").items()) {
    Warnings warnings;
    const std::size_t first = shown.size();
    gather(read_layout(folder / "strew-view" / file.at("url").text(), warnings).instances, shown);
    EXPECT_EQ(shown.size() - first, file.at("instances").whole());
    const std::vector<double> box = file.at("bounds").numbers(6, 6);
    EXPECT_LT(box[3] - box[0], 400);
    for (std::size_t i = first; i < shown.size(); ++i) {
      const auto [layer, id, x, y, z] = shown[i];
      ASSERT_TRUE(x >= box[0] && x <= box[3] && z >= box[2] && z <= box[5]);
    }
  }
  Found whole;
  gather(scatter(scene).instances, whole);
  std::sort(shown.begin(), shown.end());
  std::sort(whole.begin(), whole.end());
  EXPECT_GT(whole.size(), 300'000U);
  EXPECT_TRUE(shown == whole);
}

TEST_F(Viewer, OnlyPlantsSway) {
  write(hillside({{"trees", "pine"},
                  {"rockrose", "bush"},
                  {"heaps", "rock"},
                  {"BigStones2", "bush"},
                  {"topiary", "bush"}},
                 1e-4),
        {.still_layers = {"topiary"}});
  std::string motion;
  const JsonValue json = manifest();
  for (const JsonValue& layer : json.at("layers").items()) {
    const JsonValue asset = layer.at("assets").items().at(0);
    motion += asset.at("sways").boolean() ? 'S' : '-';
  }
  EXPECT_EQ(motion, "SS---");
}

TEST_F(Viewer, ANewPageReplacesTheOldAndAFailedOneChangesNothing) {
  folder.write("notes.txt", "mine");
  write(hillside({{"trees", "pine"}, {"rocks", "rock"}}, 1e-3));
  const std::vector<std::string> listed = write(small).files;
  std::set<std::string> expected(listed.begin(), listed.end());
  expected.insert("notes.txt");
  EXPECT_EQ(files_on_disk(), expected);

  EXPECT_TRUE(test::fails_with(ErrorKind::usage, {"tres", "\"trees\""},
                               [&] { write(small, {.still_layers = {"tres"}}); }));
  EXPECT_TRUE(test::fails_with(ErrorKind::input, {"notes.txt", "PNG"},
                               [&] { write(small, {.terrain_image = folder / "notes.txt"}); }));
  EXPECT_EQ(files_on_disk(), expected);
}

TEST_F(Viewer, SomeoneElsesPageIsLeftAlone) {
  folder.write("index.html", "<p>mine");
  EXPECT_TRUE(
      test::fails_with(ErrorKind::usage, {"index.html", "another folder"}, [&] { write(small); }));
  EXPECT_EQ(test::read_text(folder / "index.html"), "<p>mine");
}

TEST(GuessedGround, PassesThroughThePlacesAndFillsBetweenThem) {
  const auto hill = [](double x, double z) { return 900 + 20 * std::sin(x / 50) + z / 10; };
  std::vector<Point> places;
  for (int i = 0; i < 2000; ++i) {
    const double x = std::fmod(i * 0.754877666, 1) * 512;
    const double z = std::fmod(i * 0.569840291, 1) * 512;
    places.push_back({x, hill(x, z), z});
  }
  const Terrain guess = viewer::guess_ground(places, {0, 0, 512, 512});
  ASSERT_EQ(guess.heights->columns(), 513);
  const auto guessed = [&](double x, double z) {
    float height = 0;
    guess.heights->read({static_cast<int>(std::lround(x)), static_cast<int>(std::lround(z)), 1, 1},
                        &height);
    return height;
  };
  for (const Point& place : places) {
    ASSERT_NEAR(guessed(place.x, place.z), place.y, 0.3);
  }
  for (int step = 20; step < 500; ++step) {
    ASSERT_NEAR(guessed(step, step), hill(step, step), 1);
  }
}

}  // namespace
}  // namespace strew
