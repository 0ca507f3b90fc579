// The versions of a live world, for the pages that wait on them.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "commands/live/snapshot.hpp"

namespace strew::live {

/// Where a version differs from the one before it; nothing if that could be anywhere.
using Stale = std::optional<std::vector<LayerChanges>>;

/// Threads can share it.
class Feed {
 public:
  /// `status` holds the members that each answer of await() is to have.
  void publish(std::shared_ptr<const Snapshot> world, Json status, Stale stale);

  [[nodiscard]] std::shared_ptr<const Snapshot> world() const;
  [[nodiscard]] std::uint64_t version() const;

  /// The status, with what is stale since `seen`. While that is the current version, it waits for
  /// the next, but for no more than 20 seconds.
  [[nodiscard]] Json await(std::optional<std::uint64_t> seen) const;

  /// Ends every wait, now and from now on.
  void close();

 private:
  [[nodiscard]] Json stale_since(std::optional<std::uint64_t> seen) const;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::shared_ptr<const Snapshot> world_;
  Json status_;
  std::uint64_t version_ = 0;
  std::deque<Stale> stale_;  // Of the latest versions, the newest last.
  bool closed_ = false;
};

/// As the page is told of errors and warnings.
Json message_json(const Message& message);
Json messages_json(const Warnings& warnings);

}  // namespace strew::live
