// The checks that involve more than one key. Those on single keys are in key_limits.cpp.

#include "recipe/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/suggest.hpp"
#include "recipe/arrangement_checks.hpp"
#include "recipe/key_limits.hpp"
#include "recipe/newer_version.hpp"
#include "recipe/recipe_keys.hpp"
#include "recipe/shape_checks.hpp"
#include "recipe/surface_checks.hpp"

namespace strew {
namespace {

constexpr std::size_t kLongestName = 256;  // Bytes.

using LayerIndices = std::map<std::string, std::size_t>;

template <class T>
void check_reference(const Recipe& recipe, const std::string& path, std::string_view kind,
                     const std::string& name, const std::map<std::string, T>& defined) {
  if (!defined.contains(name)) {
    std::vector<std::string> names;
    names.reserve(defined.size());
    for (const auto& entry : defined) {
      names.push_back(entry.first);
    }
    refuse_key(recipe, path, fmt::format("there is no {} named \"{}\"", kind, name),
               suggest_name(name, names));
  }
}

void check_name(const Recipe& recipe, const std::string& owner, const std::string& name) {
  if (name.empty() || name.size() > kLongestName) {
    refuse_key(recipe, owner + ".name", name.empty() ? "it has no name" : "the name is too long",
               fmt::format("give it a \"name\" of 1 to {} bytes", kLongestName));
  }
}

void check_pattern(const Recipe& recipe, const std::string& path, const Layer& layer) {
  const double spacing = layer.spacing.value_or(0);
  if (layer.density && layer.count) {
    refuse_key(recipe, path + ".count", "\"density\" already says how many", "keep one of the two");
  }
  if (layer.runtime && layer.count) {
    refuse_key(recipe, path + ".count",
               "a count takes passes over the whole terrain, which a run-time layer cannot make",
               R"(give a "density" instead, or remove "runtime")");
  }
  if (layer.placement == Placement::grid && !layer.grid_size) {
    refuse_key(recipe, path + ".placement", "a grid needs the width of its cells",
               "add \"grid_size\" in metres");
  }
  if (!layer.density && !layer.count && spacing == 0 && !layer.grid_size &&
      !layer.arrangement.along && !layer.arrangement.around) {
    refuse_key(recipe, path, "nothing says how many instances to place",
               R"(add "density", "count", "grid_size" or a "spacing" above 0)");
  }
  if (layer.placement == Placement::poisson && layer.grid_size) {
    refuse_key(recipe, path + ".grid_size", "Poisson placement has no grid",
               R"(remove it, or set "placement": "grid")");
  }
  if (layer.jitter && !layer.grid_size) {
    refuse_key(recipe, path + ".jitter", "only a grid is jittered",
               "remove it, or add \"grid_size\"");
  }
  if (layer.grid_size && spacing > *layer.grid_size) {
    refuse_key(recipe, path + ".spacing",
               fmt::format("{} m cannot fit a grid of {} m", spacing, *layer.grid_size),
               R"(lower "spacing", or raise "grid_size")");
  }
}

// `asset` is an Asset or a Lod.
void check_builtin(const Recipe& recipe, const std::string& path, const auto& asset) {
  const std::vector<std::string> known = builtin_model_names();
  const std::string name = asset.mesh.substr(kBuiltinPrefix.size());
  if (std::find(known.begin(), known.end(), name) == known.end()) {
    refuse_key(recipe, path + ".mesh", fmt::format("there is no built-in model \"{}\"", name),
               suggest_name(name, known));
  }
  if (!asset.node.empty()) {
    refuse_key(recipe, path + ".node", "a built-in model has no nodes", "remove it");
  }
}

void check_lods(const Recipe& recipe, const std::string& path, const Asset& asset) {
  for (std::size_t i = 0; i < asset.lods.size(); ++i) {
    const Lod& lod = asset.lods[i];
    const std::string own = join_keys(path + ".lods", i);
    if (!lod.model && lod.mesh.empty() &&
        (lod.node.empty() || asset.mesh.empty() || asset.mesh.starts_with(kBuiltinPrefix))) {
      refuse_key(recipe, own, "it names no model",
                 R"(give a "mesh", or a "node" of the asset's own file)");
    }
    if (!lod.model && lod.mesh.starts_with(kBuiltinPrefix)) {
      check_builtin(recipe, own, lod);
    }
    if (i > 0 && lod.distance <= asset.lods[i - 1].distance) {
      refuse_key(recipe, own + ".distance",
                 fmt::format("{} m is no farther than the level before", lod.distance),
                 "list the levels nearest first, each at its own distance");
    }
  }
}

void check_assets(const Recipe& recipe, const std::string& path, const Layer& layer) {
  if (layer.assets.empty()) {
    refuse_key(recipe, path + ".assets", "the layer has nothing to place",
               "add a model, or a stand-in such as \"builtin:pine\"");
  }
  std::set<std::string> names;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    const Asset& asset = layer.assets[i];
    const std::string own = join_keys(path + ".assets", i);
    if (asset.mesh.empty() && !asset.model) {
      refuse_key(recipe, own + ".mesh", "it names no model",
                 "give a glTF file, or a stand-in such as \"builtin:pine\"");
    }
    if (!asset.model && asset.mesh.starts_with(kBuiltinPrefix)) {
      check_builtin(recipe, own, asset);
    }
    check_lods(recipe, own, asset);
    const std::string name = asset_name(asset);
    check_name(recipe, own, name);
    if (!names.insert(name).second) {
      refuse_key(recipe, own, fmt::format("the layer already has an asset named \"{}\"", name),
                 "give one of them another \"name\"");
    }
  }
}

void check_references(const Recipe& recipe, const std::string& path, const Layer& layer,
                      const LayerIndices& layers) {
  if (!layer.mask.empty()) {
    check_reference(recipe, path + ".mask", "mask", layer.mask, recipe.masks);
  }
  for (const auto& [key, names] :
       {std::pair{"include", &layer.include}, {"exclude", &layer.exclude}}) {
    for (std::size_t i = 0; i < names->size(); ++i) {
      check_reference(recipe, join_keys(join_keys(path, key), i), "shape", (*names)[i].shape,
                      recipe.shapes);
    }
  }
  for (const auto& avoided : layer.avoid) {
    check_reference(recipe, path + ".avoid." + avoided.first, "layer", avoided.first, layers);
  }
}

void check_layers(const Recipe& recipe) {
  if (recipe.layers.empty()) {
    refuse_key(recipe, "layers", "there are none",
               R"(add one, such as {"name": "trees", "spacing": 4})");
  }
  LayerIndices layers;
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    const std::string& name = recipe.layers[i].name;
    check_name(recipe, join_keys("layers", i), name);
    const auto [first, fresh] = layers.emplace(name, i);
    if (!fresh) {
      refuse_key(recipe, join_keys("layers", i) + ".name",
                 fmt::format("layers[{}] is already named \"{}\"", first->second, name),
                 "give each layer its own name");
    }
  }
  check_arrangements(recipe);
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    const std::string path = join_keys("layers", i);
    check_pattern(recipe, path, recipe.layers[i]);
    check_assets(recipe, path, recipe.layers[i]);
    check_references(recipe, path, recipe.layers[i], layers);
  }
}

