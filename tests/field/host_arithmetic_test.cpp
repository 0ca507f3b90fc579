// The floating-point mode that a host leaves on a thread changes no result, and is left as it was.

#include "support/host_arithmetic.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>

#include "field/fixtures.hpp"

namespace strew::test {
namespace {

// From 0.6 to 1 in ordinary arithmetic, and 0 where denormals are flushed.
constexpr const char* kThroughDenormals = "(0.8 + 0.2 * sin(x)) * 1e-20 * 1e-20 * 1e20 * 1e20";

// So large that every thread gets some of it.
Recipe delicate_recipe() {
  Recipe recipe = one_layer(hills(3, 200, 200, {2, 2}));
  recipe.layers[0].density = 1;
  recipe.layers[0].fields.rules = {kThroughDenormals};
  return recipe;
}

class HostArithmetic : public testing::TestWithParam<int> {
 protected:
  static Layout scattered(const Recipe& recipe) {
    const Control control{.threads = GetParam()};
    return scatter(Scene(recipe, control), {.control = control});
  }
};

TEST_P(HostArithmetic, FlushingDenormalsChangesNoInstance) {
  for (const Recipe& recipe : {delicate_recipe(), random_recipe(100), random_field_recipe(1)}) {
    const Layout usual = scattered(recipe);
    ASSERT_FALSE(usual.instances.ids.empty());
    const FlushedDenormals host;
    EXPECT_EQ(hash_of(scattered(recipe)), hash_of(usual));
    EXPECT_TRUE(flushes_denormals());
  }
  EXPECT_FALSE(flushes_denormals());
}

TEST_P(HostArithmetic, FlushingDenormalsChangesNoField) {
  const Scene scene(delicate_recipe());
  const FlushedDenormals host;
  const Image image =
      Field(scene, kThroughDenormals).image({.columns = 400, .control = {.threads = GetParam()}});
  EXPECT_GT(*std::min_element(image.values.begin(), image.values.end()), 0.59F);
}

TEST_P(HostArithmetic, AnotherRoundingChangesNoInstance) {
  for (const Recipe& recipe : {delicate_recipe(), random_recipe(101), random_field_recipe(2)}) {
    const std::uint64_t usual = hash_of(scattered(recipe));
    std::fesetround(FE_UPWARD);
    const Layout layout = scattered(recipe);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(hash_of(layout), usual);
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, HostArithmetic, testing::Values(1, 3));

}  // namespace
}  // namespace strew::test
