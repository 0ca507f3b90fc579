// Version 1's results on surfaces. CMake runs these once more for each STREW_SIMD target.

#include <gtest/gtest.h>

#include <cstdlib>

#include "surface/meshes.hpp"

namespace strew::test {
namespace {

TEST(Golden, SitesAreTheSameOnAnyCpuAndThreadCount) {
  const char* cap = std::getenv("STREW_SIMD");
  if (cap != nullptr && std::string(cap) != simd_target()) {
    GTEST_SKIP() << "this CPU has no " << cap;
  }
  for (const int threads : {1, 2, 7}) {
    std::uint64_t all = 0;
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      Recipe recipe = random_site(seed);
      // Its points fall on the land's edges and vertices, where hits tie.
      recipe.layers.push_back({.name = "ties",
                               .assets = {spike("tie")},
                               .grid_size = 1,
                               .jitter = 0,
                               .style = {.align = 1}});
      all = 31 * all + hash_of(scatter(Scene(recipe), {.control = {.threads = threads}}));
    }
    EXPECT_EQ(all, 6492798429658105129U);
  }
}

}  // namespace
}  // namespace strew::test
