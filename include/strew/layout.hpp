// Scattered instances: flat columns, cut into clusters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/model.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// A coarser mesh of an asset.
struct LodInfo {
  std::string mesh;       ///< As the recipe wrote it.
  SharedModel model;      ///< In metres, as it is placed. Null if the layout's file has none.
  double distance = 0;    ///< From the camera, at which it takes over.
  bool impostor = false;  ///< As Model::impostor.
};

struct AssetInfo {
  std::string name;
  std::string mesh;             ///< As the recipe wrote it.
  SharedModel model;            ///< In metres, as it is placed. Null if the layout's file has none.
  Bounds bounds;                ///< Of the model.
  double footprint = 0;         ///< The radius of its base at scale 1.
  std::optional<Range> cull;    ///< Fade from, gone at.
  std::vector<LodInfo> lods;    ///< Nearest first. `model` is level 0, and lods[0] level 1.
  int lightmap_resolution = 0;  ///< Texels along an instance's tile; 0 for no light map.
  EngineAssets engine;
  bool collision = false;  ///< An engine should make its instances solid.
  bool shadows = true;     ///< They cast shadows.
  /// What makes it solid. With none, the triangles of `collision_mesh` do.
  std::vector<Collider> colliders;
  /// The whole shape as triangles, whatever its kind. Null if the layout's file has none.
  SharedModel collision_mesh;
};

struct LayerInfo {
  std::string name;
  /// Stands for the seeds, spacing and grid size. An id means nothing without it.
  std::uint64_t fingerprint = 0;
  std::vector<AssetInfo> assets;
  std::vector<std::uint32_t> attributes;  ///< Those of LayoutInfo::attributes that it sets.
  bool runtime = false;                   ///< Left out of builds: a game asks for its cells.
  bool gameplay = false;                  ///< No quality setting thins it.
};

/// A further per-instance column, such as a wind phase or a tint.
struct AttributeInfo {
  std::string name;
  int components = 1;  ///< 1 to 4 floats an instance.
  float fallback = 0;  ///< The value in layers that do not set it.
};

struct LayoutInfo {
  std::vector<LayerInfo> layers;
  std::vector<AttributeInfo> attributes;
  Region region;  ///< The part of the map that was scattered.
  std::optional<Georeference> georeference;
};

/// Nearby instances of one asset, in key order: any prefix is an evenly thinned cluster.
struct Cluster {
  std::uint32_t layer = 0;  ///< An index into LayoutInfo::layers.
  std::uint32_t asset = 0;  ///< An index into that layer's assets.
  std::size_t first = 0;    ///< Where its instances start in the columns.
  std::size_t count = 0;
  Point origin;   ///< Whole metres, within 4,096 m of every instance.
  Bounds bounds;  ///< Holds the whole scaled, tilted meshes; relative to `origin`.
};

/// Columns of equal length. Clusters are never empty, and cover the columns in order.
struct Instances {
  std::vector<Cluster> clusters;
  std::vector<Vec3> positions;  ///< Relative to the cluster's origin; their sum is exact.
  std::vector<Quat> rotations;
  std::vector<Vec3> scales;
  std::vector<std::uint64_t> ids;  ///< 63 bits, unique within a layer.
  /// In [0, 1), in steps of 2^-16: the share of the wanted density at which each appears.
  std::vector<float> keys;
  std::vector<std::vector<float>> attributes;  ///< One for each of LayoutInfo::attributes.
};

struct Layout {
  LayoutInfo info;
  Instances instances;
};

/// The exact world position of instance `index`, which belongs to `cluster`.
Point world_position(const Instances& instances, const Cluster& cluster, std::size_t index);

/// A guess at a run's size, made before it starts. It depends on the inputs alone.
struct Estimate {
  double instances = 0;  ///< As if no rule took any, so it is rarely passed.
  double clusters = 0;   ///< Generous, but not a bound.
};

/// Takes a layout piece by piece. Calls come one at a time, in an order that the inputs fix,
/// though from any thread. A run that fails or is cancelled does not call finish.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  virtual void begin(const LayoutInfo& /*info*/, const Estimate& /*estimate*/) {}
  /// `batch` is valid during the call alone.
  virtual void write(const Instances& batch) = 0;
  virtual void finish() {}
  /// What its format cannot hold of all that it is given. Known once it has begun.
  [[nodiscard]] virtual Warnings left_out() const { return {}; }
};

/// Adds `batch` to the end of `instances`.
void append(Instances& instances, const Instances& batch);

/// Hands a whole layout to a sink.
void replay(const Layout& layout, Sink& sink);

}  // namespace strew
