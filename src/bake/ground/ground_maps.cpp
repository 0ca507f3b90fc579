// Scatters once to learn how far each layer's plants reach, and then again for each tile, so that
// memory does not grow with their number.
#include "bake/ground/ground_maps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "bake/ground/tile.hpp"
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "math/models.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::bake {
namespace {

constexpr int kTilePixels = 128;
constexpr double kWidestReach = 600;  // Metres from which a plant can mark the ground.

// By the last telling word, so that a "stone_pine" is a plant.
bool is_named_as_plant(const std::string& name) {
  constexpr std::array<std::string_view, 17> kThings{
      "rock",  "stone", "boulder", "cliff", "fence", "wall",  "building", "house", "tower",
      "pylon", "pole",  "post",    "lamp",  "tent",  "decal", "prop",     "debris"};
  constexpr std::array<std::string_view, 12> kPlants{"tree",  "pine",  "oak",  "elm",
                                                     "maple", "birch", "palm", "bush",
                                                     "shrub", "plant", "rose", "flower"};
  return find_last_word(name, kThings) <= find_last_word(name, kPlants);
}

struct GroundAsset {
  const Silhouettes* views = nullptr;  // Null if there is nothing to draw.
  bool is_plant = false;
  GroundMap* species = nullptr;
};

struct GroundLayer {
  std::vector<GroundAsset> assets;
  bool has_instances = false;
  double reach = 0, shadow = 0;  // From an instance's origin, in metres.
};

void choose_pixels(GroundMaps& maps, const GroundOptions& options) {
  const MapPoint size{maps.region.x1 - maps.region.x0, maps.region.z1 - maps.region.z0};
  const double longer = std::max(size.x, size.z);
  int quads = 256;
  while (quads < 2048 && longer / quads > 0.5) {
    quads *= 2;
  }
  const double spacing = options.columns > 1 ? size.x / (options.columns - 1)
                         : options.rows > 1  ? size.z / (options.rows - 1)
                                             : longer / quads;
  const auto side = [&](int given, double metres) {
    const double pixels = given != 0 ? given : std::max(std::floor(metres / spacing + 1.5), 2.0);
    if (pixels < 2 || pixels > kMostGroundPixels) {
      throw Error(ErrorKind::usage, "pixels", fmt::format("a side would have {:.0f}", pixels),
                  fmt::format("keep each from 2 to {}", kMostGroundPixels));
    }
    return static_cast<int>(pixels);
  };
  maps.columns = side(options.columns, size.x);
  maps.rows = side(options.rows, size.z);
}

class GroundBaker {
 public:
  GroundBaker(const Scene& scene, const GroundOptions& options)
      : scene_(scene),
        options_(options),
        tint_(index_named(scene.info().attributes, "tint")),
        layers_(scene.info().layers.size()) {
    const double level = portable::cos_degrees(options.sun_elevation);
    sun_ = {level * portable::sin_degrees(options.sun_bearing),
            portable::sin_degrees(options.sun_elevation),
            -level * portable::cos_degrees(options.sun_bearing)};
    const Region& terrain = scene.info().region;
    maps_.region = options.scatter.region.value_or(terrain);
    const Region& region = maps_.region;
    if (!(std::max(region.x0, terrain.x0) < std::min(region.x1, terrain.x1) &&
          std::max(region.z0, terrain.z0) < std::min(region.z1, terrain.z1))) {
      throw Error(ErrorKind::usage, "region", "there is no ground in it",
                  "choose a region on the terrain");
    }
    choose_pixels(maps_, options);
    maps_.canopy.resize(static_cast<std::size_t>(maps_.columns) * maps_.rows);
    maps_.shadow = maps_.litter = maps_.canopy;
    maps_.color.resize(4 * maps_.canopy.size());
  }

  void read_models(const std::function<Paints(const Model&)>& paints_of) {
    const std::vector<std::string>& wanted = options_.scatter.layers;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const LayerInfo& layer = scene_.info().layers[i];
      const bool drawn = wanted.empty() || std::ranges::count(wanted, layer.name) > 0;
      for (const AssetInfo& asset : layer.assets) {
        GroundAsset& own = layers_[i].assets.emplace_back();
        if (drawn && asset.model && length(asset.bounds.max - asset.bounds.min) > 1e-6F) {
          auto& views = silhouettes_[asset.model.get()];
          views = views ? std::move(views)
                        : std::make_unique<Silhouettes>(*asset.model, paints_of(*asset.model));
          own = {views.get(), is_named_as_plant(asset.name)};
        }
      }
    }
  }

