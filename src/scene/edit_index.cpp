#include "scene/edit_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "place/filters.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_routing.hpp"
#include "scene/surface_plan.hpp"

namespace strew {
namespace {

// One warning for each thing that is amiss, however many edits it concerns.
class Notices {
 public:
  void add(std::size_t order, std::string problem, std::string fix,
           std::optional<Orphan::Target> target = std::nullopt) {
    orphans_.push_back({order, problem, fix, std::move(target)});
    edits_[{std::move(problem), std::move(fix)}].insert(order);
  }

  [[nodiscard]] const std::vector<Orphan>& orphans() const { return orphans_; }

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
class HeldMaker {
 public:
  HeldMaker(const CompiledScene& scene, std::size_t layer, std::uint64_t fingerprint,
            Notices& notices)
      : scene_(scene),
        layer_(layer),
        info_(scene.info.layers[layer]),
        fingerprint_(fingerprint),
        notices_(notices) {}

  std::shared_ptr<const HeldInstances> make(std::vector<HandEntry> entries) {
    state_ = replay_hand_edits(entries, fingerprint_);
    held_->entries = std::move(entries);
    held_->zones = state_.zones;
    for (const auto& [id, owner] : state_.owners) {
      if (owner.fingerprint != fingerprint_) {
        held_->kept_ids.insert(id);
      }
    }
    // A lock outranks any edit that a merge has put after it.
    std::map<InstanceKey, Standing> loose = state_.by_hand;
    for (const Standing& standing : state_.locked) {
      loose.erase(key_of(standing.record->name));
      stand(standing);
    }
    for (const auto& [key, standing] : loose) {
      const Box at = box_at(standing.record->at);
      if (is_locked(state_.zones, at.x0, at.z0)) {
        notices_.add(standing.order,
                     fmt::format("an instance of \"{}\" is placed in a locked area", info_.name),
                     "it stays out until `strew unlock` frees the area",
                     target_of(*standing.record));
      } else {
        stand(standing);
      }
    }
    held_->standing = BoxTree<Held>(std::move(standing_));
    list_taken();
    return held_;
  }

 private:
  [[nodiscard]] Orphan::Target target_of(const InstanceRecord& record) const {
    return {info_.name, record.name.id, record.at};
  }

  void stand(const Standing& standing) {
    const InstanceRecord& record = *standing.record;
    const std::string name = asset_name(*standing.asset);
    const std::optional<std::uint32_t> asset = find_asset(info_, name);
    const std::optional<std::int64_t> ground = ground_height(scene_, layer_, record.at);
    if (!asset) {
      notices_.add(standing.order,
                   fmt::format(R"("{}" no longer has the asset "{}", and "{}" cannot be loaded)",
                               info_.name, name, standing.asset->mesh),
                   "its instances are left out until the layer has an asset of that name",
                   target_of(record));
      return;
    }
    if (!ground) {
      notices_.add(standing.order,
                   fmt::format("an instance of \"{}\" no longer has ground under it", info_.name),
                   "it is left out until the terrain is there again", target_of(record));
      return;
    }
    const Box at = box_at(record.at);
    const auto owner = state_.owners.find(record.name.id);
    const bool keeps_id =
        owner == state_.owners.end() || owner->second.fingerprint == record.name.fingerprint;
    const Held held{
        .standing = standing,
        .id = keeps_id ? record.name.id : stand_in_id(record.name.id, record.name.fingerprint),
        .x = at.x0,
        .z = at.z0,
        .y = static_cast<std::int32_t>(*ground + units_nearest(record.lift)),
        .asset = *asset,
        .footprint = static_cast<float>(info_.assets[*asset].footprint) *
                     std::max(record.scale.x, record.scale.z),
        .displaced =
            is_added_id(record.name.id) || record.name.from.value_or(record.at) != record.at};
    held_->largest_footprint = std::max<double>(held_->largest_footprint, held.footprint);
    held_->largest_scales.resize(info_.assets.size());
    float& scale = held_->largest_scales[*asset];
    scale = std::max({scale, record.scale.x, record.scale.z});
    standing_.push_back({{at, {1}}, held});
    if (!standing.locked) {
      held_->by_hand.emplace(held.id, held);
    }
  }

