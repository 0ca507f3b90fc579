// A recipe as plain data. Members have the names of the JSON keys; docs/recipe.md explains each.
// Lengths are metres and angles are degrees.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "strew/geometry.hpp"
#include "strew/model.hpp"
#include "strew/recipe/arrangement.hpp"
#include "strew/recipe/drawing.hpp"
#include "strew/recipe/fields.hpp"
#include "strew/recipe/shapes.hpp"
#include "strew/recipe/surfaces.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// A range that may have a soft edge, which lies inside it.
struct Band {
  Range range;
  double falloff = 0;
};

/// One random factor for all three axes, or one for each.
struct Scale {
  Range x{1, 1}, y{1, 1}, z{1, 1};
  bool uniform = true;  ///< `x` serves all three.
};

struct ClusterLimits {
  std::optional<std::int64_t> max_instances;  ///< 4096 when absent.
  std::optional<double> max_radius;  ///< Bounds origins; when absent, grows to hold about 256.
};

/// How instances stand and are drawn. What an asset leaves unset comes from its layer.
struct Style {
  std::optional<Scale> scale;       ///< 1.
  std::optional<Range> yaw;         ///< 0 to 360.
  std::optional<double> tilt;       ///< 0.
  std::optional<double> align;      ///< 0, or 1 if only `align_max` is given.
  std::optional<double> align_max;  ///< No cap.
  std::optional<Range> y_offset;    ///< 0.
  std::optional<double> footprint;  ///< Measured from the model.
  std::optional<bool> sink;         ///< True.
  std::optional<double> max_sink;   ///< Half the height or the footprint, whichever is more.
  ClusterLimits cluster;
  std::optional<Range> cull;               ///< Fade from, gone at; never when absent.
  std::optional<int> lightmap_resolution;  ///< Texels along an instance's tile; no light map.
  std::optional<int> lightmap_max_atlas;   ///< 4096.
};

struct Asset {
  std::string mesh;   ///< A file relative to the recipe, or "builtin:NAME".
  std::string node;   ///< Takes one node of the file, without its horizontal offset.
  std::string name;   ///< When empty: the node, else the file's stem.
  SharedModel model;  ///< Filled by strew::io or by the caller; built-ins need none.
  double weight = 1;
  Expression suits;       ///< Multiplies the weight from place to place.
  double unit_scale = 1;  ///< Metres in one of the model's units.
  bool rebase = false;    ///< Moves the model so that its lowest point is at its origin.
  bool wind = false;      ///< strew::io bakes wind into the model; instances then carry a "phase".
  Style style;
  std::vector<Lod> lods;  ///< Nearest first.
};

/// Horizontal directions stretched over the terrain like a mask, each stored as 0.5 * d + 0.5.
struct DirectionField {
  std::string image;        ///< Where strew::io finds the two rasters.
  SharedRaster red, green;  ///< Along +X and along +Z.
  double lean = 72;         ///< For a direction of length 1.
  bool yaw = false;         ///< Turns instances to face along it; `yaw` then defaults to 0.
};

enum class Placement { poisson, grid };

struct Layer {
  std::string name;
  std::string inherit;              ///< A template, which strew::io applies as it reads a recipe.
  std::optional<std::string> seed;  ///< The name when absent. A JSON number is its decimal text.
  std::vector<Asset> assets;
  std::optional<Placement> placement;  ///< When absent: grid if there is a `grid_size`.
  std::optional<double> density;       ///< Instances a square metre of map; full when absent.
  std::optional<std::int64_t> count;
  std::optional<double> coverage;  ///< Multiplies the density until strokes change it; 1.
  std::optional<double> spacing;
  std::optional<double> grid_size;
  std::optional<double> jitter;  ///< 1 when absent.
  std::optional<Band> slope;
  std::optional<Band> height;
  std::string mask;
  std::vector<ShapeUse> include, exclude;
  std::map<std::string, double> avoid;  ///< The gap to each named layer's footprints.
  std::optional<DirectionField> direction;
  LayerSurfaces surfaces;
  LayerFields fields;
  Arrangement arrangement;
  Style style;
  bool runtime = false;   ///< Left out of builds: a game asks for its cells.
  bool gameplay = false;  ///< No quality setting thins it.
};

/// Where a recipe's keys stand in its file, so that messages can point there.
struct RecipeOrigin {
  std::string file;  ///< UTF-8; empty for a recipe made in memory.
  /// From a key's path, such as "layers[1].density", to "LINE:COLUMN".
  std::map<std::string, std::string> positions;
  /// From the path of a key that came from a template or a biome to its whole place there.
  std::map<std::string, std::string> borrowed;
  std::vector<std::string> biome_files;  ///< As they are written.
  /// The edit log beside the file, which serves if it exists and the recipe names none.
  std::string default_edits;
};

class EditLog;  // In strew/recipe/edits.hpp.

struct Recipe {
  int version = 1;
  std::uint64_t seed = 0;
  Terrain terrain;  ///< It need have no heights if there are surfaces.
  std::map<std::string, Surface> surfaces;
  std::map<std::string, Mask> masks;
  std::map<std::string, Shape> shapes;
  std::map<std::string, Expression> fields;
  std::vector<Layer> layers;
  std::vector<Layer> templates;  ///< Like `biomes`, empty once a recipe has been read.
  std::map<std::string, Biome> biomes;
  std::string edits;                        ///< Where strew::io finds `edit_log`.
  std::shared_ptr<const EditLog> edit_log;  ///< Strokes and hand edits; null for none.
  RecipeOrigin origin;
};

}  // namespace strew
