#include "scene/edit_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/hash.hpp"
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "edit/brush.hpp"
#include "edit/probe.hpp"
#include "math/vector.hpp"
#include "place/rules/steps.hpp"
#include "recipe/validate.hpp"
#include "scene/edited_rows.hpp"
#include "scene/planner.hpp"
#include "surface/ground.hpp"

namespace strew {
namespace {

// One message for each thing that is amiss, however many edits it concerns.
Warnings messages_of(const std::vector<Orphan>& orphans, const EditLog& log) {
  constexpr std::size_t kMostListed = 8;
  std::vector<std::pair<const Orphan*, std::set<std::size_t>>> groups;
  std::map<std::string, std::size_t> by_text;
  for (const Orphan& orphan : orphans) {
    // Two edits can be in conflict over any number of instances.
    const std::string text = orphan.against ? fmt::format("{} {}", orphan.index, *orphan.against)
                                            : orphan.problem + orphan.fix;
    const auto [group, fresh] = by_text.try_emplace(text, groups.size());
    if (fresh) {
      groups.push_back({&orphan, {}});
    }
    groups[group->second].second.insert(orphan.index);
  }
  Warnings messages;
  for (const auto& [first, indexes] : groups) {
    std::string others;
    auto index = std::next(indexes.begin());
    for (std::size_t i = 0; index != indexes.end() && i < kMostListed; ++index, ++i) {
      others += fmt::format("{}{}", i == 0 ? " (also " : ", ", number_of_edit(log, *index));
    }
    if (index != indexes.end()) {
      others += fmt::format(" and {} more", indexes.size() - 1 - kMostListed);
    }
    messages.push_back({log.place_of(*indexes.begin()) + others + (others.empty() ? "" : ")"),
                        first->problem, first->fix});
  }
  return messages;
}

// The commands that settle the edits of something that is gone. `guess` is its likely new name.
std::string fix_for(const Recipe& recipe, const Rename& missing, const std::string& guess,
                    bool can_stand) {
  const std::string carry = command_for(recipe, "settle", {"--carry", missing.from, "OTHER"});
  const std::string drop = command_for(recipe, "settle", {"--drop", "all"});
  const std::string keep = can_stand ? fmt::format("keep them as they are with {}, ",
                                                   command_for(recipe, "settle", {"--keep", "all"}))
                                     : "";
  std::string rest =
      fmt::format("carry its edits over with {}, {}or drop them with {}", carry, keep, drop);
  if (missing.kind != Rename::Kind::layer && missing.kind != Rename::Kind::asset) {
    return rest;
  }
  const char* option = missing.kind == Rename::Kind::layer ? "--layer" : "--asset";
  return fmt::format(
      "if it was renamed, run {}; otherwise {}",
      command_for(recipe, "rename", {option, missing.from, guess.empty() ? "NEW" : guess}), rest);
}

// Such as "oak_v2" for "oak"; empty if the layer has nothing like it.
std::string next_version_of(const std::string& name, const LayerInfo& layer) {
  const auto found = std::ranges::find_if(layer.assets, [&](const AssetInfo& asset) {
    return asset.name != name && asset.name.starts_with(name);
  });
  return found == layer.assets.end() ? "" : found->name;
}

// The plants of one file that the layer has in place of an asset of this name, which was all of
// them.
std::vector<std::uint32_t> variants_of(const std::string& name, const Layer& layer) {
  std::vector<std::uint32_t> variants;
  for (std::uint32_t i = 0; i < layer.assets.size(); ++i) {
    const Asset& asset = layer.assets[i];
    if (asset_name(asset) == name && asset.weight > 0) {
      return {};
    }
    const bool named =
        asset_name({.mesh = asset.mesh}) == name || asset.name.starts_with(name + "_");
    if (named && !asset.node.empty() &&
        (variants.empty() || layer.assets[variants[0]].mesh == asset.mesh)) {
      variants.push_back(i);
    }
  }
  return variants.size() > 1 ? variants : std::vector<std::uint32_t>();
}

// Gathers the orphans of one scene, but for those that a settlement lets stand.
struct OrphanList {
  const CompiledScene& scene;
  const ResolvedLog& log;
  std::vector<Orphan> all;

  [[nodiscard]] std::uint64_t id(std::size_t index) const {
    return id_of(*(*scene.recipe.edit_log)[index]);
  }

  void add(Orphan orphan) {
    if (!orphan.can_stand || !log.history.keeps(id(orphan.index), 0)) {
      all.push_back(std::move(orphan));
    }
  }

