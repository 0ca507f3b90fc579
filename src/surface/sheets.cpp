// Each lane holds one base and one triangle near it. The gap is tried at the points that gaps.cpp
// names, and positions are from the base's centre.

#include "surface/sheets.hpp"

#include <algorithm>
#include <limits>

#include "base/simd.hpp"
#include "surface/descent.hpp"

#ifndef STREW_SURFACE_SHEETS_TYPES
#define STREW_SURFACE_SHEETS_TYPES
namespace strew::surface {

struct SheetScratch {
  Rays columns;
  Buffer<std::uint32_t> sheet, face;  // Of each pair.
};

}  // namespace strew::surface
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surface/sheets.cpp"
#include <hwy/foreach_target.h>

#include "surface/doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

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
  std::array<float, surface::Node::kMostHeld> x0, x1, z0, z1;

  HWY_INLINE explicit FaceBoxes(const surface::LeafFaces& faces) {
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
HWY_INLINE std::size_t list_pairs(const surface::Arrivals& arrivals, surface::SheetScratch& out) {
  const surface::Rays& rays = arrivals.rays;
  std::uint32_t* sheets = out.sheet.reserve(rays.count * surface::Node::kMostHeld);
  std::uint32_t* faces = out.face.reserve(rays.count * surface::Node::kMostHeld);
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
        store(u32(static_cast<std::uint32_t>(leaf * surface::Node::kMostHeld + k)), faces + count);
        count += hn::CountTrue(kF32, touch);
      }
    }
    begin = end;
  }
  return count;
}

void survey_arrivals(const Point& origin, const surface::Arrivals& arrivals, surface::Sheet* sheets,
                     surface::SheetScratch& pairs) {
  const std::size_t total = list_pairs(arrivals, pairs);
  const surface::LeafFaces* leaves = arrivals.faces.data();
  StagedPairs staged;
  for (std::size_t first = 0; first < total; first += kStagedRows) {
    const std::size_t count = std::min(kStagedRows, total - first);
    const std::uint32_t* sheet_of = &pairs.sheet[first];
    const std::uint32_t* face_of = &pairs.face[first];
    // The last pair fills the last vector.
    for (std::size_t i = 0; i < hwy::RoundUpTo(count, kDoubleLanes); ++i) {
      const surface::Sheet& sheet = sheets[sheet_of[std::min(i, count - 1)]];
      const std::uint32_t face = face_of[std::min(i, count - 1)];
      const surface::LeafFaces& leaf = leaves[face / surface::Node::kMostHeld];
      staged.a.set(i, leaf.a[face % surface::Node::kMostHeld]);
      staged.b.set(i, leaf.b[face % surface::Node::kMostHeld]);
      staged.c.set(i, leaf.c[face % surface::Node::kMostHeld]);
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
      surface::Sheet& sheet = sheets[sheet_of[i]];
      sheet.gap = std::max(sheet.gap, staged.gap[i]);
      sheet.edges += staged.edges[i];
      sheet.under_centre += static_cast<std::uint32_t>(staged.marks[i] / 4);
      sheet.sides |= static_cast<std::uint32_t>(staged.marks[i] % 4);
    }
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(survey_arrivals);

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
  descend(mesh, columns, RayShape::column, scratch, [&](const Arrivals& arrivals) {
    STREW_DISPATCH(survey_arrivals)(mesh.origin(), arrivals, sheets.data(), memory);
  });
}

}  // namespace strew
#endif
