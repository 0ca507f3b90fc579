// "lods": "auto".
#include <fmt/format.h>

#include <utility>

#include "io/lods/levels.hpp"
#include "recipe/validate.hpp"
#include "scene/fitting.hpp"

namespace strew::lods {

Warnings shortfalls(const BakedLods& baked) {
  Warnings warnings;
  if (baked.levels.empty()) {
    warnings.push_back(
        {"", fmt::format("it keeps its mesh at every distance, since {}", baked.limit), ""});
  }
  if (!baked.no_impostor.empty() && baked.no_impostor != baked.limit) {
    warnings.push_back({"", fmt::format("it gets no impostor: {}", baked.no_impostor), ""});
  }
  return warnings;
}

void AssetLodBaker::bake(Asset& asset, const Layer& layer, const std::string& place,
                         Warnings& warnings) {
  if (!asset.lods.empty() || setting(asset, layer, &Style::lods) != LodSource::automatic) {
    return;
  }
  Model model = *fitted_asset(asset, layer, place, warnings).model;
  model.fit = model.fit.value_or(ModelFit{});
  const LodOptions options{
      .impostor = setting(asset, layer, &Style::impostor).value_or(ImpostorKind::octahedral),
      .impostor_size = setting(asset, layer, &Style::impostor_size),
      .wood = asset.wind.settings.wood,
      .leaves = asset.wind.settings.leaves};
  const std::uint64_t key = bake_key(model, options);
  if (!bakes_.contains(key)) {
    try {
      bakes_[key] = cached_lods(model, options, warnings, [&] {
        if (herald_) {
          herald_({"", fmt::format("baking levels of detail for \"{}\"", asset_name(asset)), ""});
        }
      });
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{}: {}", place, error.message().place),
                  error.message().problem, error.message().fix);
    }
    for (const Message& shortfall : shortfalls(bakes_[key])) {
      warnings.push_back({place, shortfall.problem,
                          bakes_[key].levels.empty() ? R"(give it "lods": "none" to agree)"
                                                     : R"(give it "impostor": "none" to agree)"});
    }
  }
  model.lods = bakes_[key].levels;
  asset.model = std::make_shared<const Model>(std::move(model));
}

}  // namespace strew::lods
