#include "support/worlds.hpp"

#include <algorithm>
#include <cmath>

namespace strew::test {
namespace {

SharedRaster blotches(Dice& dice, int columns, int rows) {
  std::vector<std::uint8_t> weights(static_cast<std::size_t>(columns) * rows);
  for (std::uint8_t& weight : weights) {
    weight = static_cast<std::uint8_t>(std::clamp(dice.below(600) - 150, 0, 255));
  }
  return make_raster(std::move(weights), columns, rows);
}

Style random_style(Dice& dice) {
  Style style;
  if (dice.chance(0.6)) {
    style.scale = Scale{{0.6, 1.4}, {0.5, 2}, {0.8, 1.1}, dice.chance(0.6)};
  }
  if (dice.chance(0.3)) {
    style.yaw = Range{-40, 75};
  }
  if (dice.chance(0.5)) {
    style.tilt = dice.between(0, 12);
  }
  if (dice.chance(0.5)) {
    style.align = dice.between(0, 1);
  }
  if (dice.chance(0.2)) {
    style.align_max = dice.between(5, 20);
  }
  if (dice.chance(0.2)) {
    style.y_offset = Range{-0.2, -0.05};
  }
  if (dice.chance(0.3)) {
    style.cluster = {1 + dice.below(300), dice.between(4, 40)};
  }
  return style;
}

void choose_pattern(Dice& dice, Layer& layer) {
  const int kind = dice.below(4);
  if (kind == 0) {
    layer.grid_size = dice.between(2, 4);
    layer.jitter = dice.between(0.3, 1);
    layer.spacing = dice.chance(0.5) ? dice.between(0.2, 1.5) : 0;
  } else if (kind == 1) {
    layer.density = dice.between(0.02, 0.2);
  } else {
    layer.spacing = dice.between(1.2, 4);
    if (kind == 2) {
      layer.density = dice.between(0.05, 0.6) / (*layer.spacing * *layer.spacing);
    }
  }
}

Layer random_layer(Dice& dice, int number, double base_height) {
  Layer layer{.name = "layer" + std::to_string(number), .style = random_style(dice)};
  choose_pattern(dice, layer);
  for (int i = dice.below(3); i >= 0; --i) {
    Asset asset = spike("asset" + std::to_string(i), static_cast<float>(dice.between(0.1, 0.5)));
    asset.weight = dice.between(0.5, 3);
    asset.style = dice.chance(0.3) ? random_style(dice) : Style{};
    layer.assets.push_back(asset);
  }
  if (dice.chance(0.5)) {
    layer.slope = Band{{dice.chance(0.3) ? 4.0 : 0.0, dice.between(25, 50)}, 6.0 * dice.below(2)};
  }
  if (dice.chance(0.4)) {
    layer.height = Band{{base_height + 1, base_height + 14}, 2.0 * dice.below(2)};
  }
  if (dice.chance(0.5)) {
    layer.mask = "m" + std::to_string(dice.below(2));
  }
  if (dice.chance(0.3)) {
    layer.exclude = {"circle"};
  }
  if (dice.chance(0.2)) {
    layer.include = {"box", "circle"};
  }
  for (int other = 0; other <= number; ++other) {
    if (dice.chance(0.4)) {
      layer.avoid["layer" + std::to_string(other)] = dice.between(0, 0.4);
    }
  }
  return layer;
}

}  // namespace

Terrain terrain_of(const std::function<double(double, double)>& height, int columns, int rows,
                   MapPoint spacing, Point origin) {
  std::vector<float> heights;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      heights.push_back(
          static_cast<float>(height(origin.x + column * spacing.x, origin.z + row * spacing.z)));
    }
  }
  return {.heights = make_raster(std::move(heights), columns, rows),
          .sample_spacing = spacing,
          .origin = origin};
}

Terrain flat_terrain(double size) {
  return terrain_of([](double, double) { return 0; }, 2, 2, {size, size});
}

Terrain hills(std::uint64_t seed, int columns, int rows, MapPoint spacing, Point origin) {
  Dice dice(seed);
  const double shift = dice.between(0, 1);
  const auto wave = [&](double turns) {
    const double t = std::abs(2 * (turns + shift - std::floor(turns + shift)) - 1);
    return t * t * (3 - 2 * t);
  };
  const auto height = [&](double x, double z) {
    const double rough = wave(x / 71) * wave(z / 53) * std::min(spacing.x, spacing.z);
    return 9 * wave(x / 83 + z / 190) + 6 * wave(z / 61 - x / 240) + rough * dice.between(0, 0.8);
  };
  return terrain_of(height, columns, rows, spacing, origin);
}

SharedRaster changed(const Raster& raster, const std::function<float(int, int, float)>& change) {
  const int columns = raster.columns();
  std::vector<float> values(static_cast<std::size_t>(columns) * raster.rows());
  raster.read({0, 0, columns, raster.rows()}, values.data());
  for (int i = 0; i < static_cast<int>(values.size()); ++i) {
    values[i] = change(i % columns, i / columns, values[i]);
  }
  if (raster.traits().full_scale == 255) {
    return make_raster(std::vector<std::uint8_t>(values.begin(), values.end()), columns,
                       raster.rows());
  }
  return make_raster(std::move(values), columns, raster.rows());
}

Asset spike(const std::string& name, float radius, float height) {
  const Primitive sides{.positions = {{radius, 0, 0},
                                      {0, 0, -radius},
                                      {-radius, 0, 0},
                                      {0, 0, radius},
                                      {0, height, 0}},
                        .indices = {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4}};
  return {.name = name, .model = std::make_shared<const Model>(Model{.primitives = {sides}})};
}

Recipe one_layer(Terrain terrain) {
  return {.terrain = std::move(terrain), .layers = {{.name = "trees", .assets = {spike("tree")}}}};
}

Recipe random_recipe(std::uint64_t seed) {
  Dice dice(seed);
  const std::array<Point, 4> origins{
      {{0, 0, 0}, {-57.3, -20, -41.9}, {500'000, 1200, -300.25}, {-65'570, 0, 5'000'000}}};
  const Point origin = origins[dice.below(4)];
  const MapPoint spacing{dice.between(0.8, 2.5), dice.between(0.8, 2.5)};
  Recipe recipe{.seed = seed,
                .terrain = hills(seed, static_cast<int>(110 / spacing.x),
                                 static_cast<int>(100 / spacing.z), spacing, origin)};
  recipe.terrain.triangulation = static_cast<Triangulation>(dice.below(4));
  recipe.masks["m0"] = {.weights = blotches(dice, 23, 17), .invert = dice.chance(0.3)};
  recipe.masks["m1"] = {.weights = blotches(dice, 40, 45), .threshold = 0.4};
  recipe.shapes["circle"] = {.circle = MapPoint{origin.x + 70, origin.z + 60}, .radius = 22};
  recipe.shapes["box"] = {.box = Region{origin.x + 5, origin.z + 9, origin.x + 60, origin.z + 80}};
  for (int number = 0, layers = 2 + dice.below(3); number < layers; ++number) {
    recipe.layers.push_back(random_layer(dice, number, origin.y));
  }
  return recipe;
}

}  // namespace strew::test
