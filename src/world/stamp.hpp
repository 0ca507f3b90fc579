// Telling that a file has not changed, without reading it.
#pragma once

#include <chrono>

#include "base/platform.hpp"
#include "world/digest.hpp"

namespace strew::world {

inline std::uint64_t hash_of(const platform::Stamp& stamp) {
  return Digest(stamp.size, stamp.identity, stamp.written.count(), stamp.changed.count()).value();
}

/// Whether a file's `time` was already past at `moment`, so that any write since has moved it.
/// File systems tick every few milliseconds, or else in steps of up to two whole seconds.
inline bool is_settled(std::chrono::nanoseconds time,
                       std::chrono::system_clock::time_point moment) {
  using std::chrono::milliseconds;
  const bool coarse = time % std::chrono::seconds(1) == std::chrono::nanoseconds(0);
  return time + milliseconds(coarse ? 2100 : 25) < moment.time_since_epoch();
}

}  // namespace strew::world
