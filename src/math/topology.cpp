#include "math/topology.hpp"

#include <bit>
#include <cassert>
#include <numbers>
#include <numeric>
#include <queue>
#include <unordered_set>
#include <utility>

#include "base/hash.hpp"

namespace strew::topology {
namespace {

constexpr float kWeldShare = 4e-6F;  // Of the model's size: well above a float's rounding.
constexpr float kSmallest = 1e-6F;

// Finds, for each position, an earlier point within the tolerance, through a hashed grid (Teschner
// et al. 2003). meshoptimizer's remapping joins only vertices whose bits are equal.
class Welder {
 public:
  Welder(std::vector<Vec3>& points, const Bounds& box, std::size_t most)
      : points_(points),
        corner_(box.min),
        tolerance_(std::max(distance(box.min, box.max), kSmallest) * kWeldShare),
        heads_(std::bit_ceil(most * 2), kNone) {}

  // kNone if there is none.
  Index find(Vec3 at) {
    const Vec3 slack{tolerance_, tolerance_, tolerance_};
    const Face low = cell_of(at - slack);
    const Face high = cell_of(at + slack);
    for (Index x = low[0]; x <= high[0]; ++x) {
      for (Index y = low[1]; y <= high[1]; ++y) {
        for (Index z = low[2]; z <= high[2]; ++z) {
          for (Index i = head({x, y, z}); i != kNone; i = next_[i]) {
            if (distance(points_[i], at) <= tolerance_) {
              return i;
            }
          }
        }
      }
    }
    return kNone;
  }

  Index find_or_add(Vec3 at) {
    if (const Index known = find(at); known != kNone) {
      return known;
    }
    Index& first = head(cell_of(at));
    next_.push_back(first);
    first = static_cast<Index>(points_.size());
    points_.push_back(at);
    return first;
  }

 private:
  [[nodiscard]] Face cell_of(Vec3 at) const {
    const Vec3 cell = (at - corner_) * (1 / (32 * tolerance_)) + Vec3{1.5F, 1.5F, 1.5F};
    return {static_cast<Index>(cell.x), static_cast<Index>(cell.y), static_cast<Index>(cell.z)};
  }
  Index& head(const Face& cell) {
    const std::uint64_t key = (std::uint64_t{cell[0]} << 40U) | (std::uint64_t{cell[1]} << 20U);
    return heads_[mix64(key | cell[2]) & (heads_.size() - 1)];
  }

