// One circle, box, path or polygon, ready to be measured against.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "shape/region_tree.hpp"
#include "strew/recipe.hpp"

namespace strew {

struct Edge {
  MapPoint from, to;
  double per_squared_length = 0;  ///< 0 for a point.

  [[nodiscard]] double squared_distance(const MapPoint& point) const {
    const double along_x = to.x - from.x;
    const double along_z = to.z - from.z;
    const double x = point.x - from.x;
    const double z = point.z - from.z;
    const double share = std::clamp((x * along_x + z * along_z) * per_squared_length, 0.0, 1.0);
    const double off_x = x - along_x * share;
    const double off_z = z - along_z * share;
    return off_x * off_x + off_z * off_z;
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

}  // namespace strew
