#include "math/portable_math.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace strew::portable {
namespace {

TEST(PortableMath, AgreesWithTheCLibrary) {
  for (int step = -2000; step <= 2000; ++step) {
    const double angle = step * 0.37;
    const double radians = angle * kRadiansPerDegree;
    EXPECT_NEAR(sin_degrees(angle), std::sin(radians), 1e-14);
    EXPECT_NEAR(cos_degrees(angle), std::cos(radians), 1e-14);
    const double y = 3 * std::sin(radians);
    const double x = 2 * std::cos(radians);
    EXPECT_NEAR(atan2_degrees(y, x), std::atan2(y, x) / kRadiansPerDegree, 1e-12);
    EXPECT_NEAR(exp(angle / 10) / std::exp(angle / 10), 1, 1e-13);
    EXPECT_NEAR(log(std::exp(angle / 10)), angle / 10, 1e-13);
  }
}

TEST(PortableMath, IsExactAtRightAngles) {
  EXPECT_EQ(sin_degrees(180), 0);
  EXPECT_EQ(cos_degrees(-90), 0);
  EXPECT_EQ(sin_degrees(450), 1);
  EXPECT_EQ(cos_degrees(180), -1);
}

}  // namespace
}  // namespace strew::portable
