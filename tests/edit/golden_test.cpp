// What random logs give. CMake runs this once more for each STREW_SIMD target.

#include <gtest/gtest.h>

#include "edit/editing.hpp"

namespace strew::test {
namespace {

TEST(EditGolden, RandomLogs) {
  std::uint64_t all = 0;
  for (std::uint64_t seed = 200; seed < 204; ++seed) {
    Dice dice(seed);
    Editor editor(random_recipe(seed));
    while (editor.log().size() < 20) {
      random_edit(dice, editor);
    }
    all = 31 * all + hash_of(scatter(editor.scene()));
  }
  EXPECT_EQ(all, 11740431083978911014U);
}

}  // namespace
}  // namespace strew::test
