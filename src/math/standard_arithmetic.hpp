// Keeps the host's floating-point mode out of the results.
#pragma once

#include <cfenv>

namespace strew {

/// While it lives, this thread rounds to nearest, keeps denormal numbers and traps nothing,
/// whatever the host has set. Switching is slow, so hold one for a box and not for a row.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;
  ~StandardArithmetic() { std::fesetenv(&hosts_); }

 private:
  std::fenv_t hosts_{};
};

}  // namespace strew
