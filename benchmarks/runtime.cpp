// What a game pays for a 32 m cell of 10,000 blades, against the same layer placed in bulk on one
// thread, and how well a job keeps to its time.

#include "strew/runtime.hpp"

#include <cmath>

#include "timing.hpp"

namespace {

using namespace strew;

constexpr double kCell = 32;
constexpr int kCellsAcross = 16;
constexpr Region kField{256, 256, 256 + kCell* kCellsAcross, 256 + kCell* kCellsAcross};
constexpr double kDensity = 10'000 / (kCell * kCell);

Scene meadow(Layer grass) {
  constexpr int kSamples = 1025;
  std::vector<float> heights;
  for (int row = 0; row < kSamples; ++row) {
    for (int column = 0; column < kSamples; ++column) {
      heights.push_back(static_cast<float>(9 * std::sin(column / 47.0) * std::cos(row / 61.0)));
    }
  }
  grass.name = "grass";
  grass.assets = {{.mesh = "builtin:grass"}};
  grass.slope = Band{{0, 40}};
  grass.style = {.scale = Scale{{0.8, 1.2}}, .align = 0.5};
  return Scene(
      {.terrain = {.heights = make_raster(std::move(heights), kSamples, kSamples)},
       .layers = {std::move(grass),
                  {.name = "rocks", .assets = {{.mesh = "builtin:rock"}}, .density = 0.01}}});
}

bool measure_cells(std::string_view name, const Scene& scene) {
  std::size_t instances = 0;
  const double bulk = bench::median_seconds(5, [&] {
    instances = 0;
    scatter(scene, [&](const Instances& batch) { instances += batch.ids.size(); },
            {.region = kField, .layers = {"grass"}, .control = {.threads = 1}});
  });
  const Runtime runtime(scene);
  Instances cell;
  const double by_cell = bench::median_seconds(5, [&] {
    for (int row = 0; row < kCellsAcross; ++row) {
      for (int column = 0; column < kCellsAcross; ++column) {
        const MapPoint corner{kField.x0 + kCell * column, kField.z0 + kCell * row};
        runtime.place(0, {corner.x, corner.z, corner.x + kCell, corner.z + kCell}, cell);
      }
    }
  });
  constexpr int kCells = kCellsAcross * kCellsAcross;
  fmt::print("{}: a cell of {} instances takes {:.0f} us\n", name, instances / kCells,
             1e6 * by_cell / kCells);
  return bench::at_most("  a cell's cost an instance over the bulk's", by_cell / bulk, 3);
}

bool measure_job(const Scene& scene, double microseconds) {
  ScatterJob job{Runtime(scene)};
  Instances batch;
  std::vector<double> calls;
  std::size_t instances = 0;
  for (job.start(0, kField); !job.done(); instances += batch.ids.size()) {
    calls.push_back(
        1e6 * bench::median_seconds(1, [&] { job.resume({.microseconds = microseconds}, batch); }));
  }
  std::sort(calls.begin(), calls.end());
  fmt::print("  a job of {:g} us a call gives {} instances a call, in a median of {:.0f} us\n",
             microseconds, instances / calls.size(), calls[calls.size() / 2]);
  // The slowest few are when the system ran something else.
  return bench::at_most("  its 95th percentile over its budget",
                        calls[calls.size() * 95 / 100] / microseconds, 1);
}

}  // namespace

int main() {
  const std::vector<std::pair<std::string_view, Layer>> cases{
      {"grid", {.grid_size = 0.32}},
      {"Poisson", {.density = kDensity, .spacing = 0.2}},
      {"full Poisson", {.spacing = 0.255}},
      {"Poisson among rocks", {.density = kDensity, .spacing = 0.2, .avoid = {{"rocks", 0}}}}};
  bool met = true;
  for (const auto& [name, grass] : cases) {
    const Scene scene = meadow(grass);
    met = measure_cells(name, scene) && met;
    met = measure_job(scene, 1000) && met;
  }
  return met ? 0 : 1;
}
