// Takes a batch of points down a mesh's tree together, and hands over those that reach each leaf.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "surface/mesh.hpp"

namespace strew::surface {

/// Vertical lines, or upright square columns that reach some way to each side of them.
struct Rays {
  Buffer<float> x, z;           ///< From the mesh's origin.
  Buffer<float> reach;          ///< Of no particular value for lines.
  Buffer<std::uint32_t> point;  ///< The caller's number for each.
  std::size_t count = 0;

  void reserve(std::size_t most) {
    x.reserve(most);
    z.reserve(most);
    reach.reserve(most);
    point.reserve(most);
  }
};

enum class RayShape { line, column };

/// Copies of a leaf's triangles, for kernels that would otherwise wait for memory. Values past the
/// leaf's count mean nothing.
struct LeafFaces {
  struct Corner {
    std::array<float, Node::kMostHeld> x, y, z;

    [[nodiscard]] Vec3 operator[](std::size_t face) const { return {x[face], y[face], z[face]}; }
  };
  Corner a, b, c;
  std::array<std::uint32_t, Node::kMostHeld> triangle;
};

/// Some leaves: for each, its faces and the rays that touch its box.
struct Arrivals {
  struct Leaf {
    const Node* node;
    std::size_t rays_end;  ///< Its rays start where the last leaf's end.
  };
  std::vector<Leaf> leaves;
  Rays rays;
  Buffer<LeafFaces> faces;
};

/// Calls `take` with a cacheful of leaves at a time.
void descend(const Mesh& mesh, const Rays& rays, RayShape shape, Scratch& scratch,
             const std::function<void(const Arrivals&)>& take);

}  // namespace strew::surface
