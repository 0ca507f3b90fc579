// Members of a prefab that rest on another go where it goes.

#include <algorithm>
#include <cmath>

#include "editor/finder.hpp"
#include "given/prefabs.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

// The most that a model reaches from its origin, in metres.
double span_of(const AssetPlan& asset, const Vec3& scale) {
  return std::max({asset.radius, asset.top, -asset.bottom}) * std::max({scale.x, scale.y, scale.z});
}

Quat turned_by(const Quat& rotation, const Quat& turn) {
  const Point axis{turn.x, turn.y, turn.z};
  return turned(rotation, normalized(axis), 2 * portable::atan2_degrees(length(axis), turn.w));
}

}  // namespace

std::map<std::uint64_t, std::uint64_t> Recorder::riders_of(const std::vector<std::uint64_t>& ids) {
  constexpr double kOffTheGround = 0.02;  // Metres.
  std::map<std::uint64_t, std::uint64_t> riders;
  const LayerPlan& plan = layer_.plan();
  const std::map<std::uint64_t, std::uint64_t> carriers = carriers_of(plan, ids, finder_.space());
  if (carriers.empty()) {
    return riders;
  }
  for (const Instance& under : finder_.find(layer_, ids, control_)) {
    const MapPoint at{under.position.x, under.position.z};
    const double span = span_of(plan.assets[layer_.asset_index(under.asset)], under.scale);
    const Box box = box_at(at).grown(units_up(span + plan.source->inputs().reach));
    place_box(plan, box, finder_.space());
    Candidates& rows = finder_.space().rows();
    for (std::size_t row = 0; row < rows.count(); ++row) {
      const Instance one = layer_.instance(box, rows, row);
      bool above = false;
      for (auto link = carriers.find(one.id); link != carriers.end() && !above;
           link = carriers.find(link->second)) {
        above = link->second == under.id;
      }
      // One that was edited may have been taken off it.
      const auto pinned = edits_->pinned->by_hand.find(one.id);
      if (above && pinned != edits_->pinned->by_hand.end()) {
        const InstanceRecord& record = *pinned->second.record;
        above = (record.seat ? record.seat->raise : record.lift) > kOffTheGround &&
                length(record.at - at) <= span + span_of(plan.assets[rows.asset[row]], one.scale);
      }
      if (above) {
        riders[one.id] = under.id;
      }
    }
  }
  // In a pile, each follows the lowest of `ids`.
  for (auto& [rider, under] : riders) {
    while (riders.contains(under)) {
      under = riders[under];
    }
  }
  return riders;
}

Point Recorder::origin_of(const InstanceRecord& record) const {
  const std::int64_t ground = ground_height(layer_.scene, layer_.index, record.at).value_or(0);
  return {record.at.x, metres(ground) + record.lift, record.at.z};
}

void Recorder::carry(InstanceRecord& rider, const InstanceRecord& before,
                     const InstanceRecord& after) {
  const Quat back = {-before.rotation.x, -before.rotation.y, -before.rotation.z, before.rotation.w};
  const Point local = rotated(back, origin_of(rider) - origin_of(before));
  const Vec3 growth{after.scale.x / before.scale.x, after.scale.y / before.scale.y,
                    after.scale.z / before.scale.z};
  const Point to =
      origin_of(after) +
      rotated(after.rotation, {local.x * growth.x, local.y * growth.y, local.z * growth.z});
  rider.at = {metres(units_nearest(to.x)), metres(units_nearest(to.z))};
  check_destination(rider.at);
  if (after.rotation != before.rotation) {
    rider.rotation = turned_by(turned_by(rider.rotation, back), after.rotation);
  }
  rider.scale = rider.scale * std::min({growth.x, growth.y, growth.z});
  set_height(rider, units_nearest(to.y));
}

}  // namespace strew
