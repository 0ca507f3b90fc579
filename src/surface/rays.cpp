// Takes a batch of vertical rays, or of bases, down a mesh's tree together, and tries the triangles
// of each leaf on those that reach it, a vector at a time.

#include <algorithm>
#include <array>
#include <cassert>
#include <deque>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "base/simd.hpp"
#include "surface/ground.hpp"

#ifndef STREW_SURFACE_RAYS_TYPES
#define STREW_SURFACE_RAYS_TYPES
namespace strew::surface {

// Vertical lines, or upright square columns that reach some way to each side of them.
struct Rays {
  Buffer<float> x, z;           // From the mesh's origin.
  Buffer<float> reach;          // Of no particular value for lines.
  Buffer<std::uint32_t> point;  // The caller's number for each.
  std::size_t count = 0;

  void reserve(std::size_t most) {
    x.reserve(most);
    z.reserve(most);
    reach.reserve(most);
    point.reserve(most);
  }
};

enum class RayShape { line, column };

// Copies of a leaf's triangles, for kernels that would otherwise wait for memory. Values past the
// leaf's count mean nothing.
struct LeafFaces {
  struct Corner {
    std::array<float, Node::kMostHeld> x, y, z;

    [[nodiscard]] Vec3 operator[](std::size_t face) const { return {x[face], y[face], z[face]}; }
  };
  Corner a, b, c;
  std::array<std::uint32_t, Node::kMostHeld> triangle;
};

// Some leaves: for each, its faces and the rays that touch its box.
struct Arrivals {
  struct Leaf {
    const Node* node;
    std::size_t rays_end;  // Its rays start where the last leaf's end.
  };
  std::vector<Leaf> leaves;
  Rays rays;
  Buffer<LeafFaces> faces;
};

struct DescentScratch {
  std::deque<Rays> by_depth;
  Arrivals arrivals;
};

struct Tracing {
  float lowest, highest;
  Hits& topmost;
  Hits& in_leaves;  // For each ray of the latest arrivals.
};

struct RayScratch {
  Rays rays;
  Hits in_leaves;
};

struct SheetScratch {
  Rays columns;
  Buffer<std::uint32_t> sheet, face;  // Of each pair.
};

}  // namespace strew::surface
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surface/rays.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

using namespace surface;

template <RayShape kShape>
class Descent {
 public:
  Descent(const Mesh& mesh, DescentScratch& memory,
          const std::function<void(const Arrivals&)>& take)
      : mesh_(mesh), by_depth_(memory.by_depth), arrivals_(memory.arrivals), take_(take) {}

