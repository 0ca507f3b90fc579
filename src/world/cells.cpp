// Cuts the map into cells, and brings each up to date, placing as little as the cache allows.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "base/parallel.hpp"
#include "cluster/clusters.hpp"
#include "math/vector.hpp"
#include "world/build.hpp"

namespace strew::world {
namespace {

constexpr std::int64_t kMostCells = 1 << 20;
// The instances that may wait for a cell's file to be opened. Any more are placed again.
constexpr std::size_t kMostHeld = 200'000;

// Clusters are cut along the halves of `whole`, whose size can depend on strokes far from the cell.
// The least square that holds the box does not.
Square tightened(Square square) {
  constexpr std::int64_t kSmallest = std::int64_t{1} << kUnitBits;
  for (Box& whole = square.whole; whole.x1 - whole.x0 > kSmallest;) {
    const std::int64_t half = (whole.x1 - whole.x0) / 2;
    const std::int64_t x = square.box.x0 < whole.x0 + half ? whole.x0 : whole.x0 + half;
    const std::int64_t z = square.box.z0 < whole.z0 + half ? whole.z0 : whole.z0 + half;
    if (square.box.x1 > x + half || square.box.z1 > z + half) {
      break;
    }
    whole = {x, z, x + half, z + half};
  }
  return square;
}

// A stroke just past a cell's edge can make a layer far denser there.
bool is_one_box(const LayerPlan& plan, const Box& box) {
  return peak_density(plan, density_bound_of(plan, box)) * plan.source->area_in(box) <=
         2 * kCandidatesInASquare;
}

std::uint64_t empty_key(std::uint64_t hash) { return Digest("empty", hash).value(); }

void count_into(WorldCell& cell, std::size_t layer, const Instances& batch) {
  for (const Cluster& cluster : batch.clusters) {
    cell.min = min_each(cell.min, cluster.origin + to_point(cluster.bounds.min));
    cell.max = max_each(cell.max, cluster.origin + to_point(cluster.bounds.max));
  }
  cell.layers[layer] += batch.ids.size();
  cell.instances += batch.ids.size();
  cell.clusters += batch.clusters.size();
}

// Lists a square of `side` cells quarter by quarter, but for those that `wanted` turns down.
template <class Wanted>
void list_cells(std::int64_t x, std::int64_t z, std::int64_t side, const Wanted& wanted,
                std::vector<GridCell>& cells) {
  if (std::ssize(cells) > kMostCells || !wanted(Box{x, z, x + side, z + side})) {
    return;
  }
  if (side == 1) {
    cells.push_back({x, z});
    return;
  }
  const std::int64_t half = side / 2;
  for (const std::int64_t quarter : {0, 1, 2, 3}) {
    list_cells(x + quarter % 2 * half, z + quarter / 2 * half, half, wanted, cells);
  }
}

// One thread's. A cell's file lists only the layers that it has, so that no other can change it.
class CellMaker {
 public:
  CellMaker(const BuildContext& build, std::size_t worker)
      : build_(build),
        draft_folder_(build.folder.draft_folder(worker)),
        space_(build.placed),
        parts_(build.layers.size()) {
    for (const Margin& margin : build.margins) {
      parts_[margin.layer].margin = margin.units;
    }
  }

  // Its files are held by the folder or have been offered to it. Nothing if it has no instances.
  std::optional<WorldCell> make(const GridCell& cell) {
    start(cell);
    std::optional<WorldCell> made = earlier_cell(cell);
    if (!made) {
      for (const Margin& margin : build_.margins) {
        probe(margin.layer);
      }
      if (std::any_of(parts_.begin(), parts_.end(),
                      [](const Part& part) { return part.present; })) {
        made = write(cell);
      }
    }
    computed_ += placed_ ? 1 : 0;
    return made;
  }

  // The cells in which anything was placed.
  [[nodiscard]] std::size_t computed() const { return computed_; }

 private:
  // One layer in the cell.
  struct Part {
    std::vector<Square> squares;
    std::int64_t margin = 0;  // Units; as in Margin.
    std::uint64_t hash = 0;   // Of all that decides its instances and their order.
    std::size_t next = 0;     // The first square that is neither empty nor in `first`.
    bool present = false;
    Instances first;  // Placed, and not yet written.
  };

