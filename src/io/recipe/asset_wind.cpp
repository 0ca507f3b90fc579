#include "io/recipe/asset_wind.hpp"

#include <algorithm>
#include <utility>

#include "scene/fitting.hpp"
#include "strew/bake.hpp"

namespace strew {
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
