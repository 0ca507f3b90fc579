// Worlds made in memory, and plain checks on them that share no code with the kernels.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "strew/scatter.hpp"

namespace strew::test {

/// Seeded numbers that are the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(bits_() >> 11U) * 0x1p-53;
  }
  int below(int end) { return static_cast<int>(bits_() % static_cast<std::uint64_t>(end)); }
  bool chance(double share) { return between(0, 1) < share; }

 private:
  std::mt19937_64 bits_;
};

/// Float heights from a function of world x and z.
Terrain terrain_of(const std::function<double(double, double)>& height, int columns, int rows,
                   MapPoint spacing = {1, 1}, Point origin = {});
Terrain flat_terrain(double size);
/// Rolling hills with rough patches, the same on every platform.
Terrain hills(std::uint64_t seed, int columns, int rows, MapPoint spacing = {1, 1},
              Point origin = {});
/// A copy with `change(column, row, stored)` as its stored values.
SharedRaster changed(const Raster& raster, const std::function<float(int, int, float)>& change);

/// A four-sided spike standing on a square whose corners are `radius` from its axis.
Asset spike(const std::string& name, float radius = 0.25F, float height = 4);

/// One layer of spikes named "trees" on the terrain; the caller says how many.
Recipe one_layer(Terrain terrain);

/// Two to four layers on about 100 m of hills, with a random choice of every basic setting. It has
/// the masks "m0" and "m1" and the shapes "circle" and "box"; no layer has a `count`.
Recipe random_recipe(std::uint64_t seed);

/// An instance with everything resolved.
struct Item {
  std::string layer, asset;
  std::uint64_t id = 0;
  Point position;
  Quat rotation;
  Vec3 scale;
  double footprint = 0;           ///< Scaled.
  std::vector<float> attributes;  ///< Those that its layer sets.
  friend bool operator==(const Item&, const Item&) = default;
};
std::ostream& operator<<(std::ostream& out, const Item& item);

using Items = std::vector<Item>;

/// Sorted by layer name and id.
Items items_of(const Layout& layout);
Items scatter_items(const Recipe& recipe, const ScatterOptions& options = {});
Items only(const Items& items, const std::function<bool(const Item&)>& wanted);
Items of_layer(const Items& items, const std::string& layer);
/// Those in one but not, exactly so, in the other. Both are sorted.
Items differences(const Items& a, const Items& b);

/// Of every byte of the clusters and columns.
std::uint64_t hash_of(const Layout& layout);

/// The height of the terrain's triangles, by barycentric weights.
double ground_height(const Terrain& terrain, double x, double z);
/// In degrees, of the triangle underneath.
double ground_slope(const Terrain& terrain, double x, double z);

/// A point of the model, in the world.
Point place_point(const Item& item, const Point& local);
/// The most by which the base disc is above the ground, over many points of it.
double highest_gap(const Terrain& terrain, Item item);
/// The angle between its up axis and the world's, in degrees.
double tilt_of(const Item& item);
double map_distance(const Point& a, const Point& b);
/// The least horizontal distance between two items, less their footprints if asked.
double least_distance(const Items& items, bool between_footprints = false);
/// The least gap between a footprint of one set and a footprint of the other.
double least_gap(const Items& a, const Items& b);

}  // namespace strew::test
