// What a renderer asks each frame: which clusters, at which level of detail, and how many of each.
// Nothing here keeps state, so any thread can call it. See docs/runtime.md.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "strew/layout.hpp"

namespace strew {

/// Holds the points p, relative to the eye, for which dot(normal, p) + offset >= 0.
struct HalfSpace {
  Point normal;
  double offset = 0;
};

/// What a camera can see. Sides that are left at zero hide nothing.
struct View {
  Point eye;  ///< Distances for culling and detail are measured from here.
  std::array<HalfSpace, 6> sides{};
};

struct Camera {
  Point position;
  Point forward{0, 0, -1}, up{0, 1, 0};  ///< Of any length, and not parallel.
  double field_of_view = 60;             ///< From the bottom of the picture to its top, in degrees.
  double aspect = 16.0 / 9;              ///< Width over height.
  Range depth{0.1, 1e5};                 ///< The near and far planes.
};

/// Throws a usage error for a camera that can make no picture.
View view_of(const Camera& camera);

struct VisibleCluster {
  std::size_t cluster = 0;  ///< An index into Instances::clusters.
  std::size_t count = 0;    ///< Draw this many, from its first instance. Never 0.
  std::size_t lod = 0;      ///< 0 is AssetInfo::model, and 1 is AssetInfo::lods[0].
  double distance = 0;      ///< From the eye to the nearest point of its bounds.
};

/// Replaces `visible` with the clusters that may show, in their own order: those with bounds that
/// no side of the view hides, and that are nearer than their asset's cull end.
void visible_clusters(const LayoutInfo& info, const Instances& instances, const View& view,
                      std::vector<VisibleCluster>& visible, double quality = 1);

/// The length of the prefix of a cluster that a quality from 0 to 1 keeps: the instances with keys
/// under it, or all of them in a layer that affects gameplay.
std::size_t count_at_quality(const LayoutInfo& info, const Instances& instances,
                             const Cluster& cluster, double quality);

/// How many of the asset's `lods` have taken over at this distance.
std::size_t lod_at(const AssetInfo& asset, double distance);

/// 1 up to the asset's cull start, falling evenly to 0 at its end.
float fade_at(const AssetInfo& asset, double distance);

/// The attribute that holds each instance's tile: scale u, scale v, offset u, offset v. A vertex
/// lies in the atlas at TEXCOORD_1 * scale + offset. All zero where the asset has no light map.
inline constexpr std::string_view kLightmapAttribute = "lightmap";

/// A cluster's light map. Its instances' tiles fill the rows in order.
struct LightmapAtlas {
  int columns = 0, rows = 0;  ///< In tiles.
  int width = 0, height = 0;  ///< In texels.
};

/// All zero where the asset has no light map.
LightmapAtlas lightmap_atlas(const LayoutInfo& info, const Cluster& cluster);

}  // namespace strew