  void run(const Rays& rays) {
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
  static constexpr bool kWide = kShape == RayShape::column;

  // On the map.
  static Bounds bounds_of(const Rays& rays) {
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
  HWY_INLINE static void select(const Rays& from, const Bounds& box, Rays& to) {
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
  void enter(const Node& node, const Rays& rays, const Bounds& around, std::size_t depth) {
    if (by_depth_.size() == depth) {
      by_depth_.emplace_back();
    }
    Rays& within = by_depth_[depth];
    within.reserve(rays.count);
    const Node* children = &mesh_.tree().nodes[node.first];
    for (const Node& child : std::span(children, node.count)) {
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

  HWY_INLINE void arrive(const Node& leaf, const Rays& rays) {
    const std::size_t before = arrivals_.rays.count;
    select(rays, leaf.bounds, arrivals_.rays);
    if (arrivals_.rays.count == before) {
      return;
    }
    if (leaf.holds == Node::Holds::run) {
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
    const Triangles triangles = mesh_.triangles();
    const Tree& tree = mesh_.tree();
    LeafFaces* faces = arrivals_.faces.reserve(arrivals_.leaves.size());
    for (const Arrivals::Leaf& leaf : arrivals_.leaves) {
      const Node node = *leaf.node;
      for (std::uint32_t i = 0; i < node.count; ++i) {
        const std::uint32_t triangle = tree.triangle_in(node, i);
        const auto copy = [&](const Vec3& from, LeafFaces::Corner& to) HWY_ATTR {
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

  const Mesh& mesh_;
  std::deque<Rays>& by_depth_;
  Arrivals& arrivals_;
  const std::function<void(const Arrivals&)>& take_;
  float widest_ = 0;  // Of the rays' reaches.
};

// Calls `take` with a cacheful of leaves at a time.
template <RayShape kShape>
void descend(const Mesh& mesh, const Rays& rays, Scratch& scratch,
             const std::function<void(const Arrivals&)>& take) {
  if (rays.count > 0) {
    Descent<kShape>(mesh, scratch.get<DescentScratch>(), take).run(rays);
  }
}

struct CornerLanes {
  F32 x, y, z;
};

struct FaceLanes {
  CornerLanes a, b, c;
  U32 triangle;
};

// `choose` makes lanes of one of the leaf's arrays.
template <class Choose>
HWY_INLINE FaceLanes face_of(const LeafFaces& faces, const Choose& choose) {
  return {{choose(faces.a.x), choose(faces.a.y), choose(faces.a.z)},
          {choose(faces.b.x), choose(faces.b.y), choose(faces.b.z)},
          {choose(faces.c.x), choose(faces.c.y), choose(faces.c.z)},
          choose(faces.triangle)};
}

HWY_INLINE FaceLanes same_face(const LeafFaces& faces, std::size_t index) {
  return face_of(faces, [index](const auto& values) HWY_ATTR {
    return hn::Set(hn::ScalableTag<std::decay_t<decltype(values[0])>>(), values[index]);
  });
}

HWY_INLINE FaceLanes own_faces(const LeafFaces& faces, I32 indices) {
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

// The watertight test of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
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

HWY_INLINE void try_face(const Tracing& job, const FaceLanes& face, F32 x, F32 z, BestHits& best) {
  const auto& [a, b, c, triangle] = face;
  const auto [ax, az, bx, bz, cx, cz, on_a, on_b, on_c, least, most] = Weights(face, x, z);
  const F32 zero = f32(0);
  auto hit = hn::Or(hn::And(least >= zero, most > zero), hn::And(most <= zero, least < zero));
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
HWY_INLINE BestHits try_leaf(const Tracing& job, const LeafFaces& faces, std::size_t count, F32 x,
                             F32 z, std::size_t rays) {
  constexpr std::int32_t kOne = 256;
  assert(count <= Node::kMostHeld && rays <= kLanes);
  I32 met = i32(0);  // For each face that it may meet, kOne and the face's index.
  I32 mark = i32(kOne);
  for (std::size_t i = 0; i < count; ++i, mark = mark + i32(1)) {
    const Weights weights(same_face(faces, i), x, z);
    met = pick(weights.least * weights.most < f32(0), met, met + mark);
  }
  BestHits best{f32(-std::numeric_limits<float>::infinity()), u32(kNoTriangle)};
  if (hn::AllFalse(kI32, hn::And(met > i32(2 * kOne - 1), hn::FirstN(kI32, rays)))) {
    try_face(job, own_faces(faces, met & i32(kOne - 1)), x, z, best);
    return best;
  }
  for (std::size_t i = 0; i < count; ++i) {
    try_face(job, same_face(faces, i), x, z, best);
  }
  return best;
}

void trace_arrivals(const Tracing& job, const Arrivals& arrivals) {
  const Rays& rays = arrivals.rays;
  float* ys = job.in_leaves.y.reserve(rays.count);
  std::uint32_t* triangles = job.in_leaves.triangle.reserve(rays.count);
  const LeafFaces* faces = arrivals.faces.data();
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

void aim_rays(const Point& origin, const Points& points, Rays& rays) {
  const MapPoint corner{metres(points.box.x0) - origin.x, metres(points.box.z0) - origin.z};
  const auto aim = [&](double from, const std::int32_t* units, float* to) HWY_ATTR {
    for (std::size_t i = 0; i < points.count; i += kDoubleLanes) {
      const F64 at = f64(from) + load_widened(units + i) * f64(kPositionStep);
      store_narrowed(at, to + i);
    }
  };
  rays.reserve(points.count);
  rays.count = points.count;
  aim(corner.x, points.x, rays.x.data());
  aim(corner.z, points.z, rays.z.data());
  std::iota(rays.point.data(), rays.point.data() + points.count, 0U);
}

void trace_rays(const Mesh& mesh, const Points& points, const Tracing& job, Rays& rays,
                Scratch& scratch) {
  aim_rays(mesh.origin(), points, rays);
  descend<RayShape::line>(mesh, rays, scratch, [&](const Arrivals& arrivals) HWY_ATTR {
    trace_arrivals(job, arrivals);
  });
}

// From here on, each lane holds one base and one triangle near it. The gap is tried at the points
// that gaps.cpp names, and positions are from the base's centre.

constexpr hn::ScalableTag<std::uint64_t> kU64;
using U64 = hn::Vec<hn::ScalableTag<std::uint64_t>>;

struct StagedPairs {
  StagedPoints a, b, c, u, v;
  alignas(64) std::array<double, kStagedRows> centre_x, centre_y, centre_z;
  alignas(64) std::array<float, kStagedRows> radius;
  // What each pair adds to its Sheet. A mark is its sides, and 4 if it is under the centre.
  alignas(64) std::array<double, kStagedRows> gap;
  alignas(64) std::array<std::uint64_t, kStagedRows> edges, marks;
};

HWY_INLINE U64 scrambled(U64 bits) {
  bits = (bits ^ hn::ShiftRight<32>(bits)) * hn::Set(kU64, 0x9E3779B97F4A7C15U);
  return bits ^ hn::ShiftRight<29>(bits);
}

HWY_INLINE U64 hash_of(const PointLanes& p) {
  const auto bits = [](F64 value) HWY_ATTR { return hn::BitCast(kU64, value + f64(0)); };
  return scrambled(scrambled(scrambled(bits(p.x)) + bits(p.y)) + bits(p.z));
}

// A triangle's corner; a * u + b * v is the point of the base's plane over it.
struct SheetCorner {
  F64 a, b;
  U64 hash;
};

HWY_INLINE void survey_pairs(const Point& origin, std::size_t i, StagedPairs& staged) {
  const F64 zero = f64(0);
  const F64 one = f64(1);
  const PointLanes from{f64(origin.x), f64(origin.y), f64(origin.z)};
  const PointLanes centre{load(&staged.centre_x[i]), load(&staged.centre_y[i]),
                          load(&staged.centre_z[i])};
  const std::array own{staged.a.from(i), staged.b.from(i), staged.c.from(i)};
  const std::array t{own[0] + (from - centre), own[1] + (from - centre), own[2] + (from - centre)};
  const PointLanes normal = cross(t[1] - t[0], t[2] - t[0]);
  // As Mesh::find chooses, since the descent errs on the wide side.
  const auto near = [&](F64 PointLanes::*on) HWY_ATTR {
    const F64 radius = load_widened(&staged.radius[i]);
    return hn::And(least_of(own[0].*on, own[1].*on, own[2].*on) <= centre.*on + radius - from.*on,
                   most_of(own[0].*on, own[1].*on, own[2].*on) >= centre.*on - radius - from.*on);
  };
  const auto counts =
      hn::AndNot(normal.y == zero, hn::And(near(&PointLanes::x), near(&PointLanes::z)));
  const auto covers = [&](const PointLanes& point) HWY_ATTR {
    const auto turn = [&](std::size_t k) HWY_ATTR {
      return cross(t[k] - point, t[(k + 1) % 3] - point).y * normal.y;
    };
    return least_of(turn(0), turn(1), turn(2)) >= zero;
  };
  const PointLanes u = staged.u.from(i);
  const PointLanes v = staged.v.from(i);
  const PointLanes rise = normal * (one / normal.y);
  F64 gap = zero;
  const auto try_point = [&](auto under, const PointLanes& point) HWY_ATTR {
    const F64 here = dot(point - t[0], rise);
    gap = pick(hn::And(under, gap < here), here, gap);
  };
  const F64 inverse = one / (u.x * v.z - u.z * v.x);
  const auto corner_at = [&](const PointLanes& p) HWY_ATTR {
    return SheetCorner{(p.x * v.z - p.z * v.x) * inverse, (p.z * u.x - p.x * u.z) * inverse,
                       hash_of(p)};
  };
  const std::array corners{corner_at(t[0]), corner_at(t[1]), corner_at(t[2])};
  U64 edges = hn::Zero(kU64);
  const auto try_edge = [&](const SheetCorner& start, const SheetCorner& end) HWY_ATTR {
    const F64 along_a = end.a - start.a;
    const F64 along_b = end.b - start.b;
    const F64 squared = along_a * along_a + along_b * along_b;
    const F64 nearest = hn::Neg(start.a * along_a + start.b * along_b);
    const F64 spread = nearest * nearest + (one - start.a * start.a - start.b * start.b) * squared;
    const F64 half = hn::Sqrt(hn::Max(spread, zero));
    const F64 first = hn::Max((nearest - half) / squared, zero);
    const F64 last = hn::Min((nearest + half) / squared, one);
    const auto under = hn::And(spread > zero, first <= last);
    try_point(under, u * (start.a + along_a * first) + v * (start.b + along_b * first));
    try_point(under, u * (start.a + along_a * last) + v * (start.b + along_b * last));
    const U64 both = start.hash + end.hash;
    edges = edges +
            pick(under, scrambled(both + end.hash) - scrambled(both + start.hash), hn::Zero(kU64));
  };
  try_edge(corners[0], corners[1]);
  try_edge(corners[1], corners[2]);
  try_edge(corners[2], corners[0]);

  const auto upward = normal.y > zero;
  const F64 rise_a = dot(u, normal);
  const F64 rise_b = dot(v, normal);
  const F64 steepness = hn::Sqrt(rise_a * rise_a + rise_b * rise_b);
  const PointLanes highest = (u * rise_a + v * rise_b) *
                             pick(steepness > zero, pick(upward, one, f64(-1)) / steepness, zero);
  try_point(covers(highest), highest);

  const U64 marks = pick(upward, hn::Set(kU64, 1), hn::Set(kU64, 2)) +
                    pick(covers({zero, zero, zero}), hn::Set(kU64, 4), hn::Zero(kU64));
  store(pick(counts, gap, zero), &staged.gap[i]);
  store(pick(counts, edges, hn::Zero(kU64)), &staged.edges[i]);
  store(pick(counts, marks, hn::Zero(kU64)), &staged.marks[i]);
}

// On the map.
struct FaceBoxes {
  std::array<float, Node::kMostHeld> x0, x1, z0, z1;

  HWY_INLINE explicit FaceBoxes(const LeafFaces& faces) {
    const auto& [a, b, c, triangle] = faces;
    for (std::size_t i = 0; i < x0.size(); i += kLanes) {
      store(least_of(load(&a.x[i]), load(&b.x[i]), load(&c.x[i])), &x0[i]);
      store(most_of(load(&a.x[i]), load(&b.x[i]), load(&c.x[i])), &x1[i]);
      store(least_of(load(&a.z[i]), load(&b.z[i]), load(&c.z[i])), &z0[i]);
      store(most_of(load(&a.z[i]), load(&b.z[i]), load(&c.z[i])), &z1[i]);
    }
  }
};

// Lists the pairs whose boxes touch, and returns their number.
HWY_INLINE std::size_t list_pairs(const Arrivals& arrivals, SheetScratch& out) {
  const Rays& rays = arrivals.rays;
  std::uint32_t* sheets = out.sheet.reserve(rays.count * Node::kMostHeld);
  std::uint32_t* faces = out.face.reserve(rays.count * Node::kMostHeld);
  std::size_t count = 0;
  std::size_t begin = 0;
  for (std::size_t leaf = 0; leaf < arrivals.leaves.size(); ++leaf) {
    const auto [node, end] = arrivals.leaves[leaf];
    const FaceBoxes boxes(arrivals.faces[leaf]);
    for (std::size_t i = begin; i < end; i += kLanes) {
      const F32 x = load(&rays.x[i]);
      const F32 z = load(&rays.z[i]);
      const F32 reach = pick(hn::FirstN(kF32, std::min(kLanes, end - i)), load(&rays.reach[i]),
                             f32(-std::numeric_limits<float>::infinity()));
      const U32 sheet = load(&rays.point[i]);
      for (std::size_t k = 0, held = node->count; k < held; ++k) {
        const auto touch = hn::Max(hn::Max(f32(boxes.x0[k]) - x, x - f32(boxes.x1[k])),
                                   hn::Max(f32(boxes.z0[k]) - z, z - f32(boxes.z1[k]))) < reach;
        store_kept(sheet, touch, sheets + count);
        store(u32(static_cast<std::uint32_t>(leaf * Node::kMostHeld + k)), faces + count);
        count += hn::CountTrue(kF32, touch);
      }
    }
    begin = end;
  }
  return count;
}

void survey_arrivals(const Point& origin, const Arrivals& arrivals, Sheet* sheets,
                     SheetScratch& pairs) {
  const std::size_t total = list_pairs(arrivals, pairs);
  const LeafFaces* leaves = arrivals.faces.data();
  StagedPairs staged;
  for (std::size_t first = 0; first < total; first += kStagedRows) {
    const std::size_t count = std::min(kStagedRows, total - first);
    const std::uint32_t* sheet_of = &pairs.sheet[first];
    const std::uint32_t* face_of = &pairs.face[first];
    // The last pair fills the last vector.
    for (std::size_t i = 0; i < hwy::RoundUpTo(count, kDoubleLanes); ++i) {
      const Sheet& sheet = sheets[sheet_of[std::min(i, count - 1)]];
      const std::uint32_t face = face_of[std::min(i, count - 1)];
      const LeafFaces& leaf = leaves[face / Node::kMostHeld];
      staged.a.set(i, leaf.a[face % Node::kMostHeld]);
      staged.b.set(i, leaf.b[face % Node::kMostHeld]);
      staged.c.set(i, leaf.c[face % Node::kMostHeld]);
      staged.u.set(i, sheet.base.u);
      staged.v.set(i, sheet.base.v);
      staged.radius[i] = sheet.base.radius;
      staged.centre_x[i] = sheet.centre.x;
      staged.centre_y[i] = sheet.centre.y;
      staged.centre_z[i] = sheet.centre.z;
    }
    for (std::size_t i = 0; i < count; i += kDoubleLanes) {
      survey_pairs(origin, i, staged);
    }
    for (std::size_t i = 0; i < count; ++i) {
      Sheet& sheet = sheets[sheet_of[i]];
      sheet.gap = std::max(sheet.gap, staged.gap[i]);
      sheet.edges += staged.edges[i];
      sheet.under_centre += static_cast<std::uint32_t>(staged.marks[i] / 4);
      sheet.sides |= static_cast<std::uint32_t>(staged.marks[i] % 4);
    }
  }
}

void survey_columns(const Mesh& mesh, Sheet* sheets, SheetScratch& memory, Scratch& scratch) {
  descend<RayShape::column>(mesh, memory.columns, scratch, [&](const Arrivals& arrivals) HWY_ATTR {
    survey_arrivals(mesh.origin(), arrivals, sheets, memory);
  });
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(trace_rays);
HWY_EXPORT(survey_columns);

void surface::Mesh::trace(const Points& points, const Range& heights, Hits& hits,
                          Scratch& scratch) const {
  const std::size_t count = points.count;
  std::fill_n(hits.triangle.reserve(count), count, kNoTriangle);
  std::fill_n(hits.y.reserve(count), count, -std::numeric_limits<float>::infinity());
  auto& memory = scratch.get<RayScratch>();
  const Tracing job{static_cast<float>(heights.min - origin_.y),
                    static_cast<float>(heights.max - origin_.y), hits, memory.in_leaves};
  STREW_DISPATCH(trace_rays)(*this, points, job, memory.rays, scratch);
}

void surface::survey_sheets(const Mesh& mesh, std::span<Sheet> sheets, Scratch& scratch) {
  auto& memory = scratch.get<SheetScratch>();
  Rays& columns = memory.columns;
  columns.reserve(sheets.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    const auto x = static_cast<float>(sheets[i].centre.x - mesh.origin().x);
    const auto z = static_cast<float>(sheets[i].centre.z - mesh.origin().z);
    const float radius = sheets[i].base.radius;
    columns.x[count] = x;
    columns.z[count] = z;
    // Wider by more than floats can be out.
    columns.reach[count] = radius + (std::abs(x) + std::abs(z) + radius) * 0x1p-21F;
    columns.point[count] = static_cast<std::uint32_t>(i);
    count += stands_on_edge(sheets[i].base) ? 0 : 1;
  }
  columns.count = count;
  STREW_DISPATCH(survey_columns)(mesh, sheets.data(), memory, scratch);
}

}  // namespace strew
#endif
