// The flags that stand in for a recipe's terrain keys, where a command takes a bare heightmap.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "command.hpp"
#include "strew/io/recipes.hpp"

namespace strew::cli {

/// `options`, then --size, --height-range, --resolution and the like.
std::vector<Option> with_terrain_options(std::vector<Option> options);

/// The settings that those flags give for the heightmap at `path`, which is not opened.
Terrain terrain_from(const Arguments& arguments, const std::filesystem::path& path);

/// The part of terrain_from that says how to read the file.
HeightmapFile heightmap_file_from(const Arguments& arguments, const std::filesystem::path& path);

/// Throws a usage error if any of those flags was given, since `file` is no heightmap.
void refuse_terrain_options(const Arguments& arguments, const std::string& file);

/// The starting recipe for a heightmap. Prints its warnings, and what was guessed.
Starter starter_from(const Arguments& arguments, const std::filesystem::path& path,
                     const StarterOptions& options);

}  // namespace strew::cli
