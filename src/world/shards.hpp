// Deals a world's cells out to shards, so that each has about as much to do.
#pragma once

#include "scene/compiled_scene.hpp"
#include "world/grid.hpp"

namespace strew::world {

/// The cells of `options.shard`, in their order. Every machine deals alike from the same inputs.
/// `layers` are the numbers of those that are built.
std::vector<GridCell> share_of(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                               const std::vector<GridCell>& cells, const BuildOptions& options);

}  // namespace strew::world
