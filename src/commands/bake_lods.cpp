// bake lods.

#include <fmt/format.h>

#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/lods/levels.hpp"
#include "recipe/layer_keys.hpp"
#include "strew/io.hpp"

namespace strew::command {
namespace {

class BakeLodsCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("input", input_, {"A .glb or .gltf model"}, {"FILE", Use::argument});
    visit("output", output_, {"A .glb or .gltf file"}, {"FILE", Use::required});
    visit("levels", options_.levels,
          {"The most coarser meshes", "", between(1, lods::kMostMeshes)});
    visit("impostor", options_.impostor, {"End with an impostor, or with crossed cards"});
    visit("impostor_size", options_.impostor_size,
          {"The side of its atlas", "", between(256, 4096)}, {"TEXELS"});
    visit("wood", options_.wood, {"Materials and nodes with this in their names are wood"});
    visit("leaves", options_.leaves, {"Those with this in their names are leaves"});
    declare_outside_files(visit);
  }

  void run() override {
    refuse_builtin(input_);
    refuse_overwriting(output_, model_files(input_));
    options_.control = control_;
    Warnings warnings;
    const std::vector<PlantLods> plants =
        bake_lods_file(input_, output_, options_, allow_outside_files_, warnings);
    warn(warnings);
    Json json{{"output", path_text(output_)}, {"plants", Json::array()}};
    std::string text;
    for (const PlantLods& plant : plants) {
      json["plants"].push_back(describe_plant(plant, text));
    }
    report(json, text);
  }

  static Json describe_plant(const PlantLods& plant, std::string& text) {
    Json json{{"name", plant.name}};
    std::vector<Names> rows{{"Node", "Triangles", "Error"}};
    for (std::size_t i = 0; i <= plant.baked.levels.size(); ++i) {
      const Model& level = i == 0 ? *plant.model : *plant.baked.levels[i - 1];
      const std::string node = fmt::format("{}_LOD{}", plant.name, i);
      json["levels"].push_back({{"node", node},
                                {"triangles", lods::triangle_count(level)},
                                {"error", json_float(static_cast<float>(level.lod_error))},
                                {"impostor", level.impostor}});
      rows.push_back({node, std::to_string(lods::triangle_count(level)),
                      fmt::format("{:.2g}", level.lod_error)});
    }
    text += table(rows, {11, 9});
    if (!plant.baked.limit.empty()) {
      json["limit"] = plant.baked.limit;
    }
    if (!plant.baked.limit.empty() && !plant.baked.levels.empty()) {
      text += fmt::format("There is no coarser mesh, since {}.\n", printable(plant.baked.limit));
    }
    return json;
  }

  Path input_, output_;
  LodOptions options_;
};

}  // namespace

void add_lod_commands(Registry& registry) {
  add<BakeLodsCommand>(registry, "bake lods", "Make coarser levels of detail of a model");
}

}  // namespace strew::command
