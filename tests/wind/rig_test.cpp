// Rigs, a spring simulation of them, and the swap set.

#include "strew/bake.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "support/errors.hpp"
#include "wind/samples.hpp"
#include "wind/synthetic.hpp"

namespace strew::synthetic {
namespace {

using namespace bake;
using Ids = std::vector<std::size_t>;
using Points = std::vector<Point>;

TEST(Rig, IsWellFormedWithinAnyBudget) {
  for (const test::Sample& sample : test::samples()) {
    for (const int budget : {2, 9, 64, 1000}) {
      SCOPED_TRACE(sample.name + " " + std::to_string(budget));
      const Rig rig = make_rig(sample.model, sample.plant, {.max_bones = budget});
      ASSERT_LE(rig.bones.size(), budget);
      ASSERT_GE(rig.bones.size(), 2);
      EXPECT_TRUE(budget < 1000 || rig.left_out == 0);
      for (int i = 1; i < static_cast<int>(rig.bones.size()); ++i) {
        const Bone& bone = rig.bones[i];
        ASSERT_TRUE(bone.parent >= 0 && bone.parent < i);
        for (const float value :
             {norm(bone.tail - bone.head), bone.radius, bone.mass, bone.swing_limit,
              bone.twist_limit, bone.stiffness, bone.damping}) {
          ASSERT_TRUE(value > 0 && std::isfinite(value));
        }
      }
      test::each_vertex(sample.model, [&](std::size_t p, std::size_t i) {
        const auto& [bones, w] = rig.vertices[p][i];
        ASSERT_EQ(w[0] + w[1] + w[2] + w[3], 1);
        ASSERT_TRUE(w[0] >= w[1] && w[1] >= w[2] && w[2] >= w[3] && w[3] >= 0);
        ASSERT_LT(*std::max_element(bones.begin(), bones.end()), rig.bones.size());
        ASSERT_TRUE(sample.plant.vertices[p][i].sway > 0 || (bones[0] == 0 && w[0] == 1));
      });
    }
  }
}

TEST(Rig, ChainsFollowDroopingFronds) {
  const Specimen specimen = fern({}, 0.05F);
  const Rig rig = make_rig(specimen.model, find_parts(specimen.model));
  ASSERT_EQ(rig.bones.size(), 1 + 7 * 4);
  for (std::size_t frond = 0; frond < 7; ++frond) {
    const int last = rig.vertices[0][specimen.parts[frond].vertex].bones[0];
    EXPECT_LT(norm(rig.bones[last].tail - specimen.parts[frond].tip), 0.03);
    EXPECT_LT(norm(rig.bones[last - 3].head - specimen.parts[frond].pivot), 0.03);
    EXPECT_GT(rig.bones[last - 1].head.y, 0.35);
    EXPECT_EQ(rig.bones[last].head, rig.bones[last - 1].tail);
  }
}

TEST(Rig, ALogHasItsOwnRadiusAndMassInAnyUnits) {
  for (const float unit : {1.0F, 100.0F}) {
    Model model;
    add_tube(model.primitives.emplace_back(), {}, {0, 4 * unit, 0}, 0.1F * unit, 0.1F * unit, 32,
             1);
    const Rig rig = make_rig(model, find_parts(model), {.unit_scale = 1 / unit});
    ASSERT_EQ(rig.bones.size(), 5);
    for (std::size_t i = 1; i < 5; ++i) {
      EXPECT_NEAR(rig.bones[i].radius / unit, 0.1, 0.002);
      EXPECT_NEAR(rig.bones[i].mass, 700 * kTurn / 2 * 0.01, 0.2);
    }
  }
}

// A chain of hinges in small angles, from the rig's own numbers: M a'' + C a' + K a = torque.
// Each bone is a rod. Steps are implicit, as in a game's solver.
class Chain {
 public:
  Chain(const Rig& rig, int part) {
    std::copy_if(rig.bones.begin(), rig.bones.end(), std::back_inserter(bones_),
                 [&](const Bone& bone) { return bone.part == part; });
    angles_.resize(bones_.size());
    rates_.resize(bones_.size());
  }

