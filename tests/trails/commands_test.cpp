// The trails file, and strew bake brush, trails and light as their users run them.

#include <sstream>

#include "io/text/json.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "trails/images.hpp"

namespace strew::test {
namespace {

class Bake : public testing::Test {
 protected:
  Bake() {
    folder.write("trails.json", R"({"window": {"size": 8, "resolution": 32, "follow": "walker"},
      "actors": [{"name": "walker", "tags": "player", "path": [[1, 0, 0], [5, 8, 0]]},
                 {"tags": ["animal"], "brush": "wake", "path": [[1, 2, 3], [5, 6, 2]]}]})");
  }

  CliResult run(const std::string& line, const std::string& prelude = "") {
    std::vector<std::string> words{"bake"};
    std::istringstream stream(line);
    for (std::string word; stream >> word;) {
      words.push_back(word);
    }
    return run_cli(folder.path(), words, prelude);
  }

  // Runs a command that must succeed in silence, and reads one of its images.
  Image image(const std::string& line, const std::string& name = "out.png",
              const std::string& prelude = "") {
    const CliResult result = run(line, prelude);
    EXPECT_EQ(result.status, 0) << line;
    EXPECT_EQ(result.err + result.out, "") << line;
    return read_image(folder / name);
  }

  void expect_refusal(const std::string& line, int status, const std::string& phrase) {
    const CliResult result = run(line);
    EXPECT_EQ(result.status, status) << line;
    EXPECT_NE(result.err.find(phrase), std::string::npos) << result.err;
    EXPECT_FALSE(std::filesystem::exists(folder / "out.png")) << line;
  }

  Trails load(const std::string& text) { return load_trails(folder.write("file.json", text)); }

