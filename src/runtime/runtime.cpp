#include "strew/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "recipe/describe.hpp"
#include "runtime/placer.hpp"
#include "scene/compiled_scene.hpp"
#include "scene/run.hpp"

namespace strew {
namespace {

// Small, so that a cell that needs a new block of another layer is hardly slower than the rest.
constexpr double kCandidatesInABlock = 1024;

void check_cells(MapPoint camera, double radius, double size) {
  constexpr double kSmallestCell = 0.01;
  constexpr double kMostCellsAcross = 4096;
  if (!(size >= kSmallestCell && size <= kFarthestPosition && radius >= 0 &&
        2 * radius / size <= kMostCellsAcross)) {
    throw Error(ErrorKind::usage, "cells",
                fmt::format("cells of {} m cannot be listed within {} m", size, radius),
                fmt::format("give a size of at least {} m, and a radius of 0 to {} cells",
                            kSmallestCell, kMostCellsAcross / 2));
  }
  if (!(std::abs(camera.x) + std::abs(camera.z) <= 10 * kFarthestPosition)) {
    throw Error(ErrorKind::usage, "camera",
                fmt::format("{},{} is far outside any world", camera.x, camera.z),
                "give its x and z in metres");
  }
}

}  // namespace

void cells_around(MapPoint camera, double radius, double size, std::vector<NearCell>& cells) {
  check_cells(camera, radius, size);
  const auto cell_of = [&](double at) { return static_cast<std::int64_t>(std::floor(at / size)); };
  const auto edge = [&](std::int64_t cell) { return static_cast<double>(cell) * size; };
  // As many as any position of the camera can give.
  const auto across = static_cast<std::size_t>(2 * radius / size) + 3;
  cells.clear();
  cells.reserve(across * across);
  // A further cell on each side covers the rounding of the division.
  for (auto z = cell_of(camera.z - radius) - 1; z <= cell_of(camera.z + radius) + 1; ++z) {
    for (auto x = cell_of(camera.x - radius) - 1; x <= cell_of(camera.x + radius) + 1; ++x) {
      const Region region{edge(x), edge(z), edge(x + 1), edge(z + 1)};
      const double dx = std::clamp(camera.x, region.x0, region.x1) - camera.x;
      const double dz = std::clamp(camera.z, region.z0, region.z1) - camera.z;
      if (const double distance = std::sqrt(dx * dx + dz * dz); distance <= radius) {
        cells.push_back({x, z, region, distance});
      }
    }
  }
  std::sort(cells.begin(), cells.end(), [](const NearCell& a, const NearCell& b) {
    return std::tie(a.distance, a.z, a.x) < std::tie(b.distance, b.z, b.x);
  });
}

Runtime::State::State(Scene to_place, std::size_t cache_bytes)
    : scene(std::move(to_place)), cache(cache_bytes, kCandidatesInABlock) {
  cache.allocate_all();
}

Runtime::Runtime(Scene scene, std::size_t cache_bytes)
    : state_(std::make_shared<State>(std::move(scene), cache_bytes)) {}

const Scene& Runtime::scene() const { return state_->scene; }

std::size_t Runtime::layer(const std::string& name) const {
  return scene().compiled().layer_index(name, scene().recipe().origin.file);
}

void Runtime::place(std::size_t layer, const Region& region, Instances& out) const {
  const CompiledScene& compiled = scene().compiled();
  const Box area = area_to_place(compiled, layer, region);
  // A list, since moving a node between lists allocates nothing.
  std::list<Placer> borrowed;
  if (const std::lock_guard lock(state_->mutex); !state_->idle.empty()) {
    borrowed.splice(borrowed.begin(), state_->idle, state_->idle.begin());
  }
  Placer& placer = borrowed.empty() ? borrowed.emplace_back(state_->cache) : borrowed.front();

  clear(compiled.info, out);
  Squares squares = squares_to_run(*compiled.layers[layer], area);
  while (const std::optional<Square> square = squares.next()) {
    if (out.ids.empty()) {
      placer.place(compiled, layer, *square, out);
      continue;
    }
    placer.place(compiled, layer, *square, placer.batch);
    for (const Cluster& cluster : placer.batch.clusters) {
      add_part(compiled.info, placer.batch, cluster, 0, cluster.count, out);
    }
  }

  const std::lock_guard lock(state_->mutex);
  state_->idle.splice(state_->idle.begin(), borrowed);
}

}  // namespace strew
