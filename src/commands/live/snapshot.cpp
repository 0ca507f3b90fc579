#include "commands/live/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/hash.hpp"
#include "base/names.hpp"
#include "edit/layer_edits.hpp"
#include "io/layout/formats.hpp"
#include "io/recipe/edits/rewrite.hpp"
#include "io/recipe/reading.hpp"
#include "scene/compiled_scene.hpp"
#include "scene/edit_index.hpp"
#include "shape/shape_set.hpp"

namespace strew::live {
namespace {

using command::Axes;

// A cell is one request, and is placed again for each stroke that touches it.
constexpr double kSmallestCell = 32;
constexpr double kLargestCell = 256;
constexpr double kCandidatesInACell = 5'000;
constexpr double kMostInOneRequest = 2e7;

Manifest::Part part_for(std::uint64_t key, const Manifest::Part* earlier,
                        const std::function<Json(MemoryFiles&, Warnings&)>& make) {
  if (earlier != nullptr && earlier->key == key) {
    return *earlier;
  }
  Manifest::Part part{key, {}, std::make_shared<MemoryFiles>(fmt::format("{:016x}/", key))};
  part.json = make(*part.files, part.warnings);
  return part;
}

Region region_to_show(const Scene& scene, const ViewChoices& choices) {
  const Region& whole = scene.info().region;
  if (!choices.region) {
    return whole;
  }
  const Box shown = Box::of(*choices.region).cut_to(Box::of(whole));
  if (shown.empty()) {
    command::refuse("--region", "it holds none of the terrain",
                    fmt::format("choose a part of {}", choices.axes.text(whole)));
  }
  return shown.region();
}

// With no heightmap, the walker and the camera need to know where the surfaces are.
std::vector<Point> places_on_surfaces(const Scene& scene, const Region& region) {
  constexpr int kSide = 128;
  std::vector<Point> places;
  for (int row = 0; row < kSide && !scene.recipe().terrain.heights; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const MapPoint at{region.x0 + (region.x1 - region.x0) * (column + 0.5) / kSide,
                        region.z0 + (region.z1 - region.z0) * (row + 0.5) / kSide};
      if (const std::optional<GroundPoint> ground = scene.top_at(at)) {
        places.push_back({at.x, ground->height, at.z});
      }
    }
  }
  return places;
}

Manifest::Part scenery_of(const Scene& scene, const WatchedRecipe& recipe, ViewerOptions options,
                          const Region& region, const Manifest* earlier) {
  const Recipe ground{.terrain = scene.recipe().terrain, .surfaces = scene.recipe().surfaces};
  const Digest key(recipe_json(ground), recipe.stamp_of(ground), recipe.stamp_of_other_files(),
                   region.x0, region.z0, region.x1, region.z1);
  return part_for(key.value(), earlier != nullptr ? &earlier->scenery : nullptr,
                  [&](MemoryFiles& files, Warnings& /*warnings*/) {
                    options.surfaces = ground.surfaces;
                    if (ground.terrain.heights) {
                      options.terrain = ground.terrain;
                    }
                    return viewer::write_scenery(options, region, places_on_surfaces(scene, region),
                                                 files);
                  });
}

Manifest::Part layers_of(const Scene& scene, const WatchedRecipe& recipe,
                         const ViewChoices& choices, const Manifest* earlier) {
  const std::vector<Layer>& layers = scene.recipe().layers;
  for (const std::string& name : choices.layers) {
    index_of_layer(layers, name, "--layer");
  }
  for (const std::string& name : choices.page.still_layers) {
    index_of_layer(layers, name, "--still");
  }
  LayoutInfo shown;
  Digest key(recipe.stamp_of({.layers = layers}));
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (choices.layers.empty() ? layers[i].output
                               : std::ranges::count(choices.layers, layers[i].name) > 0) {
      shown.layers.push_back(scene.info().layers[i]);
      shown.layers.back().fingerprint = 0;  // No model depends on it.
      for (const Asset& asset : layers[i].assets) {
        key.add(setting_json(asset));
      }
    }
  }
  key.add(json_text(layout_info_json(shown)));
  return part_for(key.value(), earlier != nullptr ? &earlier->layers : nullptr,
                  [&](MemoryFiles& files, Warnings& warnings) {
                    return viewer::write_assets(shown, choices.page.still_layers, files, warnings);
                  });
}

