// Brushes, and bending by a field.

#include "strew/bake.hpp"

#include "support/errors.hpp"
#include "trails/images.hpp"

namespace strew::test {
namespace {

using namespace bake;

// The angle of each shape's direction from +X toward +Z, at an offset in radii.
double analytic_angle(BrushShape shape, double x, double z) {
  switch (shape) {
    case BrushShape::inward:
      return std::atan2(-z, -x);
    case BrushShape::swirl:
      return std::atan2(z, x) + 90 * kDegree;
    case BrushShape::directional:
      return 0;
    case BrushShape::wake:
      return std::atan(4 * z);
    default:
      return std::atan2(z, x);
  }
}

// The worst error in degrees, after rounding to 8 bits, over the texels that are not transparent.
double worst_error(const Image& image, BrushShape shape, double rotation) {
  double worst = 0;
  int seen = 0;
  for (int row = 0; row < image.rows; ++row) {
    for (int column = 0; column < image.columns; ++column) {
      const double x = (2.0 * column + 1) / image.columns - 1;
      const double z = (2.0 * row + 1) / image.rows - 1;
      const double around = std::atan2(z, x) + rotation * kDegree;
      const double angle = analytic_angle(shape, std::hypot(x, z) * std::cos(around),
                                          std::hypot(x, z) * std::sin(around)) -
                           rotation * kDegree;
      const auto stored = [&](int channel) {
        return std::round(value_at(image, column, row, channel) * 255) / 255;
      };
      if (stored(3) > 0) {
        ++seen;
        worst = std::max(worst, degrees_between(decode_direction(stored(0), stored(1)),
                                                {std::cos(angle), std::sin(angle)}));
      }
    }
  }
  return seen > image.columns * image.rows / 4 ? worst : 180;
}

TEST(Brush, DirectionsAreWithinADegreeOfTheAnalyticOnesAtEightBits) {
  for (int index = 0; index < 6; ++index) {
    const auto shape = static_cast<BrushShape>(index);
    for (const double rotation : {0.0, 90.0, -33.0}) {
      EXPECT_LT(
          worst_error(draw_brush({.shape = shape, .rotation = rotation}, 96), shape, rotation), 1)
          << brush_shape_names()[index] << " at " << rotation;
    }
  }
}

TEST(Brush, FallsOffExponentiallyToRest) {
  const Image image = draw_brush({.radius = 0.3, .hardness = 4}, 101);
  for (int column = 0; column <= 50; ++column) {
    const double depth = 1 - (50 - column) / 30.3;
    EXPECT_NEAR(value_at(image, column, 50, 3), falloff(depth, 4), 1e-5);
    EXPECT_NEAR(value_at(image, column, 50, 0), depth > 0 && column < 50 ? 0 : 0.5, 1e-7);
    EXPECT_EQ(value_at(image, column, 50, 1), 0.5);
    EXPECT_EQ(value_at(image, column, 50, 2), 0);
  }
}

TEST(Brush, ARingIsHollowAndAWakeWidensBehind) {
  const Image ring = draw_brush({.shape = BrushShape::ring}, 100);
  EXPECT_EQ(value_at(ring, 60, 50, 3), 0);
  EXPECT_GT(value_at(ring, 85, 50, 3), 0.99);
  const Image wake = draw_brush({.shape = BrushShape::wake}, 100);
  EXPECT_GT(value_at(wake, 25, 25, 3), 0.1);
  EXPECT_EQ(value_at(wake, 75, 25, 3), 0);
}

TEST(Brush, StrengthScalesTheDirection) {
  const Image image = draw_brush({.shape = BrushShape::directional, .strength = -0.5}, 9);
  EXPECT_EQ(direction_at(image, 4, 4), (MapPoint{-0.5, 0}));
}

TEST(Brush, RestIsExactAtEveryDepth) {
  EXPECT_EQ(decode_direction(127 / 255.0F, 128 / 255.0F), MapPoint{});
  EXPECT_EQ(decode_direction(32767 / 65535.0F, 32768 / 65535.0F), MapPoint{});
  EXPECT_EQ(decode_direction(NAN, 0.5F), MapPoint{});
  EXPECT_NEAR(decode_direction(129 / 255.0F, 0).x, 3 / 255.0, 1e-6);
  EXPECT_EQ(decode_direction(7, 0), (MapPoint{1, -1}));
}

TEST(Brush, ADomesNormalsPushOutwardUnderEitherGreen) {
  for (const Green green : {Green::up, Green::down}) {
    Image dome{64, 64, 3};
    for (int row = 0; row < 64; ++row) {
      for (int column = 0; column < 64; ++column) {
        const MapPoint out{(column - 31.5) / 32, (row - 31.5) / 32};
        const double tilt = length(out) < 1 ? 0.4 / length(out) : 0;
        dome.values.insert(
            dome.values.end(),
            {static_cast<float>(0.5 + tilt * out.x),
             static_cast<float>(0.5 + tilt * (green == Green::up ? -out.z : out.z)), 0.8F});
      }
    }
    const Image brush = brush_from_normal_map(dome, green);
    EXPECT_LT(worst_error(brush, BrushShape::radial, 0), 1);
    EXPECT_EQ(value_at(brush, 0, 0, 3), 0);
    EXPECT_EQ(value_at(brush, 20, 20, 2), 0);
  }
  EXPECT_EQ(brush_from_normal_map(filled(1, 1, {1, 0.5, 1, 0.25}), Green::up).values[3], 0.25);
}

TEST(Brush, APaintedOneTurnsWithItsDirections) {
  const auto wake = std::make_shared<const Image>(draw_brush({.shape = BrushShape::wake}, 200));
  EXPECT_LT(worst_error(draw_brush({.rotation = 50, .image = wake}, 64), BrushShape::wake, 50), 1);

  // Only its right texel is opaque, and pushes right. A quarter turn takes both to the top.
  const auto pair = std::make_shared<const Image>(Image{2, 1, 4, {0, 0, 0, 0, 1, 0.5, 0, 1}});
  const Image turned = draw_brush({.rotation = 90, .image = pair}, 2);
  EXPECT_EQ(turned.columns, 1);
  EXPECT_EQ(turned.values, (std::vector<float>{0.5, 0, 0, 1, 0.5, 0.5, 0, 0}));
}

TEST(Brush, RefusesWhatItCannotDraw) {
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"radius", "0.001 to 1"},
                         [] { draw_brush({.radius = 40}, 8); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"size"}, [] { draw_brush({}, 0); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"grey"},
                         [] { brush_from_normal_map(filled(2, 2, {0.5}), Green::up); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"do not make"}, [] {
    brush_from_normal_map({4, 4, 3, {1}}, Green::up);
  }));
}

