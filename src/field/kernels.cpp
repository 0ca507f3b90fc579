// The SIMD kernels of expressions: the operators, and noise.

#include <algorithm>
#include <cassert>
#include <cmath>

#include "base/simd.hpp"
#include "field/program.hpp"
#include "field/source.hpp"
#include "math/portable_math.hpp"

#ifndef STREW_FIELD_KERNELS_TYPES
#define STREW_FIELD_KERNELS_TYPES
namespace strew::field {

// A lattice coordinate: per_x * x + per_z * z + shift, for a position in units.
struct LatticeAxis {
  double per_x, per_z, shift;
};

struct NoiseLattice {
  LatticeAxis u, v;
  std::uint32_t key;
  float weight;
};

// The cells of a few points, and their places in them. It stays in the nearest cache.
struct LatticeChunk {
  static constexpr std::size_t kSize = 512;
  alignas(64) std::array<std::int32_t, kSize> cell_u, cell_v;
  alignas(64) std::array<float, kSize> share_u, share_v;
};

}  // namespace strew::field
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/kernels.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

HWY_INLINE F32 operand_at(const field::Operand& operand, std::size_t row) {
  return operand.column != nullptr ? load(operand.column + row) : f32(operand.number);
}

HWY_INLINE F32 limited(F32 x, float limit) { return hn::Clamp(x, f32(-limit), f32(limit)); }

HWY_INLINE F32 ramp_between(F32 x, F32 from, F32 to) {
  const auto step = from == to;
  const F32 share = (x - from) / pick(step, f32(1), to - from);
  return pick(step, pick(x < from, f32(0), f32(1)), hn::Clamp(share, f32(0), f32(1)));
}

HWY_INLINE F32 mix_of(F32 a, F32 b, F32 share) {
  share = hn::Clamp(share, f32(0), f32(1));
  return hn::Clamp(a * (f32(1) - share) + b * share, hn::Min(a, b), hn::Max(a, b));
}

HWY_INLINE F32 exponential(F32 x) {
  x = limited(x, 69);
  const F32 twos = hn::Floor(x * f32(1.442695F) + f32(0.5F));
  // ln 2 in two parts, the first of which multiplies exactly.
  const F32 rest = x - twos * f32(0.693359375F) + twos * f32(2.12194440e-4F);
  const I32 power = hn::ShiftLeft<23>(hn::ConvertTo(kI32, twos) + i32(127));
  return hn::BitCast(kF32, power) *
         polynomial(rest, 1, 1, 0.5F, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
}

HWY_INLINE F32 bearing_down(F32 x, F32 z) {
  const F32 quarter =
      atan_degrees(hn::Min(hn::Abs(x) / hn::Max(hn::Abs(z), f32(1e-30F)), f32(1e9F)));
  const F32 half = pick(z < f32(0), f32(180) - quarter, quarter);
  const F32 whole = pick(x > f32(0), f32(360) - half, half);
  return pick(whole < f32(360), whole, f32(0));
}

template <field::Op kOp>
HWY_INLINE F32 result_of(F32 a, F32 b, F32 c) {
  using field::kHuge;
  using field::Op;
  switch (kOp) {
    case Op::add:
      return limited(a + b, kHuge);
    case Op::subtract:
      return limited(a - b, kHuge);
    case Op::multiply:
      return limited(a * b, kHuge);
    case Op::divide:
      return pick(b == f32(0), f32(0), limited(a / b, kHuge));
    case Op::min:
      return hn::Min(a, b);
    case Op::max:
      return hn::Max(a, b);
    case Op::less:
      return pick(a < b, f32(1), f32(0));
    case Op::ramp:
      return ramp_between(a, b, c);
    case Op::mix:
      return mix_of(a, b, c);
    case Op::abs:
      return hn::Abs(a);
    case Op::floor:
      return hn::Floor(a);
    case Op::sqrt:
      return hn::Sqrt(hn::Max(a, f32(0)));
    case Op::log:
      return logarithm(hn::Max(a, f32(1e-30F)));
    case Op::exp:
      return exponential(a);
    case Op::sine:
      return limited(sin_cos_degrees(limited(a, 1e7F)).sine, 1);
    case Op::slope:
      return atan_degrees(hn::Sqrt(hn::Min(a * a + b * b, f32(kHuge))));
    case Op::bearing:
      break;
  }
  return bearing_down(a, b);
}

// Finds the loop that was compiled for `op`.
template <field::Op kOp>
void apply_from(field::Op op, const field::Operands operands, std::size_t count, float* out) {
  if (op == kOp) {
    for (std::size_t i = 0; i < count; i += kLanes) {
      store(result_of<kOp>(operand_at(operands[0], i), operand_at(operands[1], i),
                           operand_at(operands[2], i)),
            out + i);
    }
  } else if constexpr (kOp != field::Op::bearing) {
    apply_from<static_cast<field::Op>(static_cast<int>(kOp) + 1)>(op, operands, count, out);
  }
}

void apply_operator(field::Op op, const field::Operands& operands, std::size_t count, float* out) {
  apply_from<field::Op::add>(op, operands, count, out);
}

void hold_values(field::Operand values, float least, float most, std::size_t count, float* out) {
  assert(least <= most);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 value = operand_at(values, i);
    store(hn::Clamp(pick(hn::IsNaN(value), f32(0), value), f32(least), f32(most)) + f32(0),
          out + i);
  }
}

