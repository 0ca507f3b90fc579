// Recipes as JSON, and the files that they name. docs/recipe.md lists every key.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "strew/error.hpp"
#include "strew/recipe.hpp"

namespace strew {

struct LoadOptions {
  /// Lets a model use buffers and textures from outside its own folder, which outputs then hold.
  bool allow_outside_files = false;
};

/// Reads and checks a recipe, then loads its heightmap, masks and models. A fault in the recipe is
/// a usage error; a file that cannot be read is an input error that names the key that led to it.
Recipe load_recipe(const std::filesystem::path& path, const LoadOptions& options,
                   Warnings& warnings);

/// The same from text, whose paths are relative to `folder`.
Recipe load_recipe_text(std::string_view text, const std::filesystem::path& folder,
                        const LoadOptions& options, Warnings& warnings);

/// The first half of load_recipe, which opens only the recipe and its biomes.
Recipe read_recipe(const std::filesystem::path& path);

/// The name of the edit log beside a recipe that names none.
std::string default_edit_log(const std::filesystem::path& recipe);

/// The same as read_recipe from UTF-8 text. `name` is what messages call it, and its
/// biomes' files are relative to `folder`.
Recipe parse_recipe(std::string_view text, const std::string& name = "recipe",
                    const std::filesystem::path& folder = {});

/// Sets and checks one key of a terrain, such as "size" to "[512, 512]". Errors name `place`.
void set_terrain_key(Terrain& terrain, std::string_view key, std::string_view json,
                     const std::string& place);

/// The second half of load_recipe. It loads each file once, and only for heights, weights and
/// models that are still null, so those that were handed in from memory need no file.
void load_recipe_files(Recipe& recipe, const std::filesystem::path& folder,
                       const LoadOptions& options, Warnings& warnings);

/// Throws a usage error at `place` for a name that no layer has. It suits a check before any work.
void check_layer_names(const Recipe& recipe, const std::vector<std::string>& names,
                       const std::string& place);

/// Every file that loading the recipe reads, each once: tiles, sidecars and textures too.
std::vector<std::filesystem::path> recipe_files(const Recipe& recipe,
                                                const std::filesystem::path& folder);

/// Canonical JSON on one line: the same settings give the same text, however they were written.
/// Keys that are unset are left out, so keys that a later Strew adds do not change it.
std::string recipe_json(const Recipe& recipe);
std::string recipe_json(const Terrain& terrain);
std::string recipe_json(const Mask& mask);
std::string recipe_json(const Shape& shape);
std::string recipe_json(const Layer& layer);

/// The JSON Schema, with which editors complete and check recipes.
std::string recipe_schema();

/// Every key with its type, default and meaning, as Markdown.
std::string recipe_reference();

struct StarterOptions {
  std::filesystem::path folder;  ///< Where the recipe is to lie; the current folder when empty.
  std::string schema;            ///< The file of recipe_schema() to link for editors, if any.
  std::string edits;             ///< The edit log to name, if any.
};

struct Starter {
  std::string text;  ///< A commented recipe.
  Terrain terrain;   ///< As `text` describes it, with its heights loaded.
  Warnings guesses;  ///< The settings that neither the caller nor the file gave.
};

/// Trees, bushes, rocks and grass that suit a heightmap's size, heights and slopes. `terrain` holds
/// the settings that are known, and names its file from the current folder.
Starter starter_recipe(Terrain terrain, const StarterOptions& options, Warnings& warnings);

}  // namespace strew