// Each engine finds a texel by its own position and UV, and must get its own form of the direction.
TEST(Spaces, EachEngineReadsTheSameDirectionAtTheSamePlace) {
  const DirectionField field{noise(4, 2), {10, 20, 14, 22}};
  const MapPoint ours = direction_at(field.image, 1, 0);  // At (11.5, 20.5).
  const DirectionField unreal = field_in(Space::unreal, field);
  EXPECT_EQ(unreal.window, (Region{1000, 2000, 1400, 2200}));
  EXPECT_EQ(unreal.image.values, field.image.values);
  EXPECT_EQ(field_in(Space::godot, field).window, field.window);

  const DirectionField unity = field_in(Space::unity, field);
  const double u = (-11.5 - unity.window.x0) / (unity.window.x1 - unity.window.x0);
  const double v = (20.5 - unity.window.z0) / (unity.window.z1 - unity.window.z0);
  const MapPoint theirs =
      direction_at(unity.image, static_cast<int>(u * 4), static_cast<int>((1 - v) * 2));
  EXPECT_NEAR(theirs.x, -ours.x, 1e-6);
  EXPECT_NEAR(theirs.z, ours.z, 1e-6);
  const DirectionField blender = field_in(Space::blender, field);
  const double up = (-20.5 - blender.window.z0) / (blender.window.z1 - blender.window.z0);
  const MapPoint blenders = direction_at(blender.image, 1, static_cast<int>((1 - up) * 2));
  EXPECT_NEAR(blenders.x, ours.x, 1e-6);
  EXPECT_NEAR(blenders.z, -ours.z, 1e-6);
  EXPECT_EQ(direction_at(brush_in(Space::unity, draw_brush({}, 9)), 4, 1), (MapPoint{0, 1}));
}

DirectionField uniform_field(float red, float green) {
  return {filled(2, 2, {red, green, 0, 1}), {-10, -10, 10, 10}};
}

// How far from upright a blade at `x` is left, in degrees.
double lean(const DirectionField& field, double x, float sway = 1,
            const BendSettings& settings = {}) {
  const BendVertex tip{{x, 1, 0}, {}, Point{x, 0, 0}, sway, {0.125F, 0.25F, 0.5F, 0.75F}};
  const Point bent = bend(field, tip, settings).position;
  return std::atan2(std::hypot(bent.x - x, bent.z), bent.y) / kDegree;
}

