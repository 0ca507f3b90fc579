// The edit log in memory, and the checks that an edit passes to join it.
#include "edit/log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/hash.hpp"
#include "edit/log_keys.hpp"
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
  if (const std::optional<Wall>& wall = record.wall) {
    const auto [x, y, z] = wall->normal;
    check_number("wall", wall->distance, within(kFarthestHeight));
    if (!(std::abs(x * x + y * y + z * z - 1) < 1e-2)) {
      refuse("wall", "its normal is not of length 1", "mend it, or remove the key");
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
  check_as_layer({.surfaces = {.trace = records.trace}, .arrangement = {.rest = records.rest}});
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
  was_emptied = was_emptied || size_ == 1;
  own_last_chunk().pop_back();
  if (--size_ % kChunkSize == 0) {
    chunks_.pop_back();
  }
}

namespace {

struct EditHasher {
  std::uint64_t fingerprint = 0;
  Digest digest;

  void operator()(std::string_view /*key*/, const auto& member, const auto&... /*usual*/) {
    add(member);
  }
  void need(std::string_view /*key*/, const auto& member) { add(member); }
  void spread(const std::vector<EditedLayer>& layers) { add(layers); }
  void spread(const PaintBrush& brush) { digest.add(brush.path, brush.sphere); }
  void spread(const std::shared_ptr<const Reapplied>& settings) {
    add(settings);
    add(settings ? settings->density_adjust : std::nullopt);
  }

  template <class T>
  void add(const T& value) {
    if constexpr (kIsOptional<T> || kIsShared<T>) {
      digest.add(static_cast<bool>(value));
      if (value) {
        add(*value);
      }
    } else if constexpr (kIsList<T>) {
      digest.add(value.size());
      for (const auto& item : value) {
        add(item);
      }
    } else if constexpr (Tuple<T>) {
      for (const auto* number : components_of(value).numbers) {
        digest.add(*number);
      }
    } else if constexpr (std::is_arithmetic_v<T> || Is<T, std::string>) {
      digest.add(value);
    } else if constexpr (std::is_enum_v<T>) {
      digest.add(static_cast<int>(value));
    } else if constexpr (Is<T, Scale>) {
      digest.add(value.x, value.y, value.z, value.uniform);
    } else if constexpr (Is<T, Band>) {
      digest.add(value.range, value.falloff);
    } else if constexpr (Is<T, Asset>) {
      digest.add(asset_name(value), value.mesh);
    } else if constexpr (Is<T, AttributeInfo>) {
      digest.add(value.name, value.components);
    } else {
      log_keys(*this, value);
    }
  }
};

// Whether the later of two such edits overrides the earlier, so that to keep one is to replay it
// last. Between any others, what is not kept is dropped.
bool later_wins(const Edit& a, const Edit& b) {
  const auto is_zone = [](const Edit& edit) {
    return std::holds_alternative<Lock>(edit.action) || std::holds_alternative<Unlock>(edit.action);
  };
  const auto count = [&]<class Action>(const Action* /*tag*/) {
    return int{std::holds_alternative<Action>(a.action)} + std::holds_alternative<Action>(b.action);
  };
  return (is_zone(a) && is_zone(b)) || count(static_cast<const Stroke*>(nullptr)) == 2 ||
         count(static_cast<const AssetChange*>(nullptr)) == 1;
}

}  // namespace

std::uint64_t digest_of(const Edit& edit) {
  const auto* stroke = std::get_if<Stroke>(&edit.action);
  EditHasher hasher;
  hasher.digest.add(edit.action.index(), stroke != nullptr ? static_cast<int>(stroke->tool) : 0);
  std::visit([&](const auto& action) { hasher.add(action); }, edit.action);
  return hasher.digest.value();
}

void stamp_edit(Edit& edit, std::vector<std::uint64_t> heads) {
  edit.id = Digest(digest_of(edit), heads).value() | 1U;
  edit.after = std::move(heads);
}

History::History(const EditLog& log) : nodes_(log.size()) {
  std::unordered_map<std::uint64_t, std::size_t> by_id;
  std::set<std::size_t> heads;
  std::size_t section = 0;
  std::size_t first_chain = 0;
  for (std::size_t i = 0; i < log.size(); ++i) {
    const Edit& edit = *log[i];
    const auto twin = edit.after ? by_id.find(edit.id) : by_id.end();
    if (twin != by_id.end() && digest_of(*log[twin->second]) == digest_of(edit)) {
      continue;
    }
    order_.push_back(i);
    Node& node = nodes_[i];
    // A line that was copied and changed by hand counts as one without parents.
    if (!edit.after || twin != by_id.end()) {
      node.section = section + 1;
      section += 2;
      first_chain = chains_.size();
      heads.clear();
      continue;
    }
    std::set<std::size_t> parents;
    for (const std::uint64_t id : *edit.after) {
      const auto parent = by_id.find(id);
      if (parent == by_id.end()) {
        parents.insert(heads.begin(), heads.end());  // Its line was deleted by hand.
      } else if (nodes_[parent->second].section == section) {
        parents.insert(parent->second);
      }
    }
    node = {.section = section,
            .first_chain = first_chain,
            .parents = {parents.begin(), parents.end()}};
    link(i);
    for (const std::size_t parent : parents) {
      heads.erase(parent);
    }
    if (!heads.empty()) {
      merged_.push_back(i);
    }
    heads.insert(i);
    by_id.emplace(edit.id, i);
  }
  for (const std::size_t head : heads) {
    heads_.push_back(log[head]->id);
  }
  std::sort(heads_.begin(), heads_.end());
  // Nothing here depends on where a line stands in its section.
  std::sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(nodes_[a].section, nodes_[a].depth, log[a]->id) <
           std::tie(nodes_[b].section, nodes_[b].depth, log[b]->id);
  });
  read_settlements(log);
  put_kept_last(log);
}

