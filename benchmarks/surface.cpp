// For surface.py: writes a recipe's terrain as a mesh, and prints as JSON the seconds that
// scattering its layer takes on that mesh and on awkward ones.

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <vector>

#include "strew/io.hpp"
#include "strew/scatter.hpp"
#include "timing.hpp"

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

Model shuffled(Model model) {
  std::vector<std::uint32_t>& indices = model.primitives[0].indices;
  std::mt19937 random(1);
  for (std::size_t i = 3; i < indices.size(); i += 3) {
    std::swap_ranges(&indices[i], &indices[i] + 3, &indices[random() % (i / 3) * 3]);
  }
  return model;
}

// Half of its triangles are crowded into a square metre, and the rest are stretched over the map.
Model skewed(Model model) {
  std::vector<Vec3>& positions = model.primitives[0].positions;
  const Vec3 far = positions.back();
  for (Vec3& p : positions) {
    p = p.z < far.z / 2 ? Vec3{p.x / far.x, p.y / far.x, p.z / far.z}
                        : Vec3{p.x, p.y, 2 * p.z - far.z + 1};
  }
  return model;
}

// The same work as the peer's: from a mesh in memory to every instance in memory.
double time_in_memory(Recipe recipe, SharedModel mesh) {
  recipe.surfaces["land"].model = std::move(mesh);
  const Control control{.threads = 2};
  return bench::median_seconds(9, [&] { scatter(Scene(recipe, control), {.control = control}); });
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    fmt::print("usage: strew_bench_surface RECIPE MESH.glb\n");
    return 2;
  }
  Warnings warnings;
  Recipe recipe = load_recipe(arguments[1], {}, warnings);
  write_model(arguments[2], mesh_of(recipe.terrain));
  recipe.terrain = {};
  recipe.layers[0].style.footprint = 0;
  SharedModel mesh;
  const double reading = bench::median_seconds(
      5, [&] { mesh = load_model(arguments[2], {.in_place = true}, warnings); });
  const double plain = time_in_memory(recipe, mesh);
  const double any_order = time_in_memory(recipe, std::make_shared<Model>(shuffled(*mesh)));
  const double any_size = time_in_memory(recipe, std::make_shared<Model>(skewed(*mesh)));
  recipe.layers[0].style.footprint.reset();
  recipe.layers[0].style.sink = true;
  fmt::print(R"({{"reading": {}, "plain": {}, "shuffled": {}, "skewed": {}, "sunk": {}}})"
             "\n",
             reading, plain, any_order, any_size, time_in_memory(recipe, mesh));
}
