// strew bake direction: a permanent direction field over a recipe's terrain.

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "console.hpp"
#include "recipe_options.hpp"
#include "strew/io/file_set.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/recipes.hpp"
#include "texture_options.hpp"

namespace strew::cli::bake_direction_command {
namespace {

constexpr std::size_t kMostPathNumbers = 100000;

// Refuses the options that refine a feature which was not asked for.
void require_for(const Arguments& arguments, const std::string& feature,
                 std::initializer_list<const char*> refinements) {
  for (const char* option : refinements) {
    if (arguments.has(option) && !arguments.has(feature)) {
      throw Error(ErrorKind::usage, option, "it has no effect without " + feature,
                  "add " + feature + ", or leave it out");
    }
  }
}

bake::PressedPath path_from(const Arguments& arguments, const std::string& text) {
  const std::vector<double> numbers = parse_numbers("--path", text, 1, kMostPathNumbers);
  if (numbers.size() % 2 != 0) {
    throw Error(ErrorKind::usage, "--path", "its last point has an X and no Z",
                "give two or more points as X,Z,X,Z");
  }
  bake::PressedPath path;
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    path.points.push_back(Coordinates(arguments).map_point(numbers[i], numbers[i + 1]));
  }
  read_option(arguments, "--width", path.width);
  read_option(arguments, "--spread", path.spread);
  return path;
}

bake::PermanentField features_from(const Arguments& arguments) {
  require_for(arguments, "--path", {"--width", "--spread"});
  require_for(arguments, "--away-from", {"--reach"});
  require_for(arguments, "--wind", {"--strength", "--steer", "--smoothing"});
  bake::PermanentField wanted;
  for (const std::string& text : arguments.texts("--path")) {
    wanted.paths.push_back(path_from(arguments, text));
  }
  for (const std::string& layer : arguments.texts("--away-from")) {
    wanted.clearings.push_back({layer});
    read_option(arguments, "--reach", wanted.clearings.back().reach);
  }
  if (const std::vector<double> way = arguments.numbers("--wind", 2, 2); !way.empty()) {
    wanted.wind =
        bake::PrevailingWind{.direction = Coordinates(arguments).map_point(way[0], way[1])};
    read_option(arguments, "--strength", wanted.wind->strength);
    read_option(arguments, "--steer", wanted.wind->steer);
    read_option(arguments, "--smoothing", wanted.wind->smoothing);
  }
  if (wanted.paths.empty() && wanted.clearings.empty() && !wanted.wind) {
    throw Error(ErrorKind::usage, "bake direction", "there is nothing to draw",
                "give --path, --away-from or --wind, or several");
  }
  read_option(arguments, "--hardness", wanted.hardness);
  if (const auto resolution = arguments.whole("--resolution", 2, 8193)) {
    wanted.resolution = static_cast<int>(*resolution);
  }
  return wanted;
}

// A layer's own field may be the very file that is about to be made, so none is loaded.
Recipe recipe_without_fields(const Arguments& arguments) {
  const std::filesystem::path path = arguments.path("RECIPE");
  if (is_raster_file(path)) {
    throw Error(ErrorKind::usage, arguments.text("RECIPE"), "it is a heightmap, not a recipe",
                "write a recipe for it with 'strew init'");
  }
  Recipe recipe = read_recipe(path);
  for (Layer& layer : recipe.layers) {
    layer.direction.reset();
  }
  recipe.seed =
      arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(recipe.seed);
  Warnings warnings;
  load_recipe_files(recipe, path.parent_path(), {arguments.has("--allow-outside-files")}, warnings);
  print_warnings(warnings);
  return recipe;
}

int run(const Arguments& arguments) {
  const ImageOptions format = image_options_from(arguments);
  const Space space = Coordinates(arguments).space();
  const bake::PermanentField wanted = features_from(arguments);
  const std::filesystem::path output = arguments.path("--output");
  Recipe recipe = recipe_without_fields(arguments);
  refuse_overwriting(output, inputs_of(arguments, recipe));
  refuse_overwriting(window_path(output), inputs_of(arguments, recipe));

  Job job("baking", arguments);
  const Scene scene(std::move(recipe), job.control());
  Warnings warnings;
  const bake::DirectionField field =
      bake::field_in(space, bake::bake_direction(scene, wanted, warnings, job.control()));
  job.clear();
  print_warnings(warnings);
  const FieldWindows windows{.space = space,
                             .columns = field.image.columns,
                             .rows = field.image.rows,
                             .frames = {{.image = output, .window = field.window}}};
  FileSet files;
  files.add_image(output, field.image, format);
  files.add_text(window_path(output), windows_json(windows));
  files.commit();
  if (arguments.has("--json")) {
    fmt::print("{}", windows_json(windows));
  }
  return kDone;
}

const Registration kBakeDirection(
    {"bake direction",
     "Draw paths, clearings and a prevailing wind as a direction field over a terrain",
     {{"RECIPE", "FILE", "The recipe whose terrain and layers to use", Use::required},
      texture_output_option(),
      {"--path", "X,Z,X,Z...", "Press grass along these points; may be repeated", Use::repeated},
      {"--width", "METRES", "Of the paths; default 1.5"},
      {"--spread", "DEGREES", "How far grass at a path's edges turns outward; default 45"},
      {"--away-from", "LAYER", "Push grass from this layer's instances; may be repeated",
       Use::repeated},
      {"--reach", "METRES", "How far beyond their footprints; default 1.5"},
      {"--hardness", "N", "Of the edges of paths and clearings; default 2.333"},
      {"--wind", "X,Z", "The way that a prevailing wind blows"},
      {"--strength", "N", "Its length over level ground, from 0 to 1; default 0.3"},
      {"--steer", "N", "How far slopes turn, speed and shelter it; default 1"},
      {"--smoothing", "METRES", "Measure slopes across this; default 8"},
      {"--resolution", "N", "Texels along the longer side; default: as the features need"},
      bits_option(),
      space_option(),
      {"--json", "", "Print what is written beside the output, in FILE.window.json"},
      {"--seed", "N", "Use this seed instead of the recipe's"},
      outside_files_option(),
      threads_option(),
      max_instances_option()},
     [](const Arguments& arguments) { return run_naming_options(run, arguments); }});

}  // namespace
}  // namespace strew::cli::bake_direction_command
