// A model as one welded mesh, with its connected islands and the distances over them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "math/vector.hpp"
#include "strew/model.hpp"

namespace strew::topology {

using Index = std::uint32_t;
using Indices = std::span<const Index>;
using Face = std::array<Index, 3>;

inline constexpr Index kNone = std::numeric_limits<Index>::max();
inline constexpr float kFar = std::numeric_limits<float>::infinity();

constexpr Vec3 horizontal(Vec3 a) { return {a.x, 0, a.z}; }
inline float distance(Vec3 a, Vec3 b) { return length(a - b); }

/// `part` over `whole`, held between 0 and 1.
inline float clamped_ratio(float part, float whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0F, 1.0F) : 0;
}

/// A weighted mean of positions.
class Mean {
 public:
  void add(Vec3 p, double weight = 1) {
    sum_ = sum_ + to_point(p) * weight;
    weight_ += weight;
  }
  [[nodiscard]] Vec3 value_or(Vec3 fallback) const {
    return weight_ > 0 ? to_vec3({sum_.x / weight_, sum_.y / weight_, sum_.z / weight_}) : fallback;
  }
  [[nodiscard]] Vec3 value() const { return value_or({}); }

 private:
  Point sum_;
  double weight_ = 0;
};

/// Many short lists in one block, as in a compressed sparse row matrix.
struct Groups {
  std::vector<Index> starts{0}, items;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  Indices operator[](std::size_t list) const {
    return Indices(items).subspan(starts[list], starts[list + 1] - starts[list]);
  }
};

/// For each key below `count`, the places in `keys` that hold it, in order. kNone is skipped.
Groups group_by(Indices keys, std::size_t count);

/// Calls `visit(primitive, corners)` for each triangle of the `chosen` primitives, or of all.
template <class Visit>
void for_each_triangle(const Model& model, const std::vector<bool>& chosen, const Visit& visit) {
  for (Index p = 0; p < model.primitives.size(); ++p) {
    const std::vector<Index>& indices = model.primitives[p].indices;
    for (std::size_t i = 0; (chosen.empty() || chosen[p]) && i + 2 < indices.size(); i += 3) {
      visit(p, Face{indices[i], indices[i + 1], indices[i + 2]});
    }
  }
}

using Corners = std::array<Vec3, 3>;

inline Corners corners_of(std::span<const Vec3> points, const Face& face) {
  return {points[face[0]], points[face[1]], points[face[2]]};
}

/// The normal of a triangle, at twice its area's length.
constexpr Vec3 area_normal(const Corners& at) { return cross(at[1] - at[0], at[2] - at[0]); }

struct WeldedMesh {
  std::vector<Vec3> points;         ///< One for each set of vertices that coincide.
  std::vector<Face> faces;          ///< Without the backs of two-sided triangles.
  std::vector<Index> primitive_of;  ///< By face.
  std::vector<float> face_area;
  std::vector<float> face_rim;  ///< The length of a face's edges at which the surface ends.
  /// By primitive and vertex; kNone for a vertex that is at no triangle's corner.
  std::vector<std::vector<Index>> point_of;
  Groups neighbours;
  std::vector<float> point_area;
  std::vector<std::uint8_t> on_rim;
  std::vector<Index> island_of;  ///< By point. An island is a connected set of faces.
  Groups island_points, island_faces;
  Bounds box;

  [[nodiscard]] float height() const { return box.max.y - box.min.y; }
};

/// Of the `chosen` primitives, or of all. They have some triangles, whose positions are finite.
WeldedMesh weld_model(const Model& model, const std::vector<bool>& chosen = {});

/// Lowers `distances` over `points`, a whole island, to the shortest paths along its edges from
/// those of them that are finite (Dijkstra 1959).
void shortest_paths(const WeldedMesh& surface, Indices points, std::vector<float>& distances);

/// `start` and the points that it reaches through those that are `inside`, in the order found.
std::vector<Index> flood_fill(const WeldedMesh& surface, Index start,
                              const std::function<bool(Index)>& inside);

Vec3 centroid_of(const WeldedMesh& surface, Indices points);

/// The first of `items`, which are not empty, with the least `cost`.
template <class Cost>
Index argmin(Indices items, const Cost& cost) {
  return *std::min_element(items.begin(), items.end(),
                           [&](Index a, Index b) { return cost(a) < cost(b); });
}

}  // namespace strew::topology
