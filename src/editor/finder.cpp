#include "editor/finder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/parallel.hpp"
#include "base/suggest.hpp"
#include "cluster/clusters.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

constexpr double kCandidatesInABox = 32768;
constexpr std::int64_t kLongestSide = std::int64_t{1} << 28U;

[[noreturn]] void refuse_asset(const std::vector<LayerView>& layers, const std::string& name) {
  std::vector<std::string> names;
  for (const LayerView& layer : layers) {
    for (const AssetInfo& asset : layer.info().assets) {
      names.push_back(asset.name);
    }
  }
  throw Error(ErrorKind::usage, "asset",
              layers.size() == 1
                  ? fmt::format(R"("{}" has no asset "{}")", layers[0].info().name, name)
                  : fmt::format("none of the layers has an asset \"{}\"", name),
              suggest_name(name, names));
}

}  // namespace

std::optional<std::uint64_t> pattern_id(const LayerView& layer, std::uint64_t id) {
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  const auto& kept = edits->held->kept_ids;
  if (kept.contains(id)) {
    return std::nullopt;
  }
  if (kind_of(id) == IdKind::by_hand) {
    const auto own = std::find_if(kept.begin(), kept.end(), [&](std::uint64_t other) {
      return stand_in_id(other, layer.plan().fingerprint) == id;
    });
    return own == kept.end() ? std::nullopt : std::optional(*own);
  }
  return id;
}

Area area_of(const Box& box) {
  return [box](const Box& other) { return box.cut_to(other); };
}

std::uint32_t LayerView::asset_index(const std::string& name) const {
  const std::optional<std::uint32_t> asset = find_asset(info(), name);
  if (!asset) {
    refuse_asset({*this}, name);
  }
  return *asset;
}

Instance LayerView::instance(const Box& box, Candidates& rows, std::size_t row) const {
  const float key = rows.rank[row] / rows.factor[row] / plan().density * kKeySteps;
  Instance made{
      .layer = info().name,
      .asset = info().assets[rows.asset[row]].name,
      .id = rows.id(row),
      .position = {metres(box.x0 + rows.x[row]), metres(rows.y[row]), metres(box.z0 + rows.z[row])},
      .rotation = {rows.rotation_x[row], rows.rotation_y[row], rows.rotation_z[row],
                   rows.rotation_w[row]},
      .scale = {rows.scale_x[row], rows.scale_y[row], rows.scale_z[row]},
      .key = (key < kKeySteps - 1 ? std::floor(key) : kKeySteps - 1) / kKeySteps};
  for (const AttributePlan& attribute : plan().attributes) {
    for (int part = 0; part < attribute.info.components; ++part) {
      made.attributes.push_back(rows.extra(attribute.first_column + part)[row]);
    }
  }
  return made;
}

LayerView view_of(const CompiledScene& scene, const std::string& layer) {
  return {scene, scene.layer_index(layer, scene.recipe.origin.file)};
}

void check_asset_names(const std::vector<LayerView>& layers,
                       const std::vector<std::string>& assets) {
  for (const std::string& name : assets) {
    if (std::none_of(layers.begin(), layers.end(),
                     [&](const LayerView& layer) { return find_asset(layer.info(), name); })) {
      refuse_asset(layers, name);
    }
  }
}

