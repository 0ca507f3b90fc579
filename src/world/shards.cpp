// Deals a world's cells out to shards, so that each has about as much to do, and joins them again.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/parallel.hpp"
#include "place/placed.hpp"
#include "world/build.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;
using namespace world;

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

using Shards = std::map<int, World>;

[[noreturn]] void refuse(const fs::path& shard, const std::string& problem,
                         const std::string& fix) {
  throw Error(ErrorKind::input, path_text(shard), problem, fix);
}

void check_alike(const World& shard, const World& first) {
  const std::string other = path_text(first.folder);
  if (shard.shard->count != first.shard->count) {
    refuse(shard.folder,
           fmt::format("it is one of {} shards, and {} is one of {}", shard.shard->count, other,
                       first.shard->count),
           "give the shards of one build alone");
  }
  if (shard.cell_size != first.cell_size || shard.format != first.format) {
    refuse(shard.folder, "it has another cell size or format than " + other,
           "build every shard with the same options");
  }
  if (shard.inputs != first.inputs) {
    refuse(shard.folder, "it was made from other inputs than " + other,
           "build every shard from the same recipe and files, with the same Strew");
  }
}

void check_complete(const Shards& shards) {
  constexpr std::size_t kMostNamed = 20;
  const int count = shards.begin()->second.shard->count;
  std::string names;
  std::size_t missing = 0;
  for (int index = 0; index < count; ++index) {
    if (!shards.contains(index) && ++missing <= kMostNamed) {
      names += fmt::format("{}{}/{}", names.empty() ? "" : ", ", index, count);
    }
  }
  if (missing > 0) {
    throw Error(ErrorKind::input, "",
                fmt::format("{} of the {} shards {} missing: {}{}", missing, count,
                            missing == 1 ? "is" : "are", names, missing > kMostNamed ? " ..." : ""),
                "build every shard, and name all of their folders");
  }
}

Shards read_shards(const std::vector<fs::path>& paths, const fs::path& output) {
  if (paths.empty()) {
    throw Error(ErrorKind::usage, "", "there are no shards to merge", "name their folders");
  }
  Shards shards;
  for (const fs::path& path : paths) {
    const World world = read_world(path);
    if (std::error_code ignored; fs::equivalent(world.folder / ".", output, ignored)) {
      throw Error(ErrorKind::usage, path_text(output), "it is one of the shards",
                  "merge into another folder");
    }
    if (!world.shard) {
      refuse(path, "it is a whole world, not a shard", "give folders built with --shard");
    }
    check_alike(world, shards.empty() ? world : shards.begin()->second);
    if (const auto [entry, is_new] = shards.emplace(world.shard->index, world); !is_new) {
      refuse(path,
             fmt::format("it is shard {}/{}, as {} is", world.shard->index, world.shard->count,
                         path_text(entry->second.folder)),
             "give each shard once");
    }
  }
  check_complete(shards);
  return shards;
}

}  // namespace

// In each block, the heaviest cell that is left goes to the shard that has least: the LPT rule of
// Graham, "Bounds on Multiprocessing Timing Anomalies" (1969).
std::vector<GridCell> world::share_of(const CompiledScene& scene,
                                      const std::vector<std::size_t>& layers,
                                      const std::vector<GridCell>& cells,
                                      const BuildOptions& options) {
  const std::vector<double> weights = weigh(scene, layers, cells, *options.cell_size);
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

BuildReport merge_shards(const std::vector<fs::path>& shards, const fs::path& folder,
                         const Control& control, bool drop_edits) {
  const Shards parts = read_shards(shards, folder);
  const World& first = parts.begin()->second;
  BuildReport report{.world = first};
  report.world.cells.clear();
  report.world.shard.reset();
  report.world.inputs = 0;
  std::vector<std::pair<const World*, const WorldFile*>> copies;
  for (const WorldFile& file : first.assets) {
    copies.emplace_back(&first, &file);
  }
  Names layouts;
  for (const auto& [index, part] : parts) {
    for (const WorldCell& cell : part.cells) {
      if (!layouts.insert(cell.files[0].name).second) {
        refuse(part.folder, "another shard has " + cell.files[0].name + " too", "build it again");
      }
      report.world.cells.push_back(cell);
      for (const WorldFile& file : cell.files) {
        copies.emplace_back(&part, &file);
      }
    }
  }
  report.cells_covered = report.world.cells.size();

  WorldFolder held(folder, std::nullopt, false);
  if (!drop_edits) {
    held.refuse_lost_edits(first, first.edit_log == held.earlier().edit_log);
  }
  parallel_for(copies.size(), control, [&](std::size_t index, std::size_t /*worker*/) {
    const auto [part, file] = copies[index];
    if (held.holds(*file)) {
      return;
    }
    verify_world_file(*part, *file);
    if (held.offer(read_file(resolve_path(part->folder, file->name)).bytes, file->name).hash !=
        file->hash) {
      refuse(resolve_path(part->folder, file->name), "it changed during the merge", "merge again");
    }
  });
  // What the shards learned makes a build into the merged folder incremental too.
  for (const auto& [index, part] : parts) {
    for (const std::uint64_t key : read_words(part.folder / kCacheFolder / kCacheKeysFile)) {
      held.cache().insert(key);
    }
  }
  held.commit(report);
  return report;
}

}  // namespace strew
