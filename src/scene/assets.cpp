#include "scene/assets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/fit_lod.hpp"
#include "recipe/validate.hpp"
#include "scene/planner.hpp"

namespace strew {
namespace {

double radius_of(double x, double z) { return std::sqrt(x * x + z * z); }

// How far the model reaches from its axis, below the level of `ceiling`.
double radius_below(const Model& model, double ceiling) {
  double radius = 0;
  for (const Primitive& primitive : model.primitives) {
    for (std::size_t corner = 0; corner < primitive.indices.size(); ++corner) {
      const Vec3& a = primitive.positions[primitive.indices[corner]];
      const Vec3& b = primitive.positions[primitive.indices[corner / 3 * 3 + (corner + 1) % 3]];
      if (a.y <= ceiling) {
        radius = std::max(radius, radius_of(a.x, a.z));
      }
      if ((a.y <= ceiling) != (b.y <= ceiling)) {
        const double share = (ceiling - a.y) / (double{b.y} - a.y);
        radius = std::max(radius, radius_of(a.x + (double{b.x} - a.x) * share,
                                            a.z + (double{b.z} - a.z) * share));
      }
    }
  }
  return radius;
}

// The base is what lies under the ground, and the lowest twentieth of what stands above it.
double measure_footprint(const Model& model, const Bounds& bounds) {
  const double ground = std::max(bounds.min.y, 0.0F);
  return radius_below(model, ground + std::max(bounds.max.y - ground, 0.0) / 20);
}

// The rectangle of a model that rests. It is never a line.
std::optional<Region> base_of(const Layer& layer, const Bounds& bounds) {
  constexpr double kThinnest = 0.01;
  const std::optional<Rest>& rest = layer.arrangement.rest;
  if (!rest) {
    return std::nullopt;
  }
  if (const std::optional<MapPoint>& size = rest->size) {
    return Region{-size->x / 2, -size->z / 2, size->x / 2, size->z / 2};
  }
  return Region{bounds.min.x, bounds.min.z,
                std::max<double>(bounds.max.x, bounds.min.x + kThinnest),
                std::max<double>(bounds.max.z, bounds.min.z + kThinnest)};
}

// The largest disc about the origin that a base holds, but more than none.
double footprint_in(const Region& base) {
  return std::max(std::min({-base.x0, -base.z0, base.x1, base.z1}),
                  std::min(base.x1 - base.x0, base.z1 - base.z0) / 64);
}

void check_triangles(const Model& model, const std::string& place) {
  for (const Primitive& primitive : model.primitives) {
    const auto stray = [&](std::uint32_t index) { return index >= primitive.positions.size(); };
    const auto wild = [](const Vec3& p) {
      return !(std::abs(p.x) + std::abs(p.y) + std::abs(p.z) < 1e9F);
    };
    if (primitive.indices.size() % 3 != 0 ||
        std::any_of(primitive.indices.begin(), primitive.indices.end(), stray) ||
        std::any_of(primitive.positions.begin(), primitive.positions.end(), wild)) {
      throw Error(ErrorKind::usage, place, "the model's triangles are not well formed",
                  "give finite positions, and three indices of them for each triangle");
    }
  }
}

// `asset` is an Asset or a Lod.
SharedModel unfitted_model(const auto& asset, const std::string& place) {
  SharedModel model =
      asset.model ? asset.model : builtin_model(asset.mesh.substr(kBuiltinPrefix.size()));
  check_triangles(*model, place);
  return model;
}

std::vector<LodInfo> lods_of(const Asset& asset, const std::string& place) {
  std::vector<LodInfo> lods;
  for (const Lod& lod : asset.lods) {
    SharedModel model = unfitted_model(lod, fmt::format("{}.lods[{}]", place, lods.size()));
    if (asset.unit_scale.value_or(1) != 1 || asset.rebase.value_or(false)) {
      model = std::make_shared<const Model>(fit_lod(*model, *unfitted_model(asset, place),
                                                    asset.unit_scale.value_or(1),
                                                    asset.rebase.value_or(false)));
    }
    lods.push_back({lod.mesh.empty() && !lod.node.empty() ? asset.mesh : lod.mesh, std::move(model),
                    lod.distance});
  }
  return lods;
}

SharedModel model_of(const Asset& asset, const std::string& place) {
  SharedModel model = unfitted_model(asset, place);
  if (asset.unit_scale.value_or(1) != 1 || asset.rebase.value_or(false)) {
    model = std::make_shared<const Model>(
        fit_model(*model, asset.unit_scale.value_or(1), asset.rebase.value_or(false)));
  }
  return model;
}

template <class T>
std::optional<T> setting(const Asset& asset, const Layer& layer, std::optional<T> Style::*key) {
  return asset.style.*key ? asset.style.*key : layer.style.*key;
}

PoseStyle style_of(const Asset& asset, const Layer& layer, double footprint) {
  const Scale scale = setting(asset, layer, &Style::scale).value_or(Scale{});
  const std::optional<double> cap = setting(asset, layer, &Style::align_max);
  const bool is_turned = (layer.direction && layer.direction->yaw) || layer.arrangement.along;
  const bool whole = layer.surfaces.cover == Cover::whole;
  return {.scale_x = scale.x,
          .scale_y = scale.uniform ? scale.x : scale.y,
          .scale_z = scale.uniform ? scale.x : scale.z,
          .uniform_scale = scale.uniform,
          .yaw = setting(asset, layer, &Style::yaw).value_or(Range{0, is_turned ? 0.0 : 360.0}),
          .tilt = setting(asset, layer, &Style::tilt).value_or(0),
          .align = setting(asset, layer, &Style::align).value_or(cap || whole ? 1 : 0),
          .align_max = cap.value_or(whole ? 180 : 90),
          .y_offset = setting(asset, layer, &Style::y_offset).value_or(Range{}),
          .footprint = footprint,
          .sink = setting(asset, layer, &Style::sink).value_or(true),
          .max_sink = setting(asset, layer, &Style::max_sink)};
}

void warn_of_model(const Asset& asset, const AssetInfo& info, const PoseStyle& style,
                   const std::string& place, Warnings& warnings) {
  constexpr double kLargestPlant = 150;
  constexpr double kSmallestPlant = 0.002;
  const auto [low, high] = info.bounds;
  const double height = high.y - low.y;
  const double size = std::max<double>({height, high.x - low.x, high.z - low.z});
  const double placed_size = size * style.scale_y.max;
  const auto odd = [](double metres) { return metres > kLargestPlant || metres < kSmallestPlant; };
  if (!asset.unit_scale && size > 0 && odd(size) && odd(placed_size)) {
    warnings.push_back(
        {place,
         fmt::format("\"{}\" measures {:.4g} m, so it may not be in metres", info.name, size),
         "give it a \"unit_scale\", such as 0.01 for centimetres"});
  }
  const bool buried = -low.y > 0.35 * height && height > 0.1 * size;
  const bool floating = low.y > 0.1 * size;
  if ((buried || floating) && style.y_offset == Range{}) {
    warnings.push_back(
        {place,
         fmt::format("the lowest point of \"{}\" is {:.3g} m {} its origin, so it {}", info.name,
                     std::abs(low.y), buried ? "below" : "above",
                     buried ? "stands deep in the ground" : "floats"),
         R"(give it "rebase": true, or a "y_offset")"});
  }
}

}  // namespace

void describe_assets(CompiledScene& scene, std::size_t layer) {
  const Layer& settings = scene.recipe.layers[layer];
  std::vector<AssetInfo>& infos = scene.info.layers[layer].assets;
  for (const Asset& asset : settings.assets) {
    const std::string place = scene.place_of_layer(layer, fmt::format("assets[{}]", infos.size()));
    AssetInfo info{.name = asset_name(asset),
                   .mesh = asset.mesh,
                   .cull = setting(asset, settings, &Style::cull),
                   .engine = asset.engine,
                   .collision = setting(asset, settings, &Style::collision).value_or(false),
                   .shadows = setting(asset, settings, &Style::shadows).value_or(true)};
    // Layers that use one model alike share it, so that files hold it once.
    for (std::size_t earlier = 0; earlier <= layer && !info.model; ++earlier) {
      for (std::size_t i = 0; i < scene.info.layers[earlier].assets.size(); ++i) {
        const Asset& other = scene.recipe.layers[earlier].assets[i];
        if (other.model == asset.model && (asset.model || other.mesh == asset.mesh) &&
            other.unit_scale == asset.unit_scale && other.rebase == asset.rebase) {
          info.model = scene.info.layers[earlier].assets[i].model;
        }
      }
    }
    info.model = info.model ? info.model : model_of(asset, place);
    info.bounds = bounds_of(*info.model);
    info.lods = lods_of(asset, place);
    const std::optional<double> given = setting(asset, settings, &Style::footprint);
    const std::optional<Region> base = base_of(settings, info.bounds);
    info.footprint = given  ? *given
                     : base ? footprint_in(*base)
                            : measure_footprint(*info.model, info.bounds);
    warn_of_model(asset, info, style_of(asset, settings, info.footprint), place, scene.warnings);
    infos.push_back(std::move(info));
  }
  describe_drawing(scene, layer);
}

void plan_assets(const CompiledScene& scene, std::size_t layer, LayerPlan& plan) {
  const Layer& settings = scene.recipe.layers[layer];
  for (std::size_t i = 0; i < settings.assets.size(); ++i) {
    const AssetInfo& info = scene.info.layers[layer].assets[i];
    plan.assets.push_back({.name = info.name,
                           .weight = settings.assets[i].weight,
                           .radius = radius_below(*info.model, info.bounds.max.y),
                           .bottom = std::min(info.bounds.min.y, 0.0F),
                           .top = std::max(info.bounds.max.y, 0.0F),
                           .sway = info.model->sway,
                           .base = base_of(settings, info.bounds)});
    plan.styles.push_back(style_of(settings.assets[i], settings, info.footprint));
    plan.largest_footprint =
        std::max(plan.largest_footprint, plan.styles.back().largest_footprint());
  }
}

void plan_cluster_limits(const Layer& layer, LayerPlan& plan) {
  constexpr std::int64_t kDefaultInstances = 4096;
  constexpr double kWantedInstances = 256;
  constexpr Range kDefaultRadius{64, 2048};
  double weights = 0;
  for (const Asset& asset : layer.assets) {
    weights += asset.weight;
  }
  const double density = std::min<double>(plan.density, plan.source->full_density());
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    const ClusterLimits& own = layer.assets[i].style.cluster;
    const ClusterLimits& shared = layer.style.cluster;
    const double asset_density = weights > 0 ? density * layer.assets[i].weight / weights : 0;
    const double radius = std::sqrt(kWantedInstances / std::max(asset_density, 1e-30));
    plan.assets[i].max_instances =
        own.max_instances.value_or(shared.max_instances.value_or(kDefaultInstances));
    plan.assets[i].max_radius = own.max_radius.value_or(
        shared.max_radius.value_or(std::clamp(radius, kDefaultRadius.min, kDefaultRadius.max)));
  }
}

}  // namespace strew
