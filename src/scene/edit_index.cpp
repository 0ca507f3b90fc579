
#include "scene/edit_index.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <set>
#include <utility>
#include "place/rules/steps.hpp"
#include "recipe/validate.hpp"
#include "scene/planner.hpp"
#include "surface/rows.hpp"

namespace strew {
namespace {

bool can_be_placed(const Asset& asset) {
  const std::vector<std::string> names = builtin_model_names();
  return asset.model || std::any_of(names.begin(), names.end(), [&](const std::string& name) {
           return asset.mesh == std::string(kBuiltinPrefix) + name;
         });
}

void restore_assets(Layer& layer, const std::vector<HandEntry>& entries, const Replay& state) {
  std::set<const Asset*> seen;
  const auto restore = [&](const Asset* asset) {
    const auto same = [&](const Asset& own) { return asset_name(own) == asset_name(*asset); };
    if (asset != nullptr && seen.insert(asset).second &&
        std::none_of(layer.assets.begin(), layer.assets.end(), same) && can_be_placed(*asset)) {
      layer.assets.push_back(*asset);
      layer.assets.back().weight = 0;
    }
  };
  for (const HandEntry& entry : entries) {
    if (const auto* change = std::get_if<AssetChange>(&entry.edit->action)) {
      restore(change->replacement.get());
    }
  }
  for (const auto& [key, pin] : state.by_hand) {
    restore(pin.logged_asset);
  }
  for (const Pin& pin : state.locked) {
    restore(pin.logged_asset);
  }
}

void add_locked_layers(Recipe& recipe) {
  const EditLog& log = *recipe.edit_log;
  const LayerResolver resolver(recipe);
  std::set<std::string> added;
  for (std::size_t i = 0; i < log.size(); ++i) {
    if (!std::holds_alternative<Lock>(log[i]->action)) {
      continue;
    }
    for (const EditedLayer* layer : layers_named(*log[i])) {
      if (!resolver.find(*layer) && added.insert(layer->name).second) {
        recipe.layers.push_back({.name = layer->name, .density = 0});
      }
    }
  }
}

// One warning for each thing that is amiss, however many edits it concerns.
class OrphanList {
 public:
  void add(std::size_t order, std::string problem, std::string fix,
           std::optional<Orphan::Target> target = std::nullopt) {
    orphans_.push_back({order, problem, fix, std::move(target)});
    edits_[{std::move(problem), std::move(fix)}].insert(order);
  }

  [[nodiscard]] const std::vector<Orphan>& all() const { return orphans_; }

  void report(const EditLog& log, Warnings& warnings) const {
    constexpr std::size_t kMostListed = 8;
    for (const auto& [text, orders] : edits_) {
      std::string others;
      auto order = std::next(orders.begin());
      for (std::size_t i = 0; order != orders.end() && i < kMostListed; ++order, ++i) {
        const std::uint32_t line = log[*order]->line;
        others += fmt::format("{}{}", i == 0 ? " (also " : ", ", line > 0 ? line : *order + 1);
      }
      if (order != orders.end()) {
        others += fmt::format(" and {} more", orders.size() - 1 - kMostListed);
      }
      warnings.push_back({log.place_of(*orders.begin()) + others + (others.empty() ? "" : ")"),
                          text.first, text.second});
    }
  }

 private:
  std::map<std::pair<std::string, std::string>, std::set<std::size_t>> edits_;
  std::vector<Orphan> orphans_;
};

// Resolves what one layer's hand edits and locks come to.
class PinResolver {
 public:
  PinResolver(const CompiledScene& scene, std::size_t layer, std::uint64_t fingerprint,
              OrphanList& notices)
      : scene_(scene),
        layer_(layer),
        info_(scene.info.layers[layer]),
        fingerprint_(fingerprint),
        orphans_(notices) {}

  std::shared_ptr<const PinnedInstances> make(std::vector<HandEntry> entries) {
    state_ = replay_hand_edits(entries, fingerprint_);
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
      if (is_locked(state_.zones, at.x0, at.z0)) {
        orphans_.add(pin.order,
                     fmt::format("an instance of \"{}\" is placed in a locked area", info_.name),
                     "it stays out until `strew unlock` frees the area", target_of(*pin.record));
      } else {
        stand(pin);
      }
    }
    pinned_->instances = BoxTree<Pinned>(std::move(entries_));
    list_taken();
    return pinned_;
  }

 private:
  [[nodiscard]] Orphan::Target target_of(const InstanceRecord& record) const {
    return {info_.name, record.name.id, record.at};
  }

