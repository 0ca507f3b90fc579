// Checks a recipe and its files without scattering, and shows it as Strew read it.

#include <fmt/core.h>

#include "console.hpp"
#include "coordinates.hpp"
#include "inspect/inspect.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/recipes.hpp"

namespace strew::cli::recipe_inspector {
namespace {

bool accepts(const std::filesystem::path& path) {
  const std::string extension = lower_extension(path);
  return extension == ".json" || extension == ".jsonc";
}

void print(const std::filesystem::path& path, const Arguments& arguments) {
  Warnings warnings;
  const Recipe recipe = load_recipe(path, {arguments.has("--allow-outside-files")}, warnings);
  print_warnings(warnings);
  const Region extent = extent_of(recipe);
  if (arguments.has("--json")) {
    JsonWriter json(JsonWriter::Spacing::indented);
    json.begin_object().member("kind", "recipe");
    Coordinates(arguments).write(json, "region", extent);
    fmt::print("{}\n", json.key("recipe").raw(recipe_json(recipe)).end_object().text());
    return;
  }
  fmt::print("{}: a recipe over {}, with seed {}\n", printable(to_text(path)),
             Coordinates(arguments).text(extent), recipe.seed);
  fmt::print("terrain: {}\n", recipe.terrain.heights ? recipe_json(recipe.terrain) : "none");
  for (const auto& [name, surface] : recipe.surfaces) {
    fmt::print("surface {}: {}\n", printable(name), printable(surface.mesh));
  }
  for (const auto& [name, mask] : recipe.masks) {
    fmt::print("mask {}: {}\n", printable(name), recipe_json(mask));
  }
  fmt::print("shapes: {}\n", recipe.shapes.size());
  for (const Layer& layer : recipe.layers) {
    fmt::print("layer: {}\n", recipe_json(layer));
  }
}

const InspectorRegistration registration({FileKind::recipe, accepts, print});

}  // namespace
}  // namespace strew::cli::recipe_inspector
