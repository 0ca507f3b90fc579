// The expression language: its values, its bounds and its errors.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "field/compile.hpp"
#include "field/fixtures.hpp"
#include "place/place.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

Recipe plain_recipe() {
  Recipe recipe = recipe_on(hills(1, 65, 65, {1, 1}, {-32, 0, -32}));
  recipe.masks["half"].weights = make_raster(std::vector<float>{0, 1, 0, 1}, 2, 2);
  recipe.shapes["road"] = {.path = {{0, -50}, {0, 50}}, .width = 4};
  recipe.fields = {{"double", "2 * x"}, {"wet ground", "double + 1"}};
  return recipe;
}

TEST(Expression, FollowsTheUsualRulesOfArithmeticAndLogic) {
  const Scene scene(plain_recipe());
  const MapPoint at{3, -2};
  for (const auto& [text, expected] : std::vector<std::pair<const char*, float>>{
           {"1 + 2 * x - 8 / z", 11},
           {"(1 + 2) * -z", 6},
           {"-x ^ 2", -9},
           {"2 ^ -x ^ 0", 0.5},
           {"x - z - 1", 4},
           {"1e1 + .5", 10.5},
           {"x / (z + 2)", 0},
           {"sqrt(z)", 0},
           {"z < x", 1},
           {"x < 3", 0},
           {"x <= 3", 1},
           {"x >= 3.5", 0},
           {"x == 3 and z != 3", 1},
           {"0 < x < 2", 0},
           {"z < 0 < x", 1},
           {"x / 4 and 0.5", 0.5},
           {"x or 0.5", 1},
           {"not x / 4", 0.25},
           {"!(x > 5) && z < 0 || 0", 1},
           {"above(x, 2, 4)", 0.25},
           {"above(x, 3)", 1},
           {"below(x, 4, soft = 2)", 0.5},
           {"between(x, 2.5, 10, 1)", 0.5},
           {"between(abs(x - 3), 0, 10, 5)", 1},
           {"ramp(x, 4, 0)", 0.25},
           {"smooth(x, 2, 6)", 0.15625},
           {"curve(x, 0: 5, 2: 1, 4: 2)", 1.5},
           {"curve(z, 0: 5, 2: 1) + curve(x, 0: 5, 2: 1)", 6},
           {"mix(10, 20, x) + mix(0, 4, 0.25)", 21},
           {"if(z < 0, x, 7)", 3},
           {"clamp(x) + clamp(z, -1, 4)", 0},
           {"min(x, 5, z) * max(1, z, x)", -6},
           {"floor(z / 3)", -1},
           {"wet ground", 7},
           {"'wet ground' *\n double", 42},
           {"half * 64", 35}}) {
    EXPECT_FLOAT_EQ(Field(scene, text).at({&at, 1})[0], expected) << text;
  }
}

TEST(Expression, MatchesTheStandardLibrary) {
  const Recipe recipe = plain_recipe();
  const std::vector<MapPoint> points = points_in({0.01, -30, 30, 30}, 2000);
  const auto error = [&](const char* text, double (*expected)(double, double)) {
    return worst_error(recipe, text, points, expected);
  };
  constexpr double kDegree = std::numbers::pi / 180;
  EXPECT_LT(error("log(x)", [](double x, double) { return std::log(x); }), 1e-6);
  EXPECT_LT(error("exp(z / 16)", [](double, double z) { return std::exp(z / 16); }), 2e-6);
  EXPECT_LT(error("x ^ 0.7", [](double x, double) { return std::pow(x, 0.7); }), 1e-5);
  EXPECT_LT(error("sin(32 * z)", [](double, double z) { return std::sin(32 * z * kDegree); }),
            1e-6);
  EXPECT_LT(error("cos(32 * z)", [](double, double z) { return std::cos(32 * z * kDegree); }),
            1e-6);
}

