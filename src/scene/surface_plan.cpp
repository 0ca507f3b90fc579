#include "scene/surface_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/parallel.hpp"
#include "base/suggest.hpp"
#include "place/filters.hpp"
#include "place/standing.hpp"
#include "recipe/describe.hpp"
#include "recipe/surface_checks.hpp"
#include "recipe/validate.hpp"
#include "surface/cover.hpp"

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
  return {scene.surfaces.at(name), surface_number(scene.recipe, name)};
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
      region = {std::min(region.x0, own.x0), std::min(region.z0, own.z0),
                std::max(region.x1, own.x1), std::max(region.z1, own.z1)};
    }
  }
}

void warn_of_unused(CompiledScene& scene) {
  std::set<std::string> used;
  for (const Layer& layer : scene.recipe.layers) {
    const std::vector<std::string> on = grown_on(scene.recipe, layer);
    used.insert(on.begin(), on.end());
    for (const auto& blocker : layer.surfaces.blocked_by) {
      used.insert(blocker.first);
    }
  }
  for (const auto& entry : scene.surfaces) {
    if (!used.contains(entry.first)) {
      scene.warnings.push_back({place_of_surface(scene.recipe, entry.first),
                                "no layer grows on it or is blocked by it",
                                R"(name it in a layer's "on" or "blocked_by")"});
    }
  }
}

// Null for a layer on the plain terrain.
surface::SharedGround surfaces_of(const LayerDraft& draft) {
  return std::dynamic_pointer_cast<const SurfaceGround>(draft.plan.ground);
}

// What the surfaces of a layer offer as masks.
struct FaceMasks {
  std::vector<std::string> materials;
  int color_channels = 0;
};

FaceMasks face_masks(const LayerDraft& draft, const std::string& key) {
  const surface::SharedGround ground = surfaces_of(draft);
  if (!ground || ground->parts().empty()) {
    throw Error(ErrorKind::usage, draft.place(key), "the layer grows on no mesh surface",
                "name one in \"on\"");
  }
  std::set<std::string> materials;
  int channels = 0;
  for (const Part& part : ground->parts()) {
    for (const Primitive& primitive : part.mesh->model().primitives) {
      materials.emplace(surface::material_name(part.mesh->model(), primitive));
      const VertexAttribute* colors = surface::colors_of(primitive);
      channels = std::max(channels, colors != nullptr ? colors->components : 0);
    }
  }
  return {{materials.begin(), materials.end()}, channels};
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

std::uint32_t surface_number(const Recipe& recipe, const std::string& name) {
  const auto found = recipe.surfaces.find(name);
  return found == recipe.surfaces.end()
             ? surface::kOnTerrain
             : static_cast<std::uint32_t>(std::distance(recipe.surfaces.begin(), found) + 1);
}

void compile_ground(CompiledScene& scene, const Control& control) {
  const Recipe& recipe = scene.recipe;
  std::vector<Part> parts;
  std::vector<Volume> volumes;
  for (const auto& [name, one] : recipe.surfaces) {
    scene.surfaces[name] = std::make_shared<const surface::Mesh>(
        name, one, place_of_surface(recipe, name), thread_count(control.threads));
    parts.push_back(part_named(scene, name));
    volumes.push_back(parts.back().mesh->volume());
  }
  if (recipe.terrain.heights) {
    scene.ground = make_heightfield(recipe.terrain);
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
  warn_of_unused(scene);
}

std::shared_ptr<const Source> plan_cover_source(const LayerDraft& draft) {
  return make_cover_source(surfaces_of(draft), draft.plan.seed, draft.layer.spacing.value_or(0));
}

SharedStep plan_landing(const LayerDraft& draft) {
  const surface::SharedGround ground = surfaces_of(draft);
  return ground ? make_landing_rule(ground, draft.layer.surfaces.cover) : make_ground_rule();
}

SharedStep plan_sinking(const LayerDraft& draft) {
  return draft.plan.covers_whole ? make_clinging_rule(draft.plan, surfaces_of(draft))
                                 : make_sink_rule(draft.plan);
}

void plan_surface_filters(const LayerDraft& draft) {
  const LayerSurfaces& use = draft.layer.surfaces;
  draft.add(use.facing ? surface::make_facing_rule(*use.facing) : nullptr);
  if (!use.materials.empty()) {
    const std::vector<std::string> known = face_masks(draft, "materials").materials;
    for (const auto& [name, weight] : use.materials) {
      if (!std::binary_search(known.begin(), known.end(), name)) {
        throw Error(ErrorKind::usage, draft.place(join_keys("materials", name)),
                    fmt::format("the layer's surfaces have no material named \"{}\"", name),
                    suggest_name(name, known));
      }
    }
    draft.add(make_material_rule(surfaces_of(draft), use.materials));
  }
  if (use.vertex_color) {
    const int channels = face_masks(draft, "vertex_color").color_channels;
    if (static_cast<int>(use.vertex_color->channel) >= channels) {
      throw Error(ErrorKind::usage, draft.place("vertex_color"),
                  channels == 0 ? "the layer's surfaces have no vertex colours"
                                : "the vertex colours of the layer's surfaces have no alpha",
                  "export them with the model, as COLOR_0");
    }
    draft.add(make_vertex_color_rule(surfaces_of(draft), *use.vertex_color));
  }
}

void plan_blockers(const LayerDraft& draft) {
  for (const auto& [name, headroom] : draft.layer.surfaces.blocked_by) {
    draft.add(name == kTerrainSurface
                  ? surface::make_buried_rule(draft.scene.ground, headroom)
                  : make_blocker_rule(draft.plan, part_named(draft.scene, name), headroom));
  }
}

}  // namespace strew