  void survey() {
    ScatterOptions around = options_.scatter;
    around.region = around.region ? grown(*around.region, kWidestReach) : around.region;
    around.control = share_of_run(0, 0.1);
    const auto measure = [&](const Instances& batch) {
      const StandardArithmetic arithmetic;
      for_each_plant(batch, [&](const Standing& plant, const Cluster& cluster, Point origin) {
        GroundLayer& layer = layers_[cluster.layer];
        layer.has_instances = true;
        layer.reach = std::max(layer.reach,
                               length(plant.centre - origin) + (1 + kLitterSpread) * plant.radius);
        if (GroundAsset& asset = layer.assets[cluster.asset]; is_canopy(asset, plant)) {
          layer.shadow = std::max(layer.shadow, longest_shadow(plant, sun_));
          if (asset.species == nullptr) {
            asset.species =
                &maps_.species[scene_.info().layers[cluster.layer].assets[cluster.asset].name];
            asset.species->resize(maps_.canopy.size());
          }
        }
      });
    };
    maps_.warnings = scatter(scene_, measure, around).warnings;
  }

  GroundMaps draw() && {
    const int across = (maps_.columns + kTilePixels - 1) / kTilePixels;
    const int tiles = across * ((maps_.rows + kTilePixels - 1) / kTilePixels);
    parallel_for(tiles, share_of_run(0.1, 1), [&](std::size_t tile, std::size_t /*worker*/) {
      const int column = static_cast<int>(tile) % across * kTilePixels;
      const int row = static_cast<int>(tile) / across * kTilePixels;
      draw_tile({column, row, std::min(kTilePixels, maps_.columns - column),
                 std::min(kTilePixels, maps_.rows - row)});
    });
    return std::move(maps_);
  }

 private:
  [[nodiscard]] Control share_of_run(double from, double to) const {
    Control control = options_.scatter.control;
    if (control.progress) {
      control.progress = [this, from, to](double share) {
        return options_.scatter.control.progress(from + (to - from) * share);
      };
    }
    return control;
  }

  [[nodiscard]] bool is_canopy(const GroundAsset& asset, const Standing& plant) const {
    return asset.is_plant && plant.height >= options_.min_height;
  }

  template <class Visit>
  void for_each_plant(const Instances& batch, const Visit& visit) const {
    const bool tinted =
        tint_ < batch.attributes.size() && scene_.info().attributes[tint_].components == 3;
    for (const Cluster& cluster : batch.clusters) {
      check_cancelled();
      const Silhouettes* views = layers_[cluster.layer].assets[cluster.asset].views;
      for (std::size_t i = cluster.first; views != nullptr && i < cluster.first + cluster.count;
           ++i) {
        Standing plant(*views, batch, cluster, i);
        if (tinted) {
          const float* tint = &batch.attributes[tint_][3 * i];
          plant.tint = {tint[0], tint[1], tint[2]};
        }
        if (plant.scale.x * plant.scale.y * plant.scale.z != 0) {
          visit(plant, cluster, world_position(batch, cluster, i));
        }
      }
    }
  }

  void draw_tile(const Window& window) {
    const StandardArithmetic arithmetic;
    GroundTile tile(scene_, maps_, window, sun_);
    const auto add = [&](const Instances& batch) {
      for_each_plant(batch, [&](const Standing& plant, const Cluster& cluster, Point /*origin*/) {
        const GroundAsset& asset = layers_[cluster.layer].assets[cluster.asset];
        tile.add(plant, is_canopy(asset, plant) ? asset.species : nullptr);
      });
    };
    const Region& terrain = scene_.info().region;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const Region own = grown(tile.area(), layers_[i].reach);
      const Point shift = normalized(Point{sun_.x, 0, sun_.z}) * layers_[i].shadow;
      const Region region =
          hull(own, {own.x0 + shift.x, own.z0 + shift.z, own.x1 + shift.x, own.z1 + shift.z});
      if (layers_[i].has_instances && touch(grown(region, -kPositionStep), terrain)) {
        scatter(scene_, add,
                {.region = region,
                 .layers = {scene_.info().layers[i].name},
                 .control = {1, {}, options_.scatter.control.max_instances}});
      }
    }
    tile.finish();
  }

  const Scene& scene_;
  const GroundOptions& options_;
  std::size_t tint_;
  Point sun_;
  GroundMaps maps_;
  std::map<const Model*, std::unique_ptr<Silhouettes>> silhouettes_;
  std::vector<GroundLayer> layers_;
};

}  // namespace

GroundMaps bake_ground(const Scene& scene, const std::function<Paints(const Model&)>& paints_of,
                       const GroundOptions& options) {
  const StandardArithmetic arithmetic;
  GroundBaker baker(scene, options);
  baker.read_models(paints_of);
  baker.survey();
  return std::move(baker).draw();
}

}  // namespace strew::bake
