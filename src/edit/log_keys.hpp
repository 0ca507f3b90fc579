// The keys of the edit log, each described once for reading, writing and hashing. A visitor has
//
//   visit(key, member)          absent when the member is empty, or zero
//   visit(key, member, usual)   absent when the member has this value
//   visit.need(key, member)     always there
//   visit.spread(member)        for the few members that take several keys of their owner
//
// and `visit.fingerprint`, which is that of the layer that it met last. A std::uint64_t is
// written as digits in quotes.
#pragma once

#include "recipe/describe.hpp"
#include "strew/editor.hpp"

namespace strew {

void log_keys(auto& visit, Is<Stamp> auto& stamp) {
  visit.need("image", stamp.mask.file.path);
  visit("channel", stamp.mask.file.channel);
  visit("invert", stamp.mask.invert);
  visit("threshold", stamp.mask.threshold);
  visit("angle", stamp.angle);
}

void log_keys(auto& visit, Is<Reapplied> auto& set) {
  visit("scale", set.scale);
  visit("yaw", set.yaw);
  visit("tilt", set.tilt);
  visit("align", set.align);
  visit("align_max", set.align_max);
  visit("y_offset", set.y_offset);
  visit("slope", set.slope);
  visit("height", set.height);
  visit("mask", set.mask);
}

void log_keys(auto& visit, Is<Stroke> auto& stroke) {
  visit.spread(stroke.layers);
  visit("assets", stroke.assets);
  visit("surfaces", stroke.surfaces);
  visit.spread(stroke.brush);  // Its path.
  visit.need("radius", stroke.brush.radius);
  visit("falloff", stroke.brush.falloff);
  visit("pressure", stroke.brush.pressure, 1.0);
  visit("stamp", stroke.brush.stamp);
  visit("ground", stroke.ground);
  visit("missed", stroke.missed);
  if (stroke.tool == Tool::reapply) {
    visit.spread(stroke.settings);
  } else {
    visit("coverage", stroke.coverage);
    visit("ignore_rules", stroke.ignore_rules);
  }
}

void log_keys(auto& visit, Is<EditedLayer> auto& layer) {
  visit.need("layer", layer.name);
  visit.need("fingerprint", layer.fingerprint);
  visit("seed", layer.seed);
  visit.fingerprint = layer.fingerprint;
}

void log_keys(auto& visit, Is<InstanceName> auto& name) {
  visit.need("id", name.id);
  visit("fingerprint", name.fingerprint, visit.fingerprint);
  visit("from", name.from);
  visit("clearing", name.clearing);
  visit("height", name.height);
  visit("amount", name.amount);
}

void log_keys(auto& visit, Is<InstanceRecord> auto& record) {
  log_keys(visit, record.name);
  visit("asset", record.asset);
  visit.need("at", record.at);
  visit("lift", record.lift);
  visit("rotation", record.rotation, Quat{});
  visit("scale", record.scale, Vec3{1, 1, 1});
  visit("key", record.key);
  visit("values", record.values);
  visit("set_by_hand", record.set_by_hand);
  visit("seat", record.seat);
  visit("wall", record.wall);
}

void log_keys(auto& visit, Is<Rest> auto& rest) { visit("size", rest.size); }

void log_keys(auto& visit, Is<Records> auto& records) {
  log_keys(visit, records.layer);
  visit.need("assets", records.assets);
  visit("attributes", records.attributes);
  visit("attributes_digest", records.attributes_digest);
  visit("on", records.on);
  visit("trace", records.trace);
  visit("covers_whole", records.covers_whole);
  visit("rest", records.rest);
  visit.need("instances", records.instances);
}

void log_keys(auto& visit, Is<Deletion> auto& deletion) {
  log_keys(visit, deletion.layer);
  visit.need("instances", deletion.instances);
}

void log_keys(auto& visit, Is<AssetChange> auto& change) {
  log_keys(visit, change.layer);
  visit.need("asset", change.asset);
  visit("with", change.replacement);
}

void log_keys(auto& visit, Is<Lock> auto& lock) {
  visit.need("region", lock.region);
  visit("all_layers", lock.all_layers);
  visit.need("layers", lock.layers);
}

void log_keys(auto& visit, Is<Unlock> auto& unlock) {
  visit("region", unlock.region);
  visit.spread(unlock.layers);
}

constexpr std::array<std::string_view, 4> names_of(Rename::Kind /*tag*/) {
  return {"layer", "asset", "surface", "mask"};
}

void log_keys(auto& visit, Is<Rename> auto& rename) {
  visit.need("kind", rename.kind);
  visit.need("from", rename.from);
  visit.need("to", rename.to);
  visit.spread(rename.layers);
  visit("with_recipe", rename.with_recipe);
}

void log_keys(auto& visit, Is<EditPart> auto& part) {
  visit.need("edit", part.edit);
  visit("layer_index", part.layer);
  visit("instances", part.instances);
  visit("region", part.region);
  visit("asset", part.asset);
  visit("surface", part.surface);
  visit("mask", part.mask);
}

void log_keys(auto& visit, Is<Choice> auto& choice) {
  visit.need("edit", choice.edit);
  visit("over", choice.over);
}

void log_keys(auto& visit, Is<Settlement> auto& settlement) {
  visit("drop", settlement.drop);
  visit("keep", settlement.keep);
}

auto components_of(Is<Seat> auto& seat) {
  return components("[slope x, slope z, ground, raise]", seat.slope.x, seat.slope.z, seat.ground,
                    seat.raise);
}
auto components_of(Is<Wall> auto& wall) {
  return components("[normal x, normal y, normal z, distance]", wall.normal.x, wall.normal.y,
                    wall.normal.z, wall.distance);
}
auto components_of(Is<Vec3> auto& v) { return components("[x, y, z]", v.x, v.y, v.z); }
auto components_of(Is<Quat> auto& q) { return components("[x, y, z, w]", q.x, q.y, q.z, q.w); }

template <class T>
inline constexpr bool kIsShared = false;
template <class T>
inline constexpr bool kIsShared<std::shared_ptr<const T>> = true;

}  // namespace strew