void check_terrain_bounds(const Recipe& recipe) {
  TerrainFrame frame;
  try {
    frame = frame_of(recipe.terrain);
  } catch (const Error& error) {
    const Message& message = error.message();
    throw Error(error.kind(), place_of(recipe, message.place), message.problem, message.fix);
  }
  if (std::max(frame.extent.x1, frame.extent.z1) > kFarthestPosition) {
    refuse_key(recipe, "terrain",
               fmt::format("it reaches x {}, z {}", frame.extent.x1, frame.extent.z1),
               fmt::format("keep it within {} m of zero", kFarthestPosition));
  }
}

[[noreturn]] void refuse_unloaded(const Recipe& recipe, const std::string& path) {
  refuse_key(recipe, path, "its data has not been loaded",
             "hand it in from memory, or call load_recipe_files");
}

}  // namespace

void check_recipe_version(std::int64_t version, const std::string& place) {
  if (version > kRecipeVersion) {
    throw Error(ErrorKind::usage, place, newer_version_problem("recipe", version, kRecipeVersion),
                kNewerVersionFix);
  }
}

void validate_settings(const Recipe& recipe) {
  check_recipe_version(recipe.version, place_of(recipe, "version"));
  check_key_limits(recipe);
  if (recipe.terrain.size && recipe.terrain.sample_spacing) {
    refuse_key(recipe, "terrain.sample_spacing", "\"size\" already sets the spacing",
               "keep one of the two");
  }
  if (std::abs(recipe.terrain.origin.y) > kFarthestHeight) {
    refuse_key(recipe, "terrain.origin",
               fmt::format("a height of {} is out of range", recipe.terrain.origin.y),
               "it must be " + within(kFarthestHeight).text());
  }
  for (const auto& [name, shape] : recipe.shapes) {
    check_shape(recipe, "shapes." + name, shape);
  }
  check_layers(recipe);
  check_surface_settings(recipe);
}

