// What strokes cost on a world of 20 M instances: one at a time, and 100,000 in a full scatter.

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/hash.hpp"
#include "strew/editor.hpp"
#include "strew/io.hpp"
#include "timing.hpp"

namespace {

using namespace strew;
using bench::at_most;
using bench::median_seconds;

constexpr double kWorldSize = 7400;  // Metres, for about 20 M instances.
constexpr int kStrokes = 100'000;

double draw(std::uint64_t index, std::uint64_t purpose) {
  return unit_float(static_cast<std::uint32_t>(hash_combine(index, purpose)));
}

Recipe world(double size) {
  const int samples = static_cast<int>(size / 4) + 1;
  std::vector<float> heights;
  for (int row = 0; row < samples; ++row) {
    for (int column = 0; column < samples; ++column) {
      heights.push_back(0.4F *
                        static_cast<float>(std::abs(row % 64 - 32) + std::abs(column % 50 - 25)));
    }
  }
  Recipe recipe;
  recipe.terrain.heights = make_raster(std::move(heights), samples, samples);
  recipe.terrain.size = {size, size};
  recipe.layers = {{.name = "trees",
                    .assets = {{.mesh = "builtin:pine"}},
                    .density = 0.39,
                    .spacing = 1,
                    .slope = Band{{0, 30}},
                    .style = {.scale = Scale{{0.8, 1.2}}, .sink = false}}};
  return recipe;
}

Stroke stroke_at(double x, double z, double radius, Tool tool, double coverage) {
  return {.tool = tool,
          .layers = {{"trees"}},
          .brush = {.path = {{x, 0, z}}, .radius = radius, .falloff = radius / 2},
          .coverage = coverage};
}

// Soft dabs of 10 to 50 m that paint and erase, about six deep everywhere.
std::string long_log() {
  std::string text;
  for (int i = 0; i < kStrokes; ++i) {
    const bool paints = draw(i, 0) < 0.6;
    const auto centimetres = [](double length) { return std::round(length * 100) / 100; };
    text += edit_json(
        {stroke_at(centimetres(draw(i, 1) * kWorldSize), centimetres(draw(i, 2) * kWorldSize),
                   std::round(10 + 40 * draw(i, 3)), paints ? Tool::paint : Tool::erase,
                   centimetres(paints ? 1 + 0.3 * draw(i, 4) : 0.3 + 0.7 * draw(i, 4)))});
    text += '\n';
  }
  return text;
}

double seconds_for_a_stroke(const Recipe& recipe, double size, double radius) {
  Editor editor(recipe);
  int count = 0;
  return median_seconds(41, [&] {
    ++count;
    editor.apply(stroke_at(radius + (size - 2 * radius) * draw(count, 5),
                           radius + (size - 2 * radius) * draw(count, 6), radius, Tool::erase,
                           0.5));
  });
}

std::uint64_t count_instances(const Recipe& recipe) {
  struct Discard final : Sink {
    void write(const Instances& /*batch*/) override {}
  } sink;
  ScatterOptions options;
  options.control.threads = 2;
  return scatter(Scene(recipe), sink, options).layers[0].instances;
}

}  // namespace

int main() {
  const Recipe plain = world(kWorldSize);
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  const std::string name = fmt::format("strew-strokes-{}.jsonl", std::random_device()());
  std::ofstream(folder / name, std::ios::binary) << long_log();
  Recipe painted = plain;
  painted.edits = name;
  const double reading = median_seconds(3, [&] {
    Warnings warnings;
    painted.edit_log = nullptr;
    load_edits(painted, folder, {}, warnings);
  });
  std::filesystem::remove(folder / name);

  const DensityMap map = density_map(Scene(painted), "trees", {.columns = 3601, .rows = 3601});
  Recipe masked = plain;
  masked.masks["coverage"].weights = make_raster(map.image.values, 3601, 3601);
  masked.layers[0].mask = "coverage";
  masked.layers[0].density = map.full;
  std::uint64_t from_mask = 0;
  std::uint64_t from_strokes = 0;
  // In turns, so that a busy moment does not fall on one of them alone.
  std::array<double, 3> mask_times{};
  std::array<double, 3> stroke_times{};
  for (std::size_t i = 0; i < mask_times.size(); ++i) {
    mask_times[i] = median_seconds(1, [&] { from_mask = count_instances(masked); });
    stroke_times[i] = median_seconds(1, [&] { from_strokes = count_instances(painted); });
  }
  std::sort(mask_times.begin(), mask_times.end());
  std::sort(stroke_times.begin(), stroke_times.end());
  const double with_mask = mask_times[1];
  const double with_strokes = stroke_times[1];
  fmt::print("from a mask in memory: {} instances in {:.3f} s\n", from_mask, with_mask);
  fmt::print("from {} strokes: {} instances in {:.3f} s, after {:.3f} s to read the log\n",
             kStrokes, from_strokes, with_strokes, reading);
  bool met = at_most("strokes over mask", with_strokes / with_mask, 2);
  met &= at_most("the same with reading the log", (with_strokes + reading) / with_mask, 2);

  const double small = seconds_for_a_stroke(world(kWorldSize / 32), kWorldSize / 32, 20);
  const double large = seconds_for_a_stroke(plain, kWorldSize, 20);
  const double logged = seconds_for_a_stroke(painted, kWorldSize, 20);
  const double wide = seconds_for_a_stroke(plain, kWorldSize, 80);
  fmt::print(
      "one stroke of radius 20 m: {:.3f} ms on 20 k instances, {:.3f} ms on 20 M, {:.3f} ms after "
      "{} strokes; of 80 m: {:.3f} ms\n",
      small * 1e3, large * 1e3, logged * 1e3, kStrokes, wide * 1e3);
  met &= at_most("a stroke on a world 1,024 times as large", large / small, 1.5);
  fmt::print("a stroke after 100,000 others, over one on their mask: {:.3g}\n",
             logged / seconds_for_a_stroke(masked, kWorldSize, 20));
  met &= at_most("a stroke of 16 times the area", wide / large, 24);
  return met ? 0 : 1;
}
