// Edits of two branches that cannot both have their effect, and what each would have to give up.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "edit/brush.hpp"
#include "math/vector.hpp"
#include "place/rules/draft.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

MapPoint on_map(const Point& point) { return {point.x, point.z}; }

double distance_to_leg(const MapPoint& point, const MapPoint& from, const MapPoint& to) {
  const MapPoint along = to - from;
  const double share = from == to ? 0 : dot(point - from, along) / dot(along, along);
  return length(point - from - along * std::clamp(share, 0.0, 1.0));
}

double distance_between_legs(const std::array<MapPoint, 2>& a, const std::array<MapPoint, 2>& b) {
  const auto straddles = [](const auto& leg, const auto& ends) {
    const MapPoint across{leg[0].z - leg[1].z, leg[1].x - leg[0].x};
    return dot(across, ends[0] - leg[0]) * dot(across, ends[1] - leg[0]) < 0;
  };
  return straddles(a, b) && straddles(b, a)
             ? 0
             : std::min({distance_to_leg(a[0], b[0], b[1]), distance_to_leg(a[1], b[0], b[1]),
                         distance_to_leg(b[0], a[0], a[1]), distance_to_leg(b[1], a[0], a[1])});
}

// How near a brush's path comes to a line of points, on the map.
double distance_between(const std::vector<Point>& a, const std::vector<Point>& b) {
  const auto leg = [](const std::vector<Point>& path, std::size_t i) {
    return std::array{on_map(path[i]), on_map(path[std::min(i + 1, path.size() - 1)])};
  };
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      least = std::min(least, distance_between_legs(leg(a, i), leg(b, j)));
    }
  }
  return least;
}

bool reaches_into(const PaintBrush& brush, const Region& region) {
  const auto [x0, z0, x1, z1] = region;
  const std::vector<Point> rim{{x0, 0, z0}, {x1, 0, z0}, {x1, 0, z1}, {x0, 0, z1}, {x0, 0, z0}};
  return overlap(box_at(on_map(brush.path[0])), Box::of(region)) ||
         distance_between(brush.path, rim) < brush.radius;
}

// An empty list stands for all.
bool share_a_name(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return a.empty() || b.empty() || std::ranges::find_first_of(a, b) != a.end();
}

// Whether the later of two strokes undoes the earlier where they overlap.
bool undo_each_other(const Stroke& a, const Stroke& b) {
  if (a.settings && b.settings) {
    const auto differ = [&](auto Reapplied::*key) {
      return *a.settings.*key && *b.settings.*key && *a.settings.*key != *b.settings.*key;
    };
    const std::optional<Scale>& one = a.settings->scale;
    const std::optional<Scale>& other = b.settings->scale;
    return differ(&Reapplied::yaw) || differ(&Reapplied::y_offset) || differ(&Reapplied::tilt) ||
           differ(&Reapplied::align) || differ(&Reapplied::align_max) ||
           (one && other &&
            std::tie(one->x, one->y, one->z) != std::tie(other->x, other->y, other->z));
  }
  const auto [paint, erase] = a.tool == Tool::paint ? std::pair(&a, &b) : std::pair(&b, &a);
  return paint->tool == Tool::paint && erase->tool == Tool::erase &&
         paint->coverage.value_or(1) > erase->coverage.value_or(0);
}

bool stand_alike(const InstanceRecord& a, const InstanceRecord& b) {
  return a.at == b.at && a.lift == b.lift && a.rotation == b.rotation && a.scale == b.scale &&
         a.set_by_hand == b.set_by_hand && (a.set_by_hand.empty() || a.values == b.values);
}

// The last word of one branch on one instance. Without a record, it is a deletion.
struct Claim {
  std::size_t index;
  const InstanceName* name;
  const InstanceRecord* record;
};

class ConflictFinder {
 public:
  ConflictFinder(const CompiledScene& scene, const ResolvedLog& log)
      : scene_(scene), written_(*scene.recipe.edit_log), history_(log.history) {
    for (const LoggedEdit& logged : log.edits) {
      in_force_.try_emplace(logged.index, &logged);
    }
    for (const std::size_t index : history_.order()) {
      rank_.emplace(index, rank_.size());
    }
  }

