// Placing, finding and drawing instances while a game runs. See docs/runtime.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/layout.hpp"
#include "strew/scatter.hpp"

namespace strew {

/// A square of the map, which covers [x * size, (x + 1) * size), and likewise in z.
struct NearCell {
  std::int64_t x = 0, z = 0;
  Region region;
  double distance = 0;  ///< On the map, from the camera to its nearest point.
};

/// Replaces `cells` with those of `size` metres within `radius` of the camera, nearest first.
void cells_around(MapPoint camera, double radius, double size, std::vector<NearCell>& cells);

/// Places any part of any layer on demand, on the caller's thread. Any number of threads can call
/// one Runtime at once. It is cheap to copy, and copies share their memory.
class Runtime {
 public:
  /// `cache_bytes` is set aside now for the instances of layers that others refer to.
  explicit Runtime(Scene scene, std::size_t cache_bytes = std::size_t{16} << 20U);

  [[nodiscard]] const Scene& scene() const;
  /// The index of a layer in the scene's LayoutInfo. Throws if there is none of that name.
  [[nodiscard]] std::size_t layer(const std::string& name) const;

  /// Replaces `out` with exactly what `scatter` gives for that layer and region. Once it has
  /// placed regions as full, and `out` has held one as large, it allocates nothing.
  void place(std::size_t layer, const Region& region, Instances& out) const;

 private:
  friend class ScatterJob;
  struct State;
  std::shared_ptr<State> state_;
};

/// What one call of ScatterJob::resume may do. It stops at whichever limit comes first.
struct Budget {
  /// The most that it gives out, at least 1. It also bounds the candidates that it tries.
  std::size_t instances = std::numeric_limits<std::size_t>::max();
  /// It starts no piece that it expects to end later than this, other than the first.
  double microseconds = std::numeric_limits<double>::infinity();
};

/// Places a layer in a region a little at a time. Together the calls give the instances that
/// `scatter` gives, in smaller clusters. One thread at a time may use a job.
class ScatterJob {
 public:
  /// It is done until it is started.
  explicit ScatterJob(const Runtime& runtime);
  ScatterJob(ScatterJob&&) noexcept;
  ScatterJob& operator=(ScatterJob&&) noexcept;
  ~ScatterJob();

  /// Drops any unfinished work, and keeps its memory.
  void start(std::size_t layer, const Region& region);
  /// Replaces `out` with the next instances, which may be none even though it is not done.
  void resume(const Budget& budget, Instances& out);

  [[nodiscard]] bool done() const;
  /// The share of the candidates that it has tried, from 0 to 1.
  [[nodiscard]] double progress() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct Neighbour {
  std::size_t cluster = 0;  ///< An index into Instances::clusters.
  std::size_t index = 0;    ///< Its place in the columns.
  double distance = 0;      ///< To its origin.
  friend bool operator==(const Neighbour&, const Neighbour&) = default;
};

struct QueryOptions {
  std::optional<std::size_t> layer;  ///< Every layer when absent.
  bool on_map = false;               ///< Distances leave out height.
};

/// Finds instances by their origins. It keeps no reference to them, and threads can share it.
/// Queries replace `found`, nearest first and then by index, and allocate only to grow it.
class InstanceIndex {
 public:
  explicit InstanceIndex(const Instances& instances);

  /// Every instance at most `radius` away.
  void within(const Point& centre, double radius, std::vector<Neighbour>& found,
              const QueryOptions& options = {}) const;
  /// The `count` nearest, or all if there are fewer.
  void nearest(const Point& centre, std::size_t count, std::vector<Neighbour>& found,
               const QueryOptions& options = {}) const;

 private:
  struct Trees;
  std::shared_ptr<const Trees> trees_;
};

// What a renderer asks each frame: which clusters, at which level of detail, and how many of each.
// Nothing here keeps state, so any thread can call it. See docs/runtime.md.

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
