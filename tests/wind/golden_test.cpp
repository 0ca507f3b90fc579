// Occlusion has the same bits on every SIMD target.

#include <gtest/gtest.h>

#include "base/hash.hpp"
#include "impostor/shapes.hpp"
#include "strew/bake.hpp"

namespace strew::test {
namespace {

TEST(Golden, Occlusion) {
  const bake::Plant plant = bake::find_parts(leaf_cloud(300, 0.4F), {.occlusion = true});
  std::vector<float> open;
  for (const bake::PlantVertex& vertex : plant.vertices[0]) {
    open.push_back(vertex.occlusion);
  }
  EXPECT_EQ(Digest(open).value(), 1916506857372755849U);
}

}  // namespace
}  // namespace strew::test
