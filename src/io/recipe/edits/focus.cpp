#include "io/recipe/edits/focus.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "editor/digest.hpp"
#include "math/vector.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

// Records of another pattern keep ids from instances anywhere, and those of a lost layer or asset
// bring it back.
bool is_of_present_recipe(const Records& records, const CompiledScene& scene) {
  const std::optional<std::size_t> layer = find_layer(scene.recipe, records.layer.name);
  if (!layer || !scene.log->is_own(*layer)) {
    return false;
  }
  const std::uint64_t fingerprint = scene.layers[*layer]->fingerprint;
  const auto is_own = [&](const Asset& asset) {
    const std::optional<std::uint32_t> own =
        find_asset(scene.info.layers[*layer], asset_name(asset));
    return own && scene.log->is_own(*layer, *own);
  };
  return records.layer.fingerprint == fingerprint && std::ranges::all_of(records.assets, is_own) &&
         std::ranges::all_of(records.instances, [&](const InstanceRecord& record) {
           return record.name.fingerprint == fingerprint;
         });
}

bool is_local(const CompiledScene& scene) {
  const auto is_about_log = [&](const Message& warning) {
    return warning.place.starts_with(scene.recipe.edit_log->file());
  };
  if (scene.log->history.has_branches() || !scene.stands.empty() ||
      std::ranges::any_of(scene.warnings, is_about_log)) {
    return false;
  }
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const LayerPlan& plan = *scene.layers[i];
    const auto reads_layers = [](const StepInputs& inputs) { return !inputs.layers.empty(); };
    if (plan.source->traits().ids_travel ||
        (scene.recipe.layers[i].count && std::ranges::any_of(plan.inputs, reads_layers))) {
      return false;
    }
  }
  return std::ranges::all_of(scene.log->edits, [&](const LoggedEdit& logged) {
    return std::ranges::all_of(records_in(*logged.edit), [&](const Records& records) {
      return is_of_present_recipe(records, scene);
    });
  });
}

// How far from a region a locked instance of at most `scale` can bear on it, in metres.
double bearing_of(const CompiledScene& scene, double scale) {
  if (!is_local(scene)) {
    return HUGE_VAL;
  }
  double reach = 0;
  double gap = 0;
  double size = 0;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const LayerPlan& plan = *scene.layers[i];
    const Layer& layer = scene.recipe.layers[i];
    reach = std::max(reach, edit_reach(plan));
    gap = std::max(gap, layer.spacing.value_or(0));
    for (const auto& avoided : layer.avoid) {
      gap = std::max(gap, avoided.second.gap);
    }
    size = std::max({size, crown_reach(plan), outline_reach(plan)});
    for (std::size_t asset = 0; asset < plan.assets.size(); ++asset) {
      size = std::max({size, scale * plan.assets[asset].crown, scale * plan.assets[asset].radius,
                       scale * plan.styles[asset].footprint});
    }
  }
  // An edit in the region is followed as far again.
  return 2 * (reach + gap + 2 * size);
}

}  // namespace

FocusedLoader::FocusedLoader(const std::optional<Region>& region, std::filesystem::path folder,
                             const LoadOptions& options)
    : region_(region), folder_(std::move(folder)), options_(options) {}

void FocusedLoader::load(Recipe& recipe, Warnings& warnings, const Herald& herald) {
  if (!region_) {
    load_recipe_files(recipe, folder_, options_, warnings, herald);
    return;
  }
  recipe.edit_log = std::make_shared<const EditLog>();  // So that none is read yet.
  load_recipe_files(recipe, folder_, options_, warnings, herald);
  recipe.edit_log = nullptr;
  load_filtered_edits(recipe, folder_, options_,
                      &filter_.emplace(RecordFilter{grown(*region_, margin_)}), warnings);
}

bool FocusedLoader::widen(const Scene& scene, Recipe& recipe) {
  const double needed =
      left_out() ? bearing_of(CompiledScene::of(scene), filter_->largest_scale) : 0;
  if (needed <= margin_) {
    return false;
  }
  margin_ = 1.25 * needed;
  filter_ =
      std::isfinite(margin_) ? std::optional(RecordFilter{grown(*region_, margin_)}) : std::nullopt;
  recipe.edit_log = nullptr;
  Warnings repeated;
  load_filtered_edits(recipe, folder_, options_, filter_ ? &*filter_ : nullptr, repeated);
  return true;
}

}  // namespace strew
