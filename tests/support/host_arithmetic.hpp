// Floating-point modes that game engines and audio code leave switched on.
#pragma once

#include <cfenv>

namespace strew::test {

/// While it lives, this thread reads and writes denormal numbers as zero.
class FlushedDenormals {
 public:
  FlushedDenormals();
  FlushedDenormals(const FlushedDenormals&) = delete;
  FlushedDenormals& operator=(const FlushedDenormals&) = delete;
  ~FlushedDenormals();

 private:
  std::fenv_t before_{};
  unsigned sse_before_ = 0;
};

/// Found by experiment, on this thread.
bool flushes_denormals();

}  // namespace strew::test
