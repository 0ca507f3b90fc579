#include "support/host_arithmetic.hpp"

#include <cstdint>
#include <limits>

#ifndef __aarch64__
#include <xmmintrin.h>
#endif

namespace strew::test {

FlushedDenormals::FlushedDenormals() {
  std::fegetenv(&before_);
#ifdef __aarch64__
  constexpr std::uint64_t kFlushToZero = 1U << 24U;
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | kFlushToZero));
#else
  sse_before_ = _mm_getcsr();
  constexpr unsigned kFlushToZero = 0x8000;
  constexpr unsigned kDenormalsAreZero = 0x40;
  _mm_setcsr(sse_before_ | kFlushToZero | kDenormalsAreZero);
#endif
}

FlushedDenormals::~FlushedDenormals() {
  std::fesetenv(&before_);
#ifndef __aarch64__
  _mm_setcsr(sse_before_);  // MinGW's fesetenv leaves it.
#endif
}

bool flushes_denormals() {
  const volatile float least = std::numeric_limits<float>::min();
  const volatile float half = least / 2;
  return half == 0;
}

}  // namespace strew::test
