#include "surface/descent.hpp"

#include <algorithm>
#include <deque>
#include <span>

#include "base/simd.hpp"

#ifndef STREW_SURFACE_DESCENT_TYPES
#define STREW_SURFACE_DESCENT_TYPES
namespace strew::surface {

struct DescentScratch {
  std::deque<Rays> by_depth;
  Arrivals arrivals;
};

}  // namespace strew::surface
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surface/descent.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

template <surface::RayShape kShape>
class Descent {
 public:
  Descent(const surface::Mesh& mesh, surface::DescentScratch& memory,
          const std::function<void(const surface::Arrivals&)>& take)
      : mesh_(mesh), by_depth_(memory.by_depth), arrivals_(memory.arrivals), take_(take) {}

  void run(const surface::Rays& rays) {
    arrivals_.leaves.clear();
    arrivals_.rays.count = 0;
    arrivals_.rays.reserve(kRaysHandedOver + rays.count);
    if constexpr (kWide) {
      widest_ = *std::max_element(rays.reach.data(), rays.reach.data() + rays.count);
    }
    enter(mesh_.tree().nodes[0], rays, bounds_of(rays), 0);
    hand_over();
  }

 private:
  static constexpr std::size_t kRaysHandedOver = 1024;
  static constexpr std::size_t kLeavesHandedOver = 32;
  static constexpr bool kWide = kShape == surface::RayShape::column;

  // On the map.
  static Bounds bounds_of(const surface::Rays& rays) {
    F32 x0 = f32(rays.x[0]);
    F32 z0 = f32(rays.z[0]);
    F32 x1 = x0;
    F32 z1 = z0;
    for (std::size_t i = 0; i < rays.count; i += kLanes) {
      const auto live = hn::FirstN(kF32, std::min(kLanes, rays.count - i));
      const F32 x = pick(live, load(&rays.x[i]), x0);
      const F32 z = pick(live, load(&rays.z[i]), z0);
      x0 = hn::Min(x0, x);
      z0 = hn::Min(z0, z);
      x1 = hn::Max(x1, x);
      z1 = hn::Max(z1, z);
    }
    return {{hn::GetLane(hn::MinOfLanes(kF32, x0)), 0, hn::GetLane(hn::MinOfLanes(kF32, z0))},
            {hn::GetLane(hn::MaxOfLanes(kF32, x1)), 0, hn::GetLane(hn::MaxOfLanes(kF32, z1))}};
  }

  // Adds those that touch the box to `to`.
  HWY_INLINE static void select(const surface::Rays& from, const Bounds& box, surface::Rays& to) {
    const float* from_x = from.x.data();
    const float* from_z = from.z.data();
    const float* from_reach = from.reach.data();
    const std::uint32_t* from_point = from.point.data();
    float* to_x = to.x.data();
    float* to_z = to.z.data();
    float* to_reach = to.reach.data();
    std::uint32_t* to_point = to.point.data();
    const F32 x0 = f32(box.min.x);
    const F32 x1 = f32(box.max.x);
    const F32 z0 = f32(box.min.z);
    const F32 z1 = f32(box.max.z);
    std::size_t kept = to.count;
    const std::size_t count = from.count;
    // While there are many, the pattern's order leaves long stretches that miss.
    const bool in_stretches = count > 64 * kLanes;
    const auto add = [&](std::size_t i, auto live) HWY_ATTR {
      const F32 x = load(from_x + i);
      const F32 z = load(from_z + i);
      const F32 reach = kWide ? load(from_reach + i) : f32(0);
      const F32 outside = hn::Max(hn::Max(x0 - x, x - x1), hn::Max(z0 - z, z - z1));
      const auto inside = hn::And(live, outside <= reach);
      if (in_stretches && hn::AllFalse(kF32, inside)) {
        return;
      }
      store_kept(x, inside, to_x + kept);
      store_kept(z, inside, to_z + kept);
      store_kept(load(from_point + i), inside, to_point + kept);
      if constexpr (kWide) {
        store_kept(reach, inside, to_reach + kept);
      }
      kept += hn::CountTrue(kF32, inside);
    };
    std::size_t i = 0;
    for (; i + kLanes < count; i += kLanes) {
      add(i, hn::FirstN(kF32, kLanes));
    }
    add(i, hn::FirstN(kF32, count - i));
    to.count = kept;
  }