  std::vector<Orphan> run() {
    history_.for_each_concurrent([&](std::size_t a, std::size_t b) {
      compare_settlements(a, b);
      if (in_force_.contains(a) && in_force_.contains(b)) {
        compare(*in_force_[a], *in_force_[b]);
        compare(*in_force_[b], *in_force_[a]);
      }
    });
    for (std::size_t layer = 0; layer < scene_.recipe.layers.size(); ++layer) {
      compare_instances(layer);
    }
    return std::move(found_);
  }

 private:
  struct Side {
    std::size_t index;
    std::string does;  // A verb, and what it acts on.
    std::vector<EditPart> gives_up;
  };

  [[nodiscard]] std::uint64_t id(std::size_t index) const { return written_[index]->id; }

  [[nodiscard]] std::vector<EditPart> instance_of(std::size_t index, std::uint32_t slot,
                                                  const InstanceName& name) const {
    return {{id(index), slot, {name.id}}};
  }

  // Where neither side gives up anything, the one that is kept must replay last.
  Orphan* add(Side a, Side b) {
    const std::string problem = fmt::format(
        "two branches are in conflict: line {} {}, and line {} {}",
        number_of_edit(written_, a.index), a.does, number_of_edit(written_, b.index), b.does);
    if (a.index > b.index) {
      std::swap(a, b);
    }
    const bool by_order = a.gives_up.empty() && b.gives_up.empty();
    for (const auto& [kept, over] : {std::pair(a.index, b.index), std::pair(b.index, a.index)}) {
      if (history_.keeps(id(kept), id(over)) && (!by_order || rank_[kept] > rank_[over])) {
        return nullptr;
      }
    }
    const std::string one = std::to_string(number_of_edit(written_, a.index));
    const std::string other = std::to_string(number_of_edit(written_, b.index));
    return &found_.emplace_back(
        Orphan{.index = a.index,
               .problem = problem,
               .fix = fmt::format("choose a side with {} or {}",
                                  command_for(scene_.recipe, "settle", {"--keep", one}),
                                  command_for(scene_.recipe, "settle", {"--keep", other})),
               .drop = std::move(a.gives_up),
               .against = b.index,
               .drop_other = std::move(b.gives_up)});
  }

  void compare_settlements(std::size_t a, std::size_t b) {
    const auto* one = std::get_if<Settlement>(&written_[a]->action);
    const auto* other = std::get_if<Settlement>(&written_[b]->action);
    if (one == nullptr || other == nullptr || !rank_.contains(a) || !rank_.contains(b)) {
      return;
    }
    const auto choices_of = [](const Settlement& settlement, bool reversed) {
      std::set<std::pair<std::uint64_t, std::uint64_t>> pairs;
      for (const auto& [kept, over] : settlement.keep) {
        pairs.emplace(reversed ? over : kept, reversed ? kept : over);
      }
      return pairs;
    };
    const auto own = choices_of(*one, false);
    const auto opposite = choices_of(*other, true);
    if (own != choices_of(*other, false) &&
        std::ranges::find_first_of(own, opposite) != own.end()) {
      add({a, "keeps one side of a conflict", {{id(a)}}}, {b, "keeps the other", {{id(b)}}});
    }
  }

  // Each pair comes both ways round.
  void compare(const LoggedEdit& a, const LoggedEdit& b) {
    const std::vector<const EditedLayer*> own = layers_named(*a.edit);
    const std::vector<const EditedLayer*> others = layers_named(*b.edit);
    for (std::uint32_t slot = 0; slot < own.size(); ++slot) {
      const std::optional<std::size_t> layer = find_layer(scene_.recipe, own[slot]->name);
      bool shared = others.empty();
      for (std::uint32_t i = 0; i < others.size(); ++i) {
        shared = shared || (others[i]->name == own[slot]->name && !b.dropped_layers.contains(i));
      }
      if (layer && shared && !a.dropped_layers.contains(slot)) {
        std::visit(
            [&](auto& one, auto& other) {
              clash({a.index, b.index, *layer, slot}, one, other);
            },
            a.edit->action, b.edit->action);
      }
    }
  }