  void step(double push, double dt) {
    const std::size_t n = bones_.size();
    std::vector<std::vector<double>> rows(n, std::vector<double>(n + 1));
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) {
        rows[i][j] = inertia(i, j);
        rows[i][n] += rows[i][j] * rates_[j];
      }
      rows[i][i] += dt * (bones_[i].damping + dt * bones_[i].stiffness);
      rows[i][n] += dt * (push * norm(bones_.back().tail - bones_[i].head) -
                          bones_[i].stiffness * angles_[i]);
    }
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) {
        const double factor = j == i ? 0 : rows[j][i] / rows[i][i];
        for (std::size_t k = 0; k <= n; ++k) {
          rows[j][k] -= factor * rows[i][k];
        }
      }
    }
    for (std::size_t i = 0; i < n; ++i) {
      const double limit = bones_[i].swing_limit * kTurn / 360;
      const double angle = std::clamp(angles_[i] + dt * rows[i][n] / rows[i][i], -limit, limit);
      rates_[i] = (angle - angles_[i]) / dt;
      angles_[i] = angle;
    }
  }

  /// How far a force of one newton holds the tip aside.
  [[nodiscard]] double give() const {
    double sum = 0;
    for (const Bone& bone : bones_) {
      sum += dot(bones_.back().tail - bone.head, bones_.back().tail - bone.head) / bone.stiffness;
    }
    return sum;
  }

  [[nodiscard]] double tip() const {
    double offset = 0;
    for (std::size_t i = 0; i < bones_.size(); ++i) {
      offset += angles_[i] * norm(bones_.back().tail - bones_[i].head);
    }
    return offset;
  }

 private:
  [[nodiscard]] double inertia(std::size_t i, std::size_t j) const {
    double sum = 0;
    for (std::size_t k = std::max(i, j); k < bones_.size(); ++k) {
      const Vec3 rod = bones_[k].tail - bones_[k].head;
      const Vec3 middle = bones_[k].head + rod * 0.5F;
      sum += bones_[k].mass *
             (dot(middle - bones_[i].head, middle - bones_[j].head) + dot(rod, rod) / 12);
    }
    return sum;
  }

  std::vector<Bone> bones_;
  std::vector<double> angles_, rates_;
};

// Holds the first frond aside, lets go, and gives its tip's offset every 1/240 s.
std::vector<double> release(const Model& model, const Plant& plant, const RigOptions& options) {
  const Rig rig = make_rig(model, plant, options);
  const Bone& first = rig.bones[1];
  Chain chain(rig, first.part);
  const double push = 0.01 * plant.parts[first.part].length / chain.give();
  std::vector<double> tips;
  for (int step = -720; step < 720; ++step) {
    chain.step(step < 0 ? push : 0, 1.0 / 240);
    if (step >= 0) {
      tips.push_back(chain.tip());
    }
  }
  return tips;
}

TEST(Rig, APushedChainSettlesBack) {
  for (const test::Sample& sample : test::samples()) {
    const std::vector<double> tips = release(sample.model, sample.plant, {});
    EXPECT_GT(tips[0], 0.005 * sample.plant.parts[0].length) << sample.name;
    for (std::size_t step = 600; step < tips.size(); ++step) {
      ASSERT_LT(std::abs(tips[step]), 0.01 * tips[0]) << sample.name;
    }
  }
}

TEST(Rig, AFrondSwingsAtTheFrequencyAsked) {
  const Model model = fern({}, 0.05F).model;
  const Plant plant = find_parts(model);
  for (const double frequency : {1.0, 3.0}) {
    const auto tips = release(model, plant, {.frequency = frequency, .damping_ratio = 0.15});
    const double half_period = (std::min_element(tips.begin(), tips.end()) - tips.begin()) / 240.0;
    EXPECT_NEAR(0.5 / half_period, frequency, 0.2 * frequency);
  }
  const std::vector<double> damped = release(model, plant, {.damping_ratio = 1});
  EXPECT_GT(*std::min_element(damped.begin(), damped.end()), -0.01 * damped[0]);
}

TEST(Rig, RefusesOptionsOutOfRange) {
  const test::Sample& sample = test::samples()[0];
  for (const RigOptions& options : {RigOptions{.max_bones = 1},
                                    {.max_chain = 0},
                                    {.unit_scale = 0},
                                    {.frequency = NAN},
                                    {.damping_ratio = -1}}) {
    EXPECT_TRUE(test::fails_with(ErrorKind::usage, {},
                                 [&] { make_rig(sample.model, sample.plant, options); }));
  }
  EXPECT_TRUE(test::fails_with(ErrorKind::usage, {"not found in this model"},
                               [&] { make_rig(palm().model, sample.plant); }));
}

