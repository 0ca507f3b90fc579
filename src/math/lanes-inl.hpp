// Vector types and maths for the kernels, compiled once for each SIMD target.
// Only correctly rounded operations appear here, so every target gives the same bits.
#if defined(STREW_MATH_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STREW_MATH_LANES_INL
#undef STREW_MATH_LANES_INL
#else
#define STREW_MATH_LANES_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "base/hash.hpp"
#include "strew/geometry.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kF32;
constexpr hn::ScalableTag<std::int32_t> kI32;
constexpr hn::ScalableTag<std::uint32_t> kU32;
constexpr std::size_t kLanes = hn::MaxLanes(kF32);

using F32 = hn::Vec<hn::ScalableTag<float>>;
using I32 = hn::Vec<hn::ScalableTag<std::int32_t>>;
using U32 = hn::Vec<hn::ScalableTag<std::uint32_t>>;

template <class T>
HWY_INLINE auto load(const T* from) {
  return hn::LoadU(hn::ScalableTag<T>(), from);
}

template <class V, class T>
HWY_INLINE void store(V value, T* to) {
  hn::StoreU(value, hn::ScalableTag<T>(), to);
}

HWY_INLINE F32 f32(float value) { return hn::Set(kF32, value); }
HWY_INLINE I32 i32(std::int32_t value) { return hn::Set(kI32, value); }
HWY_INLINE U32 u32(std::uint32_t value) { return hn::Set(kU32, value); }
HWY_INLINE I32 as_signed(U32 bits) { return hn::BitCast(kI32, bits); }
HWY_INLINE U32 as_unsigned(I32 bits) { return hn::BitCast(kU32, bits); }
HWY_INLINE F32 to_float(I32 value) { return hn::ConvertTo(kF32, value); }

/// `first`, `first` + 1 and so on. Highway 1.0's Iota goes through memory unless it is constant.
HWY_INLINE I32 count_from(std::int32_t first) { return i32(first) + hn::Iota(kI32, 0); }

/// `yes` where `mask`, which may come from lanes of another type, is set; `no` elsewhere.
template <class Mask, class V>
HWY_INLINE V pick(Mask mask, V yes, V no) {
  return hn::IfThenElse(hn::RebindMask(hn::DFromV<V>(), mask), yes, no);
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
/// For each set of mask bits, the lanes that it names. Highway 1.0's Compress has such a table too,
/// but GCC copies it to the stack on every call, which makes whole runs several times slower.
alignas(64) inline constexpr auto kKeptLanes = [] {
  std::array<std::array<std::int32_t, kLanes>, 1U << kLanes> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (std::size_t lane = 0, kept = 0; lane < kLanes; ++lane) {
      if ((bits >> lane & 1U) != 0) {
        table[bits][kept++] = static_cast<std::int32_t>(lane);
      }
    }
  }
  return table;
}();
#endif

/// Stores the lanes of `value` that `mask` names next to each other. May write a whole vector.
template <class Mask, class V, class T>
HWY_INLINE void store_kept(V value, Mask mask, T* to) {
  constexpr hn::DFromV<V> kTag;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(kTag, hn::RebindMask(kTag, mask), bits.data());
  store(hn::TableLookupLanes(value, hn::SetTableIndices(kTag, kKeptLanes[bits[0]].data())), to);
#elif HWY_TARGET == HWY_AVX3
  // Calls with one mask then share the compression, which is slow on AMD.
  const I32 lanes = hn::Compress(hn::Iota(kI32, 0), hn::RebindMask(kI32, mask));
  store(hn::TableLookupLanes(value, hn::IndicesFromVec(kTag, lanes)), to);
#else
  store(hn::Compress(value, hn::RebindMask(kTag, mask)), to);
#endif
}

HWY_INLINE U32 mix(U32 value) {
  value = (value ^ hn::ShiftRight<16>(value)) * u32(kMix32First);
  value = (value ^ hn::ShiftRight<15>(value)) * u32(kMix32Second);
  return value ^ hn::ShiftRight<15>(value);
}

/// Uniform in [0, 1), as unit_float.
HWY_INLINE F32 unit(U32 bits) {
  return to_float(as_signed(hn::ShiftRight<8>(bits))) * f32(0x1p-24F);
}

HWY_INLINE F32 lerp(F32 from, F32 to, F32 share) { return from + (to - from) * share; }

/// The polynomial with these coefficients, the constant first.
template <class... Rest>
HWY_INLINE F32 polynomial(F32 x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return f32(first);
  } else {
    return f32(first) + x * polynomial(x, rest...);
  }
}

