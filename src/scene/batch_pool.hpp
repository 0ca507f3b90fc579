// The batches that threads fill and the sink reads.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>

#include "strew/layout.hpp"

namespace strew {

/// Gives a thread the batch that it used last, if that is free: its memory is then in that core's
/// cache, where another core's would have to be fetched line by line.
class BatchPool {
 public:
  /// `most` are ever taken at once.
  explicit BatchPool(std::size_t most) : free_(most) {}

  /// `user` stands for the calling thread.
  Instances& take(const void* user) {
    const std::lock_guard lock(mutex_);
    auto batch = std::find_if(free_.begin(), free_.end(),
                              [&](const Batch& one) { return one.user == user; });
    batch = batch != free_.end() ? batch : std::prev(free_.end());
    batch->user = user;
    taken_.splice(taken_.end(), free_, batch);
    return batch->instances;
  }

  void give_back(const Instances& instances) {
    const std::lock_guard lock(mutex_);
    free_.splice(free_.begin(), taken_,
                 std::find_if(taken_.begin(), taken_.end(),
                              [&](const Batch& one) { return &one.instances == &instances; }));
  }

 private:
  struct Batch {
    Instances instances;
    const void* user = nullptr;
  };

  std::mutex mutex_;
  std::list<Batch> free_;  // The last to come back is first.
  std::list<Batch> taken_;
};

}  // namespace strew
