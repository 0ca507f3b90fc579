// The edit log in memory, and the checks that an edit passes to join it.

#include "edit/log.hpp"

#include <fmt/core.h>
#include <cmath>
#include <utility>
#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

[[noreturn]] void refuse(std::string_view key, std::string problem, std::string fix) {
  throw Error(ErrorKind::usage, std::string(key), std::move(problem), std::move(fix));
}

// Holds settings to the limits that they have in a recipe.
void check_as_layer(Layer layer) {
  Recipe recipe;
  recipe.layers.push_back(std::move(layer));
  try {
    check_key_limits(recipe);
  } catch (const Error& error) {
    const Message& message = error.message();
    refuse(message.place.substr(message.place.find('.') + 1), message.problem, message.fix);
  }
}

void check_settings(const Reapplied& settings) {
  const bool any = settings.scale || settings.yaw || settings.y_offset || settings.tilt ||
                   settings.align || settings.align_max || settings.slope || settings.height ||
                   !settings.mask.empty() || settings.density_adjust;
  if (!any) {
    refuse("set", "there is nothing to reapply", "give a setting, or a density adjustment");
  }
  check_number("density_adjust", settings.density_adjust.value_or(1), between(0, kMostCoverage));
  Layer layer;
  layer.slope = settings.slope;
  layer.height = settings.height;
  layer.style.scale = settings.scale;
  layer.style.yaw = settings.yaw;
  layer.style.tilt = settings.tilt;
  layer.style.align = settings.align;
  layer.style.align_max = settings.align_max;
  layer.style.y_offset = settings.y_offset;
  check_as_layer(std::move(layer));
}

void check_asset(const Asset& asset) {
  if (asset_name(asset).empty()) {
    refuse("assets", "an asset has no name", "give it a \"name\" or a \"mesh\"");
  }
  Layer layer;
  layer.assets = {asset};
  check_as_layer(std::move(layer));
}

void check_name(const InstanceName& name) {
  if (name.id >> 63U != 0) {
    refuse("id", fmt::format("{} is too large", name.id), "take ids from `strew select`");
  }
  check_point("from", name.from.value_or(MapPoint{}));
  check_number("clearing", name.clearing, between(0, kWidestClearing));
  check_number("height", name.height.value_or(0), within(2 * kFarthestHeight));
}

void check_record(const InstanceRecord& record, std::size_t assets, std::size_t values) {
  check_name(record.name);
  check_point("at", record.at);
  check_number("lift", record.lift, within(kFarthestHeight));
  if (const std::optional<Seat>& seat = record.seat) {
    for (const double number : {seat->slope.x, seat->slope.z, seat->ground, seat->raise}) {
      check_number("seat", number, within(2 * kFarthestHeight));
    }
  }
  check_number("key", record.key, between(0, 1 - 0x1p-16));
  const auto [x, y, z, w] = record.rotation;
  if (!(std::abs(x * x + y * y + z * z + w * w - 1) < 1e-3F)) {
    refuse("rotation", "it is not a unit quaternion", "give x, y, z and w whose squares sum to 1");
  }
  for (const float factor : {record.scale.x, record.scale.y, record.scale.z}) {
    check_number("scale", factor, between(1e-8, kScaleLimits.most));
  }
  if (record.asset >= assets || record.values.size() != values) {
    refuse("instances", "an instance does not match the edit's assets and attributes",
           fmt::format("give it one of those assets, and {} values", values));
  }
  for (const float value : record.values) {
    check_number("values", value, {});
  }
}

void check(const Stroke& stroke) {
  if (stroke.layers.empty()) {
    refuse("layers", "the stroke names no layer", "name at least one");
  }
  check_brush(stroke.brush);
  if (!stroke.ground.empty() && stroke.ground.size() != stroke.brush.path.size()) {
    refuse("ground", "it does not match the path", "give a height for each point, or remove it");
  }
  for (const double height : stroke.ground) {
    check_number("ground", height, within(kFarthestHeight));
  }
  check_number("coverage", stroke.coverage.value_or(0), between(0, kMostCoverage));
  if (stroke.ignore_rules && stroke.tool != Tool::paint) {
    refuse("ignore_rules", "only painting can ignore rules", "remove it");
  }
  if (stroke.tool == Tool::reapply) {
    check_settings(stroke.settings ? *stroke.settings : Reapplied{});
  } else if (stroke.settings) {
    refuse("set", "only reapplying takes settings", "remove them");
  }
}

void check(const Records& records) {
  std::size_t values = 0;
  for (const AttributeInfo& attribute : records.attributes) {
    check_number("attributes", attribute.components, between(1, 4));
    values += attribute.components;
  }
  for (const Asset& asset : records.assets) {
    check_asset(asset);
  }
  for (const InstanceRecord& record : records.instances) {
    check_record(record, records.assets.size(), values);
  }
}