TEST(Expression, AFieldHidesAMaskOrAFunctionExceptFromItself) {
  Recipe recipe = plain_recipe();
  recipe.fields = {{"half", "1 - half"}, {"x", "x + 1"}};
  EXPECT_EQ(value_at(recipe, "half", {16, 0}), 0.25);
  EXPECT_EQ(value_at(recipe, "x * x()", {16, 0}), 17 * 16);
}

TEST(Expression, AnErrorPointsAtItsColumn) {
  const Scene scene(plain_recipe());
  for (const auto& [text, column, phrase] : std::vector<std::tuple<std::string, int, const char*>>{
           {"", 1, "ends where a value belongs"},
           {"1 + slop", 5, "did you mean \"slope\""},
           {"x + ", 5, "ends where a value"},
           {"2 * (x + 1", 5, "never closed"},
           {"x + 1)", 6, "never opened"},
           {"slope < 30m", 11, "an operator"},
           {"x = 3", 3, "=="},
           {"x * / 2", 5, "\"/\" stands where a value"},
           {"1e99", 1, "out of range"},
           {"2 * 'half", 5, "quote is never closed"},
           {"1 - wet ground", 5, "'wet ground'"},
           {"1 - road", 5, "inside(road)"},
           {"trees", 1, "cover(trees)"},
           {"distance(trees)", 10, "nearest(trees)"},
           {"distance(raod)", 10, "did you mean \"road\""},
           {"cover(tree)", 7, "did you mean \"trees\""},
           {"2 * nearest(trees)", 5, "give it a reach"},
           {"inside(5)", 8, "the name of a shape"},
           {"x + noize(3)", 5, "did you mean \"noise\""},
           {"1 - pow(x, 2)", 5, "write a ^ b"},
           {"smoothstep(0, 1, x)", 1, "write smooth(value, from, to)"},
           {"x + noise", 5, "needs its \"size\""},
           {"noise(x)", 7, "cannot vary"},
           {"noise(9, 2.5)", 10, "whole number"},
           {"noise(-9)", 7, "cannot be -9"},
           {"noise(9, sed = 1)", 10, "has no \"sed\""},
           {"noise(9, size = 1)", 10, "already has"},
           {"abs(1, 2)", 8, "write abs(value)"},
           {"between(x, 5, 1)", 12, "backwards"},
           {"curve(x, 1, 2)", 11, "\":\""},
           {"curve(x, 1: 2)", 13, "two points"},
           {"curve(x, 1: 2, 0: 3)", 16, "backwards"},
           {std::string(5000, '('), 101, "too large"},
           {std::string(5000, '-'), 101, "too large"}}) {
    const std::string& expression = text;
    EXPECT_TRUE(fails_with(ErrorKind::usage, {fmt::format("here: column {}:", column), phrase},
                           [&] { Field(scene, expression, "here"); }))
        << text.substr(0, 40);
  }
}