// Strokes do not count, so that none moves the cells' edges.
Json cell_members(const LayerPlan& plan, const Region& region) {
  const Box box = Box::of(region);
  const double density = std::min<double>(plan.density, plan.source->full_density()) *
                         plan.source->area_in(box) / box.area();
  double side = kLargestCell;
  while (side > kSmallestCell && side * side * density > kCandidatesInACell) {
    side /= 2;
  }
  return {{"cell", side}, {"per_cell", std::ceil(std::min(side * side, box.area()) * density)}};
}

void add_lines(const Shape& shape, Json& lines) {
  if (shape.parts) {
    for (const Shape& part : *shape.parts) {
      if (!part.filler) {
        add_lines(part, lines);
      }
    }
    return;
  }
  for (const Polyline& line : lines_of(shape)) {
    Json points = Json::array();
    for (const MapPoint& point : line.points) {
      points.push_back({std::round(point.x * 100) / 100, std::round(point.z * 100) / 100});
    }
    lines.push_back(
        {{"points", std::move(points)}, {"closed", line.closed}, {"width", line.width}});
  }
}

Json shapes_json(const Recipe& recipe, const RecipeKeys& keys) {
  Json shapes = Json::array();
  for (const auto& [name, shape] : recipe.shapes) {
    if (shape.filler) {
      continue;
    }
    const Json value = shape.parts ? Json() : keys.value_at({"shapes", name});
    Json lines = Json::array();
    add_lines(shape, lines);
    shapes.push_back({{"name", name},
                      {"editable", !value.is_null()},
                      {"value", value},
                      {"lines", std::move(lines)}});
  }
  return shapes;
}

// The place to start at. The middle may be bare if every scattered layer stays inside a shape.
MapPoint home_of(const Recipe& recipe, const Json& shown, const Region& region) {
  const MapPoint middle{(region.x0 + region.x1) / 2, (region.z0 + region.z1) / 2};
  Json lines = Json::array();
  for (const Json& item : shown) {
    const Layer& layer = *find_named(recipe.layers, item["name"].get<std::string>());
    if (!layer.include.empty() && lines.empty()) {
      add_lines(recipe.shapes.at(layer.include[0].shape), lines);
    } else if (layer.include.empty() && !layer.instances && !layer.arrangement.along &&
               !layer.arrangement.around) {
      return middle;
    }
  }
  if (lines.empty() || lines[0]["points"].empty()) {
    return middle;
  }
  const Json& points = lines[0]["points"];
  // A closed line ends with its first point again.
  const bool closed = lines[0]["closed"].get<bool>() && points.size() > 1;
  const std::size_t first = closed ? 1 : points.size() / 2;
  const std::size_t end = closed ? points.size() : first + 1;
  MapPoint home;
  for (std::size_t i = first; i < end; ++i) {
    home.x += points[i][0].get<double>() / static_cast<double>(end - first);
    home.z += points[i][1].get<double>() / static_cast<double>(end - first);
  }
  return overlap(Box::of(region), box_at(home)) ? home : middle;
}

// As the file spells them, or else as a template or a biome gave them.
Json numbers_json(const Layer& layer, const RecipeKeys& keys) {
  const Json all = Json::parse(recipe_json(layer));
  Json numbers = Json::object();
  for (const std::string& key : settable_layer_keys()) {
    if (Json own = keys.value_at({"layers", layer.name, key}); !own.is_null()) {
      numbers[key] = std::move(own);
    } else if (all.contains(key)) {
      numbers[key] = all[key];
    }
  }
  return numbers;
}

Json space_json(const Axes& axes) {
  const MapPoint scale = axes.shown(MapPoint{1, 1});
  return {{"name", space_names().at(static_cast<std::size_t>(axes.space))},
          {"unit", axes.unit()},
          {"axes", Json::array({"x", axes.z_is_up() ? "y" : "z"})},
          {"scale", {scale.x, scale.z}},
          {"up", axes.shown(1.0)}};
}

