// All of the library's threads. Nothing else calls TBB, so all work honours Control.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace strew {

struct Control;

/// Throws if the control's callback asks to stop.
void report_progress(const Control& control, double share);

/// The number of threads that a request stands for: 0 is every core.
std::size_t thread_count(int requested);

/// A stream of jobs. Each has a slot, a number below `slot_count(threads)` that no other job has
/// until it is finished, so the caller can keep its data in a small array.
struct OrderedJobs {
  /// Prepares the next job, or returns false when there is none. One call at a time.
  std::function<bool(std::size_t slot)> start;
  /// Many at once; `worker`, below `threads`, belongs to the calling thread.
  std::function<void(std::size_t slot, std::size_t worker)> work;
  /// One call at a time, in the order that the jobs started.
  std::function<void(std::size_t slot)> finish;
  /// If set, it is told `share_done()` after each `finish`, and now and then during a long job.
  const Control* control = nullptr;
  std::function<double()> share_done;
};

/// The spare ones keep a few threads busy while one `finish` is slow.
constexpr std::size_t slot_count(std::size_t threads) { return threads == 1 ? 1 : 2 * threads + 4; }

/// Returns when every job is finished. An exception from any of them ends the run, and is rethrown.
void run_in_order(std::size_t threads, const OrderedJobs& jobs);

/// Calls `work(index, worker)` for each index below `count`, in any order, with the control's
/// threads, progress and cancelling. Workers are numbered below thread_count(control.threads).
void parallel_for(std::size_t count, const Control& control,
                  const std::function<void(std::size_t index, std::size_t worker)>& work);

/// The same for a loop deep inside other work: it has the threads of the run that this thread is
/// working for, and ends if that is cancelled. Outside any run it uses every core.
void parallel_for(std::size_t count, const std::function<void(std::size_t index)>& work);

/// Calls `body` on this thread as a run, so that the loops inside it honour `control`. Progress is
/// whatever `body` last stored in `share`, and 1 at the end.
void with_control(const Control& control,
                  const std::function<void(std::atomic<double>& share)>& body);

/// For loops that can keep a job busy for long. It throws if the run that this thread is working
/// for has been cancelled or has failed, and does nothing outside a run.
void check_cancelled();

}  // namespace strew
