#include "world/shards.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "place/placed.hpp"

namespace strew::world {
namespace {

// Every shard places this many candidates of each layer to see where it is thick.
constexpr double kSample = 16384;
// What a candidate costs if it is dropped, beside one that becomes an instance.
constexpr double kCostOfALoss = 0.02;
// Cells are dealt in blocks of neighbours, with this many for each shard. An edit can then move
// only the cells of its own block to other shards, whose caches do not know them.
constexpr std::size_t kCellsEachInABlock = 16;

// A thinned layer, without the steps from the first that needs another layer or holds hand edits.
LayerPlan sample_of(const LayerPlan& layer, const Box& area, double share) {
  LayerPlan sample = layer;
  const auto is_costly = [&](const SharedStep& step) {
    return !step->traits().inputs.layers.empty() || step->density_bound(area).added > 0;
  };
  sample.steps.erase(std::find_if(sample.steps.begin(), sample.steps.end(), is_costly),
                     sample.steps.end());
  sample.density = share < 1 ? static_cast<float>(share * peak_density(layer, {})) : layer.density;
  return sample;
}

// About how many instances each cell has.
std::vector<double> weigh(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                          const std::vector<GridCell>& cells, int cell_size) {
  const Box area = Box::of(scene.info.region);
  const std::int64_t side = std::int64_t{cell_size} << kUnitBits;
  std::map<std::pair<std::int64_t, std::int64_t>, double> found;
  double all_candidates = 1;
  PlacedCache cache;
  Workspace space(cache);
  for (const std::size_t number : layers) {
    const LayerPlan& layer = *scene.layers[number];
    if (!layer.source->inputs().layers.empty()) {
      continue;  // It lies where those do.
    }
    const double candidates = estimate_candidates(layer, area);
    const double share = kSample / std::max(candidates, kSample);
    const LayerPlan sample = sample_of(layer, area, share);
    all_candidates += candidates;
    Squares squares(sample, area);
    while (const auto square = squares.next()) {
      place_box(sample, square->box, space);
      const Candidates& rows = space.rows();
      for (std::size_t i = 0; i < rows.count(); ++i) {
        found[{floor_div(square->box.x0 + rows.x[i], side),
               floor_div(square->box.z0 + rows.z[i], side)}] += 1 / share;
      }
    }
  }
  std::vector<double> weights;
  weights.reserve(cells.size());
  for (const GridCell& cell : cells) {
    weights.push_back(found[{cell.x, cell.z}] +
                      kCostOfALoss * all_candidates * cell.box.area() / area.area());
  }
  return weights;
}

}  // namespace

// In each block, the heaviest cell that is left goes to the shard that has least.
std::vector<GridCell> share_of(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                               const std::vector<GridCell>& cells, const BuildOptions& options) {
  const std::vector<double> weights = weigh(scene, layers, cells, options.cell_size);
  const auto count = static_cast<std::size_t>(options.shard->count);
  const std::size_t block = kCellsEachInABlock * count;
  std::set<std::size_t> chosen;
  for (std::size_t first = 0; first < cells.size(); first += block) {
    std::vector<std::size_t> order(std::min(block, cells.size() - first));
    std::iota(order.begin(), order.end(), first);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
    std::set<std::pair<double, std::size_t>> loads;
    for (std::size_t hand = 0; hand < count; ++hand) {
      loads.emplace(0, hand);
    }
    // Hands change places from block to block, or one shard would get the heaviest cell of each.
    const std::size_t own = (first / block + options.shard->index) % count;
    for (const std::size_t cell : order) {
      const auto [load, hand] = *loads.begin();
      loads.erase(loads.begin());
      loads.emplace(load + weights[cell], hand);
      if (hand == own) {
        chosen.insert(cell);
      }
    }
  }
  std::vector<GridCell> share;
  share.reserve(chosen.size());
  for (const std::size_t cell : chosen) {
    share.push_back(cells[cell]);
  }
  return share;
}

}  // namespace strew::world
