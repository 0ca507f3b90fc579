#include "ground/small_bases.hpp"

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ground/small_bases.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Heights in metres from the middle sample: corner + top * across + left * down, and a share of
// the twist. `anti` is 0 or 1.
struct QuadLanes {
  F32 corner, top, left, twist, anti;
};

struct AxisLanes {
  F32 x, y, z;
};

HWY_INLINE AxisLanes load_threes(const SmallBases::Fours& fours, std::size_t i) {
  AxisLanes three{};
  F32 spare;
  hn::LoadInterleaved4(kF32, &fours[4 * i], three.x, three.y, three.z, spare);
  return three;
}

class BaseLanes {
 public:
  HWY_INLINE BaseLanes(const TerrainFrame& frame, const SmallBases& bases, std::size_t i)
      : x_(load(&bases.x[i])), z_(load(&bases.z[i])), gap_(f32(0)) {
    const F32 spacing_x = f32(static_cast<float>(frame.spacing.x));
    const F32 spacing_z = f32(static_cast<float>(frame.spacing.z));
    const AxisLanes u = load_threes(bases.u, i);
    const AxisLanes v = load_threes(bases.v, i);
    u_ = {u.x / spacing_x, u.y, u.z / spacing_z};
    v_ = {v.x / spacing_x, v.y, v.z / spacing_z};
    const AxisLanes north = load_threes(bases.stored[0], i);
    const AxisLanes middle = load_threes(bases.stored[1], i);
    const AxisLanes south = load_threes(bases.stored[2], i);
    const std::array<F32, 9> stored{north.x,  north.y, north.z, middle.x, middle.y,
                                    middle.z, south.x, south.y, south.z};
    const F32 scale = f32(static_cast<float>(frame.height_scale));
    const F32 parity = to_float((load(&bases.column[i]) ^ load(&bases.row[i])) & i32(1));
    for (std::size_t n = 0; n < 4; ++n) {
      const std::size_t at = n / 2 * 3 + n % 2;
      const F32 corner = stored[at];
      const F32 top = stored[at + 1] - corner;
      const F32 below = stored[at + 3];
      const F32 checkered = n == 0 || n == 3 ? parity : f32(1) - parity;
      quads_[n] = {(corner - stored[4]) * scale, top * scale, (below - corner) * scale,
                   (stored[at + 4] - below - top) * scale,
                   frame.triangulation == Triangulation::checker
                       ? checkered
                       : f32(frame.triangulation == Triangulation::anti ? 1 : 0)};
    }
    centre_height_ = height_at(x_, z_);
  }

  HWY_INLINE F32 largest_gap(Triangulation triangulation) {
    try_line(u_.x, v_.x, hn::Neg(x_));
    try_line(u_.z, v_.z, hn::Neg(z_));
    for (const Triangulation split : {Triangulation::main, Triangulation::anti}) {
      if (triangulation == split || triangulation == Triangulation::checker) {
        const F32 sign = f32(split == Triangulation::main ? -1 : 1);
        const F32 centre = x_ + sign * z_;
        const F32 before = hn::Floor(centre) - centre;
        try_line(u_.x + sign * u_.z, v_.x + sign * v_.z, before);
        try_line(u_.x + sign * u_.z, v_.x + sign * v_.z, before + f32(1));
      }
    }
    for (const QuadLanes& quad : quads_) {
      const F32 anti_twist = quad.twist * quad.anti;
      try_plane(quad.top, quad.left + (quad.twist - anti_twist));
      try_plane(quad.top + quad.twist, quad.left + anti_twist);
    }
    const F32 determinant = u_.x * v_.z - u_.z * v_.x;
    const F32 a = (z_ * v_.x - x_ * v_.z) / determinant;
    const F32 b = (x_ * u_.z - z_ * u_.x) / determinant;
    note(a * a + b * b <= f32(1), a * u_.y + b * v_.y + centre_height_);
    return gap_;
  }

 private:
  [[nodiscard]] HWY_INLINE F32 height_at(F32 x, F32 z) const {
    const auto west = x < f32(0);
    const auto north = z < f32(0);
    const auto of = [&](F32 QuadLanes::*part) HWY_ATTR {
      return pick(north, pick(west, quads_[0].*part, quads_[1].*part),
                  pick(west, quads_[2].*part, quads_[3].*part));
    };
    const F32 across = pick(west, x + f32(1), x);
    const F32 down = pick(north, z + f32(1), z);
    const F32 share = pick(of(&QuadLanes::anti) > f32(0), hn::Max(across + down, f32(1)) - f32(1),
                           hn::Min(across, down));
    return of(&QuadLanes::corner) + of(&QuadLanes::top) * across + of(&QuadLanes::left) * down +
           of(&QuadLanes::twist) * share;
  }

