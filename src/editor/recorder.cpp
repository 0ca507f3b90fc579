#include "editor/finder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/hash.hpp"
#include "base/names.hpp"
#include "edit/log.hpp"
#include "edit/probe.hpp"
#include "math/vector.hpp"
#include "place/outline.hpp"
#include "place/rules/steps.hpp"
#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"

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
  check_number("height", how.height.value_or(0), within(kFarthestHeight));
}

Seated to_seat(const InstanceRecord& record) {
  const Box at = box_at(record.at);
  return {at.x0, at.z0, record.asset, record.scale, record.rotation};
}

// Its reach holds the largest of these, which may be larger than any that the layer has.
Seating seating_for(const LayerView& layer, std::span<const Seated> instances) {
  LayerPlan plan{
      .ground = layer.plan().ground, .assets = layer.plan().assets, .styles = layer.plan().styles};
  for (const Seated& one : instances) {
    plan.largest_footprint =
        std::max(plan.largest_footprint,
                 plan.styles[one.asset].footprint * std::max(one.scale.x, one.scale.z));
  }
  return {layer.scene.inputs(), plan};
}

bool turned_alike(const Quat& a, const Quat& b) {
  return std::abs(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w) > 1 - 1e-6F;
}

// In the order of Recorder::records_of.
std::vector<std::uint64_t> with_riders(const std::vector<std::uint64_t>& ids,
                                       const std::map<std::uint64_t, std::uint64_t>& riders) {
  std::set<std::uint64_t> all(ids.begin(), ids.end());
  for (const auto& [rider, under] : riders) {
    all.insert(rider);
  }
  return {all.begin(), all.end()};
}

}  // namespace

Recorder::Recorder(const LayerView& layer, Finder& finder, const Control& control)
    : layer_(layer),
      edits_(edits_of(layer.scene, layer.index)),
      finder_(finder),
      control_(control) {}

void Recorder::require_own_layer() const {
  if (!layer_.scene.log->is_own(layer_.index)) {
    throw Error(
        ErrorKind::usage, "layer",
        fmt::format("the recipe has lost \"{}\", which only a lock keeps", layer_.plan().name),
        "put the layer back to edit it");
  }
}

EditedLayer Recorder::edited_layer() const {
  return edited_layer_of(layer_.scene.recipe, layer_.index);
}

Asset Recorder::describe_asset(std::uint32_t asset) const {
  const AssetInfo& info = layer_.info().assets[asset];
  const PoseStyle& style = layer_.plan().styles[asset];
  Asset described = layer_.scene.recipe.layers[layer_.index].assets[asset];
  described.name = info.name;
  described.weight = layer_.scene.log->is_own(layer_.index, asset) ? 1 : 0;
  described.suits.clear();
  described.seed.reset();
  described.lods.clear();
  // What was decided from the model, since its layer's keys, which had a say, may be gone.
  if (const auto& fit = info.model->fit; fit && !described.mesh.starts_with(kBuiltinPrefix)) {
    described.unit_scale = fit->unit_scale;
    described.up = fit->up;
    described.recentre = fit->origin.x != 0 || fit->origin.z != 0;
    described.rebase = fit->origin.y != 0;
  }
  described.style = {.align = rests(layer_.plan()) ? 1 : style.align,
                     .footprint = std::min(info.footprint, 1000.0),
                     .cull = info.cull};
  described.style.align_max = style.align_max < 90 ? std::optional(style.align_max) : std::nullopt;
  described.style.sink = style.sink ? std::nullopt : std::optional(false);
  return described;
}

InstanceRecord Recorder::record_of(const Instance& instance, const Pinned* pinned) const {
  const MapPoint at{instance.position.x, instance.position.z};
  const InstanceName name =
      pinned != nullptr ? pinned->record->name
                        : InstanceName{pattern_id(layer_, instance.id).value_or(instance.id),
                                       layer_.plan().fingerprint};
  return {
      .name = name,
      .asset = layer_.asset_index(instance.asset),
      .at = at,
      .lift =
          instance.position.y - metres(ground_height(layer_.scene, layer_.index, at).value_or(0)),
      .rotation = instance.rotation,
      .scale = instance.scale,
      .key = instance.key,
      .values = instance.attributes,
      .set_by_hand = pinned != nullptr ? pinned->record->set_by_hand : std::vector<std::string>{},
      .seat = pinned != nullptr ? pinned->record->seat : std::nullopt,
      .wall = pinned != nullptr ? pinned->record->wall : std::nullopt};
}

