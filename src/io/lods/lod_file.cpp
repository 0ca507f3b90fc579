// A file's plants with their levels, under the names that engines and Strew itself look for.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "io/gltf/document.hpp"
#include "io/gltf/units.hpp"
#include "io/lods/levels.hpp"
#include "scene/fitting.hpp"

namespace strew {
namespace lods {
namespace {

// "oak_LOD0" gives "oak".
std::string without_level(std::string name) {
  const std::string given = name;
  while (bake::lod_in_name(name) >= 0) {
    name.pop_back();
  }
  if (name != given) {
    name.erase(name.find_last_of("lL"));
    name.erase(name.find_last_not_of("_-. ") + 1);
  }
  return name.empty() ? "model" : name;
}

// Takes COLOR_0 for data, which every level carries unchanged.
BakedLods bake_untinted(const Model& model, const LodOptions& options) {
  Model marked = model;
  marked.wind_attributes.emplace_back("COLOR_0");
  BakedLods baked = bake_lods(marked, options);
  for (SharedModel& level : baked.levels) {
    level = as_level_of(model, *level);
  }
  return baked;
}

// An impostor is a picture, which no later key can stand up or rid of a false tint.
BakedLods bake_plant(const Model& model, const std::vector<Message>& doubts,
                     const std::string& file, LodOptions options) {
  const bool doubts_colors = std::ranges::any_of(doubts, [](const Message& one) {
    return one.fix.find("vertex_colors") != std::string::npos;
  });
  std::string doubt;
  if (options.impostor != ImpostorKind::none && triangle_count(model) > 0) {
    if (choose_fit(model, {.mesh = file}, {}).fit.up != UpAxis::y) {
      doubt = "it seems to be Z-up";
    } else if (doubts_colors) {
      doubt = "its COLOR_0 may be no tint";
    }
  }
  options.impostor = doubt.empty() ? options.impostor : ImpostorKind::none;
  BakedLods baked = doubts_colors ? bake_untinted(model, options) : bake_lods(model, options);
  if (!doubt.empty()) {
    baked.no_impostor =
        fmt::format(R"({}, which only bake impostor and "lods": "auto" can be told about)", doubt);
  }
  return baked;
}

void write_plant(gltf::FileWriter& file, const PlantLods& plant) {
  const auto add = [&](const Model& model, const std::string& name) {
    Json node{{"name", name}, {"mesh", gltf::write_mesh(file, model, name)}};
    if (model.lod_error > 0) {
      node["extras"][gltf::kLodErrorExtras] = json_float(static_cast<float>(model.lod_error));
    }
    file.add_root(json_text(node));
  };
  add(*plant.model, fmt::format("{}_LOD0", plant.name));
  for (std::size_t i = 0; i < plant.baked.levels.size(); ++i) {
    add(*plant.baked.levels[i], fmt::format("{}_LOD{}", plant.name, i + 1));
  }
  if (plant.model->collision) {
    add(*plant.model->collision, fmt::format("UCX_{}_00", plant.name));
  }
}

// What the input says of its baked wind, which loading has moved into the model's space.
Json wind_extras(const std::vector<PlantLods>& plants) {
  Json wind = gltf::lookup(plants[0].model->source->document->json, "extras", gltf::kWindExtras);
  if (!wind.is_object()) {
    return {};
  }
  double reach = 0;
  for (const PlantLods& plant : plants) {
    reach = std::max(reach, plant.model->sway);
    for (const SharedModel& level : plant.baked.levels) {
      reach = std::max(reach, level->sway);
    }
  }
  wind["pivot_space"] = "model";
  wind["reach"] = json_float(static_cast<float>(reach));
  return {{gltf::kWindExtras, std::move(wind)}};
}

}  // namespace
}  // namespace lods

std::vector<PlantLods> bake_lods_file(const std::filesystem::path& input,
                                      const std::filesystem::path& output,
                                      const LodOptions& options, bool allow_outside_files,
                                      Warnings& warnings) {
  gltf::FileWriter file(output);
  const ModelOptions reading{.allow_outside_files = allow_outside_files};
  const gltf::LoadedPlants loaded = gltf::load_plants(input, reading, {}, warnings);
  for (const Message& doubt : loaded.doubts) {
    warnings.push_back(
        {doubt.place, doubt.problem, R"(if so, use "lods": "auto" in a recipe, and )" + doubt.fix});
  }
  std::vector<PlantLods> plants;
  for (const gltf::LoadedPlant& one : loaded.plants) {
    const std::string name =
        lods::without_level(one.name.empty() ? path_text(input.stem()) : one.name);
    plants.push_back(
        {name, one.model, lods::bake_plant(*one.model, loaded.doubts, path_text(input), options)});
    const std::string place =
        loaded.plants.size() > 1 ? fmt::format("{}: {}", path_text(input), name) : path_text(input);
    if (!one.model->lods.empty()) {
      warnings.push_back(
          {place, "the output has new levels in the place of those that it came with", ""});
    }
    for (const Message& shortfall : lods::shortfalls(plants.back().baked)) {
      warnings.push_back({place, shortfall.problem, shortfall.fix});
    }
    lods::write_plant(file, plants.back());
  }
  file.finish(gltf::extras_with_unit(*plants[0].model, lods::wind_extras(plants)));
  return plants;
}

}  // namespace strew
