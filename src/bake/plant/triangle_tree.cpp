#include "bake/plant/anatomy.hpp"

#include <cassert>

namespace strew::bake::plant {
namespace {

constexpr Index kLeafSize = 4;

float gap_between(const Bounds& box, Vec3 p) {
  return length(max_each(max_each(box.min - p, p - box.max), {}));
}

}  // namespace

Hit nearest_on(const std::array<Vec3, 3>& corners, Vec3 to) {
  Hit best;
  const Vec3 normal = area_normal(corners);
  const float scale = dot(normal, normal);
  std::array<float, 3> weights{};
  for (std::size_t k = 0; k < 3; ++k) {
    const Vec3 from = corners[(k + 1) % 3];
    const Vec3 edge = corners[(k + 2) % 3] - from;
    weights[k] = scale > 0 ? dot(normal, cross(edge, to - from)) / scale : 0;
    if (weights[k] > 0) {
      continue;
    }
    const float along = clamped_ratio(dot(to - from, edge), dot(edge, edge));
    const Vec3 at = from + edge * along;
    if (const float gap = distance(at, to); gap < best.distance) {
      best = {.distance = gap, .at = at};
      best.weights[(k + 1) % 3] = 1 - along;
      best.weights[(k + 2) % 3] = along;
    }
  }
  if (best.distance == kFar) {
    const float sum = weights[0] + weights[1] + weights[2];
    best.weights = {weights[0] / sum, weights[1] / sum, weights[2] / sum};
    best.at = corners[0] + (corners[1] - corners[0]) * best.weights[1] +
              (corners[2] - corners[0]) * best.weights[2];
    best.distance = distance(best.at, to);
  }
  return best;
}

TriangleTree::TriangleTree(std::span<const Vec3> points, std::span<const Face> faces,
                           Indices chosen, const std::function<float(Index)>& size_of) {
  triangles_.reserve(chosen.size());
  for (const Index index : chosen) {
    triangles_.push_back({corners_of(points, faces[index]), index, size_of ? size_of(index) : 0});
  }
  if (!triangles_.empty()) {
    build(0, static_cast<Index>(triangles_.size()));
  }
}

Index TriangleTree::build(Index first, Index count) {
  const auto node = static_cast<Index>(nodes_.size());
  nodes_.emplace_back();
  const std::span<Triangle> own = std::span(triangles_).subspan(first, count);
  Bounds box{own[0].corners[0], own[0].corners[0]};
  if (count <= kLeafSize) {
    // Libraries leave nth_element's halves in orders of their own.
    std::sort(own.begin(), own.end(), [](auto& a, auto& b) { return a.face < b.face; });
    float largest = 0;
    for (const Triangle& triangle : own) {
      largest = std::max(largest, triangle.size);
      for (const Vec3 corner : triangle.corners) {
        box = hull(box, corner);
      }
    }
    nodes_[node] = {box, first, count, largest};
    return node;
  }
  for (const Triangle& triangle : own) {
    box = hull(box, triangle.corners[0]);
  }
  const Vec3 size = box.max - box.min;
  const auto axis = size.x > std::max(size.y, size.z) ? &Vec3::x
                    : size.y > size.z                 ? &Vec3::y
                                                      : &Vec3::z;
  const auto key = [axis](const Triangle& t) {
    return std::pair(t.corners[0].*axis + t.corners[1].*axis + t.corners[2].*axis, t.face);
  };
  const Index half = count / 2;
  std::nth_element(own.begin(), own.begin() + half, own.end(),
                   [&](const Triangle& a, const Triangle& b) { return key(a) < key(b); });
  build(first, half);
  const Index second = build(first + half, count - half);
  nodes_[node] = {hull(nodes_[node + 1].box, nodes_[second].box), second, 0,
                  std::max(nodes_[node + 1].largest, nodes_[second].largest)};
  return node;
}

// Visits the triangles of boxes no farther than `limit`, which may shrink, nearer boxes first.
template <class Visit>
void TriangleTree::walk(Vec3 to, const float& limit, Larger larger, const Visit& visit) const {
  const auto gap_to = [to](const Bounds& box) { return gap_between(box, to); };
  struct Open {
    float gap;
    Index node;
  };
  std::array<Open, 64> stack;
  std::size_t size = 0;
  if (!nodes_.empty()) {
    stack[size++] = {gap_to(nodes_[0].box), 0};
  }
  while (size > 0) {
    const Open top = stack[--size];
    const Node& node = nodes_[top.node];
    if (top.gap > limit || node.largest <= larger.than) {
      continue;
    }
    for (Index i = 0; i < node.count; ++i) {
      visit(triangles_[node.first + i]);
    }
    if (node.count == 0) {
      assert(size + 2 <= stack.size());
      const Open a{gap_to(nodes_[top.node + 1].box), top.node + 1};
      const Open b{gap_to(nodes_[node.first].box), node.first};
      stack[size++] = a.gap <= b.gap ? b : a;
      stack[size++] = a.gap <= b.gap ? a : b;
    }
  }
}

Hit TriangleTree::nearest(Vec3 to, float radius, const std::function<bool(Index)>& allowed,
                          Larger larger) const {
  Hit best;
  walk(to, radius, larger, [&](const Triangle& triangle) {
    if (triangle.size <= larger.than || (allowed && !allowed(triangle.face))) {
      return;
    }
    const Hit hit = nearest_on(triangle.corners, to);
    if (hit.distance <= radius && hit.distance < best.distance) {
      best = hit;
      best.face = triangle.face;
      radius = hit.distance;
    }
  });
  return best;
}

void TriangleTree::each_within(Vec3 to, float radius,
                               const std::function<void(const Hit&)>& visit) const {
  walk(to, radius, kAnySize, [&](const Triangle& triangle) {
    Hit hit = nearest_on(triangle.corners, to);
    hit.face = triangle.face;
    if (hit.distance <= radius) {
      visit(hit);
    }
  });
}

}  // namespace strew::bake::plant
