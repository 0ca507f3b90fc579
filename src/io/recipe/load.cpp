// Loads the files that a recipe names.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/names.hpp"
#include "io/file/files.hpp"
#include "io/instances/instances.hpp"
#include "io/lods/levels.hpp"
#include "io/raster/open.hpp"
#include "io/recipe/edits/focus.hpp"
#include "io/recipe/edits/format.hpp"
#include "io/recipe/reading.hpp"
#include "io/shapes/shapes.hpp"
#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"
#include "scene/fitting.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

bool names_a_file(const std::string& mesh) {
  return !mesh.empty() && !mesh.starts_with(kBuiltinPrefix);
}

class FileLoader {
 public:
  FileLoader(Recipe& recipe, const fs::path& folder, const LoadOptions& options, Warnings& warnings)
      : recipe_(recipe), folder_(folder), options_(options), warnings_(warnings) {}

  void load_heights() {
    Terrain& terrain = recipe_.terrain;
    if (terrain.heights || (terrain.file.path.empty() && !recipe_.surfaces.empty())) {
      return;
    }
    if (terrain.file.path.empty()) {
      refuse_key(recipe_, "terrain", "it names no heightmap", R"(add "heightmap": "FILE")");
    }
    for_key("terrain.heightmap", [&] { load_terrain(terrain, folder_, warnings_); });
  }

  // Fills `weights`, unless it was handed in. `path` is that of the key around "image".
  void load_weights(const std::string& path, const MaskFile& file, SharedRaster& weights) {
    if (weights) {
      return;
    }
    if (file.path.empty()) {
      refuse_key(recipe_, path, "it names no image", R"(add "image": "FILE")");
    }
    Mask mask{.file = file};
    SharedRaster& known = weights_[recipe_json(mask)];
    if (!known) {
      for_key(path + ".image", [&] { load_mask(mask, recipe_.terrain, folder_, warnings_); });
      known = mask.weights;
    }
    weights = known;
  }

  // A direction field is baked in Strew's own axes, so the turn that masks get is undone.
  void load_direction(const std::string& path, const MaskFile& file, SharedRaster& values) {
    if (!values) {
      load_weights(path, file, values);
      values = raster::flipped(values, raster::preset_flips(recipe_.terrain.file));
    }
  }

  void load_shapes() {
    ShapeLoader loader(recipe_, folder_, warnings_);
    for (auto& named : recipe_.shapes) {
      for_key("shapes." + named.first + (named.second.path.empty() ? ".geojson" : ".path"),
              [&] { loader.load(named.first, named.second); });
    }
  }

  void load_surfaces() {
    std::map<std::pair<fs::path, std::string>, SharedModel> models;
    for (auto& named : recipe_.surfaces) {
      Surface& surface = named.second;
      if (surface.model) {
        continue;
      }
      const fs::path file = resolve_path(folder_, surface.mesh);
      SharedModel& model = models[{file.lexically_normal(), surface.node}];
      if (!model) {
        const ModelOptions options{.node = surface.node,
                                   .allow_outside_files = options_.allow_outside_files,
                                   .in_place = true};
        for_key("surfaces." + named.first + ".mesh",
                [&] { model = load_model(file, options, warnings_); });
      }
      surface.model = model;
    }
  }

  // It adds a layer for the members of each layer of prefabs.
  void load_prefab_layers() {
    for (std::size_t i = 0; i < recipe_.layers.size(); ++i) {
      if (places_prefabs(recipe_.layers[i]) && !recipe_.layers[i].prefabs) {
        load_prefabs(recipe_, i, folder_, options_, warnings_);
      }
    }
  }

  void load_instances() {
    for (std::size_t i = 0; i < recipe_.layers.size(); ++i) {
      const Layer& layer = recipe_.layers[i];
      const std::string path = join_keys("layers", i);
      if (layer.from && !layer.instances) {
        for_key(path + ".from", [&] { load_from(recipe_, i, folder_, options_, warnings_); });
      } else if (layer.canopy && !layer.instances) {
        for_key(path + ".canopy", [&] { load_canopy(recipe_, i, folder_, warnings_); });
      }
    }
  }

  void bake_wind(const std::string& path, Asset& asset, const Layer& layer) {
    if (asset.wind) {
      wind_.bake(asset, layer, place_of(recipe_, path), warnings_);
    } else if (asset.model && !asset.model->wind_attributes.empty()) {
      warnings_.push_back(
          {place_of(recipe_, path + ".mesh"),
           "it has baked wind, but its instances get no phase, and will all sway in step",
           "add \"wind\": true to the asset"});
    }
  }

 private:
  // Runs `load`, and puts the key that named the file before any error about it.
  template <class Load>
  void for_key(const std::string& key_path, const Load& load) const {
    try {
      load();
    } catch (const Error& error) {
      const auto& [place, problem, fix] = error.message();
      throw Error(error.kind(), place_of(recipe_, key_path) + (place.empty() ? "" : ": " + place),
                  problem, fix);
    }
  }

