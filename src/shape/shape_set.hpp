// Shapes on the map, and distances to them.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "math/box.hpp"
#include "math/rtree.hpp"
#include "math/vector.hpp"
#include "strew/terrain.hpp"

namespace strew {

// One circle, box, path or polygon as straight edges, ready to be measured against.

/// How far, in metres, a flattened curve strays from the true one.
inline constexpr double kFlatness = 0.02;

/// No two neighbouring points are the same, and there is at least one.
struct Polyline {
  std::vector<MapPoint> points;
  bool closed = false;  ///< The last point repeats the first.
  double width = 0;
};

/// The centre line of each path and the rim of each area and hole, from its first point on.
/// Moving a point of a spline moves only the two spans on either side of it.
std::vector<Polyline> lines_of(const Shape& shape);

struct Edge {
  MapPoint from, to;
  double per_squared_length = 0;  ///< 0 for a point.

  [[nodiscard]] double squared_distance(const MapPoint& point) const {
    const MapPoint along = to - from;
    const double share = std::clamp(dot(point - from, along) * per_squared_length, 0.0, 1.0);
    const MapPoint off = point - from - along * share;
    return dot(off, off);
  }
};

struct Figure {
  enum class Kind {
    block,  ///< A box, or a circle about a point. Its one edge joins the box's extreme corners.
    line,
    area  ///< Whatever its edges go round an odd number of times.
  };

  Kind kind = Kind::block;
  double rounding = 0;  ///< How far it spreads beyond its edges.
  std::vector<Edge> edges;
  RegionTree tree;  ///< Of the edges.

  /// The shape has no parts.
  explicit Figure(const Shape& shape);

  [[nodiscard]] Region bounds() const { return grown(tree.bounds(), rounding); }

  /// For an area.
  [[nodiscard]] bool encloses(const MapPoint& point) const;

  /// Before the rounding. Below zero only inside a block.
  [[nodiscard]] double distance(const Edge& edge, const MapPoint& point) const {
    if (kind != Kind::block) {
      return std::sqrt(edge.squared_distance(point));
    }
    const double x = std::max(edge.from.x - point.x, point.x - edge.to.x);
    const double z = std::max(edge.from.z - point.z, point.z - edge.to.z);
    return x > 0 && z > 0 ? std::sqrt(x * x + z * z) : std::max(x, z);
  }

  /// Stands for what of it lies in `area`; nothing if none does.
  [[nodiscard]] std::optional<std::uint64_t> hash_in(const Region& area) const;
};

/// A circle that holds a region, with room for rounding errors.
struct Disc {
  MapPoint centre;
  double radius = 0;

  explicit Disc(const Region& region);
};

// Any number of shapes in a spatial index, which answers batches of points.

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
