// The operations over ranges. Rounding never changes the order of two results, so running the real
// operation at the corners of its operands' ranges gives true bounds.

#include <algorithm>
#include <cmath>

#include "field/operators.hpp"
#include "field/source.hpp"
#include "math/bounds.hpp"

namespace strew::field {
namespace {

bool holds_zero(const Range& range) { return range.min <= 0 && range.max >= 0; }
bool is_number(const Range& range) { return range.min == range.max; }

// For an operation that only rises or only falls with each of its first two operands.
Range at_corners(Op op, const Ranges& operands) {
  Range all{kHuge, -kHuge};
  for (const double a : {operands[0].min, operands[0].max}) {
    for (const double b : {operands[1].min, operands[1].max}) {
      const double result = apply(op, static_cast<float>(a), static_cast<float>(b),
                                  static_cast<float>(operands[2].min));
      all = hull(all, {result, result});
    }
  }
  return all;
}

// For an approximation, which may wobble in its last digits.
Range loosened(const Range& range) {
  constexpr double kWobble = 1e-5;
  return {static_cast<float>(range.min - kWobble * std::abs(range.min)),
          static_cast<float>(range.max + kWobble * std::abs(range.max))};
}

Range scaled(const Range& range, double factor) {
  return hull(Range{range.min * factor, range.min * factor},
              {range.max * factor, range.max * factor});
}

bool is_open(const Range& range) { return range.min <= -kHuge / 2 || range.max >= kHuge / 2; }

}  // namespace

Range range_of(Op op, const Ranges& operands) {
  const auto& [a, b, c] = operands;
  if (is_number(a) && is_number(b) && is_number(c)) {
    return at_corners(op, operands);
  }
  switch (op) {
    case Op::divide:
      return holds_zero(b) ? kAnyValue : at_corners(op, operands);
    case Op::ramp:
      return is_number(b) && is_number(c) ? at_corners(op, operands) : Range{0, 1};
    case Op::mix:
      return c.max <= 0 ? a : c.min >= 1 ? b : hull(a, b);
    case Op::abs:
      return holds_zero(a) ? Range{0, std::max(-a.min, a.max)} : at_corners(op, operands);
    case Op::log:
    case Op::exp:
      return loosened(at_corners(op, operands));
    case Op::sine:
      return {-1, 1};
    case Op::slope:
      return {0, 90};
    case Op::bearing:
      return {0, 360};
    default:
      return at_corners(op, operands);
  }
}

Range what_matters(Op op, const Ranges& operands, std::size_t operand, const Range& matters) {
  const Range& other = operands[operand == 0 ? 1 : 0];
  const bool scales = is_number(other) && other.min != 0 && !is_open(matters);
  switch (op) {
    case Op::add:
      return {matters.min - other.max, matters.max - other.min};
    case Op::subtract:
      return operand == 0 ? Range{matters.min + other.min, matters.max + other.max}
                          : Range{other.min - matters.max, other.max - matters.min};
    case Op::multiply:
      return scales ? scaled(matters, 1 / other.min) : kAnyValue;
    case Op::divide:
      return scales && operand == 0 ? scaled(matters, other.min) : kAnyValue;
    case Op::min:
      return {std::min(matters.min, other.max), std::min(matters.max, other.max)};
    case Op::max:
      return {std::max(matters.min, other.min), std::max(matters.max, other.min)};
    case Op::less:
      return other;
    case Op::ramp:
      return operand == 0 ? hull(operands[1], operands[2]) : kAnyValue;
    case Op::mix:
      return operand == 2 ? Range{0, 1} : kAnyValue;
    case Op::abs:
      return {-std::abs(matters.max), std::abs(matters.max)};
    default:
      return kAnyValue;
  }
}

}  // namespace strew::field
