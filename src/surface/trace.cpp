// Rays from above go down the tree together: each node passes on those that fall within a child's
// box, and a leaf tries its triangles on a vector of rays at a time.

#include <algorithm>
#include <deque>

#include "core/simd.hpp"
#include "surface/mesh.hpp"

#ifndef STREW_SURFACE_TRACE_TYPES
#define STREW_SURFACE_TRACE_TYPES
namespace strew::surface {

struct Rays {
  Buffer<float> x, z;  // From the mesh's origin.
  Buffer<std::uint32_t> point;
  std::size_t count = 0;

  void reserve(std::size_t most) {
    x.reserve(most);
    z.reserve(most);
    point.reserve(most);
  }
};

struct Tracing {
  const Mesh& mesh;
  float lowest, highest;
  Faces faces;
  Hits& hits;
  std::deque<Rays>& by_depth;
};

}  // namespace strew::surface
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surface/trace.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

HWY_INLINE void select_rays(const surface::Rays& from, const Bounds& box, surface::Rays& to) {
  const float* from_x = from.x.data();
  const float* from_z = from.z.data();
  const std::uint32_t* from_point = from.point.data();
  float* to_x = to.x.data();
  float* to_z = to.z.data();
  std::uint32_t* to_point = to.point.data();
  const F32 x0 = f32(box.min.x);
  const F32 x1 = f32(box.max.x);
  const F32 z0 = f32(box.min.z);
  const F32 z1 = f32(box.max.z);
  std::size_t kept = 0;
  for (std::size_t i = 0, count = from.count; i < count; i += kLanes) {
    const F32 x = load(from_x + i);
    const F32 z = load(from_z + i);
    const auto inside = hn::And(hn::And(hn::And(x >= x0, x <= x1), hn::And(z >= z0, z <= z1)),
                                hn::FirstN(kF32, std::min(kLanes, count - i)));
    store_kept(x, inside, to_x + kept);
    store_kept(z, inside, to_z + kept);
    store_kept(load(from_point + i), inside, to_point + kept);
    kept += hn::CountTrue(kF32, inside);
  }
  to.count = kept;
}

// Corners are taken from the ray, so an edge's weight in one triangle is exactly the negative of
// its weight in the neighbour, and no ray slips between them.
HWY_INLINE void try_triangle(const surface::Tracing& job, std::uint32_t triangle, F32 x, F32 z,
                             F32& best_y, U32& best) {
  const Vec3& a = job.mesh.vertex(triangle, 0);
  const Vec3& b = job.mesh.vertex(triangle, 1);
  const Vec3& c = job.mesh.vertex(triangle, 2);
  const F32 ax = f32(a.x) - x;
  const F32 az = f32(a.z) - z;
  const F32 bx = f32(b.x) - x;
  const F32 bz = f32(b.z) - z;
  const F32 cx = f32(c.x) - x;
  const F32 cz = f32(c.z) - z;
  const F32 on_a = bz * cx - bx * cz;
  const F32 on_b = cz * ax - cx * az;
  const F32 on_c = az * bx - ax * bz;
  const F32 least = hn::Min(hn::Min(on_a, on_b), on_c);
  const F32 most = hn::Max(hn::Max(on_a, on_b), on_c);
  const F32 zero = f32(0);
  auto hit = hn::And(least >= zero, most > zero);
  if (job.faces == surface::Faces::all) {
    hit = hn::Or(hit, hn::And(most <= zero, least < zero));
  }
  // Rounding can put a ray that is far along the line of a sliver inside it.
  const F32 outside = hn::Max(hn::Max(hn::Min(hn::Min(ax, bx), cx), hn::Min(hn::Min(az, bz), cz)),
                              hn::Neg(hn::Min(hn::Max(hn::Max(ax, bx), cx),  //
                                              hn::Max(hn::Max(az, bz), cz))));
  const F32 y = f32(a.y) + (on_b * f32(b.y - a.y) + on_c * f32(c.y - a.y)) / (on_a + on_b + on_c);
  const auto earlier = hn::RebindMask(kF32, u32(triangle) < best);
  hit =
      hn::And(hn::And(hit, outside <= zero), hn::And(y >= f32(job.lowest), y <= f32(job.highest)));
  hit = hn::And(hit, hn::Or(y > best_y, hn::And(y == best_y, earlier)));
  best_y = pick(hit, y, best_y);
  best = pick(hit, u32(triangle), best);
}

HWY_INLINE void trace_leaf(const surface::Tracing& job, const surface::Mesh::Node& leaf,
                           const surface::Rays& rays) {
  float* top_y = job.hits.y.data();
  std::uint32_t* top = job.hits.triangle.data();
  for (std::size_t i = 0; i < rays.count; i += kLanes) {
    const F32 x = load(&rays.x[i]);
    const F32 z = load(&rays.z[i]);
    F32 best_y = f32(-std::numeric_limits<float>::infinity());
    U32 best = u32(surface::kNoTriangle);
    for (std::size_t entry = leaf.first; entry < leaf.first + leaf.count; ++entry) {
      try_triangle(job, job.mesh.entry(entry), x, z, best_y, best);
    }
    std::array<float, kLanes> ys;
    std::array<std::uint32_t, kLanes> triangles;
    store(best_y, ys.data());
    store(best, triangles.data());
    for (std::size_t lane = 0; lane < std::min(kLanes, rays.count - i); ++lane) {
      const std::uint32_t point = rays.point[i + lane];
      if (ys[lane] > top_y[point] || (ys[lane] == top_y[point] && triangles[lane] < top[point])) {
        top_y[point] = ys[lane];
        top[point] = triangles[lane];
      }
    }
  }
}

void trace_node(const surface::Tracing& job, std::size_t index, const surface::Rays& from,
                std::size_t depth) {
  const surface::Mesh::Node& node = job.mesh.nodes()[index];
  if (job.by_depth.size() == depth) {
    job.by_depth.emplace_back();
  }
  surface::Rays& rays = job.by_depth[depth];
  rays.reserve(from.count);
  select_rays(from, node.bounds, rays);
  if (node.leaf) {
    trace_leaf(job, node, rays);
    return;
  }
  for (std::size_t child = 0; child < node.count && rays.count > 0; ++child) {
    trace_node(job, node.first + child, rays, depth + 1);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(trace_node);

void surface::Mesh::trace(const Points& points, const Range& heights, Faces faces, Hits& hits,
                          Scratch& scratch) const {
  const std::size_t count = points.count;
  std::fill_n(hits.triangle.reserve(count), count, kNoTriangle);
  std::fill_n(hits.y.reserve(count), count, -std::numeric_limits<float>::infinity());
  auto& rays = scratch.get<Rays>();
  rays.reserve(count);
  rays.count = count;
  const MapPoint corner{metres(points.box.x0) - origin_.x, metres(points.box.z0) - origin_.z};
  for (std::size_t i = 0; i < count; ++i) {
    rays.x[i] = static_cast<float>(corner.x + metres(points.x[i]));
    rays.z[i] = static_cast<float>(corner.z + metres(points.z[i]));
    rays.point[i] = static_cast<std::uint32_t>(i);
  }
  const Tracing job{*this,
                    static_cast<float>(heights.min - origin_.y),
                    static_cast<float>(heights.max - origin_.y),
                    faces,
                    hits,
                    scratch.get<std::deque<Rays>>()};
  STREW_DISPATCH(trace_node)(job, 0, rays, 0);
}

}  // namespace strew
#endif