  void add_missing(std::size_t index, std::string problem, Rename missing, const EditPart& part,
                   bool can_stand, const std::string& guess = "") {
    add({.index = index,
         .problem = std::move(problem),
         .fix = fix_for(scene.recipe, missing, guess, can_stand),
         .drop = {part},
         .can_stand = can_stand,
         .missing = missing});
  }
};

// Resolves what one layer's hand edits and locks come to.
class PinResolver {
 public:
  PinResolver(const LayerEdits& edits, std::size_t layer, OrphanList& orphans)
      : scene_(orphans.scene),
        edits_(edits),
        layer_(layer),
        settings_(scene_.recipe.layers[layer]),
        info_(scene_.info.layers[layer]),
        fingerprint_(fingerprint_of(scene_.recipe, settings_)),
        attributes_(attributes_digest_of(scene_.recipe, settings_)),
        orphans_(orphans) {}

  std::shared_ptr<const PinnedInstances> make(std::vector<HandEntry> entries) {
    state_ = replay_hand_edits(entries, fingerprint_);
    for (const HandEntry& entry : entries) {
      const auto* change = std::get_if<AssetChange>(&entry.edit->action);
      if (change != nullptr && change->replacement) {
        brought_.insert(asset_name(*change->replacement));
      }
    }
    report_rows_gone(entries);
    pinned_->entries = std::move(entries);
    pinned_->zones = state_.zones;
    for (const auto& [id, owner] : state_.owners) {
      if (owner.fingerprint != fingerprint_) {
        pinned_->reserved_ids.insert(id);
      }
    }
    // A lock outranks any edit that a merge has put after it.
    std::map<InstanceKey, Pin> loose = state_.by_hand;
    for (const Pin& pin : state_.locked) {
      loose.erase(key_of(pin.record->name));
      stand(pin);
    }
    for (const auto& [key, pin] : loose) {
      const Box at = box_at(pin.record->at);
      const LockZone* zone = lock_over(state_.zones, at.x0, at.z0);
      const History& history = orphans_.log.history;
      if (zone == nullptr || history.keeps(orphans_.id(pin.index), orphans_.id(zone->index))) {
        stand(pin);
      } else if (!history.concurrent(pin.index, zone->index)) {
        report(pin, fmt::format("an instance of \"{}\" is placed in a locked area", info_.name),
               "free the area with `strew unlock`");
      }
    }
    pinned_->instances = BoxTree<Pinned>(std::move(entries_));
    check_cancelled();
    list_taken();
    return pinned_;
  }

 private:
  static constexpr std::size_t kPinsBetweenChecks = 4096;

  [[nodiscard]] EditPart part_of(const Pin& pin) const {
    return {orphans_.id(pin.index), pin.slot, {pin.record->name.id}};
  }

  void report(const Pin& pin, std::string problem, const std::string& remedy) {
    orphans_.add({pin.index,
                  std::move(problem),
                  fmt::format("{}, or drop it with {}", remedy,
                              command_for(scene_.recipe, "settle", {"--drop", "all"})),
                  {part_of(pin)},
                  Orphan::Target{info_.name, pin.record->name.id, pin.record->at}});
  }

  void report_rows_gone(const std::vector<HandEntry>& entries) {
    EditedRows rows(scene_, layer_);
    std::set<std::uint64_t> kept;
    for (const HandEntry& entry : entries) {
      const auto check = [&](const InstanceName& name) {
        if (orphans_.log.history.keeps(orphans_.id(entry.index), 0)) {
          kept.insert(name.id);
        }
        if (kept.contains(name.id) || !rows.is_lost(name)) {
          return;
        }
        orphans_.add(
            {.index = entry.index,
             .problem =
                 fmt::format("{} no longer gives the instance at {:.2f},{:.2f} that was edited",
                             rows.file(), name.from->x, name.from->z),
             .fix = fmt::format(
                 R"(if its row has moved or gained an id, drop the edit with {}, or else keep it )"
                 R"(with {}; edits follow rows that have an "id" column)",
                 command_for(scene_.recipe, "settle", {"--drop", "all"}),
                 command_for(scene_.recipe, "settle", {"--keep", "all"})),
             .drop = {{orphans_.id(entry.index), entry.slot, {name.id}}},
             .target = Orphan::Target{info_.name, name.id, *name.from},
             .can_stand = true});
      };
      if (const auto* deletion = std::get_if<Deletion>(&entry.edit->action)) {
        std::ranges::for_each(deletion->instances, check);
      } else if (const auto* records = std::get_if<Records>(&entry.edit->action)) {
        std::ranges::for_each(records->instances, check, &InstanceRecord::name);
      }
    }
  }

