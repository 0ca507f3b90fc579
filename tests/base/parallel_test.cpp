// Ordered jobs: their order, and how a run ends early.

#include "base/parallel.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <thread>
#include <vector>

#include "strew/scatter.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

void run_jobs(std::size_t threads, int count, const std::function<void(int)>& work,
              const Control* control = nullptr, std::vector<int>* finished = nullptr) {
  std::vector<int> jobs(slot_count(threads));
  int started = 0;
  run_in_order(threads, {[&](std::size_t slot) { return (jobs[slot] = started++) < count; },
                         [&](std::size_t slot, std::size_t /*worker*/) { work(jobs[slot]); },
                         [&](std::size_t slot) {
                           if (finished != nullptr) {
                             finished->push_back(jobs[slot]);
                           }
                         },
                         control, [] { return 0.5; }});
}

[[noreturn]] void work_for_ever(int /*job*/) {
  for (;;) {
    check_cancelled();
    std::this_thread::yield();
  }
}

// Returns once two threads are in it.
void meet(std::atomic<int>& arrived) {
  arrived.fetch_add(1, std::memory_order_relaxed);
  while (arrived.load(std::memory_order_relaxed) < 2) {
    std::this_thread::yield();
  }
}

TEST(Jobs, FinishInTheOrderThatTheyStarted) {
  std::vector<int> wanted(500);
  std::iota(wanted.begin(), wanted.end(), 0);
  for (const std::size_t threads : {1, 2, 7}) {
    std::vector<int> finished;
    run_jobs(
        threads, 500, [](int /*job*/) { std::this_thread::yield(); }, nullptr, &finished);
    EXPECT_EQ(finished, wanted);
  }
}

TEST(Jobs, AreCancelledWhileTheyWork) {
  for (const std::size_t threads : {1, 3}) {
    int calls = 0;
    const Control control{.progress = [&](double /*done*/) { return ++calls < 2; }};
    EXPECT_TRUE(fails_with(ErrorKind::cancelled, {},
                           [&] { run_jobs(threads, 9, work_for_ever, &control); }));
    EXPECT_EQ(calls, 2);
  }
}

TEST(Jobs, OfAnInnerRunAreCancelledWithTheOuter) {
  const Control control{.progress = [](double /*done*/) { return false; }};
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, {}, [&] {
    run_jobs(
        2, 2, [](int /*job*/) { run_jobs(1, 1, work_for_ever); }, &control);
  }));
}

TEST(Jobs, EndWithTheErrorOfAnother) {
  std::atomic<int> arrived = 0;
  EXPECT_TRUE(fails_with(ErrorKind::input, {"the cause"}, [&] {
    run_jobs(3, 2, [&](int job) {
      meet(arrived);
      if (job == 1) {
        throw Error(ErrorKind::input, "", "the cause", "");
      }
      work_for_ever(job);
    });
  }));
}

// scripts/prove.py runs this, to see that TSan can find a race between our jobs.
TEST(Jobs, DISABLED_PlantedRace) {
  std::atomic<int> arrived = 0;
  int unguarded = 0;
  run_jobs(3, 2, [&](int /*job*/) {
    meet(arrived);
    ++unguarded;
  });
  EXPECT_GT(unguarded, 0);
}

}  // namespace
}  // namespace strew::test