// Noise on lattices that are anchored at world zero. A point's place in a lattice is found in
// doubles, so the noise is as fine far from zero as near it. Recipe version 1 pins its values.
// The cells are Worley's ("A cellular texture basis function", 1996).

using field::LatticeChunk;

HWY_INLINE void locate_on(const field::LatticeAxis& axis, const Points& points, std::int32_t* cells,
                          float* shares) {
  const auto x0 = f64(static_cast<double>(points.box.x0));
  const auto z0 = f64(static_cast<double>(points.box.z0));
  const auto per_x = f64(axis.per_x);
  const auto per_z = f64(axis.per_z);
  const auto shift = f64(axis.shift);
  // Whole float vectors are read later, so whole ones are written.
  const std::size_t count = (points.count + kLanes - 1) / kLanes * kLanes;
  // Cells are numbered modulo 2^32, which only the finest lattices far from zero come to.
  const Box& box = points.box;
  const auto farthest = static_cast<double>(std::max({-box.x0, box.x1, -box.z0, box.z1}));
  const bool wraps = (std::abs(axis.per_x) + std::abs(axis.per_z)) * farthest > 0x1p30;
  for (std::size_t i = 0; i < count; i += kDoubleLanes) {
    const auto x = load_widened(points.x + i) + x0;
    const auto z = load_widened(points.z + i) + z0;
    const auto coordinate = x * per_x + z * per_z + shift;
    const auto cell = hn::Floor(coordinate);
    store_narrowed(wraps ? cell - hn::Floor(cell * f64(0x1p-32) + f64(0.5)) * f64(0x1p32) : cell,
                   cells + i);
    store_narrowed(coordinate - cell, shares + i);
  }
}

HWY_INLINE void locate_in(const field::NoiseLattice& lattice, const Points& points,
                          LatticeChunk& chunk) {
  locate_on(lattice.u, points, chunk.cell_u.data(), chunk.share_u.data());
  locate_on(lattice.v, points, chunk.cell_v.data(), chunk.share_v.data());
}

// A corner's hash is the mix of a sum with these steps, so its neighbours' need no multiplying.
constexpr std::uint32_t kStepU = 0x9E3779B1U;
constexpr std::uint32_t kStepV = 0x85EBCA77U;

HWY_INLINE U32 corner_sum(const LatticeChunk& chunk, std::size_t i, std::uint32_t key) {
  return as_unsigned(load(&chunk.cell_u[i])) * u32(kStepU) +
         as_unsigned(load(&chunk.cell_v[i])) * u32(kStepV) + u32(key);
}

// The two halves of a hash, each in [-0.5, 0.5).
HWY_INLINE F32 high_half(U32 hash) {
  return to_float(hn::ShiftRight<16>(as_signed(hash))) * f32(0x1p-16F);
}
HWY_INLINE F32 low_half(U32 hash) { return high_half(hn::ShiftLeft<16>(hash)); }

// A random slope and a random rise about a corner, which fade out before the next corner. Slopes
// alone would give the same value at every corner, which shows as a lattice.
HWY_INLINE F32 bump(U32 sum, F32 x, F32 z) {
  const U32 hash = mix(sum);
  const F32 near = hn::Max(f32(0.5F) - x * x - z * z, f32(0));
  const F32 rise = high_half(hn::ShiftLeft<24>(hash)) * f32(0.22F);
  return near * near * near * (high_half(hash) * x + high_half(hn::ShiftLeft<12>(hash)) * z + rise);
}