  template <class Mask>
  HWY_INLINE void note(Mask counts, F32 gap) {
    gap_ = pick(hn::And(counts, gap > gap_), gap, gap_);
  }

  template <class Mask>
  HWY_INLINE void try_point(Mask counts, F32 a, F32 b) {
    const F32 ground = height_at(x_ + a * u_.x + b * v_.x, z_ + a * u_.z + b * v_.z);
    note(counts, a * u_.y + b * v_.y - (ground - centre_height_));
  }

  // Where the rim meets the line a * on_u + b * on_v = offset.
  HWY_INLINE void try_line(F32 on_u, F32 on_v, F32 offset) {
    const F32 squared = on_u * on_u + on_v * on_v;
    const auto crosses = offset * offset < squared;
    if (hn::AllFalse(kF32, crosses)) {
      return;
    }
    const F32 out = offset / squared;
    const F32 aside = hn::Sqrt(hn::Abs(squared - offset * offset)) / squared;
    try_point(crosses, out * on_u - aside * on_v, out * on_v + aside * on_u);
    try_point(crosses, out * on_u + aside * on_v, out * on_v - aside * on_u);
  }

  HWY_INLINE void try_plane(F32 along_x, F32 along_z) {
    const F32 a = u_.y - (along_x * u_.x + along_z * u_.z);
    const F32 b = v_.y - (along_x * v_.x + along_z * v_.z);
    const F32 length = hn::Sqrt(a * a + b * b);
    const F32 inverse = f32(1) / length;
    try_point(length > f32(1e-9F), a * inverse, b * inverse);
  }

  F32 x_, z_, gap_, centre_height_;
  // The braces avoid implicit constructors, which GCC for Arm cannot give a SIMD target.
  AxisLanes u_{}, v_{};  // Across and down in quads, and up in metres.
  std::array<QuadLanes, 4> quads_{};
};

void nearest_samples(const SampleAxis& axis, std::int64_t corner, const std::int32_t* offsets,
                     std::size_t count, std::int32_t* samples, float* rests) {
  constexpr hn::ScalableTag<double> kF64;
  constexpr hn::Rebind<std::int32_t, decltype(kF64)> kHalfI32;
  constexpr hn::Rebind<float, decltype(kF64)> kHalfF32;
  const auto start = hn::Set(kF64, static_cast<double>(corner));
  const auto first = hn::Set(kF64, axis.first);
  const auto per_unit = hn::Set(kF64, axis.per_unit);
  const auto last = hn::Set(kF64, axis.last_quad);
  for (std::size_t i = 0; i < count; i += hn::MaxLanes(kF64)) {
    const auto unit = hn::PromoteTo(kF64, hn::LoadU(kHalfI32, offsets + i)) + start;
    const auto coordinate = (unit - first) * per_unit;
    const auto nearest = hn::Floor(coordinate - hn::Set(kF64, 0.5)) + hn::Set(kF64, 1);
    const auto inner = hn::IfThenZeroElse(nearest > last, hn::Max(nearest, hn::Zero(kF64)));
    hn::StoreU(hn::DemoteTo(kHalfI32, inner), kHalfI32, samples + i);
    hn::StoreU(hn::DemoteTo(kHalfF32, coordinate - nearest), kHalfF32, rests + i);
  }
}

void small_gaps(const TerrainFrame& frame, SmallBases& bases) {
  for (std::size_t i = 0; i < bases.count; i += kLanes) {
    store(BaseLanes(frame, bases, i).largest_gap(frame.triangulation), &bases.gaps[i]);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(nearest_samples);
HWY_EXPORT(small_gaps);

void locate_small_bases(const SampleGrid& grid, const Points& points, std::size_t first,
                        SmallBases& bases) {
  const auto locate = STREW_DISPATCH(nearest_samples);
  locate(grid.x(), points.box.x0, points.x + first, bases.count, bases.column.data(),
         bases.x.data());
  locate(grid.z(), points.box.z0, points.z + first, bases.count, bases.row.data(), bases.z.data());
}

void measure_small_bases(const TerrainFrame& frame, SmallBases& bases) {
  STREW_DISPATCH(small_gaps)(frame, bases);
}

}  // namespace strew
#endif