  // A lock outlasts its assets. Any other record of one that is gone may be of a model that was
  // swapped for another, unless an edit brought that asset in.
  void check_asset(const Pin& pin, std::optional<std::uint32_t> asset) {
    const std::string name = asset_name(*pin.logged_asset);
    const ResolvedLog& log = orphans_.log;
    if (asset && (pin.locked || !log.is_own(layer_) || log.is_own(layer_, *asset) ||
                  pin.logged_asset->weight == 0 || brought_.contains(name) ||
                  !variants_of(name, settings_).empty())) {
      return;
    }
    const std::size_t before = orphans_.all.size();
    orphans_.add_missing(
        pin.index,
        fmt::format(
            R"("{}" no longer has the asset "{}"{})", info_.name, name,
            asset ? "" : fmt::format(R"(, and "{}" cannot be loaded)", pin.logged_asset->mesh)),
        {Rename::Kind::asset, name, "", {{info_.name}}}, part_of(pin), asset.has_value(),
        next_version_of(name, info_));
    if (orphans_.all.size() > before) {
      orphans_.all.back().target = {info_.name, pin.record->name.id, pin.record->at};
    }
  }

  // What is locked keeps its values through a new seed, as does what stands on a wall, where the
  // layer's cannot be drawn again exactly. Both follow a change to the keys that give them.
  [[nodiscard]] bool follows_layer(const Pin& pin) const {
    const std::uint64_t recorded = pin.records->attributes_digest;
    return (recorded != 0 && recorded != attributes_) ||
           (settings_.surfaces.cover != Cover::whole &&
            (!pin.locked || pin.records->layer.fingerprint == fingerprint_));
  }

  // How far its wall has moved; zero if it is on none, and nothing if the wall is gone.
  [[nodiscard]] std::optional<Point> shift_of(const InstanceRecord& record) const {
    if (!record.wall) {
      return Point{};
    }
    const auto& [normal, distance] = *record.wall;
    const Point touched = Point{record.at.x, record.lift, record.at.z} - normal * distance;
    const std::optional<Wall> now = wall_near(*scene_.grounds[layer_], touched, kWallReach, normal);
    if (!now || settings_.surfaces.cover != Cover::whole) {
      return std::nullopt;
    }
    return std::abs(now->distance) < 2 * kPositionStep ? Point{} : normal * -now->distance;
  }

  void stand(const Pin& pin) {
    if (entries_.size() % kPinsBetweenChecks == 0) {
      check_cancelled();
    }
    const InstanceRecord& record = *pin.record;
    const std::optional<std::uint32_t> asset = find_asset(info_, asset_name(*pin.logged_asset));
    const std::optional<Point> shift = shift_of(record);
    const Point moved = Point{record.at.x, record.lift, record.at.z} + shift.value_or(Point{});
    std::optional<std::int64_t> ground =
        shift ? ground_height(scene_, layer_, {moved.x, moved.z}) : std::nullopt;
    check_asset(pin, asset);
    if (asset && !ground) {
      report(pin, fmt::format("an instance of \"{}\" no longer has ground under it", info_.name),
             "put the ground back");
    }
    if (!asset || !ground) {
      return;
    }
    if (record.seat && settings_.surfaces.cover == Cover::whole) {
      const std::optional<GroundPoint> top = ground_point(*scene_.grounds[layer_], record.at);
      ground = top ? units_nearest(top->height - record.seat->ground) : 0;
    }
    const Box at = box_at(MapPoint{moved.x, moved.z});
    const auto owner = state_.owners.find(record.name.id);
    const bool keeps_id =
        owner == state_.owners.end() || owner->second.fingerprint == record.name.fingerprint;
    const float scale = std::max(record.scale.x, record.scale.z);
    Pinned pinned{pin};
    pinned.id = keeps_id ? record.name.id : alias_id(record.name.id, record.name.fingerprint);
    pinned.x = at.x0;
    pinned.z = at.z0;
    pinned.y = static_cast<std::int32_t>(*ground + units_nearest(moved.y));
    pinned.asset = *asset;
    pinned.room = pinned.footprint = static_cast<float>(info_.assets[*asset].footprint) * scale;
    pinned.displaced = is_displaced(record);
    pinned.restored =
        !orphans_.log.is_own(layer_, *asset) && !brought_.contains(info_.assets[*asset].name);
    pinned.follows_layer = follows_layer(pin);
    for (std::size_t old = 0; pinned.untouched() && old < edits_.assets.size(); ++old) {
      if (edits_.assets[old] == asset) {
        pinned.room =
            std::min(pinned.room, static_cast<float>(info_.assets[old].footprint) * scale);
      }
    }
    pinned_->largest_footprint = std::max<double>(pinned_->largest_footprint, pinned.footprint);
    pinned_->largest_scales.resize(info_.assets.size());
    pinned_->largest_scales[*asset] = std::max(pinned_->largest_scales[*asset], scale);
    entries_.push_back({{at, {1}}, pinned});
    if (!pin.locked) {
      pinned_->by_hand.emplace(pinned.id, pinned);
    }
  }

