// Audits a world a few cells at a time.

#include <algorithm>

#include "audit/pieces.hpp"
#include "strew/io/worlds.hpp"

namespace strew {
namespace {

Box box_of(const WorldCell& cell, std::int64_t side) {
  return {cell.x * side, cell.z * side, (cell.x + 1) * side, (cell.z + 1) * side};
}

// Adds the clusters whose meshes come near the box.
void append_near(const Instances& cell, const Box& box, const LayoutInfo& info, Instances& all) {
  const Region near = box.region();
  for (Cluster cluster : cell.clusters) {
    const auto& [min, max] = cluster.bounds;
    const Point& at = cluster.origin;
    if (at.x + max.x < near.x0 || at.x + min.x > near.x1 || at.z + max.z < near.z0 ||
        at.z + min.z > near.z1) {
      continue;
    }
    const auto copy = [&](const auto& from, auto& to, std::size_t width = 1) {
      const auto* first = from.data() + cluster.first * width;
      to.insert(to.end(), first, first + cluster.count * width);
    };
    copy(cell.positions, all.positions);
    copy(cell.rotations, all.rotations);
    copy(cell.scales, all.scales);
    copy(cell.ids, all.ids);
    copy(cell.keys, all.keys);
    for (std::size_t i = 0; i < info.attributes.size(); ++i) {
      copy(cell.attributes[i], all.attributes[i], info.attributes[i].components);
    }
    cluster.first = all.ids.size() - cluster.count;
    all.clusters.push_back(cluster);
  }
}

}  // namespace

CheckReport check(const Scene& scene, const World& world, const CheckOptions& options) {
  Warnings warnings;
  World loaded = world;
  load_world_models(loaded, warnings);
  PieceSource source{.extent = Box::of(world.info.region),
                     .grain = std::int64_t{world.cell_size} << kUnitBits};
  for (const WorldCell& cell : world.cells) {
    const Region own = box_of(cell, source.grain).region();
    source.overhang = std::max({source.overhang, own.x0 - cell.min.x, own.z0 - cell.min.z,
                                cell.max.x - own.x1, cell.max.z - own.z1});
  }
  const auto touches = [&](const WorldCell& cell, const Box& box) {
    return !box_of(cell, source.grain).cut_to(box).empty();
  };
  source.estimate = [&](const Box& box) {
    double sum = 0;
    for (const WorldCell& cell : world.cells) {
      sum += touches(cell, box) ? static_cast<double>(cell.instances) : 0;
    }
    return sum;
  };
  source.read = [&](const Box& box, const Control& /*control*/) {
    Layout layout{loaded.info};
    layout.instances.attributes.resize(world.info.attributes.size());
    for (const WorldCell& cell : world.cells) {
      if (touches(cell, box)) {
        append_near(read_cell(loaded, cell, warnings), box, loaded.info, layout.instances);
      }
    }
    return layout;
  };
  CheckReport report = check_in_pieces(scene, source, options);
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  return report;
}

}  // namespace strew
