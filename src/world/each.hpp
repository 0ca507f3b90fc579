// A parallel loop with progress and cancellation.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>

#include "base/parallel.hpp"
#include "strew/scatter.hpp"

namespace strew::world {

/// Calls `work(index, worker)` for each index below `count`. Workers are numbered below
/// thread_count(control.threads).
inline void for_each_index(std::size_t count, const Control& control,
                           const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t threads = count > 1 ? thread_count(control.threads) : 1;
  // Jobs finish in order, so each takes several indices: one slow index then holds up no thread.
  const std::size_t in_a_job = std::clamp<std::size_t>(count / (32 * threads), 1, 16);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  const auto job = [&](std::size_t /*slot*/, std::size_t worker) {
    for (std::size_t n = 0, index = 0; n < in_a_job && (index = next++) < count; ++n) {
      check_cancelled();
      work(index, worker);
      ++done;
    }
  };
  run_in_order(threads, {[&](std::size_t /*slot*/) { return next < count; }, job,
                         [](std::size_t /*slot*/) {}, &control,
                         [&] { return static_cast<double>(done) / static_cast<double>(count); }});
}

}  // namespace strew::world
