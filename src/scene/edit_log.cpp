// From the log as it was written to the edits in force, in the recipe's present names.

#include <algorithm>
#include <map>
#include <utility>

#include "base/lists.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"
#include "scene/planner.hpp"

namespace strew {
namespace {

const std::string& seed_name(const Layer& layer) { return layer.seed ? *layer.seed : layer.name; }

bool has_asset(std::span<const Asset> assets, const std::string& name) {
  return std::any_of(assets.begin(), assets.end(),
                     [&](const Asset& asset) { return asset_name(asset) == name; });
}

bool names_layer(const Edit& edit, const std::string& name) {
  return std::ranges::any_of(layers_named(edit), [&](auto* layer) { return layer->name == name; });
}

class LogResolver {
 public:
  LogResolver(const Recipe& recipe, ResolvedLog& log) : recipe_(recipe), log_(log) {
    for (std::size_t layer = 0; layer < log.own_assets.size(); ++layer) {
      fingerprints_.push_back(fingerprint_of(recipe, recipe.layers[layer]));
    }
  }

  void run() {
    const EditLog& written = *recipe_.edit_log;
    for (const std::size_t index : log_.history.order()) {
      if (const auto* settlement = std::get_if<Settlement>(&written[index]->action)) {
        for (const EditPart& part : settlement->drop) {
          dropped_[part.edit].emplace_back(index, &part);
        }
      }
    }
    for (const std::size_t index : log_.history.order()) {
      const auto is_whole = [](const EditPart* part) {
        return !part->layer && part->asset.empty() && part->surface.empty() && part->mask.empty();
      };
      if (std::ranges::none_of(parts_dropped_of(index), is_whole)) {
        slots_.push_back({{written[index], index}});
      }
    }
    apply_renames(true);
    for (Slot& slot : slots_) {
      follow_layers(slot);
    }
    apply_renames(false);
    follow_asset_seeds();
    for (Slot& slot : slots_) {
      drop_parts_and_list(slot);
    }
  }

 private:
  struct Slot : LoggedEdit {
    std::shared_ptr<Edit> copy;

    Edit& change() {
      if (!copy) {
        edit = copy = std::make_shared<Edit>(*edit);
      }
      return *copy;
    }
  };

  [[nodiscard]] std::span<const Asset> own_assets(std::size_t layer) const {
    return std::span(recipe_.layers[layer].assets).first(log_.own_assets[layer]);
  }

  [[nodiscard]] std::vector<const EditPart*> parts_dropped_of(std::size_t index) const {
    std::vector<const EditPart*> parts;
    const auto found =
        dropped_.empty() ? dropped_.end() : dropped_.find(id_of(*(*recipe_.edit_log)[index]));
    for (std::size_t i = 0; found != dropped_.end() && i < found->second.size(); ++i) {
      if (const auto& [settlement, part] = found->second[i];
          !log_.history.precedes(settlement, index)) {
        parts.push_back(part);
      }
    }
    return parts;
  }

  // A rename holds for every edit that was made without it, on any branch.
  void apply_renames(bool of_layers) {
    for (const Slot& own : slots_) {
      const SharedEdit edit = own.edit;
      const auto* rename = std::get_if<Rename>(&edit->action);
      if (rename == nullptr || (rename->kind == Rename::Kind::layer) != of_layers) {
        continue;
      }
      renamed_.insert(rename->from);
      for (Slot& slot : slots_) {
        if (&slot != &own && !log_.history.precedes(own.index, slot.index)) {
          apply(*rename, slot);
        }
      }
    }
  }

  void apply(const Rename& rename, Slot& slot) const {
    const auto* stroke = std::get_if<Stroke>(&slot.edit->action);
    if (rename.kind == Rename::Kind::layer && names_layer(*slot.edit, rename.from)) {
      for (EditedLayer* layer : layers_named(slot.change())) {
        if (layer->name == rename.from) {
          // What is carried to another layer no longer follows the seed of the old.
          *layer = {rename.to, layer->fingerprint, rename.with_recipe ? layer->seed : ""};
        }
      }
    } else if (rename.kind == Rename::Kind::asset) {
      rename_asset(rename, slot);
    } else if (rename.kind == Rename::Kind::surface && stroke != nullptr &&
               !stroke->surfaces.empty()) {
      std::ranges::replace(std::get<Stroke>(slot.change().action).surfaces, rename.from, rename.to);
    } else if (rename.kind == Rename::Kind::mask && stroke != nullptr && stroke->settings &&
               stroke->settings->mask == rename.from) {
      set_mask(slot, rename.to);
    }
  }

