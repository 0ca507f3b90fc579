// A recipe as its file has it, with room for what the files that it names hold. Members have the
// names of the JSON keys; docs/recipe.md explains each. A Scene is the recipe that runs.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "strew/layer.hpp"

namespace strew {

/// One use of a file of layers. strew::io replaces it with those layers as it reads a recipe.
struct Biome {
  std::string file;
  Expression field;                        ///< Multiplies the density of each; 1 when empty.
  std::vector<ShapeUse> exclude;           ///< Added to each.
  std::map<std::string, Avoidance> avoid;  ///< Added to each.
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
  /// The seed as it was read. A world that is built with any other keeps that one from then on.
  std::optional<std::uint64_t> seed;
  bool seed_is_chosen = false;  ///< Recipe::seed replaces a world's, even if it is as it was read.
};

class EditLog;  // In strew/editor.hpp.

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

/// What masks are stretched over: the heightmap, or without one the box around every surface.
/// The recipe's files must be loaded.
Region extent_of(const Recipe& recipe);

}  // namespace strew
