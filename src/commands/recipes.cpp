// Recipes and bare heightmaps as commands take them; and init and schema.

#include "commands/handler.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "io/file/files.hpp"
#include "io/file/platform.hpp"
#include "io/raster/open.hpp"
#include "io/recipe/edits/focus.hpp"
#include "recipe/terrain_keys.hpp"
#include "strew/io.hpp"

namespace strew::command {
namespace {

// Makes flags of the terrain's commonest keys. --terrain-key reaches the others.
struct TerrainFlags {
  template <class T>
  void operator()(std::string_view name, T& member, const Key& key) {
    static const std::set<std::string_view> kFlags{
        "size",        "sample_spacing", "height_range", "origin",  "triangulation",
        "channel",     "encoding",       "resolution",   "no_data", "smooth",
        "sample_type", "byte_order",     "flip_rows"};
    if constexpr (is_plain<T>()) {
      if (kFlags.contains(name)) {
        // A recipe's defaults do not all hold, since what is missing is guessed.
        visit(name, member, {key.doc, "", key.limits, key.spelling}, {.of_heightmap = given});
      }
    }
  }

  template <class T>
  static constexpr bool is_plain() {
    if constexpr (kIsOptional<T>) {
      return is_plain<typename T::value_type>();
    } else {
      return std::is_scalar_v<T> || Tuple<T> || Is<T, std::string>;
    }
  }

  OptionList& visit;
  std::string* given;
};

class InitCommand final : public HeightmapHandler {
  void declare(OptionList& visit) override {
    visit("heightmap", heightmap_, {"The terrain"}, {.use = Use::argument});
    visit("output", output_, {"Where to write the recipe", "`\"recipe.json\"`"});
    visit("force", force_, {"Replace an existing recipe, and the schema beside it"});
    declare_heightmap(visit);
  }

  void run() override {
    const std::string schema_name = "strew.schema.json";
    const Path folder = output_.parent_path();
    const Path schema_file = folder / to_path(schema_name);
    refuse_overwriting(output_, {heightmap_});
    if (is_same_file(output_, schema_file) || is_layout_path(output_) || is_raster_file(output_)) {
      refuse(path_text(output_), "a recipe cannot have this name",
             "choose one such as forest.json");
    }
    if (is_taken(output_) && !force_) {
      refuse(path_text(output_), "it already exists",
             "choose another name with -o, or replace it with --force");
    }
    const std::string log = default_edit_log(output_);
    const Starter starter = starter_for(heightmap_, {folder, "./" + schema_name, log});
    parse_recipe(starter.text, "the recipe for " + path_text(heightmap_));  // Checks limits.

    FileSet files;
    if (!is_taken(schema_file) || force_) {
      files.add_text(schema_file, recipe_schema());
    }
    if (!is_taken(folder / to_path(log))) {
      files.add_text(folder / to_path(log), "");
    }
    files.add_text(output_, starter.text);
    files.commit();

    Json guessed = Json::array();
    for (const Message& guess : starter.guesses) {
      guessed.push_back(guess.place);
    }
    report(
        {{"recipe", path_text(output_)}, {"schema", path_text(schema_file)}, {"guessed", guessed}},
        fmt::format("wrote {0}\nnext: strew scatter {0} -o world.glb --terrain\n",
                    printable(path_text(output_))));
  }

  Path heightmap_, output_ = "recipe.json";
  bool force_ = false;
};

class SchemaCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("markdown", markdown_, {"Print a reference page instead"});
    visit("commands", commands_, {"Print the schema of every command's options instead"},
          {.excludes = {"markdown"}});
  }

  void run() override {
    host_->print(commands_                   ? schema()
                 : markdown_ && !host_->json ? recipe_reference()
                                             : recipe_schema());
  }

  bool markdown_ = false, commands_ = false;
};

}  // namespace

void HeightmapHandler::declare_heightmap(OptionList& visit) {
  declare_space(visit);
  TerrainFlags flags{visit, &heightmap_flag_};
  describe(flags, terrain_);
  visit("terrain_key", terrain_keys_, {"Any other key of a recipe's terrain"},
        {.placeholder = "KEY=VALUE", .of_heightmap = &heightmap_flag_});
}

Terrain HeightmapHandler::terrain_at(const Path& path) const {
  Terrain terrain = terrain_;
  terrain.origin = position_from(axes_.space, terrain.origin);
  if (terrain.height_range && terrain.height_range->min > terrain.height_range->max) {
    refuse("--height-range", "it runs backwards", "put the smaller number first");
  }
  for (const std::string& setting : terrain_keys_) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos || equals + 1 == setting.size()) {
      refuse("--terrain-key", "cannot use " + excerpt(setting),
             "give KEY=VALUE, such as map_units=feet");
    }
    const std::string key = setting.substr(0, equals);
    const std::string value = setting.substr(equals + 1);
    const bool is_json =
        value.find_first_of("{[\"-0123456789") == 0 || value == "true" || value == "false";
    set_terrain_key(terrain, key, is_json ? value : json_string(value), "--terrain-key " + key);
  }
  if (terrain.size && terrain.sample_spacing) {
    refuse("--sample-spacing", "--size already sets the spacing", "keep one of the two");
  }
  terrain.file.path = path_text(path);
  return terrain;
}