TEST(Expression, AnErrorInARecipeNamesItsLineAndKey) {
  const auto fault = [](const char* fields, const char* layer,
                        std::initializer_list<std::string_view> phrases) {
    return fails_with(ErrorKind::usage, phrases, [&] {
      Recipe recipe = parse_recipe(
          fmt::format(
              "{{\"fields\": {{{}}},\n\"layers\": [{{\"name\": \"a\", \"density\": 1,\n{}}}]}}",
              fields, layer),
          "r.json");
      recipe.terrain = flat_terrain(10);
      const Scene scene(recipe);
    });
  };
  EXPECT_TRUE(fault(R"("höhe": 1)", R"("rules": [1, "höhe + ?"])",
                    {"r.json:3:14: layers[0].rules[1]: column 8:"}));
  EXPECT_TRUE(fault(R"("unused": "1 +* 2")", "", {"r.json:1:13: fields.unused: column 4:"}));
  EXPECT_TRUE(fault(R"("p": "q", "q": "2 * p")", R"("rules": "p")",
                    {"fields.q: column 5:", R"("p" -> "q" -> "p")"}));
  EXPECT_TRUE(fault(R"~("shade": "cover(a)")~", R"("size": "shade")",
                    {"fields.shade: column 7:", R"("a" -> "a")"}));
  EXPECT_TRUE(fault("", R"("size": "height")", {"layers[0].size", "clamp"}));
  EXPECT_TRUE(fault("", R"("tint": ["#fff", "green"])", {"tint.colors[1]", "not a colour"}));
  EXPECT_TRUE(fault("", R"("attributes": {"sx": 1})", {"attributes.sx", "another name"}));
  EXPECT_TRUE(fault("", R"("attributes": {"a b": 1})", {"attributes.a b", "A to Z"}));
}

TEST(Expression, NamedFieldsAreCompiledOnceHoweverOftenTheyAreUsed) {
  Recipe recipe = plain_recipe();
  recipe.fields = {{"f0", "x"}};
  for (int i = 1; i <= 60; ++i) {
    recipe.fields[fmt::format("f{}", i)] = fmt::format("f{0} + f{0}", i - 1);
  }
  EXPECT_EQ(value_at(recipe, "f60", {1, 0}), 0x1p60F);
}

// `reach` goes inside the brackets of every distance.
std::string random_expression(Dice& dice, int depth, const std::string& reach) {
  const std::vector<std::string> leaves{"x",
                                        "z / 9",
                                        "half",
                                        "0",
                                        "1",
                                        "-2.5",
                                        "7",
                                        "1e30",
                                        "noise(9)",
                                        "slope",
                                        "curvature(2)",
                                        "distance(road" + reach + ")"};
  const std::vector<const char*> forms{"({} + {})",       "({} - {})",
                                       "({} * {})",       "({} / {})",
                                       "({} ^ {})",       "({} < {})",
                                       "({} >= {})",      "({} == {})",
                                       "({} and {})",     "({} or {})",
                                       "(not {})",        "abs({})",
                                       "floor({})",       "sqrt({})",
                                       "log({})",         "exp({})",
                                       "sin({})",         "min({}, {})",
                                       "max({}, {})",     "ramp({}, {}, {})",
                                       "ramp({}, 1, 5)",  "smooth({}, 4, -2)",
                                       "mix({}, {}, {})", "below({}, {}, {})",
                                       "({} * -3)",       "curve({}, 0: {}, 3: {})"};
  if (depth == 0 || dice.chance(0.15)) {
    return leaves[std::min<std::size_t>(dice.below(15), leaves.size() - 1)];
  }
  const std::string a = random_expression(dice, depth - 1, reach);
  const std::string b = random_expression(dice, depth - 1, reach);
  const std::string c = random_expression(dice, depth - 1, reach);
  return fmt::format(fmt::runtime(forms[dice.below(static_cast<int>(forms.size()))]), a, b, c);
}

TEST(Expression, RandomOnesAreFiniteAndStayWithinTheirRangeInABox) {
  const Scene scene(plain_recipe());
  Scratch scratch;
  int narrowed = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Dice dice(seed);
    const std::string text = random_expression(dice, 3, "");
    const field::Program program = field::compile(CompiledScene::of(scene).inputs(), text, "");
    const MapPoint corner{dice.between(-30, 25), dice.between(-30, 25)};
    const Region region{corner.x, corner.z, corner.x + 4, corner.z + 4};
    const Range range = program.range_in(Box::of(region).grown(1), 1e4, scratch);
    narrowed += range != program.bounds() ? 1 : 0;
    for (const float value : Field(scene, text).at(points_in(region, 40, seed))) {
      ASSERT_TRUE(value >= range.min && value <= range.max) << text << " gave " << value;
      ASSERT_TRUE(value >= program.bounds().min && value <= program.bounds().max) << text;
    }
  }
  EXPECT_GT(narrowed, 500);
}

TEST(Expression, AFactorThatIsPassedOverWhereAnotherIsZeroChangesNoValue) {
  const Scene scene(plain_recipe());
  const std::vector<MapPoint> points = points_in({-32, -32, 32, 32}, 100);
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    Dice dice(seed);
    const std::string inner = fmt::format("clamp({}, -9, 9)", random_expression(dice, 2, ""));
    const std::string outer = fmt::format("clamp({}, -9, 9)", random_expression(dice, 2, ""));
    const std::string text = fmt::format("(x > 9) * ((noise(7) > 0.5) * {0} + {1}) + {2}", inner,
                                         outer, seed % 2 == 0 ? outer : "0");
    const std::vector<float> together = Field(scene, text).at(points);
    const std::vector<float> noise = Field(scene, "noise(7)").at(points);
    const std::vector<float> a = Field(scene, inner).at(points);
    const std::vector<float> b = Field(scene, outer).at(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const float product = points[i].x > 9 ? (noise[i] > 0.5F ? a[i] : 0) + b[i] : 0;
      ASSERT_EQ(together[i], product + (seed % 2 == 0 ? b[i] : 0)) << text;
    }
  }
}