  static bool is_displaced(const InstanceRecord& record) {
    return is_added_id(record.name.id) || record.name.from.value_or(record.at) != record.at;
  }

  void list_taken() {
    std::vector<BoxTree<InstanceName>::Entry> taken;
    std::vector<BoxTree<InstanceName>::Entry> cleared;
    const double amount = amount_of(settings_);
    for (const auto& [key, name] : state_.taken) {
      const auto pin = state_.by_hand.find(key);
      if (name->fingerprint == fingerprint_) {
        taken.push_back({{box_at(*name->from), {1}}, *name});
      }
      const bool denser = name->amount > 0 && (amount == 0 || amount > name->amount);
      if ((name->fingerprint != fingerprint_ || denser) &&
          (pin == state_.by_hand.end() || is_displaced(*pin->second.record))) {
        cleared.push_back({{box_at(*name->from), {1}}, *name});
        pinned_->widest_clearing = std::max(pinned_->widest_clearing, name->clearing);
      }
    }
    pinned_->taken = BoxTree<InstanceName>(std::move(taken));
    pinned_->cleared = BoxTree<InstanceName>(std::move(cleared));
  }

  const CompiledScene& scene_;
  const LayerEdits& edits_;
  std::size_t layer_;
  const Layer& settings_;
  const LayerInfo& info_;
  std::uint64_t fingerprint_, attributes_;
  OrphanList& orphans_;
  Replay state_;
  std::set<std::string> brought_;  // The assets that replaced others.
  std::shared_ptr<PinnedInstances> pinned_ = std::make_shared<PinnedInstances>();
  std::vector<BoxTree<Pinned>::Entry> entries_;
};

class Indexer {
 public:
  explicit Indexer(CompiledScene& scene)
      : scene_(scene), drafts_(scene.recipe.layers.size()), orphans_{scene, *scene.log} {}

  // `order` is that of the first in the replay.
  std::vector<Orphan> run(std::span<const LoggedEdit> edits, std::size_t order) {
    for (std::size_t i = 0; i < edits.size(); ++i) {
      order_ = order + i;
      add(edits, i);
    }
    const auto entries = hand_entries(scene_.recipe, edits);
    for (std::size_t layer = 0; layer < drafts_.size(); ++layer) {
      if (!entries[layer].empty()) {
        LayerEdits& own = edits_for(layer);
        std::vector<HandEntry> all = own.pinned->entries;
        all.insert(all.end(), entries[layer].begin(), entries[layer].end());
        own.pinned = PinResolver(own, layer, orphans_).make(std::move(all));
      }
      if (Draft& draft = drafts_[layer]; draft.edits) {
        draft.edits->log = scene_.recipe.edit_log;
        draft.edits->resolved = scene_.log;
        draft.edits->thinning.add(draft.thinning);
        draft.edits->posing.add(draft.posing);
        scene_.edits[layer] = draft.edits;
      }
    }
    return std::move(orphans_.all);
  }

 private:
  struct Draft {
    std::shared_ptr<LayerEdits> edits;
    std::vector<PlannedStroke> thinning, posing;
    std::optional<std::size_t> last_stroke;
  };

  LayerEdits& edits_for(std::size_t layer) {
    if (!drafts_[layer].edits) {
      drafts_[layer].edits = std::make_shared<LayerEdits>(*edits_of(scene_, layer));
    }
    return *drafts_[layer].edits;
  }

