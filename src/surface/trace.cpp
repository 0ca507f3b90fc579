// Tries each leaf's triangles on a vector of rays at a time, and keeps each ray's topmost hit.

#include <algorithm>
#include <numeric>
#include <span>

#include "core/simd.hpp"
#include "surface/descent.hpp"

#ifndef STREW_SURFACE_TRACE_TYPES
#define STREW_SURFACE_TRACE_TYPES
namespace strew::surface {

struct Tracing {
  float lowest, highest;
  Faces faces;
  Hits& topmost;
  Hits& in_leaves;  // For each ray of the latest arrivals.
};

struct RayScratch {
  Rays rays;
  Hits in_leaves;
};

}  // namespace strew::surface
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surface/trace.cpp"
#include <hwy/foreach_target.h>

#include "surface/doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Corners are taken from the ray, so an edge's weight in one triangle is exactly the negative of
// its weight in the neighbour, and no ray slips between them.
HWY_INLINE void try_face(const surface::Tracing& job, const surface::Face& face, F32 x, F32 z,
                         F32& best_y, U32& best) {
  const auto& [a, b, c, triangle] = face;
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

void trace_arrivals(const surface::Tracing& job, const surface::Arrivals& arrivals) {
  const surface::Rays& rays = arrivals.rays;
  float* ys = job.in_leaves.y.reserve(rays.count);
  std::uint32_t* triangles = job.in_leaves.triangle.reserve(rays.count);
  const surface::Face* faces = arrivals.faces.data();
  std::size_t begin = 0;
  for (const auto& [node, end] : arrivals.leaves) {
    const std::span own(faces, node->count);
    for (std::size_t i = begin; i < end; i += kLanes) {
      const F32 x = load(&rays.x[i]);
      const F32 z = load(&rays.z[i]);
      F32 best_y = f32(-std::numeric_limits<float>::infinity());
      U32 best = u32(surface::kNoTriangle);
      for (const surface::Face& face : own) {
        try_face(job, face, x, z, best_y, best);
      }
      store(best_y, ys + i);
      store(best, triangles + i);
    }
    begin = end;
    faces += own.size();
  }
  const std::uint32_t* points = rays.point.data();
  float* top_y = job.topmost.y.data();
  std::uint32_t* top = job.topmost.triangle.data();
  for (std::size_t i = 0, count = rays.count; i < count; ++i) {
    const std::uint32_t point = points[i];
    if (ys[i] > top_y[point] || (ys[i] == top_y[point] && triangles[i] < top[point])) {
      top_y[point] = ys[i];
      top[point] = triangles[i];
    }
  }
}

void aim_rays(const Point& origin, const Points& points, surface::Rays& rays) {
  const MapPoint corner{metres(points.box.x0) - origin.x, metres(points.box.z0) - origin.z};
  const auto aim = [&](double from, const std::int32_t* units, float* to) HWY_ATTR {
    for (std::size_t i = 0; i < points.count; i += kDoubleLanes) {
      const F64 at = f64(from) + load_widened(units + i) * f64(kPositionStep);
      hn::StoreU(hn::DemoteTo(kNarrow<float>, at), kNarrow<float>, to + i);
    }
  };
  rays.reserve(points.count);
  rays.count = points.count;
  aim(corner.x, points.x, rays.x.data());
  aim(corner.z, points.z, rays.z.data());
  std::iota(rays.point.data(), rays.point.data() + points.count, 0U);
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(aim_rays);
HWY_EXPORT(trace_arrivals);

void surface::Mesh::trace(const Points& points, const Range& heights, Faces faces, Hits& hits,
                          Scratch& scratch) const {
  const std::size_t count = points.count;
  std::fill_n(hits.triangle.reserve(count), count, kNoTriangle);
  std::fill_n(hits.y.reserve(count), count, -std::numeric_limits<float>::infinity());
  auto& memory = scratch.get<RayScratch>();
  STREW_DISPATCH(aim_rays)(origin_, points, memory.rays);
  const Tracing job{static_cast<float>(heights.min - origin_.y),
                    static_cast<float>(heights.max - origin_.y), faces, hits, memory.in_leaves};
  descend(*this, memory.rays, RayShape::line, scratch, [&](const Arrivals& arrivals) {
    STREW_DISPATCH(trace_arrivals)(job, arrivals);
  });
}

}  // namespace strew
#endif
