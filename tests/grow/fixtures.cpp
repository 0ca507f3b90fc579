#include "grow/fixtures.hpp"

#include <fmt/format.h>

namespace strew::test {

Layer species(const std::string& name, Habit habit) {
  Layer layer{.name = name, .assets = {spike("tree", 0.3F, 12)}};
  layer.style.crown = 5;
  layer.arrangement.grow = Grow{.group = "wood", .habit = habit};
  return layer;
}

Recipe one_species(double side, Habit habit) {
  return {.terrain = flat_terrain(side), .layers = {species("trees", habit)}};
}

Grow& grow_of(Layer& layer) { return layer.arrangement.grow.value(); }

Recipe random_grown_recipe(std::uint64_t seed) {
  Dice dice(seed);
  // The corner of four squares is at zero.
  const Point origin{dice.between(-90, -40), 0, dice.between(-90, -40)};
  Recipe recipe{.seed = seed, .terrain = hills(seed, 71, 71, {2, 2}, origin)};
  std::vector<float> weights(36 * 36);
  for (float& weight : weights) {
    weight = static_cast<float>(dice.between(0.5, 1));
  }
  recipe.masks["m"].weights = make_raster(weights, 36, 36);
  recipe.shapes["pond"] = random_recipe(seed).shapes.at("circle");
  for (const char* name : {"birches", "firs"}) {
    Layer& layer = recipe.layers.emplace_back(species(name, static_cast<Habit>(dice.below(5))));
    layer.assets = {spike("tree", 0.7F, 8), spike("young", 0.1F, 2), spike("snag", 0.3F, 5)};
    layer.assets[1].stage = LifeStage::sapling;
    layer.assets[2].stage = LifeStage::dead;
    layer.style.crown = dice.between(2.2, 2.6);
    layer.style.scale = Scale{{0.9, 1.1}};
    layer.slope = Band{{0, dice.between(35, 60)}, 10};
    layer.exclude = {{"pond", 0, dice.between(0, 3)}};
    grow_of(layer).seed_distance = dice.between(3, 4);
  }
  grow_of(recipe.layers[0]).habit = Habit::pioneer;
  grow_of(recipe.layers[0]).parents = "elders";
  grow_of(recipe.layers[0]).age = fmt::format("mix(40, {}, noise(60))", 100 + dice.below(100));
  recipe.layers[1].mask = "m";
  recipe.layers[1].fields.rules = {"above(noise(50), 0.1, soft = 0.2)"};

  recipe.layers.push_back(
      {.name = "elders", .assets = {spike("elder", 0.8F, 14)}, .density = 0.004});
  recipe.layers.back().style.crown = 2;
  recipe.layers.push_back({.name = "logs", .assets = {spike("log", 0.4F, 0.4F)}});
  recipe.layers.back().arrangement = {.rest = Rest{.max_uneven = 1, .size = MapPoint{4, 0.4}},
                                      .grow = Grow{.group = "wood", .fallen = true}};
  recipe.layers.push_back(
      {.name = "ferns", .assets = {spike("fern", 0.05F, 0.4F)}, .density = 0.03});
  recipe.layers.back().fields.rules = {"floor_light(wood)"};
  return recipe;
}

Items within(const Items& items, const Region& region) {
  return only(items, [&](const Item& item) {
    const Point& at = item.position;
    return at.x >= region.x0 && at.x < region.x1 && at.z >= region.z0 && at.z < region.z1;
  });
}

double mean_of(const Items& items, const std::function<double(const Item&)>& value) {
  double sum = 0;
  for (const Item& item : items) {
    sum += value(item);
  }
  return sum / static_cast<double>(items.size());
}

}  // namespace strew::test
