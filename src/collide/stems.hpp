// Finds trunks by following a model's level sections up from the ground.
#pragma once

#include <optional>
#include <vector>

#include "math/topology.hpp"
#include "strew/model.hpp"

namespace strew::collide {

/// Weighted points on the map, as the ellipse that has their spread.
class Spread {
 public:
  void add(MapPoint at, double weight);

  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] MapPoint centre() const { return sum_ * (1 / weight_); }
  /// The least and greatest radius, if the points are the ellipse's outline.
  [[nodiscard]] Range radii() const;
  /// A unit vector.
  [[nodiscard]] MapPoint long_axis() const;

 private:
  [[nodiscard]] std::array<double, 3> covariance() const;

  MapPoint sum_;
  double weight_ = 0, xx_ = 0, xz_ = 0, zz_ = 0;
};

/// Where a level plane cuts a stem.
struct Ring {
  MapPoint centre;
  double y = 0, radius = 0;
};

struct Stem {
  std::vector<Ring> rings;  ///< Upward, and at least one.
  double radius = 0;        ///< Low down, but above any roots.
  double bottom = 0, top = 0;
  bool rooted = false;  ///< It starts at the ground, and not at a low fork.

  [[nodiscard]] double volume() const { return radius * radius * (top - bottom); }  ///< Over pi.
};

/// The stoutest first. With `closed`, the sections of cards and blades are passed over.
std::vector<Stem> find_stems(const topology::WeldedMesh& surface, topology::Indices faces,
                             bool closed);

/// The fewest capsules or cylinders, up to `most`, that follow the stem.
std::vector<Collider> rods_along(const Stem& stem, CollisionShape shape, std::size_t most);

/// A stem that lies, in a frame in which it stands.
struct LyingStem {
  Stem stem;
  MapPoint way;     ///< From its foot toward its top, as a unit vector.
  double foot = 0;  ///< How far along `way` the frame's origin is.
};

/// The bulkiest stem that lies along or across the line from `centre` to the farthest corner.
std::optional<LyingStem> find_lying_stem(const topology::WeldedMesh& surface,
                                         topology::Indices faces, MapPoint centre);

std::vector<Collider> rods_along(const LyingStem& lying, CollisionShape shape, std::size_t most);

}  // namespace strew::collide