void add_octave(const field::NoiseLattice& lattice, const Points& points, LatticeChunk& chunk,
                float* sums) {
  constexpr float kUnskew = 0.21132487F;  // From the square lattice to equilateral triangles.
  locate_in(lattice, points, chunk);
  for (std::size_t i = 0; i < points.count; i += kLanes) {
    const F32 u = load(&chunk.share_u[i]);
    const F32 v = load(&chunk.share_v[i]);
    const F32 x = u - (u + v) * f32(kUnskew);
    const F32 z = v - (u + v) * f32(kUnskew);
    const U32 sum = corner_sum(chunk, i, lattice.key);
    const auto along_u = u > v;
    const F32 value =
        bump(sum, x, z) +
        bump(sum + pick(along_u, u32(kStepU), u32(kStepV)),
             x + pick(along_u, f32(kUnskew - 1), f32(kUnskew)),
             z + pick(along_u, f32(kUnskew), f32(kUnskew - 1))) +
        bump(sum + u32(kStepU + kStepV), x + f32(2 * kUnskew - 1), z + f32(2 * kUnskew - 1));
    store(load(sums + i) + value * f32(lattice.weight), sums + i);
  }
}

// Close to the normal distribution's function, so that normal values come out evenly spread.
void spread_evenly(float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 x = load(values + i);
    const F32 bent = x * polynomial(x * x, 0.76F, 0.17F);
    store(f32(0.5F) + f32(0.5F) * bent / hn::Sqrt(f32(1) + bent * bent), values + i);
  }
}

struct CellPoint {
  F32 x, z;  // From the point that is measured.
  U32 hash;
};

// Points keep to the middle of their cells, so that the nearest is among the nine cells around.
HWY_INLINE CellPoint cell_point(U32 sum, F32 u, F32 v, int step_u, int step_v) {
  constexpr float kPlay = 0.8F;
  const U32 hash = mix(sum + u32(kStepU * step_u + kStepV * step_v));
  return {high_half(hash) * f32(kPlay) + f32(static_cast<float>(step_u) + 0.5F) - u,
          low_half(hash) * f32(kPlay) + f32(static_cast<float>(step_v) + 0.5F) - v, hash};
}

HWY_INLINE F32 distance_to_border(U32 sum, F32 u, F32 v, const CellPoint& own) {
  F32 least = f32(1);
  for (int cell = 0; cell < 25; ++cell) {
    const CellPoint other = cell_point(sum, u, v, cell % 5 - 2, cell / 5 - 2);
    const F32 x = other.x - own.x;
    const F32 z = other.z - own.z;
    const F32 apart = hn::Sqrt(hn::Max(x * x + z * z, f32(1e-9F)));
    const F32 distance = ((other.x + own.x) * x + (other.z + own.z) * z) / (apart + apart);
    least = pick(other.hash == own.hash, least, hn::Min(least, distance));
  }
  return least;
}