  void start(const GridCell& cell) {
    held_ = 0;
    placed_ = false;
    for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
      const std::size_t number = build_.layers[layer].number;
      Part& part = parts_[layer];
      part.squares.clear();
      part.next = 0;
      part.present = false;
      part.first.clusters.clear();
      Digest digest(build_.inputs.of(number, cell.box));
      Squares squares(*build_.scene.layers[number], cell.box);
      while (const auto square = squares.next()) {
        part.squares.push_back(tightened(*square));
        digest.add(square->box);
      }
      part.hash = digest.value();
    }
  }

  void place(std::size_t layer, const Square& square, Instances& out) {
    const LayerPlan& plan = *build_.scene.layers[build_.layers[layer].number];
    placed_ = true;
    const Part& part = parts_[layer];
    const Box wider = square.box.grown(part.margin).cut_to(plan.ground->extent());
    if (part.margin > 0 && part.squares.size() == 1 && is_one_box(plan, wider)) {
      place_box(plan, wider, space_);
      space_.scratch().get<BlocksAtHand>().keep(plan, wider, space_.rows());
      space_.rows().keep_inside(wider, square.box);
    } else {
      place_box(plan, square.box, space_);
    }
    make_clusters(plan, build_.world.info, static_cast<std::uint32_t>(layer), square, space_.rows(),
                  space_.scratch(), out);
  }

  // Places a layer until it is known whether the cell has any of it.
  void probe(std::size_t layer) {
    Part& part = parts_[layer];
    if (part.present || part.next == part.squares.size() ||
        build_.folder.cache().contains(empty_key(part.hash))) {
      return;
    }
    for (; part.next < part.squares.size(); ++part.next) {
      place(layer, part.squares[part.next], part.first);
      if (part.first.clusters.empty()) {
        continue;
      }
      part.present = true;
      held_ += part.first.ids.size();
      if (held_ <= kMostHeld) {
        ++part.next;
      } else {
        part.first = {};
      }
      return;
    }
    build_.folder.cache().insert(empty_key(part.hash));
  }

  // "Layers with these inputs, and no others, give this entry of the manifest."
  [[nodiscard]] std::uint64_t outcome_key(const WorldCell& cell) const {
    Digest digest("cell", cell.x, cell.z, cell.min, cell.max, cell.instances, cell.clusters);
    for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
      if (cell.layers[layer] > 0) {
        digest.add(parts_[layer].hash, build_.layers[layer].appearance, cell.layers[layer]);
      }
    }
    for (const WorldFile& file : cell.files) {
      digest.add(file.name, file.bytes, file.hash);
    }
    return digest.value();
  }

  std::optional<WorldCell> earlier_cell(const GridCell& cell) {
    const std::vector<WorldCell>& cells = build_.folder.earlier().cells;
    const auto found = std::partition_point(cells.begin(), cells.end(), [&](const WorldCell& one) {
      return std::pair(one.z, one.x) < std::pair(cell.z, cell.x);
    });
    if (found == cells.end() || found->x != cell.x || found->z != cell.z) {
      return std::nullopt;
    }
    WorldCell same = *found;
    same.layers.clear();
    for (const BakedLayer& layer : build_.layers) {
      same.layers.push_back(layer.earlier ? found->layers[*layer.earlier] : 0);
    }
    if (!build_.folder.cache().contains(outcome_key(same))) {
      return std::nullopt;
    }
    for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
      if (same.layers[layer] == 0) {
        probe(layer);
      }
    }
    const bool holds =
        std::none_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.present; }) &&
        std::all_of(same.files.begin(), same.files.end(),
                    [&](const WorldFile& file) { return build_.folder.holds(file); });
    return holds ? std::optional(std::move(same)) : std::nullopt;
  }

  void write_layers(Sink& sink, WorldCell& cell) {
    std::uint32_t number_in_file = 0;
    for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
      Part& part = parts_[layer];
      if (!part.present) {
        continue;
      }
      const auto write_batch = [&](Instances& batch) {
        for (Cluster& cluster : batch.clusters) {
          cluster.layer = number_in_file;
        }
        if (!batch.clusters.empty()) {
          count_into(cell, layer, batch);
          sink.write(batch);
        }
      };
      write_batch(part.first);
      for (; part.next < part.squares.size(); ++part.next) {
        place(layer, part.squares[part.next], batch_);
        write_batch(batch_);
      }
      ++number_in_file;
    }
  }

  void offer_files(const std::string& stem, WorldCell& cell) {
    const std::string layout = stem + build_.world.format;
    cell.files.push_back(build_.folder.offer(resolve_path(draft_folder_, layout), layout));
    Names others;
    for (const fs::directory_entry& entry : fs::directory_iterator(draft_folder_)) {
      others.insert(path_text(entry.path().filename()));
    }
    for (const std::string& name : others) {
      if (!name.starts_with(stem) || !is_world_file_name(name)) {
        throw Error(ErrorKind::usage, "--format",
                    "a ." + build_.world.format + " layout needs files that a cell cannot have",
                    "use glb, gltf, strew, csv, usda or tscn");
      }
      cell.files.push_back(build_.folder.offer(resolve_path(draft_folder_, name), name));
    }
  }

  WorldCell write(const GridCell& cell) {
    LayoutInfo info = build_.world.info;
    info.region = cell.box.region();
    info.layers.clear();
    // An estimate can shape a file, so it follows from the hashed squares alone.
    Estimate estimate;
    for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
      if (parts_[layer].present) {
        info.layers.push_back(build_.world.info.layers[layer]);
        estimate.clusters += static_cast<double>(parts_[layer].squares.size());
      }
    }
    constexpr double kFar = std::numeric_limits<double>::max();
    WorldCell made{cell.x, cell.z, {kFar, kFar, kFar}, {-kFar, -kFar, -kFar}};
    made.layers.resize(parts_.size());
    const std::string stem = cell_stem(cell.x, cell.z) + ".";
    {
      const auto sink = build_.writers.open_cell(
          resolve_path(draft_folder_, stem + build_.world.format), std::move(info), estimate);
      write_layers(*sink, made);
      sink->finish();
    }
    offer_files(stem, made);
    build_.folder.cache().insert(outcome_key(made));
    return made;
  }

  const BuildContext& build_;
  std::filesystem::path draft_folder_;
  Workspace space_;
  std::vector<Part> parts_;  // One for each of the world's layers.
  Instances batch_;
  std::size_t held_ = 0;  // Instances in the parts.
  bool placed_ = false;
  std::size_t computed_ = 0;
};

}  // namespace

