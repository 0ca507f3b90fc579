// A surface's triangles where they stand in the world, in a quadtree for finding them from above.
//
// docs/surfaces.md says why a general ray tracer would not do.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "math/box.hpp"
#include "math/vector.hpp"
#include "strew/model.hpp"

namespace strew::surface {

/// Anticlockwise from the front.
using Triangle = std::array<Point, 3>;

/// Out of the front, and twice as long as the area.
inline Point normal_of(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }
inline double area_of(const Triangle& t) { return length(normal_of(t)) / 2; }

inline constexpr std::uint32_t kNoTriangle = std::numeric_limits<std::uint32_t>::max();
inline constexpr double kEndless = 1e30;
inline constexpr Range kAnyHeight{-kEndless, kEndless};

/// How far Mesh::encloses looks for a way out, in metres.
inline constexpr int kEnclosureReach = 64;

/// The box around a surface's triangles, in the world. Both ends are included.
struct Volume {
  Point min, max;
};

/// Throws a usage error at `place` if the model is malformed or empty, or lies too far out.
Volume volume_of(const Surface& surface, const std::string& place);

/// Arrays that something else owns.
struct Triangles {
  const Vec3* vertices = nullptr;
  const std::uint32_t* indices = nullptr;
  std::uint32_t count = 0;

  [[nodiscard]] const Vec3& vertex(std::uint32_t triangle, std::size_t corner) const {
    return vertices[indices[3 * std::size_t{triangle} + corner]];
  }

  [[nodiscard]] Bounds bounds_of(std::uint32_t triangle) const {
    const Vec3 a = vertex(triangle, 0);
    const Vec3 b = vertex(triangle, 1);
    const Vec3 c = vertex(triangle, 2);
    return hull(hull(Bounds{a, a}, b), c);
  }
};

struct Node {
  /// What it holds `count` of, from `first` on. A run is of consecutive triangles.
  enum class Holds : std::uint8_t { nodes, run, entries };
  static constexpr std::size_t kMostHeld = 16;

  Bounds bounds;
  std::uint32_t first = 0;
  std::uint16_t count = 0;
  Holds holds = Holds::nodes;

  [[nodiscard]] bool leaf() const { return holds != Holds::nodes; }
};

struct Tree {
  std::vector<Node> nodes;             ///< The first is the root; children follow their parents.
  std::vector<std::uint32_t> entries;  ///< The triangles that are in no run, leaf after leaf.

  [[nodiscard]] std::uint32_t triangle_in(const Node& leaf, std::uint32_t i) const {
    return leaf.holds == Node::Holds::run ? leaf.first + i : entries[leaf.first + i];
  }
};

/// There must be a triangle. The tree is the same on any number of threads.
Tree tree_of(const Triangles& triangles, std::size_t threads);

/// For each point of a batch, the topmost triangle.
struct Hits {
  Buffer<std::uint32_t> triangle;  ///< kNoTriangle for none.
  Buffer<float> y;                 ///< Roughly, from the mesh's origin.
};

/// Triangles are numbered in the model's order, primitive after primitive.
class Mesh {
 public:
  /// Where a triangle is in the model.
  struct Source {
    std::size_t primitive;
    std::array<std::uint32_t, 3> vertices;  ///< In the order of `corners`.
  };

