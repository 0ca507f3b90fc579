// A model as one welded mesh, on which distances can be measured.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "bake/plant/vector.hpp"
#include "strew/model.hpp"

namespace strew::bake::plant {

using Index = std::uint32_t;
using Indices = std::span<const Index>;
using Face = std::array<Index, 3>;

inline constexpr Index kNone = std::numeric_limits<Index>::max();
inline constexpr float kFar = std::numeric_limits<float>::infinity();

/// Many short lists in one block.
struct Lists {
  std::vector<Index> starts{0}, items;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  Indices operator[](std::size_t list) const {
    return Indices(items).subspan(starts[list], starts[list + 1] - starts[list]);
  }
};

/// For each key below `count`, the places in `keys` that hold it, in order. kNone is skipped.
Lists group_by(Indices keys, std::size_t count);

/// Runs `work` for each number below `count`, in any order and on any thread.
void for_each_index(std::size_t count, const std::function<void(Index)>& work);

struct Surface {
  std::vector<Vec3> points;         ///< One for each set of vertices that coincide.
  std::vector<Face> faces;          ///< Without the backs of two-sided triangles.
  std::vector<Index> primitive_of;  ///< By face.
  std::vector<float> face_area;
  std::vector<float> face_rim;  ///< The length of a face's edges at which the surface ends.
  /// By primitive and vertex; kNone for a vertex that is at no triangle's corner.
  std::vector<std::vector<Index>> point_of;
  Lists neighbours;
  std::vector<float> point_area;
  std::vector<std::uint8_t> on_rim;
  std::vector<Index> piece_of;  ///< By point. A piece is a connected set of faces.
  Lists piece_points, piece_faces;
  Bounds box;

  [[nodiscard]] float height() const { return box.max.y - box.min.y; }
};

/// Of the primitives that are `chosen`. Throws ErrorKind::input if they are no surface.
Surface make_surface(const Model& model, const std::vector<bool>& chosen);

/// Lowers `distances` over `points`, a whole piece, to the shortest paths along its edges from
/// those of them that are finite.
void spread(const Surface& surface, Indices points, std::vector<float>& distances);

/// `start` and the points that it reaches through those that are `inside`, in the order found.
std::vector<Index> flood(const Surface& surface, Index start,
                         const std::function<bool(Index)>& inside);

Vec3 middle_of(const Surface& surface, Indices points);

/// The first of `items`, which are not empty, with the least `cost`.
template <class Cost>
Index least(Indices items, const Cost& cost) {
  return *std::min_element(items.begin(), items.end(),
                           [&](Index a, Index b) { return cost(a) < cost(b); });
}

}  // namespace strew::bake::plant
