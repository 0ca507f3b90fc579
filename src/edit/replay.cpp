#include "edit/replay.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "math/rtree.hpp"
#include "pattern/candidates.hpp"
#include "recipe/describe.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

// Tells the two sorts of IdKind::by_hand apart.
constexpr std::uint64_t kAliasBit = std::uint64_t{1} << 60U;

bool mixes_patterns(const std::vector<HandEntry>& entries, std::uint64_t fingerprint) {
  return std::any_of(entries.begin(), entries.end(), [&](const HandEntry& entry) {
    return entry.records != nullptr &&
           std::any_of(entry.records->instances.begin(), entry.records->instances.end(),
                       [&](const auto& record) { return record.name.fingerprint != fingerprint; });
  });
}

class Replayer {
 public:
  Replayer(Replay& state, bool tracks_owners) : state_(state), tracks_owners_(tracks_owners) {}

  void apply(const auto& /*other*/, const HandEntry& /*entry*/) {}

  void apply(const Records& records, const HandEntry& entry) {
    for (const InstanceRecord& record : records.instances) {
      take(record.name);
      claim(record.name, false);
      state_.by_hand[key_of(record.name)] = {&record, &records, &records.assets[record.asset],
                                             entry.index, entry.slot};
    }
  }

  void apply(const Deletion& deletion, const HandEntry& /*entry*/) {
    for (const InstanceName& name : deletion.instances) {
      take(name);
      state_.by_hand.erase(key_of(name));
    }
  }

  void apply(const AssetChange& change, const HandEntry& /*entry*/) {
    for (auto& [key, pin] : state_.by_hand) {
      if (asset_name(*pin.logged_asset) == change.asset) {
        pin.logged_asset = change.replacement.get();
      }
    }
    std::erase_if(state_.by_hand,
                  [](const auto& one) { return one.second.logged_asset == nullptr; });
  }

  void apply(const Lock& lock, const HandEntry& entry) {
    const Box box = Box::of(lock.region);
    cover({box, true, entry.index});
    if (entry.records == nullptr) {
      return;
    }
    for (const InstanceRecord& record : entry.records->instances) {
      claim(record.name, true);
      state_.locked.push_back({&record, entry.records, &entry.records->assets[record.asset],
                               entry.index, entry.slot, true});
    }
  }

  void apply(const Unlock& unlock, const HandEntry& /*entry*/) {
    constexpr double kFar = 2 * kFarthestPosition;
    cover({Box::of(unlock.region.value_or(Region{-kFar, -kFar, kFar, kFar})), false});
  }

 private:
  void take(const InstanceName& name) {
    if (name.from) {
      state_.taken[key_of(name)] = &name;
    }
  }

  void claim(const InstanceName& name, bool by_lock) {
    if (tracks_owners_ && !is_added_id(name.id)) {
      Replay::Owner& owner =
          state_.owners.try_emplace(name.id, Replay::Owner{name.fingerprint, true}).first->second;
      owner.by_lock = owner.by_lock && (by_lock || owner.fingerprint != name.fingerprint);
    }
  }

  void release(const InstanceName& name) {
    const auto found = state_.owners.find(name.id);
    if (found != state_.owners.end() && found->second.by_lock &&
        found->second.fingerprint == name.fingerprint) {
      state_.owners.erase(found);
    }
  }

  void cover(const LockZone& zone) {
    std::erase_if(state_.locked, [&](const Pin& pin) {
      // One lock has two sets of records for a layer to which another's were carried over.
      const bool covered =
          overlap(box_at(pin.record->at), zone.box) && !(zone.locked && pin.index == zone.index);
      if (covered && !zone.locked) {
        release(pin.record->name);
      }
      return covered;
    });
    std::vector<LockZone>& zones = state_.zones;
    std::erase_if(zones, [&](const LockZone& old) { return old.box.cut_to(zone.box) == old.box; });
    if (zone.locked || !zones.empty()) {
      zones.push_back(zone);
    }
  }

  Replay& state_;
  bool tracks_owners_;
};

}  // namespace

const LockZone* lock_over(const std::vector<LockZone>& zones, std::int64_t x, std::int64_t z) {
  const auto latest = std::find_if(zones.rbegin(), zones.rend(),
                                   [&](const LockZone& zone) { return zone.box.contains(x, z); });
  return latest != zones.rend() && latest->locked ? &*latest : nullptr;
}

std::uint64_t added_id(std::uint64_t hash) { return make_id(IdKind::by_hand, hash & ~kAliasBit); }

bool is_added_id(std::uint64_t id) { return id == added_id(id); }

std::uint64_t alias_id(std::uint64_t id, std::uint64_t fingerprint) {
  return make_id(IdKind::by_hand, hash_combine(fingerprint, id) | kAliasBit);
}

InstanceKey key_of(const InstanceName& name) {
  return {name.id, is_added_id(name.id) ? 0 : name.fingerprint};
}

Replay replay_hand_edits(const std::vector<HandEntry>& entries, std::uint64_t fingerprint) {
  Replay state;
  Replayer replayer(state, mixes_patterns(entries, fingerprint));
  for (const HandEntry& entry : entries) {
    std::visit([&](const auto& action) { replayer.apply(action, entry); }, entry.edit->action);
  }
  return state;
}

}  // namespace strew
