// What a layer's hand edits and locks come to, by names alone.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "math/box.hpp"
#include "strew/editor.hpp"

namespace strew {

/// An edit other than a stroke, as it bears on one layer.
struct HandEntry {
  const Edit* edit = nullptr;        ///< Kept alive by the log.
  std::size_t index = 0;             ///< Its index there.
  const Records* records = nullptr;  ///< Its records for this layer, if it has any.
  std::uint32_t slot = 0;            ///< Which of the layers that it names this is.
};

/// An instance that stands from its record.
struct Pin {
  const InstanceRecord* record = nullptr;
  const Records* records = nullptr;
  const Asset* logged_asset = nullptr;  ///< After any replacement.
  std::size_t index = 0;                ///< Of its edit, in the log.
  std::uint32_t slot = 0;               ///< As in HandEntry.
  bool locked = false;
};

/// The latest zone over a point says whether it is locked.
struct LockZone {
  Box box;
  bool locked = false;
  std::size_t index = 0;  ///< Of its edit, in the log.
};

/// Null unless the point is locked.
const LockZone* lock_over(const std::vector<LockZone>& zones, std::int64_t x, std::int64_t z);
inline bool is_locked(const std::vector<LockZone>& zones, std::int64_t x, std::int64_t z) {
  return lock_over(zones, x, z) != nullptr;
}

/// The id of an instance that no pattern made. It means the same under any fingerprint.
std::uint64_t added_id(std::uint64_t hash);
bool is_added_id(std::uint64_t id);

/// The id that an instance shows when one of another pattern, held by a record, has its own.
std::uint64_t alias_id(std::uint64_t id, std::uint64_t fingerprint);

/// The id, then the fingerprint if the id depends on one.
using InstanceKey = std::pair<std::uint64_t, std::uint64_t>;
InstanceKey key_of(const InstanceName& name);

struct Replay {
  struct Owner {
    std::uint64_t fingerprint;
    bool by_lock;
  };

  std::map<InstanceKey, Pin> by_hand;
  std::map<InstanceKey, const InstanceName*>
      taken;  ///< Out of the pattern: deleted, or now in `by_hand`.
  std::vector<Pin> locked;
  std::vector<LockZone> zones;
  /// The pattern whose instance keeps each recorded id: the first to be recorded with it. Empty
  /// while every record is of the present pattern.
  std::unordered_map<std::uint64_t, Owner> owners;
};

Replay replay_hand_edits(const std::vector<HandEntry>& entries, std::uint64_t fingerprint);

}  // namespace strew