void for_each_box(const Area& area, const std::vector<const LayerPlan*>& layers,
                  const Control& control, const std::function<void(const Box&)>& visit) {
  Box extent = layers.front()->ground->extent();
  for (const LayerPlan* layer : layers) {
    extent = hull(extent, layer->ground->extent());
  }
  std::vector<Box> pending{area(extent)};
  const double whole = pending.front().area();
  double done = 0;
  while (!pending.empty()) {
    const Box box = area(pending.back());
    pending.pop_back();
    if (box.empty()) {
      continue;
    }
    double candidates = 0;
    std::size_t added = 0;
    for (const LayerPlan* layer : layers) {
      const Outlook outlook = outlook_of(*layer, box);
      candidates =
          std::max(candidates, peak_density(*layer, outlook) * layer->source->area_in(box));
      added += outlook.added;
    }
    const std::int64_t width = box.x1 - box.x0;
    const std::int64_t depth = box.z1 - box.z0;
    if (candidates == 0 && added == 0) {
      continue;
    }
    if (candidates <= kCandidatesInABox && std::max(width, depth) <= kLongestSide) {
      // As a job, so that a slow box can be cancelled.
      bool started = false;
      run_in_order(1, {[&](std::size_t /*slot*/) { return !std::exchange(started, true); },
                       [&](std::size_t /*slot*/, std::size_t /*worker*/) { visit(box); },
                       [&](std::size_t /*slot*/) { done += box.area(); }, &control,
                       [&] { return std::min(done / whole, 1.0); }});
    } else if (width > depth) {
      pending.push_back({box.x0 + width / 2, box.z0, box.x1, box.z1});
      pending.push_back({box.x0, box.z0, box.x0 + width / 2, box.z1});
    } else {
      pending.push_back({box.x0, box.z0 + depth / 2, box.x1, box.z1});
      pending.push_back({box.x0, box.z0, box.x1, box.z0 + depth / 2});
    }
  }
}

// A box that holds the instance if it stands at all; nothing if its id does not say where it is.
std::optional<Box> Finder::locate(const LayerView& layer, std::uint64_t id) {
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  if (const auto held = edits->held->by_hand.find(id); held != edits->held->by_hand.end()) {
    return box_at(held->second.x, held->second.z);
  }
  const LayerPlan& plan = layer.plan();
  const std::optional<std::uint64_t> own = pattern_id(layer, id);
  if (!own) {
    return Box{};
  }
  const std::optional<Home> home = plan.source->home_of(*own, plan.ground->extent());
  if (!home || home->box.empty()) {
    return home ? std::optional(Box{}) : std::nullopt;
  }
  Work work{plan, home->box, space_.rows(), space_, space_.scratch()};
  plan.source->generate(work, home->rank);
  for (std::size_t row = 0; row < work.rows.count(); ++row) {
    if (work.rows.id(row) == *own) {
      return box_at(work.box.x0 + work.rows.x[row], work.box.z0 + work.rows.z[row]);
    }
  }
  return Box{};
}

std::vector<Instance> Finder::find(const LayerView& layer, const std::vector<std::uint64_t>& ids,
                                   const Control& control) {
  std::map<std::uint64_t, std::optional<Instance>> found;
  for (const std::uint64_t id : ids) {
    found[id];
  }
  const auto search = [&](const Box& box) {
    place_box(layer.plan(), box, space_);
    Candidates& rows = space_.rows();
    for (std::size_t row = 0; row < rows.count(); ++row) {
      if (const auto wanted = found.find(rows.id(row)); wanted != found.end()) {
        wanted->second = layer.instance(box, rows, row);
      }
    }
  };
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  for (const auto& entry : edits->held->standing.entries()) {
    if (entry.item.standing.locked && found.contains(entry.item.id)) {
      throw Error(ErrorKind::usage, "id",
                  fmt::format("instance {} of \"{}\" is locked", entry.item.id, layer.info().name),
                  "free its area with `strew unlock` first");
    }
  }
  // Looking for one instance costs about as much as placing a few thousand.
  const Box extent = layer.plan().ground->extent();
  bool everywhere = ids.size() > 16 && 2000 * static_cast<double>(ids.size()) >
                                           estimate_candidates(layer.plan(), extent);
  for (auto wanted = found.begin(); wanted != found.end() && !everywhere; ++wanted) {
    const std::optional<Box> box = locate(layer, wanted->first);
    everywhere = !box;
    search(box.value_or(Box{}));
  }
  if (everywhere) {
    for_each_box(area_of(Box::of(layer.scene.info.region)), {&layer.plan()}, control, search);
  }
  std::vector<Instance> instances;
  for (const std::uint64_t id : ids) {
    if (!found[id]) {
      throw Error(ErrorKind::usage, "id",
                  fmt::format("\"{}\" has no instance {}", layer.info().name, id),
                  "take ids from `strew select`, or from a layout of the recipe as it is now");
    }
    instances.push_back(*found[id]);
  }
  return instances;
}

}  // namespace strew
