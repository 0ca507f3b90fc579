// Quickhull (Barber, Dobkin and Huhdanpaa 1996), stopped at a number of corners. Points are snapped
// to whole numbers, so that every test is exact and the hull is the same on any machine.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "collide/collide.hpp"
#include "math/topology.hpp"

namespace strew::collide {
namespace {

using topology::Face;
using topology::Index;

// Along the longest side. A triple product of such differences is exact in a double.
constexpr double kHullSteps = 1 << 16;

class HullBuilder {
 public:
  explicit HullBuilder(std::span<const Vec3> points) {
    Bounds box{points[0], points[0]};
    for (const Vec3& point : points) {
      box = hull(box, point);
    }
    const Point size = to_point(box.max) - to_point(box.min);
    step_ = std::max({size.x, size.y, size.z, 1e-3}) / kHullSteps;
    for (const Vec3& point : points) {
      const Point at = (to_point(point) - to_point(box.min)) * (1 / step_);
      add(point, {std::round(at.x), std::round(at.y), std::round(at.z)});
    }
  }

  Collider build(std::size_t most) {
    start();
    std::vector<Index> outside(grid_.size());
    std::iota(outside.begin(), outside.end(), 0);
    for (std::size_t corners = 4; corners < most; ++corners) {
      const Index next = farthest_of(outside);
      if (next == topology::kNone) {
        break;
      }
      take(next);
    }
    Collider collider{CollisionShape::hull};
    std::map<Index, Index> numbers;
    for (const Side& side : sides_) {
      for (const Index point : side.corners) {
        const auto [place, is_new] = numbers.try_emplace(point, static_cast<Index>(numbers.size()));
        if (is_new) {
          collider.points.push_back(points_[point]);
        }
        collider.triangles.push_back(place->second);
      }
    }
    return collider;
  }

 private:
  struct Side {
    Face corners;
    Point normal;
    double size;  // Of the normal.
  };

  void add(const Vec3& point, const Point& on_grid) {
    points_.push_back(point);
    grid_.push_back(on_grid);
  }

  [[nodiscard]] Side side_of(Index a, Index b, Index c) const {
    const Point normal = cross(grid_[b] - grid_[a], grid_[c] - grid_[a]);
    return {{a, b, c}, normal, length(normal)};
  }

  [[nodiscard]] double height_over(const Side& side, Index point) const {
    return dot(side.normal, grid_[point] - grid_[side.corners[0]]) / side.size;
  }

  // The point with the greatest `distance`, in steps. If all are near, every point is first given a
  // twin a little way along `direction`.
  template <class Distance>
  Index spread(const Point& direction, const Distance& distance) {
    constexpr double kThinnest = kHullSteps / 256;
    const auto best = [&] {
      Index found = 0;
      for (Index point = 1; point < grid_.size(); ++point) {
        found = distance(point) > distance(found) ? point : found;
      }
      return found;
    };
    if (distance(best()) < kThinnest / 4) {
      const Point way = normalized(direction) * (direction.y > 0 ? -kThinnest : kThinnest);
      const Point shift{std::round(way.x), std::round(way.y), std::round(way.z)};
      for (std::size_t i = 0, count = grid_.size(); i < count; ++i) {
        add(points_[i] + to_vec3(shift * step_), grid_[i] + shift);
      }
    }
    return best();
  }

  // With a tetrahedron of far points.
  void start() {
    const Index b = spread({1, 0, 0}, [&](Index p) { return length(grid_[p] - grid_[0]); });
    const Index a = spread({1, 0, 0}, [&](Index p) { return length(grid_[p] - grid_[b]); });
    const Point line = normalized(grid_[b] - grid_[a]);
    const Index c = spread(cross(line, std::abs(line.y) < 0.9 ? Point{0, 1, 0} : Point{1, 0, 0}),
                           [&](Index p) { return length(cross(grid_[p] - grid_[a], line)); });
    const Side base = side_of(a, b, c);
    const Index d = spread(base.normal, [&](Index p) { return std::abs(height_over(base, p)); });
    sides_ = {base, side_of(a, c, b)};
    take(d);
  }

  // Also drops those that are inside by now. kNone if all are, or nearly so.
  Index farthest_of(std::vector<Index>& outside) const {
    Index best = topology::kNone;
    double most = kHullSteps / 2048;
    std::size_t kept = 0;
    for (const Index point : outside) {
      double height = 0;
      for (const Side& side : sides_) {
        height = std::max(height, height_over(side, point));
      }
      if (height > 0) {
        outside[kept++] = point;
      }
      if (height > most) {
        most = height;
        best = point;
      }
    }
    outside.resize(kept);
    return best;
  }

  // The sides that see the point give way to a fan from it to their rim.
  void take(Index point) {
    std::set<std::pair<Index, Index>> edges;
    const auto sees = [&](const Side& side) { return height_over(side, point) > 0; };
    for (const Side& side : sides_) {
      for (std::size_t k = 0; k < 3 && sees(side); ++k) {
        edges.emplace(side.corners[k], side.corners[(k + 1) % 3]);
      }
    }
    std::erase_if(sides_, sees);
    for (const auto& [from, to] : edges) {
      if (!edges.contains({to, from})) {
        sides_.push_back(side_of(from, to, point));
      }
    }
  }

  std::vector<Vec3> points_;
  std::vector<Point> grid_;
  double step_ = 1;
  std::vector<Side> sides_;
};

}  // namespace

Collider convex_hull(std::span<const Vec3> points, std::size_t most) {
  return HullBuilder(points).build(most);
}

}  // namespace strew::collide
