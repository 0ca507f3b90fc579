// strew bake density: a layer's wanted density as an image that can serve as a mask.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "console.hpp"
#include "coordinates.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"
#include "strew/editor.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/rasters.hpp"

namespace strew::cli::bake_density_command {
namespace {

DensityMapOptions options_from(const Arguments& arguments) {
  DensityMapOptions options{.region = region_from(arguments)};
  const std::vector<double> size = arguments.numbers("--pixels", 1, 2);
  for (const double side : size) {
    if (side < 2 || side > 16385 || side != std::floor(side)) {
      throw Error(ErrorKind::usage, "--pixels", fmt::format("cannot use {}", side),
                  "give whole numbers from 2 to 16385");
    }
  }
  if (!size.empty()) {
    options.columns = static_cast<int>(size.front());
    options.rows = static_cast<int>(size.back());
  }
  return options;
}

// Strokes can be far finer than a heightmap, so a small one's quads are each cut into several.
void refine_default_size(DensityMapOptions& options, const SharedRaster& heights) {
  constexpr int kWantedQuads = 1024;
  if (options.columns > 0 || !heights) {
    return;
  }
  const int cuts = kWantedQuads / (std::max(heights->columns(), heights->rows()) - 1);
  if (cuts > 1) {
    options.columns = (heights->columns() - 1) * cuts + 1;
    options.rows = (heights->rows() - 1) * cuts + 1;
  }
}

// Masks on a Unity terrain are read in Unity's axes, so one must be written in them too.
void turn_as_masks_are(Image& image, const HeightmapFile& terrain) {
  if (!terrain.unity) {
    return;
  }
  if (terrain.unity->flip_vertically) {
    std::reverse(image.values.begin(), image.values.end());
    return;
  }
  for (auto row = image.values.begin(); row != image.values.end(); row += image.columns) {
    std::reverse(row, row + image.columns);
  }
}

int run(const Arguments& arguments) {
  const std::filesystem::path output = arguments.path("--output");
  if (lower_extension(output) != ".png") {
    throw Error(ErrorKind::usage, to_text(output), "a density map is a 16-bit PNG",
                "end its name with .png");
  }
  DensityMapOptions options = options_from(arguments);
  Job job("baking", arguments);
  options.control = job.control();
  Recipe recipe = recipe_from(arguments);
  refuse_overwriting(output, inputs_of(arguments, recipe));
  const Scene scene(std::move(recipe), options.control);
  refine_default_size(options, scene.recipe().terrain.heights);
  DensityMap map = density_map(scene, arguments.text("--layer"), options);
  job.clear();
  print_warnings(scene.warnings());
  turn_as_masks_are(map.image, scene.recipe().terrain.file);
  write_image(output, map.image, {.sample_type = SampleType::u16});
  if (arguments.has("--json")) {
    JsonWriter json(JsonWriter::Spacing::indented);
    json.begin_object().member("output", to_text(output)).member("density_at_white", map.full);
    json.member("columns", map.image.columns).member("rows", map.image.rows);
    Coordinates(arguments).write(json, "region", map.region);
    fmt::print("{}\n", json.end_object().text());
  } else {
    fmt::print("wrote {}: {} by {}; white is a density of {:.6g}\n", printable(to_text(output)),
               map.image.columns, map.image.rows, map.full);
  }
  return kDone;
}

const Registration registration(
    {"bake density", "Write a layer's density, with its strokes, as a 16-bit image",
     with_recipe_options({
         {"--layer", "NAME", "The layer", Use::required},
         {"-o,--output", "FILE.png", "Where to write it", Use::required},
         {"--pixels", "COLUMNS,ROWS", "Its size (default: the heightmap's, within 514 to 4097)"},
         region_option(),
         {"--json", "", "Print the result as JSON"},
         threads_option(),
         max_instances_option(),
     }),
     run});

}  // namespace
}  // namespace strew::cli::bake_density_command
