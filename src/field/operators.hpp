// The few operations from which all of an expression's functions are made. Each runs over columns,
// and over ranges, from which come the ceilings of rules and the reach of distances.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "strew/geometry.hpp"

namespace strew::field {

enum class Op : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,  ///< 0 where the divisor is.
  min,
  max,
  less,  ///< 1 or 0.
  ramp,  ///< (x, from, to): 0 at `from`, 1 at `to`; x >= from where they are equal.
  mix,   ///< (a, b, share): exactly a at 0 and below, and b at 1 and above.
  abs,
  floor,
  sqrt,  ///< 0 below zero.
  log,   ///< Of at least 1e-30.
  exp,
  sine,    ///< Of degrees.
  slope,   ///< Of the gradient (x, z), in degrees.
  bearing  ///< Down the gradient (x, z): clockwise from -Z, in [0, 360). 0 if there is none.
};

/// A column, which is a Buffer's data, or one number for every row.
struct Operand {
  const float* column = nullptr;
  float number = 0;
};

using Operands = std::array<Operand, 3>;
using Ranges = std::array<Range, 3>;

/// `out` is a Buffer's data, and may be one of the operands.
void apply(Op op, const Operands& operands, std::size_t count, float* out);

float apply(Op op, float a, float b = 0, float c = 0);

/// Turns NaN and -0 into 0, and holds the values to `bounds`. `out` may be `values`.
void hold(const Operand& values, const Range& bounds, std::size_t count, float* out);

/// Holds every result for operands in these ranges, rounding included.
Range range_of(Op op, const Ranges& operands);

/// If results outside `matters` are all alike, on each side of it: the range of which the same is
/// true for one operand.
Range what_matters(Op op, const Ranges& operands, std::size_t operand, const Range& matters);

}  // namespace strew::field
