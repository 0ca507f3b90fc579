// Gives a scene its ground and surfaces, and each layer what it grows on.

#include <algorithm>
#include <set>

#include "base/parallel.hpp"
#include "recipe/describe.hpp"
#include "recipe/validate.hpp"
#include "scene/compiled_scene.hpp"
#include "surface/rows.hpp"

namespace strew {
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

}  // namespace strew
