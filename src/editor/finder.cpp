// Finds instances by id and by place.

#include "editor/finder.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "cluster/clusters.hpp"
#include "edit/brush.hpp"
#include "edit/log.hpp"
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

// The instance that a point picks.
struct Nearest {
  double squared = std::numeric_limits<double>::infinity();
  std::size_t layer = 0;
  std::uint64_t id = 0;
  Box at;
};

using Resolved = std::variant<Nearest, const PaintBrush*, Box>;

Box part_of(const Resolved& picker, const Box& box) {
  if (const auto* brush = std::get_if<const PaintBrush*>(&picker)) {
    return touched_part(**brush, box);
  }
  const auto* nearest = std::get_if<Nearest>(&picker);
  return (nearest != nullptr ? nearest->at : std::get<Box>(picker)).cut_to(box);
}

class Selector {
 public:
  Selector(const CompiledScene& scene, const Selection& selection, const Control& control)
      : selection_(selection), control_(control), extent_(Box::of(scene.info.region)) {
    std::set<std::size_t> named;
    for (const std::string& name : selection.layers) {
      named.insert(view_of(scene, name).index);
    }
    for (std::size_t i = 0; i < scene.layers.size(); ++i) {
      if (named.empty() || named.contains(i)) {
        layers_.push_back({scene, i});
      }
    }
    check_asset_names(layers_, selection.assets);
    add_ = selection.add.empty() ? std::vector<Resolved>{extent_} : resolve(selection.add);
    subtract_ = resolve(selection.subtract);
  }

  void run(const std::function<void(const Instance&)>& visit) {
    const Area area = [&](const Box& box) {
      Box all;
      for (const Resolved& picker : add_) {
        all = hull(all, part_of(picker, box.cut_to(extent_)));
      }
      return all;
    };
    for (const LayerView& layer : layers_) {
      for_each_box(area, {&layer.plan()}, control_, [&](const Box& box) {
        Candidates& rows = place(layer, box);
        picked_.assign(rows.count(), false);
        canvas_.prepare(box, rows, add_.size() + subtract_.size());
        mark(add_, true, layer, box);
        mark(subtract_, false, layer, box);
        for (std::size_t row = 0; row < rows.count(); ++row) {
          if (picked_[row] && has_wanted_asset(layer, row)) {
            visit(layer.instance(box, rows, row));
          }
        }
      });
    }
  }

 private:
  Candidates& place(const LayerView& layer, const Box& box) {
    place_box(layer.plan(), box, finder_.space());
    Candidates& rows = finder_.space().rows();
    rows.write(rows.y);  // No step ran if there were no rows.
    return rows;
  }

  bool has_wanted_asset(const LayerView& layer, std::size_t row) {
    const std::vector<std::string>& wanted = selection_.assets;
    const std::string& name = layer.info().assets[finder_.space().rows().asset[row]].name;
    return wanted.empty() || std::find(wanted.begin(), wanted.end(), name) != wanted.end();
  }

  std::vector<Resolved> resolve(const std::vector<Picker>& pickers) {
    std::vector<Resolved> resolved;
    for (const Picker& picker : pickers) {
      if (const auto* brush = std::get_if<PaintBrush>(&picker)) {
        check_brush(*brush);
        resolved.emplace_back(brush);
      } else if (const auto* region = std::get_if<Region>(&picker)) {
        check_region(*region);
        resolved.emplace_back(Box::of(*region));
      } else {
        resolved.emplace_back(nearest_to(std::get<MapPoint>(picker)));
      }
    }
    return resolved;
  }

  // Looks in ever larger squares, until the best is nearer than the square's edge.
  Nearest nearest_to(const MapPoint& point) {
    check_point("nearest", point);
    Nearest best;
    for (const LayerView& layer : layers_) {
      const Region& extent = layer.scene.info.region;
      const Box start = box_at(MapPoint{std::clamp(point.x, extent.x0, extent.x1),
                                        std::clamp(point.z, extent.z0, extent.z1)});
      const double outside_x = metres(start.x0) - point.x;
      const double outside_z = metres(start.z0) - point.z;
      for (double reach = 1;; reach *= 2) {
        const Box square = start.grown(units_up(reach) + 1).cut_to(extent_);
        for_each_box(area_of(square), {&layer.plan()}, control_,
                     [&](const Box& box) { improve(best, point, layer, box); });
        if (square == extent_ ||
            best.squared <= reach * reach + outside_x * outside_x + outside_z * outside_z) {
          break;
        }
      }
    }
    return best;
  }

  void improve(Nearest& best, const MapPoint& point, const LayerView& layer, const Box& box) {
    const Candidates& rows = place(layer, box);
    for (std::size_t row = 0; row < rows.count(); ++row) {
      const MapPoint at = rows.points(box)[row];
      const double squared =
          (at.x - point.x) * (at.x - point.x) + (at.z - point.z) * (at.z - point.z);
      if (std::tuple(squared, layer.index, rows.id(row)) <
              std::tuple(best.squared, best.layer, best.id) &&
          has_wanted_asset(layer, row)) {
        best = {squared, layer.index, rows.id(row), box_at(at)};
      }
    }
  }

  void mark(const std::vector<Resolved>& pickers, bool picked, const LayerView& layer,
            const Box& box) {
    const Candidates& rows = finder_.space().rows();
    for (const Resolved& picker : pickers) {
      const Box part = part_of(picker, box);
      if (const auto* brush = std::get_if<const PaintBrush*>(&picker)) {
        canvas_.for_each_picked(**brush, rows, [&](std::size_t row) { picked_[row] = picked; });
        continue;
      }
      const auto* nearest = std::get_if<Nearest>(&picker);
      for (std::size_t row = 0; row < rows.count() && !part.empty(); ++row) {
        if (part.contains(box.x0 + rows.x[row], box.z0 + rows.z[row]) &&
            (nearest == nullptr ||
             (nearest->layer == layer.index && nearest->id == rows.id(row)))) {
          picked_[row] = picked;
        }
      }
    }
  }

  const Selection& selection_;
  const Control& control_;
  Box extent_;
  std::vector<LayerView> layers_;
  std::vector<Resolved> add_, subtract_;
  Finder finder_;
  Canvas canvas_;
  std::vector<bool> picked_;
};

}  // namespace

std::optional<std::uint64_t> pattern_id(const LayerView& layer, std::uint64_t id) {
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  const auto& kept = edits->pinned->reserved_ids;
  if (kept.contains(id)) {
    return std::nullopt;
  }
  if (kind_of(id) == IdKind::by_hand) {
    const auto own = std::find_if(kept.begin(), kept.end(), [&](std::uint64_t other) {
      return alias_id(other, layer.plan().fingerprint) == id;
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
      const DensityBound bound = density_bound_of(*layer, box);
      candidates = std::max(candidates, peak_density(*layer, bound) * layer->source->area_in(box));
      added += bound.added;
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
  if (const auto pinned = edits->pinned->by_hand.find(id); pinned != edits->pinned->by_hand.end()) {
    return box_at(pinned->second.x, pinned->second.z);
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
  for (const auto& entry : edits->pinned->instances.entries()) {
    if (entry.item.locked && found.contains(entry.item.id)) {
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

void select_instances(const Scene& scene, const Selection& selection,
                      const std::function<void(const Instance&)>& visit, const Control& control) {
  Selector(CompiledScene::of(scene), selection, control).run(visit);
}

}  // namespace strew
