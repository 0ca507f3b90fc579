// A game's frames: grass is placed in cells around a walking camera, and what it sees is "drawn".

#include <algorithm>
#include <iostream>
#include <vector>

#include "strew/runtime.hpp"

namespace {

constexpr double kReach = 60;
constexpr double kCellSize = 32;

struct Slot {
  strew::Region region;
  strew::Instances instances;
};

bool is_near(const std::vector<strew::NearCell>& cells, const Slot& slot) {
  return std::any_of(cells.begin(), cells.end(),
                     [&](const strew::NearCell& cell) { return cell.region == slot.region; });
}

// Places each cell that no slot holds, in the memory of one that has fallen behind.
void keep_up(const strew::Runtime& runtime, std::size_t layer,
             const std::vector<strew::NearCell>& cells, std::vector<Slot>& slots) {
  for (const strew::NearCell& cell : cells) {
    if (std::any_of(slots.begin(), slots.end(),
                    [&](const Slot& slot) { return slot.region == cell.region; })) {
      continue;
    }
    const auto spare = std::find_if(slots.begin(), slots.end(),
                                    [&](const Slot& slot) { return !is_near(cells, slot); });
    Slot& slot = spare == slots.end() ? slots.emplace_back() : *spare;
    slot.region = cell.region;
    runtime.place(layer, cell.region, slot.instances);
  }
}

}  // namespace

int main() try {
  const strew::Scene scene({.terrain = {.heights = strew::make_raster(std::vector<float>(4), 2, 2),
                                        .size = strew::MapPoint{8192, 8192}},
                            .layers = {{.name = "grass",
                                        .assets = {{.mesh = "builtin:grass"}},
                                        .density = 10,
                                        .style = {.cull = strew::Range{40, kReach}},
                                        .runtime = true}}});
  const strew::Runtime runtime(scene);
  const std::size_t grass = runtime.layer("grass");
  std::vector<strew::NearCell> cells;
  std::vector<Slot> slots;
  std::vector<strew::VisibleCluster> visible;

  for (int frame = 0; frame < 10; ++frame) {
    const strew::Camera camera{.position = {4000 + 20.0 * frame, 2, 4000}, .forward = {1, 0, 0}};
    strew::cells_around({camera.position.x, camera.position.z}, kReach, kCellSize, cells);
    keep_up(runtime, grass, cells, slots);

    const strew::View view = strew::view_of(camera);
    std::size_t blades = 0;
    for (const Slot& slot : slots) {
      strew::visible_clusters(scene.info(), slot.instances, view, visible, 0.5);
      for (const strew::VisibleCluster& cluster : visible) {
        blades += cluster.count;
      }
    }
    std::cout << "frame " << frame << ": " << cells.size() << " cells, " << blades << " blades\n";
  }
} catch (const strew::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