  // There is a ray, and the middles of all lie in `around`.
  void enter(const surface::Node& node, const surface::Rays& rays, const Bounds& around,
             std::size_t depth) {
    if (by_depth_.size() == depth) {
      by_depth_.emplace_back();
    }
    surface::Rays& within = by_depth_[depth];
    within.reserve(rays.count);
    const surface::Node* children = &mesh_.tree().nodes[node.first];
    for (const surface::Node& child : std::span(children, node.count)) {
      const Bounds& box = child.bounds;
      if (std::max(std::max(box.min.x - around.max.x, around.min.x - box.max.x),
                   std::max(box.min.z - around.max.z, around.min.z - box.max.z)) > widest_) {
        continue;
      }
      if (child.leaf()) {
        arrive(child, rays);
      } else if (box.min.x <= around.min.x && box.max.x >= around.max.x &&
                 box.min.z <= around.min.z && box.max.z >= around.max.z) {
        enter(child, rays, around, depth + 1);
      } else {
        within.count = 0;
        select(rays, box, within);
        if (within.count > 0) {
          enter(child, within, around, depth + 1);
        }
      }
    }
  }

  HWY_INLINE void arrive(const surface::Node& leaf, const surface::Rays& rays) {
    const std::size_t before = arrivals_.rays.count;
    select(rays, leaf.bounds, arrivals_.rays);
    if (arrivals_.rays.count == before) {
      return;
    }
    if (leaf.holds == surface::Node::Holds::run) {
      const std::uint32_t* indices = mesh_.triangles().indices + 3 * std::size_t{leaf.first};
      hwy::Prefetch(indices);
      hwy::Prefetch(indices + 3 * std::size_t{leaf.count} - 1);
    }
    arrivals_.leaves.push_back({&leaf, arrivals_.rays.count});
    if (arrivals_.rays.count >= kRaysHandedOver || arrivals_.leaves.size() == kLeavesHandedOver) {
      hand_over();
    }
  }

  void hand_over() {
    const surface::Triangles triangles = mesh_.triangles();
    const surface::Tree& tree = mesh_.tree();
    surface::LeafFaces* faces = arrivals_.faces.reserve(arrivals_.leaves.size());
    for (const surface::Arrivals::Leaf& leaf : arrivals_.leaves) {
      const surface::Node node = *leaf.node;
      for (std::uint32_t i = 0; i < node.count; ++i) {
        const std::uint32_t triangle = tree.triangle_in(node, i);
        const auto copy = [&](const Vec3& from, surface::LeafFaces::Corner& to) HWY_ATTR {
          to.x[i] = from.x;
          to.y[i] = from.y;
          to.z[i] = from.z;
        };
        copy(triangles.vertex(triangle, 0), faces->a);
        copy(triangles.vertex(triangle, 1), faces->b);
        copy(triangles.vertex(triangle, 2), faces->c);
        faces->triangle[i] = triangle;
      }
      ++faces;
    }
    take_(arrivals_);
    arrivals_.leaves.clear();
    arrivals_.rays.count = 0;
  }

  const surface::Mesh& mesh_;
  std::deque<surface::Rays>& by_depth_;
  surface::Arrivals& arrivals_;
  const std::function<void(const surface::Arrivals&)>& take_;
  float widest_ = 0;  // Of the rays' reaches.
};

void descend_tree(const surface::Mesh& mesh, const surface::Rays& rays, surface::RayShape shape,
                  surface::DescentScratch& memory,
                  const std::function<void(const surface::Arrivals&)>& take) {
  if (shape == surface::RayShape::line) {
    Descent<surface::RayShape::line>(mesh, memory, take).run(rays);
  } else {
    Descent<surface::RayShape::column>(mesh, memory, take).run(rays);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(descend_tree);

void surface::descend(const Mesh& mesh, const Rays& rays, RayShape shape, Scratch& scratch,
                      const std::function<void(const Arrivals&)>& take) {
  if (rays.count > 0) {
    STREW_DISPATCH(descend_tree)(mesh, rays, shape, scratch.get<DescentScratch>(), take);
  }
}

}  // namespace strew
#endif
