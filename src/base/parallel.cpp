#include "base/parallel.hpp"

#include <oneapi/tbb/cache_aligned_allocator.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "strew/scatter.hpp"

namespace strew {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kLongestSilence{50};

// Gives a thread-local variable a value for the length of a scope.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

// What a nested loop on this thread may use; 0 outside a run.
thread_local std::size_t inherited_threads = 0;

// Calls the jobs of one run, and lets those at work hear that it has ended.
class Run {
 public:
  Run(const OrderedJobs& jobs, std::size_t threads)
      : jobs_(jobs),
        threads_(jobs.control != nullptr ? thread_count(jobs.control->threads) : threads) {}

  void work(std::size_t slot, std::size_t worker) {
    const Override run(current, this);
    const Override threads(inherited_threads, threads_);
    try {
      jobs_.work(slot, worker);
    } catch (...) {
      fail();
    }
  }

  void finish(std::size_t slot) {
    const std::lock_guard lock(reporting_);
    const Override threads(inherited_threads, threads_);
    try {
      rethrow_failure();
      jobs_.finish(slot);
      report();
    } catch (...) {
      fail();
    }
  }

  void check() {
    rethrow_failure();
    if (!has_callback()) {
      if (outer_ != nullptr) {
        outer_->check();
      }
      return;
    }
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (lock && Clock::now() - reported_ > kLongestSilence) {
      try {
        rethrow_failure();
        report();
      } catch (...) {
        fail();
      }
    }
  }

  // The run for which this thread is doing a job.
  static inline thread_local Run* current = nullptr;

 private:
  [[nodiscard]] bool has_callback() const {
    return jobs_.control != nullptr && jobs_.control->progress;
  }

  void report() {
    if (has_callback()) {
      const Override<Run*> none(current, nullptr);  // The callback may use the library too.
      report_progress(*jobs_.control, jobs_.share_done());
      reported_ = Clock::now();
    }
  }

  // Every thread throws the first failure, so it does not matter whose reaches the caller.
  [[noreturn]] void fail() {
    {
      const std::lock_guard lock(failing_);
      if (!failed_) {
        failure_ = std::current_exception();
        failed_ = true;
      }
    }
    std::rethrow_exception(failure_);
  }

  void rethrow_failure() const {
    if (failed_) {
      std::rethrow_exception(failure_);
    }
  }

  const OrderedJobs& jobs_;
  std::size_t threads_;
  Run* outer_ = current;  // Whose job started this run.
  std::mutex reporting_, failing_;
  Clock::time_point reported_ = Clock::now();
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
};

// TBB 2022 deadlocks if memory runs out while it starts, so this throws first.
void require_memory_to_start() {
  constexpr std::size_t kBytes = std::size_t{1} << 19U;
  tbb::cache_aligned_allocator<char> allocator;
  allocator.deallocate(allocator.allocate(kBytes), kBytes);
}

}  // namespace

void report_progress(const Control& control, double share) {
  if (control.progress && !control.progress(share)) {
    throw Error(ErrorKind::cancelled, "", "cancelled", "");
  }
}

void check_cancelled() {
  if (Run::current != nullptr) {
    Run::current->check();
  }
}

std::size_t thread_count(int requested) {
  constexpr int kMostThreads = 1024;
  return requested > 0 ? std::min(requested, kMostThreads)
                       : tbb::this_task_arena::max_concurrency();
}

void run_in_order(std::size_t threads, const OrderedJobs& jobs) {
  Run run(jobs, threads);
  if (threads == 1) {
    while (jobs.start(0)) {
      run.work(0, 0);
      run.finish(0);
    }
    return;
  }
  [[maybe_unused]] static const bool can_start = (require_memory_to_start(), true);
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
    run.work(slot, tbb::this_task_arena::current_thread_index());
    return slot;
  };
  const auto finish = [&](std::size_t slot) { run.finish(slot); };
  using tbb::filter_mode;
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    tbb::parallel_pipeline(
        slot_count(threads),
        tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, start) &
            tbb::make_filter<std::size_t, std::size_t>(filter_mode::parallel, work) &
            tbb::make_filter<std::size_t, void>(filter_mode::serial_in_order, finish));
  });
}

void parallel_for(std::size_t count, const Control& control,
                  const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t threads = count > 1 ? thread_count(control.threads) : 1;
  // Jobs finish in order, so each takes several indices: one slow index then holds up no thread.
  const std::size_t in_a_job = std::clamp<std::size_t>(count / (32 * threads), 1, 256);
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

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  parallel_for(count, {.threads = static_cast<int>(inherited_threads)},
               [&](std::size_t index, std::size_t /*worker*/) { work(index); });
}

void with_control(const Control& control, const std::function<void(std::atomic<double>&)>& body) {
  std::atomic<double> share = 0;
  bool started = false;
  run_in_order(1,
               {[&](std::size_t /*slot*/) { return !std::exchange(started, true); },
                [&](std::size_t /*slot*/, std::size_t /*worker*/) { body(share); },
                [&](std::size_t /*slot*/) { share = 1; }, &control, [&] { return share.load(); }});
}

}  // namespace strew
