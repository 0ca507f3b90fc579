#include "edit/editing.hpp"

#include <algorithm>
#include <stdexcept>

namespace strew::test {
namespace {

MapPoint random_point(Dice& dice, const Region& extent) {
  return {dice.between(extent.x0, extent.x1), dice.between(extent.z0, extent.z1)};
}

Region around(const std::vector<Point>& points, double margin) {
  Region all{1e30, 1e30, -1e30, -1e30};
  for (const Point& point : points) {
    all = {std::min(all.x0, point.x - margin), std::min(all.z0, point.z - margin),
           std::max(all.x1, point.x + margin), std::max(all.z1, point.z + margin)};
  }
  return all;
}

Reapplied random_settings(Dice& dice) {
  Reapplied settings;
  for (int i = dice.below(3); i >= 0; --i) {
    switch (dice.below(7)) {
      case 0:
        settings.scale = Scale{{dice.between(0.3, 1), dice.between(1, 3)}};
        break;
      case 1:
        settings.yaw = Range{10, dice.between(10, 90)};
        break;
      case 2:
        settings.tilt = dice.between(0, 20);
        settings.align = dice.between(0, 1);
        break;
      case 3:
        settings.y_offset = Range{-0.5, dice.between(-0.5, 1)};
        break;
      case 4:
        settings.slope = Band{{0, dice.between(5, 25)}, 3.0 * dice.below(2)};
        break;
      case 5:
        settings.mask = "m0";
        break;
      default:
        settings.density_adjust = dice.chance(0.5) ? 2 : 0.5;
    }
  }
  return settings;
}

MadeEdit edit_instances(Dice& dice, Editor& editor, const std::string& layer) {
  const MapPoint at = random_point(dice, editor.scene().info().region);
  std::vector<std::uint64_t> ids;
  std::vector<Point> points{{at.x, 0, at.z}};
  const Selection selection{.layers = {layer}, .add = {at, PaintBrush{points, false, 2}}};
  select_instances(editor.scene(), selection, [&](const Instance& instance) {
    ids.push_back(instance.id);
    points.push_back(instance.position);
  });
  HandEdit how{.snap = dice.chance(0.3), .duplicate = dice.chance(0.2)};
  if (dice.chance(0.6)) {
    how.move = Point{dice.between(-6, 6), dice.between(0, 1), dice.between(-6, 6)};
  }
  if (dice.chance(0.4)) {
    how.rotate = Point{5, dice.between(0, 360), 0};
    how.scale = Point{2, 1, 1.5};
  }
  const int kind = dice.below(5);
  return {kind == 0   ? editor.remove(layer, ids)
          : kind == 1 ? editor.add(layer, at, "", how)
                      : editor.edit(layer, ids, how),
          around(points, 6.01)};
}

MadeEdit any_edit(Dice& dice, Editor& editor) {
  const LayoutInfo info = editor.scene().info();
  const LayerInfo& layer = info.layers[dice.below(static_cast<int>(info.layers.size()))];
  const int kind = dice.below(20);
  if (kind < 11) {
    const Stroke stroke = random_stroke(dice, editor.scene());
    return {editor.apply(stroke), around(stroke.brush.path, stroke.brush.radius * 1.42)};
  }
  if (kind < 16) {
    return edit_instances(dice, editor, layer.name);
  }
  if (kind == 16) {
    const std::string& asset = layer.assets[0].name;
    return {dice.chance(0.5)
                ? editor.remove_asset(layer.name, asset)
                : editor.replace_asset(layer.name, asset, {.name = layer.assets.back().name})};
  }
  const MapPoint at = random_point(dice, info.region);
  const Region region = around({{at.x, 0, at.z}}, dice.between(3, kind == 19 ? 40 : 12));
  const auto layers = dice.chance(0.5) ? std::vector{layer.name} : std::vector<std::string>{};
  return {kind == 19 ? editor.unlock(region, layers) : editor.lock(region, layers), region};
}

}  // namespace

Stroke disc(Tool tool, MapPoint at, double radius, std::optional<double> coverage) {
  return {.tool = tool,
          .layers = {{"trees"}},
          .brush = {.path = {{at.x, 0, at.z}}, .radius = radius},
          .coverage = coverage};
}

Stroke reapplied(MapPoint at, double radius, const Reapplied& settings) {
  Stroke stroke = disc(Tool::reapply, at, radius);
  stroke.settings = std::make_shared<const Reapplied>(settings);
  return stroke;
}

Recipe wood(Terrain terrain) {
  Recipe recipe = one_layer(std::move(terrain));
  recipe.layers[0].assets = {spike("pine", 0.1F), spike("birch", 0.1F)};
  recipe.layers[0].density = 0.25;
  recipe.layers[0].spacing = 0.5;
  return recipe;
}

Recipe with_edits(Recipe recipe, const Editor& editor) {
  recipe.edit_log = std::make_shared<const EditLog>(editor.log());
  return recipe;
}

Items items_of(const Editor& editor) { return items_of(scatter(editor.scene())); }

Items within(const Items& items, MapPoint centre, double radius) {
  return only(items, [&](const Item& item) {
    return map_distance(item.position, {centre.x, 0, centre.z}) <= radius;
  });
}

Items inside(const Items& items, const Region& region) {
  return only(items, [&](const Item& item) {
    const Point& at = item.position;
    return at.x >= region.x0 && at.x < region.x1 && at.z >= region.z0 && at.z < region.z1;
  });
}

Item with_id(const Items& items, std::uint64_t id) {
  return only(items, [&](const Item& item) { return item.id == id; }).at(0);
}

PaintBrush random_brush(Dice& dice, const Region& extent) {
  PaintBrush brush{.radius = dice.between(2, 18)};
  for (int i = dice.chance(0.3) ? 1 + dice.below(2) : 0; i >= 0; --i) {
    const MapPoint at = random_point(dice, extent);
    brush.path.push_back({at.x, 0, at.z});
  }
  brush.falloff = dice.chance(0.5) ? dice.between(0, brush.radius) : 0;
  brush.pressure = dice.chance(0.5) ? dice.between(0.1, 1) : 1;
  if (brush.path.size() == 1 && dice.chance(0.2)) {
    const std::vector<float> weights{0, 1, 0.5F, 1, 0.25F, 0};
    brush.stamp = std::make_shared<const Stamp>(
        Stamp{{.weights = make_raster(weights, 3, 2)}, dice.between(0, 360)});
  }
  return brush;
}

Stroke random_stroke(Dice& dice, const Scene& scene) {
  const std::vector<LayerInfo>& layers = scene.info().layers;
  Stroke stroke{.tool = static_cast<Tool>(dice.below(3)),
                .brush = random_brush(dice, scene.info().region)};
  for (int i = dice.below(2); i >= 0; --i) {
    stroke.layers.push_back({layers[dice.below(static_cast<int>(layers.size()))].name});
  }
  if (dice.chance(0.25)) {
    stroke.assets = {"asset0"};
  }
  if (dice.chance(0.25)) {
    stroke.brush.sphere = true;
    for (Point& point : stroke.brush.path) {
      point.y = scene.ground_at({point.x, point.z}).value().height + 1;
    }
  }
  if (stroke.tool == Tool::reapply) {
    stroke.settings = std::make_shared<const Reapplied>(random_settings(dice));
  } else if (dice.chance(0.7)) {
    stroke.coverage = dice.between(0, stroke.tool == Tool::paint ? 3 : 0.8);
  }
  stroke.ignore_rules = stroke.tool == Tool::paint && dice.chance(0.3);
  return stroke;
}

std::optional<MadeEdit> random_edit(Dice& dice, Editor& editor) {
  try {
    return any_edit(dice, editor);
  } catch (const Error& error) {
    const std::string text = error.what();
    for (const char* refusal : {"is locked", "no ground there", "no instance is named",
                                "to be replaced", "has removed"}) {
      if (text.find(refusal) != std::string::npos) {
        return std::nullopt;
      }
    }
    throw;
  }
}

}  // namespace strew::test
