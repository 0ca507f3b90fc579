// From an Edit to one line of JSON. Whatever has its default value is left out.

#include <algorithm>

#include <nlohmann/json.hpp>

#include "io/edits/format.hpp"
#include "io/text/json.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/edits.hpp"

namespace strew {
namespace {

class EditWriter {
 public:
  std::string line_of(const Edit& edit) {
    json_.begin_object().member("version", kEditLogVersion);
    std::visit([&](const auto& action) { write_action(action); }, edit.action);
    return json_.end_object().text();
  }

 private:
  void put(const auto& plain) { json_.value(plain); }
  void put(const Range& range) { json_.numbers({range.min, range.max}); }
  void put(const MapPoint& point) { json_.numbers({point.x, point.z}); }
  void put(const Region& region) { json_.numbers({region.x0, region.z0, region.x1, region.z1}); }

  void put(const Band& band) {
    json_.begin_object();
    member("range", band.range);
    unless(0.0, "falloff", band.falloff);
    json_.end_object();
  }

  void put(const Scale& scale) {
    if (scale.uniform) {
      put(scale.x);
      return;
    }
    json_.begin_object();
    member("x", scale.x);
    member("y", scale.y);
    member("z", scale.z);
    json_.end_object();
  }

  void put(const Asset& asset) {
    json_.begin_object();
    unless({}, "name", asset.name);
    unless({}, "mesh", asset.mesh);
    if (!asset.node.empty()) {
      json_.key("node").raw(json_text(asset.node.size() == 1
                                          ? Json(asset.node[0])
                                          : Json(std::vector<std::string>(asset.node))));
    }
    member("vertex_colors", asset.vertex_colors);
    member("unit_scale", asset.unit_scale);
    member("rebase", asset.rebase);
    unless(false, "wind", asset.wind.enabled);
    member("footprint", asset.style.footprint);
    member("cull", asset.style.cull);
    json_.end_object();
  }

  void put(const Stamp& stamp) {
    if (stamp.mask.file.path.empty()) {
      throw Error(ErrorKind::usage, "stamp", "it has no file, so a log cannot refer to it",
                  "save the image, and give its path in the mask's `file`");
    }
    json_.begin_object().member("image", stamp.mask.file.path);
    unless({}, "channel", stamp.mask.file.channel);
    unless(false, "invert", stamp.mask.invert);
    member("threshold", stamp.mask.threshold);
    unless(0.0, "angle", stamp.angle);
    json_.end_object();
  }

  void put(const Reapplied& settings) {
    json_.begin_object();
    member("scale", settings.scale);
    member("yaw", settings.yaw);
    member("tilt", settings.tilt);
    member("align", settings.align);
    member("align_max", settings.align_max);
    member("y_offset", settings.y_offset);
    member("slope", settings.slope);
    member("height", settings.height);
    unless({}, "mask", settings.mask);
    json_.end_object();
  }

  template <class Item>
  void put(const std::vector<Item>& items) {
    json_.begin_array();
    for (const Item& item : items) {
      put(item);
    }
    json_.end_array();
  }

  template <class Value>
  void member(std::string_view key, const Value& value) {
    json_.key(key);
    put(value);
  }

  template <class Value>
  void member(std::string_view key, const std::optional<Value>& value) {
    if (value) {
      member(key, *value);
    }
  }

  template <class Value>
  void unless(const std::type_identity_t<Value>& usual, std::string_view key, const Value& value) {
    if (value != usual) {
      member(key, value);
    }
  }

  void write_layer(const EditedLayer& layer) {
    json_.member("layer", layer.name).member("fingerprint", std::to_string(layer.fingerprint));
  }

  void write_layers(const std::vector<EditedLayer>& layers) {
    std::vector<std::string> names;
    std::vector<std::string> fingerprints;
    for (const EditedLayer& layer : layers) {
      names.push_back(layer.name);
      fingerprints.push_back(std::to_string(layer.fingerprint));
    }
    unless({}, "layers", names);
    unless({}, "fingerprints", fingerprints);
  }

