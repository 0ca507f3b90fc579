// Tries each leaf's triangles on a vector of rays at a time, and keeps each ray's topmost hit.

#include <algorithm>
#include <numeric>
#include <type_traits>

#include "base/simd.hpp"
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

struct CornerLanes {
  F32 x, y, z;
};

struct FaceLanes {
  CornerLanes a, b, c;
  U32 triangle;
};

// `choose` makes lanes of one of the leaf's arrays.
template <class Choose>
HWY_INLINE FaceLanes face_of(const surface::LeafFaces& faces, const Choose& choose) {
  return {{choose(faces.a.x), choose(faces.a.y), choose(faces.a.z)},
          {choose(faces.b.x), choose(faces.b.y), choose(faces.b.z)},
          {choose(faces.c.x), choose(faces.c.y), choose(faces.c.z)},
          choose(faces.triangle)};
}

HWY_INLINE FaceLanes same_face(const surface::LeafFaces& faces, std::size_t index) {
  return face_of(faces, [index](const auto& values) HWY_ATTR {
    return hn::Set(hn::ScalableTag<std::decay_t<decltype(values[0])>>(), values[index]);
  });
}

HWY_INLINE FaceLanes own_faces(const surface::LeafFaces& faces, I32 indices) {
  return face_of(faces, [indices](const auto& values) HWY_ATTR {
    constexpr hn::ScalableTag<std::decay_t<decltype(values[0])>> kTag;
    const auto lanes = hn::IndicesFromVec(kTag, indices & i32(kLanes - 1));
    auto chosen = hn::TableLookupLanes(load(values.data()), lanes);
    for (std::size_t first = kLanes; first < values.size(); first += kLanes) {
      chosen = pick(indices < i32(static_cast<std::int32_t>(first)), chosen,
                    hn::TableLookupLanes(load(&values[first]), lanes));
    }
    return chosen;
  });
}

// Corners are taken from the ray, so an edge's weight in one triangle is exactly the negative of
// its weight in the neighbour, and no ray slips between them.
struct Weights {
  F32 ax, az, bx, bz, cx, cz;
  F32 on_a, on_b, on_c, least, most;

  HWY_INLINE Weights(const FaceLanes& face, F32 x, F32 z)
      : ax(face.a.x - x),
        az(face.a.z - z),
        bx(face.b.x - x),
        bz(face.b.z - z),
        cx(face.c.x - x),
        cz(face.c.z - z),
        on_a(bz * cx - bx * cz),
        on_b(cz * ax - cx * az),
        on_c(az * bx - ax * bz),
        least(least_of(on_a, on_b, on_c)),
        most(most_of(on_a, on_b, on_c)) {}
};

struct BestHits {
  F32 y;
  U32 triangle;
};

HWY_INLINE void try_face(const surface::Tracing& job, const FaceLanes& face, F32 x, F32 z,
                         BestHits& best) {
  const auto& [a, b, c, triangle] = face;
  const auto [ax, az, bx, bz, cx, cz, on_a, on_b, on_c, least, most] = Weights(face, x, z);
  const F32 zero = f32(0);
  auto hit = hn::And(least >= zero, most > zero);
  if (job.faces == surface::Faces::all) {
    hit = hn::Or(hit, hn::And(most <= zero, least < zero));
  }
  // Rounding can put a ray that is far along the line of a sliver inside it.
  const F32 outside = hn::Max(hn::Max(least_of(ax, bx, cx), least_of(az, bz, cz)),
                              hn::Neg(hn::Min(most_of(ax, bx, cx), most_of(az, bz, cz))));
  const F32 y = a.y + (on_b * (b.y - a.y) + on_c * (c.y - a.y)) / (on_a + on_b + on_c);
  const auto earlier = hn::RebindMask(kF32, triangle < best.triangle);
  hit =
      hn::And(hn::And(hit, outside <= zero), hn::And(y >= f32(job.lowest), y <= f32(job.highest)));
  hit = hn::And(hit, hn::Or(y > best.y, hn::And(y == best.y, earlier)));
  best = {pick(hit, y, best.y), pick(hit, triangle, best.triangle)};
}

// A ray usually meets one face of a leaf at most, so a quick test first finds which to try.
HWY_INLINE BestHits try_leaf(const surface::Tracing& job, const surface::LeafFaces& faces,
                             std::size_t count, F32 x, F32 z, std::size_t rays) {
  constexpr std::int32_t kOne = 256;
  I32 met = i32(0);  // For each face that it may meet, kOne and the face's index.
  I32 mark = i32(kOne);
  for (std::size_t i = 0; i < count; ++i, mark = mark + i32(1)) {
    const Weights weights(same_face(faces, i), x, z);
    met = pick(weights.least * weights.most < f32(0), met, met + mark);
  }
  BestHits best{f32(-std::numeric_limits<float>::infinity()), u32(surface::kNoTriangle)};
  if (hn::AllFalse(kI32, hn::And(met > i32(2 * kOne - 1), hn::FirstN(kI32, rays)))) {
    try_face(job, own_faces(faces, met & i32(kOne - 1)), x, z, best);
    return best;
  }
  for (std::size_t i = 0; i < count; ++i) {
    try_face(job, same_face(faces, i), x, z, best);
  }
  return best;
}

void trace_arrivals(const surface::Tracing& job, const surface::Arrivals& arrivals) {
  const surface::Rays& rays = arrivals.rays;
  float* ys = job.in_leaves.y.reserve(rays.count);
  std::uint32_t* triangles = job.in_leaves.triangle.reserve(rays.count);
  const surface::LeafFaces* faces = arrivals.faces.data();
  std::size_t begin = 0;
  for (const auto& [node, end] : arrivals.leaves) {
    for (std::size_t i = begin; i < end; i += kLanes) {
      const BestHits best = try_leaf(job, *faces, node->count, load(&rays.x[i]), load(&rays.z[i]),
                                     std::min(kLanes, end - i));
      store(best.y, ys + i);
      store(best.triangle, triangles + i);
    }
    begin = end;
    ++faces;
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