  TempFolder folder;
};

TEST_F(Bake, WritesBrushesAtEachDepthWithRestInTheCorners) {
  EXPECT_EQ(value_at(image("brush -o out.png"), 0, 255, 0), 128 / 255.0F);
  EXPECT_EQ(value_at(image("brush --size 8 --bits 16 -o out.png"), 0, 0, 1), 32768 / 65535.0F);
  EXPECT_EQ(value_at(image("brush --size 8 -o out.exr", "out.exr"), 0, 0, 0), 0.5F);
  const Image north = image("brush --shape directional --rotation 90 --space unity -o out.png");
  EXPECT_LT(degrees_between(direction_at(north, 128, 128), {0, 1}), 0.3);
}

TEST_F(Bake, MakesABrushFromANormalMap) {
  write_image(folder / "normal.png", filled(6, 4, {0.5, 0.8F, 0.9F}));
  const Image up = image("brush --from-normal-map normal.png -o out.png");
  EXPECT_EQ(up.values, filled(6, 4, {128 / 255.0F, 51 / 255.0F, 0, 1}).values);
  const Image down = image("brush --from-normal-map normal.png --green directx -o out.png");
  EXPECT_EQ(down.values, filled(6, 4, {128 / 255.0F, 204 / 255.0F, 0, 1}).values);
}

TEST_F(Bake, WritesATrailFieldWithItsWindow) {
  const Image field = image("trails trails.json --time 3.1 -o trails.png", "trails.png");
  // That texel is at (4.375, 0.125), and the walker at (4.2, 0).
  EXPECT_LT(degrees_between(direction_at(field, 16, 16), {0.175, 0.125}), 1);
  EXPECT_GT(length(direction_at(field, 15, 26)), 0.5);
  const JsonValue window = read_json(folder / "trails.window.json");
  EXPECT_EQ(window.at("window").numbers(4, 4), (std::vector<double>{0.25, -4, 8.25, 4}));
  EXPECT_EQ(window.at("time").number(), 3.1);
  EXPECT_EQ(run("trails trails.json --time 3.1 -o trails.png --json").out,
            read_text(folder / "trails.window.json"));
  const Image player = image("trails trails.json --time 3.1 --tags player -o out.png");
  EXPECT_LT(length(direction_at(player, 15, 26)), 0.01);
  EXPECT_EQ(image("trails trails.json --time 3.1 --tags animal,player -o out.png").values,
            field.values);
}

TEST_F(Bake, EverySimdTargetGivesTheSameField) {
  const std::string line = "trails trails.json --time 4 --resolution 101 -o out.exr";
  const Image scalar = image(line, "out.exr", "STREW_SIMD=scalar");
  for (const std::string target : {"neon", "sse4", "avx2", "avx512"}) {
    EXPECT_EQ(image(line, "out.exr", "STREW_SIMD=" + target).values, scalar.values) << target;
  }
}

TEST_F(Bake, SequencesAndFlipbooksHoldTheSingleFrames) {
  const Image single = image("trails trails.json --time 4 -o out.png");
  EXPECT_EQ(image("trails trails.json --fps 2 --from 3 --to 4 -o out.png", "out_0002.png").values,
            single.values);
  EXPECT_FALSE(std::filesystem::exists(folder / "out_0003.png"));
  const Image flipbook = image("trails trails.json --flipbook 3,2 --to 6 -o out.png");
  ASSERT_EQ(flipbook.columns, 96);
  for (int i = 0; i < 32 * 32; ++i) {
    ASSERT_EQ(direction_at(flipbook, i % 32, 32 + i / 32), direction_at(single, i % 32, i / 32));
  }
  const JsonValue fourth = read_json(folder / "out.window.json").at("frames").items().at(3);
  EXPECT_EQ(fourth.at("time").number(), 4);
  EXPECT_EQ(fourth.at("window").numbers(4, 4), (std::vector<double>{2, -4, 10, 4}));
}

TEST_F(Bake, WarnsOfAnEmptyField) {
  const CliResult result = run("trails trails.json --time 2 --centre -90,0 -o out.png");
  EXPECT_EQ(result.status, 0);
  EXPECT_NE(result.err.find("all at rest"), std::string::npos);
}

TEST_F(Bake, LightsInLinearLightAndKeepsSrgb) {
  write_image(folder / "slab.png", filled(16, 16, {0.4F, 1, 1, 1}));
  const std::string line = "light slab.png --light -1,0 --steps 1 --density 0.5 -o out.png";
  EXPECT_EQ(value_at(image(line), 8, 8, 1), 188 / 255.0F);
  EXPECT_EQ(value_at(image(line + " --linear"), 8, 8, 0), 51 / 255.0F);
  EXPECT_EQ(image(line + " --transmittance").channels, 1);
  EXPECT_EQ(image("light slab.png --light 0,1 --density 0 -o out.png").values,
            read_image(folder / "slab.png").values);
  const Image packed =
      image("light slab.png --six-way --flipbook 2x1 -o out.png", "out_negative.png");
  const Image left =
      image("light slab.png --six-way --separate --flipbook 2,1 -o out.png", "out_left.png");
  EXPECT_EQ(value_at(left, 8, 4, 0), value_at(packed, 0, 4, 0));
  EXPECT_GT(value_at(left, 8, 4, 0), 4 * value_at(left, 7, 4, 0));
}

TEST_F(Bake, RefusesBadOptionsAndWritesNothing) {
  write_image(folder / "grey.png", filled(2, 2, {1, 1}));
  expect_refusal("brush --radius 40 -o out.png", 2, "--radius: 40 is out of range");
  expect_refusal("brush --bits 32 -o out.png", 2, "one of 8, 16");
  expect_refusal("brush -o out.jpg", 2, ".png or .exr");
  expect_refusal("brush --from-normal-map grey.png -o out.png", 3, "grey.png: it is grey");
  expect_refusal("trails trails.json --time 10.5 -o out.png", 2, "10.5 s is outside trails.json");
  expect_refusal("trails trails.json --time 0 -o out.png", 2, "at 1 s and 10 s");
  expect_refusal("trails trails.json -o out.png", 2, "no time was chosen");
  expect_refusal("trails trails.json --fps 0 -o out.png", 2, "--fps");
  expect_refusal("trails trails.json --fps 1 --flipbook 4,4 -o out.png", 2, "after the end");
  expect_refusal("trails trails.json --time 2 --tags playr -o out.png", 2, "mean \"player\"");
  expect_refusal("trails absent.json --time 2 -o out.png", 3, "absent.json");
  expect_refusal("light grey.png -o out.png", 2, "there is no light");
  expect_refusal("light grey.png --light 0,0 -o out.png", 2, "--light: it points nowhere");
  expect_refusal("light grey.png --light 1,0 -o grey.png", 2, "overwrite");
}

TEST_F(Bake, ReadsEveryKeyOfATrailsFile) {
  write_image(folder / "paw.png", filled(2, 2, {1, 0.5, 0, 1}));
  const Trails trails = load(R"({"version": 1, "actors": [
    {"brush": {"image": "paw.png", "rotation": 30, "strength": 0.5}, "rate": 4, "diameter": 2,
     "lifetime": 3, "fade": [[0, 1], [1, 0]],
     "fps": 2, "start": 10, "frames": [[0, 0], [1, 0, 45], null, [13, 4]]},
    {"brush": {"shape": "ring", "radius": 0.4, "hardness": 9}, "fade": "ease_out",
     "path": [[2, 5, 1], [3, 6, 1]]}]})");
  const bake::Actor& first = trails.actors.at(0);
  EXPECT_EQ(first.brush.image->columns, 2);
  EXPECT_EQ(std::tuple(first.brush.rotation, first.brush.strength, first.rate, first.diameter),
            std::tuple(30, 0.5, 4, 2));
  EXPECT_EQ(first.curve.size(), 2);
  ASSERT_EQ(first.path.size(), 3);
  EXPECT_EQ(first.path[1].heading, 45);
  EXPECT_EQ(std::tuple(first.path[1].jump, first.path[2].jump, first.path[2].time),
            std::tuple(false, true, 11.5));
  const bake::Actor& second = trails.actors.at(1);
  EXPECT_EQ(std::tuple(second.brush.shape, second.brush.radius, second.brush.hardness, second.fade),
            std::tuple(bake::BrushShape::ring, 0.4, 9, bake::Fade::ease_out));
  EXPECT_EQ(trails.times, (Range{2, 14.5}));
  EXPECT_EQ(trails.view.centre, (MapPoint{6.5, 2}));
  EXPECT_EQ(trails.view.size, 20);
  EXPECT_EQ(load_trails(source_folder() / "examples/trails/meadow.json").actors.size(), 4);
}

