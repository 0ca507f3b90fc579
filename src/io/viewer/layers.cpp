// The page's models and instances.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "builtin/sculpt.hpp"
#include "io/layout/native.hpp"
#include "io/viewer/page.hpp"
#include "math/bounds.hpp"
#include "math/vector.hpp"
#include "recipe/validate.hpp"
#include "strew/bake.hpp"
#include "strew/io.hpp"

namespace strew::viewer {
namespace {

template <class List, class Value>
bool is_listed(const List& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

// Whether a word of the name, as in "mossy_rocks" or "BigStone02", is of a thing that stands still.
bool names_a_prop(std::string_view name) {
  constexpr std::array<std::string_view, 13> kProps{
      "snag", "rock",  "stone", "boulder", "pebble", "cliff",   "decal",
      "log",  "stump", "fence", "debris",  "prop",   "building"};
  std::string word;
  bool after_capital = false;
  for (const char letter : std::string(name) + " ") {
    const bool capital = letter >= 'A' && letter <= 'Z';
    const bool small = letter >= 'a' && letter <= 'z';
    if (!small && !(capital && after_capital)) {
      if (is_listed(kProps, word) ||
          (word.ends_with('s') && is_listed(kProps, word.substr(0, word.size() - 1)))) {
        return true;
      }
      word.clear();
    }
    if (capital || small) {
      word += capital ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    after_capital = capital;
  }
  return false;
}

// A cone as large as the asset, if that is known.
SharedModel marker(const Bounds& bounds) {
  const float height = bounds.max.y > 0 ? bounds.max.y : 2;
  const float radius = bounds.max.x > bounds.min.x ? (bounds.max.x - bounds.min.x) / 2 : height / 4;
  sculpt::Part cone("marker", {.name = "marker", .base_color = {0.7F, 0.25F, 0.5F, 1}});
  cone.fan(sculpt::ring({}, radius, 6, {0.5F, 0.5F, 0.5F}), {sculpt::up(height)});
  Model model;
  std::move(cone).add_to(model);
  return std::make_shared<const Model>(std::move(model));
}

// Null if the layout has none and names no built-in one.
SharedModel model_of(const AssetInfo& asset) {
  if (asset.model) {
    return asset.model;
  }
  for (const std::string& name : builtin_model_names()) {
    if (asset.mesh == std::string(kBuiltinPrefix) + name ||
        (asset.mesh.empty() && asset.name == name)) {
      return builtin_model(name);
    }
  }
  return nullptr;
}

bool bake_if_leafy(Model& model) {
  const bake::Plant plant = bake::find_parts(model);
  const bool leafy =
      std::any_of(plant.parts.begin(), plant.parts.end(),
                  [](const bake::PlantPart& part) { return !bake::is_wood(part.kind); });
  if (leafy) {
    bake::add_wind(model, plant, {.force = true});
  }
  return leafy;
}

class ModelFiles {
 public:
  ModelFiles(Draft& draft, Warnings& warnings) : draft_(draft), warnings_(warnings) {}

  struct File {
    std::string name;
    bool sways = false;
  };

  const File& file_of(const SharedModel& model, bool sways, const std::string& place) {
    const auto [entry, is_new] = files_.try_emplace({model, sways});
    File& file = entry->second;
    if (is_new) {
      file = {fmt::format("models/{}.glb", files_.size() - 1)};
      Model shown = *model;
      try {
        file.sways = sways && (model->sway > 0 || bake_if_leafy(shown));
      } catch (const Error& error) {
        warnings_.push_back({place, "it stands still: " + error.message().problem, ""});
      }
      write_model(draft_.add(file.name), shown);
    }
    return file;
  }

 private:
  Draft& draft_;
  Warnings& warnings_;
  std::map<std::pair<SharedModel, bool>, File> files_;
};

constexpr double kCellMetres = 256;
constexpr float kTallestTrodden = 2;       // Metres, as in bindings/viewer/plant.glsl.
constexpr std::size_t kFullFile = 30'000;  // Instances.
constexpr std::size_t kMostHeld = 1'000'000;
constexpr std::size_t kMostPlaces = 500'000;

MapPoint centre_of(const Cluster& cluster) {
  const auto& [min, max] = cluster.bounds;
  return {cluster.origin.x + (min.x + max.x) / 2, cluster.origin.z + (min.z + max.z) / 2};
}

Instances cluster_alone(const Instances& batch, const Cluster& cluster, const LayoutInfo& info) {
  const auto cut = [&](const auto& column, std::size_t width = 1) {
    const auto* first = column.data() + cluster.first * width;
    return std::vector(first, first + cluster.count * width);
  };
  Instances alone{{cluster},         cut(batch.positions), cut(batch.rotations),
                  cut(batch.scales), cut(batch.ids),       cut(batch.keys)};
  alone.clusters[0].first = 0;
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    alone.attributes.push_back(cut(batch.attributes[i], info.attributes[i].components));
  }
  return alone;
}

}  // namespace

void Cells::begin(const LayoutInfo& info, const Estimate& /*estimate*/) {
  info_ = info;
  meadow_ = {(info.region.x0 + info.region.x1) / 2, (info.region.z0 + info.region.z1) / 2};
}

void Cells::survey(const Instances& batch, const Cluster& cluster) {
  for (std::size_t i = 0; i < cluster.count; ++i) {
    if ((instances_ + i) % place_step_ == 0) {
      places_.push_back(world_position(batch, cluster, cluster.first + i));
    }
  }
  instances_ += cluster.count;
  if (places_.size() > kMostPlaces) {
    for (std::size_t i = 0; i < places_.size() / 2; ++i) {
      places_[i] = places_[2 * i];
    }
    places_.resize(places_.size() / 2);
    place_step_ *= 2;
  }

  // A few close instances are no meadow, so a cluster counts as at least as wide as the walk.
  constexpr double kWalk = 12;
  const auto& [min, max] = cluster.bounds;
  const double area =
      std::max<double>(max.x - min.x, kWalk) * std::max<double>(max.z - min.z, kWalk);
  const AssetInfo& asset = info_.layers[cluster.layer].assets[cluster.asset];
  const bool low = asset.bounds.max.y * batch.scales[cluster.first].y <= kTallestTrodden;
  const double score = static_cast<double>(cluster.count) / area * (low ? 1 : 1e-3);
  if (score > meadow_score_) {
    meadow_score_ = score;
    meadow_ = centre_of(cluster);
  }
}

void Cells::write(const Instances& batch) {
  for (const Cluster& cluster : batch.clusters) {
    survey(batch, cluster);
    const MapPoint centre = centre_of(cluster);
    Instances& cell = waiting_[{cluster.layer, std::floor(centre.z / kCellMetres),
                                std::floor(centre.x / kCellMetres)}];
    append(cell, cluster_alone(batch, cluster, info_));
    held_ += cluster.count;
    if (cell.positions.size() >= kFullFile) {
      flush(cell);
    }
  }
  if (held_ > kMostHeld) {
    finish();
  }
}

void Cells::finish() {
  for (auto& [place, cell] : waiting_) {
    flush(cell);
  }
  waiting_.clear();
}

void Cells::flush(Instances& cell) {
  if (cell.clusters.empty()) {
    return;
  }
  const Point inside = world_position(cell, cell.clusters[0], 0);
  File file{fmt::format("cells/{}.strew", files_.size()), cell.clusters[0].layer,
            cell.positions.size(), inside, inside};
  for (const Cluster& cluster : cell.clusters) {
    file.min = min_each(file.min, cluster.origin + to_point(cluster.bounds.min));
    file.max = max_each(file.max, cluster.origin + to_point(cluster.bounds.max));
  }
  const std::unique_ptr<Sink> sink = open_native_layout(draft_.add(file.name));
  sink->begin(info_, {});
  sink->write(cell);
  sink->finish();
  held_ -= file.instances;
  files_.push_back(std::move(file));
  cell = {};
}

Json Cells::files() const {
  Json json = Json::array();
  for (const auto& [name, layer, instances, min, max] : files_) {
    json.push_back({{"url", name},
                    {"instances", instances},
                    {"layers", Json::array({layer})},
                    {"bounds", {min.x, min.y, min.z, max.x, max.y, max.z}}});
  }
  return json;
}

Json write_assets(const LayoutInfo& info, const std::vector<std::string>& still_layers,
                  Draft& draft, Warnings& warnings) {
  ModelFiles files(draft, warnings);
  Json layers = Json::array();
  for (const LayerInfo& layer : info.layers) {
    Json assets = Json::array();
    for (const AssetInfo& asset : layer.assets) {
      const std::string place = fmt::format("layer \"{}\", asset \"{}\"", layer.name, asset.name);
      const SharedModel model = model_of(asset);
      if (!model) {
        warnings.push_back({place, "the layout does not hold its model, so cones stand for it",
                            "give the recipe too, with --recipe"});
      }
      const std::string_view mesh_file =
          std::string_view(asset.mesh).substr(asset.mesh.find_last_of("/\\") + 1);
      const bool prop = names_a_prop(fmt::format("{} {} {}", layer.name, asset.name, mesh_file));
      const bool sways =
          model && !is_listed(still_layers, layer.name) && (model->sway > 0 || !prop);
      const SharedModel shown = model ? model : marker(asset.bounds);
      const ModelFiles::File& file = files.file_of(shown, sways, place);
      assets.push_back({{"model", file.name},
                        {"height", json_float(bounds_of(*shown).max.y)},
                        {"sways", file.sways}});
      if (asset.cull) {
        assets.back()["cull"] = {asset.cull->min, asset.cull->max};
      }
    }
    layers.push_back({{"name", layer.name}, {"assets", assets}});
  }
  return layers;
}

}  // namespace strew::viewer