  Recipe& recipe_;
  const fs::path& folder_;
  const LoadOptions& options_;
  Warnings& warnings_;
  std::map<std::string, SharedRaster> weights_;  // By their file's settings.
  AssetWindBaker wind_;
};

}  // namespace

void load_recipe_files(Recipe& recipe, const fs::path& folder, const LoadOptions& options,
                       Warnings& warnings) {
  load_recipe_files(recipe, folder, options, warnings, {});
}

void load_recipe_files(Recipe& recipe, const fs::path& folder, const LoadOptions& options,
                       Warnings& warnings, const Herald& herald) {
  validate_settings(recipe);
  FileLoader loader(recipe, folder, options, warnings);
  loader.load_heights();
  loader.load_surfaces();
  loader.load_shapes();
  loader.load_prefab_layers();
  load_asset_models(recipe, folder, options, warnings);
  loader.load_instances();
  for (auto& [name, mask] : recipe.masks) {
    loader.load_weights("masks." + name, mask.file, mask.weights);
  }
  lods::AssetLodBaker levels(herald);
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    if (std::optional<LayerDirection>& field = recipe.layers[i].direction) {
      const std::string path = fmt::format("layers[{}].direction", i);
      loader.load_direction(path, {.path = field->image, .channel = "r"}, field->red);
      loader.load_direction(path, {.path = field->image, .channel = "g"}, field->green);
    }
    std::vector<Asset>& assets = recipe.layers[i].assets;
    for (std::size_t j = 0; j < assets.size(); ++j) {
      const std::string path = fmt::format("layers[{}].assets[{}]", i, j);
      try {
        loader.bake_wind(path, assets[j], recipe.layers[i]);
        levels.bake(assets[j], recipe.layers[i], place_of(recipe, path), warnings);
      } catch (const Error& error) {
        throw with_other_doubts(error, recipe);
      }
    }
  }
  validate(recipe);
  join_included_shapes(recipe);
  keep_logged_seeds(recipe, edit_log_path(recipe, folder));
  load_edits(recipe, folder, options, warnings);
}

Recipe load_recipe(const fs::path& path, const LoadOptions& options, Warnings& warnings) {
  Recipe recipe = read_recipe(path);
  load_recipe_files(recipe, path.parent_path(), options, warnings);
  return recipe;
}

Recipe load_recipe_text(std::string_view text, const fs::path& folder, const LoadOptions& options,
                        Warnings& warnings) {
  Recipe recipe = parse_recipe(text, "recipe", folder);
  load_recipe_files(recipe, folder, options, warnings);
  return recipe;
}

void check_layer_names(const Recipe& recipe, const std::vector<std::string>& names,
                       const std::string& place) {
  const auto is_listed = [&](const std::string& name) {
    return find_named(recipe.layers, name) != nullptr;
  };
  if (std::all_of(names.begin(), names.end(), is_listed)) {
    return;
  }
  // A lock keeps a layer that the recipe has lost.
  Recipe restored = recipe;
  restore_pinned_parts(restored);
  for (const std::string& name : names) {
    index_of_layer(restored.layers, name, place);
  }
}

std::vector<fs::path> recipe_files(const Recipe& recipe, const fs::path& folder) {
  const std::vector<fs::path> edits = edit_files(recipe, folder);
  std::set<fs::path> files(edits.begin(), edits.end());
  const auto add = [&](const std::string& written) {
    if (!written.empty()) {
      files.insert(resolve_path(folder, written));
    }
  };
  const auto add_model = [&](const std::string& mesh) {
    if (names_a_file(mesh) && !files.contains(resolve_path(folder, mesh))) {
      const std::vector<fs::path> parts = model_files(resolve_path(folder, mesh));
      files.insert(parts.begin(), parts.end());
    }
  };
  const auto add_raster = [&](const auto& file) {
    if (!file.path.empty()) {
      const std::vector<fs::path> parts = raster_files(folder, file.path, file.storage);
      files.insert(parts.begin(), parts.end());
    }
  };
  add_raster(recipe.terrain.file);
  if (recipe.terrain.file.holes) {
    add_raster(recipe.terrain.file.holes->file);
  }
  for (const std::string& biome : recipe.origin.biome_files) {
    files.insert(resolve_path(folder, biome));
  }
  for (const auto& named : recipe.shapes) {
    add(named.second.file.path);
  }
  for (const auto& named : recipe.surfaces) {
    add_model(named.second.mesh);
  }
  for (const auto& named : recipe.masks) {
    add_raster(named.second.file);
  }
  for (const Layer& layer : recipe.layers) {
    if (layer.from && extension_of(resolve_path(folder, layer.from->file)).starts_with(".gl")) {
      add_model(layer.from->file);
    } else if (layer.from) {
      add(layer.from->file);
    }
    if (layer.canopy) {
      add_raster(layer.canopy->file);
    }
    add(layer.direction ? layer.direction->image : "");
    for (const Asset& asset : layer.assets) {
      add_model(asset.mesh);
      for (const Lod& lod : asset.lods) {
        add_model(lod.mesh);
      }
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace strew
