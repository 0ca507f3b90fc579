#include "recipe_options.hpp"

#include <cstdint>
#include <limits>
#include <system_error>
#include <utility>

#include "console.hpp"
#include "coordinates.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/rasters.hpp"
#include "strew/io/recipes.hpp"
#include "terrain_options.hpp"

namespace strew::cli {
namespace {

namespace fs = std::filesystem;

Recipe default_recipe(const Arguments& arguments, const fs::path& heightmap) {
  Starter starter = starter_from(arguments, heightmap, {});
  Recipe recipe = parse_recipe(starter.text);
  recipe.terrain = std::move(starter.terrain);
  recipe.origin = {"the default recipe for " + to_text(heightmap)};
  return recipe;
}

Recipe written_recipe(const Arguments& arguments, const fs::path& path) {
  refuse_terrain_options(arguments, to_text(path));
  std::error_code ignored;
  if (is_layout_path(path) || fs::is_directory(path, ignored)) {
    throw Error(ErrorKind::usage, to_text(path), "it is neither a recipe nor a heightmap",
                "name one of those first, before any layout or world; an output follows -o");
  }
  Warnings warnings;
  Recipe recipe = load_recipe(path, {arguments.has("--allow-outside-files")}, warnings);
  print_warnings(warnings);
  return recipe;
}

}  // namespace

std::vector<Option> with_recipe_options(std::vector<Option> own) {
  own.insert(own.begin(), {"RECIPE", "FILE", "A recipe, or a heightmap to use a default recipe on",
                           Use::required});
  own.push_back({"--seed", "N", "Use this seed instead of the recipe's"});
  own.push_back(space_option());
  own.push_back(outside_files_option());
  return with_terrain_options(std::move(own));
}

Recipe recipe_from(const Arguments& arguments) {
  const fs::path path = arguments.path("RECIPE");
  const auto seed = arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max());
  Recipe recipe =
      is_raster_file(path) ? default_recipe(arguments, path) : written_recipe(arguments, path);
  recipe.seed = seed.value_or(recipe.seed);
  return recipe;
}

Option outside_files_option() {
  return {"--allow-outside-files", "", "Let models use files from outside their own folders"};
}

Option region_option() { return {"--region", "X0,Z0,X1,Z1", "Only this part of the map"}; }

std::optional<Region> region_from(const Arguments& arguments) {
  if (!arguments.has("--region")) {
    return std::nullopt;
  }
  return Coordinates(arguments).region("--region", arguments.text("--region"));
}

std::vector<fs::path> inputs_of(const Arguments& arguments, const Recipe& recipe) {
  const fs::path path = arguments.path("RECIPE");
  std::vector<fs::path> inputs =
      recipe_files(recipe, is_raster_file(path) ? fs::path() : path.parent_path());
  inputs.insert(inputs.begin(), path);
  return inputs;
}

std::vector<fs::path> inputs_of(const Arguments& arguments) {
  const fs::path path = arguments.path("RECIPE");
  try {
    return inputs_of(arguments, is_raster_file(path) ? Recipe{} : read_recipe(path));
  } catch (const Error&) {
    return {path};  // recipe_from reports the fault.
  }
}

}  // namespace strew::cli
