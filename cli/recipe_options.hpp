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

/// In lower case, with its dot.
std::string lower_extension(const std::filesystem::path& path);

/// Whether two paths lead to one file, or would if it were written.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Throws a usage error if `output`, or the .bin of a .gltf, is one of `inputs` under any name.
void refuse_overwriting(const std::filesystem::path& output,
                        const std::vector<std::filesystem::path>& inputs);

}  // namespace strew::cli
