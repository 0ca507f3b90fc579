// The records alone say what rests on what, so a pile outlasts its prefab and its pattern.

#include "edit/piles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "math/vector.hpp"
#include "place/place.hpp"

namespace strew {
namespace {

Point recorded_origin(const Pinned& one) {
  return {metres(one.x), one.record->seat->ground + one.record->lift, metres(one.z)};
}

// In the axes of `under`, without its scale.
Point recorded_offset(const Pinned& one, const Pinned& under) {
  const auto [x, y, z, w] = under.record->rotation;
  return rotated(Quat{-x, -y, -z, w}, recorded_origin(one) - recorded_origin(under));
}

// Of the lower ones whose bounds hold its origin, the one whose top is nearest; null if none does.
const Pinned* recorded_carrier(const Pinned& one, const std::vector<const Pinned*>& near,
                               const LayerPlan& layer) {
  if (!layer.assets[one.asset].may_be_carried || one.record->seat->raise <= kUnseenDepth) {
    return nullptr;
  }
  const Pinned* best = nullptr;
  std::pair<double, std::uint64_t> least{HUGE_VAL, 0};
  for (const Pinned* under : near) {
    const AssetPlan& asset = layer.assets[under->asset];
    const Vec3& scale = under->record->scale;
    const Point offset = recorded_offset(one, *under);
    const double top = asset.top * scale.y;
    const std::pair gap{std::abs(offset.y - top), under->id};
    if (recorded_origin(*under).y < recorded_origin(one).y && offset.y > 0 &&
        offset.y <= 1.1 * top + kUnseenDepth && gap < least &&
        length(MapPoint{offset.x, offset.z}) <= asset.radius * std::max(scale.x, scale.z)) {
      best = under;
      least = gap;
    }
  }
  return best;
}

}  // namespace

double pile_reach(const LayerPlan& layer, const PinnedInstances& pinned) {
  double reach = 0;
  if (std::ranges::any_of(layer.assets, &AssetPlan::may_be_carried)) {
    for (std::size_t i = 0; i < pinned.largest_scales.size(); ++i) {
      reach = std::max<double>(
          reach, (layer.assets[i].radius + layer.assets[i].top) * pinned.largest_scales[i]);
    }
  }
  return reach;
}

void keep_on_pile(const Pinned& rider, const PinnedInstances& pinned, const Seating& seating,
                  Work& work, std::size_t row) {
  if (!work.layer.assets[rider.asset].may_be_carried || !rider.record->seat) {
    return;
  }
  std::vector<const Pinned*> near;
  const Box around = box_at(rider.x, rider.z).grown(units_up(pile_reach(work.layer, pinned)));
  pinned.instances.for_each(around, [&](const Pinned& one) {
    // Those of another edit may have been recorded on other ground.
    if (one.records == rider.records && one.record->seat && !one.restored) {
      near.push_back(&one);
    }
  });
  const Pinned* base = &rider;
  while (const Pinned* under = recorded_carrier(*base, near, work.layer)) {
    base = under;
  }
  if (base == &rider) {
    return;
  }
  const InstanceRecord& record = *base->record;
  std::array<Seated, 1> seated{
      {{base->x, base->z, base->asset, record.scale, record.rotation, record.seat->slope}}};
  seating.seat(box_at(base->x, base->z), seated, work.space.deeper());
  const Seated& now = seated[0];
  const std::int64_t y = now.y + units_nearest(record.seat->raise);
  const Point was_up = normalized(rotated(record.rotation, {0, 1, 0}));
  const Point up = normalized(rotated(now.rotation, {0, 1, 0}));
  const bool tipped = now.rotation != record.rotation;
  if (!now.supported || up.y < 0.5) {
    return;
  }
  // It keeps its place on the map, in the plane along the base's top that it was in.
  const double rise = tipped ? (recorded_offset(rider, *base).y - up.x * metres(rider.x - base->x) -
                                up.z * metres(rider.z - base->z)) /
                                   up.y
                             : recorded_origin(rider).y - recorded_origin(*base).y;
  work.rows.y[row] = static_cast<std::int32_t>(y + units_nearest(rise));
  const Quat& rotation = rider.record->rotation;
  write_rotation(work.rows, row, tipped ? realigned(rotation, was_up, up) : rotation);
}

}  // namespace strew
