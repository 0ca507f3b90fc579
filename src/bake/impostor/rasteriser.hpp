// Draws a textured, alpha-tested model without a GPU, with the same bits on every machine.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "strew/model.hpp"

namespace strew::bake {

enum class Repeat { repeat, clamp, mirror };

/// A decoded base colour texture, top row first.
struct ColorMap {
  int columns = 0, rows = 0;
  std::vector<std::array<std::uint8_t, 3>> srgb;
  std::vector<std::uint8_t> alpha;  ///< Empty if it is opaque.
};

/// What a material has beyond its Material.
struct Paint {
  std::shared_ptr<const ColorMap> map;  ///< May be null.
  std::array<Repeat, 2> repeat{};       ///< Along u and v.
  int uv_set = 0;
  /// The map is read at (a u + b v + c, d u + e v + f).
  std::array<float, 6> uv_transform{1, 0, 0, 0, 1, 0};
  float metallic = 0;
  float roughness_scale = 1;  ///< The mean of the map that multiplies Material::roughness.
  bool unlit = false;
};

/// By material. A material past the end has none. read_paints gives those of a loaded model.
using Paints = std::vector<Paint>;

/// An orthographic camera, in the model's space.
struct View {
  Vec3 centre;           ///< Seen in the middle of the picture.
  Vec3 toward{0, 0, 1};  ///< A unit vector that points at the camera.
  float half_width = 1, half_height = 1;
  int columns = 128, rows = 128;
  int samples = 1;  ///< Along each side of a pixel: 1 to 8.

  /// Level, and +X for a camera straight above or below.
  [[nodiscard]] Vec3 right() const;
  [[nodiscard]] Vec3 up() const;
};

/// All but `cover` are means over the covered part of the pixel, and 0 where there is none.
struct Pixel {
  float cover = 0;
  Vec3 color;       ///< Linear and unlit.
  Vec3 normal;      ///< In the model's space; shorter than 1 where the normals differ.
  float depth = 0;  ///< From View::centre toward the camera.
  float roughness = 0, metallic = 0;
};

/// Follows glTF: back faces show only on double-sided materials, COLOR_0 multiplies the colour, and
/// a blended material covers as much as its alpha. Textures are read at full size, so leaves do not
/// thin out in a small view. It keeps no reference to its arguments, and threads may share it.
class Rasteriser {
 public:
  Rasteriser(const Model& model, const Paints& paints);

  /// Top row first. Both run on the calling thread.
  [[nodiscard]] std::vector<Pixel> draw(const View& view) const;
  /// The area that the model hides, in its own units squared. Faster than draw.
  [[nodiscard]] double cover(const View& view) const;

 private:
  struct Mesh;
  std::shared_ptr<const Mesh> mesh_;
};

}  // namespace strew::bake
