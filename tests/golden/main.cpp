// GoogleTest's flags, and --flush-denormals. It first prints the SIMD target in use.

#include <gtest/gtest.h>

#include <cstdio>
#include <optional>
#include <string_view>

#include "strew/scatter.hpp"
#include "support/host_arithmetic.hpp"

int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  std::optional<strew::test::FlushedDenormals> flushed;
  if (count > 1 && std::string_view(words[1]) == "--flush-denormals") {
    flushed.emplace();
  }
  std::printf("%s, denormals %s\n", strew::simd_target(),
              strew::test::flushes_denormals() ? "flushed" : "kept");
  return RUN_ALL_TESTS();
}