void HeightmapHandler::refuse_heightmap_flags(const std::string& what) const {
  if (!heightmap_flag_.empty()) {
    refuse(heightmap_flag_, "it is for a bare heightmap, which " + what + " is not",
           "remove it; a recipe has the same setting in its \"terrain\"");
  }
}

Starter HeightmapHandler::starter_for(const Path& path, const StarterOptions& options) const {
  Warnings warnings;
  Starter starter = starter_recipe(terrain_at(path), options, warnings);
  for (const Message& guess : starter.guesses) {
    warnings.push_back({path_text(path), guess.place + ": " + guess.problem,
                        "give " + flag_for(guess.place) + " if that is wrong"});
  }
  warn(warnings);
  return starter;
}

void RecipeHandler::declare(OptionList& visit) {
  visit("recipe", recipe_, {"A recipe, or a heightmap to use a default recipe on"},
        {.use = Use::argument});
  declare_own(visit);
  declare_loading(visit);
  declare_heightmap(visit);
}

void RecipeHandler::declare_loading(OptionList& visit) {
  visit("seed", seed_, {"Use this seed instead of the recipe's"});
  declare_outside_files(visit);
  declare_max_instances(visit);
}

void RecipeHandler::declare_region(OptionList& visit) {
  visit("region", region_, {"Only this part of the map"});
}

Recipe RecipeHandler::load_recipe_or_heightmap(FocusedLoader* loader) const {
  poll();
  Recipe recipe;
  if (is_raster_file(recipe_)) {
    Starter starter = starter_for(recipe_, {});
    recipe = parse_recipe(starter.text);
    recipe.terrain = std::move(starter.terrain);
    recipe.origin = {.file = "the default recipe for " + path_text(recipe_), .seed = recipe.seed};
  } else {
    refuse_heightmap_flags(path_text(recipe_));
    if (is_layout_path(recipe_) || is_folder(recipe_)) {
      refuse(path_text(recipe_), "it is neither a recipe nor a heightmap",
             "name one of those first, before any layout or world; an output follows -o");
    }
    Warnings warnings;
    recipe = read_recipe(recipe_);
    FocusedLoader whole(std::nullopt, recipe_.parent_path(), {allow_outside_files_});
    const auto tell = [this](const Message& message) { note(message); };
    cancellably([&] { (loader != nullptr ? *loader : whole).load(recipe, warnings, tell); });
    warn(warnings);
  }
  recipe.seed = seed_.value_or(recipe.seed);
  recipe.origin.seed_is_chosen = seed_.has_value();
  return recipe;
}

Scene RecipeHandler::plan(Recipe recipe, FocusedLoader* loader) const {
  std::optional<Scene> planned;
  cancellably([&] {
    for (; loader != nullptr && loader->left_out(); planned.reset()) {
      if (!loader->widen(planned.emplace(recipe, control_), recipe)) {
        return;
      }
    }
    planned.emplace(std::move(recipe), control_);
  });
  Scene scene = std::move(*planned);
  Warnings warnings = scene.warnings();
  if (const auto& log = scene.recipe().edit_log; log && reports_edits_) {
    std::erase_if(warnings,
                  [&](const Message& one) { return one.place.starts_with(log->file() + ":"); });
  }
  warn(warnings);
  return scene;
}

Scene RecipeHandler::load_scene(const Path& world, const std::optional<Region>& within) const {
  if (!host_->scene) {
    FocusedLoader loader(within, recipe_.parent_path(), {allow_outside_files_});
    Recipe recipe = load_recipe_or_heightmap(&loader);
    recipe.seed = world.empty() ? recipe.seed : seed_for_world(recipe, world);
    return plan(std::move(recipe), &loader);
  }
  refuse_heightmap_flags("a scene");
  if (!recipe_.empty() || seed_) {
    refuse(seed_ ? "--seed" : "recipe", "the scene has its own", "leave it out");
  }
  return *host_->scene;
}

std::vector<Path> RecipeHandler::inputs() const {
  if (host_->scene) {
    return host_->scene_files;
  }
  std::vector<Path> files;
  try {
    files = is_raster_file(recipe_) ? recipe_files({.terrain = terrain_at(recipe_)}, {})
                                    : recipe_files(read_recipe(recipe_), recipe_.parent_path());
  } catch (const Error&) {
    files.clear();  // Loading reports the fault.
  }
  files.insert(files.begin(), recipe_);
  return files;
}

std::string path_from_recipe(const Path& recipe, const Path& file) {
  const Path whole = platform::absolute(file);
  const Path between = platform::relative(
      whole.parent_path(),
      recipe.empty() ? fs::current_path() : platform::absolute(recipe).parent_path());
  return path_text(platform::lexically_normal(between.empty() ? whole : between / file.filename()));
}

void refuse_builtin(const Path& model) {
  if (path_text(model).starts_with("builtin:")) {
    refuse(path_text(model), "a built-in model is not a file",
           R"(in a recipe, "wind": true bakes it, and `strew scatter --assets` writes it out)");
  }
}

void require_png(const Path& path, std::string_view what) {
  if (extension_of(path) != ".png") {
    refuse(path_text(path), std::string(what) + " is a PNG", "end its name with .png");
  }
}

void add_recipe_commands(Registry& registry) {
  add<InitCommand>(registry, "init", "Write a commented starting recipe that suits a heightmap");
  add<SchemaCommand>(registry, "schema", "Print the recipe's JSON Schema");
}

}  // namespace strew::command
