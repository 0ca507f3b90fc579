// Nearest points and rays on triangles, in a bounding volume hierarchy split at medians. Embree
// would choose between equally near ones by the CPU that it runs on, and a plant's parts would
// differ from machine to machine.
#pragma once

#include "math/topology.hpp"

namespace strew::bake::plant {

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
  /// Over the `chosen` ones of `faces`. Keeps its own copy.
  TriangleTree(std::span<const Vec3> points, std::span<const Face> faces, Indices chosen);

  /// The nearest point within `radius` on a face that is `allowed`, or on any.
  [[nodiscard]] Hit nearest(Vec3 to, float radius = kFar,
                            const std::function<bool(Index)>& allowed = {}) const;
  /// Calls `visit` with the nearest point of each face within `radius`.
  void each_within(Vec3 to, float radius, const std::function<void(const Hit&)>& visit) const;
  /// Calls `go_on` for the faces that a ray crosses, in no order, until it returns false.
  void each_crossed(Vec3 from, Vec3 direction, const std::function<bool(Index)>& go_on) const;

 private:
  struct Triangle {
    std::array<Vec3, 3> corners;
    Index face;
  };
  struct Node {
    Bounds box;
    Index first = 0;  ///< A leaf's first triangle, or else the second child; the first is next.
    Index count = 0;
  };
  Index build(Index first, Index count);
  template <class Gap, class Visit>
  void walk(const Gap& gap_to, const float& limit, const Visit& visit) const;

  std::vector<Triangle> triangles_;
  std::vector<Node> nodes_;
};

/// The point of a triangle that is nearest `to`. Its `face` is left unset.
Hit nearest_on(const std::array<Vec3, 3>& corners, Vec3 to);

}  // namespace strew::bake::plant
