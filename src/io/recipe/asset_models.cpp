#include "io/recipe/asset_models.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "io/file/files.hpp"
#include "io/gltf/load_model.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

class AssetModelLoader {
 public:
  AssetModelLoader(Recipe& recipe, const std::filesystem::path& folder, const LoadOptions& options,
                   Warnings& warnings)
      : recipe_(recipe), folder_(folder), options_(options), warnings_(warnings) {}

  void load_layer(std::size_t index) {
    Layer& layer = recipe_.layers[index];
    const std::string list = fmt::format("layers[{}].assets", index);
    std::set<std::string> names;
    std::ranges::transform(layer.assets, std::inserter(names, names.end()), asset_name);
    std::vector<Asset> assets;
    std::vector<std::string> places;
    for (std::size_t i = 0; i < layer.assets.size(); ++i) {
      const std::string path = fmt::format("{}[{}]", list, i);
      const std::vector<Asset> own = load_asset_of(path, layer.assets[i], names);
      assets.insert(assets.end(), own.begin(), own.end());
      places.resize(assets.size(), place_of(recipe_, path));
      if (own.size() > 1) {
        follow_variants(layer.name, asset_name(layer.assets[i]), own);
      }
    }
    // Messages about an asset still point to where it was written.
    if (assets.size() > layer.assets.size()) {
      const auto is_asset = [&](const auto& entry) { return entry.first.starts_with(list + "["); };
      std::erase_if(recipe_.origin.positions, is_asset);
      std::erase_if(recipe_.origin.borrowed, is_asset);
      for (std::size_t i = 0; i < places.size(); ++i) {
        recipe_.origin.borrowed[fmt::format("{}[{}]", list, i)] = places[i];
      }
    }
    layer.assets = std::move(assets);
  }

 private:
  static bool is_unloaded(const std::string& mesh, const SharedModel& model) {
    return !model && !mesh.empty() && !mesh.starts_with(kBuiltinPrefix);
  }

  // `names` are those taken in the layer.
  std::vector<Asset> load_asset_of(const std::string& path, Asset asset,
                                   std::set<std::string>& names) {
    for (std::size_t i = 0; i < asset.lods.size(); ++i) {
      Lod& lod = asset.lods[i];
      if (const std::string& mesh = lod.mesh.empty() ? asset.mesh : lod.mesh;
          is_unloaded(mesh, lod.model)) {
        lod.model = plants_of(fmt::format("{}.lods[{}]", path, i), mesh, lod.node,
                              {false, asset.vertex_colors})[0]
                        .model;
      }
    }
    if (!is_unloaded(asset.mesh, asset.model)) {
      return {asset};
    }
    const auto& plants =
        plants_of(path, asset.mesh, asset.node, {asset.variants, asset.vertex_colors});
    std::vector<Asset> assets(plants.size(), asset);
    for (std::size_t i = 0; i < plants.size(); ++i) {
      Asset& own = assets[i];
      own.model = plants[i].model;
      if (plants.size() > 1) {
        const bool is_free = asset.name.empty() && names.insert(plants[i].name).second;
        own.name = is_free ? plants[i].name : asset_name(asset) + "_" + plants[i].name;
        own.seed = asset.seed ? std::optional(*asset.seed + "_" + plants[i].name) : std::nullopt;
        own.node = plants[i].nodes;
        own.variants.reset();
        own.weight = asset.weight > 0
                         ? std::max(asset.weight / static_cast<double>(plants.size()), 1e-9)
                         : 0;
      }
    }
    return assets;
  }

  // Companions of an asset are those of each of its variants.
  void follow_variants(const std::string& layer, const std::string& name,
                       const std::vector<Asset>& variants) {
    for (Layer& other : recipe_.layers) {
      auto& around = other.arrangement.around;
      if (around && around->layer == layer && std::erase(around->assets, name) > 0) {
        std::ranges::transform(variants, std::back_inserter(around->assets), asset_name);
      }
    }
  }

  // `path` is that of the key around "mesh".
  const std::vector<gltf::LoadedPlant>& plants_of(const std::string& path, const std::string& mesh,
                                                  const NodeNames& node,
                                                  const gltf::PlantKeys& keys) {
    const std::filesystem::path file = resolve_path(folder_, mesh);
    auto& known = plants_[{file.lexically_normal(), node, keys.variants, keys.vertex_colors}];
    try {
      if (known.empty()) {
        gltf::LoadedPlants loaded = gltf::load_plants(
            file, {.node = node, .allow_outside_files = options_.allow_outside_files}, keys,
            warnings_);
        if (!loaded.doubts.empty()) {
          throw Error(ErrorKind::usage, loaded.doubts.front());
        }
        known = std::move(loaded.plants);
      }
    } catch (const Error& error) {
      const auto& [place, problem, fix] = error.message();
      throw Error(error.kind(),
                  place_of(recipe_, path + ".mesh") + (place.empty() ? "" : ": " + place), problem,
                  fix);
    }
    return known;
  }

  using Choice = std::tuple<std::filesystem::path, std::vector<std::string>, std::optional<bool>,
                            std::optional<bool>>;

  Recipe& recipe_;
  const std::filesystem::path& folder_;
  const LoadOptions& options_;
  Warnings& warnings_;
  std::map<Choice, std::vector<gltf::LoadedPlant>> plants_;
};

}  // namespace

void load_asset_models(Recipe& recipe, const std::filesystem::path& folder,
                       const LoadOptions& options, Warnings& warnings) {
  AssetModelLoader loader(recipe, folder, options, warnings);
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    loader.load_layer(i);
  }
}

}  // namespace strew
