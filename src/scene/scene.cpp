// Checks a recipe and makes a Scene of it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "base/per_thread.hpp"
#include "field/source.hpp"
#include "given/from.hpp"
#include "math/portable_math.hpp"
#include "recipe/describe.hpp"
#include "recipe/validate.hpp"
#include "scene/compiled_scene.hpp"
#include "scene/edit_index.hpp"
#include "scene/fitting.hpp"
#include "scene/planner.hpp"
#include "shape/shape_set.hpp"
#include "surface/ground.hpp"

namespace strew {
// Gives a scene its ground and surfaces, and each layer what it grows on.
namespace {

using surface::Part;
using surface::SurfaceGround;
using surface::Volume;

std::string place_of_surface(const Recipe& recipe, const std::string& name) {
  return place_of(recipe, join_keys("surfaces", name));
}

// At least a unit wide and long, as a lone wall is not.
Region region_around(const std::vector<Volume>& volumes) {
  Box box;
  for (const auto& [low, high] : volumes) {
    const std::int64_t x = units_nearest(low.x);
    const std::int64_t z = units_nearest(low.z);
    box = hull(box, {x, z, std::max(units_nearest(high.x), x + 1),
                     std::max(units_nearest(high.z), z + 1)});
  }
  return box.region();
}

Part part_named(const CompiledScene& scene, const std::string& name) {
  return {scene.surfaces.at(name), surface::number_of(scene.recipe.surfaces, name)};
}

std::shared_ptr<const Ground> ground_of(const CompiledScene& scene, const Layer& layer) {
  std::shared_ptr<const Ground> terrain;
  std::vector<Part> parts;
  for (const std::string& name : grown_on(scene.recipe, layer)) {
    if (name == kTerrainSurface) {
      terrain = scene.ground;
    } else {
      parts.push_back(part_named(scene, name));
    }
  }
  if (parts.empty() && !layer.surfaces.trace) {
    return terrain;
  }
  return std::make_shared<SurfaceGround>(terrain, std::move(parts),
                                         layer.surfaces.trace.value_or(surface::kAnyHeight));
}

// The map reaches past the terrain as far as the surfaces that are grown on do.
void widen_region(CompiledScene& scene, const Layer& layer) {
  Region& region = scene.info.region;
  for (const std::string& name : grown_on(scene.recipe, layer)) {
    if (name != kTerrainSurface) {
      const surface::Mesh& mesh = *scene.surfaces.at(name);
      // Regions are half-open, and a wall may stand on the far edge.
      const Region own = layer.surfaces.cover == Cover::whole ? mesh.extent().region()
                                                              : region_around({mesh.volume()});
      region = hull(region, own);
    }
  }
}

double lowest_trace_on(const Recipe& recipe, const std::string& name) {
  double lowest = surface::kEndless;
  for (const Layer& layer : recipe.layers) {
    const std::vector<std::string> on = grown_on(recipe, layer);
    if (layer.surfaces.trace && std::find(on.begin(), on.end(), name) != on.end()) {
      lowest = std::min(lowest, layer.surfaces.trace->max);
    }
  }
  return lowest;
}

// Plants would grow through such a surface. That may be meant, but seldom is.
void refuse_unused(const CompiledScene& scene) {
  std::set<std::string> used;
  for (const Layer& layer : scene.recipe.layers) {
    const std::vector<std::string> on = grown_on(scene.recipe, layer);
    used.insert(on.begin(), on.end());
    for (const auto& blocker : layer.surfaces.blocked_by) {
      used.insert(blocker.first);
    }
  }
  for (const auto& [name, one] : scene.recipe.surfaces) {
    if (!scene.recipe.layers.empty() && !used.contains(name) && !one.blocks) {
      throw Error(
          ErrorKind::usage, place_of_surface(scene.recipe, name),
          "no layer grows on it or is blocked by it, so instances would stand through it",
          R"(give it "blocks": true to keep every layer clear of it, or "blocks": false if )"
          R"(it is only scenery; or name it in a layer's "on" or "blocked_by")");
    }
  }
}

}  // namespace

Region extent_of(const Recipe& recipe) {
  if (recipe.terrain.heights || recipe.surfaces.empty()) {
    return frame_of(recipe.terrain).extent;
  }
  validate(recipe);
  std::vector<Volume> volumes;
  for (const auto& [name, one] : recipe.surfaces) {
    volumes.push_back(surface::volume_of(one, place_of_surface(recipe, name)));
  }
  return region_around(volumes);
}

void compile_ground(CompiledScene& scene, const Control& control) {
  const Recipe& recipe = scene.recipe;
  std::vector<Part> parts;
  std::vector<Volume> volumes;
  for (const auto& [name, one] : recipe.surfaces) {
    scene.surfaces[name] = std::make_shared<const surface::Mesh>(
        name, one, place_of_surface(recipe, name), lowest_trace_on(recipe, name),
        thread_count(control.threads));
    parts.push_back(part_named(scene, name));
    volumes.push_back(parts.back().mesh->volume());
  }
  if (recipe.terrain.heights) {
    scene.ground = make_stepped_heightfield(recipe.terrain);
    scene.extent = frame_of(recipe.terrain).extent;
  }
  scene.top = parts.empty() ? scene.ground
                            : std::make_shared<const SurfaceGround>(scene.ground, std::move(parts),
                                                                    surface::kAnyHeight);
  if (!scene.ground) {
    scene.ground = scene.top;
    scene.extent = region_around(volumes);
  }
  scene.info.region = scene.extent;
  for (const Layer& layer : recipe.layers) {
    scene.grounds.push_back(ground_of(scene, layer));
    widen_region(scene, layer);
  }
  refuse_unused(scene);
}

namespace {

// Lists the layers' attributes once each, and says which each layer sets.
void gather_attributes(CompiledScene& scene) {
  std::vector<AttributeInfo>& all = scene.info.attributes;
  for (std::size_t layer = 0; layer < scene.layers.size(); ++layer) {
    for (const AttributePlan& attribute : scene.layers[layer]->attributes) {
      const AttributeInfo& wanted = attribute.info;
      auto known = std::find_if(all.begin(), all.end(),
                                [&](const AttributeInfo& one) { return one.name == wanted.name; });
      if (known == all.end()) {
        known = all.insert(known, wanted);
      } else if (known->components != wanted.components) {
        throw Error(ErrorKind::usage, scene.place_of_layer(layer),
                    fmt::format("the attribute \"{}\" has {} values here and {} in another layer",
                                wanted.name, wanted.components, known->components),
                    "rename one of them");
      }
      scene.info.layers[layer].attributes.push_back(
          static_cast<std::uint32_t>(known - all.begin()));
    }
  }
}

bool drain_alike(const Terrain& a, const Terrain& b) {
  if (!a.heights || a.heights != b.heights) {
    return false;
  }
  const TerrainFrame first = frame_of(a);
  const TerrainFrame second = frame_of(b);
  return first.origin == second.origin && first.spacing == second.spacing &&
         first.height_scale == second.height_scale && first.triangulation == second.triangulation;
}

std::shared_ptr<const CompiledScene> compile(Recipe recipe, const Control& control,
                                             const CompiledScene* earlier = nullptr) {
  const StandardArithmetic arithmetic;
  validate(recipe);
  auto scene = std::make_shared<CompiledScene>();
  scene->log = restore_pinned_parts(recipe);
  scene->recipe = std::move(recipe);
  const Terrain& terrain = scene->recipe.terrain;
  compile_ground(*scene, control);
  scene->shapes = std::make_shared<const ShapeLibrary>(scene->recipe.shapes);
  scene->flow = earlier != nullptr && drain_alike(terrain, earlier->recipe.terrain)
                    ? earlier->flow
                    : field::make_flow_raster(terrain);
  scene->terrain_maps = std::make_shared<field::TerrainMaps>();
  scene->info.georeference = terrain.georeference;
  for (const Layer& layer : scene->recipe.layers) {
    scene->info.layers.push_back({.name = layer.name});
    try {
      describe_assets(*scene, scene->info.layers.size() - 1);
    } catch (const Error& error) {
      throw with_other_doubts(error, scene->recipe);
    }
    check_rows_on_ground(layer, *scene->grounds[scene->info.layers.size() - 1], scene->warnings);
  }
  index_edits(*scene);
  Planner(*scene, control).plan_all();
  field::check_fields(scene->inputs());
  for (std::size_t layer = 0; layer < scene->layers.size(); ++layer) {
    refuse_crowded_avoidance(*scene->layers[layer]);
    check_groups_on_ground(scene->recipe.layers[layer], *scene->layers[layer], scene->warnings);
    scene->info.layers[layer].fingerprint = scene->layers[layer]->fingerprint;
  }
  gather_attributes(*scene);
  add_lightmap_attribute(*scene);
  return scene;
}

}  // namespace

Scene compile_after(const Scene& earlier, Recipe recipe, const Control& control) {
  return CompiledScene::handle(compile(std::move(recipe), control, &CompiledScene::of(earlier)));
}

SceneInputs CompiledScene::inputs() const {
  return {.seed = recipe.seed,
          .terrain = recipe.terrain,
          .masks = recipe.masks,
          .shapes = recipe.shapes,
          .fields = recipe.fields,
          .layers = recipe.layers,
          .ground = ground,
          .extent = extent,
          .surfaces = surfaces,
          .shape_library = *shapes,
          .flow = flow,
          .terrain_maps = *terrain_maps,
          .place_of = [this](std::string_view key_path) { return place_of(recipe, key_path); },
          .plan_of = [this](const std::string& name,
                            const std::string& place) { return layers[layer_index(name, place)]; }};
}

void CompiledScene::require_settled() const {
  if (unsettled) {
    throw Error(ErrorKind::input, *unsettled);
  }
}

std::size_t CompiledScene::layer_index(const std::string& name, const std::string& place) const {
  return index_of_layer(recipe.layers, name, place);
}

std::string CompiledScene::place_of_layer(std::size_t layer, const std::string& key) const {
  return place_of(recipe, fmt::format("layers[{}]{}{}", layer, key.empty() ? "" : ".", key));
}

Scene::Scene(Recipe recipe, const Control& control)
    : compiled_(compile(std::move(recipe), control)) {}

Scene::Scene(std::shared_ptr<const CompiledScene> compiled) : compiled_(std::move(compiled)) {}

const Recipe& Scene::recipe() const { return compiled_->recipe; }

const LayoutInfo& Scene::info() const { return compiled_->info; }

const Warnings& Scene::warnings() const { return compiled_->warnings; }

std::optional<GroundPoint> Scene::ground_at(MapPoint point) const {
  return ground_point(*compiled_->ground, point);
}

std::optional<GroundPoint> Scene::top_at(MapPoint point) const {
  return ground_point(*compiled_->top, point);
}

std::optional<GroundPoint> ground_point(const Ground& ground, MapPoint point) {
  // The first unit of an extent can lie just inside the terrain's edge.
  Region extent = ground.extent().region();
  extent.x0 -= kPositionStep * 0.999;
  extent.z0 -= kPositionStep * 0.999;
  if (!(point.x >= extent.x0 && point.x <= extent.x1 && point.z >= extent.z0 &&
        point.z <= extent.z1)) {
    return std::nullopt;
  }
  const std::int64_t x = units_nearest(point.x);
  const std::int64_t z = units_nearest(point.z);
  // Kept, since callers ask point after point.
  auto& scratch = per_thread<Scratch>();
  auto& row = scratch.get<Candidates>();
  row.clear();
  row.resize(1);
  row.x[0] = row.z[0] = 0;
  reset_factors(row);
  stand_rows(ground, box_at(x, z), row, scratch);
  if (row.factor[0] == 0) {
    return std::nullopt;
  }
  const float dx = row.gradient_x[0];
  const float dz = row.gradient_z[0];
  const float length = std::sqrt(dx * dx + 1 + dz * dz);
  return GroundPoint{metres(row.y[0]), {-dx / length, 1 / length, -dz / length}};
}

}  // namespace strew
