#include "core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <optional>

namespace strew {

std::size_t thread_count(int requested) {
  constexpr int kMostThreads = 1024;
  return requested > 0 ? std::min(requested, kMostThreads)
                       : tbb::this_task_arena::max_concurrency();
}

void run_in_order(std::size_t threads, const OrderedJobs& jobs) {
  if (threads == 1) {
    while (jobs.start(0)) {
      jobs.work(0, 0);
      jobs.finish(0);
    }
    return;
  }
  // TBB starts no more threads than there are cores unless it is told to.
  std::optional<tbb::global_control> more_threads;
  if (threads > thread_count(0)) {
    more_threads.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  std::size_t started = 0;
  const auto start = [&](tbb::flow_control& flow) {
    const std::size_t slot = started++ % slot_count(threads);
    if (!jobs.start(slot)) {
      flow.stop();
    }
    return slot;
  };
  const auto work = [&](std::size_t slot) {
    jobs.work(slot, tbb::this_task_arena::current_thread_index());
    return slot;
  };
  using tbb::filter_mode;
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    tbb::parallel_pipeline(
        slot_count(threads),
        tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, start) &
            tbb::make_filter<std::size_t, std::size_t>(filter_mode::parallel, work) &
            tbb::make_filter<std::size_t, void>(filter_mode::serial_in_order, jobs.finish));
  });
}

}  // namespace strew