void cut_out(std::vector<Box>& boxes, const Box& hole) {
  for (const Box& box : std::exchange(boxes, {})) {
    const Box cut = box.cut_to(hole);
    if (cut.empty()) {
      boxes.push_back(box);
      continue;
    }
    for (const Box& rest :
         {Box{box.x0, box.z0, box.x1, cut.z0}, Box{box.x0, cut.z1, box.x1, box.z1},
          Box{box.x0, cut.z0, cut.x0, cut.z1}, Box{cut.x1, cut.z0, box.x1, cut.z1}}) {
      if (!rest.empty()) {
        boxes.push_back(rest);
      }
    }
  }
}

}  // namespace

Manifest::Manifest(const Scene& scene, const WatchedRecipe& recipe, const ViewChoices& choices,
                   const Manifest* earlier)
    : layers(layers_of(scene, recipe, choices, earlier)), region(region_to_show(scene, choices)) {
  scenery = scenery_of(scene, recipe, choices.page, region, earlier);
  const CompiledScene& compiled = CompiledScene::of(scene);
  const RecipeKeys keys(recipe.text().empty() ? "{}" : recipe.text(), scene.recipe().origin.file);
  Json fields = Json::array();
  for (const auto& named : scene.recipe().fields) {
    fields.push_back(named.first);
  }
  const MapPoint home = home_of(scene.recipe(), layers.json, region);
  Json json{{"title", choices.page.title},
            {"region", Axes{}.json(region)},
            {"walker", {home.x, home.z}},
            {"layers", layers.json},
            {"files", Json::array()},
            {"live",
             {{"edit", choices.edit},
              {"space", space_json(choices.axes)},
              {"fields", fields},
              {"shapes", shapes_json(scene.recipe(), keys)}}}};
  json.update(scenery.json);
  for (Json& item : json["layers"]) {
    const std::size_t index = compiled.layer_index(item["name"].get<std::string>(), "");
    const Layer& layer = scene.recipe().layers[index];
    item.update(cell_members(*compiled.layers[index], scene.info().region));
    item.update(
        {{"in_recipe", keys.has_layer(layer.name)}, {"numbers", numbers_json(layer, keys)}});
  }
  text = json_text(json);
  tag = fmt::format("{:016x}", hash_text(0, text));
}

std::optional<std::string> Snapshot::cell(const std::string& layer, const Region& area) const {
  const LayoutInfo& info = scene_.info();
  const std::size_t index = index_named(info.layers, layer);
  if (index == info.layers.size()) {
    return std::nullopt;
  }
  Layout layout{{{info.layers[index]}, info.attributes, area}};
  if (const Box box = Box::of(area).cut_to(Box::of(manifest_->region)); !box.empty()) {
    refuse_too_many(estimate_candidates(*CompiledScene::of(scene_).layers[index], box),
                    {.max_instances = kMostInOneRequest}, layer);
    std::call_once(started_, [&] { runtime_.emplace(scene_); });
    runtime_->place(index, box.region(), layout.instances);
  }
  for (Cluster& cluster : layout.instances.clusters) {
    cluster.layer = 0;
  }
  return encode_native_layout(layout);
}

std::vector<Region> Snapshot::locks() const {
  const CompiledScene& compiled = CompiledScene::of(scene_);
  std::vector<Box> all;
  for (std::size_t layer = 0; layer < compiled.layers.size(); ++layer) {
    const SharedLayerEdits edits = edits_of(compiled, layer);
    std::vector<Box> locked;
    for (const LockZone& zone : edits->pinned->zones) {
      if (zone.locked) {
        locked.push_back(zone.box);
      } else {
        cut_out(locked, zone.box);
      }
    }
    for (const Box& box : locked) {
      cut_out(all, box);
      all.push_back(box);
    }
  }
  return list_from<Region>(all, [](const Box& box) { return box.region(); });
}

}  // namespace strew::live
