#include "world/write_behind.hpp"

#include <utility>

#include "base/platform.hpp"

namespace strew::world {
namespace {

constexpr std::uint64_t kLeastFile = 1U << 17U;  // A smaller one is not worth a trip to the disk.
constexpr std::uint64_t kMostPendingBytes = 1U
                                            << 25U;  // On their way. A smaller build is left alone.
// A slow disk is waited for during one part in this many of the build, and is then left behind.
constexpr int kPatience = 5;

}  // namespace

void WriteBehind::add(const std::filesystem::path& path, std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  if (bytes < kLeastFile || (all_bytes_ += bytes) <= kMostPendingBytes) {
    return;
  }
  while (bytes_on_their_way_ > kMostPendingBytes) {
    const File oldest = std::move(on_their_way_.front());
    on_their_way_.pop_front();
    bytes_on_their_way_ -= oldest.bytes;
    const Clock::time_point before = Clock::now();
    const bool wait = waited_ * kPatience < before - start_;
    lock.unlock();
    platform::release_pages(oldest.path, wait);
    lock.lock();
    waited_ += wait ? Clock::now() - before : Clock::duration{};
  }
  on_their_way_.push_back({path, bytes});
  bytes_on_their_way_ += bytes;
  lock.unlock();
  platform::release_pages(path, false);
}

}  // namespace strew::world
