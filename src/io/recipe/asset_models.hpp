// Loads the models of a recipe's assets.
#pragma once

#include <filesystem>

#include "strew/io.hpp"

namespace strew {

/// Fills each model that names a file and was not handed in. An asset whose file holds several
/// plants becomes one asset for each. Throws ErrorKind::usage, with the key that settles it, where
/// the right reading of a file is a guess.
void load_asset_models(Recipe& recipe, const std::filesystem::path& folder,
                       const LoadOptions& options, Warnings& warnings);

}  // namespace strew