  void list_taken() {
    std::vector<BoxTree<InstanceName>::Entry> taken;
    for (const auto& [key, entry] : state_.taken) {
      if (entry.name->fingerprint == fingerprint_) {
        taken.push_back({{box_at(*entry.name->from), {1}}, *entry.name});
        continue;
      }
      notices_.add(
          entry.order,
          fmt::format("the edited instance no longer exists, since the seed, spacing or "
                      "grid size of \"{}\" has changed: {}",
                      info_.name,
                      state_.by_hand.contains(key) ? "its record stands alone"
                                                   : "nothing else is deleted for it"),
          "restore the pattern, or remove the edit from the log",
          Orphan::Target{info_.name, entry.name->id, entry.name->from.value_or(MapPoint{})});
    }
    held_->taken = BoxTree<InstanceName>(std::move(taken));
  }

  const CompiledScene& scene_;
  std::size_t layer_;
  const LayerInfo& info_;
  std::uint64_t fingerprint_;
  Notices& notices_;
  Replay state_;
  std::shared_ptr<HeldInstances> held_ = std::make_shared<HeldInstances>();
  std::vector<BoxTree<Held>::Entry> standing_;
};

class Indexer {
 public:
  explicit Indexer(CompiledScene& scene)
      : scene_(scene),
        log_(*scene.recipe.edit_log),
        router_(scene.recipe),
        drafts_(scene.recipe.layers.size()) {}

  [[nodiscard]] const Notices& notices() const { return notices_; }

  void run(std::size_t first, Warnings& warnings) {
    for (std::size_t order = first; order < log_.size(); ++order) {
      add(*log_[order], order);
    }
    const auto entries = router_.hand_entries(log_, first);
    for (std::size_t layer = 0; layer < drafts_.size(); ++layer) {
      if (!entries[layer].empty()) {
        LayerEdits& edits = edits_for(layer);
        std::vector<HandEntry> all = edits.held->entries;
        all.insert(all.end(), entries[layer].begin(), entries[layer].end());
        edits.held =
            HeldMaker(scene_, layer, router_.fingerprint(layer), notices_).make(std::move(all));
      }
      if (Draft& draft = drafts_[layer]; draft.edits) {
        draft.edits->log = scene_.recipe.edit_log;
        draft.edits->thinning.add(draft.thinning);
        draft.edits->posing.add(draft.posing);
        scene_.edits[layer] = draft.edits;
      }
    }
    notices_.report(log_, warnings);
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
      const std::optional<std::size_t> layer = router_.find(*named);
      if (!layer) {
        notices_.add(order, fmt::format("there is no longer a layer \"{}\" to edit", named->name),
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
        const std::optional<std::size_t> other = router_.find(named);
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
        under[surface_number(recipe, name)] = true;
      } else {
        notices_.add(order, fmt::format("there is no longer a surface \"{}\" to edit on", name),
                     "restore it, or give its new name in the log");
      }
    }
    return under;
  }

  std::vector<SharedStep> filters_of(const Stroke& stroke, std::size_t order, LayerEdits& edits) {
    std::vector<SharedStep> filters;
    const Reapplied& settings = stroke.settings ? *stroke.settings : Reapplied{};
    if (settings.slope) {
      filters.push_back(make_slope_rule(*settings.slope));
    }
    if (settings.height) {
      filters.push_back(make_height_rule(*settings.height));
    }
    if (const auto mask = scene_.recipe.masks.find(settings.mask);
        mask != scene_.recipe.masks.end()) {
      filters.push_back(make_mask_rule(mask->first, mask->second, scene_.extent));
      edits.masks.insert(mask->first);
    } else if (!settings.mask.empty()) {
      notices_.add(order, fmt::format("there is no longer a mask \"{}\"", settings.mask),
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
    notices_.add(order, fmt::format(R"("{}" no longer has an asset "{}")", layer.name, name),
                 "give an asset that \"name\", or remove the edit from the log");
  }

  CompiledScene& scene_;
  const EditLog& log_;
  Router router_;
  std::vector<Draft> drafts_;
  Notices notices_;
};

}  // namespace

void HeldInstances::find(const Box& box, std::vector<const Held*>& found) const {
  found.clear();
  standing.for_each(box, [&](const Held& held) { found.push_back(&held); });
  std::sort(found.begin(), found.end(), [](const Held* a, const Held* b) {
    return std::tie(a->id, a->x, a->z) < std::tie(b->id, b->x, b->z);
  });
}

bool HeldInstances::may_lock(const Box& box) const {
  return std::any_of(zones.begin(), zones.end(),
                     [&](const Zone& zone) { return zone.locked && overlap(zone.box, box); });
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
  std::vector<Orphan> orphans = indexer.notices().orphans();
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
