// Direction brushes: RGBA images whose red and green hold a horizontal direction d as
// 0.5 * d + 0.5. Red is +X, to the right; green is +Z, down the image; alpha is opacity, and is
// not multiplied in. Rest is (0.5, 0.5, 0). docs/trails.md shows each shape.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "strew/geometry.hpp"
#include "strew/terrain.hpp"

namespace strew::bake {

enum class BrushShape {
  radial,       ///< Away from the centre.
  inward,       ///< Toward the centre.
  swirl,        ///< Around the centre, clockwise in the image.
  directional,  ///< Toward +X.
  ring,         ///< Away from the centre, in a band along the rim.
  wake          ///< Forward and to both sides, as behind something that moves toward +X.
};

/// The shapes' names, in the order of BrushShape.
std::vector<std::string> brush_shape_names();

struct Brush {
  BrushShape shape = BrushShape::radial;
  double radius = 0.5;      ///< Where opacity ends, as a share of the brush's width.
  double hardness = 2.333;  ///< Opacity is 1 - exp(-(hardness * s)^2); s is 0 at the rim, 1 within.
  /// Degrees anticlockwise in the image, like a yaw. It turns the directions too.
  double rotation = 0;
  double strength = 1;  ///< Multiplies the directions: -1 to 1.
  /// A painted brush, RGB or RGBA, in place of `shape`, `radius` and `hardness`. Its longer side
  /// is the brush's width.
  std::shared_ptr<const Image> image;
};

/// Draws a brush `size` texels wide. A painted one keeps its proportions, unless it is turned by
/// other than a right angle: then it is cut to a square.
Image draw_brush(const Brush& brush, int size);

/// Which way a normal map's green points in its image.
enum class Green {
  up,   ///< OpenGL's convention, and glTF's.
  down  ///< DirectX's.
};

/// A painted brush that pushes the way a normal map's surface faces. Opacity is the map's alpha;
/// a map that is opaque all over becomes transparent where it is flat.
Image brush_from_normal_map(const Image& normal_map, Green green);

/// The direction that a texel holds. A channel within one 8-bit step of 0.5 is exactly 0.
MapPoint decode_direction(float red, float green);

/// The same picture, with its directions written for an engine. Red always points right. Green
/// points down the image, but up it for Unity and Blender.
Image brush_in(Space space, Image brush);

}  // namespace strew::bake
