// What the commands that bake textures share.
#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "command.hpp"
#include "coordinates.hpp"
#include "strew/io/rasters.hpp"
#include "strew/io/trails.hpp"

namespace strew::cli {

Option texture_output_option();
Option bits_option();

/// Reads --bits. Throws if that does not suit --output, or if --output is not a PNG or an EXR.
ImageOptions image_options_from(const Arguments& arguments);

/// Reads --flipbook: the frames across and down, or 1 by 1.
std::array<int, 2> flipbook_from(const Arguments& arguments);

/// Sets `number` if the option was given.
void read_option(const Arguments& arguments, const std::string& name, double& number);

bool is_exr(const std::filesystem::path& path);

/// "lit.png" and "_top" give "lit_top.png".
std::filesystem::path with_suffix(const std::filesystem::path& path, const std::string& suffix);

/// Runs a command whose options have the names of the baker's parameters, so that an error at
/// "backlight_sharpness" comes out at "--backlight-sharpness".
int run_naming_options(int (*run)(const Arguments&), const Arguments& arguments);

}  // namespace strew::cli
