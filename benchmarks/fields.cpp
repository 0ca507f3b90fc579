// A layer with five field rules and 1,000 shapes against the same layer without them, in instances
// a second, from the recipe to clusters in memory. With --sources, it also times each source alone.

#include <cmath>
#include <string_view>

#include "base/hash.hpp"
#include "strew/scatter.hpp"
#include "timing.hpp"

namespace {

using namespace strew;

constexpr int kSamples = 1025;
constexpr double kSize = 2048;

// Benchmark B's layer, on hills of the same size, with a mask at hand.
Recipe plain_recipe() {
  std::vector<float> heights;
  std::vector<std::uint8_t> weights;
  for (int i = 0; i < kSamples * kSamples; ++i) {
    const double x = i % kSamples;
    const double z = std::floor(1.0 * i / kSamples);
    heights.push_back(static_cast<float>(30 * std::sin(x / 70) * std::cos(z / 90) +
                                         3 * std::sin(x / 11 + z / 17)));
    weights.push_back(static_cast<std::uint8_t>(235 + 20 * std::sin(x / 23 - z / 31)));
  }
  return {.terrain = {.heights = make_raster(std::move(heights), kSamples, kSamples),
                      .size = MapPoint{kSize, kSize}},
          .masks = {{"soil", {.weights = make_raster(std::move(weights), kSamples, kSamples)}}},
          .layers = {{.name = "plants",
                      .assets = {{.mesh = "builtin:pine"}},
                      .density = 0.39,
                      .spacing = 1.2,
                      .slope = Band{{0, 30}},
                      .style = {.scale = Scale{{0.8, 1.2}}, .sink = false}}}};
}

// Equal numbers of circles, boxes, polygons with a hole and splines, and a river across the map.
void add_shapes(Recipe& recipe) {
  const auto random = [](int index, int purpose) {
    return unit_float(static_cast<std::uint32_t>(hash_combine(index, purpose)));
  };
  for (int i = 0; i < 1000; ++i) {
    const double x = kSize * random(i, 1);
    const double z = kSize * random(i, 2);
    const double r = 4 + 10 * random(i, 3);
    const std::vector<MapPoint> points{{x - r, z},     {x - r / 3, z - r}, {x + r, z - r / 2},
                                       {x + r / 2, z}, {x + r, z + r},     {x - r / 2, z + r}};
    const std::string name = fmt::format("shape{}", i);
    recipe.shapes[name] =
        i % 4 == 0   ? Shape{.circle = MapPoint{x, z}, .radius = r}
        : i % 4 == 1 ? Shape{.box = Region{x, z, x + r, z + 2 * r}}
        : i % 4 == 2 ? Shape{.polygon = points, .holes = {{{x, z}, {x - 2, z}, {x, z + 2}}}}
                     : Shape{.path = points, .width = 3, .smooth = true};
    recipe.layers[0].exclude.emplace_back(name, 0.5, 2);
  }
  Shape& river = recipe.shapes["river"] = {.width = 12, .smooth = true};
  for (int i = 0; i <= 40; ++i) {
    river.path.push_back({kSize * i / 40, kSize / 2 + 60 * random(i, 4)});
  }
}

struct Run {
  double instances = 0, seconds = 0;
};

Run run(const Recipe& recipe, int repeats) {
  Run result;
  result.seconds = bench::median_seconds(repeats, [&] {
    const Report report = scatter(Scene(recipe), [](const Instances&) {},
                                  {.layers = {"plants"}, .control = {.threads = 2}});
    result.instances = static_cast<double>(report.layers[0].instances);
  });
  return result;
}

void time_sources(Recipe recipe, const Run& plain) {
  add_shapes(recipe);
  recipe.layers[0].exclude.clear();
  recipe.layers.push_back(
      {.name = "trees", .assets = {{.mesh = "builtin:broadleaf"}}, .spacing = 8});
  for (const std::string source :
       {"soil", "slope", "slope(4)", "curvature", "occlusion", "sun", "flow", "noise(50)",
        "cells(20)", "cell_border(20)", "distance(river)", "nearest(trees, 50)", "cover(trees)"}) {
    recipe.layers[0].fields.rules = {"1.1 + sin(" + source + ") / 10"};
    fmt::print("{:>16}: {:.2f} of the plain layer's rate\n", source,
               plain.seconds / run(recipe, 3).seconds);
  }
}

}  // namespace

int main(int count, char** words) {
  const Recipe plain = plain_recipe();
  Recipe ruled = plain;
  add_shapes(ruled);
  // Each leaves most of the layer, so that all five see nearly every candidate.
  ruled.layers[0].fields.rules = {"above(noise(120), 0.02, 0.1)", "mix(0.85, 1, facing(0))",
                                  "soil * below(height, 35, 10)", "smooth(curvature, 3, 1)",
                                  "above(distance(river) + 8 * cells(15), 6, 20)"};
  const Run without = run(plain, 7);
  const Run with = run(ruled, 7);
  fmt::print("plain: {:.0f} instances in {:.3f} s\n", without.instances, without.seconds);
  fmt::print("five rules and 1,000 shapes: {:.0f} instances in {:.3f} s\n", with.instances,
             with.seconds);
  if (count > 1 && std::string_view(words[1]) == "--sources") {
    time_sources(plain, without);
  }
  const double slowdown = (without.instances / without.seconds) / (with.instances / with.seconds);
  return bench::at_most("time an instance, against the plain layer", slowdown, 3) ? 0 : 1;
}
