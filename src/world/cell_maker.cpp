#include "world/cell_maker.hpp"

#include <algorithm>
#include <limits>

#include "cluster/clusters.hpp"
#include "world/digest.hpp"

namespace strew::world {
namespace {

namespace fs = std::filesystem;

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

std::uint64_t empty_fact(std::uint64_t hash) { return Digest("empty", hash).value(); }

void count_into(WorldCell& cell, std::size_t layer, const Instances& batch) {
  for (const Cluster& cluster : batch.clusters) {
    const Point& at = cluster.origin;
    const auto& [low, high] = cluster.bounds;
    cell.min = {std::min(cell.min.x, at.x + low.x), std::min(cell.min.y, at.y + low.y),
                std::min(cell.min.z, at.z + low.z)};
    cell.max = {std::max(cell.max.x, at.x + high.x), std::max(cell.max.y, at.y + high.y),
                std::max(cell.max.z, at.z + high.z)};
  }
  cell.layers[layer] += batch.ids.size();
  cell.instances += batch.ids.size();
  cell.clusters += batch.clusters.size();
}

}  // namespace

CellMaker::CellMaker(const Site& site, std::size_t worker)
    : site_(site),
      workshop_(site.folder.workshop(worker)),
      space_(site.placed),
      parts_(site.layers.size()) {
  for (const Margin& margin : site.margins) {
    parts_[margin.layer].margin = margin.units;
  }
}

void CellMaker::start(const GridCell& cell) {
  held_ = 0;
  placed_ = false;
  for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
    const std::size_t number = site_.layers[layer].number;
    Part& part = parts_[layer];
    part.squares.clear();
    part.next = 0;
    part.present = false;
    part.first.clusters.clear();
    Digest digest(site_.inputs.of(number, cell.box));
    Squares squares(*site_.scene.layers[number], cell.box);
    while (const auto square = squares.next()) {
      part.squares.push_back(tightened(*square));
      digest.add(square->box);
    }
    part.hash = digest.value();
  }
}

void CellMaker::place(std::size_t layer, const Square& square, Instances& out) {
  const LayerPlan& plan = *site_.scene.layers[site_.layers[layer].number];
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
  make_clusters(plan, site_.world.info, static_cast<std::uint32_t>(layer), square, space_.rows(),
                space_.scratch(), out);
}

void CellMaker::probe(std::size_t layer) {
  Part& part = parts_[layer];
  if (part.present || part.next == part.squares.size() ||
      site_.folder.facts().holds(empty_fact(part.hash))) {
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
  site_.folder.facts().learn(empty_fact(part.hash));
}

// "Layers with these inputs, and no others, give this entry of the manifest."
std::uint64_t CellMaker::outcome_fact(const WorldCell& cell) const {
  Digest digest("cell", cell.x, cell.z, cell.min, cell.max, cell.instances, cell.clusters);
  for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
    if (cell.layers[layer] > 0) {
      digest.add(parts_[layer].hash, site_.layers[layer].look, cell.layers[layer]);
    }
  }
  for (const WorldFile& file : cell.files) {
    digest.add(file.name, file.bytes, file.hash);
  }
  return digest.value();
}

std::optional<WorldCell> CellMaker::earlier_cell(const GridCell& cell) {
  const std::vector<WorldCell>& cells = site_.folder.earlier().cells;
  const auto found = std::partition_point(cells.begin(), cells.end(), [&](const WorldCell& one) {
    return std::pair(one.z, one.x) < std::pair(cell.z, cell.x);
  });
  if (found == cells.end() || found->x != cell.x || found->z != cell.z) {
    return std::nullopt;
  }
  WorldCell same = *found;
  same.layers.clear();
  for (const BakedLayer& layer : site_.layers) {
    same.layers.push_back(layer.earlier ? found->layers[*layer.earlier] : 0);
  }
  if (!site_.folder.facts().holds(outcome_fact(same))) {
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
                  [&](const WorldFile& file) { return site_.folder.holds(file); });
  return holds ? std::optional(std::move(same)) : std::nullopt;
}

void CellMaker::write_layers(Sink& sink, WorldCell& cell) {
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

void CellMaker::offer_files(const std::string& stem, WorldCell& cell) {
  const std::string layout = stem + site_.world.format;
  cell.files.push_back(site_.folder.offer(resolve_path(workshop_, layout), layout));
  Names others;
  for (const fs::directory_entry& entry : fs::directory_iterator(workshop_)) {
    others.insert(path_text(entry.path().filename()));
  }
  for (const std::string& name : others) {
    if (!name.starts_with(stem) || !is_world_file_name(name)) {
      throw Error(ErrorKind::usage, "--format",
                  "a ." + site_.world.format + " layout needs files that a cell cannot have",
                  "use glb, gltf, strew, csv, usda or tscn");
    }
    cell.files.push_back(site_.folder.offer(resolve_path(workshop_, name), name));
  }
}

WorldCell CellMaker::write(const GridCell& cell) {
  LayoutInfo info = site_.world.info;
  info.region = cell.box.region();
  info.layers.clear();
  // An estimate can shape a file, so it follows from the hashed squares alone.
  Estimate estimate;
  for (std::size_t layer = 0; layer < parts_.size(); ++layer) {
    if (parts_[layer].present) {
      info.layers.push_back(site_.world.info.layers[layer]);
      estimate.clusters += static_cast<double>(parts_[layer].squares.size());
    }
  }
  constexpr double kFar = std::numeric_limits<double>::max();
  WorldCell made{cell.x, cell.z, {kFar, kFar, kFar}, {-kFar, -kFar, -kFar}};
  made.layers.resize(parts_.size());
  const std::string stem = cell_stem(cell.x, cell.z) + ".";
  {
    const auto sink = site_.writers.open_cell(resolve_path(workshop_, stem + site_.world.format));
    sink->begin(info, estimate);
    write_layers(*sink, made);
    sink->finish();
  }
  offer_files(stem, made);
  site_.folder.facts().learn(outcome_fact(made));
  return made;
}

std::optional<WorldCell> CellMaker::make(const GridCell& cell) {
  start(cell);
  std::optional<WorldCell> made = earlier_cell(cell);
  if (!made) {
    for (const Margin& margin : site_.margins) {
      probe(margin.layer);
    }
    if (std::any_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.present; })) {
      made = write(cell);
    }
  }
  computed_ += placed_ ? 1 : 0;
  return made;
}

}  // namespace strew::world
