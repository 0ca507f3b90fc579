// Pictures that stand for a whole model from afar. docs/far-field.md gives their layouts.
#pragma once

#include <array>

#include "bake/impostor/rasteriser.hpp"
#include "strew/scatter.hpp"
#include "strew/terrain.hpp"

namespace strew::bake {

struct ImpostorOptions {
  int size = 2048;  ///< Texels along a side of the atlas: `frames` times 16, 32 ... or 512.
  int frames = 16;  ///< Views along a side: 2 to 32.
  Control control;
};

/// Throws a usage error at "size" or "frames".
void check_impostor_options(const ImpostorOptions& options);

/// The upright cylinder and the sphere that hold a model, about one centre.
struct Extent {
  Vec3 centre;
  float half_width = 0, half_height = 0;
  float radius = 0;  ///< Half the side of a frame of the atlas.
};

/// Throws an input error for a model that has no size.
Extent extent_of(const Model& model);

/// What a shader needs besides the pictures: StrewImpostor in bindings/shaders/strew_impostor.glsl.
struct ImpostorLayout {
  Extent extent;
  int frames = 0;
  int frame_size = 0;  ///< Texels.
  /// For each mip, the alpha at which a test leaves as much covered as the model covers.
  std::array<float, 8> cutoffs{};
};

/// Both pictures are RGBA, are not multiplied by alpha, and are padded beyond the outline.
struct Impostor {
  ImpostorLayout layout;
  Image color;   ///< sRGB, and about the share of the texel that is covered.
  Image normal;  ///< The mean normal in the model's space as 0.5 n + 0.5, and depth.
  float roughness = 1, metallic = 0;  ///< Means over all that shows.
};

/// Where frame (column, row) is seen from: a unit vector toward the camera.
Vec3 frame_direction(int column, int row, int frames);

/// The inverse: a column and a row, with their fractions. From below counts as level.
std::array<float, 2> frame_place(Vec3 toward, int frames);

/// A hemi-octahedral atlas. Throws an input error if nothing of the model shows.
Impostor bake_impostor(const Rasteriser& model, const Extent& extent,
                       const ImpostorOptions& options = {});

inline constexpr int kCardTriangles = 14;
/// Low, so that a thin twig has alpha to spare for the mips.
inline constexpr float kCardCutoff = 0.25F;

/// Three upright cards with a picture on each side, and a level one that is seen from above.
struct Cards {
  Primitive mesh;  ///< With normals, TANGENT and TEXCOORD_0. Its box is about the extent's centre.
  Image color;     ///< sRGB, and alpha to be tested at kCardCutoff.
  Image normal;    ///< A glTF normal map.
};

/// `size` is the side of the pictures: a power of two, 64 or more.
Cards bake_cards(const Rasteriser& model, const Extent& extent, int size,
                 const Control& control = {});

}  // namespace strew::bake