  struct Pair {
    std::size_t first, second, layer;
    std::uint32_t slot;  // Of the layer, in the first.
  };

  [[nodiscard]] std::string name_of(std::size_t layer) const {
    return fmt::format("\"{}\"", scene_.recipe.layers[layer].name);
  }

  static const char* verb_of(const Stroke& stroke) {
    return std::array{"paints", "erases", "reapplies"}[static_cast<std::size_t>(stroke.tool)];
  }

  void clash(const Pair& /*pair*/, const auto& /*first*/, const auto& /*second*/) {}

  void clash(const Pair& pair, const Stroke& a, const Stroke& b) {
    if (pair.first < pair.second && undo_each_other(a, b) && share_a_name(a.assets, b.assets) &&
        share_a_name(a.surfaces, b.surfaces) && overlap(bounds_of(a.brush), bounds_of(b.brush)) &&
        distance_between(a.brush.path, b.brush.path) < a.brush.radius + b.brush.radius) {
      add({pair.first, fmt::format("{} {}", verb_of(a), name_of(pair.layer))},
          {pair.second, fmt::format("{} it in the same place", verb_of(b))});
    }
  }

  // To keep an erase, the lock gives up the instances that it takes. To keep another stroke, it
  // gives up the ground under it.
  void clash(const Pair& pair, const Lock& lock, const Stroke& stroke) {
    const SharedLayerEdits edits = edits_of(scene_, pair.layer);
    const Box box = touched_part(stroke.brush, Box::of(lock.region));
    const auto is_own = [&](const LockZone& zone) { return zone.index == pair.first; };
    if (!edits->pinned->may_lock(box) || std::ranges::none_of(edits->pinned->zones, is_own) ||
        !reaches_into(stroke.brush, lock.region)) {
      return;
    }
    EditPart part{id(pair.first), pair.slot};
    if (stroke.tool == Tool::erase) {
      edits->pinned->instances.for_each(box, [&](const Pinned& one) {
        if (one.index == pair.first && erases(stroke, one, scene_.info.layers[pair.layer])) {
          part.instances.push_back(one.record->name.id);
        }
      });
      std::sort(part.instances.begin(), part.instances.end());
    } else {
      part.region = box.region();
    }
    if (part.region || !part.instances.empty()) {
      add({pair.first, "locks " + name_of(pair.layer), {part}},
          {pair.second, fmt::format("{} it there", verb_of(stroke))});
    }
  }

  bool erases(const Stroke& stroke, const Pinned& one, const LayerInfo& layer) {
    if (one.displaced || one.record->name.from ||
        !share_a_name(stroke.assets, {layer.assets[one.asset].name})) {
      return false;
    }
    row_.clear();
    row_.resize(1);
    row_.x[0] = row_.z[0] = 0;
    *row_.write(row_.y) = one.y;
    canvas_.prepare(box_at(one.x, one.z), row_, 1);
    const double weight = canvas_.weigh(stroke.brush).empty() ? 0 : canvas_.weights()[0];
    return weight > 0 && one.record->key >= 1 - weight * (1 - stroke.coverage.value_or(0));
  }

  void clash(const Pair& pair, const Lock& lock, const Unlock& unlock) {
    if (overlap(Box::of(lock.region), Box::of(unlock.region.value_or(lock.region)))) {
      add({pair.first, "locks " + name_of(pair.layer)}, {pair.second, "unlocks it there"});
    }
  }

