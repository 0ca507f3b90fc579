// Transforms, the R-trees and the parallel loop, against plain versions of each.

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "base/parallel.hpp"
#include "math/rtree.hpp"
#include "math/vector.hpp"
#include "strew/scatter.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

TEST(Rotations, TurnAnticlockwiseAndAgreeWithTheirMatrices) {
  const Quat quarter = turned({}, {0, 1, 0}, 90);
  EXPECT_LT(length(rotated(quarter, {1, 0, 0}) - Point{0, 0, -1}), 1e-6);
  const Quat both = turned(quarter, {1, 0, 0}, 90);
  EXPECT_LT(length(rotated(both, {1, 0, 0}) - Point{0, 1, 0}), 1e-6);
  const std::array<double, 16> expected{0, 2, 0, 0, 0, 0, 3, 0, 4, 0, 0, 0, 5, 6, 7, 1};
  const std::array<double, 16> matrix = instance_matrix({5, 6, 7}, both, {2, 3, 4});
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    EXPECT_NEAR(matrix[i], expected[i], 1e-6) << i;
  }
}

TEST(RTree, FindsAndCountsWhatASearchOfEveryBoxDoes) {
  std::mt19937 random(1);
  const auto any_box = [&](std::uint32_t side) {
    const std::int64_t x = static_cast<std::int64_t>(random() % 1000) - 500;
    const std::int64_t z = static_cast<std::int64_t>(random() % 1000) - 500;
    return Box{x, z, x + 1 + static_cast<std::int64_t>(random() % side),
               z + 1 + static_cast<std::int64_t>(random() % side)};
  };
  for (const int count : {0, 1, 8, 9, 700}) {
    std::vector<BoxTree<int>::Entry> entries;
    for (int i = 0; i < count; ++i) {
      entries.push_back({{any_box(40), {1}}, i});
    }
    const BoxTree<int> tree(entries);
    for (int query = 0; query < 50; ++query) {
      const Box box = any_box(900);
      std::multiset<int> expected;
      for (const auto& entry : entries) {
        const Box& own = entry.bounds;
        if (own.x0 < box.x1 && box.x0 < own.x1 && own.z0 < box.z1 && box.z0 < own.z1) {
          expected.insert(entry.item);
        }
      }
      std::multiset<int> found;
      tree.for_each(box, [&](int item) { found.insert(item); });
      EXPECT_EQ(found, expected);
      ItemCount total;
      tree.sum(box, total, [](int /*item*/) { return true; });
      EXPECT_EQ(total.count, expected.size());
    }
  }
}

TEST(ParallelFor, ANestedLoopHasTheThreadsOfItsRun) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::vector<int> visits(20000);
  with_control({.threads = 1}, [&](std::atomic<double>& /*share*/) {
    parallel_for(visits.size(), [&](std::size_t index) {
      const std::lock_guard lock(mutex);
      threads.insert(std::this_thread::get_id());
      ++visits[index];
    });
  });
  EXPECT_EQ(threads, std::set{std::this_thread::get_id()});
  EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
}

TEST(ParallelFor, ANestedLoopEndsWhenItsRunIsCancelled) {
  const Control control{.threads = 3, .progress = [](double /*share*/) { return false; }};
  const auto endless = [](std::atomic<double>& /*share*/) {
    parallel_for(std::size_t{1} << 50U, [](std::size_t /*index*/) {});
  };
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, {}, [&] { with_control(control, endless); }));
}

}  // namespace
}  // namespace strew::test
