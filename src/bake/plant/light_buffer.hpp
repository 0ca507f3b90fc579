// How much of a parallel light reaches each point of a surface, past the surface's own faces.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "math/topology.hpp"

namespace strew::bake::plant {

/// Points and faces are sorted into a grid across the light (Haines and Greenberg 1986). In each
/// cell the faces come in the light's order, and a point leaves once it is dark or they have passed
/// it. So a point meets only a few faces, however many the surface has.
class LightBuffer {
 public:
  /// By face, `cards` marks those that are half holes.
  LightBuffer(const topology::WeldedMesh& surface, const std::vector<bool>& cards);

  /// Dims each point's light, which starts as 1, or as 0 where it is of no interest. `direction`
  /// is a unit vector toward the light, and is not vertical.
  void shade(Vec3 direction, std::span<float> lights);

 private:
  struct Cells {
    topology::Index left, right, top, bottom;
  };

  Bounds project();
  void choose_grid(const Bounds& all);
  [[nodiscard]] Cells cells_of(const Bounds& box) const;
  void sort_faces();
  void shade_row(topology::Index row, const topology::Groups& points);

  // The surface, numbered anew so that neighbours are close in memory.
  std::vector<topology::Index> originals_;  // By point.
  std::vector<Vec3> points_;
  std::vector<topology::Face> faces_;
  std::vector<bool> cards_;
  Vec3 middle_;
  float slack_;  // More than rounding can move a point.

  Vec3 direction_, corner_, scale_;
  topology::Index side_ = 1;             // In cells.
  std::vector<float> lights_;            // By point.
  std::vector<Vec3> seen_;               // By point, in axes whose z is the direction.
  std::vector<Bounds> boxes_;            // By face, in those axes.
  std::vector<std::size_t> starts_;      // By cell, into `sorted_`.
  std::vector<topology::Index> sorted_;  // Faces.
};

}  // namespace strew::bake::plant
