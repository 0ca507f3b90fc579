// --space, against matrices that are written out here from each engine's conventions.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

using nlohmann::json;
using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

struct Engine {
  std::string name;
  Matrix axes;  // Times one of our vectors gives the engine's.
  double units = 1;
  std::size_t up = 1;
};

const std::vector<Engine> kEngines{{"unreal", {{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}}, 100, 2},
                                   {"unity", {{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}},
                                   {"godot", {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}},
                                   {"blender", {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}, 1, 2}};

Triple times(const Matrix& matrix, const Triple& vector, double factor = 1) {
  Triple product{};
  for (std::size_t i = 0; i < 9; ++i) {
    product.at(i / 3) += factor * matrix.at(i / 3).at(i % 3) * vector.at(i % 3);
  }
  return product;
}

// A row's numbers: position, quaternion, scale.
using Pose = std::array<double, 10>;

Triple posed(const Pose& pose, const Triple& vertex) {
  const double x = pose[3], y = pose[4], z = pose[5], w = pose[6];
  const Matrix turn{{{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                     {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                     {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}}};
  const Triple arm = times(turn, {vertex[0] * pose[7], vertex[1] * pose[8], vertex[2] * pose[9]});
  return {pose[0] + arm[0], pose[1] + arm[1], pose[2] + arm[2]};
}

void expect_near(const Triple& found, const Triple& wanted, double tolerance) {
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_NEAR(found.at(i), wanted.at(i), tolerance);
  }
}

class EngineSpace : public testing::TestWithParam<std::size_t> {
 protected:
  EngineSpace() {
    folder_.write("slope.pgm", "P2 2 2 255 0 90 40 255\n");
    folder_.write("r.json", R"({
      "terrain": { "heightmap": "slope.pgm", "size": 64, "height_range": [0, 20] },
      "layers": [{ "name": "rocks", "assets": "builtin:rock", "spacing": 4, "align": 1, "tilt": 30,
                   "sink": false, "scale": { "x": [1, 2], "y": [2, 3], "z": [0.5, 1] } }] })");
  }

  std::string ours(const std::string& line) {
    std::vector<std::string> words;
    std::istringstream stream(line);
    for (std::string word; stream >> word;) {
      words.push_back(word);
    }
    const test::CliResult result = test::run_cli(folder_.path(), words);
    EXPECT_EQ(result.status, 0) << line << ": " << result.err;
    return result.out;
  }

  std::string theirs(const std::string& line) { return ours(line + " --space " + engine_.name); }

  [[nodiscard]] Triple converted(const Triple& ours) const {
    return times(engine_.axes, ours, engine_.units);
  }

  [[nodiscard]] std::array<double, 2> on_map(double x, double z) const {
    const Triple point = converted({x, 0, z});
    return {point[0], point.at(3 - engine_.up)};
  }

  [[nodiscard]] std::string place(double x, double z) const {
    return fmt::format("{},{}", on_map(x, z)[0], on_map(x, z)[1]);
  }

  std::map<std::string, Pose> table(const std::string& name) {
    std::istringstream text(test::read_text(folder_ / name));
    std::map<std::string, Pose> rows;
    std::string line;
    for (std::getline(text, line); std::getline(text, line);) {
      std::istringstream row(line);
      std::vector<std::string> cells;
      for (std::string cell; std::getline(row, cell, ',');) {
        cells.push_back(cell);
      }
      for (std::size_t i = 0; i < 10; ++i) {
        rows[cells.at(2)].at(i) = std::stod(cells.at(3 + i));
      }
    }
    return rows;
  }

  test::TempFolder folder_;
  const Engine& engine_ = kEngines[GetParam()];
};

TEST_P(EngineSpace, ATablePutsEachVertexWhereTheImportedMeshHasIt) {
  const auto low = on_map(8.3, 20.3), high = on_map(40.3, 60.3);
  const json region{std::min(low[0], high[0]), std::min(low[1], high[1]), std::max(low[0], high[0]),
                    std::max(low[1], high[1])};
  const std::string text = region.dump();
  ours("scatter r.json -o ours.csv --region 8.3,20.3,40.3,60.3");
  const json report = json::parse(
      theirs("scatter r.json -o theirs.csv --json --region=" + text.substr(1, text.size() - 2)));
  EXPECT_EQ(report["region"], region);

  const auto wanted = table("ours.csv"), found = table("theirs.csv");
  ASSERT_GT(wanted.size(), 20U);
  ASSERT_EQ(found.size(), wanted.size());
  const Triple vertex{0.3, 1.7, -0.9};
  for (const auto& [id, pose] : wanted) {
    expect_near(posed(found.at(id), converted(vertex)), converted(posed(pose, vertex)), 1e-6);
  }
  EXPECT_EQ(json::parse(ours("diff ours.csv theirs.csv --json"))["unchanged"], wanted.size());
}

TEST_P(EngineSpace, StrokesAndQuestionsMeanTheSamePlaces) {
  const json wanted = json::parse(ours("select r.json --at 20,44 --radius 9 --json"))["instances"];
  const std::string brush = fmt::format(" --at={} --radius {}", place(20, 44), 9 * engine_.units);
  const json found = json::parse(theirs("select r.json --json" + brush))["instances"];
  ASSERT_GT(wanted.size(), 3U);
  ASSERT_EQ(found.size(), wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    EXPECT_EQ(found[i]["position"].get<Triple>(), converted(wanted[i]["position"].get<Triple>()));
  }

  const json why = json::parse(ours("explain r.json --at 20,44 --json"));
  const json same = json::parse(theirs("explain r.json --json --at=" + place(20, 44)));
  EXPECT_EQ(same["at"], json(on_map(20, 44)));
  EXPECT_EQ(same["ground"]["height"], why["ground"]["height"].get<double>() * engine_.units);
  const json::json_pointer nearest("/layers/0/nearest/0/candidate/position");
  EXPECT_EQ(same[nearest].get<Triple>(), converted(why[nearest].get<Triple>()));

  EXPECT_EQ(json::parse(theirs("erase r.json --layer rocks --json" + brush))["removed"],
            wanted.size());
  EXPECT_EQ(ours("select r.json --at 20,44 --radius 9"), "");
}

TEST_P(EngineSpace, AHandEditReadsBackAsItWasTyped) {
  folder_.write("r.json",
                R"({ "terrain": { "heightmap": "slope.pgm", "size": 64, "height_range": [0, 20] },
    "layers": [{ "name": "rocks", "assets": "builtin:rock", "density": 0, "yaw": 0 }] })");
  const Triple at = converted({10, 30, 50});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Triple turn{};
    turn.at(axis) = 60;
    theirs(fmt::format(
        "edit r.json --layer rocks --add --at={},{},{} --scale 1,2,3 --rotate {}", at[0], at[1],
        at[2], axis == engine_.up ? "60" : fmt::format("{},{},{}", turn[0], turn[1], turn[2])));
    theirs("scatter r.json -o one.csv");
    const auto rows = table("one.csv");
    ASSERT_EQ(rows.size(), 1U);
    const Pose& pose = rows.begin()->second;
    expect_near({pose[0], pose[1], pose[2]}, at, 1e-9);
    expect_near({pose[3], pose[4], pose[5]}, {turn[0] / 120, turn[1] / 120, turn[2] / 120}, 1e-6);
    expect_near({pose[7], pose[8], pose[9]}, {1, 2, 3}, 1e-6);
    ours("undo r.json");
  }
}

INSTANTIATE_TEST_SUITE_P(Each, EngineSpace, testing::Range<std::size_t>(0, kEngines.size()),
                         [](const auto& test) { return kEngines[test.param].name; });

}  // namespace
}  // namespace strew
