// Run-time choice among the SIMD versions of a kernel. Include it before any Highway header.
#pragma once

// Four targets on x86 and two on Arm: the ones that STREW_SIMD names and the tests compare.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#include <cstddef>

namespace strew {

std::size_t simd_table_index();

}  // namespace strew

/// The version of a function that STREW_SIMD and the CPU allow. It must have had HWY_EXPORT.
#define STREW_DISPATCH(function) (*HWY_DISPATCH_TABLE(function)[::strew::simd_table_index()])