  static void set_mask(Slot& slot, const std::string& mask) {
    auto& settings = std::get<Stroke>(slot.change().action).settings;
    Reapplied changed = *settings;
    changed.mask = mask;
    settings = std::make_shared<const Reapplied>(std::move(changed));
  }

  void rename_asset(const Rename& rename, Slot& slot) const {
    const auto concerned = [&](const EditedLayer& layer) {
      return std::ranges::any_of(rename.layers, [&](auto& one) { return one.name == layer.name; });
    };
    const auto* plain = std::get_if<Stroke>(&slot.edit->action);
    if ((plain != nullptr && std::ranges::count(plain->assets, rename.from) == 0) ||
        std::ranges::none_of(layers_named(*slot.edit),
                             [&](auto* one) { return concerned(*one); })) {
      return;
    }
    const auto follow = [&](Asset& asset) {
      asset.name = asset_name(asset) == rename.from ? rename.to : asset.name;
    };
    Edit& edit = slot.change();
    for (Records& records : records_in(edit)) {
      if (concerned(records.layer)) {
        std::ranges::for_each(records.assets, follow);
      }
    }
    if (auto* change = std::get_if<AssetChange>(&edit.action)) {
      change->asset = change->asset == rename.from ? rename.to : change->asset;
      if (change->replacement) {
        Asset replacement = *change->replacement;
        follow(replacement);
        change->replacement = std::make_shared<const Asset>(std::move(replacement));
      }
    } else if (auto* stroke = std::get_if<Stroke>(&edit.action)) {
      const auto keeps_old_name = [&](const EditedLayer& named) {
        const std::optional<std::size_t> layer = own_layer(named.name);
        return !concerned(named) && layer && has_asset(own_assets(*layer), rename.from);
      };
      if (std::ranges::none_of(stroke->layers, keeps_old_name)) {
        std::erase(stroke->assets, rename.from);
      }
      stroke->assets.push_back(rename.to);
    }
  }

  // For an asset that was renamed by hand, with its old name as its seed.
  void follow_asset_seeds() {
    for (std::size_t layer = 0; layer < fingerprints_.size(); ++layer) {
      for (const Asset& asset : own_assets(layer)) {
        if (asset.seed && !has_asset(own_assets(layer), *asset.seed) &&
            !renamed_.contains(*asset.seed)) {
          const Rename rename{
              Rename::Kind::asset, *asset.seed, asset_name(asset), {{recipe_.layers[layer].name}}};
          for (Slot& slot : slots_) {
            rename_asset(rename, slot);
          }
        }
      }
    }
  }

  [[nodiscard]] std::optional<std::size_t> own_layer(const std::string& name) const {
    const std::optional<std::size_t> layer = find_layer(recipe_, name);
    return layer && *layer < fingerprints_.size() ? layer : std::nullopt;
  }

  // Whether a layer of another name has the seed that `named` had. The fingerprint of a layer that
  // competes is its whole group's, and so says nothing.
  [[nodiscard]] bool has_seed_of(const EditedLayer& named, std::size_t index) const {
    const Layer& layer = recipe_.layers[index];
    return named.seed ? *named.seed == seed_name(layer)
                      : layer.seed == named.name || (!layer.arrangement.compete &&
                                                     fingerprints_[index] == named.fingerprint);
  }