TEST_F(Bake, AFaultInATrailsFileIsNamedWithItsPlace) {
  const std::string path = R"("path": [[0, 0, 0], [1, 1, 1]])";
  const auto refused = [&](const std::string& actor, const std::string& rest,
                           std::initializer_list<std::string_view> phrases) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, phrases,
                           [&] { load("{\"actors\": [{\n" + actor + "}]" + rest + "}"); }));
  };
  refused(R"("lifetme": 1)", "", {"file.json:2:1", "\"lifetime\""});
  refused(R"("rate": -1, )" + path, "", {"file.json:2:1: actors[0].rate", "out of range"});
  refused(R"("brush": {"radius": 9}, )" + path, "", {"actors[0].brush.radius"});
  refused(R"("fade": [[0.5, 1], [0.2, 0]], )" + path, "", {"actors[0].fade[1]", "rising age"});
  refused(R"("path": [[2, 0, 0], null, [1, 0, 0]])", "", {"actors[0].path[2]", "goes back"});
  refused(R"("path": [[0, 0], [1, 1]])", "", {"actors[0].path[0]", "[time, x, z]"});
  refused(R"("path": [[0, 0, 0]])", "", {"takes no time"});
  refused(R"("frames": [[0, 0], [1, 1]])", "", {"fps"});
  refused(R"("name": "a")", "", {"no path"});
  refused(path, R"(, "window": {"follow": "b"})", {"window.follow", "no actor is called"});
  refused(path, R"(, "window": {"resolution": 1e12})", {"window.resolution"});
  refused(path, R"(, "window": {"size": 0})", {"window.size"});
  refused(path, R"(, "version": 2)", {"version 1"});
  EXPECT_TRUE(fails_with(ErrorKind::input, {"actors[0].brush.image", "absent.png"}, [&] {
    load(R"({"actors": [{"brush": {"image": "absent.png"}, )" + path + "}]}");
  }));
}

}  // namespace
}  // namespace strew::test
