#include "recipe_options.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <limits>
#include <system_error>
#include <utility>

#include "console.hpp"
#include "coordinates.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/models.hpp"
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
  if (is_layout_path(path)) {
    throw Error(ErrorKind::usage, to_text(path), "it is neither a recipe nor a heightmap",
                "name one of those first, and an output after -o");
  }
  Warnings warnings;
  Recipe recipe = load_recipe(path, {arguments.has("--allow-outside-files")}, warnings);
  print_warnings(warnings);
  return recipe;
}

std::vector<fs::path> with_model_files(const std::vector<fs::path>& files) {
  std::vector<fs::path> all = files;
  for (const fs::path& file : files) {
    if (const std::string type = lower_extension(file); type == ".gltf" || type == ".glb") {
      const std::vector<fs::path> parts = model_files(file);
      all.insert(all.end(), parts.begin(), parts.end());
    }
  }
  return all;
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

std::string lower_extension(const fs::path& path) {
  std::string extension = to_text(path.extension());
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return extension;
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  // The second pass follows links that lay behind a folder which is yet to be made.
  const fs::path one = resolved(resolved(first));
  const fs::path other = resolved(resolved(second));
  return (!one.empty() && one == other) || fs::equivalent(one, other, ignored);
}

void refuse_overwriting(const fs::path& output, const std::vector<fs::path>& inputs) {
  const bool has_buffer = lower_extension(output) == ".gltf";
  const fs::path buffer = fs::path(output).replace_extension(".bin");
  for (const fs::path& input : with_model_files(inputs)) {
    if (is_same_file(output, input) || (has_buffer && is_same_file(buffer, input))) {
      throw Error(ErrorKind::usage, to_text(output),
                  "writing it would overwrite the input " + to_text(input), "choose another name");
    }
  }
}

}  // namespace strew::cli
