// What the commands that run a recipe share: RECIPE or a bare heightmap, --seed and --region.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "strew/recipe.hpp"

namespace strew::cli {

/// RECIPE, then the command's `own` options, then the others that recipe_from reads.
std::vector<Option> with_recipe_options(std::vector<Option> own);

/// The recipe with its files loaded, or for a heightmap the one that `strew init` would write.
/// Prints its warnings, and what was guessed.
Recipe recipe_from(const Arguments& arguments);

Option outside_files_option();

Option region_option();
std::optional<Region> region_from(const Arguments& arguments);

/// RECIPE and the files that it names, whether or not they exist.
std::vector<std::filesystem::path> inputs_of(const Arguments& arguments, const Recipe& recipe);

/// The same without loading anything; RECIPE alone if it cannot be parsed.
std::vector<std::filesystem::path> inputs_of(const Arguments& arguments);

}  // namespace strew::cli