  void stand(const Pin& pin) {
    const InstanceRecord& record = *pin.record;
    const std::string name = asset_name(*pin.logged_asset);
    const std::optional<std::uint32_t> asset = find_asset(info_, name);
    const std::optional<std::int64_t> ground = ground_height(scene_, layer_, record.at);
    if (!asset) {
      orphans_.add(pin.order,
                   fmt::format(R"("{}" no longer has the asset "{}", and "{}" cannot be loaded)",
                               info_.name, name, pin.logged_asset->mesh),
                   "its instances are left out until the layer has an asset of that name",
                   target_of(record));
      return;
    }
    if (!ground) {
      orphans_.add(pin.order,
                   fmt::format("an instance of \"{}\" no longer has ground under it", info_.name),
                   "it is left out until the terrain is there again", target_of(record));
      return;
    }
    const Box at = box_at(record.at);
    const auto owner = state_.owners.find(record.name.id);
    const bool keeps_id =
        owner == state_.owners.end() || owner->second.fingerprint == record.name.fingerprint;
    Pinned pinned{pin};
    pinned.id = keeps_id ? record.name.id : alias_id(record.name.id, record.name.fingerprint);
    pinned.x = at.x0;
    pinned.z = at.z0;
    pinned.y = static_cast<std::int32_t>(*ground + units_nearest(record.lift));
    pinned.asset = *asset;
    pinned.footprint = static_cast<float>(info_.assets[*asset].footprint) *
                       std::max(record.scale.x, record.scale.z);
    pinned.displaced =
        is_added_id(record.name.id) || record.name.from.value_or(record.at) != record.at;
    pinned_->largest_footprint = std::max<double>(pinned_->largest_footprint, pinned.footprint);
    pinned_->largest_scales.resize(info_.assets.size());
    float& scale = pinned_->largest_scales[*asset];
    scale = std::max({scale, record.scale.x, record.scale.z});
    entries_.push_back({{at, {1}}, pinned});
    if (!pin.locked) {
      pinned_->by_hand.emplace(pinned.id, pinned);
    }
  }

  void list_taken() {
    std::vector<BoxTree<InstanceName>::Entry> taken;
    for (const auto& [key, entry] : state_.taken) {
      if (entry.name->fingerprint == fingerprint_) {
        taken.push_back({{box_at(*entry.name->from), {1}}, *entry.name});
        continue;
      }
      orphans_.add(
          entry.order,
          fmt::format("the edited instance no longer exists, since the seed, spacing or "
                      "grid size of \"{}\" has changed: {}",
                      info_.name,
                      state_.by_hand.contains(key) ? "its record stands alone"
                                                   : "nothing else is deleted for it"),
          "restore the pattern, or remove the edit from the log",
          Orphan::Target{info_.name, entry.name->id, entry.name->from.value_or(MapPoint{})});
    }
    pinned_->taken = BoxTree<InstanceName>(std::move(taken));
  }

  const CompiledScene& scene_;
  std::size_t layer_;
  const LayerInfo& info_;
  std::uint64_t fingerprint_;
  OrphanList& orphans_;
  Replay state_;
  std::shared_ptr<PinnedInstances> pinned_ = std::make_shared<PinnedInstances>();
  std::vector<BoxTree<Pinned>::Entry> entries_;
};

class Indexer {
 public:
  explicit Indexer(CompiledScene& scene)
      : scene_(scene),
        log_(*scene.recipe.edit_log),
        resolver_(scene.recipe),
        drafts_(scene.recipe.layers.size()) {}

  [[nodiscard]] const OrphanList& orphans() const { return orphans_; }

