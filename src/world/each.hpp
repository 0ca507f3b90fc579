// A parallel loop with progress and cancellation.
#pragma once

#include <functional>

#include "core/parallel.hpp"
#include "strew/scatter.hpp"

namespace strew::world {

/// Calls `work(index, worker)` for each index below `count`. Workers are numbered below
/// thread_count(control.threads).
inline void for_each_index(std::size_t count, const Control& control,
                           const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t threads = count > 1 ? thread_count(control.threads) : 1;
  std::vector<std::size_t> indices(slot_count(threads));
  std::size_t started = 0;
  double done = 0;
  run_in_order(threads, {[&](std::size_t slot) { return (indices[slot] = started++) < count; },
                         [&](std::size_t slot, std::size_t worker) { work(indices[slot], worker); },
                         [&](std::size_t /*slot*/) { ++done; }, &control,
                         [&] { return done / static_cast<double>(count); }});
}

}  // namespace strew::world