std::vector<GridCell> cells_over(const CompiledScene& scene, int cell_size) {
  const Box area = Box::of(scene.info.region);
  const std::int64_t side = std::int64_t{cell_size} << kUnitBits;
  const Box numbers{floor_div(area.x0, side), floor_div(area.z0, side), ceil_div(area.x1, side),
                    ceil_div(area.z1, side)};
  const std::int64_t columns = numbers.x1 - numbers.x0;
  const std::int64_t rows = numbers.z1 - numbers.z0;
  // A stray triangle can stretch the map over millions of cells that have no ground.
  const bool sparse = static_cast<double>(columns) * static_cast<double>(rows) > kMostCells;
  const auto wanted = [&](const Box& square) {
    const Box box =
        area.cut_to({square.x0 * side, square.z0 * side, square.x1 * side, square.z1 * side});
    const auto may_stand = [&](const auto& layer) {
      const DensityBound bound = density_bound_of(*layer, box);
      return overlap(layer->ground->extent(), box) && (bound.gain > 0 || bound.added > 0);
    };
    return !box.empty() &&
           (!sparse || std::any_of(scene.layers.begin(), scene.layers.end(), may_stand));
  };
  std::vector<GridCell> cells;
  const auto longer = static_cast<std::uint64_t>(std::max(columns, rows));
  list_cells(numbers.x0, numbers.z0, static_cast<std::int64_t>(std::bit_ceil(longer)), wanted,
             cells);
  if (std::ssize(cells) > kMostCells) {
    throw Error(ErrorKind::usage, "--cell",
                fmt::format("cells of {} m cut this terrain {} by {}, past the limit of {} cells",
                            cell_size, columns, rows, kMostCells),
                "choose larger cells");
  }
  for (GridCell& cell : cells) {
    cell.box =
        area.cut_to({cell.x * side, cell.z * side, (cell.x + 1) * side, (cell.z + 1) * side});
  }
  return cells;
}

void make_cells(const BuildContext& build, const std::vector<GridCell>& cells,
                const Control& control, BuildReport& report) {
  std::vector<std::unique_ptr<CellMaker>> makers(thread_count(control.threads));
  std::mutex mutex;
  parallel_for(cells.size(), control, [&](std::size_t index, std::size_t worker) {
    if (!makers[worker]) {
      makers[worker] = std::make_unique<CellMaker>(build, worker);
    }
    if (std::optional<WorldCell> made = makers[worker]->make(cells[index])) {
      const std::lock_guard lock(mutex);
      report.world.cells.push_back(std::move(*made));
    }
  });
  for (const auto& maker : makers) {
    report.cells_computed += maker ? maker->computed() : 0;
  }
}

}  // namespace strew::world
