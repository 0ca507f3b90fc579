#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/names.hpp"
#include "collide/collide.hpp"
#include "math/vector.hpp"
#include "place/place.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"
#include "scene/fitting.hpp"
#include "scene/planner.hpp"
#include "strew/runtime.hpp"

namespace strew {
namespace {

// What does not sink needs no base to stand on, and keeps room for all that is near the ground.
double measure_footprint(const Asset& asset, const Layer& layer, const AssetInfo& info) {
  const double ground = std::max(info.bounds.min.y, 0.0F);
  return is_builtin(asset) || is_seated_by_hand(asset, layer)
             ? radius_below(*info.model, foot_level(info.bounds, ground))
             : find_base(*info.model, ground).radius;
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

// The `align` that the recipe gives or implies; none if the model's shape decides.
std::optional<double> given_align(const Asset& asset, const Layer& layer) {
  if (const std::optional<double> align = setting(asset, layer, &Style::align)) {
    return align;
  }
  const bool aligns =
      setting(asset, layer, &Style::align_max) || layer.surfaces.cover == Cover::whole;
  return aligns ? std::optional(1.0) : std::nullopt;
}

// As a log is, and not a fence.
bool is_long(const Bounds& bounds) {
  const Vec3 size = bounds.max - bounds.min;
  const float width = std::min(size.x, size.z);
  return std::max(size.x, size.z) >= 2.5F * width && size.y <= 2.5F * width;
}

// None for a patch of blades or cards.
std::optional<Lying> lying_of(const AssetInfo& info, double depth) {
  const auto [low, high] = info.bounds;
  if (low.x == high.x || low.z == high.z || info.footprint == 0 ||
      find_base(*info.model, std::max(low.y, 0.0F)).only_sheets) {
    return std::nullopt;
  }
  const MapPoint corner{std::max(-low.x, high.x), std::max(-low.z, high.z)};
  return Lying{
      {low.x, low.z, high.x, high.z}, length(corner) / info.footprint, depth, is_long(info.bounds)};
}

// The sinking that would bury a model from a file in a layer that rests. A log spans dips instead.
std::optional<double> depth_at_rest(const Asset& asset, const Layer& layer, const AssetInfo& info) {
  const bool guarded = layer.arrangement.rest && !is_generated(asset) && !asset.assembly &&
                       !is_long(info.bounds) && !setting(asset, layer, &Style::sink);
  return guarded ? std::optional(choose_align(*info.model, info.footprint).burying_depth)
                 : std::nullopt;
}

// For a style that has no `align` of its own.
void measure_align(const Asset& asset, const Layer& layer, const AssetInfo& info,
                   PoseStyle& style) {
  if (is_generated(asset)) {
    return;
  }
  if (const std::optional<double> given = given_align(asset, layer)) {
    style.align = *given;
  } else if (layer.arrangement.rest) {
    if (is_long(info.bounds) && !setting(asset, layer, &Style::sink)) {
      style.lying = lying_of(info, choose_align(*info.model, info.footprint).burying_depth);
    }
  } else if (!is_seated_by_hand(asset, layer)) {
    const double width = std::max(style.scale_x.max, style.scale_z.max);
    const SlopeSeat seat = choose_align(*info.model, info.footprint,
                                        style.uniform_scale ? 1 : width / style.scale_y.min);
    style.align = seat.align;
    style.align_is_measured = seat.align > 0;
    style.burying_depth = seat.align == 1 ? std::optional(seat.burying_depth) : std::nullopt;
    if (seat.align == 1 && style.sink && !style.max_sink &&
        2 * info.footprint >= info.bounds.max.y) {
      style.lying = lying_of(info, seat.burying_depth);
    }
  }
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
          .align = given_align(asset, layer).value_or(0),
          .align_max = cap.value_or(whole ? 180 : 90),
          .y_offset = setting(asset, layer, &Style::y_offset).value_or(Range{}),
          .footprint = footprint,
          .sink = setting(asset, layer, &Style::sink).value_or(true),
          .max_sink = setting(asset, layer, &Style::max_sink)};
}

// Layers that use one model alike share it, so that files hold it once.
SharedModel shared_model(const CompiledScene& scene, const Asset& asset, SharedModel fitted) {
  for (std::size_t layer = 0; layer < scene.info.layers.size(); ++layer) {
    const std::vector<AssetInfo>& infos = scene.info.layers[layer].assets;
    for (std::size_t i = 0; i < infos.size(); ++i) {
      const Asset& other = scene.recipe.layers[layer].assets[i];
      if (other.model == asset.model && (asset.model || other.mesh == asset.mesh) &&
          infos[i].model->fit == fitted->fit) {
        return infos[i].model;
      }
    }
  }
  return fitted;
}

CollisionShape collision_of(const Asset& asset, const Layer& layer, const Model& model) {
  return setting(asset, layer, &Style::collision).value_or(model.collision != nullptr).shape;
}

void describe_collision(const CompiledScene& scene, CollisionShape shape, const std::string& place,
                        AssetInfo& info) {
  info.collision = shape != CollisionShape::none;
  if (!info.collision) {
    return;
  }
  if (shape == CollisionShape::file && !info.model->collision) {
    throw Error(
        ErrorKind::usage, place,
        fmt::format("\"{}\" has no collision shape in its file", info.name),
        R"(give it "collision": true to have one fitted, or add a node named like UCX_NAME or NAME-colonly)");
  }
  // Assets that share a model share its shape, so that files hold it once.
  for (std::size_t layer = 0; layer < scene.info.layers.size(); ++layer) {
    const Layer& settings = scene.recipe.layers[layer];
    const std::vector<AssetInfo>& others = scene.info.layers[layer].assets;
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (others[i].model == info.model && others[i].name == info.name &&
          collision_of(settings.assets[i], settings, *info.model) == shape) {
        info.colliders = others[i].colliders;
        info.collision_mesh = others[i].collision_mesh;
        return;
      }
    }
  }
  collide::Fit fit =
      collide::fit_collision(*info.model, shape, {info.name, asset_name({.mesh = info.mesh})});
  info.colliders = std::move(fit.colliders);
  info.collision_mesh = std::move(fit.mesh);
}

}  // namespace

