// Points in lanes of doubles, with the sums of vector.hpp in the same order, and so the same bits.
#if defined(STREW_MATH_DOUBLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STREW_MATH_DOUBLES_INL
#undef STREW_MATH_DOUBLES_INL
#else
#define STREW_MATH_DOUBLES_INL
#endif

#include "math/lanes-inl.hpp"
#include "strew/geometry.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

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
