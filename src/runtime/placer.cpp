#include "runtime/placer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cluster/clusters.hpp"
#include "cluster/light_maps.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {
namespace {

// Calls `visit(column, values an instance)` with the same column of each set.
template <class Visit, class... Sets>
void for_each_column(const LayoutInfo& info, const Visit& visit, Sets&... sets) {
  visit(1, sets.positions...);
  visit(1, sets.rotations...);
  visit(1, sets.scales...);
  visit(1, sets.ids...);
  visit(1, sets.keys...);
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    visit(info.attributes[i].components, sets.attributes[i]...);
  }
}

}  // namespace

void Placer::place(const CompiledScene& scene, std::size_t layer, const Square& square,
                   Instances& out) {
  const LayerPlan& plan = *scene.layers[layer];
  place_box(plan, square.box, space);
  if (const std::size_t count = space.rows().count(); count > 0) {
    make_room(scene.info, std::max(count, most_instances(square.candidates)), out);
  }
  make_clusters(plan, scene.info, static_cast<std::uint32_t>(layer), square, space.rows(),
                space.scratch(), out);
}

Box area_to_place(const CompiledScene& scene, std::size_t layer, const Region& region) {
  if (layer >= scene.layers.size()) {
    throw Error(ErrorKind::usage, "layer",
                fmt::format("there is no layer {} among {}", layer, scene.layers.size()),
                "get its index from Runtime::layer");
  }
  if (!(region.x0 <= region.x1 && region.z0 <= region.z1)) {
    throw Error(
        ErrorKind::usage, "region",
        fmt::format("{},{},{},{} is inside out", region.x0, region.z0, region.x1, region.z1),
        "give X0,Z0,X1,Z1 with X0 under X1 and Z0 under Z1");
  }
  return Box::of(region).cut_to(Box::of(scene.info.region));
}

void clear(const LayoutInfo& info, Instances& instances) {
  instances.clusters.clear();
  instances.attributes.resize(info.attributes.size());
  for_each_column(
      info, [](std::size_t, auto& column) { column.clear(); }, instances);
}

std::size_t most_instances(double candidates) {
  return static_cast<std::size_t>(candidates + 8 * std::sqrt(candidates)) + 16;
}

void make_room(const LayoutInfo& info, std::size_t count, Instances& instances) {
  constexpr std::size_t kFewClusters = 32;
  const auto grow = [&](std::size_t width, auto& column) {
    if (column.capacity() < count * width) {
      column.reserve(std::max(count * width, 2 * column.capacity()));
    }
  };
  instances.clusters.reserve(kFewClusters);
  instances.attributes.resize(info.attributes.size());
  for_each_column(info, grow, instances);
}

void add_part(const LayoutInfo& info, const Instances& from, const Cluster& cluster,
              std::size_t skipped, std::size_t count, Instances& to) {
  make_room(info, to.ids.size() + count, to);
  Cluster& part = to.clusters.emplace_back(cluster);
  part.first = to.ids.size();
  part.count = count;
  const auto copy = [&](std::size_t width, const auto& source, auto& target) {
    const auto* first = source.data() + (cluster.first + skipped) * width;
    target.insert(target.end(), first, first + count * width);
  };
  for_each_column(info, copy, from, to);
  if (count < cluster.count) {
    set_lightmap_tiles(info, part, to);
  }
}

}  // namespace strew
