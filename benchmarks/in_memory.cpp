// Our side of the benchmarks that touch no file. Prints "NAME INSTANCES SECONDS" lines, which
// in_memory.py sets beside the peer's.

#include <vector>

#include "base/buffer.hpp"
#include "strew/scatter.hpp"
#include "timing.hpp"

namespace {

using namespace strew;

constexpr int kRepeats = 21;

std::size_t measure(const char* name, const Recipe& recipe, int threads) {
  std::size_t instances = 0;
  const double seconds = bench::median_seconds(kRepeats, [&] {
    instances = scatter(Scene(recipe), {.control = {.threads = threads}}).instances.ids.size();
  });
  fmt::print("{} {} {}\n", name, instances, seconds);
  return instances;
}

// Filling as many bytes of fresh memory as the instances take.
void measure_floor(std::size_t instances) {
  const std::size_t size =
      instances * (2 * sizeof(Vec3) + sizeof(Quat) + sizeof(std::uint64_t) + sizeof(float));
  const double seconds = bench::median_seconds(kRepeats, [&] {
    std::vector<char> bytes = with_room_for<char>(size);
    bytes.resize(size, 1);
    [[maybe_unused]] const volatile char last = bytes.back();
  });
  fmt::print("floor {} {}\n", instances, seconds);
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
  const Recipe recipe = pines_on(flat, 1, 0.613);
  const std::size_t instances = measure("C", recipe, 2);
  measure("C-one-thread", recipe, 1);
  measure_floor(instances);
}