void check(const Deletion& deletion) {
  for (const InstanceName& name : deletion.instances) {
    check_name(name);
  }
}

void check(const AssetChange& change) {
  if (change.replacement) {
    check_asset(*change.replacement);
  }
}

void check(const Lock& lock) {
  check_region(lock.region);
  for (const Records& records : lock.layers) {
    check(records);
  }
}

void check(const Rename& rename) {
  if (rename.from.empty() || rename.to.empty()) {
    refuse("to", "a name is empty", "give both the old name and the new");
  }
}

void check(const Settlement& settlement) {
  for (const EditPart& part : settlement.drop) {
    if (part.region) {
      check_region(*part.region);
    }
  }
}

void check(const Unlock& unlock) {
  if (unlock.region) {
    check_region(*unlock.region);
  }
}

constexpr std::size_t kChunkSize = 512;

std::string place_in(const std::string& file, std::size_t index, const Edit& edit) {
  return edit.line > 0 && !file.empty() ? fmt::format("{}:{}", file, edit.line)
                                        : fmt::format("edit {}", index + 1);
}

}  // namespace

void check_number(std::string_view key, double number, const Limits& limits) {
  if (!limits.allow(number)) {
    const std::string allowed = limits.text();
    refuse(key, fmt::format("{} is out of range", number),
           "it must be " + (allowed.empty() ? "finite" : allowed));
  }
}

void check_point(std::string_view key, const MapPoint& point) {
  check_number(key, point.x, within(kFarthestPosition));
  check_number(key, point.z, within(kFarthestPosition));
}

void check_region(const Region& region) {
  if (!(region.x0 < region.x1 && region.z0 < region.z1 &&
        std::isfinite(region.x1 - region.x0 + region.z1 - region.z0))) {
    refuse("region", "it holds nothing", "give x0, z0, x1, z1 with x0 below x1 and z0 below z1");
  }
}

void check_brush(const PaintBrush& brush) {
  const std::string_view key = brush.path.size() > 1 ? "path" : "at";
  if (brush.path.empty()) {
    refuse(key, "the brush is nowhere", "give it a point or a path");
  }
  const Point* last = brush.path.data();
  for (const Point& point : brush.path) {
    check_point(key, {point.x, point.z});
    check_number(key, point.y, within(kFarthestHeight));
    if (std::max(std::abs(point.x - last->x), std::abs(point.z - last->z)) > kLongestBrush) {
      refuse(key, "two of its points are more than 100 km apart", "add a point between them");
    }
    last = &point;
  }
  check_number("radius", brush.radius, between(0.001, kLongestBrush));
  check_number("falloff", brush.falloff, between(0, kLongestBrush));
  check_number("pressure", brush.pressure, between(0, 1));
  if (brush.stamp) {
    check_number("angle", brush.stamp->angle, within(720));
    if (brush.path.size() > 1) {
      refuse("stamp", "a stamp cannot follow a path", "give it one point");
    }
    if (!brush.stamp->mask.weights) {
      refuse("stamp", "its image has not been loaded", "hand it in from memory, or load the mask");
    }
  }
}

void check_edit(const Edit& edit) {
  std::visit([](const auto& action) { check(action); }, edit.action);
}

EditLog::EditLog(std::string file) : file_(std::move(file)) {}

const SharedEdit& EditLog::operator[](std::size_t index) const {
  return (*chunks_[index / kChunkSize])[index % kChunkSize];
}

std::string EditLog::place_of(std::size_t index) const {
  return place_in(file_, index, *(*this)[index]);
}

EditLog::Chunk& EditLog::own_last_chunk() {
  if (chunks_.back().use_count() > 1) {
    chunks_.back() = std::make_shared<Chunk>(*chunks_.back());
  }
  return *chunks_.back();
}

void EditLog::push_back(Edit edit) {
  try {
    check_edit(edit);
  } catch (const Error& error) {
    Message message = error.message();
    if (edit.line > 0) {
      message.place = place_in(file_, size_, edit) + ": " + message.place;
    }
    throw Error(error.kind(), std::move(message));
  }
  if (size_ == chunks_.size() * kChunkSize) {
    chunks_.push_back(std::make_shared<Chunk>());
  }
  own_last_chunk().push_back(std::make_shared<const Edit>(std::move(edit)));
  ++size_;
}

void EditLog::pop_back() {
  own_last_chunk().pop_back();
  if (--size_ % kChunkSize == 0) {
    chunks_.pop_back();
  }
}

}  // namespace strew
