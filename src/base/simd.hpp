// Run-time choice among the SIMD versions of a kernel. Include it before any Highway header.
#pragma once

// Only the targets that STREW_SIMD names and the tests compare, whatever others Highway has.
#define HWY_DISABLED_TARGETS \
  (~(HWY_SCALAR | HWY_EMU128 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | STREW_NEON_TARGETS))
// "scalar" is never Highway's emulated vectors, which in 1.2 divide by zero to give 0.
#define HWY_BROKEN_EMU128 1
// Since Highway 1.0.4, the next bit is NEON without AES, which is the baseline of 64-bit Arm.
#define STREW_NEON_TARGETS (HWY_NEON | (HWY_NEON << 1))

#include <cstddef>

namespace strew {

std::size_t simd_table_index();

/// Where one target is compiled, as with -march=native, Highway's table has that entry alone.
template <class Function, std::size_t kSize>
Function simd_version(const Function (&table)[kSize]) {
  return table[kSize == 1 ? 0 : simd_table_index()];
}

}  // namespace strew

/// The version of a function that STREW_SIMD and the CPU allow. It must have had HWY_EXPORT.
#define STREW_DISPATCH(function) (*::strew::simd_version(HWY_DISPATCH_TABLE(function)))