struct SineCosine {
  F32 sine, cosine;
};

/// Good to about 1e-7, and exact at multiples of 90 degrees.
HWY_INLINE SineCosine sin_cos_degrees(F32 angle) {
  const F32 quarters = hn::Floor(angle * f32(1.0F / 90) + f32(0.5F));
  const F32 x = (angle - quarters * f32(90)) * f32(0.017453292F);
  const F32 sine = x * polynomial(x * x, 1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880);
  const F32 cosine = polynomial(x * x, 1, -0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320);
  const U32 quadrant = as_unsigned(hn::ConvertTo(kI32, quarters));
  const auto odd = hn::TestBit(quadrant, u32(1));
  const auto sign_of = [](U32 half_turns) HWY_ATTR {
    return hn::BitCast(kF32, hn::ShiftLeft<30>(half_turns & u32(2)));
  };
  return {pick(odd, cosine, sine) ^ sign_of(quadrant),
          pick(odd, sine, cosine) ^ sign_of(quadrant + u32(1))};
}

/// For a tangent of 0 or more. Good to about 1e-5 degrees.
HWY_INLINE F32 atan_degrees(F32 tangent) {
  const F32 one = f32(1);
  const auto steep = tangent > one;
  F32 t = pick(steep, one / hn::Max(tangent, one), tangent);
  t = t / (one + hn::Sqrt(one + t * t));  // The tangent of half the angle.
  const F32 angle = f32(114.591559F) * t *
                    polynomial(t * t, 1, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9, -1.0F / 11,
                               1.0F / 13, -1.0F / 15);
  return pick(steep, f32(90) - angle, angle);
}

/// The natural logarithm of a positive normal number.
HWY_INLINE F32 logarithm(F32 x) {
  constexpr std::int32_t kBitsOfRootHalf = 0x3F3504F3;
  const I32 twos = hn::ShiftRight<23>(hn::BitCast(kI32, x) - i32(kBitsOfRootHalf));
  const F32 mantissa = hn::BitCast(kF32, hn::BitCast(kI32, x) - twos * i32(1 << 23));
  const F32 t = (mantissa - f32(1)) / (mantissa + f32(1));
  return to_float(twos) * f32(0.69314718F) +
         t * polynomial(t * t, 2, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
}

// Points in lanes of doubles, with the sums of vector.hpp in the same order, and so the same bits.

constexpr hn::ScalableTag<double> kF64;
constexpr std::size_t kDoubleLanes = hn::MaxLanes(kF64);

/// As many lanes as doubles have.
template <class T>
constexpr hn::Rebind<T, hn::ScalableTag<double>> kNarrow;

using F64 = hn::Vec<hn::ScalableTag<double>>;

HWY_INLINE F64 f64(double value) { return hn::Set(kF64, value); }

template <class T>
HWY_INLINE F64 load_widened(const T* from) {
  return hn::PromoteTo(kF64, hn::LoadU(kNarrow<T>, from));
}

/// To floats it rounds, and to integers it truncates.
template <class T>
HWY_INLINE void store_narrowed(F64 value, T* to) {
  hn::StoreU(hn::DemoteTo(kNarrow<T>, value), kNarrow<T>, to);
}

struct PointLanes {
  F64 x, y, z;
};

HWY_INLINE PointLanes operator+(const PointLanes& a, const PointLanes& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE PointLanes operator-(const PointLanes& a, const PointLanes& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE PointLanes operator*(const PointLanes& a, F64 k) { return {a.x * k, a.y * k, a.z * k}; }
HWY_INLINE F64 dot(const PointLanes& a, const PointLanes& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE PointLanes cross(const PointLanes& a, const PointLanes& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class V>
HWY_INLINE V least_of(V a, V b, V c) {
  return hn::Min(hn::Min(a, b), c);
}
template <class V>
HWY_INLINE V most_of(V a, V b, V c) {
  return hn::Max(hn::Max(a, b), c);
}

/// Rows that are gathered one by one before any is read as lanes.
constexpr std::size_t kStagedRows = 128;

struct StagedPoints {
  alignas(64) std::array<float, kStagedRows> x, y, z;

  HWY_INLINE void set(std::size_t row, const Vec3& point) {
    x[row] = point.x;
    y[row] = point.y;
    z[row] = point.z;
  }
  [[nodiscard]] HWY_INLINE PointLanes from(std::size_t row) const {
    return {load_widened(&x[row]), load_widened(&y[row]), load_widened(&z[row])};
  }
};

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