TEST(Bend, TipsTowardTheDirectionAboutThePivot) {
  const BendVertex tip = bend(uniform_field(0.5, 1), {{3, 7, 1}, {0, 1, 0}, Point{3, 5, 1}});
  EXPECT_NEAR(tip.position.x, 3, 1e-12);
  EXPECT_NEAR(tip.position.y, 5 + 2 * std::cos(72 * kDegree), 1e-12);
  EXPECT_NEAR(tip.position.z, 1 + 2 * std::sin(72 * kDegree), 1e-12);
  EXPECT_NEAR(tip.normal.z, std::sin(72 * kDegree), 1e-6);

  const Point unbaked = bend(uniform_field(0, 0.5), {{0, 2, 0}}).position;
  EXPECT_NEAR(unbaked.x, -0.8 * std::sin(72 * kDegree), 1e-12);
  EXPECT_NEAR(unbaked.y, 1.2 + 0.8 * std::cos(72 * kDegree), 1e-12);
}

TEST(Bend, TheAngleIsLengthTimesWeightTimesTheMaximum) {
  EXPECT_NEAR(lean(uniform_field(0.75, 0.5), 0), 36, 1e-9);
  EXPECT_NEAR(lean(uniform_field(1, 1), 0), 72, 1e-9);
  EXPECT_NEAR(lean(uniform_field(1, 0.5), 0, 0.5, {.max_angle = 40}), 20, 1e-9);
  EXPECT_NEAR(lean(uniform_field(1, 0.5), 0, 1, {.weight = BendWeight::red}), 9, 1e-9);
  EXPECT_NEAR(lean(uniform_field(1, 0.5), 0, 1, {.weight = BendWeight::alpha}), 54, 1e-9);
  EXPECT_EQ(lean(uniform_field(1, 0.5), 0, 0), 0);
  EXPECT_EQ(lean(uniform_field(128 / 255.0F, 128 / 255.0F), 0), 0);
}

TEST(Bend, FadesToNothingAtTheWindowsEdge) {
  const DirectionField field = uniform_field(1, 0.5);
  EXPECT_NEAR(lean(field, 8), 72, 1e-9);
  EXPECT_NEAR(lean(field, -9), 36, 1e-9);
  EXPECT_LT(lean(field, 9.99), 0.01);
  EXPECT_EQ(lean(field, 10), 0);
  EXPECT_EQ(lean(field, 11, 1, {.edge_fade = 0}), 0);
  EXPECT_NEAR(lean(field, 9.99, 1, {.edge_fade = 0}), 72, 1e-9);
}

// tests/outside/bend.test.js gives the same cases to the shaders.
TEST(Bend, KeepsItsDistanceToThePivot) {
  DirectionField field{noise(9, 7), {-4, 2, 5, 16}};
  std::fill_n(field.image.values.begin(), 4 * 9 * 2, 128 / 255.0F);
  Dice dice;
  std::vector<std::string> cases;
  for (int i = 0; i < 400; ++i) {
    const BendSettings settings{dice(20, 90), dice(0.2F, 1), i % 3 == 0 ? 0 : dice(0, 0.3F),
                                static_cast<BendWeight>(i % 5)};
    const Point at{dice(-5, 6), dice(0, 2), dice(1, 17)};
    BendVertex vertex{at, {0.6F, 0, -0.8F}};
    vertex.sway = dice(-0.1F, 1.1F);
    vertex.color = {dice(0, 1), dice(0, 1), dice(0, 1), dice(0, 1)};
    if (i % 2 == 0) {
      vertex.pivot = Point{at.x + dice(-0.5F, 0.5F), 0, at.z + dice(-0.5F, 0.5F)};
    }
    const Point pivot = vertex.pivot.value_or(Point{at.x, at.y - settings.pivot_drop, at.z});
    const BendVertex bent = bend(field, vertex, settings);
    const Point to = bent.position;
    EXPECT_NEAR(std::hypot(to.x - pivot.x, to.y - pivot.y, to.z - pivot.z),
                std::hypot(at.x - pivot.x, at.y - pivot.y, at.z - pivot.z), 1e-12);
    EXPECT_NEAR(std::hypot(bent.normal.x, bent.normal.y, bent.normal.z), 1, 1e-6);
    cases.push_back(fmt::format(
        R"({{"vertex":[{},{},{},{}],"baked":[{},{},{},{}],"colour":[{}],"settings":[{},{},{},{}],)"
        R"("position":[{},{},{}],"normal":[{},{},{}]}})",
        at.x, at.y, at.z, vertex.sway, pivot.x, vertex.pivot ? pivot.y : 99, pivot.z, 1 - i % 2,
        fmt::join(vertex.color, ","), settings.max_angle, settings.pivot_drop, settings.edge_fade,
        i % 5, to.x, to.y, to.z, bent.normal.x, bent.normal.y, bent.normal.z));
  }
  const BendSettings defaults;
  RecordProperty("cases",
                 fmt::format(R"({{"field":{},"defaults":[{},{},{}],"cases":[{}]}})",
                             texture_json(field.image), defaults.max_angle, defaults.pivot_drop,
                             defaults.edge_fade, fmt::join(cases, ",")));
}

}  // namespace
}  // namespace strew::test
