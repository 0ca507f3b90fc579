// Lays out a cluster's instances in its light-map atlas.

#include <cmath>

#include "cluster/clusters.hpp"
#include "strew/runtime.hpp"

namespace strew {

LightmapAtlas lightmap_atlas(const LayoutInfo& info, const Cluster& cluster) {
  const int resolution = info.layers.at(cluster.layer).assets.at(cluster.asset).lightmap_resolution;
  if (resolution == 0 || cluster.count == 0) {
    return {};
  }
  const auto count = static_cast<double>(cluster.count);
  const auto columns = static_cast<int>(std::ceil(std::sqrt(count)));
  const auto rows = static_cast<int>(std::ceil(count / columns));
  return {columns, rows, columns * resolution, rows * resolution};
}

void set_lightmap_tiles(const LayoutInfo& info, const Cluster& cluster, Instances& instances) {
  const LightmapAtlas atlas = lightmap_atlas(info, cluster);
  if (atlas.columns == 0) {
    return;
  }
  // A Scene lists it after the attributes that the layer's steps write.
  float* tile =
      &instances.attributes[info.layers[cluster.layer].attributes.back()][4 * cluster.first];
  const auto columns = static_cast<float>(atlas.columns);
  const auto rows = static_cast<float>(atlas.rows);
  for (std::size_t i = 0; i < cluster.count; ++i) {
    const std::size_t row = i / atlas.columns;
    *tile++ = 1 / columns;
    *tile++ = 1 / rows;
    *tile++ = static_cast<float>(i % atlas.columns) / columns;
    *tile++ = static_cast<float>(row) / rows;
  }
}

}  // namespace strew
