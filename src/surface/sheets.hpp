// The usual case of measuring a base's gap, which needs no rays: all that is under it is one
// unbroken sheet of triangles.
#pragma once

#include <cmath>
#include <span>

#include "ground/ground.hpp"
#include "surface/mesh.hpp"

namespace strew::surface {

/// A base, and what is known of the triangles under it.
struct Sheet {
  Point centre;  ///< In the world.
  Base base;
  std::uint32_t row = 0;

  double gap = 0;           ///< The most by which the base is above any of them.
  std::uint64_t edges = 0;  ///< A sum of hashes, in which an edge cancels its reverse.
  std::uint32_t under_centre = 0;
  std::uint32_t sides = 0;  ///< Bit 0 if any faces up, and bit 1 if any faces down.

  /// They face one way, every edge is met once in each direction, and one alone is under the
  /// centre.
  [[nodiscard]] bool unbroken() const { return edges == 0 && under_centre == 1 && sides != 3; }
};

/// How the area of a base's shadow compares with the unit disc's; negative if it is upside down.
inline double determinant_of(const Base& base) {
  return double{base.u.x} * base.v.z - double{base.u.z} * base.v.x;
}

/// Nothing counts as under such a base.
inline bool stands_on_edge(const Base& base) {
  return std::abs(determinant_of(base)) < 1e-6 * base.radius * base.radius;
}

/// Adds what the mesh has under each base.
void survey_sheets(const Mesh& mesh, std::span<Sheet> sheets, Scratch& scratch);

}  // namespace strew::surface
