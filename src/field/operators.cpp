#include "field/operators.hpp"

#include "base/simd.hpp"
#include "field/source.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/operators.cpp"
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
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 value = operand_at(values, i);
    store(hn::Clamp(pick(hn::IsNaN(value), f32(0), value), f32(least), f32(most)) + f32(0),
          out + i);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(apply_operator);
HWY_EXPORT(hold_values);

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

}  // namespace strew
#endif
