// For surface.py: writes a recipe's terrain as a mesh, and times the stages of scattering on that.

#include <chrono>
#include <cstdio>
#include <vector>

#include "strew/io/models.hpp"
#include "strew/io/recipes.hpp"
#include "strew/scatter.hpp"

namespace {

using namespace strew;

Model mesh_of(const Terrain& terrain) {
  const TerrainFrame frame = frame_of(terrain);
  const int columns = terrain.heights->columns();
  const int rows = terrain.heights->rows();
  std::vector<float> heights(static_cast<std::size_t>(columns) * rows);
  terrain.heights->read({0, 0, columns, rows}, heights.data());
  Primitive faces;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const auto own = static_cast<std::uint32_t>(faces.positions.size());
      const std::uint32_t below = own + columns;
      faces.positions.push_back({static_cast<float>(column * frame.spacing.x),
                                 static_cast<float>(heights[own] * frame.height_scale),
                                 static_cast<float>(row * frame.spacing.z)});
      if (row + 1 < rows && column + 1 < columns) {
        faces.indices.insert(faces.indices.end(), {own, below + 1, own + 1, own, below, below + 1});
      }
    }
  }
  return {{std::move(faces)}};
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    std::puts("usage: strew_bench_surface RECIPE MESH.glb");
    return 2;
  }
  Warnings warnings;
  Recipe recipe = load_recipe(arguments[1], {}, warnings);
  write_model(arguments[2], mesh_of(recipe.terrain));
  recipe.terrain = {};
  recipe.layers[0].style.footprint = 0;

  auto last = std::chrono::steady_clock::now();
  const auto lap = [&](const char* stage) {
    const auto now = std::chrono::steady_clock::now();
    std::printf("%s: %.0f ms\n", stage,
                std::chrono::duration<double, std::milli>(now - last).count());
    last = now;
  };
  recipe.surfaces["land"].model = load_model(arguments[2], {.in_place = true}, warnings);
  lap("reading the mesh");
  const Scene scene(recipe);
  lap("building its tree");
  const auto ignore = [](const Instances& /*batch*/) {};
  scatter(scene, ignore, {.control = {.threads = 2}});
  lap("placing A, with no output");
  recipe.layers[0].style = {.sink = true};
  const Scene sinking(recipe);
  last = std::chrono::steady_clock::now();
  scatter(sinking, ignore, {.control = {.threads = 2}});
  lap("the same, with every footprint sunk");
}
