// Version 1's results. CMake runs this once more for each STREW_SIMD target.

#include <gtest/gtest.h>

#include "grow/fixtures.hpp"

namespace strew::test {
namespace {

TEST(Golden, GrownRecipes) {
  std::uint64_t all = 0;
  for (std::uint64_t seed = 100; seed < 104; ++seed) {
    all = 31 * all + hash_of(scatter(Scene(random_grown_recipe(seed))));
  }
  for (int habit = 0; habit < 5; ++habit) {
    all = 31 * all + hash_of(scatter(Scene(one_species(80, static_cast<Habit>(habit)))));
  }
  EXPECT_EQ(all, 1556506782564273924U);
}

}  // namespace
}  // namespace strew::test