  void add(std::span<const LoggedEdit> edits, std::size_t position) {
    const LoggedEdit& logged = edits[position];
    const auto& action = logged.edit->action;
    const auto* lock = std::get_if<Lock>(&action);
    const std::vector<const EditedLayer*> named = layers_named(*logged.edit);
    for (std::uint32_t slot = 0; slot < named.size(); ++slot) {
      if (logged.dropped_layers.contains(slot) || std::holds_alternative<Unlock>(action)) {
        continue;
      }
      const std::optional<std::size_t> layer = find_layer(scene_.recipe, named[slot]->name);
      const auto* stroke = std::get_if<Stroke>(&action);
      if ((!layer || !scene_.log->is_own(*layer)) &&
          (lock != nullptr ? misses_layer(*lock, slot, layer.has_value(), edits.subspan(position))
                           : !layer || !is_locked_later(edits.subspan(position)))) {
        orphans_.add_missing(
            logged.index,
            fmt::format("there is no longer a layer \"{}\" to edit", named[slot]->name),
            {Rename::Kind::layer, named[slot]->name}, {id_of(*logged.edit), slot},
            layer && stroke == nullptr, unedited_layer());
      } else if (stroke != nullptr) {
        add_stroke(*stroke, logged, *layer);
      }
      if (layer && scene_.log->is_own(*layer) && is_off_ground(*logged.edit, *layer)) {
        report_off_ground(logged, slot, *layer);
      }
      if (const auto* change = std::get_if<AssetChange>(&action); change != nullptr && layer) {
        change_asset(*change, logged, *layer);
      }
    }
  }

  // A line of version 1 does not say whether its brush always missed, so it counts only if the
  // others miss too.
  bool is_off_ground(const Edit& edit, std::size_t layer) {
    if (const auto* deletion = std::get_if<Deletion>(&edit.action)) {
      const auto is_on = [&](const InstanceName& name) {
        return !name.from || overlap(box_at(*name.from), scene_.grounds[layer]->extent());
      };
      return !deletion->instances.empty() && std::ranges::none_of(deletion->instances, is_on);
    }
    const auto* stroke = std::get_if<Stroke>(&edit.action);
    const auto hits = [&](const LoggedEdit& logged) {
      const auto* other = std::get_if<Stroke>(&logged.edit->action);
      return other != nullptr && !misses_ground(scene_, layer, *other);
    };
    if (stroke == nullptr || stroke->missed || !misses_ground(scene_, layer, *stroke)) {
      return false;
    }
    const auto [any_hits, fresh] = any_hits_.try_emplace(layer);
    any_hits->second = fresh ? std::ranges::any_of(scene_.log->edits, hits) : any_hits->second;
    return edit.after || !any_hits->second;
  }

  void report_off_ground(const LoggedEdit& logged, std::uint32_t slot, std::size_t layer) {
    const Recipe& recipe = scene_.recipe;
    orphans_.add({.index = logged.index,
                  .problem = fmt::format("the ground of \"{}\" no longer reaches this edit",
                                         recipe.layers[layer].name),
                  .fix = fmt::format("put the ground back, keep the edit for when it is back with "
                                     "{}, or drop it with {}",
                                     command_for(recipe, "settle", {"--keep", "all"}),
                                     command_for(recipe, "settle", {"--drop", "all"})),
                  .drop = {{id_of(*logged.edit), slot}},
                  .can_stand = true});
  }

  // Whether the first of these places instances, all of which a lock among the others holds.
  static bool is_locked_later(std::span<const LoggedEdit> edits) {
    const auto* records = std::get_if<Records>(&edits.front().edit->action);
    return records != nullptr &&
           std::ranges::all_of(records->instances, [&](const InstanceRecord& record) {
             return std::ranges::any_of(edits, [&](const LoggedEdit& logged) {
               const auto* lock = std::get_if<Lock>(&logged.edit->action);
               return lock != nullptr && lock->all_layers &&
                      overlap(Box::of(lock->region), box_at(record.at));
             });
           });
  }

  // A lock on every layer holds its area whatever they are called. One on a few would let a renamed
  // layer grow through what it holds.
  static bool misses_layer(const Lock& lock, std::size_t slot, bool restored,
                           std::span<const LoggedEdit> later) {
    const Records& records = lock.layers[slot];
    const auto frees = [&](const LoggedEdit& logged) {
      const auto* unlock = std::get_if<Unlock>(&logged.edit->action);
      const Box box = Box::of(lock.region);
      return unlock != nullptr &&
             Box::of(unlock->region.value_or(lock.region)).cut_to(box) == box &&
             (unlock->layers.empty() ||
              std::ranges::count(unlock->layers, records.layer.name, &EditedLayer::name) > 0);
    };
    return !(lock.all_layers && (restored || records.instances.empty())) &&
           std::ranges::none_of(later, frees);
  }