TEST(Expression, MeasuringADistanceOnlyAsFarAsItMattersChangesNoValue) {
  const Scene scene(plain_recipe());
  const std::vector<MapPoint> points = points_in({-32, -32, 32, 32}, 100);
  int shortened = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Dice dice(seed);
    Dice same(seed);
    const std::string text = random_expression(dice, 3, "");
    // A sum with a value that has no bounds hides what matters from the distance.
    const std::string whole = random_expression(same, 3, ") + (x - x");
    const auto bracketed = [](std::string all) {
      const std::string part = "distance(road) + (x - x)";
      for (std::size_t at = 0; (at = all.find(part, at)) != std::string::npos; at += part.size()) {
        all.replace(at, part.size(), "(" + part + ")");
      }
      return all;
    };
    ASSERT_EQ(Field(scene, text).at(points), Field(scene, bracketed(whole)).at(points)) << text;
    const double reach = field::compile(CompiledScene::of(scene).inputs(), text, "").inputs().reach;
    shortened += reach > 0 && reach < 30 ? 1 : 0;
  }
  EXPECT_GT(shortened, 30);
}

TEST(Expression, DeclaresAllThatItReads) {
  Recipe recipe = plain_recipe();
  recipe.fields["near"] = "below(distance(road) + 5 * noise(9), 300, 20) * 'wet ground'";
  const Scene scene(recipe);
  const auto inputs = [&](const char* text) {
    return field::compile(CompiledScene::of(scene).inputs(), text, "").inputs();
  };
  using Names = std::vector<std::string>;
  const StepInputs near = inputs("near * half");
  EXPECT_EQ(near.fields, (Names{"double", "near", "wet ground"}));
  EXPECT_EQ(near.shapes, Names{"road"});
  EXPECT_EQ(near.masks, Names{"half"});
  EXPECT_NEAR(near.reach, 300, 0.1);
  EXPECT_FALSE(near.ground || near.whole_terrain);
  EXPECT_EQ(inputs("exp(-distance(road))").reach, 10000);
  EXPECT_TRUE(inputs("flow").whole_terrain && inputs("flow").ground);
  EXPECT_TRUE(inputs("occlusion(20)").ground && !inputs("occlusion(20)").whole_terrain);
  EXPECT_EQ(inputs("nearest(trees) < 7").layers.at(0)->name, "trees");
  EXPECT_NEAR(inputs("nearest(trees) < 7").reach, 7.25, 0.1);
  EXPECT_EQ(Field(scene, "mix(2, 3, height)").bounds(), (Range{2, 3}));
  EXPECT_EQ(Field(scene, "flow").bounds(), (Range{0, HUGE_VAL}));
}

}  // namespace
}  // namespace strew::test
