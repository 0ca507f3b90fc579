#include "arrange/fixtures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace strew::test {
namespace {

void add_trees(Recipe& recipe, Dice& dice) {
  const double spacing = dice.between(3, 5);
  const std::array<const char*, 3> suits{"2 * damp", "1 - damp", "0.3 + m0"};
  for (const char* name : {"oaks", "pines", "birches"}) {
    Layer layer = layer_of(name, spike("tree"));
    layer.spacing = spacing;
    layer.density = dice.between(0.2, 0.5) / (spacing * spacing);
    layer.arrangement.compete = {"wood", suits.at(recipe.layers.size()), dice.between(0.5, 4)};
    layer.slope = dice.chance(0.5) ? std::optional(Band{{0, 40}, 10}) : std::nullopt;
    layer.exclude = {{"road", dice.between(0, 1), dice.between(0, 3)}};
    layer.fields.size = "mix(0.6, 1.2, damp)";
    recipe.layers.push_back(layer);
  }
}

void add_logs_and_posts(Recipe& recipe, Dice& dice) {
  Layer logs = layer_of("logs", plank("log", kLogLength, kLogWidth));
  logs.density = dice.between(0.02, 0.04);
  logs.arrangement.rest = Rest{dice.between(0.3, 0.8)};
  logs.style.scale = Scale{{0.6, dice.between(0.7, 1.3)}};
  logs.avoid = {{"logs", dice.between(0, 0.5)}, {"oaks", 0.2}};
  logs.exclude = {"road"};
  Layer posts = layer_of("posts", spike("post", 0.1F, 1));
  posts.arrangement.along = {.shape = "road",
                             .interval = dice.between(0.8, 3),
                             .offsets = {-dice.between(0.2, 2), dice.between(0.2, 2)},
                             .from_edge = dice.chance(0.5),
                             .stray = dice.chance(0.5) ? 0 : 0.4};
  posts.spacing = dice.chance(0.5) ? 0 : 0.7;
  posts.fields.rules = {"0.6 + damp"};
  recipe.layers.insert(recipe.layers.end(), {logs, posts});
}

void add_undergrowth(Recipe& recipe, Dice& dice) {
  for (const auto& [name, parents] :
       {std::pair{"saplings", "oaks"}, {"moss", "saplings"}, {"fungi", "logs"}}) {
    Layer layer = layer_of(name, spike("sprig", 0.1F, 1));
    layer.arrangement.around = {parents, dice.between(2, 5), {0.2, dice.between(1, 3)}};
    layer.spacing = dice.between(0.2, 0.8);
    layer.mask = dice.chance(0.3) ? "m1" : "";
    if (dice.chance(0.5)) {
      layer.avoid[name] = dice.between(0, 1);
    }
    recipe.layers.push_back(layer);
  }
  Layer grass = layer_of("grass", spike("tuft", 0.05F, 0.5F));
  grass.density = dice.between(0.5, 1);
  grass.spacing = 0.4;
  grass.arrangement.clumps = {.spacing = dice.between(5, 12), .share = 0.8, .size = {0.5, 1.5}};
  grass.fields.tint = Tint{{"#406020", "#e0e080"}};
  grass.fields.rules = {"1 - 0.5 * cover(pines, 6)"};
  grass.avoid = {{"logs", dice.between(0, 0.4)}, {"posts", 0.1}};
  recipe.layers.push_back(grass);
}

}  // namespace

Asset plank(const std::string& name, float length, float width) {
  Asset asset = spike(name, 1, 0.5F);
  Model model = *asset.model;
  const Bounds bounds = bounds_of(model);
  for (Vec3& position : model.primitives.front().positions) {
    position.x *= length / 2 / bounds.max.x;
    position.z *= width / 2 / bounds.max.z;
  }
  asset.model = std::make_shared<const Model>(std::move(model));
  return asset;
}

Layer layer_of(const std::string& name, Asset asset) {
  return {.name = name, .assets = {std::move(asset)}};
}

std::array<Point, 4> corners_of(const Item& item, double length, double width) {
  const double x = length / 2;
  const double z = width / 2;
  return {place_point(item, {-x, 0, -z}), place_point(item, {x, 0, -z}),
          place_point(item, {x, 0, z}), place_point(item, {-x, 0, z})};
}

double distance_to(const std::array<Point, 4>& corners, const Point& point) {
  double least = HUGE_VAL;
  int lefts = 0;
  for (std::size_t i = 0; i < 4; ++i) {
    const Point& a = corners[i];
    const Point& b = corners[(i + 1) % 4];
    const double x = b.x - a.x;
    const double z = b.z - a.z;
    const double t =
        std::clamp(((point.x - a.x) * x + (point.z - a.z) * z) / (x * x + z * z), 0.0, 1.0);
    least = std::min(least, map_distance(point, {a.x + t * x, 0, a.z + t * z}));
    lefts += x * (point.z - a.z) > z * (point.x - a.x) ? 1 : 0;
  }
  return lefts % 4 == 0 ? 0 : least;
}

double nearest_of(const Items& items, const Point& point) {
  double least = HUGE_VAL;
  for (const Item& item : items) {
    least = std::min(least, map_distance(item.position, point));
  }
  return least;
}

Recipe random_arranged_recipe(std::uint64_t seed) {
  Dice dice(seed + 1000);
  Recipe recipe = random_recipe(seed);
  recipe.layers.clear();
  const Region map = frame_of(recipe.terrain).extent;
  Shape road{.width = dice.between(2, 5), .closed = dice.chance(0.2), .smooth = dice.chance(0.5)};
  for (const double share : {0.0, 0.3, 0.65, 1.0}) {
    road.path.push_back(
        {map.x0 + share * (map.x1 - map.x0), map.z0 + dice.between(0.2, 0.8) * (map.z1 - map.z0)});
  }
  recipe.shapes["road"] = road;
  recipe.fields["damp"] = fmt::format("noise({}) * below(slope, 60, 30)", 15 + dice.below(20));
  add_trees(recipe, dice);
  add_logs_and_posts(recipe, dice);
  add_undergrowth(recipe, dice);
  return recipe;
}

Layer& layer_in(Recipe& recipe, const std::string& name) {
  return *std::find_if(recipe.layers.begin(), recipe.layers.end(),
                       [&](const Layer& layer) { return layer.name == name; });
}

}  // namespace strew::test