  // The one layer that `named` has become, if it was renamed by hand and kept its seed.
  [[nodiscard]] std::optional<std::size_t> heir_of(const EditedLayer& named,
                                                   const Edit& edit) const {
    const std::optional<std::size_t> namesake = own_layer(named.name);
    if (namesake && (named.seed ? has_seed_of(named, *namesake)
                                : fingerprints_[*namesake] == named.fingerprint)) {
      return std::nullopt;
    }
    std::vector<std::size_t> heirs;
    for (std::size_t layer = 0; layer < fingerprints_.size(); ++layer) {
      // To take an edit from a layer that has its name, the whole pattern must be the same.
      if (has_seed_of(named, layer) && !names_layer(edit, recipe_.layers[layer].name) &&
          (!namesake || fingerprints_[layer] == named.fingerprint)) {
        heirs.push_back(layer);
      }
    }
    return heirs.size() == 1 ? std::optional(heirs[0]) : std::nullopt;
  }

  void follow_layers(Slot& slot) const {
    // All are found before any name changes.
    std::vector<std::optional<std::size_t>> heirs;
    for (const EditedLayer* named : layers_named(*slot.edit)) {
      heirs.push_back(heir_of(*named, *slot.edit));
    }
    for (std::size_t i = 0; i < heirs.size(); ++i) {
      if (const std::optional<std::size_t> heir = heirs[i]) {
        layers_named(slot.change())[i]->name = recipe_.layers[*heir].name;
      }
    }
  }

  // False if that leaves nothing of the stroke.
  static bool narrow_stroke(const EditPart& part, Slot& slot) {
    Stroke& stroke = std::get<Stroke>(slot.change().action);
    if (!part.mask.empty() && stroke.settings && stroke.settings->mask == part.mask) {
      set_mask(slot, "");
    }
    // An empty list would mean all.
    return !(std::erase(stroke.assets, part.asset) > 0 && stroke.assets.empty()) &&
           !(std::erase(stroke.surfaces, part.surface) > 0 && stroke.surfaces.empty());
  }

  static void drop_instances(const EditPart& part, Edit& edit) {
    const std::set<std::uint64_t> ids(part.instances.begin(), part.instances.end());
    if (auto* deletion = std::get_if<Deletion>(&edit.action)) {
      std::erase_if(deletion->instances, [&](auto& name) { return ids.contains(name.id); });
    } else if (*part.layer < records_in(edit).size()) {
      std::erase_if(records_in(edit)[*part.layer].instances,
                    [&](const InstanceRecord& record) { return ids.contains(record.name.id); });
    }
  }

  void drop_parts_and_list(Slot& slot) {
    bool in_force = !std::holds_alternative<Rename>(slot.edit->action) &&
                    !std::holds_alternative<Settlement>(slot.edit->action);
    std::vector<Unlock> freed;
    for (const EditPart* part : parts_dropped_of(slot.index)) {
      const std::vector<const EditedLayer*> named = layers_named(*slot.edit);
      if (!part->layer) {
        in_force = in_force && (!std::holds_alternative<Stroke>(slot.edit->action) ||
                                narrow_stroke(*part, slot));
      } else if (part->region && *part->layer < named.size()) {
        freed.push_back({part->region, {*named[*part->layer]}});
      } else if (!part->instances.empty()) {
        drop_instances(*part, slot.change());
      } else {
        slot.dropped_layers.insert(*part->layer);
      }
    }
    if (in_force) {
      log_.edits.push_back(slot);
    }
    for (Unlock& unlock : freed) {
      log_.edits.push_back({std::make_shared<const Edit>(Edit{std::move(unlock)}), slot.index});
    }
  }