  // The one layer that no edit names, which is then likely to be the one that was renamed.
  const std::string& unedited_layer() {
    if (!unedited_) {
      std::set<std::string> names;
      for (std::size_t layer = 0; scene_.log->is_own(layer); ++layer) {
        names.insert(scene_.recipe.layers[layer].name);
      }
      for (const LoggedEdit& logged : scene_.log->edits) {
        for (const EditedLayer* named : layers_named(*logged.edit)) {
          names.erase(named->name);
        }
      }
      // A rival that is left over is more likely to have lost its rival than its name.
      const bool is_clear =
          names.size() == 1 &&
          !scene_.recipe.layers[*find_layer(scene_.recipe, *names.begin())].arrangement.compete;
      unedited_ = is_clear ? *names.begin() : "";
    }
    return *unedited_;
  }

  // A sphere on the terrain rises and falls with it.
  [[nodiscard]] std::optional<Stroke> lifted(const Stroke& stroke, std::size_t layer) const {
    std::optional<Stroke> copy;
    for (std::size_t i = 0; i < stroke.ground.size() && scene_.grounds[layer] == scene_.ground;
         ++i) {
      const Point& point = stroke.brush.path[i];
      const std::optional<GroundPoint> ground = ground_point(*scene_.ground, {point.x, point.z});
      if (ground && ground->height != stroke.ground[i]) {
        (copy ? *copy : copy.emplace(stroke)).brush.path[i].y += ground->height - stroke.ground[i];
      }
    }
    return copy;
  }

  void add_stroke(const Stroke& stroke, const LoggedEdit& logged, std::size_t layer) {
    LayerEdits& edits = edits_for(layer);
    Draft& draft = drafts_[layer];
    if (std::exchange(draft.last_stroke, order_) == order_) {
      return;
    }
    PlannedStroke planned{&stroke, order_};
    std::optional<Stroke> moved = lifted(stroke, layer);
    if (!stroke.assets.empty() || !stroke.surfaces.empty() || stroke.settings || moved) {
      planned.details = std::make_shared<const StrokeDetails>(
          StrokeDetails{assets_under(stroke, logged, layer), filters_of(stroke, logged, edits),
                        surfaces_under(stroke, logged), std::move(moved)});
      planned.stroke = planned.details->lifted ? &*planned.details->lifted : &stroke;
    }
    const Reapplied* settings = stroke.settings.get();
    if (settings == nullptr || settings->density_adjust || !planned.details->filters.empty()) {
      draft.thinning.push_back(planned);
    }
    if (settings != nullptr && (settings->scale || settings->yaw || settings->y_offset ||
                                settings->tilt || settings->align || settings->align_max)) {
      draft.posing.push_back(planned);
    }
    if (settings != nullptr && settings->scale) {
      const Scale& scale = *settings->scale;
      edits.largest_scale =
          std::max({edits.largest_scale, scale.x.max, scale.uniform ? 0 : scale.z.max});
    }
  }

  // The name of a file of several plants stands for each of them.
  [[nodiscard]] std::vector<std::uint32_t> assets_called(const std::string& name,
                                                         std::size_t layer) const {
    std::vector<std::uint32_t> assets = variants_of(name, scene_.recipe.layers[layer]);
    if (const std::optional<std::uint32_t> own = find_asset(scene_.info.layers[layer], name)) {
      assets.push_back(*own);
    }
    return assets;
  }

  // A stroke names assets as they stood when it was made, after any replacement.
  std::vector<bool> assets_under(const Stroke& stroke, const LoggedEdit& logged,
                                 std::size_t layer) {
    const LayerInfo& info = scene_.info.layers[layer];
    const auto& became = edits_for(layer).assets;
    std::vector<bool> under(stroke.assets.empty() ? 0 : info.assets.size());
    for (const std::string& name : stroke.assets) {
      const std::vector<std::uint32_t> assets = assets_called(name, layer);
      for (const std::uint32_t asset : assets) {
        for (std::uint32_t i = 0; i < under.size(); ++i) {
          under[i] = under[i] || (became.empty() ? i : became[i]) == asset;
        }
      }
      const auto has_it = [&](const EditedLayer& named) {
        const std::optional<std::size_t> other = find_layer(scene_.recipe, named.name);
        return other && !assets_called(name, *other).empty();
      };
      if (assets.empty() && std::none_of(stroke.layers.begin(), stroke.layers.end(), has_it)) {
        report_missing_asset(logged, layer, name, {.edit = id_of(*logged.edit), .asset = name},
                             false);
      }
    }
    return under;
  }

