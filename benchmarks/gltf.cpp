// Writing 5 million instances as a GLB, against writing their bytes and nothing else.

#include <filesystem>
#include <fstream>
#include <random>

#include "strew/io.hpp"
#include "timing.hpp"

namespace {

namespace fs = std::filesystem;

constexpr int kBatches = 250;
constexpr std::size_t kBatchClusters = 10;
constexpr std::size_t kClusterSize = 2000;

strew::Instances make_batch() {
  strew::Instances batch;
  for (std::size_t i = 0; i < kBatchClusters; ++i) {
    batch.clusters.push_back(
        {.first = i * kClusterSize,
         .count = kClusterSize,
         .origin = {1024, 57, 1984},
         .bounds = {{-33.4567F, -6.1234F, -34.5678F}, {34.2345F, 17.9012F, 33.8901F}}});
  }
  batch.positions.resize(kBatchClusters * kClusterSize);
  batch.rotations.resize(batch.positions.size());
  batch.scales.resize(batch.positions.size(), {1, 1, 1});
  return batch;
}

void write_glb(const fs::path& path, const strew::Instances& batch) {
  const strew::LayoutInfo info{
      {{"trees", 1, {{"pine", "builtin:pine", strew::builtin_model("pine")}}}}};
  const auto sink = strew::open_layout(path);
  sink->begin(info, {.clusters = 2 * kBatches * kBatchClusters});
  for (int i = 0; i < kBatches; ++i) {
    sink->write(batch);
  }
  sink->finish();
}

void write_bytes(const fs::path& path, const strew::Instances& batch) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  const auto write = [&](const auto& column) {
    file.write(reinterpret_cast<const char*>(column.data()), column.size() * sizeof(column[0]));
  };
  for (int i = 0; i < kBatches; ++i) {
    write(batch.positions);
    write(batch.rotations);
    write(batch.scales);
  }
}

}  // namespace

int main() {
  const fs::path path =
      fs::temp_directory_path() / fmt::format("strew-{}.glb", std::random_device()());
  const strew::Instances batch = make_batch();
  const auto time = [&](const auto& write) {
    const double seconds = strew::bench::median_seconds(1, [&] { write(path, batch); });
    fs::remove(path);
    return seconds;
  };
  // In turns, so that a busy machine slows both alike.
  std::vector<double> ratios(9);
  for (double& ratio : ratios) {
    ratio = time(write_glb) / time(write_bytes);
  }
  std::sort(ratios.begin(), ratios.end());
  return strew::bench::at_most("GLB of 5 M instances / its bytes alone", ratios[ratios.size() / 2],
                               1.3)
             ? 0
             : 1;
}
