#include "scene/edit_routing.hpp"

#include <algorithm>
#include <set>

#include "recipe/validate.hpp"
#include "scene/planner.hpp"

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
  for (const auto& [key, standing] : state.by_hand) {
    restore(standing.asset);
  }
  for (const Standing& standing : state.locked) {
    restore(standing.asset);
  }
}

void add_locked_layers(Recipe& recipe) {
  const EditLog& log = *recipe.edit_log;
  const Router router(recipe);
  std::set<std::string> added;
  for (std::size_t i = 0; i < log.size(); ++i) {
    if (!std::holds_alternative<Lock>(log[i]->action)) {
      continue;
    }
    for (const EditedLayer* layer : layers_named(*log[i])) {
      if (!router.find(*layer) && added.insert(layer->name).second) {
        recipe.layers.push_back({.name = layer->name, .density = 0});
      }
    }
  }
}

}  // namespace

Router::Router(const Recipe& recipe) {
  for (const Layer& layer : recipe.layers) {
    by_name_.emplace(layer.name, fingerprints_.size());
    by_seed_.emplace(layer.seed.value_or(layer.name), fingerprints_.size());
    fingerprints_.push_back(fingerprint_of(recipe, layer));
    at_run_time_.push_back(layer.runtime);
  }
}

std::optional<std::size_t> Router::named(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> Router::find(const EditedLayer& layer) const {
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

std::vector<std::vector<HandEntry>> Router::hand_entries(const EditLog& log,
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

std::vector<const EditedLayer*> layers_named(const Edit& edit) {
  std::vector<const EditedLayer*> named;
  std::visit(
      [&]<class Action>(const Action& action) {
        if constexpr (std::is_same_v<Action, Lock>) {
          for (const Records& records : action.layers) {
            named.push_back(&records.layer);
          }
        } else if constexpr (std::is_same_v<Action, Stroke> || std::is_same_v<Action, Unlock>) {
          for (const EditedLayer& layer : action.layers) {
            named.push_back(&layer);
          }
        } else {
          named.push_back(&action.layer);
        }
      },
      edit.action);
  return named;
}

void restore_held_parts(Recipe& recipe) {
  if (!recipe.edit_log) {
    return;
  }
  const std::size_t own_layers = recipe.layers.size();
  add_locked_layers(recipe);
  const Router router(recipe);
  const auto entries = router.hand_entries(*recipe.edit_log, 0);
  for (std::size_t layer = 0; layer < entries.size(); ++layer) {
    const Replay state = replay_hand_edits(entries[layer], router.fingerprint(layer));
    if (layer < own_layers || !state.locked.empty()) {
      restore_assets(recipe.layers[layer], entries[layer], state);
    }
  }
  std::erase_if(recipe.layers, [](const Layer& layer) { return layer.assets.empty(); });
}

}  // namespace strew