  const Recipe& recipe_;
  ResolvedLog& log_;
  std::vector<std::uint64_t> fingerprints_;  // Of the recipe's own layers.
  // By the id of an edit: each settlement's index, and the part that it drops.
  std::map<std::uint64_t, std::vector<std::pair<std::size_t, const EditPart*>>> dropped_;
  std::vector<Slot> slots_;
  std::set<std::string> renamed_;
};

bool can_be_placed(const Asset& asset) {
  const std::vector<std::string> names = builtin_model_names();
  return asset.model || std::any_of(names.begin(), names.end(), [&](const std::string& name) {
           return asset.mesh == std::string(kBuiltinPrefix) + name;
         });
}

void restore_assets(Layer& layer, const std::vector<HandEntry>& entries, const Replay& state) {
  std::set<const Asset*> seen;
  const auto restore = [&](const Asset* asset) {
    if (asset != nullptr && seen.insert(asset).second &&
        !has_asset(layer.assets, asset_name(*asset)) && can_be_placed(*asset)) {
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

}  // namespace

ResolvedLog resolve_log(const Recipe& recipe, std::vector<std::size_t> own_assets) {
  ResolvedLog log{History(*recipe.edit_log), {}, std::move(own_assets)};
  LogResolver(recipe, log).run();
  return log;
}

std::shared_ptr<const ResolvedLog> restore_pinned_parts(Recipe& recipe) {
  if (!recipe.edit_log) {
    return nullptr;
  }
  auto own_assets = list_from<std::size_t>(recipe.layers,
                                           [&](const Layer& layer) { return layer.assets.size(); });
  auto log = std::make_shared<const ResolvedLog>(resolve_log(recipe, std::move(own_assets)));
  const auto has_surface = [&](const std::string& name) {
    return name == kTerrainSurface ? recipe.terrain.heights != nullptr
                                   : recipe.surfaces.contains(name);
  };
  for (const LoggedEdit& logged : log->edits) {
    for (const Records& records : records_in(*logged.edit)) {
      if (std::holds_alternative<Lock>(logged.edit->action) &&
          !find_layer(recipe, records.layer.name) && std::ranges::all_of(records.on, has_surface)) {
        recipe.layers.push_back(
            {.name = records.layer.name,
             .density = 0,
             .surfaces = {.on = records.on,
                          .trace = records.trace,
                          .cover = records.covers_whole ? Cover::whole : Cover::above},
             .arrangement = {.rest = records.rest}});
      }
    }
  }
  const auto entries = hand_entries(recipe, log->edits);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Replay state = replay_hand_edits(entries[i], fingerprint_of(recipe, recipe.layers[i]));
    if (log->is_own(i) || !state.locked.empty()) {
      restore_assets(recipe.layers[i], entries[i], state);
    }
  }
  std::erase_if(recipe.layers, [](const Layer& layer) { return layer.assets.empty(); });
  return log;
}

EditedLayer edited_layer_of(const Recipe& recipe, std::size_t layer) {
  const Layer& own = recipe.layers[layer];
  EditedLayer named{own.name, fingerprint_of(recipe, own)};
  if (std::ranges::count(recipe.layers, seed_name(own), seed_name) > 1) {
    named.seed = "";
  } else if (own.arrangement.compete) {
    named.seed = seed_name(own);
  }
  return named;
}

std::optional<std::size_t> find_layer(const Recipe& recipe, const std::string& name) {
  const auto found = std::ranges::find(recipe.layers, name, &Layer::name);
  return found == recipe.layers.end() ? std::nullopt
                                      : std::optional<std::size_t>(found - recipe.layers.begin());
}

std::vector<std::vector<HandEntry>> hand_entries(const Recipe& recipe,
                                                 std::span<const LoggedEdit> edits) {
  std::vector<std::vector<HandEntry>> entries(recipe.layers.size());
  for (const auto& [edit, index, dropped_layers] : edits) {
    if (std::holds_alternative<Stroke>(edit->action)) {
      continue;
    }
    const std::vector<const EditedLayer*> named = layers_named(*edit);
    const std::span<const Records> records = records_in(*edit);
    for (std::uint32_t slot = 0; slot < named.size(); ++slot) {
      const std::optional<std::size_t> layer = find_layer(recipe, named[slot]->name);
      if (layer && !dropped_layers.contains(slot)) {
        entries[*layer].push_back(
            {edit.get(), index, records.empty() ? nullptr : &records[slot], slot});
      }
    }
    const auto* lock = std::get_if<Lock>(&edit->action);
    const bool for_all = lock != nullptr ? lock->all_layers : named.empty();
    for (std::size_t layer = 0; for_all && layer < entries.size(); ++layer) {
      const Layer& other = recipe.layers[layer];
      if (!names_layer(*edit, other.name) && (lock == nullptr || !other.runtime)) {
        entries[layer].push_back({edit.get(), index});
      }
    }
  }
  return entries;
}

}  // namespace strew