// Puts an edit at the end of a parent's chain, or starts a chain with it.
void History::link(std::size_t edit) {
  Node& node = nodes_[edit];
  node.chain = chains_.size();
  for (const std::size_t parent : node.parents) {
    node.depth = std::max(node.depth, nodes_[parent].depth + 1);
    if (chains_[nodes_[parent].chain].back() == parent) {
      node.chain = std::min(node.chain, nodes_[parent].chain);
    }
  }
  if (node.parents.size() == 1 && node.chain < chains_.size()) {
    node.clock = nodes_[node.parents[0]].clock;
  } else {
    Clock clock;
    for (const std::size_t index : node.parents) {
      const Node& parent = nodes_[index];
      for (const auto& [chain, count] : *parent.clock) {
        clock[chain] = std::max(clock[chain], count);
      }
      clock[parent.chain] = std::max(clock[parent.chain], parent.position + 1);
    }
    node.clock = std::make_shared<const Clock>(std::move(clock));
  }
  chains_.resize(std::max(chains_.size(), node.chain + 1));
  node.position = chains_[node.chain].size();
  chains_[node.chain].push_back(edit);
}

std::size_t History::seen(std::size_t edit, std::size_t chain) const {
  const Node& node = nodes_[edit];
  const auto found = node.clock->find(chain);
  return chain == node.chain ? node.position : found != node.clock->end() ? found->second : 0;
}

bool History::precedes(std::size_t a, std::size_t b) const {
  if (std::max(a, b) >= nodes_.size()) {
    return a < b;
  }
  const Node& first = nodes_[a];
  if (a == b || first.section != nodes_[b].section) {
    return first.section < nodes_[b].section;
  }
  return first.position < seen(b, first.chain);
}

// The latest first, since a settlement can drop an earlier one.
void History::read_settlements(const EditLog& log) {
  std::set<std::uint64_t> dropped;
  std::set<std::size_t> cancelled;
  for (auto index = order_.rbegin(); index != order_.rend(); ++index) {
    const auto* settlement = std::get_if<Settlement>(&log[*index]->action);
    if (settlement == nullptr) {
      continue;
    }
    if (dropped.contains(id_of(*log[*index]))) {
      cancelled.insert(*index);
      continue;
    }
    for (const EditPart& part : settlement->drop) {
      dropped.insert(part.edit);
    }
    for (const Choice& choice : settlement->keep) {
      choices_.emplace(choice.edit, choice.over);
    }
  }
  std::erase_if(order_, [&](std::size_t index) { return cancelled.contains(index); });
}

// An edit waits for those that it was kept over, and its descendants wait for it.
void History::put_kept_last(const EditLog& log) {
  std::map<std::size_t, std::vector<std::size_t>> losers;
  if (!choices_.empty()) {
    for_each_concurrent([&](std::size_t a, std::size_t b) {
      for (const auto& [kept, over] : {std::pair(a, b), std::pair(b, a)}) {
        if (keeps(log[kept]->id, log[over]->id) && later_wins(*log[a], *log[b])) {
          losers[kept].push_back(over);
        }
      }
    });
  }
  if (losers.empty()) {
    return;
  }
  std::set<std::size_t> pending(order_.begin(), order_.end());
  std::vector<std::size_t> waiting;
  const auto is_ready = [&](std::size_t edit) {
    const auto is_pending = [&](std::size_t other) { return pending.contains(other); };
    return std::ranges::none_of(nodes_[edit].parents, is_pending) &&
           std::ranges::none_of(losers[edit], is_pending);
  };
  const std::vector<std::size_t> sorted = std::exchange(order_, {});
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    waiting.push_back(sorted[i]);
    const bool ends_section =
        i + 1 == sorted.size() || nodes_[sorted[i + 1]].section != nodes_[sorted[i]].section;
    while (!waiting.empty()) {
      auto next = std::find_if(waiting.begin(), waiting.end(), is_ready);
      if (next == waiting.end() && !ends_section) {
        break;
      }
      // Choices that contradict each other cannot all hold, and stay in conflict.
      next = next == waiting.end() ? waiting.begin() : next;
      order_.push_back(*next);
      pending.erase(*next);
      waiting.erase(next);
    }
  }
}

}  // namespace strew
