// Passes a large build's files through a few megabytes of the system's file cache. Gigabytes that
// nobody reads would push the inputs out of it, and on a virtual machine fresh pages for them can
// cost more than all the placing.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>

namespace strew::world {

/// Threads can share it.
class WriteBehind {
 public:
  /// For a file that has just been written, and will not be read soon.
  void add(const std::filesystem::path& path, std::uint64_t bytes);

 private:
  using Clock = std::chrono::steady_clock;
  struct File {
    std::filesystem::path path;
    std::uint64_t bytes = 0;
  };

  std::mutex mutex_;
  std::deque<File> on_their_way_;
  std::uint64_t all_bytes_ = 0, bytes_on_their_way_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::duration waited_{};
};

}  // namespace strew::world
