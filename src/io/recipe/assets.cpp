// Loads the models of a recipe's assets, and gives them their wind.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "io/file/files.hpp"
#include "io/gltf/document.hpp"
#include "io/recipe/reading.hpp"
#include "recipe/validate.hpp"
#include "scene/fitting.hpp"
#include "strew/bake.hpp"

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

namespace {

// Nothing of an earlier bake may stay behind: its COLOR_0 would tint the plant.
Model without_wind(Model model) {
  for (Primitive& primitive : model.primitives) {
    std::erase_if(primitive.attributes, [&](const VertexAttribute& attribute) {
      return std::ranges::count(model.wind_attributes, attribute.name) > 0;
    });
  }
  model.wind_attributes.clear();
  return model;
}

SharedModel shared_as_fitted(Model model) {
  model.fit = model.fit.value_or(ModelFit{});
  return std::make_shared<const Model>(std::move(model));
}

// One plant's parts, found when they are first needed.
class PlantBake {
 public:
  PlantBake(SharedModel finest, const WindSettings& settings)
      : finest_(std::move(finest)),
        options_{settings.wood, settings.leaves, settings.occlusion},
        layout_(bake::wind_layout(settings)) {
    if (layout_.pivot_painter) {
      throw Error(
          ErrorKind::usage, "", "a layout cannot hold Pivot Painter's textures",
          R"(make them with `strew bake wind --pivots painter`, and give its output "wind": true)");
    }
  }

  SharedModel finest(Warnings& warnings) {
    Model model = without_wind(*finest_);
    if (const std::optional<Message> clash = bake::wind_clash(model, layout_);
        clash && !layout_.force) {
      warnings.push_back({"", clash->problem + ", which the wind data replaces",
                          R"(give "wind" a later "uv" or another "into", or "force": true)"});
    }
    if (std::ranges::all_of(plant().parts, [](const auto& part) { return is_wood(part.kind); })) {
      warnings.push_back(
          {"", "no leaves were found, so it will bend like a bare trunk",
           R"(give no wind to what is not a plant, or name its foliage: "wind": {"leaves": "NAME"})"});
    }
    return with_values(std::move(model), plant());
  }

  SharedModel coarser(const Model& lod) {
    return with_values(without_wind(lod), bake::match_parts(lod, *finest_, plant(), options_));
  }

 private:
  const bake::Plant& plant() {
    return plant_ ? *plant_ : plant_.emplace(bake::find_parts(*finest_, options_));
  }

  [[nodiscard]] SharedModel with_values(Model model, const bake::Plant& values) const {
    bake::WindLayout layout = layout_;
    layout.force = true;
    bake::add_wind(model, values, layout);
    return shared_as_fitted(std::move(model));
  }

  SharedModel finest_;
  bake::PlantOptions options_;
  bake::WindLayout layout_;
  std::optional<bake::Plant> plant_;
};

}  // namespace

void AssetWindBaker::bake(Asset& asset, const Layer& layer, const std::string& place,
                          Warnings& warnings) {
  const WindSettings& settings = asset.wind.settings;
  const auto keeps = [&](const SharedModel& model) {
    return model && model->sway > 0 && (model->fit || settings == WindSettings{});
  };
  const bool kept = keeps(asset.model);
  // The baker needs to know up and the ground, so the model is fitted here and not by the Scene.
  Asset fitted = fitted_asset(asset, layer, place, warnings);
  Warnings own;
  try {
    PlantBake plant(fitted.model, settings);
    auto known = std::ranges::find_if(bakes_, [&](const Bake& bake) {
      return bake.stored == asset.model && (asset.model || bake.mesh == asset.mesh) &&
             bake.fit == fitted.model->fit && bake.settings == settings;
    });
    if (known == bakes_.end()) {
      known = bakes_.insert(known, {asset.model, asset.mesh, fitted.model->fit, settings,
                                    kept ? fitted.model : plant.finest(own)});
    }
    fitted.model = known->baked;
    for (std::size_t i = 0; i < fitted.lods.size(); ++i) {
      SharedModel& lod = fitted.lods[i].model;
      if (lod->impostor) {
        lod = shared_as_fitted(*lod);  // Its shader sways it whole.
        continue;
      }
      if (kept && keeps(asset.lods.empty() ? asset.model->lods[i] : asset.lods[i].model)) {
        continue;
      }
      if (kept && fitted.model->wind_pivots != bake::WindLayout{}.uv + 2) {
        throw Error(
            ErrorKind::usage, "",
            "a level of detail has no wind, and would not match the bake that the asset keeps",
            R"(bake it with `strew bake wind --finest`, or give "wind" the options to bake them all)");
      }
      lod = plant.coarser(*lod);
    }
  } catch (const Error& error) {
    throw Error(error.kind(), place + ".wind", error.message().problem, error.message().fix);
  }
  for (const Message& warning : own) {
    warnings.push_back({place + ".wind", warning.problem, warning.fix});
  }
  // Levels that came with the model stay with it, since no key of the asset names them.
  if (asset.lods.empty() && !fitted.lods.empty()) {
    Model whole = *fitted.model;
    whole.lods.resize(fitted.lods.size());
    std::ranges::transform(std::exchange(fitted.lods, {}), whole.lods.begin(), &Lod::model);
    fitted.model = std::make_shared<const Model>(std::move(whole));
  }
  asset = std::move(fitted);
}

}  // namespace strew