void measure_cells(const field::NoiseLattice& lattice, field::CellMeasure measure,
                   const Points& points, LatticeChunk& chunk, float* out) {
  locate_in(lattice, points, chunk);
  for (std::size_t i = 0; i < points.count; i += kLanes) {
    const F32 u = load(&chunk.share_u[i]);
    const F32 v = load(&chunk.share_v[i]);
    const U32 sum = corner_sum(chunk, i, lattice.key);
    CellPoint own{f32(0), f32(0), u32(0)};
    F32 least = f32(100);
    for (int cell = 0; cell < 9; ++cell) {
      const CellPoint point = cell_point(sum, u, v, cell % 3 - 1, cell / 3 - 1);
      const F32 squared = point.x * point.x + point.z * point.z;
      const auto nearer = squared < least;
      own = {pick(nearer, point.x, own.x), pick(nearer, point.z, own.z),
             pick(nearer, point.hash, own.hash)};
      least = hn::Min(least, squared);
    }
    store(measure == field::CellMeasure::to_centre ? hn::Sqrt(least)
          : measure == field::CellMeasure::value   ? unit(mix(own.hash))
                                                   : distance_to_border(sum, u, v, own),
          out + i);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(apply_operator);
HWY_EXPORT(hold_values);
HWY_EXPORT(add_octave);
HWY_EXPORT(spread_evenly);
HWY_EXPORT(measure_cells);

void field::apply(Op op, const Operands& operands, std::size_t count, float* out) {
  STREW_DISPATCH(apply_operator)(op, operands, count, out);
}

float field::apply(Op op, float a, float b, float c) {
  std::array<float, 64> widest_vector{};
  apply(op, {{{.number = a}, {.number = b}, {.number = c}}}, 1, widest_vector.data());
  return widest_vector[0];
}

void field::hold(const Operand& values, const Range& bounds, std::size_t count, float* out) {
  const auto least = static_cast<float>(bounds.min);
  const auto most = static_cast<float>(bounds.max);
  STREW_DISPATCH(hold_values)(values, least, most, count, out);
}

namespace field {
namespace {

// Turned and shifted at random, so that no two lattices line up with each other or with the map.
NoiseLattice lattice_of(std::uint64_t key, double cell_size, double skew) {
  const auto draw = [&](std::uint64_t purpose) {
    return static_cast<std::uint32_t>(hash_combine(key, purpose));
  };
  const double angle = 360.0 * unit_float(draw(1));
  const double cosine = portable::cos_degrees(angle) / (cell_size * kUnitsPerMetre);
  const double sine = portable::sin_degrees(angle) / (cell_size * kUnitsPerMetre);
  const double skew_x = (cosine - sine) * skew;
  const double skew_z = (cosine + sine) * skew;
  return {{cosine + skew_x, sine + skew_z, unit_float(draw(2))},
          {skew_x - sine, cosine + skew_z, unit_float(draw(3))},
          draw(4),
          1};
}

template <class Visit>
void for_each_chunk(const Points& points, float* out, const Visit& visit) {
  for (std::size_t first = 0; first < points.count; first += LatticeChunk::kSize) {
    visit(Points{points.box, points.x + first, points.z + first,
                 std::min(LatticeChunk::kSize, points.count - first)},
          out + first);
  }
}

class FractalNoise final : public Source {
 public:
  FractalNoise(std::uint64_t key, double size, int octaves, double roughness) : Source({0, 1}) {
    constexpr double kSkew = 0.3660254037844386;
    constexpr double kCellInSizes = 0.85;
    constexpr double kDeviation = 0.0076;  // Of one octave, as measured.
    double weight = 1;
    double variance = 0;
    for (int octave = 0; octave < octaves; ++octave) {
      octaves_.push_back(lattice_of(hash_combine(key, octave), size * kCellInSizes, kSkew));
      octaves_.back().weight = static_cast<float>(weight);
      variance += weight * weight;
      weight *= roughness;
      size /= 2;
    }
    for (NoiseLattice& octave : octaves_) {
      octave.weight /= static_cast<float>(kDeviation * std::sqrt(variance));
    }
  }

  void evaluate(const Site& site, float* out) const override {
    auto& chunk = site.space.scratch().get<LatticeChunk>();
    for_each_chunk(site.points, out, [&](const Points& points, float* values) {
      std::fill_n(values, points.count, 0.0F);
      for (const NoiseLattice& octave : octaves_) {
        STREW_DISPATCH(add_octave)(octave, points, chunk, values);
      }
      STREW_DISPATCH(spread_evenly)(values, points.count);
    });
  }

 private:
  std::vector<NoiseLattice> octaves_;
};

class CellularNoise final : public Source {
 public:
  CellularNoise(std::uint64_t key, double size, CellMeasure measure)
      : Source({0, 1}), lattice_(lattice_of(key, size, 0)), measure_(measure) {}

  void evaluate(const Site& site, float* out) const override {
    auto& chunk = site.space.scratch().get<LatticeChunk>();
    for_each_chunk(site.points, out, [&](const Points& points, float* values) {
      STREW_DISPATCH(measure_cells)(lattice_, measure_, points, chunk, values);
    });
  }

 private:
  NoiseLattice lattice_;
  CellMeasure measure_;
};

}  // namespace

SharedSource make_fractal_noise(std::uint64_t key, double size, int octaves, double roughness) {
  return std::make_shared<FractalNoise>(key, size, octaves, roughness);
}

SharedSource make_cellular_noise(std::uint64_t key, double size, CellMeasure measure) {
  return std::make_shared<CellularNoise>(key, size, measure);
}

}  // namespace field
}  // namespace strew
#endif