void Recorder::measure_seats(std::span<InstanceRecord> records, const Box& box) {
  constexpr double kSteepest = 100;  // Anything steeper is a wall.
  std::vector<Seated> all(records.size());
  std::transform(records.begin(), records.end(), all.begin(), to_seat);
  seating_for(layer_, all).seat(box, all, finder_.space().deeper());
  for (std::size_t i = 0; i < all.size(); ++i) {
    InstanceRecord& record = records[i];
    const MapPoint slope = all[i].slope.value_or(MapPoint{});
    const std::int64_t y = ground_height(layer_.scene, layer_.index, record.at).value_or(0) +
                           units_nearest(record.lift);
    // A layer that covers walls and ceilings can seat again only what stands on top.
    const Range& offset = layer_.plan().styles[record.asset].y_offset;
    const bool on_top =
        !layer_.plan().covers_whole || record.seat ||
        std::abs(metres(y - all[i].ground)) <= std::max(-offset.min, offset.max) + 0.01;
    if (all[i].supported && on_top && length(slope) < kSteepest) {
      record.seat = {slope, metres(all[i].ground), metres(y - all[i].y)};
    }
    // One that was on a wall may since have been pulled off it by hand.
    const double reach = std::max(-offset.min, offset.max) + (record.wall ? kWallReach : 0.01);
    record.wall =
        layer_.plan().covers_whole && !record.seat
            ? wall_near(*layer_.plan().ground, {record.at.x, metres(y), record.at.z}, reach)
            : std::nullopt;
  }
}

// As far as the nearest instance that is not among them, so that together they clear the patch
// which the user sees empty.
void Recorder::measure_clearings(std::span<InstanceRecord> records,
                                 const std::vector<std::uint64_t>& ids) {
  const LayerPlan& plan = layer_.plan();
  const double widest = 2 * usual_distance(layer_.scene.recipe.layers[layer_.index], plan);
  std::vector<BoxTree<InstanceName*>::Entry> entries;
  for (InstanceRecord& record : records) {
    if (record.name.from && record.name.clearing == 0 &&
        record.name.fingerprint == plan.fingerprint && record.name.from == record.at) {
      record.name.clearing = widest;
      record.name.amount = amount_of(layer_.scene.recipe.layers[layer_.index]);
      record.name.height = plan.covers_whole ? std::optional(record.lift) : std::nullopt;
      entries.push_back({{box_at(record.at).grown(units_up(widest))}, &record.name});
    }
  }
  const BoxTree<InstanceName*> places(std::move(entries));
  for_each_box([&](const Box& box) { return places.hull_in(box); }, {&plan}, control_,
               [&](const Box& box) {
                 place_box(plan, box, finder_.space());
                 const Candidates& rows = finder_.space().rows();
                 for (std::size_t row = 0; row < rows.count(); ++row) {
                   if (std::binary_search(ids.begin(), ids.end(), rows.id(row))) {
                     continue;
                   }
                   const MapPoint at = rows.points(box)[row];
                   places.for_each(box_at(at), [&](InstanceName* name) {
                     const double rise = name->height ? metres(rows.y[row]) - *name->height : 0;
                     name->clearing =
                         std::min(name->clearing,
                                  length(Point{at.x - name->from->x, rise, at.z - name->from->z}));
                   });
                 }
               });
  for (const auto& entry : places.entries()) {
    entry.item->clearing = std::max(std::floor(entry.item->clearing * 1000), 1.0) / 1000;
  }
}

std::vector<InstanceRecord> Recorder::records_of(std::vector<std::uint64_t> ids) {
  if (ids.empty()) {
    throw Error(ErrorKind::usage, "id", "no instance is named", "take ids from `strew select`");
  }
  require_own_layer();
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
  measure_clearings(records, ids);
  return records;
}

