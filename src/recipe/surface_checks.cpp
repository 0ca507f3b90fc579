#include "recipe/surface_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/suggest.hpp"
#include "recipe/describe.hpp"
#include "recipe/key_limits.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

void check_surface(const Recipe& recipe, const std::string& name, const Surface& surface) {
  const std::string path = join_keys("surfaces", name);
  if (name == kTerrainSurface) {
    refuse_key(recipe, path, "that name stands for the heightmap",
               "call it something else, such as \"ground\"");
  }
  if (surface.mesh.empty() && !surface.model) {
    refuse_key(recipe, path + ".mesh", "it names no model", "give a glTF or GLB file");
  }
  if (surface.scale.x == 0 || surface.scale.y == 0 || surface.scale.z == 0) {
    refuse_key(recipe, path + ".scale", "a factor of 0 flattens the model", "give another");
  }
}

void check_whole_cover(const Recipe& recipe, const std::string& path, const Layer& layer) {
  const std::vector<std::string> on = grown_on(recipe, layer);
  if (on.empty() || std::find(on.begin(), on.end(), kTerrainSurface) != on.end()) {
    refuse_key(recipe, path + ".cover", "only mesh surfaces can be covered whole",
               R"(name only "surfaces" in "on", and give the terrain a layer of its own)");
  }
  if (layer.grid_size) {
    refuse_key(recipe, path + ".grid_size", "a grid lies on the map, and cannot cover walls",
               "give a \"spacing\" instead");
  }
  const Arrangement& how = layer.arrangement;
  for (const auto& [key, given] : {std::pair{".along", how.along.has_value()},
                                   {".around", how.around.has_value()},
                                   {".compete", how.compete.has_value()},
                                   {".rest", how.rest.has_value()}}) {
    if (given) {
      refuse_key(recipe, path + key, "it works on the map, and cannot cover walls",
                 "remove it, or the layer's \"cover\"");
    }
  }
  const auto lifts = [](const Style& style) { return style.y_offset.value_or(Range{}) != Range{}; };
  if (lifts(layer.style) || std::any_of(layer.assets.begin(), layer.assets.end(),
                                        [&](const Asset& asset) { return lifts(asset.style); })) {
    refuse_key(recipe, path + ".y_offset", "with whole cover, origins stay on the surface",
               "remove it, and move the model from its origin instead");
  }
}

// Rivals share out the candidates of one ground.
void check_rivals(const Recipe& recipe, const std::string& path, const Layer& layer) {
  const std::optional<Compete>& own = layer.arrangement.compete;
  for (const Layer& other : recipe.layers) {
    const std::optional<Compete>& theirs = other.arrangement.compete;
    if (own && theirs && own->group == theirs->group &&
        (grown_on(recipe, layer) != grown_on(recipe, other) ||
         layer.surfaces.trace != other.surfaces.trace)) {
      refuse_key(recipe, path + ".compete",
                 fmt::format("its rival \"{}\" grows on other ground", other.name),
                 R"(give both the same "on" and "trace")");
    }
  }
}

void check_use(const Recipe& recipe, const std::string& path, const Layer& layer) {
  const LayerSurfaces& use = layer.surfaces;
  for (std::size_t i = 0; i < use.on.size(); ++i) {
    check_surface_name(recipe, place_of(recipe, join_keys(path + ".on", i)), use.on[i]);
  }
  for (const auto& blocker : use.blocked_by) {
    check_surface_name(recipe, place_of(recipe, join_keys(path + ".blocked_by", blocker.first)),
                       blocker.first);
  }
  check_rivals(recipe, path, layer);
  if (use.cover == Cover::whole) {
    check_whole_cover(recipe, path, layer);
  } else if (use.facing) {
    refuse_key(recipe, path + ".facing", "seen from above, every face looks up",
               R"(use "slope", or add "cover": "whole")");
  }
}

}  // namespace

bool has_heightmap(const Recipe& recipe) {
  return recipe.terrain.heights || !recipe.terrain.file.path.empty();
}

std::vector<std::string> grown_on(const Recipe& recipe, const Layer& layer) {
  std::set<std::string> names(layer.surfaces.on.begin(), layer.surfaces.on.end());
  if (names.empty() && has_heightmap(recipe) && layer.surfaces.cover == Cover::above) {
    names.emplace(kTerrainSurface);
  } else if (names.empty()) {
    for (const auto& entry : recipe.surfaces) {
      names.insert(entry.first);
    }
  }
  return {names.begin(), names.end()};
}

void check_surface_name(const Recipe& recipe, const std::string& place, const std::string& name) {
  if (recipe.surfaces.contains(name) || (name == kTerrainSurface && has_heightmap(recipe))) {
    return;
  }
  if (name == kTerrainSurface) {
    throw Error(ErrorKind::usage, place, "the recipe has no heightmap",
                "add a \"terrain\", or name a surface");
  }
  std::vector<std::string> names(has_heightmap(recipe) ? 1 : 0, std::string(kTerrainSurface));
  for (const auto& entry : recipe.surfaces) {
    names.push_back(entry.first);
  }
  throw Error(ErrorKind::usage, place, fmt::format("there is no surface named \"{}\"", name),
              suggest_name(name, names));
}

void check_surface_settings(const Recipe& recipe) {
  for (const auto& [name, surface] : recipe.surfaces) {
    check_surface(recipe, name, surface);
  }
  const Terrain& terrain = recipe.terrain;
  const bool described = terrain.size || terrain.sample_spacing || terrain.height_range ||
                         terrain.triangulation || terrain.origin != Point{};
  if (described && !recipe.surfaces.empty() && !has_heightmap(recipe)) {
    refuse_key(recipe, "terrain", "it names no heightmap",
               R"(add "heightmap": "FILE", or remove it to use the surfaces alone)");
  }
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    check_use(recipe, join_keys("layers", i), recipe.layers[i]);
  }
}

}  // namespace strew
