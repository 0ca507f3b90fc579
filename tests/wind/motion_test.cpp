// The wind function, on every sample.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "wind/samples.hpp"
#include "wind/synthetic.hpp"

namespace strew::synthetic {
namespace {

using namespace bake;
using test::each_vertex;
using test::Sample;

constexpr Wind kGale{.direction = {0.6F, 0, -0.8F}, .strength = 2};
constexpr std::array<float, 5> kTimes{0, 0.7F, 1.9F, 13.3F, 101.5F};

Vec3 blown(const WindVertex& vertex, float time, const Wind& wind = kGale) {
  return vertex.position + wind_offset(wind, {}, vertex, time);
}

// A vertex that lies exactly on the pivot.
WindVertex pivot_of(WindVertex vertex) {
  vertex.position = vertex.pivot;
  vertex.sway = vertex.pivot_sway;
  return vertex;
}

float size_of(const Sample& sample) { return norm(sample.plant.box.max - sample.plant.box.min); }

TEST(Wind, TheBaseStaysAndTheRestMoves) {
  for (const Sample& sample : test::samples()) {
    SCOPED_TRACE(sample.name);
    // Ferns droop below their bases. Every other plant stands on its lowest points.
    const bool stands = sample.name.find("fern") == std::string::npos;
    std::vector<float> nearest_still(sample.plant.parts.size(), 1e30F);
    float most = 0;
    each_vertex(sample.model, [&](std::size_t p, std::size_t i) {
      const WindVertex v = wind_vertex(sample.model, sample.plant, p, i);
      const float moved = norm(blown(v, 0.7F) - v.position) + norm(blown(v, 2) - v.position);
      if (stands && v.position.y <= sample.plant.box.min.y + 1e-4 * size_of(sample)) {
        ASSERT_EQ(moved, 0);
      }
      float& nearest = nearest_still[sample.plant.vertices[p][i].part];
      nearest = moved == 0 ? std::min(nearest, norm(v.position - v.pivot)) : nearest;
      most = std::max(most, moved);
    });
    for (std::size_t i = 0; i < nearest_still.size(); ++i) {
      if (const PlantPart& part = sample.plant.parts[i]; part.parent < 0) {
        EXPECT_LT(nearest_still[i], (stands ? 1.5 : 0.1) * part.length) << i;
      }
    }
    EXPECT_GT(most, 0.02 * size_of(sample));
  }
}

TEST(Wind, VerticesThatCoincideStayTogether) {
  for (const Sample& sample : test::samples()) {
    std::map<std::array<float, 3>, Vec3> first_at;
    each_vertex(sample.model, [&](std::size_t p, std::size_t i) {
      const WindVertex v = wind_vertex(sample.model, sample.plant, p, i);
      const Vec3 at = blown(v, 1.9F);
      ASSERT_EQ(
          first_at.emplace(std::array{v.position.x, v.position.y, v.position.z}, at).first->second,
          at)
          << sample.name;
    });
  }
}

TEST(Wind, DistanceToThePivotHolds) {
  for (const Sample& sample : test::samples()) {
    each_vertex(sample.model, [&](std::size_t p, std::size_t i) {
      const WindVertex v = wind_vertex(sample.model, sample.plant, p, i);
      const float rest = norm(v.position - v.pivot);
      for (const float time : kTimes) {
        ASSERT_NEAR(norm(blown(v, time) - blown(pivot_of(v), time)), rest,
                    0.001 * rest + 1e-6 * size_of(sample))
            << sample.name;
      }
    });
  }
}

TEST(Wind, PartsStayOnWhatCarriesThem) {
  const Specimen specimen = tree(5, 6, 12);
  const Plant plant = find_parts(specimen.model);
  const auto vertex = [&](std::size_t p, std::size_t i) {
    return wind_vertex(specimen.model, plant, p, i);
  };
  for (const Known& known : specimen.parts) {
    if (known.primitive == 1) {
      const WindVertex twig = vertex(0, specimen.parts[known.parent].vertex);
      const WindVertex pivot = pivot_of(vertex(1, known.vertex));
      float travel = 0;
      for (int step = 0; step < 50; ++step) {
        const Vec3 at = blown(pivot, 0.2F * step, {});
        EXPECT_LT(norm(at - blown(twig, 0.2F * step, {})), 0.03);
        travel = std::max(travel, norm(at - pivot.position));
      }
      EXPECT_GT(travel, 0.12);
    }
  }
}

TEST(Wind, NothingMovesFartherThanItsReach) {
  const WindInstance turned{.rotation = {0, 0.6F, 0, 0.8F}, .phase = 0.3F};
  for (const Sample& sample : test::samples()) {
    float most = 0;
    each_vertex(sample.model, [&](std::size_t p, std::size_t i) {
      const WindVertex v = wind_vertex(sample.model, sample.plant, p, i);
      for (int step = 0; step < 12; ++step) {
        most = std::max(most, norm(wind_offset({.gustiness = 0}, turned, v, 0.43F * step)));
      }
    });
    const float reach = wind_reach(sample.model, sample.plant);
    EXPECT_LE(most, reach) << sample.name;
    EXPECT_GT(most, 0.4 * reach) << sample.name;
  }
}

constexpr WindVertex kTip{.position = {0.1F, 1, 0}, .sway = 1, .flutter = 1, .phase = 0.2F};

TEST(Wind, LeansDownwind) {
  for (const float time : kTimes) {
    const Wind steady{.direction = kGale.direction, .sway = 0, .flutter = 0};
    const Vec3 offset = wind_offset(steady, {.rotation = {0, 1, 0, 0}}, kTip, time);
    EXPECT_GT(dot(offset, steady.direction), 0.9 * norm(offset));
  }
}

TEST(Wind, FadesSmoothlyToExactRest) {
  const Wind wind;
  const auto at = [&](float distance) {
    return norm(wind_offset(wind, {.camera_distance = distance}, kTip, 0.3F));
  };
  EXPECT_EQ(at(wind.fade_from), at(0));
  EXPECT_EQ(at(wind.fade_to), 0);
  EXPECT_EQ(at(1e9F), 0);
  EXPECT_LT(at(wind.fade_to - 0.4F), 0.001 * at(0));
  for (int metres = 70; metres < 130; ++metres) {
    EXPECT_LE(at(metres + 1), at(metres));
    EXPECT_LT(at(metres) - at(metres + 1), 0.04 * at(0));
  }
}

TEST(Wind, GustsTravelDownwind) {
  float low = 1;
  float high = 0;
  for (int i = 0; i < 200; ++i) {
    const Vec3 place{0.7F * i, 0, 3.0F * (i % 11)};
    const float gust = wind_gust(kGale, place, 1);
    EXPECT_NEAR(wind_gust(kGale, place + kGale.direction * (2.5F * kGale.gust_speed), 3.5F), gust,
                1e-4);
    low = std::min(low, gust);
    high = std::max(high, gust);
  }
  EXPECT_TRUE(low >= 0 && low < 0.1 && high > 0.9 && high <= 1);
}

TEST(Wind, EverySettingChangesSomething) {
  const WindInstance fading{.origin = {3, 0, 4}, .camera_distance = 90};
  const auto change = [&](const Wind& wind, const WindInstance& instance) {
    float most = 0;
    for (const float time : kTimes) {
      most = std::max(most, norm(wind_offset(wind, instance, kTip, time) -
                                 wind_offset({}, fading, kTip, time)));
    }
    return most;
  };
  for (float Wind::*setting : {&Wind::strength, &Wind::bend, &Wind::sway, &Wind::flutter,
                               &Wind::frequency, &Wind::gustiness, &Wind::gust_length,
                               &Wind::gust_speed, &Wind::fade_from, &Wind::fade_to}) {
    Wind wind;
    wind.*setting *= 0.8F;
    EXPECT_GT(change(wind, fading), 1e-3);
  }
  WindInstance late = fading;
  late.phase = 0.4F;
  EXPECT_GT(change({}, late), 1e-3);
}

// tests/outside/wind.test.js runs these cases through the shaders.
TEST(Wind, ScalesWithTheInstance) {
  std::string cases;
  int index = 0;
  for (const Model& model : {tree(2, 3, 2).model, palm().model, fern({}, 0.05F, 4).model}) {
    const Plant plant = find_parts(model);
    each_vertex(model, [&](std::size_t p, std::size_t i) {
      const WindVertex v = wind_vertex(model, plant, p, i);
      const float n = ++index;
      const Vec3 half_yaw = compass(0.013F * n);
      const Wind wind{.direction = compass(0.07F * n), .strength = 0.5F + index % 3};
      WindInstance instance{compass(0.3F * n) * n,
                            {0, half_yaw.z, 0, half_yaw.x},
                            {1, 1, 1},
                            index % 10 / 10.0F,
                            index % 13 * 10.0F};
      const Vec3 unscaled = wind_offset(wind, instance, v, 0.1F * n);
      instance.scale = {2, 2, 2};
      EXPECT_LT(norm(wind_offset(wind, instance, v, 0.1F * n) - unscaled * 2), 1e-5);
      instance.scale = {0.8F, 1.5F, 1.1F};
      const auto four = [](Vec3 a, float w) {
        return fmt::format("[{},{},{},{}]", a.x, a.y, a.z, w);
      };
      cases += fmt::format(
          "{}[{},{},{},{},{},{},{},{}]", cases.empty() ? "" : ",", four(v.position, 0.1F * n),
          four({v.sway, v.flutter, v.phase}, instance.camera_distance), four(v.pivot, v.pivot_sway),
          four(v.anchor, v.lever), four(wind.direction, wind.strength),
          four(instance.origin, instance.phase), four(instance.scale, 0.026F * n * kTurn),
          four(wind_offset(wind, instance, v, 0.1F * n),
               wind_gust(wind, instance.origin, 0.1F * n)));
    });
  }
  RecordProperty("cases", "[" + cases + "]");
}

}  // namespace
}  // namespace strew::synthetic
