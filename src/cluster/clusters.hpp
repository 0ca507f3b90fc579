// Turns the rows of one square into clusters.
#pragma once

#include "place/place.hpp"

namespace strew {

/// Keys are kept, and sorted, in this many steps.
inline constexpr int kKeySteps = 1 << 16;

/// Replaces `out` with the rows, which were placed in `square.box`, as clusters of layer number
/// `layer_index` of `info`. No cluster leaves the square, and its memory is reused.
void make_clusters(const LayerPlan& layer, const LayoutInfo& info, std::uint32_t layer_index,
                   const Square& square, Candidates& rows, Scratch& scratch, Instances& out);

/// About the most clusters that a square can give.
double estimate_clusters(const LayerPlan& layer, const Square& square);

/// Writes the cluster's part of the light-map attribute, if its asset has a light map.
void set_lightmap_tiles(const LayoutInfo& info, const Cluster& cluster, Instances& instances);

}  // namespace strew
