// Work that would take minutes or hours.

#include <gtest/gtest.h>

#include <csignal>

#include "faults/tasks.hpp"

namespace strew::test {
namespace {

struct LongRun {
  std::string name;
  std::string layers;
  std::string line;
};

std::ostream& operator<<(std::ostream& out, const LongRun& run) { return out << run.name; }

// Billions of candidates in small boxes, of which a rule takes nearly all.
constexpr const char* kWide = R"({"name": "a", "density": 100, "rules": ["random < 1e-7"]})";
// One box alone takes minutes: each of its rows meets each of a million neighbours.
constexpr const char* kFarCount = R"({"name": "a", "density": 0.2, "rules": "count(b, 900) < 9"},
                                     {"name": "b", "density": 1})";
constexpr const char* kHugeCount = R"({"name": "a", "count": 1000000000, "spacing": 0.08})";

void write_long_recipe(const TempFolder& folder, const std::string& layers) {
  write_project(folder);
  folder.write("long.json", R"({"terrain": {"heightmap": "ground.png", "size": [4000, 4000],
      "height_range": [0, 4]}, "layers": [)" +
                                layers + "]}");
}

// No file may grow, so a run that is not refused ends at its first write.
TEST(HugeGlb, IsRefusedBeforeItIsWrittenUnlessRulesThinIt) {
  const TempFolder folder;
  const auto complaint = [&](const std::string& layer) {
    write_long_recipe(folder, layer);
    return run_in_hardship(folder.path(), words_of("scatter long.json -o a.glb"), {.file_bytes = 0})
        .err;
  };
  const std::string full = complaint(R"({"name": "a", "grid_size": 0.3})");
  EXPECT_NE(full.find("4 GiB"), std::string::npos) << full;
  const std::string half = complaint(R"({"name": "a", "grid_size": 0.3, "rules": ["x < 2000"]})");
  EXPECT_NE(half.find("free some space"), std::string::npos) << half;
}

class LongRuns : public testing::TestWithParam<LongRun> {};

TEST_P(LongRuns, StopSoonAfterCtrlC) {
  const TempFolder folder;
  write_long_recipe(folder, GetParam().layers);
  const CliResult result =
      run_in_hardship(folder.path(), words_of(GetParam().line), {.interrupt_after_seconds = 0.5});
  EXPECT_EQ(result.status, 128 + SIGINT) << result.err;
  for (const char* output : {"a.glb", "a.png", "world/manifest.json"}) {
    EXPECT_FALSE(std::filesystem::exists(folder / output)) << output;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Each, LongRuns,
    testing::Values(
        LongRun{"scatter", kWide, "scatter long.json -o a.glb"},
        LongRun{"scatter_far_count", kFarCount, "scatter long.json -o a.glb"},
        LongRun{"count", kHugeCount, "scatter long.json -o a.glb"},
        LongRun{"build_one_cell", kWide, "build long.json -o world --cell 4000"},
        LongRun{"build_far_count", kFarCount, "build long.json -o world"},
        LongRun{"check", kFarCount, "check long.json"},
        LongRun{"preview", kFarCount, "preview long.json -o a.png"},
        LongRun{"select", kFarCount, "select long.json --layer a"},
        LongRun{"bake_mask", kFarCount, "bake mask long.json --field cover(a) -o a.png"},
        LongRun{"bake_direction", kFarCount, "bake direction long.json --away-from a -o a.png"}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace strew::test
