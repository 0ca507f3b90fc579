// What the stages of a plant's bake share.
#pragma once

#include "base/parallel.hpp"
#include "math/models.hpp"
#include "math/tissues.hpp"
#include "strew/bake.hpp"

namespace strew::bake::plant {

// Nearest points on triangles, in a bounding volume hierarchy split at medians. Embree
// would choose between equally near ones by the CPU that it runs on, and a plant's parts would
// differ from machine to machine.

using namespace topology;

struct Hit {
  Index face = kNone;
  float distance = kFar;
  Vec3 at;
  std::array<float, 3> weights{};  ///< Of the face's corners.

  explicit operator bool() const { return face != kNone; }
};

class TriangleTree {
 public:
  /// Over the `chosen` ones of `faces`. Keeps its own copy. `size_of(face)` is for `Larger`.
  TriangleTree(std::span<const Vec3> points, std::span<const Face> faces, Indices chosen,
               const std::function<float(Index)>& size_of = {});

  /// Limits a search to the faces whose size is above this, at no cost for the others.
  struct Larger {
    float than;
  };
  static constexpr Larger kAnySize{-1};

  /// The nearest point within `radius` on a face that is `allowed`, or on any.
  [[nodiscard]] Hit nearest(Vec3 to, float radius = kFar,
                            const std::function<bool(Index)>& allowed = {},
                            Larger larger = kAnySize) const;
  /// Calls `visit` with the nearest point of each face within `radius`.
  void each_within(Vec3 to, float radius, const std::function<void(const Hit&)>& visit) const;

 private:
  struct Triangle {
    std::array<Vec3, 3> corners;
    Index face;
    float size;
  };
  struct Node {
    Bounds box;
    Index first = 0;  ///< A leaf's first triangle, or else the second child; the first is next.
    Index count = 0;
    float largest = 0;  ///< Of its triangles' sizes.
  };
  Index build(Index first, Index count);
  template <class Visit>
  void walk(Vec3 to, const float& limit, Larger larger, const Visit& visit) const;

  std::vector<Triangle> triangles_;
  std::vector<Node> nodes_;
};

/// The point of a triangle that is nearest `to`. Its `face` is left unset.
Hit nearest_on(const std::array<Vec3, 3>& corners, Vec3 to);

// The stages that turn a surface into parts: what each connected island is, what holds it, where it
// forks, and the parts that come of that.

/// Points by which an island might be held.
struct Socket {
  std::vector<Index> points;
  Vec3 centre;
  float radius = 0;
};

Socket make_socket(const WeldedMesh& surface, std::vector<Index> points);

/// With what holds it.
struct Island : IslandShape {
  bool placed = false;
  bool rooted = false;
  Index parent = kNone;  ///< An island. One that has none and is not rooted floats.
  Hit contact;           ///< On the parent.
  Vec3 pivot;
  float start = 0;  ///< The distance from the ground to the pivot.
};

struct Anatomy {
  WeldedMesh surface;
  std::vector<Island> islands;
  std::vector<Tissue> hints;       ///< By point.
  std::vector<std::uint8_t> wood;  ///< By point.
  float ground = 0;                ///< Its height: 0 if the plant is sunk a little below that.
  std::vector<float> distances;    ///< By point: from the ground, over the plant.
  std::vector<Index> order;        ///< The islands, each after its parent.

  [[nodiscard]] Indices points_of(Index island) const { return surface.island_points[island]; }
  [[nodiscard]] Index island_of_face(Index face) const {
    return surface.island_of[surface.faces[face][0]];
  }
  [[nodiscard]] float distance_at(const Hit& hit) const;
  /// Where a plant without a trunk meets the ground.
  [[nodiscard]] Vec3 foot() const;
};

/// Fills the surface, the shapes of the islands, the hints, the wood and the ground.
Anatomy classify_islands(const Model& model, const std::vector<bool>& chosen,
                         const PlantOptions& options);

/// The ring or edge at the end of an island that has the point `end`.
Socket socket_at(const Anatomy& anatomy, Index island, Index end);

/// Fills what holds each island, the distances and the order.
void attach_islands(Anatomy& anatomy);

/// Vertices that are not on the surface keep the default values, and so stay still.
Plant assemble_parts(const Model& model, const Anatomy& anatomy);

/// For each point, the share of the sky that the plant leaves open to it.
std::vector<float> open_sky(const Model& model, const Anatomy& anatomy);

/// How much of its limb's sway a vertex takes, `along` in sway from its pivot. Wood is stiffer.
constexpr float swing_share(float along, float flutter) { return along * (0.3F + 0.7F * flutter); }

/// For each primitive, whether it is in the finest level of detail.
std::vector<bool> finest_level(const Model& model);

/// Throws unless `plant` has a value for each of the model's vertices.
void check_baked_for(const Model& model, const Plant& plant);

/// Whether the name of its node or of its material holds `text`, in any case.
bool is_named(const Model& model, const Primitive& primitive, std::string_view text);

}  // namespace strew::bake::plant
