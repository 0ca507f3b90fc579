// obstacles: what stands in a walker's way, for a navigation mesh.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "commands/handler.hpp"
#include "io/file/files.hpp"

namespace strew::command {
namespace {

class ObstaclesCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("output", output_, {"Triangles as an .obj, or upright cylinders as a .csv"},
          {.use = Use::required});
    declare_region(visit);
    visit("layer", options_.layers, {"Only this layer"}, {"LAYER"});
    visit("agent_height", agent_height_,
          {"What is higher over an instance's foot is in nobody's way"}, {"METRES"});
  }

  void run() override {
    refuse_overwriting(output_, inputs());
    const std::unique_ptr<Sink> sink = open_obstacles(output_, agent_height_, axes_.space);
    const Scene scene = load_scene({}, region());
    check_layer_names(scene.recipe(), options_.layers, "--layer");
    options_.layers = solid_layers(scene);
    options_.region = region();
    options_.control = control_;
    const Report placed = scatter(scene, *sink, options_);
    warn(placed.warnings);
    std::uint64_t instances = 0;
    for (const LayerReport& layer : placed.layers) {
      instances += layer.instances;
    }
    report({{"output", path_text(output_)}, {"layers", options_.layers}, {"instances", instances}},
           printable(fmt::format("wrote {}: what is solid among the {} instances of {}",
                                 path_text(output_), instances, fmt::join(options_.layers, ", "))) +
               "\n");
  }

  [[nodiscard]] Names solid_layers(const Scene& scene) const {
    Names names;
    for (std::size_t i = 0; i < scene.info().layers.size(); ++i) {
      const LayerInfo& layer = scene.info().layers[i];
      const bool named = std::ranges::count(options_.layers, layer.name) > 0;
      const bool wanted = options_.layers.empty() ? scene.recipe().layers[i].output : named;
      if (wanted && std::ranges::any_of(layer.assets, &AssetInfo::collision)) {
        names.push_back(layer.name);
      }
    }
    if (names.empty()) {
      refuse(options_.layers.empty() ? path_text(recipe_) : "--layer", "nothing in it is solid",
             R"(give trees and rocks "collision": true)");
    }
    return names;
  }

  Path output_;
  ScatterOptions options_;
  double agent_height_ = 2;
};

}  // namespace

void add_obstacle_commands(Registry& registry) {
  add<ObstaclesCommand>(
      registry, "obstacles",
      "Write trunks and other solid instances as obstacles for a navigation mesh");
}

}  // namespace strew::command
