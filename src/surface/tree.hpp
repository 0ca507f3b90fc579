// A quadtree of boxes over triangles, for finding them from above.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "strew/geometry.hpp"

namespace strew::surface {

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
    const auto least = [](float p, float q, float r) { return std::min(std::min(p, q), r); };
    const auto most = [](float p, float q, float r) { return std::max(std::max(p, q), r); };
    return {{least(a.x, b.x, c.x), least(a.y, b.y, c.y), least(a.z, b.z, c.z)},
            {most(a.x, b.x, c.x), most(a.y, b.y, c.y), most(a.z, b.z, c.z)}};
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

}  // namespace strew::surface