  void write_brush(const PaintBrush& brush) {
    const auto put_point = [&](const Point& point) {
      brush.sphere ? json_.numbers({point.x, point.y, point.z}) : json_.numbers({point.x, point.z});
    };
    if (brush.path.size() == 1) {
      json_.key("at");
      put_point(brush.path.front());
    } else {
      json_.key("path").begin_array();
      std::for_each(brush.path.begin(), brush.path.end(), put_point);
      json_.end_array();
    }
    member("radius", brush.radius);
    unless(0.0, "falloff", brush.falloff);
    unless(1.0, "pressure", brush.pressure);
    if (brush.stamp) {
      member("stamp", *brush.stamp);
    }
  }

  void write_name(const InstanceName& name, const EditedLayer& layer) {
    json_.member("id", std::to_string(name.id));
    unless(std::to_string(layer.fingerprint), "fingerprint", std::to_string(name.fingerprint));
    member("from", name.from);
  }

  void write_records(const Records& records) {
    write_layer(records.layer);
    member("assets", records.assets);
    if (!records.attributes.empty()) {
      json_.key("attributes").begin_object();
      for (const AttributeInfo& attribute : records.attributes) {
        json_.member(attribute.name, attribute.components);
      }
      json_.end_object();
    }
    json_.key("instances").begin_array();
    for (const InstanceRecord& record : records.instances) {
      const auto [x, y, z, w] = record.rotation;
      json_.begin_object();
      write_name(record.name, records.layer);
      unless(0, "asset", record.asset);
      member("at", record.at);
      unless(0.0, "lift", record.lift);
      member("rotation", std::vector{x, y, z, w});
      member("scale", std::vector{record.scale.x, record.scale.y, record.scale.z});
      unless(0.0F, "key", record.key);
      unless({}, "values", record.values);
      json_.end_object();
    }
    json_.end_array();
  }

  void write_action(const Stroke& stroke) {
    json_.member("op", stroke.tool == Tool::paint   ? "paint"
                       : stroke.tool == Tool::erase ? "erase"
                                                    : "reapply");
    write_layers(stroke.layers);
    unless({}, "assets", stroke.assets);
    unless({}, "surfaces", stroke.surfaces);
    write_brush(stroke.brush);
    if (stroke.settings) {
      member("set", *stroke.settings);
      member("density_adjust", stroke.settings->density_adjust);
    } else {
      member("coverage", stroke.coverage);
      unless(false, "ignore_rules", stroke.ignore_rules);
    }
  }

  void write_action(const Records& records) {
    json_.member("op", "place");
    write_records(records);
  }

  void write_action(const Deletion& deletion) {
    json_.member("op", "delete");
    write_layer(deletion.layer);
    json_.key("instances").begin_array();
    for (const InstanceName& name : deletion.instances) {
      json_.begin_object();
      write_name(name, deletion.layer);
      json_.end_object();
    }
    json_.end_array();
  }

  void write_action(const AssetChange& change) {
    json_.member("op", change.replacement ? "replace_asset" : "remove_asset");
    write_layer(change.layer);
    member("asset", change.asset);
    if (change.replacement) {
      member("with", *change.replacement);
    }
  }

  void write_action(const Lock& lock) {
    json_.member("op", "lock");
    member("region", lock.region);
    unless(false, "all_layers", lock.all_layers);
    json_.key("layers").begin_array();
    for (const Records& records : lock.layers) {
      json_.begin_object();
      write_records(records);
      json_.end_object();
    }
    json_.end_array();
  }

  void write_action(const Unlock& unlock) {
    json_.member("op", "unlock");
    member("region", unlock.region);
    write_layers(unlock.layers);
  }

  JsonWriter json_;
};

}  // namespace

std::string edit_json(const Edit& edit) { return EditWriter().line_of(edit); }

}  // namespace strew
