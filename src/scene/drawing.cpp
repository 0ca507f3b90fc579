#include "scene/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "place/place.hpp"
#include "strew/runtime.hpp"

namespace strew {
namespace {

constexpr int kDefaultAtlas = 4096;

int largest_atlas(const Layer& layer, const Asset& asset) {
  return asset.style.lightmap_max_atlas.value_or(
      layer.style.lightmap_max_atlas.value_or(kDefaultAtlas));
}

std::string resolution_place(const CompiledScene& scene, std::size_t layer, std::size_t asset) {
  const bool own = scene.recipe.layers[layer].assets[asset].style.lightmap_resolution.has_value();
  return scene.place_of_layer(
      layer, (own ? fmt::format("assets[{}].", asset) : "") + "lightmap_resolution");
}

const std::vector<float>* values_of(const Primitive& primitive, std::string_view name) {
  for (const VertexAttribute& attribute : primitive.attributes) {
    if (attribute.name == name) {
      return &attribute.values;
    }
  }
  return nullptr;
}

bool has_lightmap_uvs(const Model& model) {
  return std::all_of(model.primitives.begin(), model.primitives.end(), [&](const Primitive& part) {
    const std::vector<float>* first = values_of(part, "TEXCOORD_0");
    const std::vector<float>* second = values_of(part, "TEXCOORD_1");
    // Baking wind fills a missing second set with a copy of the first.
    const bool filler = model.sway > 0 && first && second && *first == *second;
    return part.indices.empty() || (second && !filler);
  });
}

void warn_of_uvs(CompiledScene& scene, const AssetInfo& asset, const std::string& place) {
  for (std::size_t level = 0; level <= asset.lods.size(); ++level) {
    if (!has_lightmap_uvs(level == 0 ? *asset.model : *asset.lods[level - 1].model)) {
      scene.warnings.push_back(
          {place,
           fmt::format("{}\"{}\" has no light-map UVs",
                       level == 0 ? "" : fmt::format("level {} of ", level), asset.name),
           "export it with a second UV set (TEXCOORD_1), or let the engine unwrap it"});
    }
  }
}

void widen(Cylinder& cylinder, const Model& model) {
  for (const Primitive& primitive : model.primitives) {
    for (const auto [x, y, z] : primitive.positions) {
      cylinder.radius = std::max(cylinder.radius, std::sqrt(double{x} * x + double{z} * z));
      cylinder.bottom = std::min<double>(cylinder.bottom, y);
      cylinder.top = std::max<double>(cylinder.top, y);
    }
  }
}

// About the most that one of the asset's clusters would hold if it had no light map.
double fullest_cluster(const LayerPlan& plan, const AssetPlan& asset) {
  double weights = 0;
  for (const AssetPlan& one : plan.assets) {
    weights += one.weight;
  }
  const Box ground = plan.ground->extent();
  const DensityBound bound = density_bound_of(plan, ground);
  const double share = asset.weight_column ? 1 : asset.weight / weights;
  const double area = std::min(2 * asset.max_radius * asset.max_radius, ground.area());
  const double mean = peak_density(plan, bound) * share * area;
  return std::min(mean + 4 * std::sqrt(mean) + static_cast<double>(bound.added),
                  static_cast<double>(asset.max_instances));
}

}  // namespace

void describe_drawing(CompiledScene& scene, std::size_t layer) {
  const Layer& settings = scene.recipe.layers[layer];
  LayerInfo& info = scene.info.layers[layer];
  info.runtime = settings.runtime;
  info.gameplay = settings.gameplay;
  for (std::size_t i = 0; i < info.assets.size(); ++i) {
    const int resolution = settings.assets[i].style.lightmap_resolution.value_or(
        settings.style.lightmap_resolution.value_or(0));
    const int largest = largest_atlas(settings, settings.assets[i]);
    if (resolution > largest) {
      throw Error(
          ErrorKind::usage, resolution_place(scene, layer, i),
          fmt::format("a tile of {} texels does not fit an atlas of {}", resolution, largest),
          R"(lower it, or raise "lightmap_max_atlas")");
    }
    info.assets[i].lightmap_resolution = resolution;
    if (resolution > 0) {
      warn_of_uvs(scene, info.assets[i], resolution_place(scene, layer, i));
    }
  }
}

void plan_drawing(const LayerDraft& draft) {
  for (std::size_t i = 0; i < draft.plan.assets.size(); ++i) {
    const AssetInfo& info = draft.planner.scene().info.layers[draft.index].assets[i];
    AssetPlan& asset = draft.plan.assets[i];
    asset.drawn = {asset.radius, asset.bottom, asset.top};
    for (const LodInfo& lod : info.lods) {
      widen(asset.drawn, *lod.model);
      asset.sway = std::max(asset.sway, lod.model->sway);
    }
    if (info.lightmap_resolution == 0) {
      continue;
    }
    const int largest = largest_atlas(draft.layer, draft.layer.assets[i]);
    const auto across = static_cast<std::size_t>(largest / info.lightmap_resolution);
    const std::size_t tiles = across * across;
    if (static_cast<double>(tiles) < fullest_cluster(draft.plan, asset)) {
      draft.planner.warn(
          {resolution_place(draft.planner.scene(), draft.index, i),
           fmt::format("clusters of \"{}\" are capped at {} instances, to fit tiles of {} texels "
                       "in an atlas of {}",
                       info.name, tiles, info.lightmap_resolution, largest),
           R"(lower it, raise "lightmap_max_atlas", or give "cluster" that "max_instances")"});
    }
    asset.max_instances = std::min(asset.max_instances, tiles);
  }
}

void add_lightmap_attribute(CompiledScene& scene) {
  std::vector<AttributeInfo>& all = scene.info.attributes;
  const auto index = static_cast<std::uint32_t>(all.size());
  const bool taken = std::any_of(all.begin(), all.end(), [](const AttributeInfo& attribute) {
    return attribute.name == kLightmapAttribute;
  });
  for (std::size_t layer = 0; layer < scene.info.layers.size(); ++layer) {
    LayerInfo& info = scene.info.layers[layer];
    if (std::none_of(info.assets.begin(), info.assets.end(),
                     [](const AssetInfo& asset) { return asset.lightmap_resolution > 0; })) {
      continue;
    }
    if (taken) {
      throw Error(ErrorKind::usage, scene.place_of_layer(layer, "lightmap_resolution"),
                  fmt::format("another attribute is already named \"{}\"", kLightmapAttribute),
                  "rename that one");
    }
    all.resize(index + 1, {.name = std::string(kLightmapAttribute), .components = 4});
    info.attributes.push_back(index);
  }
}

}  // namespace strew