  std::vector<bool> surfaces_under(const Stroke& stroke, const LoggedEdit& logged) {
    const Recipe& recipe = scene_.recipe;
    std::vector<bool> under(stroke.surfaces.empty() ? 0 : recipe.surfaces.size() + 1);
    for (const std::string& name : stroke.surfaces) {
      if (name == kTerrainSurface || recipe.surfaces.contains(name)) {
        under[surface::number_of(recipe.surfaces, name)] = true;
      } else {
        orphans_.add_missing(
            logged.index, fmt::format("there is no longer a surface \"{}\" to edit on", name),
            {Rename::Kind::surface, name}, {.edit = id_of(*logged.edit), .surface = name}, false);
      }
    }
    return under;
  }

  Steps filters_of(const Stroke& stroke, const LoggedEdit& logged, LayerEdits& edits) {
    Steps filters;
    const Reapplied& settings = stroke.settings ? *stroke.settings : Reapplied{};
    if (settings.slope) {
      filters.push_back(make_slope_rule(*settings.slope, *scene_.ground));
      edits.reach = filters.back()->traits().inputs.reach;
    }
    if (settings.height) {
      filters.push_back(make_height_rule(*settings.height));
    }
    if (const auto mask = scene_.recipe.masks.find(settings.mask);
        mask != scene_.recipe.masks.end()) {
      filters.push_back(make_mask_rule(mask->first, mask->second, scene_.extent));
      edits.masks.insert(mask->first);
    } else if (!settings.mask.empty()) {
      orphans_.add_missing(logged.index,
                           fmt::format("there is no longer a mask \"{}\"", settings.mask),
                           {Rename::Kind::mask, settings.mask},
                           {.edit = id_of(*logged.edit), .mask = settings.mask}, false);
    }
    return filters;
  }

  void change_asset(const AssetChange& change, const LoggedEdit& logged, std::size_t layer) {
    const LayerInfo& info = scene_.info.layers[layer];
    const std::vector<std::uint32_t> from = assets_called(change.asset, layer);
    const std::string name = change.replacement ? asset_name(*change.replacement) : "";
    const std::optional<std::uint32_t> to = find_asset(info, name);
    if (from.empty() || (change.replacement && !to)) {
      // The asset that it took out may have been taken out of the recipe since, or renamed.
      report_missing_asset(logged, layer, from.empty() ? change.asset : name, {id_of(*logged.edit)},
                           from.empty());
      return;
    }
    auto& became = edits_for(layer).assets;
    while (became.size() < info.assets.size()) {
      became.emplace_back(became.size());
    }
    for (const std::optional<std::uint32_t> asset : from) {
      std::replace(became.begin(), became.end(), asset, to);
    }
  }

  void report_missing_asset(const LoggedEdit& logged, std::size_t layer, const std::string& name,
                            const EditPart& part, bool can_stand) {
    const std::string& layer_name = scene_.info.layers[layer].name;
    orphans_.add_missing(logged.index,
                         fmt::format(R"("{}" no longer has an asset "{}")", layer_name, name),
                         {Rename::Kind::asset, name, "", {{layer_name}}}, part, can_stand,
                         next_version_of(name, scene_.info.layers[layer]));
  }

