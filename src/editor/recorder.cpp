#include "editor/finder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/hash.hpp"
#include "edit/log.hpp"
#include "edit/probe.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "place/outline.hpp"
#include "place/rules/steps.hpp"
#include "recipe/layer_keys.hpp"
#include "scene/edit_index.hpp"
#include "scene/planner.hpp"

namespace strew {
namespace {

double rounded(double length) { return metres(units_nearest(length)); }

void check_hand_edit(const HandEdit& how) {
  const auto check = [](std::string_view key, const std::optional<Point>& value, Limits limits) {
    if (value) {
      for (const double number : {value->x, value->y, value->z}) {
        check_number(key, number, limits);
      }
    }
  };
  check("move", how.move, within(kFarthestPosition));
  check("rotate", how.rotate, within(1e6));
  check("scale", how.scale, kScaleLimits);
}

}  // namespace

Recorder::Recorder(const LayerView& layer, Finder& finder, const Control& control)
    : layer_(layer),
      edits_(edits_of(layer.scene, layer.index)),
      finder_(finder),
      control_(control) {}

EditedLayer Recorder::edited_layer() const {
  return {layer_.plan().name, layer_.plan().fingerprint};
}

Asset Recorder::describe_asset(std::uint32_t asset) const {
  const AssetInfo& info = layer_.info().assets[asset];
  const Asset& own = layer_.scene.recipe.layers[layer_.index].assets[asset];
  return {.mesh = own.mesh,
          .node = own.node,
          .name = info.name,
          .model = own.model,
          .unit_scale = own.unit_scale,
          .rebase = own.rebase,
          .wind = own.wind,
          .style = {.footprint = std::min(info.footprint, 1000.0), .cull = info.cull}};
}

InstanceRecord Recorder::record_of(const Instance& instance, const Pinned* pinned) const {
  const MapPoint at{instance.position.x, instance.position.z};
  const InstanceName name =
      pinned != nullptr ? pinned->record->name
                        : InstanceName{pattern_id(layer_, instance.id).value_or(instance.id),
                                       layer_.plan().fingerprint};
  return {.name = name,
          .asset = layer_.asset_index(instance.asset),
          .at = at,
          .lift = instance.position.y -
                  metres(ground_height(layer_.scene, layer_.index, at).value_or(0)),
          .rotation = instance.rotation,
          .scale = instance.scale,
          .key = instance.key,
          .values = instance.attributes};
}

std::vector<InstanceRecord> Recorder::records_of(std::vector<std::uint64_t> ids) {
  if (ids.empty()) {
    throw Error(ErrorKind::usage, "id", "no instance is named", "take ids from `strew select`");
  }
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::vector<InstanceRecord> records;
  for (const Instance& instance : finder_.find(layer_, ids, control_)) {
    const auto pinned = edits_->pinned->by_hand.find(instance.id);
    const bool scattered = pinned == edits_->pinned->by_hand.end();
    records.push_back(record_of(instance, scattered ? nullptr : &pinned->second));
    if (scattered) {
      records.back().name.from = records.back().at;
    }
  }
  return records;
}

Records Recorder::finished(std::vector<InstanceRecord> instances) const {
  Records records{.layer = edited_layer(), .instances = std::move(instances)};
  for (const AttributePlan& attribute : layer_.plan().attributes) {
    records.attributes.push_back(attribute.info);
  }
  std::map<std::uint32_t, std::uint32_t> listed;
  for (InstanceRecord& record : records.instances) {
    const auto [entry, fresh] = listed.try_emplace(record.asset, records.assets.size());
    if (fresh) {
      records.assets.push_back(describe_asset(record.asset));
    }
    record.asset = entry->second;
  }
  return records;
}

void Recorder::check_destination(const MapPoint& at) const {
  const Region& extent = layer_.scene.info.region;
  if (!ground_height(layer_.scene, layer_.index, at)) {
    throw Error(ErrorKind::usage, fmt::format("{},{}", at.x, at.z), "there is no ground there",
                fmt::format("keep out of holes, and within {},{},{},{}", extent.x0, extent.z0,
                            extent.x1, extent.z1));
  }
  if (is_locked(edits_->pinned->zones, units_nearest(at.x), units_nearest(at.z))) {
    throw Error(ErrorKind::usage, fmt::format("{},{}", at.x, at.z), "that place is locked",
                "free it with `strew unlock` first");
  }
}

Work Recorder::pose(const InstanceRecord& record, const std::uint32_t* asset) {
  Workspace& space = finder_.space();
  Work work{layer_.plan(), box_at(record.at), space.rows(), space, space.scratch()};
  start_rows(work.rows, 1);
  set_row(work, 0, work.box.x0, work.box.z0, record.name.id);
  pose_rows(work, asset);
  return work;
}

// Runs the layer's last pose steps on the record's own scale and rotation, however far it sinks.
void Recorder::settle(InstanceRecord& record, bool realign) {
  const Work posed = pose(record, &record.asset);
  const Quat& q = record.rotation;
  PoseStyle style = posed.layer.styles[record.asset];
  const double yaw = 2 * portable::atan2_degrees(q.y, q.w);
  style.yaw = {yaw, yaw};
  style.tilt = 0;
  style.max_sink = kFarthestHeight;
  const float footprint =
      static_cast<float>(style.footprint) * std::max(record.scale.x, record.scale.z);
  const LayerPlan local{.ground = posed.layer.ground,
                        .assets = {posed.layer.assets[record.asset]},
                        .styles = {style},
                        .largest_footprint = footprint};
  const bool lies = realign && rests(local);
  Work work{local, posed.box, posed.rows, posed.space, posed.scratch};
  Candidates& rows = work.rows;
  sample_ground(work);
  if (rows.y[0] == kHighestUnit) {
    throw Error(ErrorKind::usage, fmt::format("{},{}", record.at.x, record.at.z),
                "a ray from above meets no surface there",
                "duplicate or move an instance that is on the wall, without snapping it");
  }
  const std::int32_t ground = posed.layer.covers_whole ? 0 : rows.y[0];
  rows.asset[0] = rows.style[0] = 0;
  rows.footprint[0] = footprint;
  rows.scale_x[0] = record.scale.x;
  rows.scale_z[0] = record.scale.z;
  if (realign && !lies && style.align > 0) {
    Candidates::forget(rows.heading);
    Candidates::forget(rows.lean_x);
    make_rotation_step(local)->apply(work);
  } else {
    std::tie(rows.rotation_x[0], rows.rotation_y[0], rows.rotation_z[0], rows.rotation_w[0]) =
        std::tie(q.x, q.y, q.z, q.w);
  }
  const SharedStep sink =
      lies ? make_rest_rule(layer_.scene.inputs(), local, kFarthestHeight) : make_sink_rule(local);
  for (const SharedStep& step : {sink, make_offset_step(local)}) {
    if (step) {
      step->apply(work);
    }
  }
  record.rotation = {rows.rotation_x[0], rows.rotation_y[0], rows.rotation_z[0],
                     rows.rotation_w[0]};
  record.lift = metres(rows.y[0] - ground);
}

void Recorder::transform(InstanceRecord& record, const HandEdit& how) {
  if (const std::optional<Point>& move = how.move) {
    record.at = {record.at.x + rounded(move->x), record.at.z + rounded(move->z)};
    record.lift += rounded(move->y);
    check_destination(record.at);
  }
  if (const std::optional<Point>& angles = how.rotate) {
    record.rotation = turned(record.rotation, {1, 0, 0}, angles->x);
    record.rotation = turned(record.rotation, {0, 1, 0}, angles->y);
    record.rotation = turned(record.rotation, {0, 0, 1}, angles->z);
  }
  if (const std::optional<Point>& scale = how.scale) {
    record.scale = {static_cast<float>(record.scale.x * scale->x),
                    static_cast<float>(record.scale.y * scale->y),
                    static_cast<float>(record.scale.z * scale->z)};
  }
  if (how.snap) {
    settle(record, true);
  }
}

// No counter enters into it alone, so two branches of a log do not give out the same id.
InstanceName Recorder::new_name(const InstanceRecord& record, std::uint64_t source) const {
  std::uint64_t hash = hash_combine(layer_.plan().seed, source);
  for (const double value : {record.at.x, record.at.z, record.lift, double{record.rotation.y},
                             double{record.rotation.w}, double{record.scale.y}}) {
    hash = hash_combine(hash, std::bit_cast<std::uint64_t>(value + 0.0));
  }
  hash = hash_combine(hash, layer_.scene.recipe.edit_log->size());
  while (edits_->pinned->by_hand.contains(added_id(hash))) {
    hash = mix64(hash + 1);
  }
  return {added_id(hash), layer_.plan().fingerprint};
}

Records Recorder::edit(const std::vector<std::uint64_t>& ids, const HandEdit& how) {
  check_hand_edit(how);
  std::vector<InstanceRecord> records;
  for (const InstanceRecord& original : records_of(ids)) {
    InstanceRecord record = original;
    transform(record, how);
    if (how.duplicate) {
      record.name = new_name(record, original.name.id);
      // The original is pinned, or it might have to make room for a copy.
      records.push_back(original);
    }
    records.push_back(std::move(record));
  }
  return finished(std::move(records));
}

Deletion Recorder::remove(const std::vector<std::uint64_t>& ids) {
  Deletion deletion{edited_layer()};
  for (const InstanceRecord& record : records_of(ids)) {
    deletion.instances.push_back(record.name);
  }
  return deletion;
}

Records Recorder::add(const MapPoint& at, const std::string& asset, const HandEdit& how) {
  check_point("at", at);
  check_hand_edit(how);
  const Point move = how.move.value_or(Point{});
  InstanceRecord record{.at = {rounded(at.x + move.x), rounded(at.z + move.z)}};
  check_destination(record.at);
  record.asset = asset.empty() ? 0 : layer_.asset_index(asset);
  record.name = new_name(record, hash_text(0, asset));
  const Work work = pose(record, asset.empty() ? nullptr : &record.asset);
  const Instance drawn = layer_.instance(work.box, work.rows, 0);
  record.asset = work.rows.asset[0];
  if (asset.empty() && !edits_->assets.empty() && !edits_->assets[work.rows.style[0]]) {
    throw Error(ErrorKind::usage, "asset",
                fmt::format("the weights chose \"{}\", which an edit has removed", drawn.asset),
                "name the asset to add");
  }
  record.rotation = how.rotate ? Quat{} : drawn.rotation;
  record.scale = how.scale ? Vec3{1, 1, 1} : drawn.scale;
  record.values = drawn.attributes;
  transform(record, {.rotate = how.rotate, .scale = how.scale});
  const bool leans = how.rotate && (how.rotate->x != 0 || how.rotate->z != 0);
  settle(record, how.snap || (rests(layer_.plan()) && !leans));
  record.lift += rounded(move.y);
  return finished({record});
}

Records Recorder::hold(const Region& region, std::size_t most) {
  std::vector<InstanceRecord> records;
  std::vector<const Pinned*> pinned;
  const Area area = area_of(Box::of(region).cut_to(Box::of(layer_.scene.info.region)));
  for_each_box(area, {&layer_.plan()}, control_, [&](const Box& box) {
    place_box(layer_.plan(), box, finder_.space());
    Candidates& rows = finder_.space().rows();
    edits_->pinned->find(box, pinned);
    // Those that stand from records are the last rows, in this order.
    const std::size_t scattered = rows.count() - pinned.size();
    for (std::size_t row = 0; row < rows.count(); ++row) {
      records.push_back(record_of(layer_.instance(box, rows, row),
                                  row < scattered ? nullptr : pinned[row - scattered]));
    }
    if (records.size() > most) {
      throw Error(ErrorKind::usage, "region", "it holds more instances than one lock can record",
                  "lock a smaller region, or fewer layers: a million instances at most");
    }
  });
  return finished(std::move(records));
}

}  // namespace strew
