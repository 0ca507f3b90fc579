// strew bake wind: adds wind colours and pivots to a plant.

#include <algorithm>

#include "plant_jobs.hpp"

namespace strew::cli::bake_wind_command {
namespace {

void choose_pivots(const Arguments& arguments, bake::WindLayout& layout) {
  layout.pivot_uvs = !arguments.has("--pivots");
  for (const std::string& list : arguments.texts("--pivots")) {
    for (std::size_t from = 0, to = 0; from <= list.size(); from = to + 1) {
      to = std::min(list.find(',', from), list.size());
      const Arguments one({{"--pivots", {list.substr(from, to - from)}}});
      const auto form = one.choice("--pivots", {"uv", "color", "painter", "none"});
      layout.pivot_uvs = layout.pivot_uvs || form == 0U;
      layout.pivot_colors = layout.pivot_colors || form == 1U;
      layout.pivot_painter = layout.pivot_painter || form == 2U;
    }
  }
}

int run(const Arguments& arguments) {
  WindFileOptions wind{bake::wind_preset(arguments.text("--preset", "strew"))};
  wind.layout.into = static_cast<bake::WindColors>(
      arguments.choice("--into", {"color1", "color0", "uv"}).value_or(0));
  wind.layout.uv = static_cast<int>(arguments.whole("--uv", 0, 16).value_or(2));
  wind.layout.force = arguments.has("--force");
  choose_pivots(arguments, wind.layout);
  wind.pivots_in_model_space = arguments.choice("--pivot-space", {"mesh", "model"}) == 1U;
  wind.unit_scale = unit_scale(arguments);
  return bake_plants(arguments, [&](const auto& input, const auto& output, PlantFileOptions options,
                                    Warnings& warnings) {
    options.plant.occlusion = arguments.has("--occlusion");
    return bake_wind_file(input, output, options, wind, warnings);
  });
}

const Registration registration(
    {"bake wind", "Add wind colours and pivots to a plant",
     with_plant_options(
         {{"--preset", "NAME", "Channel order: strew (default), crysis, unity-tree or unity-grass"},
          {"--into", "PLACE",
           "The colours' place beside the UV sets: color1 (default), color0 or uv"},
          {"--uv", "N", "The first UV set to fill (default 2)"},
          {"--pivots", "FORM,...", "Any of uv (default), color and painter, or none",
           Use::repeated},
          {"--pivot-space", "SPACE", "mesh (default), or model for importers that flatten nodes"},
          {"--occlusion", "", "Bake ambient occlusion into alpha"},
          {"--force", "", "Overwrite colours or UV sets that are in the way"}}),
     run});

}  // namespace
}  // namespace strew::cli::bake_wind_command
