#include "io/viewer/assets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "builtin/sculpt.hpp"
#include "recipe/layer_names.hpp"
#include "recipe/validate.hpp"
#include "strew/bake/wind.hpp"
#include "strew/io/models.hpp"

namespace strew::viewer {
namespace {

template <class List, class Value>
bool holds(const List& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

// Whether a word of the name, as in "mossy_rocks" or "BigStone02", is of a thing that stands still.
bool sounds_inert(std::string_view name) {
  constexpr std::array<std::string_view, 12> kInert{"rock",  "stone",  "boulder", "pebble",
                                                    "cliff", "decal",  "log",     "stump",
                                                    "fence", "debris", "prop",    "building"};
  std::string word;
  bool after_capital = false;
  for (const char letter : std::string(name) + " ") {
    const bool capital = letter >= 'A' && letter <= 'Z';
    const bool small = letter >= 'a' && letter <= 'z';
    if (!small && !(capital && after_capital)) {
      if (holds(kInert, word) ||
          (word.ends_with('s') && holds(kInert, word.substr(0, word.size() - 1)))) {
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

}  // namespace

void check_still_layers(const LayoutInfo& info, const std::vector<std::string>& still_layers) {
  for (const std::string& name : still_layers) {
    index_of_layer(info.layers, name, "still layers");
  }
}

void write_assets(const LayoutInfo& info, const std::vector<std::string>& still_layers,
                  Draft& draft, JsonWriter& json, Warnings& warnings) {
  ModelFiles files(draft, warnings);
  json.begin_array();
  for (const LayerInfo& layer : info.layers) {
    json.begin_object().member("name", layer.name).key("assets").begin_array();
    for (const AssetInfo& asset : layer.assets) {
      const std::string place = fmt::format("layer \"{}\", asset \"{}\"", layer.name, asset.name);
      const SharedModel model = model_of(asset);
      if (!model) {
        warnings.push_back({place, "the layout does not hold its model, so cones stand for it",
                            "give the recipe too, with --recipe"});
      }
      const std::string_view mesh_file =
          std::string_view(asset.mesh).substr(asset.mesh.find_last_of("/\\") + 1);
      const bool inert = sounds_inert(fmt::format("{} {} {}", layer.name, asset.name, mesh_file));
      const bool sways = model && !holds(still_layers, layer.name) && (model->sway > 0 || !inert);
      const SharedModel shown = model ? model : marker(asset.bounds);
      const ModelFiles::File& file = files.file_of(shown, sways, place);
      const float height = bounds_of(*shown).max.y;
      json.begin_object().member("model", file.name).member("height", height);
      json.member("sways", file.sways);
      if (asset.cull) {
        json.key("cull").numbers({asset.cull->min, asset.cull->max});
      }
      json.end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

}  // namespace strew::viewer
