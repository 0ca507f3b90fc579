// Mesh surfaces: models placed in the world, for layers to grow on or keep clear of.
// docs/surfaces.md explains them. Lengths are metres and angles are degrees.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/geometry.hpp"
#include "strew/model.hpp"

namespace strew {

/// Stands for the heightmap wherever surfaces are named.
inline constexpr std::string_view kTerrainSurface = "terrain";

struct Surface {
  std::string mesh;   ///< A file relative to the recipe.
  std::string node;   ///< Takes one node of the file, where it stands in its scene.
  SharedModel model;  ///< Filled by strew::io or by the caller.
  Point position;
  Point rotation;        ///< About Z first, then X, then Y.
  Point scale{1, 1, 1};  ///< A negative factor mirrors.
};

/// From the model's space to the world's, column after column as in glTF.
std::array<double, 16> matrix_of(const Surface& surface);

enum class Cover {
  above,  ///< The topmost hit of a ray from above.
  whole   ///< Every face, walls and overhangs too.
};

enum class ColorChannel { r, g, b, a };

struct VertexColorMask {
  ColorChannel channel = ColorChannel::r;
  bool invert = false;
};

/// What a layer grows on.
struct LayerSurfaces {
  std::vector<std::string> on;  ///< When empty: the terrain if it can serve, else every surface.
  std::map<std::string, double> blocked_by;  ///< The headroom needed under each named surface.
  std::optional<Range> trace;                ///< The world heights within which ground counts.
  Cover cover = Cover::above;
  std::optional<Range> facing;              ///< The angle from straight up to the face's normal.
  std::map<std::string, double> materials;  ///< Weights by name; any other material weighs 0.
  std::optional<VertexColorMask> vertex_color;
};

struct Recipe;

/// What masks are stretched over: the heightmap, or without one the box around every surface.
/// The recipe's files must be loaded.
Region extent_of(const Recipe& recipe);

}  // namespace strew
