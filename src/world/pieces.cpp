#include "world/pieces.hpp"

#include <algorithm>
#include <list>
#include <memory>
#include <utility>

#include "audit/survey.hpp"
#include "audit/walk.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"

namespace strew {
namespace {

// Adds the rows from `first` up to `end` to the columns, and no cluster.
void copy_rows(const Instances& from, std::size_t first, std::size_t end, const LayoutInfo& info,
               Instances& to) {
  const auto copy = [&](const auto& column, auto& longer, std::size_t width = 1) {
    longer.insert(longer.end(), column.data() + first * width, column.data() + end * width);
  };
  copy(from.positions, to.positions);
  copy(from.rotations, to.rotations);
  copy(from.scales, to.scales);
  copy(from.ids, to.ids);
  copy(from.keys, to.keys);
  to.attributes.resize(info.attributes.size());
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    copy(from.attributes[i], to.attributes[i], info.attributes[i].components);
  }
}

void append_inside(const Instances& part, const Box& own, const Box& box, const LayoutInfo& info,
                   Instances& all) {
  const Region allowed = Box{own.x0, own.z0, own.x1 - 1, own.z1 - 1}.region();
  const Region wanted = box.region();
  for (const Cluster& cluster : part.clusters) {
    const auto is_inside = [&](std::size_t row) {
      const double x = std::clamp(cluster.origin.x + part.positions[row].x, allowed.x0, allowed.x1);
      const double z = std::clamp(cluster.origin.z + part.positions[row].z, allowed.z0, allowed.z1);
      return x >= wanted.x0 && x < wanted.x1 && z >= wanted.z0 && z < wanted.z1;
    };
    Cluster kept = cluster;
    kept.first = all.ids.size();
    for (std::size_t row = cluster.first, end = row + cluster.count; row < end; ++row) {
      const std::size_t first = row;
      while (row < end && is_inside(row)) {
        ++row;
      }
      if (row > first) {
        copy_rows(part, first, row, info, all);
      }
    }
    kept.count = all.ids.size() - kept.first;
    if (kept.count > 0) {
      all.clusters.push_back(kept);
    }
  }
}

// A piece needs the cells around it too, and shares many of those with the piece before.
LayoutParts keeping_recent_parts(LayoutParts layout) {
  constexpr std::size_t kMostKept = 1'200'000;  // Instances: about 60 MB.
  constexpr std::size_t kMostParts = 256;
  using Kept = std::pair<std::size_t, Instances>;
  layout.read = [read = layout.read, recent = std::list<Kept>(),
                 count = std::size_t{0}](std::size_t part) mutable {
    if (const auto kept = std::ranges::find(recent, part, &Kept::first); kept != recent.end()) {
      recent.splice(recent.begin(), recent, kept);
      return kept->second;
    }
    Instances instances = read(part);
    if (instances.ids.size() <= kMostKept) {
      for (count += instances.ids.size(); count > kMostKept || recent.size() == kMostParts;
           recent.pop_back()) {
        count -= recent.back().second.ids.size();
      }
      recent.emplace_front(part, instances);
    }
    return instances;
  };
  return layout;
}

}  // namespace

LayoutParts parts_of(const World& world, Warnings& warnings) {
  const std::int64_t side = std::int64_t{world.cell_size} << kUnitBits;
  LayoutParts layout{world.info};
  for (const WorldCell& cell : world.cells) {
    const Box box{cell.x * side, cell.z * side, (cell.x + 1) * side, (cell.z + 1) * side};
    const Region own = box.region();
    layout.parts.push_back({box, cell.instances});
    layout.overhang = std::max({layout.overhang, own.x0 - cell.min.x, own.z0 - cell.min.z,
                                cell.max.x - own.x1, cell.max.z - own.z1});
  }
  layout.read = [&](std::size_t part) { return read_cell(world, world.cells[part], warnings); };
  return layout;
}

LayoutParts parts_of(Layout layout) {
  constexpr std::size_t kMostInAPart = 16384;
  const auto whole = std::make_shared<const Layout>(std::move(layout));
  LayoutParts parts{whole->info};
  std::vector<Cluster> slices;
  for (const Cluster& cluster : whole->instances.clusters) {
    for (std::size_t done = 0; done < cluster.count; done += kMostInAPart) {
      Cluster& slice = slices.emplace_back(cluster);
      slice.first += done;
      slice.count = std::min(kMostInAPart, cluster.count - done);
      parts.add(slice, std::span(whole->instances.positions).subspan(slice.first, slice.count));
    }
  }
  parts.read = [whole, slices](std::size_t part) {
    const Cluster& slice = slices[part];
    Instances instances{{slice}};
    instances.clusters[0].first = 0;
    copy_rows(whole->instances, slice.first, slice.first + slice.count, whole->info, instances);
    return instances;
  };
  return parts;
}

double count_in(const LayoutParts& layout, const Box& box) {
  double count = 0;
  for (const LayoutParts::Part& part : layout.parts) {
    count += static_cast<double>(part.count) * part.box.cut_to(box).area() / part.box.area();
  }
  return count;
}

Instances instances_in(const LayoutParts& layout, const Box& box) {
  Instances all;
  all.attributes.resize(layout.info.attributes.size());
  for (std::size_t i = 0; i < layout.parts.size(); ++i) {
    if (overlap(layout.parts[i].box, box)) {
      check_cancelled();
      append_inside(layout.read(i), layout.parts[i].box, box, layout.info, all);
    }
  }
  return all;
}

CheckReport check_parts(const Scene& scene, const LayoutParts& layout, const CheckOptions& options,
                        int grain) {
  const auto read = [&](const Box& box, const Control& /*control*/) {
    return Layout{layout.info, instances_in(layout, box)};
  };
  CheckReport report = check_in_pieces(
      scene,
      {Box::of(layout.info.region), [&](const Box& box) { return count_in(layout, box); }, read,
       std::int64_t{grain} << kUnitBits, layout.overhang},
      options);
  if (options.walk) {
    Scenery scenery{layout.info};
    for (std::size_t part = 0; part < layout.parts.size(); ++part) {
      extend(scenery.clusters, layout.read(part).clusters);
    }
    walk_over(scene, std::move(scenery), options, report);
  }
  return report;
}

CheckReport check(const Scene& scene, const World& world, const CheckOptions& options) {
  Warnings warnings;
  World loaded = world;
  load_world_models(loaded, warnings);
  CheckReport report = check_parts(scene, keeping_recent_parts(parts_of(loaded, warnings)), options,
                                   world.cell_size);
  Warnings distinct;  // A cell is read for each piece that it touches.
  for (const Message& warning : warnings) {
    if (std::ranges::count(distinct, warning.text(), &Message::text) == 0) {
      distinct.push_back(warning);
    }
  }
  report.warnings.insert(report.warnings.begin(), distinct.begin(), distinct.end());
  return report;
}

}  // namespace strew
