// A phase is a byte. Its high four bits are the part's own and its low four are its limb's, so that
// one channel lets each leaf flutter alone and still swing with its branch.

#include "bake/plant/pieces.hpp"
#include "base/hash.hpp"

namespace strew::bake::plant {
namespace {

constexpr int kSlots = 16;
constexpr std::size_t kWindow = 32;  // Parts either way along a curve that a part may be near.

// Sorts parts along a curve that keeps most near ones together. `shift` moves its seams.
void sort_by_place(std::vector<Index>& parts, const std::vector<Vec3>& places, Index shift) {
  Bounds box{places[0], places[0]};
  for (const Vec3 place : places) {
    box = including(box, place);
  }
  const float size = distance(box.min, box.max);
  std::vector<std::pair<Index, Index>> keyed;
  keyed.reserve(parts.size());
  for (const Index part : parts) {
    const Vec3 at = places[part] - box.min;
    const auto cell = [&](float x) { return static_cast<Index>(share(x, size) * 682) + shift; };
    Index key = 0;
    for (Index bit = 10; bit-- > 0;) {
      for (const Index coordinate : {cell(at.x), cell(at.y), cell(at.z)}) {
        key = key * 2 + ((coordinate >> bit) & 1U);
      }
    }
    keyed.emplace_back(key, part);
  }
  std::sort(keyed.begin(), keyed.end());
  std::transform(keyed.begin(), keyed.end(), parts.begin(), [](auto pair) { return pair.second; });
}

// Gives each of `parts` the slot that the parts near it use least, and are farthest from.
std::vector<int> spread_slots(std::vector<Index> parts, const std::vector<Vec3>& places,
                              std::uint64_t purpose) {
  std::vector<Index> shifted = parts;
  sort_by_place(parts, places, 0);
  sort_by_place(shifted, places, 341);
  std::vector<std::size_t> place_in_shifted(places.size());
  for (std::size_t i = 0; i < shifted.size(); ++i) {
    place_in_shifted[shifted[i]] = i;
  }
  std::vector<int> slots(places.size(), -1);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::array<float, kSlots> nearest;
    nearest.fill(kFar);
    const auto look_around = [&](const std::vector<Index>& curve, std::size_t at) {
      for (std::size_t j = at - std::min(at, kWindow); j < std::min(at + kWindow, curve.size());
           ++j) {
        if (const int slot = slots[curve[j]]; slot >= 0) {
          const Vec3 apart = places[parts[i]] - places[curve[j]];
          nearest[slot] = std::min(nearest[slot], dot(apart, apart));
        }
      }
    };
    look_around(parts, i);
    look_around(shifted, place_in_shifted[parts[i]]);
    const auto first = static_cast<int>(hash_combine(purpose, i) % kSlots);
    std::pair<float, float> most_room{-1, -1};
    for (int step = 0; step < kSlots; ++step) {
      const int slot = (first + step) % kSlots;
      const float beside =
          std::min(nearest[(slot + 1) % kSlots], nearest[(slot + kSlots - 1) % kSlots]);
      const std::pair room{nearest[slot] == kFar ? kFar : std::min(nearest[slot], 4 * beside),
                           beside};
      if (room > most_room) {
        most_room = room;
        slots[parts[i]] = slot;
      }
    }
  }
  return slots;
}

}  // namespace

void choose_phases(std::vector<PlantPart>& parts) {
  const auto starts_limb = [&](const PlantPart& part) {
    return part.parent < 0 || parts[part.parent].kind == PartKind::trunk;
  };
  const auto is_leaflet = [&](const PlantPart& part) {
    return part.parent >= 0 && !is_wood(parts[part.parent].kind);
  };
  std::vector<Vec3> places;
  std::vector<Index> owners, limbs;
  for (Index index = 0; index < parts.size(); ++index) {
    const PlantPart& part = parts[index];
    places.push_back(part.pivot + part.direction * (part.length / 2));
    if (!is_leaflet(part)) {
      owners.push_back(index);
    }
    if (starts_limb(part)) {
      limbs.push_back(index);
    }
  }
  std::vector<int> own = spread_slots(std::move(owners), places, 1);
  std::vector<int> limb = spread_slots(std::move(limbs), places, 2);
  for (Index index = 0; index < parts.size(); ++index) {
    PlantPart& part = parts[index];
    own[index] = is_leaflet(part) ? own[part.parent] : own[index];
    limb[index] = starts_limb(part) ? limb[index] : limb[part.parent];
    part.phase = static_cast<float>(own[index] * kSlots + limb[index]) / 255;
  }
}

}  // namespace strew::bake::plant