void validate(const Recipe& recipe) {
  validate_settings(recipe);
  if (!recipe.terrain.heights && !recipe.terrain.file.path.empty()) {
    refuse_unloaded(recipe, "terrain.heightmap");
  }
  if (recipe.terrain.heights || recipe.surfaces.empty()) {
    check_terrain_bounds(recipe);
  }
  for (const auto& [name, surface] : recipe.surfaces) {
    if (!surface.model) {
      refuse_unloaded(recipe, "surfaces." + name + ".mesh");
    }
  }
  for (const auto& [name, shape] : recipe.shapes) {
    if (!shape.parts && !shape.file.path.empty()) {
      refuse_unloaded(recipe, "shapes." + name);
    }
  }
  for (const auto& [name, mask] : recipe.masks) {
    if (!mask.weights) {
      refuse_unloaded(recipe, "masks." + name);
    }
  }
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    const std::optional<LayerDirection>& direction = recipe.layers[i].direction;
    if (direction && (!direction->red || !direction->green)) {
      refuse_unloaded(recipe, fmt::format("layers[{}].direction", i));
    }
    const std::vector<Asset>& assets = recipe.layers[i].assets;
    for (std::size_t j = 0; j < assets.size(); ++j) {
      if (!assets[j].model && !assets[j].mesh.starts_with(kBuiltinPrefix)) {
        refuse_unloaded(recipe, fmt::format("layers[{}].assets[{}].mesh", i, j));
      }
      for (std::size_t k = 0; k < assets[j].lods.size(); ++k) {
        if (const Lod& lod = assets[j].lods[k];
            !lod.model && !lod.mesh.starts_with(kBuiltinPrefix)) {
          refuse_unloaded(recipe, fmt::format("layers[{}].assets[{}].lods[{}]", i, j, k));
        }
      }
    }
  }
}

std::string place_of(const Recipe& recipe, std::string_view key_path) {
  const RecipeOrigin& origin = recipe.origin;
  std::string file = origin.file;
  for (std::string around(key_path); !file.empty() && !around.empty();) {
    if (const auto found = origin.borrowed.find(around); found != origin.borrowed.end()) {
      return found->second + std::string(key_path.substr(around.size()));
    }
    if (const auto found = origin.positions.find(around); found != origin.positions.end()) {
      file += ":" + found->second;
      break;
    }
    const std::size_t last = around.find_last_of(".[");
    around.resize(last == std::string::npos ? 0 : last);
  }
  return fmt::format("{}{}{}", file, file.empty() || key_path.empty() ? "" : ": ", key_path);
}

std::string asset_name(const Asset& asset) {
  if (!asset.name.empty() || !asset.node.empty()) {
    return asset.name.empty() ? asset.node.front() : asset.name;
  }
  if (asset.mesh.starts_with(kBuiltinPrefix)) {
    return asset.mesh.substr(kBuiltinPrefix.size());
  }
  const std::string file = asset.mesh.substr(asset.mesh.find_last_of("/\\") + 1);
  const std::size_t dot = file.rfind('.');
  return dot == 0 ? file : file.substr(0, dot);
}

}  // namespace strew