  CompiledScene& scene_;
  std::vector<Draft> drafts_;
  OrphanList orphans_;
  std::size_t order_ = 0;  // Of the edit in hand.
  std::optional<std::string> unedited_;
  std::map<std::size_t, bool> any_hits_;  // Whether any stroke reaches each layer's ground.
};

std::vector<Orphan> index_all(CompiledScene& scene) {
  scene.edits.assign(scene.recipe.layers.size(), nullptr);
  if (!scene.log) {
    return {};
  }
  std::vector<Orphan> orphans = Indexer(scene).run(scene.log->edits, 0);
  std::ranges::move(find_conflicts(scene, *scene.log), std::back_inserter(orphans));
  std::ranges::stable_sort(orphans, {}, &Orphan::index);
  return orphans;
}

}  // namespace

void PinnedInstances::find(const Box& box, std::vector<const Pinned*>& found) const {
  found.clear();
  instances.for_each(box, [&](const Pinned& pinned) { found.push_back(&pinned); });
  std::sort(found.begin(), found.end(), [](const Pinned* a, const Pinned* b) {
    return std::tie(a->id, a->x, a->z) < std::tie(b->id, b->x, b->z);
  });
}

bool PinnedInstances::may_lock(const Box& box) const {
  return std::any_of(zones.begin(), zones.end(),
                     [&](const LockZone& zone) { return zone.locked && overlap(zone.box, box); });
}

void index_edits(CompiledScene& scene) {
  const std::vector<Orphan> orphans = index_all(scene);
  if (orphans.empty()) {
    return;
  }
  const Warnings messages = messages_of(orphans, *scene.recipe.edit_log);
  scene.warnings.insert(scene.warnings.end(), messages.begin(), messages.end());
  scene.unsettled = messages.front();
  if (messages.size() > 1) {
    scene.unsettled->fix += fmt::format(
        "; {} lists {} more", command_for(scene.recipe, "settle", {}), messages.size() - 1);
  }
}

void index_last_edit(CompiledScene& scene, Warnings& warnings) {
  const EditLog& log = *scene.recipe.edit_log;
  const std::array<LoggedEdit, 1> last{{{log[log.size() - 1], log.size() - 1}}};
  warnings = messages_of(Indexer(scene).run(last, scene.log->edits.size() + log.size()), log);
}

std::vector<Orphan> find_orphans(const CompiledScene& scene) {
  if (!scene.log) {
    return {};
  }
  CompiledScene fresh = scene;
  fresh.log = std::make_shared<const ResolvedLog>(resolve_log(scene.recipe, scene.log->own_assets));
  return index_all(fresh);
}

Scene in_spite_of_edits(const Scene& scene) {
  if (!CompiledScene::of(scene).unsettled) {
    return scene;
  }
  auto copy = std::make_shared<CompiledScene>(CompiledScene::of(scene));
  copy->unsettled.reset();
  return CompiledScene::handle(std::move(copy));
}

std::size_t number_of_edit(const EditLog& log, std::size_t index) {
  return log[index]->line > 0 ? log[index]->line : index + 1;
}

std::string command_for(const Recipe& recipe, std::string_view command,
                        const std::vector<std::string>& words) {
  std::string line = fmt::format("`strew {}", command);
  const auto add = [&](const std::string& word) {
    const bool plain = word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") == std::string::npos;
    line += plain ? " " : " '";
    for (const char letter : word) {
      line += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    line += plain ? "" : "'";
  };
  add(recipe.origin.file.empty() ? "RECIPE" : recipe.origin.file);
  std::for_each(words.begin(), words.end(), add);
  return line + "`";
}

std::uint64_t attributes_digest_of(const Recipe& recipe, const Layer& layer) {
  const Tint tint = layer.fields.tint.value_or(Tint{});
  std::string text = tint.by;
  for (const auto& [name, expression] : layer.fields.attributes) {
    text.append("\n").append(name).append("=").append(expression);
  }
  // Then the named fields that these seem to use, and so on.
  std::map<std::string, Expression> unused = recipe.fields;
  while (std::erase_if(unused, [&](const auto& field) {
           const bool used = text.find(field.first) != std::string::npos;
           text += used ? "\n" + field.second : "";
           return used;
         }) > 0) {
  }
  return Digest(tint.colors, text).value() | 1U;
}

bool misses_ground(const CompiledScene& scene, std::size_t layer, const Stroke& stroke) {
  return touched_part(stroke.brush, scene.grounds[layer]->extent()).empty();
}

SharedLayerEdits edits_of(const CompiledScene& scene, std::size_t layer) {
  return scene.edits[layer] ? scene.edits[layer] : std::make_shared<const LayerEdits>();
}

std::optional<std::uint32_t> find_asset(const LayerInfo& layer, const std::string& name) {
  const std::size_t index = index_named(layer.assets, name);
  return index < layer.assets.size() ? std::optional<std::uint32_t>(index) : std::nullopt;
}

std::optional<std::int64_t> ground_height(const CompiledScene& scene, std::size_t layer,
                                          const MapPoint& point) {
  if (!overlap(box_at(point), scene.grounds[layer]->extent())) {
    return std::nullopt;
  }
  if (scene.recipe.layers[layer].surfaces.cover == Cover::whole) {
    return 0;
  }
  const std::optional<GroundPoint> ground = ground_point(*scene.grounds[layer], point);
  return ground ? std::optional(units_nearest(ground->height)) : std::nullopt;
}

}  // namespace strew