  void clash(const Pair& pair, const Lock& a, const Lock& b) {
    const Box box = Box::of(a.region).cut_to(Box::of(b.region));
    const auto held_by = [&](const Lock& lock) {
      std::set<std::tuple<std::uint64_t, double, double, float>> held;
      for (const Records& records : lock.layers) {
        for (const InstanceRecord& record : records.instances) {
          if (records.layer.name == a.layers[pair.slot].layer.name &&
              overlap(box_at(record.at), box)) {
            held.emplace(record.name.id, record.at.x, record.at.z, record.scale.y);
          }
        }
      }
      return held;
    };
    if (pair.first < pair.second && edits_of(scene_, pair.layer)->pinned->may_lock(box) &&
        held_by(a) != held_by(b)) {
      add({pair.first, "locks " + name_of(pair.layer)},
          {pair.second, "locks other instances of it there"});
    }
  }

  [[nodiscard]] std::string what_changes(const AssetChange& change) const {
    return change.replacement ? fmt::format(R"(replaces "{}" with "{}")", change.asset,
                                            asset_name(*change.replacement))
                              : fmt::format("removes the asset \"{}\"", change.asset);
  }

  void clash(const Pair& pair, const AssetChange& a, const AssetChange& b) {
    if (pair.first < pair.second && a.asset == b.asset && what_changes(a) != what_changes(b)) {
      add({pair.first, what_changes(a), {{id(pair.first)}}},
          {pair.second, what_changes(b), {{id(pair.second)}}});
    }
  }

  void clash(const Pair& pair, const AssetChange& change, const Records& records) {
    if (std::ranges::any_of(records.instances, [&](const InstanceRecord& record) {
          return asset_name(records.assets[record.asset]) == change.asset;
        })) {
      add({pair.first, what_changes(change)}, {pair.second, "places an instance of that asset"});
    }
  }

  [[nodiscard]] std::map<InstanceKey, std::vector<Claim>> claims_in(const LayerEdits& edits) const {
    std::map<InstanceKey, std::vector<Claim>> claims;
    const auto claim = [&](const Claim& latest) {
      std::vector<Claim>& all = claims[key_of(*latest.name)];
      std::erase_if(all, [&](auto& old) { return !history_.concurrent(old.index, latest.index); });
      all.push_back(latest);
    };
    for (const HandEntry& entry : edits.pinned->entries) {
      if (const auto* deletion = std::get_if<Deletion>(&entry.edit->action)) {
        for (const InstanceName& name : deletion->instances) {
          claim({entry.index, &name, nullptr});
        }
      } else if (const auto* records = std::get_if<Records>(&entry.edit->action)) {
        for (const InstanceRecord& record : records->instances) {
          claim({entry.index, &record.name, &record});
        }
      }
    }
    return claims;
  }

  void add_about(std::size_t layer, const Claim& claim, const std::string& does, Side other,
                 bool can_stand = false) {
    const MapPoint at = claim.record ? claim.record->at : claim.name->from.value_or(MapPoint{});
    const std::string own =
        fmt::format("{} an instance of {} at {:.2f},{:.2f}", does, name_of(layer), at.x, at.z);
    if (Orphan* added =
            add({claim.index, own, instance_of(claim.index, 0, *claim.name)}, std::move(other))) {
      added->target = {scene_.recipe.layers[layer].name, claim.name->id, at};
      added->can_stand = can_stand;
      added->fix += can_stand ? ", or give both lines to keep both" : "";
    }
  }

  void compare_instances(std::size_t layer) {
    const SharedLayerEdits edits = edits_of(scene_, layer);
    const auto verb = [](const Claim& claim) { return claim.record ? "places" : "deletes"; };
    std::map<InstanceKey, const Pinned*> locked;
    for (const auto& entry : edits->pinned->instances.entries()) {
      if (entry.item.locked) {
        locked[key_of(entry.item.record->name)] = &entry.item;
      }
    }
    for (const auto& [key, claims] : claims_in(*edits)) {
      const Pinned* held = locked.contains(key) ? locked[key] : nullptr;
      for (const Claim& claim : claims) {
        const auto differs = [&](const InstanceRecord* other) {
          return claim.record && other ? !stand_alike(*claim.record, *other)
                                       : claim.record != other;
        };
        for (const Claim* other = claims.data(); other != &claim; ++other) {
          if (differs(other->record)) {
            add_about(
                layer, claim, verb(claim),
                {other->index, other->record ? "places that one otherwise" : "deletes that one",
                 instance_of(other->index, 0, *other->name)});
          }
        }
        if (held != nullptr && history_.concurrent(held->index, claim.index) &&
            differs(held->record)) {
          add_about(
              layer, claim, verb(claim),
              {held->index, "locks that one", instance_of(held->index, held->slot, *claim.name)});
        }
        if (claim.record != nullptr && (held == nullptr || differs(held->record))) {
          compare_place(layer, claim);
        }
      }
    }
  }

