// A layer's name is its seed, so two names that look the same must be the same bytes. Layer names,
// and every reference to one, are put in Unicode's composed form as they are read.
#pragma once

#include <filesystem>
#include <string>

#include "strew/recipe.hpp"

namespace strew {

void compose_layer_names(Layer& layer);
void compose_layer_names(Biome& biome);
void compose_layer_names(auto& /*other*/) {}

/// An expression with the layers that it names composed. Any other text comes back as it is.
std::string with_composed_layers(const std::string& expression);

/// Release 1.0 seeded a layer by its name as it was typed. Where the log's fingerprints show that
/// it was made under another spelling, that becomes the seed, so the edits still find their
/// instances.
void keep_logged_seeds(Recipe& recipe, const std::filesystem::path& log);

}  // namespace strew
