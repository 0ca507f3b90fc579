// What `bake wind` and `bake rig` share: one file or a folder, the hints, and the report.
#pragma once

#include <functional>

#include "command.hpp"
#include "strew/io/plants.hpp"

namespace strew::cli {

/// IN and -o, then the command's `own` options, then the others that bake_plants reads.
std::vector<Option> with_plant_options(std::vector<Option> own);

/// Throws a usage error for a name such as "builtin:pine", which only a recipe can use.
void refuse_builtin(const std::filesystem::path& model);

/// The value of --unit-scale.
double unit_scale(const Arguments& arguments);

using BakePlant = std::function<BakedPlant(const std::filesystem::path& input,
                                           const std::filesystem::path& output,
                                           const PlantFileOptions& options, Warnings& warnings)>;

/// Bakes IN, or every model under it, and reports. In a folder, a model that fails does not stop
/// the others, but the command fails in the end.
int bake_plants(const Arguments& arguments, const BakePlant& bake);

}  // namespace strew::cli
