// What the benchmark programs share.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <string_view>
#include <vector>

namespace strew::bench {

/// The median wall time of `work`, in seconds.
template <class Work>
double median_seconds(int repeats, const Work& work) {
  std::vector<double> times;
  for (int i = 0; i < repeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Prints a ratio beside the most that it may be, and returns whether it holds.
inline bool at_most(std::string_view what, double ratio, double limit) {
  fmt::print("{}: {:.3g} (target: at most {:g}) {}\n", what, ratio, limit,
             ratio <= limit ? "met" : "MISSED");
  return ratio <= limit;
}

}  // namespace strew::bench
