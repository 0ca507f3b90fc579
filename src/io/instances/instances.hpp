// Loads what a layer starts from: a file of instances, a canopy height map, or prefabs.
#pragma once

#include <filesystem>

#include "math/box.hpp"
#include "strew/io.hpp"

namespace strew {

/// Fills a layer's `instances` from its `from`. The terrain and the layer's assets are loaded. A
/// layer that lists no assets takes those of the file.
void load_from(Recipe& recipe, std::size_t layer, const std::filesystem::path& folder,
               const LoadOptions& options, Warnings& warnings);

/// The same from its `canopy`.
void load_canopy(Recipe& recipe, std::size_t layer, const std::filesystem::path& folder,
                 Warnings& warnings);

/// Makes a layer of prefabs a layer of groups, and adds the layer of their members to the recipe.
void load_prefabs(Recipe& recipe, std::size_t layer, const std::filesystem::path& folder,
                  const LoadOptions& options, Warnings& warnings);

/// Where a layer's instances can be, before its surfaces have been measured.
Box reachable_ground(const Recipe& recipe, const Layer& layer);

}  // namespace strew
