#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

#include "edit/brush.hpp"
#include "edit/checks.hpp"
#include "editor/finder.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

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

void select_instances(const Scene& scene, const Selection& selection,
                      const std::function<void(const Instance&)>& visit, const Control& control) {
  Selector(scene.compiled(), selection, control).run(visit);
}

}  // namespace strew