SwapChanges walk_to(SwapSet& set, double x, bool at_rest = true) {
  return set.update(std::array{Point{x, 0, 0}}, [&](std::size_t) { return at_rest; });
}

TEST(SwapSet, SwapsInNearestFirstWithinTheBudget) {
  SwapSet set(Points{{2.5, 0, 0}, {-1, 0, 0}, {0, 0, 2}, {0, 9, 0}, {0.5, 0, 0}}, {.budget = 3});
  EXPECT_EQ(walk_to(set, 0).in, (Ids{4, 1, 2}));
  EXPECT_TRUE(walk_to(set, 0).in.empty());
  EXPECT_EQ(set.update({}, {}).out, (Ids{1, 2, 4}));
}

TEST(SwapSet, DoesNotFlickerAtTheRadiusOrAtTheBudget) {
  SwapSet edge(Points{{0, 0, 0}});
  EXPECT_TRUE(walk_to(edge, 3.1).in.empty());
  EXPECT_EQ(walk_to(edge, 2.9).in, Ids{0});
  EXPECT_TRUE(walk_to(edge, 3.9).out.empty());
  EXPECT_EQ(walk_to(edge, 4.1).out, Ids{0});

  SwapSet pair(Points{{-1, 0, 0}, {1, 0, 0}}, {.budget = 1});
  EXPECT_EQ(walk_to(pair, -0.1).in, Ids{0});
  EXPECT_TRUE(walk_to(pair, 0.4).in.empty());
  const SwapChanges changes = walk_to(pair, 0.6);
  EXPECT_EQ(changes.out, Ids{0});
  EXPECT_EQ(changes.in, Ids{1});
}

TEST(SwapSet, HoldsAnInstanceUntilItRests) {
  SwapSet set(Points{{0, 0, 0}, {50, 0, 0}}, {.budget = 1});
  walk_to(set, 0);
  const SwapChanges held = walk_to(set, 50, false);
  EXPECT_TRUE(held.in.empty() && held.out.empty());
  EXPECT_EQ(walk_to(set, 50).out, Ids{0});
  EXPECT_EQ(set.active(), Ids{1});
}

TEST(SwapSet, MatchesASearchOfEveryInstance) {
  std::mt19937 random(9);  // NOLINT: the same cases each run.
  const auto near = [&] { return static_cast<float>(random() % 4000) / 100 - 20; };
  Instances instances{
      .clusters = {{.count = 600, .origin = {5e6, 0, -8}},
                   {.layer = 1, .first = 600, .count = 100, .origin = {5e6, 0, -8}}}};
  for (int i = 0; i < 700; ++i) {
    instances.positions.push_back({near(), near() / 20, near()});
  }
  SwapSet set(instances, {.hysteresis = 0, .budget = 12},
              [](const Cluster& c) { return c.layer == 0; });
  std::set<std::size_t> host;
  for (int frame = 0; frame < 100; ++frame) {
    const std::array<Point, 2> actors{
        {{5e6 + near() + 0.003, 0, near() - 8.007}, {5e6 + frame / 7.0, 0, -8}}};
    const SwapChanges changes = set.update(actors, {});
    for (const std::size_t index : changes.out) {
      ASSERT_EQ(host.erase(index), 1);
    }
    for (const std::size_t index : changes.in) {
      ASSERT_TRUE(host.insert(index).second);
    }
    std::set<std::pair<double, std::size_t>> by_distance;
    for (std::size_t i = 0; i < 600; ++i) {
      const Vec3 p = instances.positions[i];
      const auto to = [&](const Point& a) {
        return std::hypot(a.x - 5e6 - p.x, double{p.y}, a.z + 8 - p.z);
      };
      by_distance.emplace(std::min(to(actors[0]), to(actors[1])), i);
    }
    std::set<std::size_t> wanted;
    for (auto next = by_distance.begin(); next->first <= 3 && wanted.size() < 12; ++next) {
      wanted.insert(next->second);
    }
    ASSERT_EQ(host, wanted);
  }
}

TEST(SwapSet, RefusesWhatIsNotFinite) {
  EXPECT_TRUE(test::fails_with(ErrorKind::usage, {"radius"}, [] {
    return SwapSet(Points{{0, 0, 0}}, {.radius = 0});
  }));
  SwapSet set(Points{{0, 0, 0}});
  EXPECT_TRUE(test::fails_with(ErrorKind::usage, {"actor"}, [&] { walk_to(set, NAN); }));
}

}  // namespace
}  // namespace strew::synthetic
