// Tells from its instances that a world of release 1.0 was built with edits. They leave a layer bit
// for bit as its recipe gives it, but for some places. A changed rule or mask can do the same, so
// the build asks.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/names.hpp"
#include "edit/layer_edits.hpp"
#include "recipe/validate.hpp"
#include "scene/fitting.hpp"
#include "world/build.hpp"

namespace strew::world {
namespace {

constexpr double kWidestFootprint = 1000;  // That a recipe may give, in metres.

// Of one layer.
struct Agreement {
  std::uint64_t stored = 0, fresh = 0, same = 0;
  bool has_added = false;  // Some that are stored were added by hand.

  // All of it may have been erased.
  [[nodiscard]] bool is_mostly_same() const {
    return (stored == 0 || 2 * same > std::min(stored, fresh)) && same < std::max(stored, fresh);
  }
};

// Footprints of models from files have been corrected since, and decide what some rules keep.
Scene with_stored_footprints(const Scene& scene, const World& earlier, const Control& control) {
  Recipe recipe = scene.recipe();
  bool changed = false;
  for (Layer& layer : recipe.layers) {
    const LayerInfo* was = find_named(earlier.info.layers, layer.name);
    for (Asset& asset : layer.assets) {
      const AssetInfo* old = was != nullptr ? find_named(was->assets, asset_name(asset)) : nullptr;
      if (old != nullptr && !is_builtin(asset) && !layer.arrangement.rest &&
          !setting(asset, layer, &Style::footprint) && old->footprint <= kWidestFootprint) {
        asset.style.footprint = old->footprint;
        changed = true;
      }
    }
  }
  return changed ? Scene(std::move(recipe), control) : scene;
}

// Whether it, and each layer that it reads, has the pattern and the footprints that it had.
bool is_planned_as_before(const CompiledScene& scene, const LayerPlan& plan, const World& earlier) {
  const LayerInfo* was = find_named(earlier.info.layers, plan.name);
  const auto is_as_before = [&](const AssetInfo& asset) {
    const AssetInfo* old = find_named(was->assets, asset.name);
    return old != nullptr && old->footprint == asset.footprint;
  };
  const auto reads_the_same = [&](const StepInputs& inputs) {
    return std::ranges::all_of(inputs.layers, [&](const auto& other) {
      return is_planned_as_before(scene, *other, earlier);
    });
  };
  return was != nullptr && was->fingerprint == plan.fingerprint &&
         std::ranges::all_of(find_named(scene.info.layers, plan.name)->assets, is_as_before) &&
         std::ranges::all_of(plan.inputs, reads_the_same);
}

// Calls `visit(layer, id, hash)` for each instance. The hash leaves out the height and the lean,
// which have been corrected since.
void for_each_place(const LayoutInfo& info, const Instances& all, const auto& visit) {
  for (const Cluster& cluster : all.clusters) {
    const LayerInfo& layer = info.layers[cluster.layer];
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point at = world_position(all, cluster, i);
      visit(layer.name, all.ids[i],
            Digest(layer.name, layer.assets[cluster.asset].name, units_nearest(at.x),
                   units_nearest(at.z), double{all.scales[i].y})
                .value());
    }
  }
}

// Empty if a cell is damaged, which the build then mends.
std::map<std::string, Agreement> compare_with_stored(const Scene& scene, const World& earlier,
                                                     ScatterOptions options) {
  std::map<std::pair<std::int64_t, std::int64_t>, const WorldCell*> stored;
  for (const WorldCell& cell : earlier.cells) {
    stored[{cell.x, cell.z}] = &cell;
  }
  std::map<std::string, Agreement> layers;
  for (const GridCell& cell : cells_over(CompiledScene::of(scene), earlier.cell_size)) {
    std::unordered_set<std::uint64_t> places;
    try {
      Warnings ignored;
      const WorldCell* was = stored[{cell.x, cell.z}];
      for_each_place(earlier.info, was != nullptr ? read_cell(earlier, *was, ignored) : Instances{},
                     [&](const std::string& layer, std::uint64_t id, std::uint64_t place) {
                       ++layers[layer].stored;
                       layers[layer].has_added |= is_added_id(id);
                       places.insert(place);
                     });
    } catch (const Error&) {
      return {};
    }
    const auto count = [&](const std::string& layer, std::uint64_t /*id*/, std::uint64_t place) {
      ++layers[layer].fresh;
      layers[layer].same += places.count(place);
    };
    options.region = cell.box.region();
    if (!options.layers.empty()) {
      scatter(
          scene, [&](const Instances& batch) { for_each_place(scene.info(), batch, count); },
          options);
    }
  }
  return layers;
}

}  // namespace

void refuse_unrecorded_edits(const Scene& scene, const World& earlier, const Control& control) {
  const EditLog* log = scene.recipe().edit_log.get();
  if (earlier.seed || earlier.assets.empty() || earlier.shard ||
      (log != nullptr && (!log->empty() || log->was_emptied))) {
    return;
  }
  const Scene as_then = with_stored_footprints(scene, earlier, control);
  const CompiledScene& compiled = CompiledScene::of(as_then);
  ScatterOptions options{.control = control};
  options.control.progress = [&](double /*share*/) {
    return !control.progress || control.progress(0);
  };
  for (const auto& plan : compiled.layers) {
    const Layer& layer = *find_named(compiled.recipe.layers, plan->name);
    if (!layer.runtime && layer.output && is_planned_as_before(compiled, *plan, earlier)) {
      options.layers.push_back(plan->name);
    }
  }
  for (const auto& [name, layer] : compare_with_stored(as_then, earlier, options)) {
    const Layer* settings = find_named(compiled.recipe.layers, name);
    const bool painted = settings != nullptr && settings->coverage == 0 && layer.stored > 0;
    if (layer.has_added || painted || layer.is_mostly_same()) {
      throw Error(ErrorKind::usage, path_text(earlier.folder),
                  fmt::format("\"{}\" differs in places from what the recipe gives, as if it had "
                              "been edited; release 1.0 recorded no edit log, and none is read now",
                              name),
                  "put the log beside the recipe, or carry it over with `strew settle RECIPE "
                  "--carry-log FILE`; if there was none, or to go on without it, add --drop-edits");
    }
  }
}

}  // namespace strew::world
