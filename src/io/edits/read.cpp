// From one line of JSON to an Edit. EditLog checks the values.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/edits/format.hpp"
#include "io/text/json_writer.hpp"
#include "recipe/newer_version.hpp"
#include "strew/io/edits.hpp"

namespace strew {
namespace {

// An object's members, each of which must be asked for by name.
class Members {
 public:
  explicit Members(const JsonValue& object) : object_(object), values_(object.members()) {
    keys_.reserve(values_.size());
    for (const JsonValue& value : values_) {
      keys_.push_back(value.key());
    }
  }

  const JsonValue* find(std::string_view name) {
    asked_.at(asked_count_++) = name;
    const auto found = std::find(keys_.begin(), keys_.end(), name);
    found_count_ += found != keys_.end() ? 1 : 0;
    return found != keys_.end() ? &values_[found - keys_.begin()] : nullptr;
  }

  JsonValue at(std::string_view name) {
    const JsonValue* value = find(name);
    return value != nullptr ? *value : object_.at(name);
  }

  // Sets `value` to what `read` makes of the member, if it is there.
  template <class Value, class Read>
  void take(std::string_view name, Value& value, const Read& read) {
    if (const JsonValue* given = find(name)) {
      value = std::invoke(read, *given);
    }
  }

  // Throws for a member that was not asked for.
  void finish() const {
    if (found_count_ < values_.size()) {
      object_.allow_only({asked_.begin(), asked_.begin() + asked_count_});
    }
  }