  std::vector<Vec3>& points_;
  Vec3 corner_;
  float tolerance_;
  std::vector<Index> heads_, next_;
};

void weld(const Model& model, const std::vector<bool>& chosen, WeldedMesh& surface) {
  std::size_t vertices = 0;
  for (const Primitive& primitive : model.primitives) {
    vertices += primitive.positions.size();
    surface.point_of.emplace_back(primitive.positions.size(), kNone);
  }
  Welder welder(surface.points, surface.box, vertices);
  std::vector<std::pair<Face, Index>> found;
  for_each_triangle(model, chosen, [&](Index p, Face face) {
    for (Index& corner : face) {
      Index& point = surface.point_of[p][corner];
      point = point != kNone ? point : welder.find_or_add(model.primitives[p].positions[corner]);
      corner = point;
    }
    std::sort(face.begin(), face.end());
    if (face[0] != face[1] && face[1] != face[2]) {
      found.emplace_back(face, p);
    }
  });
  // Primitives may share a list of vertices, and each use only some of it.
  for (Index p = 0; p < model.primitives.size(); ++p) {
    const std::vector<Vec3>& positions = model.primitives[p].positions;
    for (std::size_t i = 0; (chosen.empty() || chosen[p]) && i < positions.size(); ++i) {
      if (surface.point_of[p][i] == kNone && hull(surface.box, positions[i]) == surface.box) {
        surface.point_of[p][i] = welder.find(positions[i]);
      }
    }
  }
  std::stable_sort(found.begin(), found.end());
  for (const auto& [face, primitive] : found) {
    if (surface.faces.empty() || surface.faces.back() != face) {
      surface.faces.push_back(face);
      surface.primitive_of.push_back(primitive);
    }
  }
}

void measure_areas(WeldedMesh& surface) {
  surface.point_area.assign(surface.points.size(), 0);
  for (const Face& face : surface.faces) {
    const float area = length(area_normal(corners_of(surface.points, face))) / 2;
    surface.face_area.push_back(area);
    for (const Index point : face) {
      surface.point_area[point] += area / 3;
    }
  }
}

struct Wing {
  Index end, tip, face;  // An edge from the point in hand to `end`, and a face beside it.
  auto operator<=>(const Wing&) const = default;
};

// How much of an edge's length counts as rim. A sheet may have its back meshed apart from its
// front: then the surface folds flat at the rim, and has twice the area.
float rim_share(const WeldedMesh& surface, Index point, std::span<const Wing> wings) {
  if (wings.size() != 2) {
    return wings.size() == 1 ? 1 : 0;
  }
  const Vec3 from = surface.points[point];
  const auto facing = [&](const Wing& wing) {
    return normalized(cross(surface.points[wing.end] - from, surface.points[wing.tip] - from));
  };
  return dot(facing(wings[0]), facing(wings[1])) > 0.9F ? std::numbers::sqrt2_v<float> : 0;
}

void link(WeldedMesh& surface) {
  std::vector<Index> corners;
  corners.reserve(surface.faces.size() * 3);
  for (const Face& face : surface.faces) {
    corners.insert(corners.end(), face.begin(), face.end());
  }
  const Groups corners_at = group_by(corners, surface.points.size());
  surface.on_rim.assign(surface.points.size(), 0);
  surface.face_rim.assign(surface.faces.size(), 0);
  std::vector<Wing> wings;
  for (Index point = 0; point < surface.points.size(); ++point) {
    wings.clear();
    for (const Index corner : corners_at[point]) {
      const Face& face = surface.faces[corner / 3];
      wings.push_back({face[(corner + 1) % 3], face[(corner + 2) % 3], corner / 3});
      wings.push_back({face[(corner + 2) % 3], face[(corner + 1) % 3], corner / 3});
    }
    std::sort(wings.begin(), wings.end());
    for (auto first = wings.begin(), last = first; first != wings.end(); first = last) {
      last = std::find_if(first, wings.end(), [&](const Wing& w) { return w.end != first->end; });
      surface.neighbours.items.push_back(first->end);
      if (const float rim = rim_share(surface, point, {first, last}); rim > 0) {
        surface.on_rim[point] = 1;
        surface.face_rim[first->face] +=
            rim * distance(surface.points[point], surface.points[first->end]) / 2;
      }
    }
    surface.neighbours.starts.push_back(static_cast<Index>(surface.neighbours.items.size()));
  }
}

void find_islands(WeldedMesh& surface) {
  surface.island_of.assign(surface.points.size(), kNone);
  Index count = 0;
  std::vector<Index> open, island_of_face;
  for (const Face& face : surface.faces) {
    if (surface.island_of[face[0]] == kNone) {
      surface.island_of[face[0]] = count;
      for (open = {face[0]}; !open.empty();) {
        const Index point = open.back();
        open.pop_back();
        for (const Index next : surface.neighbours[point]) {
          if (std::exchange(surface.island_of[next], count) == kNone) {
            open.push_back(next);
          }
        }
      }
      ++count;
    }
    island_of_face.push_back(surface.island_of[face[0]]);
  }
  surface.island_points = group_by(surface.island_of, count);
  surface.island_faces = group_by(island_of_face, count);
  for (std::vector<Index>& points : surface.point_of) {
    for (Index& point : points) {
      point = point != kNone && surface.island_of[point] == kNone ? kNone : point;
    }
  }
}

}  // namespace

Groups group_by(Indices keys, std::size_t count) {
  Groups lists;
  lists.starts.assign(count + 1, 0);
  for (const Index key : keys) {
    if (key != kNone) {
      ++lists.starts[key + 1];
    }
  }
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  lists.items.resize(lists.starts.back());
  std::vector<Index> next = lists.starts;
  for (Index i = 0; i < keys.size(); ++i) {
    if (keys[i] != kNone) {
      lists.items[next[keys[i]]++] = i;
    }
  }
  return lists;
}

WeldedMesh weld_model(const Model& model, const std::vector<bool>& chosen) {
  WeldedMesh surface{.box = {{kFar, kFar, kFar}, {-kFar, -kFar, -kFar}}};
  for_each_triangle(model, chosen, [&](Index p, const Face& face) {
    for (const Vec3 corner : corners_of(model.primitives[p].positions, face)) {
      surface.box = hull(surface.box, corner);
    }
  });
  assert(surface.box.min.x <= surface.box.max.x);
  weld(model, chosen, surface);
  measure_areas(surface);
  link(surface);
  find_islands(surface);
  return surface;
}

void shortest_paths(const WeldedMesh& surface, Indices points, std::vector<float>& distances) {
  using Step = std::pair<float, Index>;
  std::vector<Step> start;
  start.reserve(std::min<std::size_t>(points.size(), 64));
  for (const Index point : points) {
    if (distances[point] < kFar) {
      start.emplace_back(distances[point], point);
    }
  }
  std::priority_queue open(std::greater<>(), std::move(start));
  while (!open.empty()) {
    const auto [so_far, point] = open.top();
    open.pop();
    if (so_far > distances[point]) {
      continue;
    }
    for (const Index next : surface.neighbours[point]) {
      const float through = so_far + distance(surface.points[point], surface.points[next]);
      if (through < distances[next]) {
        distances[next] = through;
        open.emplace(through, next);
      }
    }
  }
}

std::vector<Index> flood_fill(const WeldedMesh& surface, Index start,
                              const std::function<bool(Index)>& inside) {
  std::vector<Index> found{start};
  std::unordered_set<Index> seen{start};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const Index next : surface.neighbours[found[i]]) {
      if (inside(next) && seen.insert(next).second) {
        found.push_back(next);
      }
    }
  }
  return found;
}

Vec3 centroid_of(const WeldedMesh& surface, Indices points) {
  Mean mean;
  for (const Index point : points) {
    mean.add(surface.points[point]);
  }
  return mean.value();
}

}  // namespace strew::topology