void describe_assets(CompiledScene& scene, std::size_t layer) {
  const Layer& settings = scene.recipe.layers[layer];
  std::vector<AssetInfo>& infos = scene.info.layers[layer].assets;
  for (const Asset& asset : settings.assets) {
    const std::string place = scene.place_of_layer(layer, fmt::format("assets[{}]", infos.size()));
    const Asset fitted = fitted_asset(asset, settings, place, scene.warnings);
    AssetInfo info{.name = asset_name(asset),
                   .mesh = asset.mesh,
                   .model = shared_model(scene, asset, fitted.model),
                   .cull = setting(asset, settings, &Style::cull),
                   .engine = asset.engine,
                   .shadows = setting(asset, settings, &Style::shadows).value_or(true)};
    info.bounds = bounds_of(*info.model);
    describe_collision(scene, collision_of(asset, settings, *info.model), place, info);
    for (const Lod& lod : fitted.lods) {
      info.lods.push_back(
          {lod.mesh.empty() && (!lod.node.empty() || asset.lods.empty()) ? asset.mesh : lod.mesh,
           lod.model, lod.distance, lod.model->impostor});
    }
    const std::optional<double> given = setting(asset, settings, &Style::footprint);
    const std::optional<Region> base = base_of(settings, info.bounds);
    info.footprint = given  ? *given
                     : base ? footprint_in(*base)
                            : measure_footprint(asset, settings, info);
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
    AssetPlan& asset = plan.assets.back();
    asset.crown = setting(settings.assets[i], settings, &Style::crown).value_or(asset.radius);
    asset.seed = settings.assets[i].seed.value_or(info.name);
    plan.styles.push_back(style_of(settings.assets[i], settings, info.footprint));
    plan.styles.back().burying_depth = depth_at_rest(settings.assets[i], settings, info);
    plan.largest_footprint =
        std::max(plan.largest_footprint, plan.styles.back().largest_footprint());
  }
  // Instances whose asset an edit replaced keep their style, but lean as their new model needs.
  const SharedLayerEdits edits = edits_of(scene, layer);
  for (std::size_t i = 0; i < settings.assets.size(); ++i) {
    const std::size_t drawn = i < edits->assets.size() ? edits->assets[i].value_or(i) : i;
    if (!given_align(settings.assets[i], settings)) {
      measure_align(settings.assets[drawn], settings, scene.info.layers[layer].assets[drawn],
                    plan.styles[i]);
    }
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

bool has_lightmap_uvs(const Model& model) {
  return std::all_of(model.primitives.begin(), model.primitives.end(), [&](const Primitive& part) {
    const VertexAttribute* first = find_named(part.attributes, "TEXCOORD_0");
    const VertexAttribute* second = find_named(part.attributes, "TEXCOORD_1");
    // Baking wind fills a missing second set with a copy of the first.
    const bool filler = model.sway > 0 && first && second && first->values == second->values;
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