  void run(std::size_t first, Warnings& warnings) {
    for (std::size_t order = first; order < log_.size(); ++order) {
      add(*log_[order], order);
    }
    const auto entries = resolver_.hand_entries(log_, first);
    for (std::size_t layer = 0; layer < drafts_.size(); ++layer) {
      if (!entries[layer].empty()) {
        LayerEdits& edits = edits_for(layer);
        std::vector<HandEntry> all = edits.pinned->entries;
        all.insert(all.end(), entries[layer].begin(), entries[layer].end());
        edits.pinned =
            PinResolver(scene_, layer, resolver_.fingerprint(layer), orphans_).make(std::move(all));
      }
      if (Draft& draft = drafts_[layer]; draft.edits) {
        draft.edits->log = scene_.recipe.edit_log;
        draft.edits->thinning.add(draft.thinning);
        draft.edits->posing.add(draft.posing);
        scene_.edits[layer] = draft.edits;
      }
    }
    orphans_.report(log_, warnings);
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

  void add(const Edit& edit, std::size_t order) {
    // A lock brings back any layer in which it still holds something.
    if (std::holds_alternative<Lock>(edit.action) || std::holds_alternative<Unlock>(edit.action)) {
      return;
    }
    for (const EditedLayer* named : layers_named(edit)) {
      const std::optional<std::size_t> layer = resolver_.find(*named);
      if (!layer) {
        orphans_.add(order, fmt::format("there is no longer a layer \"{}\" to edit", named->name),
                     "if it was renamed, give it its old name as its \"seed\"");
      } else if (const auto* stroke = std::get_if<Stroke>(&edit.action)) {
        add_stroke(*stroke, order, *layer);
      } else if (const auto* change = std::get_if<AssetChange>(&edit.action)) {
        change_asset(*change, order, *layer);
      }
    }
  }

  void add_stroke(const Stroke& stroke, std::size_t order, std::size_t layer) {
    LayerEdits& edits = edits_for(layer);
    Draft& draft = drafts_[layer];
    if (std::exchange(draft.last_stroke, order) == order) {
      return;
    }
    PlannedStroke planned{&stroke, order};
    if (!stroke.assets.empty() || !stroke.surfaces.empty() || stroke.settings) {
      planned.details = std::make_shared<const StrokeDetails>(
          StrokeDetails{assets_under(stroke, order, layer), filters_of(stroke, order, edits),
                        surfaces_under(stroke, order)});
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

  // A stroke names assets as they stood when it was made, after any replacement.
  std::vector<bool> assets_under(const Stroke& stroke, std::size_t order, std::size_t layer) {
    const LayerInfo& info = scene_.info.layers[layer];
    const auto& became = edits_for(layer).assets;
    std::vector<bool> under(stroke.assets.empty() ? 0 : info.assets.size());
    for (const std::string& name : stroke.assets) {
      const std::optional<std::uint32_t> asset = find_asset(info, name);
      for (std::uint32_t i = 0; asset && i < under.size(); ++i) {
        under[i] = under[i] || (became.empty() ? i : became[i]) == asset;
      }
      const auto has_it = [&](const EditedLayer& named) {
        const std::optional<std::size_t> other = resolver_.find(named);
        return other && find_asset(scene_.info.layers[*other], name);
      };
      if (!asset && std::none_of(stroke.layers.begin(), stroke.layers.end(), has_it)) {
        report_missing_asset(order, info, name);
      }
    }
    return under;
  }

  std::vector<bool> surfaces_under(const Stroke& stroke, std::size_t order) {
    const Recipe& recipe = scene_.recipe;
    std::vector<bool> under(stroke.surfaces.empty() ? 0 : recipe.surfaces.size() + 1);
    for (const std::string& name : stroke.surfaces) {
      if (name == kTerrainSurface || recipe.surfaces.contains(name)) {
        under[surface::number_of(recipe.surfaces, name)] = true;
      } else {
        orphans_.add(order, fmt::format("there is no longer a surface \"{}\" to edit on", name),
                     "restore it, or give its new name in the log");
      }
    }
    return under;
  }

  Steps filters_of(const Stroke& stroke, std::size_t order, LayerEdits& edits) {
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
      orphans_.add(order, fmt::format("there is no longer a mask \"{}\"", settings.mask),
                   "it removes nothing until the recipe has a mask of that name");
    }
    return filters;
  }

  void change_asset(const AssetChange& change, std::size_t order, std::size_t layer) {
    const LayerInfo& info = scene_.info.layers[layer];
    const std::optional<std::uint32_t> from = find_asset(info, change.asset);
    const std::string name = change.replacement ? asset_name(*change.replacement) : "";
    const std::optional<std::uint32_t> to = find_asset(info, name);
    if (!from || (change.replacement && !to)) {
      report_missing_asset(order, info, from ? name : change.asset);
      return;
    }
    auto& became = edits_for(layer).assets;
    while (became.size() < info.assets.size()) {
      became.emplace_back(became.size());
    }
    std::replace(became.begin(), became.end(), from, to);
  }

  void report_missing_asset(std::size_t order, const LayerInfo& layer, const std::string& name) {
    orphans_.add(order, fmt::format(R"("{}" no longer has an asset "{}")", layer.name, name),
                 "give an asset that \"name\", or remove the edit from the log");
  }

  CompiledScene& scene_;
  const EditLog& log_;
  LayerResolver resolver_;
  std::vector<Draft> drafts_;
  OrphanList orphans_;
};

}  // namespace

LayerResolver::LayerResolver(const Recipe& recipe) {
  for (const Layer& layer : recipe.layers) {
    by_name_.emplace(layer.name, fingerprints_.size());
    by_seed_.emplace(layer.seed.value_or(layer.name), fingerprints_.size());
    fingerprints_.push_back(fingerprint_of(recipe, layer));
    at_run_time_.push_back(layer.runtime);
  }
}

std::optional<std::size_t> LayerResolver::named(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> LayerResolver::find(const EditedLayer& layer) const {
  if (const std::optional<std::size_t> index = named(layer.name)) {
    return index;
  }
  const auto same = std::find(fingerprints_.begin(), fingerprints_.end(), layer.fingerprint);
  if (same != fingerprints_.end()) {
    return same - fingerprints_.begin();
  }
  const auto seeded = by_seed_.find(layer.name);
  return seeded == by_seed_.end() ? std::nullopt : std::optional(seeded->second);
}

std::vector<std::vector<HandEntry>> LayerResolver::hand_entries(const EditLog& log,
                                                                std::size_t first) const {
  std::vector<std::vector<HandEntry>> entries(fingerprints_.size());
  for (std::size_t order = first; order < log.size(); ++order) {
    const Edit& edit = *log[order];
    if (std::holds_alternative<Stroke>(edit.action)) {
      continue;
    }
    const auto* lock = std::get_if<Lock>(&edit.action);
    const std::vector<const EditedLayer*> names = layers_named(edit);
    std::map<std::size_t, const Records*> targets;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::optional<std::size_t> layer = find(*names[i]);
      // A layer's own records come before those that it might inherit.
      if (layer && (!targets.contains(*layer) || named(names[i]->name))) {
        targets[*layer] = lock != nullptr ? &lock->layers[i] : std::get_if<Records>(&edit.action);
      }
    }
    const bool for_all = lock != nullptr ? lock->all_layers : names.empty();
    for (std::size_t layer = 0; for_all && layer < entries.size(); ++layer) {
      if (lock == nullptr || !at_run_time_[layer]) {
        targets.emplace(layer, nullptr);
      }
    }
    for (const auto& [layer, records] : targets) {
      entries[layer].push_back({&edit, order, records});
    }
  }
  return entries;
}

void restore_pinned_parts(Recipe& recipe) {
  if (!recipe.edit_log) {
    return;
  }
  const std::size_t own_layers = recipe.layers.size();
  add_locked_layers(recipe);
  const LayerResolver resolver(recipe);
  const auto entries = resolver.hand_entries(*recipe.edit_log, 0);
  for (std::size_t layer = 0; layer < entries.size(); ++layer) {
    const Replay state = replay_hand_edits(entries[layer], resolver.fingerprint(layer));
    if (layer < own_layers || !state.locked.empty()) {
      restore_assets(recipe.layers[layer], entries[layer], state);
    }
  }
  std::erase_if(recipe.layers, [](const Layer& layer) { return layer.assets.empty(); });
}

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

void index_edits(CompiledScene& scene, std::size_t first, Warnings& warnings) {
  scene.edits.resize(scene.recipe.layers.size());
  if (scene.recipe.edit_log) {
    Indexer(scene).run(first, warnings);
  }
}

std::vector<Orphan> find_orphans(const CompiledScene& scene) {
  if (!scene.recipe.edit_log) {
    return {};
  }
  CompiledScene fresh = scene;
  fresh.edits.assign(scene.recipe.layers.size(), nullptr);
  Indexer indexer(fresh);
  Warnings warnings;
  indexer.run(0, warnings);
  std::vector<Orphan> orphans = indexer.orphans().all();
  std::stable_sort(orphans.begin(), orphans.end(),
                   [](const Orphan& a, const Orphan& b) { return a.order < b.order; });
  return orphans;
}

SharedLayerEdits edits_of(const CompiledScene& scene, std::size_t layer) {
  return scene.edits[layer] ? scene.edits[layer] : std::make_shared<const LayerEdits>();
}

std::optional<std::uint32_t> find_asset(const LayerInfo& layer, const std::string& name) {
  const auto found = std::find_if(layer.assets.begin(), layer.assets.end(),
                                  [&](const AssetInfo& asset) { return asset.name == name; });
  return found == layer.assets.end() ? std::nullopt
                                     : std::optional<std::uint32_t>(found - layer.assets.begin());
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
