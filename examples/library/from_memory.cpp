// Scatters a forest with no files at all, as a game that links strew::scatter would.

#include <cstdio>
#include <vector>

#include "strew/scatter.hpp"

int main() {
  // A round hill, 60 m high and 256 m across.
  constexpr int kSide = 129;
  std::vector<float> heights;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const int squared = (row - 64) * (row - 64) + (column - 64) * (column - 64);
      heights.push_back(60 - static_cast<float>(squared) / 100);
    }
  }

  strew::Recipe recipe;
  recipe.terrain.heights = strew::view_raster(heights, kSide, kSide);
  recipe.terrain.size = strew::MapPoint{256, 256};
  strew::Layer& trees = recipe.layers.emplace_back();
  trees.name = "trees";
  trees.assets.emplace_back().mesh = "builtin:pine";
  trees.spacing = 4;
  trees.count = 1000;
  trees.slope = strew::Band{{0, 30}};

  try {
    const strew::Layout layout = strew::scatter(strew::Scene(recipe));
    for (const strew::Cluster& cluster : layout.instances.clusters) {
      const strew::Point first = strew::world_position(layout.instances, cluster, cluster.first);
      std::printf("%zu trees, the first at %.2f, %.2f, %.2f\n", cluster.count, first.x, first.y,
                  first.z);
    }
    std::printf("%zu in all\n", layout.instances.ids.size());
  } catch (const strew::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
