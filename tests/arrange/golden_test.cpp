// Version 1's results. CMake runs this once more for each STREW_SIMD target.

#include <gtest/gtest.h>

#include "arrange/fixtures.hpp"

namespace strew::test {
namespace {

TEST(Golden, ArrangedRecipes) {
  std::uint64_t all = 0;
  for (std::uint64_t seed = 100; seed < 106; ++seed) {
    all = 31 * all + hash_of(scatter(Scene(random_arranged_recipe(seed))));
  }
  EXPECT_EQ(all, 2056039417700720890U);
}

}  // namespace
}  // namespace strew::test
