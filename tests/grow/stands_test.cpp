// The statistics of examples/stands, from the CSV that the command line writes. Nothing here calls
// the library.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <sstream>

#include "support/cli.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

constexpr double kSide = 400;

struct Stem {
  std::string species;
  double x, z, diameter;
};
using Stems = std::vector<Stem>;

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) {
    cells.push_back(cell);
  }
  return cells;
}

// At the recipe's own age if `age` is 0.
Stems grow_stand(const std::string& name, int seed, int age = 0) {
  const std::filesystem::path examples = source_folder() / "examples" / "stands";
  const TempFolder folder;
  const std::string recipe = read_text(examples / name);
  folder.write("flat.pgm", read_text(examples / "flat.pgm"));
  folder.write(name, age == 0 ? recipe
                              : std::regex_replace(recipe, std::regex(R"("age": \d+)"),
                                                   "\"age\": " + std::to_string(age)));
  const CliResult result =
      run_cli(folder.path(), {"scatter", name, "--seed", std::to_string(seed), "-o", "stems.csv"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  std::istringstream lines(read_text(folder / "stems.csv"));
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> names = cells_of(line);
  Stems stems;
  while (std::getline(lines, line)) {
    const std::vector<std::string> cells = cells_of(line);
    const auto number = [&](const char* column) {
      return std::stod(cells.at(std::find(names.begin(), names.end(), column) - names.begin()));
    };
    stems.push_back({cells[0], number("x"), number("z"), number("diameter")});
  }
  return stems;
}

// Calls `visit(stem, nearest, distance)` for each stem, by a sweep along X.
template <class Visit>
void for_each_nearest(Stems stems, const Visit& visit) {
  std::sort(stems.begin(), stems.end(), [](const Stem& a, const Stem& b) { return a.x < b.x; });
  const auto count = static_cast<int>(stems.size());
  for (int i = 0; i < count; ++i) {
    std::pair<double, int> best{HUGE_VAL, i};
    for (const int way : {-1, 1}) {
      for (int j = i + way; j >= 0 && j < count && std::abs(stems[j].x - stems[i].x) < best.first;
           j += way) {
        best = std::min(best, {std::hypot(stems[j].x - stems[i].x, stems[j].z - stems[i].z), j});
      }
    }
    visit(stems[i], stems[best.second], best.first);
  }
}

// With Donnelly's edge correction: 1 is random, and less is clumped.
double clark_evans(const Stems& stems) {
  const auto count = static_cast<double>(stems.size());
  double sum = 0;
  for_each_nearest(stems, [&](const Stem&, const Stem&, double distance) { sum += distance; });
  const double expected =
      0.5 * kSide / std::sqrt(count) + (0.0514 + 0.041 / std::sqrt(count)) * 4 * kSide / count;
  return sum / count / expected;
}

TEST(Stands, TheIndexKnowsALatticeFromPairs) {
  Stems lattice;
  Stems pairs;
  for (int i = 0; i < 1600; ++i) {
    const int row = i / 40;
    lattice.push_back({"", 5 + 10.0 * (i % 40), 5 + 10.0 * row, 0});
    pairs.push_back({"", lattice.back().x + (i % 2 == 0 ? 4.5 : -4.5), lattice.back().z, 0});
  }
  EXPECT_NEAR(clark_evans(lattice), 1.98, 0.01);
  EXPECT_NEAR(clark_evans(pairs), 0.198, 0.001);
}

TEST(Stands, InTheSavannaThinTrunksClumpAndThickOnesDoNot) {
  for (const int seed : {0, 1, 2}) {
    Stems stems = grow_stand("savanna.json", seed);
    ASSERT_GT(stems.size(), 1000);
    std::sort(stems.begin(), stems.end(),
              [](const Stem& a, const Stem& b) { return a.diameter < b.diameter; });
    const auto quarter = static_cast<std::ptrdiff_t>(stems.size() / 4);
    EXPECT_LT(clark_evans({stems.begin(), stems.begin() + quarter}), 0.6);
    EXPECT_GT(clark_evans({stems.end() - quarter, stems.end()}), 0.85);
  }
}

TEST(Stands, ThePlantationIsEvenAndThinsAsReinekeFound) {
  std::vector<std::pair<double, double>> logs;  // Of the mean diameter, and of the stems.
  for (const int age : {20, 30, 45, 0, 90, 120}) {
    const Stems stems = grow_stand("plantation.json", 0, age);
    EXPECT_NEAR(clark_evans(stems), 1.25, 0.15) << age;
    double sum = 0;
    for (const Stem& stem : stems) {
      sum += stem.diameter;
    }
    const auto count = static_cast<double>(stems.size());
    logs.emplace_back(std::log(sum / count), std::log(count));
  }
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  for (const auto& [diameter, stems] : logs) {
    x += diameter;
    y += stems;
    xx += diameter * diameter;
    xy += diameter * stems;
  }
  const auto n = static_cast<double>(logs.size());
  EXPECT_NEAR((n * xy - x * y) / (n * xx - x * x), -1.6, 0.2);
}

TEST(Stands, TheMixedWoodHasFewerTreesInEachThickerClassAndSpeciesGather) {
  for (const int seed : {0, 1, 2}) {
    const Stems stems = grow_stand("mixed.json", seed);
    std::map<int, int> classes;  // Of 10 cm.
    std::map<std::string, double> shares;
    for (const Stem& stem : stems) {
      ++classes[static_cast<int>(stem.diameter * 10)];
      shares[stem.species] += 1.0 / static_cast<double>(stems.size());
    }
    ASSERT_GE(classes.size(), 6U);
    for (int i = 1; i <= classes.rbegin()->first; ++i) {
      EXPECT_LT(classes[i], classes[i - 1]) << i;
    }
    ASSERT_EQ(shares.size(), 4U);
    double chance = 0;
    for (const auto& [name, share] : shares) {
      EXPECT_GT(share, 0.05) << name;
      chance += share * share;
    }
    double alike = 0;
    for_each_nearest(stems, [&](const Stem& stem, const Stem& nearest, double) {
      alike += stem.species == nearest.species ? 1 : 0;
    });
    EXPECT_GE(alike / static_cast<double>(stems.size()), 1.5 * chance);
  }
}

}  // namespace
}  // namespace strew::test
