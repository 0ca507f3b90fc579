// How a layer is arranged against paths, other layers and the ground. See docs/arranging.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "strew/geometry.hpp"
#include "strew/recipe/fields.hpp"
#include "strew/recipe/shapes.hpp"

namespace strew {

/// Where the model's +Z points.
enum class Facing { along, inward, outward };

/// Rows of instances beside a shape's centre line or rim.
struct Along {
  std::string shape;
  double interval = 0;
  std::vector<double> offsets{0};  ///< One row each; to the right of the way that the line runs.
  bool from_edge = false;          ///< Offsets start at the edge of a path's width.
  double start = 0;                ///< How far along the line the first stands.
  double stray = 0;                ///< Each is moved at random by up to this.
  Facing facing = Facing::along;
};

/// Companions of each instance of another layer.
struct Around {
  std::string layer;
  std::optional<double> each;       ///< On average, before rules; 4 when absent.
  Range distance{0, 2};             ///< From the edge of the parent's footprint.
  std::vector<std::string> assets;  ///< The parents that have companions; all when empty.
};

/// Gathers a layer into patches, each with its own size and tint.
struct Clumps {
  double spacing = 0;           ///< Between their centres, on average.
  std::optional<Range> radius;  ///< A fifth to half of the spacing when absent.
  double share = 1;             ///< Of the places for a clump that have one.
  double softness = 0.5;        ///< The outer share of the radius over which it thins out.
  Range size{1, 1};             ///< One factor on the scale for a whole clump.
};

/// Layers of one group share a pattern, and each candidate goes to one of them.
struct Compete {
  std::string group;
  Expression suits;      ///< Multiplies what its own rules make of the ground.
  double sharpness = 1;  ///< The power to which that is raised.
};

/// A rectangular base that lies on the ground.
struct Rest {
  double max_uneven = 0.25;      ///< The most by which the ground may rise into the base.
  std::optional<MapPoint> size;  ///< At scale 1, about the origin; the model's own when absent.
};

struct Arrangement {
  std::optional<Along> along;
  std::optional<Around> around;
  std::optional<Clumps> clumps;
  std::optional<Compete> compete;
  std::optional<Rest> rest;
};

/// One use of a file of layers. strew::io replaces it with those layers as it reads a recipe.
struct Biome {
  std::string file;
  Expression field;                     ///< Multiplies the density of each; 1 when empty.
  std::vector<ShapeUse> exclude;        ///< Added to each.
  std::map<std::string, double> avoid;  ///< Added to each.
};

}  // namespace strew
