// strew init: a commented starting recipe for a heightmap.

#include <fmt/core.h>

#include <system_error>

#include "console.hpp"
#include "coordinates.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/file_set.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/rasters.hpp"
#include "terrain_options.hpp"

namespace strew::cli::init_command {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSchemaName = "strew.schema.json";

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

void check_output(const Arguments& arguments, const fs::path& recipe, const fs::path& schema) {
  refuse_overwriting(recipe, {arguments.path("HEIGHTMAP")});
  if (is_same_file(recipe, schema) || is_layout_path(recipe) || is_raster_file(recipe)) {
    throw Error(ErrorKind::usage, to_text(recipe), "a recipe cannot have this name",
                "choose one such as forest.json");
  }
  if (is_taken(recipe) && !arguments.has("--force")) {
    throw Error(ErrorKind::usage, to_text(recipe), "it already exists",
                "choose another name with -o, or replace it with --force");
  }
}

void print_json(const fs::path& recipe, const fs::path& schema, const Starter& starter) {
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("recipe", to_text(recipe)).member("schema", to_text(schema));
  json.key("guessed").begin_array();
  for (const Message& guess : starter.guesses) {
    json.value(guess.place);
  }
  fmt::print("{}\n", json.end_array().end_object().text());
}

int run(const Arguments& arguments) {
  const fs::path recipe = to_path(arguments.text("--output", "recipe.json"));
  const fs::path schema = recipe.parent_path() / kSchemaName;
  check_output(arguments, recipe, schema);
  const Starter starter = starter_from(
      arguments, arguments.path("HEIGHTMAP"),
      {recipe.parent_path(), std::string("./") + kSchemaName, default_edit_log(recipe)});
  parse_recipe(starter.text, "the recipe for " + arguments.text("HEIGHTMAP"));  // Checks limits.

  FileSet files;
  if (!is_taken(schema) || arguments.has("--force")) {
    files.add_text(schema, recipe_schema());
  }
  if (const fs::path log = recipe.parent_path() / to_path(default_edit_log(recipe));
      !is_taken(log)) {
    files.add_text(log, "");
  }
  files.add_text(recipe, starter.text);
  files.commit();
  if (arguments.has("--json")) {
    print_json(recipe, schema, starter);
  } else {
    fmt::print("wrote {0}\nnext: strew scatter {0} -o world.glb --terrain\n",
               printable(to_text(recipe)));
  }
  return kDone;
}

const Registration registration(
    {"init", "Write a commented starting recipe that suits a heightmap",
     with_terrain_options({
         {"HEIGHTMAP", "FILE", "The terrain", Use::required},
         {"-o,--output", "RECIPE", "Where to write it (default: recipe.json)"},
         {"--force", "", "Replace an existing recipe, and the schema beside it"},
         space_option(),
         {"--json", "", "Print the result as JSON"},
     }),
     run});

}  // namespace
}  // namespace strew::cli::init_command
