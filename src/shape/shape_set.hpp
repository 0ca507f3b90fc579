// Any number of shapes in a spatial index, which answers batches of points.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "math/box.hpp"
#include "math/rtree.hpp"
#include "strew/terrain.hpp"

namespace strew {

struct Figure;

/// Its distance is the least of its figures' distances, each below zero inside the figure.
/// Distances are held to the range `wanted`: the narrower that is, the less is read and computed.
class ShapeSet {
 public:
  explicit ShapeSet(const Shape& shape);
  /// Shares the figures of the others.
  explicit ShapeSet(const std::vector<const ShapeSet*>& sets);

  /// The points lie in their box, on which no result depends.
  void measure(const Points& points, const Range& wanted, double* distances,
               Scratch& scratch) const;

  /// Holds every distance in the box.
  [[nodiscard]] Range range_in(const Box& box, const Range& wanted, Scratch& scratch) const;

  /// Stands for the pieces of the shapes within about `reach` metres of the box, and for whether
  /// the box lies inside them; 0 if there are none. While it stays the same, so do the distances
  /// in the box from -reach to reach.
  [[nodiscard]] std::uint64_t hash_near(const Box& box, double reach) const;

 private:
  void build_index();

  std::vector<std::shared_ptr<const Figure>> figures_;
  RegionTree tree_;
};

/// A recipe's shapes, by name.
struct ShapeLibrary {
  std::map<std::string, ShapeSet> sets;

  explicit ShapeLibrary(const std::map<std::string, Shape>& shapes);
};

}  // namespace strew