Records Recorder::finished(std::vector<InstanceRecord> instances) const {
  const Recipe& recipe = layer_.scene.recipe;
  const Layer& layer = recipe.layers[layer_.index];
  Records records{.layer = edited_layer(),
                  .instances = std::move(instances),
                  .on = layer.surfaces.on,
                  .trace = layer.surfaces.trace,
                  .covers_whole = layer_.plan().covers_whole,
                  .rest = layer.arrangement.rest};
  if (!layer_.plan().attributes.empty()) {
    records.attributes_digest = attributes_digest_of(recipe, layer);
  }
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

Seated Recorder::seat(const InstanceRecord& record, bool straighten) {
  std::array<Seated, 1> one{to_seat(record)};
  one[0].slope = record.seat ? std::optional(record.seat->slope) : std::nullopt;
  one[0].straighten = straighten;
  seating_for(layer_, one).seat(box_at(record.at), one, finder_.space().deeper());
  return one[0];
}

void Recorder::set_height(InstanceRecord& record, std::int64_t y) {
  record.lift = metres(y - ground_height(layer_.scene, layer_.index, record.at).value_or(0));
  measure_seats({&record, 1}, box_at(record.at));
}

void Recorder::settle(InstanceRecord& record, bool straighten) {
  record.seat.reset();
  const Seated seated = seat(record, straighten);
  if (seated.ground == kHighestUnit) {
    throw Error(ErrorKind::usage, fmt::format("{},{}", record.at.x, record.at.z),
                "a ray from above meets no surface there",
                "duplicate or move an instance that is on the wall, without snapping it");
  }
  Work work = pose(record, &record.asset);
  work.rows.y[0] = seated.y;
  if (const SharedStep offset = make_offset_step(work.layer)) {
    offset->apply(work);
  }
  record.rotation = seated.rotation;
  // Where its base overhangs, this stands in for the seat that cannot be measured.
  record.seat = {{}, metres(seated.ground), metres(work.rows.y[0] - seated.y)};
  record.seat->slope = length(*seated.slope) < 100 ? *seated.slope : MapPoint{};
  set_height(record, work.rows.y[0]);
}

// Sliding, turning and scaling leave it standing as it stood. Only a lift or a lean changes that.
void Recorder::transform(InstanceRecord& record, const HandEdit& how) {
  const Point move = how.move.value_or(Point{});
  const Point angles = how.rotate.value_or(Point{});
  const bool leans = angles.x != 0 || angles.z != 0;
  if (!leans) {
    record.rotation =
        turned(record.rotation, record.seat ? seat(record, false).up : Point{0, 1, 0}, angles.y);
  }
  if (how.move) {
    record.at = {record.at.x + rounded(move.x), record.at.z + rounded(move.z)};
    check_destination(record.at);
  }
  if (const std::optional<Point>& scale = how.scale) {
    record.scale = {static_cast<float>(record.scale.x * scale->x),
                    static_cast<float>(record.scale.y * scale->y),
                    static_cast<float>(record.scale.z * scale->z)};
    for (const float factor : {record.scale.x, record.scale.y, record.scale.z}) {
      check_number("scale", factor, between(1e-8, kScaleLimits.most));
    }
  }
  std::int64_t y =
      ground_height(layer_.scene, layer_.index, record.at).value_or(0) + units_nearest(record.lift);
  if (record.seat) {
    if (const Seated seated = seat(record, false); seated.supported) {
      record.rotation = seated.rotation;
      y = seated.y + units_nearest(record.seat->raise);
    }
    record.seat->raise += rounded(move.y);
  }
  if (leans) {
    record.rotation = turned(record.rotation, {1, 0, 0}, angles.x);
    record.rotation = turned(record.rotation, {0, 1, 0}, angles.y);
    record.rotation = turned(record.rotation, {0, 0, 1}, angles.z);
  }
  set_height(record, y + units_nearest(move.y));
  if (how.snap) {
    settle(record, true);
  }
  if (how.height) {
    set_height(record, units_nearest(*how.height));
  }
  set_attributes(record, how);
}

void Recorder::set_attributes(InstanceRecord& record, const HandEdit& how) const {
  for (const auto& [name, values] : how.attributes) {
    std::vector<std::string> names;
    std::size_t first = 0;
    std::size_t count = 0;
    for (const AttributePlan& attribute : layer_.plan().attributes) {
      names.push_back(attribute.info.name);
      count = attribute.info.name == name ? attribute.info.components : count;
      first += count == 0 ? attribute.info.components : 0;
    }
    if (count == 0) {
      throw Error(
          ErrorKind::usage, "set",
          fmt::format(R"("{}" has no attribute "{}")", layer_.plan().name, name),
          names.empty() ? R"(give the layer a "tint" or "attributes")" : suggest_name(name, names));
    }
    if (!values.empty() && values.size() != count) {
      throw Error(ErrorKind::usage, "set",
                  fmt::format("\"{}\" was given {} values", name, values.size()),
                  fmt::format("give it {}", count));
    }
    std::erase(record.set_by_hand, name);
    if (!values.empty()) {
      std::copy(values.begin(), values.end(), &record.values[first]);
      record.set_by_hand.push_back(name);
    }
  }
}

// No counter enters into it, so two branches give the same id only to the same instance.
InstanceName Recorder::new_name(std::uint64_t hash) const {
  hash = hash_combine(layer_.plan().seed, hash);
  const auto is_used = [&](const auto& entry) { return entry.item.id == added_id(hash); };
  while (edits_->pinned->by_hand.contains(added_id(hash)) ||
         (!edits_->pinned->zones.empty() &&
          std::ranges::any_of(edits_->pinned->instances.entries(), is_used))) {
    hash = mix64(hash + 1);
  }
  return {added_id(hash), layer_.plan().fingerprint};
}

std::vector<const Pinned*> Recorder::added_at(const MapPoint& at) const {
  std::vector<const Pinned*> found;
  edits_->pinned->find(box_at(at), found);
  std::erase_if(found, [](const Pinned* one) { return !is_added_id(one->record->name.id); });
  return found;
}

Records Recorder::edit(const std::vector<std::uint64_t>& ids, const HandEdit& how) {
  check_hand_edit(how);
  const auto riders = how.duplicate ? std::map<std::uint64_t, std::uint64_t>{} : riders_of(ids);
  const std::vector<std::uint64_t> all = with_riders(ids, riders);
  std::vector<InstanceRecord> originals = records_of(all);
  std::vector<InstanceRecord> records;
  for (std::size_t i = 0; InstanceRecord & original : originals) {
    measure_seats({&original, 1}, box_at(original.at));
    InstanceRecord record = original;
    if (!riders.contains(all[i++])) {
      transform(record, how);
    }
    if (how.duplicate) {
      record.name = new_name(Digest(original.name.id, record.at.x, record.at.z, record.lift,
                                    record.rotation.y, record.rotation.w, record.scale.y)
                                 .value());
      for (const Pinned* twin : added_at(record.at)) {
        const InstanceRecord& old = *twin->record;
        if (std::ranges::count(ids, twin->id) == 0 && twin->asset == record.asset &&
            old.scale == record.scale && old.lift == record.lift &&
            turned_alike(old.rotation, record.rotation)) {
          record.name = old.name;
        }
      }
      // The original is pinned, or it might have to make room for a copy.
      records.push_back(original);
    }
    records.push_back(std::move(record));
  }
  const auto index_of = [&](std::uint64_t id) {
    return std::ranges::lower_bound(all, id) - all.begin();
  };
  for (const auto& [rider, under] : riders) {
    carry(records[index_of(rider)], originals[index_of(under)], records[index_of(under)]);
    if (std::ranges::count(ids, rider) > 0) {
      set_attributes(records[index_of(rider)], how);
    }
  }
  return finished(std::move(records));
}

Deletion Recorder::remove(const std::vector<std::uint64_t>& ids) {
  Deletion deletion{edited_layer()};
  for (const InstanceRecord& record : records_of(with_riders(ids, riders_of(ids)))) {
    deletion.instances.push_back(record.name);
  }
  return deletion;
}

Records Recorder::add(const MapPoint& at, const std::string& asset, const HandEdit& how) {
  require_own_layer();
  check_point("at", at);
  check_hand_edit(how);
  const Point move = how.move.value_or(Point{});
  InstanceRecord record{.at = {rounded(at.x + move.x), rounded(at.z + move.z)}};
  check_destination(record.at);
  record.asset = asset.empty() ? 0 : layer_.asset_index(asset);
  record.name = new_name(
      Digest(asset, record.at.x, record.at.z, move.y, how.rotate, how.scale, how.height).value());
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
  settle(record, how.snap || (is_laid(layer_.plan(), record.asset) && !leans));
  transform(record, {.move = Point{0, move.y, 0}, .height = how.height});
  // One that differs in nothing that was asked for is the same instance.
  for (const Pinned* twin : added_at(record.at)) {
    InstanceRecord old = records_of({twin->id}).front();
    measure_seats({&old, 1}, box_at(old.at));
    const Range& offset = layer_.plan().styles[old.asset].y_offset;
    const double rise = old.seat && record.seat && !how.height
                            ? old.seat->raise - record.seat->raise
                            : old.lift - record.lift;
    if ((asset.empty() || old.asset == record.asset) && (!how.scale || old.scale == record.scale) &&
        (!how.rotate || turned_alike(old.rotation, record.rotation)) &&
        std::abs(rise) <= (how.height ? 0 : offset.max - offset.min) + 0.01) {
      record = old;
      break;
    }
  }
  set_attributes(record, how);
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
    measure_seats(std::span(records).last(rows.count()), box);
    if (records.size() > most) {
      throw Error(ErrorKind::usage, "region", "it holds more instances than one lock can record",
                  "lock a smaller region, or fewer layers: a million instances at most");
    }
  });
  return finished(std::move(records));
}

}  // namespace strew
