#include "glb_guard.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "recipe_options.hpp"
#include "terrain_options.hpp"

namespace strew::cli {
namespace {

constexpr double kInstanceBytes = 2 * sizeof(Vec3) + sizeof(Quat);
constexpr double kMostInstances = 0x1p32 / kInstanceBytes;

// A number that the run will almost surely pass, from placing a two-thousandth of its region.
double fewest_instances(const Scene& scene, ScatterOptions options, const Region& region) {
  constexpr int kSamples = 128;
  constexpr double kSide = 1.0 / 512;  // Of a sample, as a share of the region's.
  constexpr double kStandardErrors = 5;
  constexpr double kMargin = 0.9;
  // Irrational steps, so that the samples do not fall into step with rows of instances.
  constexpr MapPoint kStep{0.7548776662, 0.5698402910};
  const MapPoint size{region.x1 - region.x0, region.z1 - region.z0};
  options.full_report = false;
  if (const auto progress = options.control.progress) {
    options.control.progress = [progress](double /*done*/) { return progress(0); };
  }
  double sum = 0;
  double squares = 0;
  for (int i = 1; i <= kSamples; ++i) {
    const double x = region.x0 + size.x * (1 - kSide) * std::fmod(i * kStep.x, 1);
    const double z = region.z0 + size.z * (1 - kSide) * std::fmod(i * kStep.z, 1);
    options.region = Region{x, z, x + size.x * kSide, z + size.z * kSide};
    double found = 0;
    const auto count = [&](const Instances& batch) {
      found += static_cast<double>(batch.ids.size());
    };
    scatter(scene, count, options);
    sum += found;
    squares += found * found;
  }
  const double mean = sum / kSamples;
  const double error = std::sqrt(std::fmax(squares / kSamples - mean * mean, 0) / kSamples);
  return kMargin * (mean - kStandardErrors * error) / (kSide * kSide);
}

class GuardedSink final : public Sink {
 public:
  GuardedSink(std::unique_ptr<Sink> sink, std::filesystem::path path, const Scene& scene,
              const ScatterOptions& options)
      : sink_(std::move(sink)), path_(std::move(path)), scene_(scene), options_(options) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override {
    // The estimate leaves out the rules, so it cannot refuse anything by itself.
    const double fewest =
        estimate.instances > kMostInstances ? fewest_instances(scene_, options_, info.region) : 0;
    if (fewest > kMostInstances) {
      throw Error(
          ErrorKind::output, to_text(path_),
          fmt::format("over {:.2g} instances would pass 4 GiB, the most that a GLB holds", fewest),
          "write a .gltf or a .strew file, which have no limit, or a part with --region");
    }
    sink_->begin(info, estimate);
  }
  void write(const Instances& batch) override { sink_->write(batch); }
  void finish() override { sink_->finish(); }

 private:
  std::unique_ptr<Sink> sink_;
  std::filesystem::path path_;
  const Scene& scene_;
  const ScatterOptions& options_;
};

}  // namespace

std::unique_ptr<Sink> guard_glb_size(std::unique_ptr<Sink> sink, const std::filesystem::path& path,
                                     const Scene& scene, const ScatterOptions& options) {
  if (lower_extension(path) != ".glb") {
    return sink;
  }
  return std::make_unique<GuardedSink>(std::move(sink), path, scene, options);
}

}  // namespace strew::cli
