// Lays out a cluster's instances in its light-map atlas.
#pragma once

#include "strew/layout.hpp"

namespace strew {

/// Writes the cluster's part of the light-map attribute, if its asset has a light map.
void set_lightmap_tiles(const LayoutInfo& info, const Cluster& cluster, Instances& instances);

}  // namespace strew