 private:
  const JsonValue& object_;
  std::vector<JsonValue> values_;
  std::vector<std::string> keys_;
  std::array<std::string_view, 20> asked_;
  std::size_t asked_count_ = 0, found_count_ = 0;
};

// One item needs no brackets.
std::vector<JsonValue> items_of(const JsonValue& json) {
  return json.is(JsonType::list) ? json.items() : std::vector{json};
}

std::vector<std::string> read_names(const JsonValue& json) {
  std::vector<std::string> names;
  for (const JsonValue& item : items_of(json)) {
    names.push_back(item.text());
  }
  return names;
}

MapPoint read_map_point(const JsonValue& json) {
  const std::vector<double> numbers = json.numbers(2, 2);
  return {numbers[0], numbers[1]};
}

Region read_region(const JsonValue& json) {
  const std::vector<double> numbers = json.numbers(4, 4);
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

std::vector<float> read_floats(const JsonValue& json, std::size_t fewest, std::size_t most) {
  std::vector<float> values;
  for (const double number : json.numbers(fewest, most)) {
    values.push_back(static_cast<float>(std::clamp(number, -3e38, 3e38)));
  }
  return values;
}

Range read_range(const JsonValue& json) {
  const std::vector<double> ends =
      json.is(JsonType::number) ? std::vector{json.number()} : json.numbers(2, 2);
  return {ends.front(), ends.back()};
}

Scale read_scale(const JsonValue& json) {
  Scale scale{.uniform = !json.is(JsonType::object)};
  if (scale.uniform) {
    scale.x = read_range(json);
    return scale;
  }
  Members members(json);
  members.take("x", scale.x, read_range);
  members.take("y", scale.y, read_range);
  members.take("z", scale.z, read_range);
  members.finish();
  return scale;
}

Band read_band(const JsonValue& json) {
  if (!json.is(JsonType::object)) {
    return {read_range(json)};
  }
  Members members(json);
  Band band{read_range(members.at("range"))};
  members.take("falloff", band.falloff, &JsonValue::number);
  members.finish();
  return band;
}

void read_settings(const JsonValue& json, Reapplied& settings) {
  Members members(json);
  members.take("scale", settings.scale, read_scale);
  members.take("yaw", settings.yaw, read_range);
  members.take("tilt", settings.tilt, &JsonValue::number);
  members.take("align", settings.align, &JsonValue::number);
  members.take("align_max", settings.align_max, &JsonValue::number);
  members.take("y_offset", settings.y_offset, read_range);
  members.take("slope", settings.slope, read_band);
  members.take("height", settings.height, read_band);
  members.take("mask", settings.mask, &JsonValue::text);
  members.finish();
}

std::vector<EditedLayer> read_layers(const JsonValue& names, const JsonValue* fingerprints) {
  std::vector<EditedLayer> layers;
  for (const JsonValue& name : items_of(names)) {
    layers.push_back({name.text()});
  }
  if (fingerprints != nullptr) {
    const std::vector<JsonValue> items = items_of(*fingerprints);
    if (items.size() != layers.size()) {
      fingerprints->refuse("one for each layer");
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      layers[i].fingerprint = items[i].whole();
    }
  }
  return layers;
}

EditedLayer read_layer(Members& members) {
  return {members.at("layer").text(), members.at("fingerprint").whole()};
}

std::shared_ptr<const Stamp> read_stamp(const JsonValue& json, const EditFileLoaders& loaders) {
  Stamp stamp;
  Members members(json);
  stamp.mask.file.path = members.at("image").file_path();
  members.take("channel", stamp.mask.file.channel, &JsonValue::text);
  members.take("invert", stamp.mask.invert, &JsonValue::boolean);
  members.take("threshold", stamp.mask.threshold, &JsonValue::number);
  members.take("angle", stamp.angle, &JsonValue::number);
  members.finish();
  try {
    loaders.stamp(stamp.mask);
  } catch (const Error& error) {
    const Message& message = error.message();
    throw Error(error.kind(), json.place() + ": " + message.place, message.problem, message.fix);
  }
  return std::make_shared<const Stamp>(std::move(stamp));
}

PaintBrush read_brush(Members& members, const EditFileLoaders& loaders) {
  PaintBrush brush;
  const JsonValue* path = members.find("path");
  for (const JsonValue& point : path != nullptr ? path->items() : std::vector{members.at("at")}) {
    const std::vector<double> numbers = point.numbers(2, 3);
    const bool sphere = numbers.size() == 3;
    if (!brush.path.empty() && sphere != brush.sphere) {
      point.refuse("as many numbers as the path's first point has");
    }
    brush.sphere = sphere;
    brush.path.push_back({numbers.front(), sphere ? numbers[1] : 0, numbers.back()});
  }
  brush.radius = members.at("radius").number();
  members.take("falloff", brush.falloff, &JsonValue::number);
  members.take("pressure", brush.pressure, &JsonValue::number);
  members.take("stamp", brush.stamp, [&](auto& json) { return read_stamp(json, loaders); });
  return brush;
}

Stroke read_stroke(Tool tool, Members& members, const EditFileLoaders& loaders) {
  Stroke stroke{tool, read_layers(members.at("layers"), members.find("fingerprints"))};
  members.take("assets", stroke.assets, read_names);
  members.take("surfaces", stroke.surfaces, read_names);
  stroke.brush = read_brush(members, loaders);
  if (tool != Tool::reapply) {
    members.take("coverage", stroke.coverage, &JsonValue::number);
    members.take("ignore_rules", stroke.ignore_rules, &JsonValue::boolean);
    return stroke;
  }
  Reapplied settings;
  if (const JsonValue* set = members.find("set")) {
    read_settings(*set, settings);
  }
  members.take("density_adjust", settings.density_adjust, &JsonValue::number);
  stroke.settings = std::make_shared<const Reapplied>(std::move(settings));
  return stroke;
}

Asset read_asset(const JsonValue& json, const EditedLayer& layer, const EditFileLoaders& loaders) {
  Members members(json);
  Asset asset;
  members.take("name", asset.name, &JsonValue::text);
  members.take("mesh", asset.mesh, &JsonValue::file_path);
  if (const JsonValue* node = members.find("node")) {
    for (const JsonValue& name : node->is(JsonType::list) ? node->items() : std::vector{*node}) {
      asset.node.push_back(name.text());
    }
  }
  members.take("vertex_colors", asset.vertex_colors, &JsonValue::boolean);
  members.take("unit_scale", asset.unit_scale, &JsonValue::number);
  members.take("rebase", asset.rebase, &JsonValue::boolean);
  members.take("wind", asset.wind.enabled, &JsonValue::boolean);
  members.take("footprint", asset.style.footprint, &JsonValue::number);
  members.take("cull", asset.style.cull, read_range);
  members.finish();
  loaders.asset(layer, asset);
  return asset;
}

InstanceName read_name(Members& members, const EditedLayer& layer) {
  InstanceName name{members.at("id").whole(), layer.fingerprint};
  members.take("fingerprint", name.fingerprint, &JsonValue::whole);
  members.take("from", name.from, read_map_point);
  return name;
}

InstanceRecord read_record(const JsonValue& json, const Records& records) {
  Members members(json);
  InstanceRecord record{read_name(members, records.layer)};
  members.take("asset", record.asset, [](const JsonValue& index) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(index.whole(), UINT32_MAX));
  });
  record.at = read_map_point(members.at("at"));
  members.take("lift", record.lift, &JsonValue::number);
  members.take("rotation", record.rotation, [](const JsonValue& list) {
    const std::vector<float> parts = read_floats(list, 4, 4);
    return Quat{parts[0], parts[1], parts[2], parts[3]};
  });
  members.take("scale", record.scale, [](const JsonValue& list) {
    const std::vector<float> parts = read_floats(list, 3, 3);
    return Vec3{parts[0], parts[1], parts[2]};
  });
  members.take("key", record.key, [](const JsonValue& key) {
    return static_cast<float>(std::clamp(key.number(), -1.0, 1.0));
  });
  members.take("values", record.values, [](auto& list) { return read_floats(list, 0, 4096); });
  members.finish();
  return record;
}

Records read_records(Members& members, const EditFileLoaders& loaders) {
  Records records{read_layer(members)};
  for (const JsonValue& asset : members.at("assets").items()) {
    records.assets.push_back(read_asset(asset, records.layer, loaders));
  }
  if (const JsonValue* attributes = members.find("attributes")) {
    for (const JsonValue& attribute : attributes->members()) {
      records.attributes.push_back(
          {attribute.key(), static_cast<int>(std::min<std::uint64_t>(attribute.whole(), 1024))});
    }
  }
  for (const JsonValue& instance : members.at("instances").items()) {
    records.instances.push_back(read_record(instance, records));
  }
  return records;
}

Deletion read_deletion(Members& members) {
  Deletion deletion{read_layer(members)};
  for (const JsonValue& instance : members.at("instances").items()) {
    Members own(instance);
    deletion.instances.push_back(read_name(own, deletion.layer));
    own.finish();
  }
  return deletion;
}

AssetChange read_asset_change(bool replaces, Members& members, const EditFileLoaders& loaders) {
  AssetChange change{read_layer(members), members.at("asset").text()};
  if (replaces) {
    change.replacement =
        std::make_shared<const Asset>(read_asset(members.at("with"), change.layer, loaders));
  }
  return change;
}

Lock read_lock(Members& members, const EditFileLoaders& loaders) {
  Lock lock{read_region(members.at("region"))};
  members.take("all_layers", lock.all_layers, &JsonValue::boolean);
  for (const JsonValue& layer : members.at("layers").items()) {
    Members own(layer);
    lock.layers.push_back(read_records(own, loaders));
    own.finish();
  }
  return lock;
}

Unlock read_unlock(Members& members) {
  Unlock unlock;
  members.take("region", unlock.region, read_region);
  if (const JsonValue* names = members.find("layers")) {
    unlock.layers = read_layers(*names, members.find("fingerprints"));
  }
  return unlock;
}

Edit read_action(Members& members, const EditFileLoaders& loaders) {
  enum Op { paint, erase, reapply, place, remove, replace_asset, remove_asset, lock, unlock };
  static const std::vector<std::string> names{"paint",        "erase",  "reapply",
                                              "place",        "delete", "replace_asset",
                                              "remove_asset", "lock",   "unlock"};
  switch (const auto op = static_cast<Op>(members.at("op").choice(names))) {
    case paint:
      return {read_stroke(Tool::paint, members, loaders)};
    case erase:
      return {read_stroke(Tool::erase, members, loaders)};
    case reapply:
      return {read_stroke(Tool::reapply, members, loaders)};
    case place:
      return {read_records(members, loaders)};
    case remove:
      return {read_deletion(members)};
    case replace_asset:
    case remove_asset:
      return {read_asset_change(op == replace_asset, members, loaders)};
    case lock:
      return {read_lock(members, loaders)};
    case unlock:
      break;
  }
  return {read_unlock(members)};
}

}  // namespace

Edit read_edit(const JsonValue& json, const EditFileLoaders& loaders) {
  Members members(json);
  if (const JsonValue* version = members.find("version");
      version != nullptr && version->integer() > kEditLogVersion) {
    version->fail(newer_version_problem("edit", version->integer(), kEditLogVersion),
                  kNewerVersionFix);
  }
  Edit edit = read_action(members, loaders);
  members.finish();
  return edit;
}

void set_reapplied_key(Reapplied& settings, std::string_view key, std::string_view json,
                       const std::string& place) {
  try {
    const std::string object = fmt::format("{{{}: {}\n}}", json_string(key), json);
    read_settings(parse_json(object, {place, ErrorKind::usage}), settings);
  } catch (const Error& error) {
    throw Error(ErrorKind::usage, place, error.message().problem, error.message().fix);
  }
}

}  // namespace strew
