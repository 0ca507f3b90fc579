// A model taken apart into what can be thinned out and what can be simplified.
#pragma once

#include <vector>

#include "math/topology.hpp"
#include "strew/bake.hpp"

namespace strew::lods {

using topology::Face;
using topology::Index;

struct Triangle {
  Index primitive = 0;
  Face vertices{};  ///< In the primitive; they give all but the positions.
  Face points{};    ///< In Pieces::points.
};

/// A connected part of the surface: a leaf, a twig, a whole trunk or a rock.
struct Piece {
  std::vector<Triangle> triangles;
  bool wood = false;
  bool backed = false;  ///< Each triangle stands for two, back to back.
  bool closed = false;
  float area = 0;

  /// Pieces of one material and tissue make up for each other's loss.
  Index group = 0;
  /// Thinning to a threshold t keeps those whose rank is below t: a share t * weight of their
  /// like. The order is fixed, so that levels nest. 0 for a piece that always stays.
  float rank = 0;
  float weight = 1;

  Vec3 origin;  ///< What stays in place as it is enlarged: its root, or else its middle.
  Vec3 across;  ///< A unit vector along its width.
  float length = 0;

  /// A card has no corner to spare.
  [[nodiscard]] bool is_card() const { return triangles.size() <= 2; }
  [[nodiscard]] std::size_t sides() const { return backed ? 2 : 1; }
  [[nodiscard]] std::size_t cost() const { return sides() * triangles.size(); }
};

struct Pieces {
  const Model* model = nullptr;
  std::vector<Piece> all;  ///< By rank.
  std::size_t groups = 0;
  std::vector<Vec3> points;     ///< One for each set of vertices that coincide.
  std::vector<Vec3> outward;    ///< By point: the sum of its triangles' normals.
  std::vector<Index> piece_of;  ///< By point.
  std::vector<bool> faceted;    ///< By primitive: its normals are those of its triangles.
  Bounds box;
  float size = 0;        ///< The box's longest side.
  float leaf_share = 0;  ///< Of the area.

  /// A wedge is the vertices of one primitive that share a point, a UV and a colour.
  struct Wedge {
    Index primitive = 0, point = 0;
    std::vector<Index> vertices;
  };
  std::vector<Wedge> wedges;
  std::vector<std::vector<Index>> wedge_of;  ///< By primitive and vertex.
  topology::Groups point_wedges;
};

/// `model` must outlive the result. Throws ErrorKind::input if it is empty or degenerate.
Pieces find_pieces(const Model& model, const bake::PlantOptions& options);

inline float area_of(const std::vector<Triangle>& triangles, const std::vector<Vec3>& points) {
  double sum = 0;
  for (const Triangle& triangle : triangles) {
    sum += length(topology::area_normal(topology::corners_of(points, triangle.points)));
  }
  return static_cast<float>(sum / 2);
}

}  // namespace strew::lods