  /// `lowest_trace` is the least height from which rays will be dropped on it.
  Mesh(std::string name, const Surface& surface, const std::string& place, double lowest_trace,
       std::size_t threads);
  Mesh(const Mesh&) = delete;
  Mesh& operator=(const Mesh&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// As Surface::blocks.
  [[nodiscard]] bool blocks_all() const { return blocks_all_; }
  [[nodiscard]] const Model& model() const { return *model_; }
  /// Every position that a point of it can be rounded to.
  [[nodiscard]] const Box& extent() const { return extent_; }
  [[nodiscard]] const Volume& volume() const { return volume_; }
  /// Whole metres, near enough for floats to hold the vertices.
  [[nodiscard]] const Point& origin() const { return origin_; }

  /// From the origin, as are the tree's boxes.
  [[nodiscard]] const Triangles& triangles() const { return triangles_; }
  [[nodiscard]] const Tree& tree() const { return tree_; }

  /// From `from`, a position in the world.
  [[nodiscard]] Triangle corners(std::uint32_t triangle, const Point& from) const {
    const auto corner = [&, shift = origin_ - from](std::size_t which) {
      return to_point(triangles_.vertex(triangle, which)) + shift;
    };
    return {corner(0), corner(1), corner(2)};
  }
  [[nodiscard]] Source source_of(std::uint32_t triangle) const;

  /// Calls `visit(triangle)`, in a fixed order, for those whose boxes touch `volume`, until it
  /// returns true. Returns whether it did.
  template <class Visit>
  bool find(const Volume& volume, const Visit& visit) const {
    const Volume local{volume.min - origin_, volume.max - origin_};
    return touches(tree_.nodes[0].bounds, local) && find_under(tree_.nodes[0], local, visit);
  }

  /// Drops a ray on each point. No ray passes between triangles that share an edge, and of two
  /// hits at one height the earlier triangle wins.
  void trace(const Points& points, const Range& heights, Hits& hits, Scratch& scratch) const;

  /// For a ray that started under other faces and hit `topmost` at `height`: that triangle, or if
  /// it is the underside of something, the next within `heights` that is not, or kNoTriangle.
  [[nodiscard]] std::uint32_t floor_under(const MapPoint& point, const Range& heights,
                                          std::uint32_t topmost, double height,
                                          Scratch& scratch) const;

  /// Whether a point of the ground has a roof over it, and walls nearly all the way round.
  [[nodiscard]] bool encloses(const Point& foot) const;

  /// No less than the square metres of `box` that it lies over, and not far more.
  [[nodiscard]] double area_over(const Box& box) const;

  /// Changes when a triangle that touches `box` does, or its colours or its material's name.
  [[nodiscard]] std::uint64_t digest(const Box& box) const;

 private:
  // With no branches, since which way they went would be a toss-up.
  static bool touches(const Bounds& a, const Volume& b) {
    return std::max({a.min.x - b.max.x, b.min.x - a.max.x, a.min.z - b.max.z, b.min.z - a.max.z,
                     a.min.y - b.max.y, b.min.y - a.max.y}) <= 0;
  }

  template <class Visit>
  bool find_under(const Node& node, const Volume& local, const Visit& visit) const {
    std::uint32_t touched = 0;
    for (std::uint32_t i = 0; i < node.count; ++i) {
      const Bounds bounds = node.leaf() ? triangles_.bounds_of(tree_.triangle_in(node, i))
                                        : tree_.nodes[node.first + i].bounds;
      touched |= static_cast<std::uint32_t>(touches(bounds, local)) << i;
    }
    for (; touched != 0; touched &= touched - 1) {
      const auto i = static_cast<std::uint32_t>(std::countr_zero(touched));
      if (node.leaf() ? visit(tree_.triangle_in(node, i))
                      : find_under(tree_.nodes[node.first + i], local, visit)) {
        return true;
      }
    }
    return false;
  }

  void place_vertices(const Surface& surface);
  void join_indices(bool mirrored);
  void find_shells();
  [[nodiscard]] std::uint32_t shell_of(std::uint32_t triangle) const {
    return shells_[triangles_.indices[3 * std::size_t{triangle}]];
  }
  [[nodiscard]] double area_over(const Node& node, const Region& local) const;

  struct Start {
    std::uint32_t triangle, vertex;
  };

  std::string name_;
  bool blocks_all_;
  SharedModel model_;
  Volume volume_;
  Box extent_;
  Point origin_;
  std::vector<Start> starts_;  // Of each primitive, and then the totals.
  Triangles triangles_;        // The model's own arrays where they serve, and otherwise these:
  std::vector<Vec3> placed_vertices_;
  std::vector<std::uint32_t> joined_indices_;
  Tree tree_;
  // For each vertex, the first that triangles connect it to. Empty unless rays start under the top.
  std::vector<std::uint32_t> shells_;
};

using SharedMesh = std::shared_ptr<const Mesh>;

/// All that stands over a box.
inline Volume column_over(const Box& box) {
  return {{metres(box.x0), -kEndless, metres(box.z0)}, {metres(box.x1), kEndless, metres(box.z1)}};
}

/// A primitive's COLOR_0, or null if it has none.
const VertexAttribute* colors_of(const Primitive& primitive);

/// Empty if it has no material.
std::string_view material_name(const Model& model, const Primitive& primitive);

}  // namespace strew::surface
