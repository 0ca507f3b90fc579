// Our side of the benchmarks that touch no file. Prints "NAME INSTANCES SECONDS" lines, which
// in_memory.py sets beside the peer's.

#include <cmath>

#include "strew/scatter.hpp"
#include "timing.hpp"

namespace {

using namespace strew;

void measure(const char* name, const Recipe& recipe, int threads) {
  std::size_t instances = 0;
  const double seconds = bench::median_seconds(9, [&] {
    instances = scatter(Scene(recipe), {.control = {.threads = threads}}).instances.ids.size();
  });
  fmt::print("{} {} {}\n", name, instances, seconds);
}

Recipe pines_on(Terrain terrain, double spacing, double density) {
  return {.terrain = std::move(terrain),
          .layers = {{.name = "trees",
                      .assets = {{.mesh = "builtin:pine"}},
                      .density = density,
                      .spacing = spacing,
                      .style = {.sink = false}}}};
}

}  // namespace

int main() {
  const Terrain flat{.heights = make_raster(std::vector<std::uint16_t>(4), 2, 2),
                     .size = MapPoint{1200, 1200},
                     .height_range = Range{0, 1}};
  measure("C", pines_on(flat, 1, 0.613), 2);
  measure("C-one-thread", pines_on(flat, 1, 0.613), 1);
}