  // How near two origins may be. Absent for layers that take no notice of each other.
  [[nodiscard]] std::optional<double> least_distance(std::size_t layer, std::size_t other,
                                                     double footprints) const {
    const Layer& a = scene_.recipe.layers[layer];
    const Layer& b = scene_.recipe.layers[other];
    std::optional<double> least;
    if (layer == other || std::ranges::count(rivals_of(scene_.recipe.layers, layer), other) > 0) {
      least = a.spacing.value_or(0) > 0 ? *a.spacing : footprints;
    }
    for (const auto& [avoids, avoided] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      if (const auto gap = avoids->avoid.find(avoided->name); gap != avoids->avoid.end()) {
        least = std::max(least.value_or(0), footprints + gap->second);
      }
    }
    return least;
  }

  // Against another branch's lock over its place, and its instances in the same spot.
  void compare_place(std::size_t layer, const Claim& claim) {
    const InstanceRecord& record = *claim.record;
    const SharedLayerEdits edits = edits_of(scene_, layer);
    const Box at = box_at(record.at);
    if (record.name.from == record.at) {
      return;
    }
    const LockZone* zone = lock_over(edits->pinned->zones, at.x0, at.z0);
    if (zone != nullptr && history_.concurrent(zone->index, claim.index)) {
      add_about(layer, claim, "places", {zone->index, "locks that place"});
    }
    const Records& records = std::get<Records>(in_force_[claim.index]->edit->action);
    const double footprint = records.assets[record.asset].style.footprint.value_or(0) *
                             std::max(record.scale.x, record.scale.z);
    for (std::size_t other = 0; other < scene_.recipe.layers.size(); ++other) {
      const SharedLayerEdits theirs = edits_of(scene_, other);
      const std::optional<double> reach =
          least_distance(layer, other, footprint + theirs->pinned->largest_footprint);
      std::vector<const Pinned*> near;
      theirs->pinned->find(reach ? at.grown(units_up(*reach)) : Box{}, near);
      for (const Pinned* one : near) {
        const double least = least_distance(layer, other, footprint + one->footprint).value_or(0);
        // Two that were both placed by hand meet twice.
        const bool met = !one->locked && one->displaced && one->index < claim.index;
        if (history_.concurrent(one->index, claim.index) && !met &&
            (other != layer || key_of(one->record->name) != key_of(record.name)) &&
            length(one->record->at - record.at) < std::max(least - kPositionStep, kPositionStep)) {
          add_about(layer, claim, "places",
                    {one->index,
                     fmt::format("{} one of {} in the same spot", one->locked ? "locks" : "places",
                                 name_of(other)),
                     instance_of(one->index, one->slot, one->record->name)},
                    true);
        }
      }
    }
  }

  const CompiledScene& scene_;
  const EditLog& written_;
  const History& history_;
  std::unordered_map<std::size_t, const LoggedEdit*> in_force_;  // By their indexes in the log.
  std::unordered_map<std::size_t, std::size_t> rank_;            // In the order of replay.
  Candidates row_;
  Canvas canvas_;
  std::vector<Orphan> found_;
};

}  // namespace

std::vector<Orphan> find_conflicts(const CompiledScene& scene, const ResolvedLog& log) {
  return log.history.has_branches() ? ConflictFinder(scene, log).run() : std::vector<Orphan>{};
}

}  // namespace strew
